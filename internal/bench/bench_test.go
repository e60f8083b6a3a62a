package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/guiyi/guiyi/internal/meter"
)

// table is a source of comma-separated lines.
func table(lines ...string) source {
	return func(emit func([]string) error) error {
		for _, line := range lines {
			if err := emit(strings.Split(line, ",")); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestScore(t *testing.T) {
	for _, c := range []struct {
		output source
		want   accuracy
	}{
		{table("gold_id,coarser_id,std_id", "a,,a", "a|b,,b", ",,", "a,c|d,d", "a,,", "a,c,x", ",,x"), accuracy{rows: 7, right: 3, wrong: 2}},
		{table("gold_id,wrong_id,std_id", "a,b,a", "a,b,b", "a,b,x", ",b,x"), accuracy{rows: 4, right: 2, wrong: 1}},
		{table("address,std_id", "南京,"), accuracy{}},
	} {
		if got, err := score(c.output, "std_id"); got != c.want || err != nil {
			t.Errorf("got %+v, %v; want %+v", got, err, c.want)
		}
	}
}

func TestCycled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.tsv")
	for n, want := range map[int]string{1: "h\na\n", 5: "h\na\nb\na\nb\na\n"} {
		rows, err := table("h", "a", "b").cycled(n).save(path)
		if got, _ := os.ReadFile(path); string(got) != want || rows != n || err != nil {
			t.Errorf("cycled(%d) wrote %d rows, %q, %v", n, rows, got, err)
		}
	}
	if _, err := table("h").cycled(2).save(path); err == nil {
		t.Error("a table with no rows was cycled")
	}
}

func TestReport(t *testing.T) {
	timed := result{name: "No library", gseRate: 200_000, single: cost{time: 2 * time.Second}, parallel: cost{time: time.Second}}
	got := report([]result{timed}, options{queries: 1_000_000, runs: 3})
	for _, want := range []string{"| | No library |", "| Index time |  |", "| 1 thread, rows/s | 500,000 |", "| 1 thread over gse | 2.50× |", "| 2 threads over 1 | 2.00× |"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestScorePairs(t *testing.T) {
	precision, recall, err := scorePairs(table("person,one_id", "a,1", "a,1", "a,", "b,1", "b,", "c,2"))
	if precision != 1.0/3 || recall != 1.0/4 || err != nil {
		t.Errorf("got precision %v, recall %v, %v; want a third and a quarter", precision, recall, err)
	}
}

func TestExtrapolate(t *testing.T) {
	// 10 ms to start, and 1 µs for a row.
	if got := extrapolate(10_100*time.Microsecond, 210*time.Millisecond, 200_000, 2_000_000); got != 2010*time.Millisecond {
		t.Errorf("two million rows would take %v, want 2.01s", got)
	}
}

func TestCellsOverBudgetAreMarked(t *testing.T) {
	took := meter.Cost{Wall: 2 * time.Second, CPU: 3 * time.Second, Peak: 5e6}
	got := line{feature: "f", door: "d", small: cell{100, took, time.Second, time.Second}, large: cell{4000, took, time.Second / 2, time.Second / 2}}.report()
	want := "| f | d | 2.00 s | 50 | 5 MB | 3.00 s | 2.00 s | 1.50× | 4,000 | 2.00 s | 2,000 | 5 MB | 3.00 s | 500 ms | 500 ms | **3.00× over** |"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
