package table

import (
	"bytes"
	"slices"
)

// record is one row of CSV or TSV, cut into cells. People type quotes that no
// program escapes, so a quote that cannot be RFC 4180's is part of the text.
type record struct {
	separator, eol byte

	cells   [][]byte
	size    int  // bytes used, with the line end
	lines   int  // lines used
	open    bool // a quote is still open where the text ends
	stray   bool // a cell starts with a quote that was taken as text
	escapes []byte
}

// parse reads the first record of text, which is whole lines. With oneLine a
// quoted cell may not hold a line end.
func (r *record) parse(text []byte, oneLine bool) {
	r.cells, r.escapes, r.open, r.stray = r.cells[:0], r.escapes[:0], false, false
	lineEnd := bytes.IndexByte(text, r.eol)
	if oneLine {
		text = text[:lineEnd+1]
	}
	r.lines = 1
	for at := 0; ; {
		cell, end := r.quoted(text, at)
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
