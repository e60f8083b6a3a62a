package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"
)

const maxPartBytes = 64 << 20

// workbook is the small parts of an xlsx file, which say where the sheets are
// and what their numbers mean.
type workbook struct {
	archive *zip.Reader
	sheets  []sheetEntry
	strings string // the part that holds the shared strings, if any
	styles  []numberStyle
	in1904  bool
}

type sheetEntry struct {
	Name     string `xml:"name,attr"`
	State    string `xml:"state,attr"`
	Relation string `xml:"id,attr"`
	part     string
}

func (e sheetEntry) isVisible() bool { return e.State == "" || e.State == "visible" }

// numberStyle is what a number format says that changes a value's meaning.
type numberStyle struct {
	date, clock bool
	digits      int // 000000 pads a postcode with zeros
}

// layout shows what the style does, and any more that the value has.
func (s numberStyle) layout(noDay, midnight bool) string {
	switch {
	case !s.date && noDay:
		return clockLayout
	case !s.clock && midnight:
		return time.DateOnly
	}
	return timestampLayout
}

func openWorkbook(file io.ReaderAt, size int64) (*workbook, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("not an xlsx workbook, or not a whole one: save it again as .xlsx or, if it is text, name its format (%w)", err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	b := &workbook{archive: archive}
	_, root, err := b.relations("")
	if errors.Is(err, fs.ErrNotExist) || err == nil && !strings.HasSuffix(root["officeDocument"], ".xml") {
		return nil, errors.New("the file is a zip archive or another kind of document, such as .ods, .numbers or .xlsb: unpack it, or save it as .xlsx")
	} else if err != nil {
		return nil, err
	}
	var book struct {
		Sheets     []sheetEntry `xml:"sheets>sheet"`
		Properties struct {
			In1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
	}
	if err := b.decode(root["officeDocument"], &book); err != nil {
		return nil, err
	}
	byID, byType, err := b.relations(root["officeDocument"])
	if err != nil {
		return nil, err
	}
	b.sheets, b.in1904, b.strings = book.Sheets, book.Properties.In1904, byType["sharedStrings"]
	for i := range b.sheets {
		b.sheets[i].part = byID[b.sheets[i].Relation]
	}
	if len(b.sheets) == 0 {
		return nil, errors.New("the workbook has no sheets")
	}
	return b, b.readStyles(byType["styles"])
}

func (b *workbook) open(part string) (io.ReadCloser, int64, error) {
	for _, file := range b.archive.File {
		if strings.EqualFold(strings.ReplaceAll(file.Name, `\`, "/"), part) {
			r, err := file.Open()
			return r, int64(file.UncompressedSize64), err
		}
	}
	return nil, 0, fmt.Errorf("not a whole xlsx workbook: part %q: %w", part, fs.ErrNotExist)
}

func (b *workbook) decode(part string, into any) error {
	r, size, err := b.open(part)
	if err != nil {
		return err
	}
	if uint64(size) > maxPartBytes { // the archive holds a part to its stated size
		return errors.Join(fmt.Errorf("%s is over the limit of %d MiB: copy the values to a new workbook, or save the sheet as CSV", part, maxPartBytes>>20), r.Close())
	}
	if err := errors.Join(xml.NewDecoder(r).Decode(into), r.Close()); err != nil {
		return fmt.Errorf("the workbook is damaged: %s: %w", part, err)
	}
	return nil
}

// relations returns the parts that a part points to.
func (b *workbook) relations(part string) (byID, byType map[string]string, err error) {
	var list struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	err = b.decode(folder+"_rels/"+name+".rels", &list)
	byID, byType = map[string]string{}, map[string]string{}
	for _, relation := range list.All {
		target, absolute := strings.CutPrefix(relation.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		byID[relation.ID], byType[path.Base(relation.Type)] = target, target
	}
	return byID, byType, err
}

func (b *workbook) readStyles(part string) error {
	if part == "" {
		return nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	if err := b.decode(part, &styles); err != nil {
		return err
	}
	custom := map[int]numberStyle{}
	for _, f := range styles.Custom {
		custom[f.ID] = styleOfCode(f.Code)
	}
	for _, cell := range styles.Cells {
		style, ok := custom[cell.ID]
		if !ok {
			style = builtInStyle(cell.ID)
		}
		b.styles = append(b.styles, style)
	}
	return nil
}

// builtInStyle knows the formats of ECMA-376 18.8.30, with those of zh-CN.
func builtInStyle(id int) numberStyle {
	within := func(low, high int) bool { return low <= id && id <= high }
	clock := within(18, 22) || within(32, 35) || id == 45 || id == 47 || within(55, 56)
	return numberStyle{clock: clock, date: id == 22 || !clock && (within(14, 17) || within(27, 36) || within(50, 58))}
}

func styleOfCode(code string) numberStyle {
	if code != "" && len(code) <= 32 && strings.Trim(code, "0") == "" {
		return numberStyle{digits: len(code)}
	}
	code = strings.ToLower(code)
	if strings.Contains(code, "[h") || strings.Contains(code, "[m]") || strings.Contains(code, "[mm]") || strings.Contains(code, "[s") {
		return numberStyle{} // a duration
	}
	var letters []byte
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '\\', '_', '*':
			i++
		case '"':
			i += 1 + max(0, strings.IndexByte(code[i+1:], '"'))
		case '[':
			i += 1 + max(0, strings.IndexByte(code[i+1:], ']'))
		default:
			letters = append(letters, code[i])
		}
	}
	has := func(chars string) bool { return strings.ContainsAny(string(letters), chars) }
	return numberStyle{date: has("yd") || has("m") && !has("hs0#"), clock: has("hs")}
}

// findSheet returns the sheet of that name, or by default the first visible one.
func (b *workbook) findSheet(name string) (int, error) {
	var names []string
	for i, sheet := range b.sheets {
		if name == "" && sheet.isVisible() || strings.EqualFold(sheet.Name, name) {
			return i, nil
		}
		names = append(names, sheet.Name)
	}
	return 0, fmt.Errorf("no sheet %q; the sheets are %q", name, names)
}

// appendISODate spells a date as Strict Open XML stores it like any other.
func appendISODate(dst, stored []byte, style numberStyle) (_ []byte, literal bool) {
	t, err := parseTime(strings.Replace(strings.TrimSuffix(string(stored), "Z"), "T", " ", 1))
	if err != nil {
		return append(dst, stored...), false
	}
	t = t.Round(time.Millisecond)
	return t.AppendFormat(dst, style.layout(t.Year() < 1900, t.Equal(t.Truncate(24*time.Hour)))), true
}

// appendNumber spells out a stored number in full, or as the date that it stands for.
func (b *workbook) appendNumber(dst, stored []byte, style numberStyle) (_ []byte, literal bool) {
	const lastDay = 2958465 // 9999-12-31
	if style == (numberStyle{}) && stored[0] != '0' && atoi(stored) >= 0 {
		return append(dst, stored...), true // the commonest number needs no parsing
	}
	x, err := strconv.ParseFloat(string(stored), 64)
	switch {
	case err != nil || math.IsNaN(x) || math.IsInf(x, 0):
		return append(dst, stored...), false
	case (style.date || style.clock) && x >= 0 && x < lastDay+1:
		layout := style.layout(x < 1, x == math.Trunc(x))
		if b.in1904 {
			x += 1462
		} else if x < 60 {
			x++ // Excel counts a 29 February 1900
		}
		return time.UnixMilli(int64(math.Round(x*secondsInDay*1000))-sheetEpochDays*secondsInDay*1000).UTC().AppendFormat(dst, layout), true
	case len(bytes.Trim(stored, "0123456789")) == 0:
		// As stored: an ID may have more digits than a float.
		dst = append(dst, strings.Repeat("0", max(0, style.digits-len(stored)))...)
		return append(dst, stored...), len(stored) >= style.digits && (stored[0] != '0' || len(stored) == 1)
	}
	return appendFloat(dst, x, 64), true
}
