package table

import (
	"os"
	"path/filepath"
	"testing"
	"time"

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

func saveParquet(t *testing.T) string {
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
