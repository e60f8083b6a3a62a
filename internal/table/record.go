package table

import (
	"bytes"
	"slices"
)

// record is one row of CSV or TSV, cut into cells. People type quotes that no
// program escapes, so a quote that cannot be RFC 4180's is part of the text.
type record struct {
	separator, eol byte

	cells     [][]byte
	size      int    // bytes used, with the line end
	lines     int    // lines used
	open      bool   // a quote is still open where the text ends
	stray     bool   // a cell starts with a quote that was taken as text
	escapes   []byte // the cells that had doubled quotes
	unescaped []byte // and those that had backslashes
}

// parse reads the first record of text, which is whole lines. With oneLine a
// quoted cell may not hold a line end.
func (r *record) parse(text []byte, oneLine bool) {
	r.cells, r.escapes, r.unescaped, r.open, r.stray = r.cells[:0], r.escapes[:0], r.unescaped[:0], false, false
	lineEnd := bytes.IndexByte(text, r.eol)
	if oneLine {
		text = text[:lineEnd+1]
	}
	r.lines = 1
	for at := 0; ; {
		cell, end := r.quoted(text, at)
		if end < 0 && text[at] == '"' {
			cell, end = r.backslashQuoted(text[:lineEnd+1], at)
		}
		if end > lineEnd {
			r.lines += bytes.Count(text[at:end], []byte{r.eol})
			lineEnd = end + bytes.IndexByte(text[end:], r.eol)
		}
		if end < 0 {
			if end = at + bytes.IndexByte(text[at:lineEnd], r.separator); end >= at {
				cell = text[at:end]
			} else {
				cell, end = trimCR(text[at:lineEnd]), lineEnd
			}
		}
		// Past the limit only the fact of a further cell matters.
		if len(r.cells) <= maxColumns {
			r.cells = append(r.cells, cell)
		} else if len(cell) > 0 {
			r.cells[maxColumns] = cell
		}
		if end == lineEnd {
			r.size = end + 1
			return
		}
		at = end + 1
	}
}

// quoted returns the quoted cell at text[at] and the place of the separator or
// line end after it, or -1 if no such cell starts there.
func (r *record) quoted(text []byte, at int) (cell []byte, end int) {
	if text[at] != '"' {
		return nil, -1
	}
	doubled := false
	for end = at + 1; ; end++ {
		next := bytes.IndexByte(text[end:], '"')
		if next < 0 {
			r.open, r.stray = true, true
			return nil, -1
		}
		if end += next + 1; text[end] != '"' {
			break
		}
		doubled = true
	}
	cell = text[at+1 : end-1]
	if text[end] != r.separator {
		for text[end] == '\r' && r.eol != '\r' {
			end++
		}
		if text[end] != r.eol {
			r.stray = true
			return nil, -1
		}
	}
	if doubled {
		start := len(r.escapes)
		for i := 0; i < len(cell); i++ {
			r.escapes = append(r.escapes, cell[i])
			if cell[i] == '"' {
				i++
			}
		}
		cell = r.escapes[start:]
	}
	return cell, end
}

// backslashQuoted is quoted for a cell of one line as Spark and MySQL write it,
// with \" for a quote. It is tried only where RFC 4180 makes no sense.
func (r *record) backslashQuoted(line []byte, at int) (cell []byte, end int) {
	start, escaped := len(r.unescaped), false
	for end = at + 1; end < len(line)-1 && line[end] != '"'; end++ {
		if next := line[end+1]; line[end] == '\\' && (next == '"' || next == '\\') {
			end, escaped = end+1, escaped || next == '"'
		}
		r.unescaped = append(r.unescaped, line[end])
	}
	if escaped && end < len(line)-1 {
		if line[end+1] == r.separator {
			return r.unescaped[start:], end + 1
		}
		if len(bytes.TrimLeft(line[end+1:len(line)-1], "\r")) == 0 {
			return r.unescaped[start:], len(line) - 1
		}
	}
	r.unescaped = r.unescaped[:start]
	return nil, -1
}

// used returns the number of cells up to the last one that is not blank.
func (r *record) used() int {
	for i, cell := range slices.Backward(r.cells) {
		if !isBlank(cell) {
			return i + 1
		}
	}
	return 0
}

func isBlank(cell []byte) bool { return len(bytes.TrimSpace(cell)) == 0 }
