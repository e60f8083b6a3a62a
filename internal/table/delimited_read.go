package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// The separators that a file may have, the likeliest first.
const (
	tabFirst   = "\t,;|"
	commaFirst = ",\t;|"
)

// delimitedSource reads CSV and TSV.
type delimitedSource struct {
	*input
	text   *text
	record record
	names  []string
	padded int // cells in the header's line, with any empty ones at its end
	strict bool
	blanks int // empty lines of a one-column file, which are rows if a value follows

	crlf         bool // the first line ends so
	quotedHeader bool
}

func openDelimited(in *input, t *text, l layout, spec Spec) (*delimitedSource, error) {
	s := &delimitedSource{input: in, text: t, names: spec.Names, strict: l.strict}
	s.record.eol = t.eol
	if err := t.holdSample(); err != nil {
		return nil, err
	}
	separators := []byte(tabFirst)
	if l.format == formatCSV {
		separators = []byte(commaFirst)
	}
	if len(t.window()) > 0 {
		line, size := t.peek()
		if bytes.IndexByte(line, 0) >= 0 {
			return nil, spec.adviseEncoding("line 1 has NUL bytes: name the format or, for UTF-16", "utf-16le")
		}
		s.crlf = size > len(line)+1
		if line = bytes.Trim(line, `"`); len(line) == 5 && bytes.EqualFold(line[:4], []byte("sep=")) {
			separators = []byte{line[4]}
			t.skip(size, 1)
		}
	}
	if len(s.names) > 0 {
		return s, s.chooseSeparator(separators)
	}
	return s, s.readHeader(separators, spec.expected())
}

// holdSample makes the window hold the rows among which the header is.
func (t *text) holdSample() error {
	for !t.eof && bytes.Count(t.window(), []byte{t.eol}) < sampleRows && len(t.window()) < batchBytes {
		if err := t.extend(); err != nil {
			return err
		}
	}
	return nil
}

// sample cuts the first rows at separator.
func (s *delimitedSource) sample(separator byte) (sample [][]string) {
	s.record.separator = separator
	for text := s.text.window(); len(text) > 0 && len(sample) < sampleRows; text = text[s.record.size:] {
		s.record.parse(text, false)
		row := make([]string, len(s.record.cells))
		for i, cell := range s.record.cells {
			row[i] = string(cell)
		}
		sample = append(sample, row)
	}
	return sample
}

// chooseSeparator takes the first that cuts a headerless file into its named columns.
func (s *delimitedSource) chooseSeparator(separators []byte) error {
	for _, separator := range separators {
		sample := s.sample(separator)
		first := slices.IndexFunc(sample, func(row []string) bool { return filled(row) > 0 })
		if len(s.names) == 1 || first < 0 || len(sample[first]) == len(s.names) {
			return nil
		}
	}
	// Rows may be short, but not because they are cut at another separator.
	if line, _ := s.text.peek(); bytes.IndexByte(line, hiveSeparator) >= 0 {
		return errors.New("line 1 has 0x01 between its fields: name the format hive")
	}
	for _, separator := range separators {
		if slices.ContainsFunc(s.sample(separator), func(row []string) bool { return len(row) > 1 }) {
			return nil
		}
	}
	s.record.separator = separators[0]
	return nil
}

// readHeader takes the separator that gives the most convincing header, and
// among equals the earliest.
func (s *delimitedSource) readHeader(separators []byte, expect []string) error {
	var best header
	var bestRank []int
	chosen := separators[0]
	for _, separator := range separators {
		sample := s.sample(separator)
		h := findHeader(sample, expect)
		if h.row < 0 {
			return errNoHeader
		}
		rank := make([]int, 4)
		if h.expected {
			rank[0] = 1
		}
		if len(sample[h.row]) > 1 {
			rank[1] = 1
			if agree, all := agreement(sample[h.row:]); agree*2 > all {
				rank[2], rank[3] = 1, -h.row
			}
		}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank, chosen = h, rank, separator
		}
	}
	s.record.separator, s.names = chosen, best.names
	for row := range best.row + 1 {
		s.record.parse(s.text.window(), false)
		if s.padded = len(s.record.cells); s.record.lines > 1 && s.swallowsRows() {
			return s.errQuote()
		}
		if s.record.used() > maxColumns {
			return errTooManyColumns
		}
		s.quotedHeader = row == best.row && !s.record.stray && s.text.window()[0] == '"'
		s.text.skip(s.record.size, s.record.lines)
	}
	return nil
}

func (s *delimitedSource) columns() []Column { return TextColumns(s.names...) }

func (s *delimitedSource) fill(c *chunk) error {
	t, separator := s.text, s.record.separator
	for {
		if more, err := t.more(c); !more {
			return err
		}
		line, size := t.peek()
		if len(s.names) == 1 && !hasValue(line, separator) && bytes.IndexByte(line, ' ') < 0 {
			s.blanks++
			t.skip(size, 1)
			continue
		}
		switch {
		case s.blanks > 0:
			c.Append("")
			c.endRow(t.line - s.blanks)
			s.blanks--
		case hasValue(line, separator) && bytes.IndexByte(line, '"') < 0 && c.AppendSplit(line, separator):
			c.endRow(t.line)
			t.skip(size, 1)
		default:
			if err := s.readRecord(c); err != nil {
				return err
			}
		}
	}
}

// hasValue reports whether a line is more than separators and spaces.
func hasValue(line []byte, separator byte) bool {
	for _, c := range line {
		if c != separator && c != ' ' {
			return true
		}
	}
	return false
}

// readRecord reads a row that is blank, ragged or has quotes.
func (s *delimitedSource) readRecord(c *chunk) error {
	if err := s.parseRecord(); err != nil {
		return err
	}
	r, t, width := &s.record, s.text, len(s.names)
	switch used := r.used(); {
	case used == 0 && width > 1:
		t.skip(r.size, r.lines)
		return nil
	case used > 1 && width == 1 && r.separator == ',' && r.lines == 1:
		// In a list of single values a comma can only be part of one.
		r.cells[0], _ = t.peek()
	case used > width:
		return fmt.Errorf("line %d has %d cells but the table has %d columns: name every column, and quote any cell that holds %q",
			t.line, used, width, rune(r.separator))
	}
	for i := range width {
		if i < len(r.cells) {
			c.AppendBytes(r.cells[i])
		} else {
			c.Append("")
		}
	}
	c.endRow(t.line)
	t.skip(r.size, r.lines)
	return nil
}

// parseRecord settles whether each quote in the next row is syntax or text.
func (s *delimitedSource) parseRecord() error {
	r, t := &s.record, s.text
	for r.parse(t.window(), false); r.open && !t.eof; r.parse(t.window(), false) {
		if len(t.window()) > maxRowBytes {
			if rowLike, all := s.countRowLike(t.window()); rowLike*2 <= all {
				return fmt.Errorf("line %d opens a quote that does not close within the limit of %d MiB for a row: close or remove it", t.line, maxRowBytes>>20)
			}
			break
		}
		if err := t.extend(); err != nil {
			return err
		}
	}
	switch {
	case r.size > maxRowBytes+len("\r\n"):
		return t.errorAt(t.start, errRowTooLong)
	case s.strict && r.stray:
		return fmt.Errorf("line %d has a quote that is not closed at the end of its cell", t.line)
	case r.lines == 1 || !s.swallowsRows():
		return nil
	case s.isRowWidth(len(r.cells)):
		return s.errQuote()
	}
	// Read as one row these lines have the wrong width, so they are rows of their own.
	r.parse(t.window(), true)
	return nil
}
