package transform_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guiyi/guiyi/internal/synth"
	"github.com/guiyi/guiyi/internal/testengine"
)

const (
	libraryRows     = 1_000_000
	distinctQueries = 200_000
)

// installLarge adds orders.tsv, which has no header and goes round its addresses until it has n.
func installLarge(b *testing.B, n int) (home string, library synth.Library) {
	library = synth.Estates(1, libraryRows)
	home = install(b, library)
	queries := library.Queries(distinctQueries)
	writeFile(b, filepath.Join(home, "orders.tsv"), func(w *bufio.Writer) {
		for id := range n {
			writeLine(w, strconv.Itoa(id), queries[id%len(queries)].Address)
		}
	})
	return home, library
}

// cost is the least wall time and the least CPU time of several runs.
type cost struct{ wall, cpu time.Duration }

func (c *cost) measure(b *testing.B, cmd *exec.Cmd) {
	start := time.Now()
	must(b, cmd.Run())
	wall, cpu := time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	if c.wall == 0 {
		c.wall, c.cpu = wall, cpu
	}
	c.wall, c.cpu = min(c.wall, wall), min(c.cpu, cpu)
}

// BenchmarkPipe compares whole processes: transform between two pipes, link
// between the same pipes, and link from a file to the null device, its fastest.
func BenchmarkPipe(b *testing.B) {
	const n = 2_000_000
	home, _ := installLarge(b, n)
	var link, pipedLink, transform cost
	command := func(script string) *exec.Cmd {
		cmd := exec.CommandContext(b.Context(), "sh", "-c", script, testengine.Guiyi(b))
		cmd.Dir = home
		return cmd
	}
	for b.Loop() {
		link.measure(b, command(`"$0" link -l std.guiyi --columns id,address orders.tsv`))
		pipedLink.measure(b, command(`cat orders.tsv | "$0" link -l std.guiyi --columns id,address | wc -l`))
		transform.measure(b, command(fmt.Sprintf(`test $(cat orders.tsv | "$0" transform -l std.guiyi | wc -l) -eq %d`, n)))
	}
	b.ReportMetric(n/link.wall.Seconds(), "link-rows/s")
	b.ReportMetric(n/transform.wall.Seconds(), "transform-rows/s")
	b.ReportMetric(100*link.wall.Seconds()/transform.wall.Seconds(), "%-of-link")
	b.ReportMetric(100*pipedLink.wall.Seconds()/transform.wall.Seconds(), "%-of-piped-link")
	b.ReportMetric(100*link.cpu.Seconds()/transform.cpu.Seconds(), "%-of-link-by-CPU")
}

// BenchmarkStart times a task with no rows, for each way to get a library.
func BenchmarkStart(b *testing.B) {
	home, library := installLarge(b, 0)
	table := copyToPostgres(b, home, library)
	var snapshot, build, cached, cachedView cost
	for b.Loop() {
		cache := b.TempDir()
		task := func(library string) *exec.Cmd {
			return exec.CommandContext(b.Context(), testengine.Guiyi(b), "transform", "--library", library, "--cache-dir", cache)
		}
		snapshot.measure(b, task(filepath.Join(home, "std.guiyi")))
		build.measure(b, task(table))
		cached.measure(b, task(table))
		must(b, task(table+"_view").Run())
		cachedView.measure(b, task(table+"_view"))
	}
	b.ReportMetric(snapshot.wall.Seconds(), "snapshot-s")
	b.ReportMetric(build.wall.Seconds(), "build-s")
	b.ReportMetric(cached.wall.Seconds(), "cached-table-s")
	b.ReportMetric(cachedView.wall.Seconds(), "cached-view-s")
}

// BenchmarkSpark times deploy/spark/daily.sql on local[2], against the same
// file with a script that makes the six fields without linking.
func BenchmarkSpark(b *testing.B) {
	const n = 10_000_000
	spark := testengine.Spark(b)
	home, _ := installLarge(b, n)
	must(b, os.WriteFile(filepath.Join(home, "trivial"), []byte(trivialScript), 0o644))
	daily := deploySQL(b, "spark", "daily.sql")
	trivial := regexp.MustCompile(`'\./guiyi .*'`).ReplaceAllString(daily, "'./trivial'")
	statements := fmt.Sprintf(`
ADD FILE %[1]s/trivial;
CREATE TEMPORARY VIEW staged (id BIGINT, address STRING) USING CSV OPTIONS (path '%[1]s/orders.tsv', sep '\t', quote '');
CREATE OR REPLACE TEMPORARY VIEW days AS SELECT *, '%[2]s' AS dt FROM staged UNION ALL (SELECT *, 'warm' FROM staged LIMIT 300000);
DROP TABLE IF EXISTS orders;
CREATE TABLE orders USING PARQUET PARTITIONED BY (dt) AS SELECT * FROM days;
`, home, day) + strings.ReplaceAll(trivial+daily, "${hivevar:dt}", "warm") +
		clock + trivial + clock + daily + clock + "SELECT count(link_status), count(std_id) FROM orders_linked WHERE dt = '" + day + "';"

	for b.Loop() {
		out, err := spark.SQL(statements, "--hivevar", "guiyi="+home, "--hivevar", "dt="+day)
		must(b, err)
		var start, middle, end, answered, linked float64
		if _, err := fmt.Sscan(out.Stdout, &start, &middle, &end, &answered, &linked); err != nil || answered != n || linked < n/2 {
			b.Fatalf("Spark printed %q: %v", out.Stdout, err)
		}
		b.ReportMetric((middle-start)/1000, "trivial-s")
		b.ReportMetric((end-middle)/1000, "guiyi-s")
		b.ReportMetric((end-middle)/(middle-start), "times-trivial")
	}
}

const (
	clock         = "SELECT unix_millis(current_timestamp());\n"
	trivialScript = `#!/bin/sh
LC_ALL=C exec awk -F '\t' '{ print $1 "\t" $1 "\t" $2 "\troom\tlinked\t0.99" }'
`
)
