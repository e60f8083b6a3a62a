package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

const (
	maxSharedBytes = 1 << 30
	searchedSheets = 100 // for a table that is not on the first
)

var errEmptySheet = errors.New("is empty: name another after #")

// sheetSource reads a sheet, and the sheets that continue it when it is full.
type sheetSource struct {
	*input
	book       *workbook
	shared     []byte
	sharedEnds []uint32

	first, current int // sheets
	part           io.ReadCloser
	size           int64
	tags           *tagScanner
	number         int // of the last row read from this sheet

	names   []string
	margin  int        // empty columns to the left of the table
	sampled []sheetRow // read ahead to find the header
	row     sheetRow
	held    bool // row waits behind empty rows
	last    int  // the number of the last row handed on
	scratch []byte
}

type sheetRow struct {
	number int
	data   []byte
	cells  []sheetCell // up to the last that has a value
}

type sheetCell struct {
	start, end int
	literal    bool
}

func (r *sheetRow) cell(i int) []byte { return r.data[r.cells[i].start:r.cells[i].end] }

func (r *sheetRow) texts() []string {
	texts := make([]string, len(r.cells))
	for i := range texts {
		texts[i] = string(r.cell(i))
	}
	return texts
}

func openSheet(in *input, sheet string, spec Spec) (source, error) {
	if err := in.makeSeekable(); err != nil {
		return nil, err
	}
	book, err := openWorkbook(in, in.size)
	if err != nil {
		return nil, err
	}
	s := &sheetSource{input: in, book: book, names: spec.Names, sharedEnds: []uint32{0}}
	if s.first, err = book.findSheet(sheet); err != nil {
		return nil, err
	}
	if err := s.readShared(); err != nil {
		return nil, fmt.Errorf("reading the workbook's text: %w", err)
	}
	if err := s.start(s.first); err != nil {
		return nil, err
	}
	if len(s.names) > 0 {
		return s, nil
	}
	expected, err := s.readHeader(spec.expected())
	for next := s.first + 1; sheet == "" && errors.Is(err, errEmptySheet) && next < min(len(book.sheets), searchedSheets); next++ {
		if book.sheets[next].isVisible() {
			if s.first, err = next, errors.Join(s.part.Close(), s.start(next)); err == nil {
				expected, err = s.readHeader(spec.expected())
			}
		}
	}
	if sheet == "" && !expected {
		if other := s.findExpected(spec.expected()); other != "" {
			return nil, fmt.Errorf("the expected columns are not on the first sheet but on %q: add #%[1]s to the file's name", other)
		}
	}
	return s, err
}

// findExpected returns a later sheet that has an expected header, if any does.
func (s *sheetSource) findExpected(expect []string) string {
	for i, sheet := range s.book.sheets[:min(len(s.book.sheets), searchedSheets)] {
		other := sheetSource{book: s.book, shared: s.shared, sharedEnds: s.sharedEnds}
		if i <= s.first || len(expect) == 0 || !sheet.isVisible() || other.start(i) != nil {
			continue
		}
		expected, _ := other.readHeader(expect)
		if _ = other.part.Close(); expected {
			return sheet.Name
		}
	}
	return ""
}

func (s *sheetSource) readShared() (err error) {
	if s.book.strings == "" {
		return nil
	}
	part, size, err := s.book.open(s.book.strings)
	if err != nil {
		return err
	}
	// The text is smaller than its XML, and growing would need three times the room.
	s.shared = make([]byte, 0, min(uint64(size), maxSharedBytes+maxRowBytes))
	defer func() { err = errors.Join(err, part.Close()) }()
	for tags := newTagScanner(part); ; {
		if err := tags.next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if string(tags.name) != "si" {
			continue
		}
		if s.shared, err = tags.appendValue(s.shared, true); err != nil {
			return err
		}
		if s.sharedEnds = append(s.sharedEnds, uint32(len(s.shared))); len(s.shared)+4*len(s.sharedEnds) > maxSharedBytes {
			return errors.New("it is over the limit of 1 GiB: save the sheet as CSV")
		}
	}
}

