package table

import (
	"encoding/csv"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/internal/testengine"
	"github.com/guiyi/guiyi/rows"
)

// drawGrid makes a table of awkward cells, none of which has any of the banned pieces.
func drawGrid(t *rapid.T, nulls bool, banned ...string) grid {
	pieces := slices.DeleteFunc([]string{
		"中山路", "007", "𠮷", " ", ",", "\t", `"`, "\n", "\r", `\`, "N", ".", "\x01", "\x00", "=1+1", "<&>", "_x000D", "_", "\uffff", "'",
	}, func(piece string) bool { return slices.Contains(banned, piece) })
	g := grid{[]string{"id", "地址", `a "b", c`, "z"}[:rapid.IntRange(2, 4).Draw(t, "width")]}
	for i := range rapid.IntRange(1, 6).Draw(t, "rows") {
		row := []string{strconv.Itoa(i)}
		for range len(g[0]) - 1 {
			cell := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4).Draw(t, "cell"), "")
			if nulls && rapid.IntRange(0, 5).Draw(t, "null") == 0 {
				cell = null
			}
			row = append(row, cell)
		}
		g = append(g, row)
	}
	return g
}

func TestRoundTrip(t *testing.T) {
	for _, test := range []struct {
		file, format string
		nulls        bool
		banned       []string
	}{
		{file: "out.csv", format: "csv-strict"},
		{file: "out.tsv.gz", format: "tsv-strict"},
		{file: "out.xlsx"},
		{file: "out.jsonl", nulls: true},
		{file: "out.parquet", nulls: true},
		{file: "out", format: "hive", nulls: true, banned: []string{"\n", "\r", "\x01", "N"}},
		{nulls: true, banned: []string{"\x00"}},
	} {
		t.Run(test.file, func(t *testing.T) {
			spec := Spec{Location: filepath.Join(t.TempDir(), test.file), Format: test.format}
			if test.file == "" {
				spec.Location = testengine.Postgres(t) + "#out"
			}
			rapid.Check(t, func(r *rapid.T) {
				want := drawGrid(r, test.nulls, test.banned...)
				must(r, write(t, spec, want, CreateOptions{}))
				if test.format == "hive" {
					spec.Names = want[0]
				}
				got, _, err := tryRead(t, spec)
				must(r, err)
				equal(r, got, want)
			})
		})
	}
}

func TestOutputIsStandardCSV(t *testing.T) {
	for file, separator := range map[string]rune{"out.csv": ',', "out.tsv": '\t'} {
		path := filepath.Join(t.TempDir(), file)
		rapid.Check(t, func(r *rapid.T) {
			want := drawGrid(r, false, "\r") // encoding/csv drops a CR before LF
			must(r, write(t, Spec{Location: path}, want, CreateOptions{}))
			content, hasBOM := strings.CutPrefix(load(r, path), bom)
			equal(r, hasBOM, separator == ',')
			reader := csv.NewReader(strings.NewReader(content))
			reader.Comma = separator
			got, err := reader.ReadAll()
			must(r, err)
			equal(r, got, want)
		})
	}
}

func TestResultsFollowInputAndEmptyOnesAreNull(t *testing.T) {
	columns := []Column{{Name: "address"}, {Name: "std_id"}, {"link_score", Float}}
	input, results := grid{{""}, {"a"}, {""}, {null}}.batch(), grid{{"", ""}, {"7", "0.5"}, {"", ""}, {null, null}}.batch()
	typed := grid{{"address", "std_id", "link_score"}, {"a", "7", "0.5"}, {"", null, null}, {null, null, null}}
	for _, file := range []string{"out.jsonl", "out.parquet"} {
		spec := Spec{Location: filepath.Join(t.TempDir(), file)}
		w, err := Create(t.Context(), spec, columns, CreateOptions{})
		must(t, err)
		var encoded [2][]byte
		var threads sync.WaitGroup
		for i := range encoded {
			threads.Go(func() { encoded[i] = w.Encode(nil, input, results) })
		}
		threads.Wait()
		must(t, w.Write(slices.Concat(encoded[:]...)))
		must(t, w.Commit())
		equal(t, read(t, spec), slices.Concat(typed, typed[1:]))
	}
}

func TestLongTablesKeepEveryRow(t *testing.T) {
	want := grid{{"id", "address"}}
	for i := range 60_000 {
		want = append(want, []string{strconv.Itoa(i), strings.Repeat("中山路", i%50) + []string{"", "\"\n"}[i%7/6]})
	}
	for _, file := range []string{"out.csv", "out.jsonl", "out.parquet"} {
		folder := t.TempDir()
		from, to := Spec{Location: filepath.Join(folder, "in.tsv")}, Spec{Location: filepath.Join(folder, file)}
		must(t, write(t, from, want, CreateOptions{}))
		copyTable(t, from.Location, to.Location)
		equal(t, read(t, to), want)
	}
}

func TestNoAllocationForARow(t *testing.T) {
	folder := t.TempDir()
	r, err := Open(t.Context(), Spec{Location: save(t, folder, "in.tsv", "id\taddress\n"+strings.Repeat("1\t中山路\n2\t\"a\"\"b\"\n", 20*batchRows))})
	must(t, err)
	defer r.Close()
	w, err := Create(t.Context(), Spec{Location: filepath.Join(folder, "out.csv")}, r.Columns(), CreateOptions{})
	must(t, err)
	defer w.Abort()
	var batch rows.Batch
	var encoded []byte
	equal(t, testing.AllocsPerRun(20, func() {
		must(t, r.Read(&batch))
		encoded = w.Encode(encoded[:0], &batch, nil)
		must(t, w.Write(encoded))
	}), 0)
}
