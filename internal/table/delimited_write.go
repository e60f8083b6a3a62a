package table

import (
	"bytes"
	"strings"
)

// delimitedEncoder writes CSV and TSV, quoting only the cells that need it.
type delimitedEncoder struct{ separator byte }

func (e delimitedEncoder) encode(dst []byte, s sides) ([]byte, error) {
	var plain [len(s)]bool
	for i, batch := range s {
		plain[i] = e.isPlain(batch.Bytes(), batch.Len()*batch.Width())
	}
	for row := range s.len() {
		start := len(dst)
		for i, batch := range s {
			switch {
			case batch.Width() == 0:
			case plain[i] || e.isPlain(batch.Line(row), batch.Width()-1):
				dst = batch.Join(dst, row, e.separator)
			default:
				for column := range batch.Width() {
					dst = append(e.appendCell(dst, batch.Cell(row, column)), e.separator)
				}
			}
		}
		if dst = dst[:len(dst)-1]; len(dst) == start {
			dst = append(dst, `""`...) // an empty line would read as no row
		}
		dst = append(dst, '\n')
	}
	return dst, nil
}

// isPlain reports whether no cell needs quotes, given the tabs that end cells.
func (e delimitedEncoder) isPlain(cells []byte, tabs int) bool {
	if !hasNone(cells, "\"\n\r") {
		return false
	}
	if e.separator == '\t' {
		return bytes.Count(cells, []byte{'\t'}) == tabs
	}
	return bytes.IndexByte(cells, e.separator) < 0
}

func (e delimitedEncoder) appendCell(dst []byte, cell string) []byte {
	if strings.IndexByte(cell, e.separator) < 0 && !strings.ContainsAny(cell, "\"\n\r") {
		return append(dst, cell...)
	}
	dst = append(dst, '"')
	for i := range len(cell) {
		if dst = append(dst, cell[i]); cell[i] == '"' {
			dst = append(dst, '"')
		}
	}
	return append(dst, '"')
}