func (s *sheetSource) start(sheet int) error {
	s.current, s.number, s.last = sheet, 0, 0
	part, size, err := s.book.open(s.book.sheets[sheet].part)
	if err == nil {
		s.part, s.size, s.tags = part, size, newTagScanner(part)
	}
	return err
}

func (s *sheetSource) readHeader(expect []string) (expected bool, err error) {
	var sample [][]string
	s.sampled = nil
	width := 0
	for size := 0; len(sample) < sampleRows && size < maxRowBytes; {
		var row sheetRow
		before := s.number
		if err := s.readRow(&row); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return false, s.inSheet(err)
		}
		if size += len(row.data); row.number > before+1 {
			s.sampled, sample = append(s.sampled, sheetRow{number: row.number - 1}), append(sample, nil)
		}
		s.sampled, sample, width = append(s.sampled, row), append(sample, row.texts()), max(width, len(row.cells))
	}
	for i := range sample {
		sample[i] = append(sample[i], make([]string, width-len(sample[i]))...)
	}
	h := findHeader(sample, expect)
	if h.row < 0 {
		return false, fmt.Errorf("sheet %q %w", s.book.sheets[s.current].Name, errEmptySheet)
	}
	for !slices.ContainsFunc(sample[h.row:], func(row []string) bool { return filled(row[s.margin:s.margin+1]) > 0 }) {
		s.margin++
	}
	s.names, s.last, s.sampled = h.names[s.margin:], s.sampled[h.row].number, s.sampled[h.row+1:]
	return h.expected, nil
}

func (s *sheetSource) inSheet(err error) error {
	return fmt.Errorf("sheet %q, row %d: %w", s.book.sheets[s.current].Name, s.number, err)
}

// readRow reads the sheet's next row that has a value.
func (s *sheetSource) readRow(row *sheetRow) error {
	row.data, row.cells = row.data[:0], row.cells[:0]
	for column, inRow := 0, false; ; {
		if err := s.tags.next(); err != nil {
			if inRow {
				return unexpectedEnd(err)
			}
			return err
		}
		switch string(s.tags.name) {
		case "row":
			if !s.tags.closing {
				s.number, column = max(s.number+1, atoi(s.tags.cellAttrs().reference)), 0
			}
			if s.number > sheetRows {
				return errors.New("no sheet has so many rows")
			}
			if inRow = !s.tags.closing && !s.tags.empty; !inRow && len(row.cells) > 0 {
				if row.number = s.number; !ValidUTF8(row.data) {
					return errors.New("the text is not UTF-8")
				}
				return nil
			}
		case "c":
			attrs := s.tags.cellAttrs()
			if column = max(column+1, columnNumber(attrs.reference)); column > maxColumns {
				return errTooManyColumns
			}
			if err := s.readCell(row, column-1, &attrs); err != nil {
				return err
			}
		}
	}
}

