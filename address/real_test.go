package address_test

import (
	"bufio"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/address"
)

// readReal returns the rows of a real data set, from the folder that GUIYI_DATA
// names. The sets are not ours to ship, so the benchmark skips without them.
func readReal(b *testing.B, name string) [][]string {
	b.Helper()
	file, err := os.Open(filepath.Join(os.Getenv("GUIYI_DATA"), name))
	if err != nil {
		b.Skipf("GUIYI_DATA does not name a folder with %s", name)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		b.Fatal(err)
	}
	var rows [][]string
	for lines := bufio.NewScanner(unpacked); lines.Scan(); {
		rows = append(rows, strings.Split(lines.Text(), "\t"))
	}
	return rows[1:]
}

func BenchmarkReal(b *testing.B) {
	for _, set := range []string{"rooms", "shenzhen", "poi"} {
		b.Run(set, func(b *testing.B) {
			builder := address.NewBuilder(nil)
			for _, cells := range readReal(b, set+"/library.tsv.gz") {
				row := address.Row{ID: cells[0], Address: cells[len(cells)-1]}
				copy(row.Fields[address.Province:], cells[1:len(cells)-1])
				builder.Add(&row)
			}
			data, _, err := builder.Build()
			benchmarkLink(b, data, err, readReal(b, set+"/queries.tsv.gz"))
		})
	}
	b.Run("free_text", func(b *testing.B) {
		data, err := address.NewBuilder(nil).BuildDivisions()
		benchmarkLink(b, data, err, readReal(b, "free_text.tsv.gz"))
	})
}

func benchmarkLink(b *testing.B, data []byte, err error, queries [][]string) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
	index, err := address.Open(data)
	if err != nil {
		b.Fatal(err)
	}
	matcher, err := index.NewMatcher(address.Options{MinScore: address.DefaultMinScore})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		matcher.Link(queries[i%len(queries)][0])
	}
}
