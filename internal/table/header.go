package table

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/rows"
)

const (
	sampleRows = 40 // the header is among these
	titleRows  = 5  // above a header of one column, which looks like any other row
)

var errNoHeader = errors.New("the file is empty: it has no header")

// header is where a table starts in the first rows of a file or sheet.
type header struct {
	row      int // -1 if every row is blank
	names    []string
	expected bool // it has a name that the caller hoped for
}

// expected returns the names, as the user's file has them, that mark its header.
func (s Spec) expected() []string {
	names := slices.Clone(s.Expect)
	for name := range s.Rename {
		names = append(names, name)
	}
	return names
}

// findHeader looks below any title for the header.
func findHeader(sample [][]string, expect []string) header {
	h := header{row: expectedRow(sample, expect)}
	if h.expected = h.row >= 0; !h.expected {
		h.row = likelyRow(sample)
		if below := h.row + 1; h.row >= 0 && isLowerHeader(sample, below) && hasAny(sample[below], expect) {
			h.row, h.expected = below, true
		}
	}
	if h.row < 0 {
		return h
	}
	names := sample[h.row]
	if h.expected && isLowerHeader(sample, h.row) {
		names = slices.Clone(names)
		for i, above := range sample[h.row-1] {
			names[i] = cmp.Or(names[i], above)
		}
	}
	// Columns at the right with no name and no values are a spreadsheet's leftovers.
	width := 0
	for _, row := range sample[h.row:] {
		for i, cell := range row[:min(len(row), len(names))] {
			if strings.TrimSpace(cell) != "" {
				width = max(width, i+1)
			}
		}
	}
	h.names = names[:width]
	return h
}

// expectedRow finds the row with an expected name that has only a title above
// it: narrower rows, or rows set apart by a blank one.
func expectedRow(sample [][]string, expect []string) int {
	found, above, widest, widestAdjoining := -1, 0, 0, 0
	for i, row := range sample {
		width := filled(row)
		if width == 0 {
			widestAdjoining = 0
			continue
		}
		belowTitle := widest < width || above <= titleRows && (widestAdjoining < width || widest == 1)
		if belowTitle && (found < 0 || width > 1) && hasAny(row, expect) {
			if width > 1 || len(row) > 1 && row[0] == "" {
				return i
			}
			found = i // unless it is a title that reads "地址"
		}
		above, widest, widestAdjoining = above+1, max(widest, width), max(widestAdjoining, width)
	}
	return found
}

// isLowerHeader reports whether a row and the one above are shaped like a header
// with merged cells: some names reach down over both, and some span two below.
func isLowerHeader(sample [][]string, row int) bool {
	if row < 1 || row >= len(sample) || len(sample[row]) != len(sample[row-1]) {
		return false
	}
	upper, lower := sample[row-1], sample[row]
	reaches, spans := false, false
	for i := range upper {
		reaches = reaches || upper[i] != "" && lower[i] == ""
		spans = spans || i > 0 && upper[i] == "" && upper[i-1] != "" && lower[i] != "" && lower[i-1] != ""
	}
	return reaches && spans
}

func hasAny(row, names []string) bool {
	return slices.ContainsFunc(row, func(cell string) bool { return isAmong(cell, names) })
}

func isAmong(name string, names []string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return rows.SameName(name, other) })
}

// likelyRow finds the first row that is not blank, or else the full row below
// a title of single cells, if most rows from there on are as long as it is.
func likelyRow(sample [][]string) int {
	first := slices.IndexFunc(sample, func(row []string) bool { return filled(row) > 0 })
	for i := max(first, 0); i < len(sample); i++ {
		row := sample[i]
		if filled(row) == 0 || filled(row) == 1 && row[0] != "" {
			continue
		}
		if agree, all := agreement(sample[i:]); (len(sample[first]) == 1 || filled(row) > 2) && all > 1 && agree*2 > all {
			return i
		}
		break
	}
	return first
}

// agreement counts the rows that are as long as the first, among all that are not blank.
func agreement(sample [][]string) (agree, all int) {
	for _, row := range sample {
		if filled(row) > 0 {
			all++
			if len(row) == len(sample[0]) {
				agree++
			}
		}
	}
	return agree, all
}

func filled(row []string) int {
	n := 0
	for _, cell := range row {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}