// atoi returns -1 for anything but a small natural number.
func atoi(digits []byte) int {
	if len(digits) == 0 || len(digits) > 9 {
		return -1
	}
	n := 0
	for _, c := range digits {
		if !isDigit(c) {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	return n
}

// columnNumber returns 28 for AB7.
func columnNumber(reference []byte) (n int) {
	for _, c := range reference {
		if c < 'A' || c > 'Z' || n > maxColumns {
			break
		}
		n = n*26 + int(c-'A') + 1
	}
	return n
}

func (s *sheetSource) readCell(row *sheetRow, column int, attrs *cellAttrs) (err error) {
	var style numberStyle
	if i := atoi(attrs.style); i >= 0 && i < len(s.book.styles) {
		style = s.book.styles[i]
	}
	var name [len("inlineStr")]byte
	cellType := name[:copy(name[:], attrs.kind)]
	if s.scratch, err = s.tags.appendValue(s.scratch[:0], string(cellType) == "str"); err != nil || len(s.scratch) == 0 {
		return err
	}
	cell := sheetCell{start: len(row.data)}
	switch string(cellType) {
	case "s":
		i := atoi(bytes.TrimSpace(s.scratch))
		if i < 0 || i+1 >= len(s.sharedEnds) {
			return errors.New("the workbook is damaged: a cell's text is missing")
		}
		row.data = append(row.data, s.shared[s.sharedEnds[i]:s.sharedEnds[i+1]]...)
	case "b":
		row.data, cell.literal = strconv.AppendBool(row.data, s.scratch[0] == '1' || s.scratch[0] == 't'), true
	case "", "n":
		row.data, cell.literal = s.book.appendNumber(row.data, s.scratch, style)
	case "d":
		row.data, cell.literal = appendISODate(row.data, s.scratch, style)
	default:
		row.data = append(row.data, s.scratch...)
	}
	if cell.end = len(row.data); cell.end > maxRowBytes {
		return errRowTooLong
	}
	if cell.end > cell.start {
		for len(row.cells) < column {
			row.cells = append(row.cells, sheetCell{})
		}
		row.cells = append(row.cells, cell)
	}
	return nil
}

func (s *sheetSource) columns() []Column { return TextColumns(s.names...) }

func (s *sheetSource) fill(c *chunk) error {
	err := s.fillRows(c)
	if err == nil {
		return nil
	}
	// Damage makes odd rows long before the checksum at the sheet's end shows it.
	const worthReading = 1 << 30
	if _, damage := io.CopyN(io.Discard, s.part, worthReading); isDamage(damage) {
		return fmt.Errorf("the workbook is damaged: copy or save it again (%w)", damage)
	}
	return err
}

func (s *sheetSource) fillRows(c *chunk) error {
	for !c.full() {
		if !s.held {
			if err := s.nextRow(); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return s.inSheet(err)
			}
		}
		// In one column an empty row is an empty value.
		if s.held = len(s.names) == 1 && s.last+1 < s.row.number; s.held {
			s.last++
			c.Append("")
			c.endRow(s.last)
		} else if err := s.appendRow(c); err != nil {
			return err
		}
	}
	return nil
}

func (s *sheetSource) nextRow() error {
	if len(s.sampled) > 0 {
		s.row, s.sampled = s.sampled[0], s.sampled[1:]
		return nil
	}
	for {
		err := s.readRow(&s.row)
		next := s.current + 1
		if !errors.Is(err, io.EOF) || s.number < sheetRows || next == len(s.book.sheets) ||
			s.book.sheets[next].Name != sheetName(s.book.sheets[s.first].Name, next-s.first) {
			return err
		}
		if err := errors.Join(s.part.Close(), s.start(next)); err != nil {
			return err
		}
		if err := s.readRow(&s.row); err != nil || !s.isHeader(&s.row) {
			return err
		}
		s.last = s.row.number // that was the header again
	}
}

func (s *sheetSource) isHeader(row *sheetRow) bool {
	texts := row.texts()[min(s.margin, len(row.cells)):]
	return slices.Equal(texts, s.names[:min(len(s.names), len(texts))])
}

func (s *sheetSource) appendRow(c *chunk) error {
	row := &s.row
	if s.last = row.number; len(s.names) > 1 && isBlank(row.data) {
		return nil
	}
	end := s.margin + len(s.names)
	for i := range row.cells {
		if (i < s.margin || i >= end) && !isBlank(row.cell(i)) {
			return fmt.Errorf("row %d has a value in column %d, which has no header: give it one", row.number, i+1)
		}
	}
	for i := s.margin; i < end; i++ {
		if i >= len(row.cells) {
			c.Append("")
			continue
		}
		if c.AppendBytes(row.cell(i)); row.cells[i].literal {
			c.MarkLiteral()
		}
	}
	c.endRow(row.number)
	return nil
}

func (s *sheetSource) progress() (done, total int64) { return s.tags.done, s.size }

func (s *sheetSource) close() error { return errors.Join(s.part.Close(), s.input.close()) }
