package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/guiyi/guiyi/rows"
)

const (
	sheetRows      = 1 << 20
	sheetNameRunes = 31
	cellUnits      = 32767 // of UTF-16
	sheetEpochDays = 25569 // 1970-01-01 as a sheet counts

	xmlHeader    = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	openXML      = "http://schemas.openxmlformats.org/"
	mainSpace    = `xmlns="` + openXML + `spreadsheetml/2006/main"`
	relationType = openXML + "officeDocument/2006/relationships"
	contentType  = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	// The cell formats are general, text, date and timestamp.
	stylesPart = `<styleSheet ` + mainSpace + `><numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>` +
		`<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>` +
		`<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="4"><xf numFmtId="0" xfId="0"/><xf numFmtId="49" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="164" xfId="0" applyNumberFormat="1"/><xf numFmtId="165" xfId="0" applyNumberFormat="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
)

// sheetEncoder makes one line of each row. Strings are written inline and rows
// carry no numbers, so that rows can be encoded on any thread and nothing is
// held in memory.
type sheetEncoder struct{ columns []Column }

// sheetWriter makes a workbook of pieces.
type sheetWriter struct {
	name    string
	header  []byte
	archive *zip.Writer
	entry   *zip.FileHeader
	sheet   *deflateStream
	sheets  int
	room    int // for rows in the current sheet
}

// sheetName names the sheets that continue a full one as Excel names copies.
func sheetName(first string, index int) string {
	if index == 0 {
		return first
	}
	suffix := " (" + strconv.Itoa(index+1) + ")"
	return fmt.Sprintf("%.*s", sheetNameRunes-len(suffix), first) + suffix
}

// refuseOtherSheets guards those who expect book.xlsx#New to add a sheet.
func refuseOtherSheets(path, sheet string) error {
	info, err := os.Stat(path)
	if sheet == "" || err != nil || !info.Mode().IsRegular() {
		return nil // There is no workbook to lose.
	}
	file, err := os.Open(path)
	if err != nil {
		return withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	if book, err := openWorkbook(file, info.Size()); err == nil {
		for i, other := range book.sheets {
			if other.Name != sheetName(sheet, i) {
				return fmt.Errorf("the whole workbook would be replaced, and its sheet %q lost: write a new file, or add --overwrite", other.Name)
			}
		}
	}
	return nil
}

func newSheetWriter(out io.Writer, columns []Column, name string) (*sheetWriter, error) {
	if name == "" {
		name = "Sheet1"
	}
	if utf8.RuneCountInString(name) > sheetNameRunes || strings.ContainsAny(name, `\/?*[]:`) || strings.Trim(name, "'") != name {
		return nil, fmt.Errorf(`a sheet's name has at most %d characters, none of \ / ? * [ ] :, and no ' at either end`, sheetNameRunes)
	}
	if len(columns) > maxColumns {
		return nil, errTooManyColumns
	}
	header, err := sheetEncoder{TextColumns(ColumnNames(columns)...)}.encode(nil, headerRow(columns))
	if err != nil {
		return nil, err
	}
	w := &sheetWriter{name: name, header: header, archive: zip.NewWriter(out)}
	w.archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return newFlate(to), nil })
	return w, w.startSheet()
}

func (e sheetEncoder) encode(dst []byte, s sides) (_ []byte, err error) {
	var plain [len(s)]bool
	for side, batch := range s {
		cells := batch.Bytes()
		plain[side] = hasNone(cells, "<>&") && CountControls(cells) == batch.Len()*batch.Width() &&
			!bytes.Contains(cells, []byte("_x")) && !bytes.Contains(cells, []byte("\xef\xbf"))
	}
	for row := range s.len() {
		dst = append(dst, "<row>"...)
		columns := e.columns
		for side, batch := range s {
			for i := range batch.Width() {
				if dst, err = appendSheetCell(dst, batch, row, i, columns[i].Type.kind, plain[side]); err != nil {
					return nil, cellError(columns[i], err)
				}
			}
			columns = columns[batch.Width():]
		}
		dst = append(dst, "</row>\n"...)
	}
	return dst, nil
}

func appendSheetCell(dst []byte, batch *rows.Batch, row, column int, k kind, plain bool) ([]byte, error) {
	cell, literal := batch.Cell(row, column), batch.IsLiteral(row, column)
	switch {
	case cell == "":
		return append(dst, "<c/>"...), nil
	case (literal || k == kindBoolean) && cell == "true":
		return append(dst, `<c t="b"><v>1</v></c>`...), nil
	case (literal || k == kindBoolean) && cell == "false":
		return append(dst, `<c t="b"><v>0</v></c>`...), nil
	case (literal || k == kindDate || k == kindTimestamp) && looksLikeTime(cell):
		// A sheet's dates are exact from March 1900, and to the millisecond.
		if t, err := parseTime(cell); err == nil && t.Year() > 1900 && t.Nanosecond()%1e6 == 0 {
			opening := `<c s="3"><v>`
			if !strings.Contains(cell, ":") {
				opening = `<c s="2"><v>`
			}
			days := float64(t.UnixMilli())/(secondsInDay*1000) + sheetEpochDays
			return append(appendFloat(append(dst, opening...), days, 64), "</v></c>"...), nil
		}
	case (literal || k.isNumber()) && fitsSheetNumber(cell):
		return append(append(append(dst, "<c><v>"...), cell...), "</v></c>"...), nil
	case len(cell) > cellUnits && len(utf16.Encode([]rune(cell))) > cellUnits:
		return nil, fmt.Errorf("a value is longer than the %d characters that a sheet's cell holds: write CSV instead", cellUnits)
	}
	if cell[0] <= ' ' || cell[len(cell)-1] <= ' ' || !plain {
		dst = append(dst, `<c s="1" t="inlineStr"><is><t xml:space="preserve">`...)
	} else {
		dst = append(dst, `<c s="1" t="inlineStr"><is><t>`...)
	}
	if plain {
		dst = append(dst, cell...)
	} else {
		dst = appendSheetText(dst, cell)
	}
	return append(dst, "</t></is></c>"...), nil
}

// fitsSheetNumber reports whether Excel would keep and show every digit. From
// twelve digits on it shows an exponent, and past fifteen it rounds.
func fitsSheetNumber(cell string) bool {
	x, err := strconv.ParseFloat(cell, 64)
	var shortest [32]byte
	return err == nil && math.Abs(x) < 1e11 && (len(cell) <= 15 || string(appendFloat(shortest[:0], x, 64)) == cell)
}

func appendSheetText(dst []byte, text string) []byte {
	for i, r := range text {
		escape := r < ' ' || r == 0xfffe || r == 0xffff
		if r == '_' {
			// Also without its last underscore, which an escape that follows would supply.
			_, escape = cellEscape(text[i:min(len(text), i+cellEscapeSize-1)] + "_")
			escape = escape && i+cellEscapeSize <= len(text) && (text[i+6] == '_' || text[i+6] < ' ' || text[i+6] == 0xef)
		}
		switch {
		case r == '<' || r == '>' || r == '&' || r == '\n' || r == '\r' || r == '\t':
			dst = append(strconv.AppendInt(append(dst, "&#"...), int64(r), 10), ';')
		case escape:
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

func (w *sheetWriter) Write(encoded []byte) (int, error) {
	for rest := encoded; len(rest) > 0; {
		var p piece
		var err error
		if p, rest = nextPiece(rest); p.rows <= w.room {
			w.room, err = w.room-p.rows, w.sheet.writePiece(p)
		} else {
			err = w.writeAcrossSheets(p)
		}
		if err != nil {
			return 0, err
		}
	}
	return len(encoded), nil
}

func (w *sheetWriter) writeAcrossSheets(p piece) error {
	plain, err := p.unpack()
	for row := range bytes.Lines(plain) {
		if err == nil && w.room == 0 {
			err = errors.Join(w.endSheet(), w.startSheet())
		}
		if err != nil {
			break
		}
		w.room, err = w.room-1, w.sheet.writePlain(row)
	}
	return err
}

func (w *sheetWriter) writePart(name, content string) error {
	part, err := w.archive.Create(name)
	if err == nil {
		_, err = io.WriteString(part, xmlHeader+content)
	}
	return err
}

func (w *sheetWriter) startSheet() error {
	const sizesFollow, version = 8, 20 // as zip.Writer.Create sets them
	w.sheets, w.room = w.sheets+1, sheetRows-1
	w.entry = &zip.FileHeader{
		Name: fmt.Sprintf("xl/worksheets/sheet%d.xml", w.sheets), Method: zip.Deflate, Flags: sizesFollow, CreatorVersion: version, ReaderVersion: version,
	}
	part, err := w.archive.CreateRaw(w.entry)
	if err != nil {
		return err
	}
	w.sheet = newDeflateStream(part)
	return w.sheet.writePlain([]byte(xmlHeader + `<worksheet ` + mainSpace + `><sheetData>` + string(w.header)))
}

// endSheet fills in the entry, which the archive reads when the next one starts.
func (w *sheetWriter) endSheet() error {
	err := errors.Join(w.sheet.writePlain([]byte(`</sheetData></worksheet>`)), w.sheet.flate.Close())
	e, packed, size := w.entry, w.sheet.out.size, w.sheet.size
	e.CRC32, e.CompressedSize64, e.UncompressedSize64 = w.sheet.checksum, packed, size
	e.CompressedSize, e.UncompressedSize = uint32(packed), uint32(size) //nolint:staticcheck // the archive writes these below 4 GiB
	if max(packed, size) >= math.MaxUint32 {
		e.ReaderVersion = 45 // Zip64
	}
	return err
}

func (w *sheetWriter) Close() error {
	if err := w.endSheet(); err != nil {
		return err
	}
	var sheets, relations, types string
	for i := 1; i <= w.sheets; i++ {
		sheets += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, html.EscapeString(sheetName(w.name, i-1)), i)
		relations += fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, i, relationType)
		types += fmt.Sprintf(`<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="%sworksheet+xml"/>`, i, contentType)
	}
	const relationships = `<Relationships xmlns="` + openXML + `package/2006/relationships">`
	for _, part := range [][2]string{
		{"xl/styles.xml", stylesPart},
		{"xl/workbook.xml", `<workbook ` + mainSpace + ` xmlns:r="` + relationType + `"><sheets>` + sheets + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationships + relations +
			`<Relationship Id="rId0" Type="` + relationType + `/styles" Target="styles.xml"/></Relationships>`},
		{"_rels/.rels", relationships + `<Relationship Id="rId1" Type="` + relationType + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"[Content_Types].xml", `<Types xmlns="` + openXML + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + contentType + `styles+xml"/>` + types + `</Types>`},
	} {
		if err := w.writePart(part[0], part[1]); err != nil {
			return err
		}
	}
	return w.archive.Close()
}
