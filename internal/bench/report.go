package main

import (
	"fmt"
	"runtime"
	"strings"
)

// report lays the results out with a column for each set. A figure that does not apply is blank.
func report(results []result, o options) string {
	const megabyte = 1e6
	rate := func(c cost) float64 { return float64(o.queries) / c.time.Seconds() }
	figures := []struct {
		name, format string
		value        func(result) float64
		applies      func(result) bool
	}{
		{"Library rows", "%.0f", func(r result) float64 { return float64(r.libraryRows) }, hasLibrary},
		{"Index time", "%.2f s", func(r result) float64 { return r.index.time.Seconds() }, hasLibrary},
		{"Index peak memory", "%.0f MB", func(r result) float64 { return float64(r.index.peak) / megabyte }, func(r result) bool { return r.index.peak > 0 }},
		{"Snapshot size", "%.1f MB", func(r result) float64 { return float64(r.snapshotBytes) / megabyte }, hasLibrary},
		{"First answer", "%.0f ms", func(r result) float64 { return r.first.time.Seconds() * 1000 }, nil},
		{"gse `Segment`, rows/s", "%.0f", func(r result) float64 { return r.gseRate }, nil},
		{"1 thread, rows/s", "%.0f", func(r result) float64 { return rate(r.single) }, nil},
		{"1 thread over gse", "%.2f×", func(r result) float64 { return rate(r.single) / r.gseRate }, nil},
		{"2 threads, rows/s", "%.0f", func(r result) float64 { return rate(r.parallel) }, nil},
		{"2 threads over 1", "%.2f×", func(r result) float64 { return rate(r.parallel) / rate(r.single) }, nil},
		{"Link peak memory", "%.0f MB", func(r result) float64 { return float64(max(r.single.peak, r.parallel.peak)) / megabyte }, func(r result) bool { return r.single.peak > 0 }},
		{"Right", "%.2f%%", func(r result) float64 { return 100 * float64(r.accuracy.right) / float64(r.accuracy.rows) }, hasTruth},
		{"Wrong", "%.2f%%", func(r result) float64 { return 100 * float64(r.accuracy.wrong) / float64(r.accuracy.rows) }, hasTruth},
	}
	lines := []string{
		numbers.Sprintf("Whole process, TSV file to TSV file, %d addresses, best of %d.", o.queries, o.runs) +
			fmt.Sprintf(" %s, %s/%s, %d cores.\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU()),
		"| |",
		"|---|" + strings.Repeat("--:|", len(results)),
	}
	for _, r := range results {
		lines[1] += " " + r.name + " |"
	}
	for _, figure := range figures {
		cells := []string{figure.name}
		for _, r := range results {
			cell := ""
			if figure.applies == nil || figure.applies(r) {
				cell = numbers.Sprintf(figure.format, figure.value(r))
			}
			cells = append(cells, cell)
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n") + "\n"
}

func hasLibrary(r result) bool { return r.libraryRows > 0 }

func hasTruth(r result) bool { return r.accuracy.rows > 0 }
