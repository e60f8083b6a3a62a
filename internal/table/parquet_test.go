package table

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
)

type parquetPoint struct {
	X    int32    `parquet:"x"`
	Tags []string `parquet:"tags,list"`
}

type parquetRow struct {
	Name   *string          `parquet:"name,optional"`
	Small  int32            `parquet:"small"`
	Huge   uint64           `parquet:"huge"`
	Ratio  float32          `parquet:"ratio"`
	Price  int64            `parquet:"price,decimal(2:12)"`
	Day    int32            `parquet:"day,date"`
	At     time.Time        `parquet:"at,timestamp(millisecond)"`
	Legacy deprecated.Int96 `parquet:"legacy"`
	Raw    []byte           `parquet:"raw"`
	Points []parquetPoint   `parquet:"points,list"`
}

func saveParquet(t testing.TB) string {
	t.Helper()
	name, path := "中山路", filepath.Join(t.TempDir(), "in.parquet")
	must(t, parquet.WriteFile(path, []parquetRow{
		{&name, -3, 1 << 63, 0.1, -5, -1, time.UnixMilli(-1), deprecated.Int96{1e9, 0, 2440589}, []byte{0xff}, []parquetPoint{{1, []string{"a", "b"}}, {2, nil}}},
		{At: time.UnixMilli(0), Legacy: deprecated.Int96{0, 0, 2440588}},
	}))
	return path
}

func TestParquetTypesSurvive(t *testing.T) {
	in, out := saveParquet(t), filepath.Join(t.TempDir(), "out.parquet")
	want := grid{
		{"name", "small", "huge", "ratio", "price", "day", "at", "legacy", "raw", "points"},
		{
			"中山路", "-3", "9223372036854775808", "0.1", "-0.05", "1969-12-31", "1969-12-31 23:59:59.999+00", "1970-01-02 00:00:01", `\xff`,
			`[{"x":1,"tags":["a","b"]},{"x":2,"tags":[]}]`,
		},
		{null, "0", "0", "0", "0.00", "1970-01-01", "1970-01-01 00:00:00+00", "1970-01-01 00:00:00", `\x`, "[]"},
	}
	equal(t, read(t, Spec{Location: in}), want)
	copyTable(t, in, out)
	equal(t, read(t, Spec{Location: out}), want)

	var types [2][]string
	for i, path := range []string{in, out} {
		r, err := Open(t.Context(), Spec{Location: path})
		must(t, err)
		for _, column := range r.Columns() {
			types[i] = append(types[i], column.Type.parquetType().String())
		}
		must(t, r.Close())
	}
	equal(t, types[1], types[0])
}

func TestUnmarkedStringIsTextWhereExpected(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in.parquet")
	must(t, parquet.WriteFile(path, []struct{ Address, Photo []byte }{{[]byte("中山路"), []byte("a")}}))
	equal(t, read(t, Spec{Location: path, Expect: address})[1], []string{"中山路", `\x61`})
}

func TestCutParquetIsAnError(t *testing.T) {
	path := saveParquet(t)
	must(t, os.Truncate(path, 500))
	wantError(t, readError(t, Spec{Location: path}), "not a whole Parquet file")
}

// The files are pyarrow's and DuckDB's own.
func TestParquetOfOtherWriters(t *testing.T) {
	for name, want := range map[string]grid{
		"pyarrow_empty": {{"address"}},
		"pyarrow_v2": {
			{"address", "lists", "pairs"},
			{"中山路", "[[1],[],null]", `[{"key":"k","value":null}]`}, {null, null, null}, {"", "[]", "[]"},
		},
		"duckdb": {{"until", "since", "closes"}, {"infinity", "-infinity", "24:00:00"}},
	} {
		in, out := filepath.Join("testdata", name+".parquet"), filepath.Join(t.TempDir(), "out.parquet")
		equal(t, read(t, Spec{Location: in}), want)
		copyTable(t, in, out)
		equal(t, read(t, Spec{Location: out}), want)
	}
}

func TestDamagedLZ4IsAnError(t *testing.T) {
	for version := 1; version <= 2; version++ {
		path, address := filepath.Join(t.TempDir(), "in.parquet"), strings.Repeat("中山路", 50)
		must(t, parquet.WriteFile(path, []struct{ Address *string }{{&address}, {}}, parquet.Compression(&parquet.Lz4Raw), parquet.DataPageVersion(version)))
		equal(t, read(t, Spec{Location: path}), grid{{"Address"}, {address}, {null}})
		// The first repeat now points to before the page's start.
		damaged := strings.Replace(load(t, path), "中山路\x09\x00", "中山路\xff\xff", 1)
		wantError(t, readError(t, Spec{Location: save(t, t.TempDir(), "in.parquet", damaged)}), "the Parquet file is damaged: lz4")
	}
}

func TestEndlessListIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in.parquet")
	type row struct {
		Values []int64 `parquet:",list"`
	}
	must(t, parquet.WriteFile(path, []row{{slices.Repeat([]int64{math.MinInt64}, maxRowBytes/20)}}))
	wantError(t, readError(t, Spec{Location: path}), "row 1: the row is longer")
}

func TestDamagedListSizeIsAnError(t *testing.T) {
	const footer = "\x15\x02\x39\xfc\xff\xff\xff\xff\x07" // a version, then two thousand million row groups
	wantError(t, readError(t, Spec{Location: save(t, t.TempDir(), "in.parquet", "PAR1"+footer+"\x09\x00\x00\x00PAR1")}), "not a whole Parquet file")
}

// FuzzParquet damages a file in two places. What is still read must be whole.
func FuzzParquet(f *testing.F) {
	files := []string{load(f, saveParquet(f)), load(f, "testdata/pyarrow_v2.parquet"), load(f, "testdata/duckdb.parquet")}
	for i := range files {
		f.Add(uint8(i), uint16(40), uint8(1), uint16(900), uint8(0))
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, which uint8, first uint16, firstBits uint8, second uint16, secondBits uint8) {
		content := []byte(files[int(which)%len(files)])
		content[int(first)%len(content)] ^= firstBits
		content[int(second)%len(content)] ^= secondBits
		g, lines, err := tryRead(t, Spec{Location: save(t, folder, "in.parquet", string(content))})
		if err != nil {
			return
		}
		for i, row := range g[1:] {
			equal(t, len(row), len(g[0]))
			equal(t, lines[i], i+1)
			equal(t, utf8.ValidString(strings.Join(row, " ")), true)
		}
		equal(t, len(g)-1, []int{2, 3, 1}[int(which)%len(files)])
	})
}
