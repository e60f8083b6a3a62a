package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"testing"
	"testing/iotest"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/guiyi/guiyi/rows"
)

func TestReadWorkbook(t *testing.T) {
	book := excelize.NewFile()
	defer book.Close()
	_, err := book.NewSheet("订单")
	must(t, err)
	for cell, value := range map[string]any{
		"A1": "一月订单",
		"A3": "id", "B3": "地址", "C3": "value",
		"A4": int64(110101199003071234), "B4": " 中山路 & <1>\n", "C4": time.Date(2024, 2, 29, 8, 30, 0, 0, time.UTC),
		"A6": 1.38e15, "C6": true,
		"A7": 10010, "C7": 0.1,
	} {
		must(t, book.SetCellValue("订单", cell, value))
	}
	postcode := "000000"
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &postcode})
	must(t, err)
	must(t, book.SetCellStyle("订单", "A7", "A7", style))
	must(t, book.SetCellRichText("订单", "B7", []excelize.RichTextRun{{Text: "北京"}, {Text: "路", Font: &excelize.Font{Bold: true}}}))
	path := filepath.Join(t.TempDir(), "book.xlsx")
	must(t, book.SaveAs(path))

	want := grid{
		{"id", "地址", "value"},
		{"110101199003071234", " 中山路 & <1>\n", "2024-02-29 08:30:00"},
		{"1380000000000000", "", "true"},
		{"010010", "北京路", "0.1"},
	}
	got, lines, err := tryRead(t, Spec{Location: path + "#订单", Expect: address})
	must(t, err)
	equal(t, got, want)
	equal(t, lines, []int{4, 6, 7})
	equal(t, read(t, Spec{Location: path, Expect: address}), want)
	wantError(t, readError(t, Spec{Location: path + "#Sheet1"}), `sheet "Sheet1" is empty`)
	wantError(t, readError(t, Spec{Location: path + "#x"}), `the sheets are ["Sheet1" "订单"]`)
	wantError(t, write(t, Spec{Location: path + "#new"}, small, CreateOptions{}), `sheet "Sheet1" lost`)

	out := filepath.Join(t.TempDir(), "out.xlsx")
	copyTable(t, path+"#订单", out)
	equal(t, read(t, Spec{Location: out}), want)
}

func TestTableAwayFromTheCorner(t *testing.T) {
	book := excelize.NewFile()
	defer book.Close()
	must(t, book.SetCellValue("Sheet1", "A1", "About this export"))
	_, err := book.NewSheet("data")
	must(t, err)
	must(t, book.SetSheetRow("data", "C3", &[]string{"id", "address"}))
	must(t, book.SetCellValue("data", "C4", 1))
	must(t, book.SetCellValue("data", "D4", "a"))
	path := filepath.Join(t.TempDir(), "book.xlsx")
	must(t, book.SaveAs(path))
	wantError(t, readError(t, Spec{Location: path, Expect: address}), "add #data")
	equal(t, read(t, Spec{Location: path + "#data"}), small)

	for row := 5; row < 5+sampleRows; row++ {
		must(t, book.SetCellValue("data", "C"+strconv.Itoa(row), row))
	}
	must(t, book.SetCellValue("data", "A99", "a note"))
	must(t, book.Save())
	wantError(t, readError(t, Spec{Location: path + "#data"}), "row 99 has a value in column 1")
}

func TestWrittenCellsKeepTheirKind(t *testing.T) {
	folder := t.TempDir()
	in := save(t, folder, "in.jsonl", `{"formula":"=1+1","text":"007","id":110101199003071234,"score":0.5,"yes":true}`)
	copyTable(t, in, filepath.Join(folder, "out.xlsx#结果"))
	book, err := excelize.OpenFile(filepath.Join(folder, "out.xlsx"))
	must(t, err)
	defer book.Close()
	got, err := book.GetRows("结果")
	must(t, err)
	equal(t, got[1], []string{"=1+1", "007", "110101199003071234", "0.5", "TRUE"})
	for cell, want := range map[string]excelize.CellType{
		"A2": excelize.CellTypeInlineString, "C2": excelize.CellTypeInlineString, "D2": excelize.CellTypeUnset, "E2": excelize.CellTypeBool,
	} {
		kind, err := book.GetCellType("结果", cell)
		must(t, err)
		equal(t, kind, want)
	}
}

