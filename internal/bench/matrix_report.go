package main

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// The targets: a door's CPU time over its budget, and an ugly row's over a clean one's.
const doorTarget, uglyTarget = 2, 20

var numbers = message.NewPrinter(language.English)

func reportLines(lines []line) string {
	text := []string{
		fmt.Sprintf("| Feature | Door | %d rows: time | Rows/s | Peak memory | CPU | Budget | Ratio | Rows | Time | Rows/s | Peak memory | CPU | Copy | Linking | Ratio |", smallRows),
		"|---|---|" + strings.Repeat("--:|", 14),
	}
	for _, l := range lines {
		text = append(text, l.report())
	}
	return strings.Join(text, "\n") + "\n"
}

func (l line) report() string {
	if l.skipped != nil {
		return fmt.Sprintf("| %s | %s | Skipped: %s |", l.feature, l.door, strings.Join(strings.Fields(l.skipped.Error()), " "))
	}
	return "| " + strings.Join([]string{
		l.feature, l.door,
		l.small.speed(), duration(l.small.copying + l.small.linking), ratio(l.small.ratio(), doorTarget),
		numbers.Sprint(l.large.rows), l.large.speed(), duration(l.large.copying), duration(l.large.linking), ratio(l.large.ratio(), doorTarget),
	}, " | ") + " |"
}

func (c cell) speed() string {
	return numbers.Sprintf("%s | %.0f | %.0f MB | %s", duration(c.Wall), float64(c.rows)/c.Wall.Seconds(), float64(c.Peak)/1e6, duration(c.CPU))
}

func duration(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms < 10:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func ratio(value, target float64) string {
	if value > target {
		return numbers.Sprintf("**%.2f× over**", value)
	}
	return numbers.Sprintf("%.2f×", value)
}

func (m *matrix) method() string {
	return numbers.Sprintf(`
Ratio is CPU time over a budget of CPU time; the target is %d. The budget is a plain copy plus the linking itself.

- CPU is that of every guiyi process from start to exit, with Postgres's or the JVM's. Servers (Thrift, HTTP, the fleet) are
  already running, and are charged for what they use meanwhile. Peak memory is that of guiyi's processes, or of the JVM.
- The copy is a process that reads the same input and writes it with the result columns, and syncs a file as guiyi does. It uses encoding/csv,
  klauspost's gzip, fastjson (also for the stream), excelize's streaming calls, parquet-go, bufio for TRANSFORM, and pgx's COPY on two
  connections (also for the fleet). For Thrift and HTTP it is an echo server, by generated code and by net/http with fastjson.
  It is timed on %d rows and on up to %d, and the line through the two gives its cost for more.
- Linking is the same rows through the Go library in memory, in a new process. It includes opening the library. For Thrift and HTTP it does not,
  and a few rows cost what they do among many.
- Thrift and HTTP get batches of 1,000 on one connection. TRANSFORM has one thread, between two pipes. The stream replays a file.
  Postgres and the fleet, a coordinator and one worker, make a new table with no key.
  The UDF is the real jar, called row by row in a JVM without an engine; its copy asks a child process over a pipe for each row, as the jar does.
- The library has %d rows and the registry %d. The store holds the rows that are looked up. Short work is repeated for 0.25 s of CPU time, up to 50 times, and the mean counts.
`, doorTarget, smallRows, m.copyRows, m.rows, m.registryRows)
}
