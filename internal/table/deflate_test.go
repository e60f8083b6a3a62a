package table

import (
	"bufio"
	"compress/gzip"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestPiecesOfAnySizeMakeOneStream(t *testing.T) {
	folder := t.TempDir()
	want := grid{{"id", "address"}}
	var batches []grid
	for _, count := range []int{1, 900, 900, 0, 2, 3, 2000, 1} {
		batch := grid{want[0]}
		for range count {
			want = append(want, []string{strconv.Itoa(len(want)), "南京市玄武区中山路"})
			batch = append(batch, want[len(want)-1])
		}
		batches = append(batches, batch)
	}
	for _, name := range []string{"out.tsv.gz", "out.xlsx"} {
		w, err := Create(t.Context(), Spec{Location: filepath.Join(folder, name)}, TextColumns(want[0]...), CreateOptions{})
		must(t, err)
		for i := 0; i < len(batches); i += 2 {
			must(t, w.Write(w.Encode(w.Encode(nil, batches[i].batch(), nil), batches[i+1].batch(), nil)))
		}
		must(t, w.Commit())
	}

	file := bufio.NewReader(strings.NewReader(load(t, filepath.Join(folder, "out.tsv.gz"))))
	member, err := gzip.NewReader(file)
	must(t, err)
	member.Multistream(false)
	text, err := io.ReadAll(member)
	must(t, err)
	var got grid
	for line := range strings.Lines(string(text)) {
		got = append(got, strings.Fields(line))
	}
	equal(t, got, want)
	equal(t, file.Buffered(), 0)

	book, err := excelize.OpenFile(filepath.Join(folder, "out.xlsx"))
	must(t, err)
	defer book.Close()
	got, err = book.GetRows("Sheet1")
	must(t, err)
	equal(t, got, want)
}

func TestGzipOfSeveralMembers(t *testing.T) {
	var content strings.Builder
	for _, part := range []string{"id,addr", "", "ess\n1,a\n"} {
		w := gzip.NewWriter(&content)
		_, err := io.WriteString(w, part)
		must(t, err)
		must(t, w.Close())
	}
	equal(t, read(t, Spec{Location: save(t, t.TempDir(), "IN.CSV.GZ", content.String())}), small)
	damaged := []byte(content.String())
	damaged[len(damaged)-5]++
	wantError(t, readError(t, Spec{Location: save(t, t.TempDir(), "in.csv.gz", string(damaged))}), "damaged")
}