func TestRowsPastASheetGoOnAndComeBack(t *testing.T) {
	const count = sheetRows + 10
	var batch rows.Batch
	batch.Reset(1)
	for i := range count {
		batch.Append(strconv.Itoa(i))
	}
	spec := Spec{Location: filepath.Join(t.TempDir(), "out.xlsx")}
	w, err := Create(t.Context(), spec, []Column{{"n", Integer}}, CreateOptions{})
	must(t, err)
	must(t, w.Write(w.Encode(nil, &batch, nil)))
	must(t, w.Commit())

	equal(t, len(read(t, Spec{Location: spec.Location + "#Sheet1 (2)"})), 1+count-(sheetRows-1))
	r, err := Open(t.Context(), spec)
	must(t, err)
	var all []byte
	must(t, eachBatch(r, func(b *rows.Batch) error {
		all = append(all, b.Bytes()...)
		return nil
	}))
	equal(t, bytes.Equal(all, batch.Bytes()), true)
}

func TestSheetXMLInRarerForms(t *testing.T) {
	s := fuzzSheet([]byte(`<?xml version="1.0"?><x:row><!-- <x:c> --><x:c t = 'inlineStr' r='B1'><x:is><x:t>a>b<![CDATA[<&>]]></x:t>` +
		`<x:rPh><x:t>guide</x:t></x:rPh></x:is></x:c><x:c t="str"><x:f>1+1</x:f><x:v>2</x:v></x:c><x:c><x:f>A1</x:f><x:v/></x:c></x:row>`))
	must(t, s.readRow(&s.row))
	equal(t, s.row.texts(), []string{"", "a>b<&>", "2", "=A1"})
	equal(t, s.readRow(&s.row), io.EOF)

	s = fuzzSheet([]byte(`<row><c t="d" s="0"><v>2027-01-31T00:00:00</v></c><c t="d" s="0"><v>2027-01-31T08:29:59.9999999997Z</v></c>` +
		`<c t="str"><v>_xD842__xDFB7_祥路</v></c></row>`))
	must(t, s.readRow(&s.row))
	equal(t, s.row.texts(), []string{"2027-01-31", "2027-01-31 08:30:00", "𠮷祥路"})
}

func TestOnlyDatesAreReadAsDates(t *testing.T) {
	for code, want := range map[string]numberStyle{
		`yyyy"年"m"月"d"日";@`: {date: true}, `[$-F400]h:mm:ss\ AM/PM`: {clock: true}, `mmmm`: {date: true},
		`[h]:mm`: {}, `[mm]:ss`: {}, `0 m²`: {}, `0.00_);[Red]\(0.00\)`: {}, `#,##0 [$USD];General`: {},
	} {
		equal(t, styleOfCode(code), want)
	}
}

func TestOtherArchivesAreExplained(t *testing.T) {
	for part, want := range map[string]string{"orders.csv": "unpack it", "_rels/.rels": "over the limit of 64 MiB"} {
		var content bytes.Buffer
		archive := zip.NewWriter(&content)
		_, err := archive.CreateRaw(&zip.FileHeader{Name: part, Method: zip.Deflate, UncompressedSize64: maxPartBytes + 1})
		must(t, errors.Join(err, archive.Close()))
		wantError(t, readError(t, Spec{Location: save(t, t.TempDir(), "in.zip", content.String())}), want)
	}
}

func fuzzSheet(xml []byte) *sheetSource {
	return &sheetSource{
		book: &workbook{styles: []numberStyle{{date: true}, {digits: 6}}}, tags: newTagScanner(bytes.NewReader(xml)),
		shared: []byte("a"), sharedEnds: []uint32{0, 1},
	}
}

func FuzzSheet(f *testing.F) {
	f.Add([]byte(`<row r="2"><c r="B2" t="s"><v>0</v></c><c s="0"><v>4.5e4</v></c><c t="inlineStr"><is><t>_x000D_&amp;<![CDATA[x]]></t></is></c></row>`))
	f.Fuzz(func(t *testing.T, xml []byte) {
		styleOfCode(string(xml))
		// A byte at a time, nothing is ever at hand for the scanner's short cuts.
		s, slow := fuzzSheet(xml), fuzzSheet(nil)
		slow.tags = newTagScanner(iotest.OneByteReader(bytes.NewReader(xml)))
		for s.readRow(&s.row) == nil {
			must(t, slow.readRow(&slow.row))
			equal(t, s.row.texts(), slow.row.texts())
			if texts := s.row.texts(); texts[len(texts)-1] == "" || len(texts) > maxColumns {
				t.Fatalf("got row %q", texts)
			}
		}
	})
}
