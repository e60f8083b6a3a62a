package table

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"unicode"
)

// A cell of several lines, and rows between two stray quotes, can be the same
// bytes. This file weighs which it is, so that no row is lost and as few valid
// files as possible are refused.

// usualLines is as many as people break one value into.
const usualLines = 5

// swallowsRows reports whether the lines of the current record could as well
// be rows, of which the first and the last have a stray quote.
func (s *delimitedSource) swallowsRows() bool {
	text := s.text.window()[:s.record.size]
	switch {
	case s.strict || s.quotedByProgram(text) || s.onlyFirstLineHasID(text):
		return false
	case len(s.names) == 1 && s.record.lines <= usualLines:
		// With one column every line has a row's width, so only the words can tell.
		return repeatsAddressPart(text, s.record.eol)
	}
	rowLike, all := s.countRowLike(text)
	return rowLike > 1 && (rowLike == all || rowLike > 2 && rowLike*2 > all)
}

// quotedByProgram looks for what a typist does not leave: a quoted header,
// doubled quotes, or breaks in a cell unlike the line ends, as Excel writes them.
func (s *delimitedSource) quotedByProgram(text []byte) bool {
	r := &s.record
	if s.quotedHeader || len(r.escapes) > 0 && r.lines <= usualLines {
		return true
	}
	withCR := bytes.Count(text[:len(text)-1], []byte("\r\n"))
	return s.crlf && withCR == 0 || !s.crlf && withCR == r.lines-1
}

// onlyFirstLineHasID reports whether the record starts with something like
// 17 or A-17, and each of its later lines with words.
func (s *delimitedSource) onlyFirstLineHasID(text []byte) bool {
	r := &s.record
	if len(r.cells) == 1 || !isLikeID(r.cells[0]) {
		return false
	}
	return !slices.ContainsFunc(bytes.Split(text[:len(text)-1], []byte{r.eol})[1:], func(line []byte) bool {
		first, _, isCut := bytes.Cut(line, []byte{r.separator})
		return isCut && (len(first) == 0 || isLikeID(first))
	})
}

func isLikeID(cell []byte) bool {
	return bytes.ContainsAny(cell, "0123456789") && !bytes.ContainsFunc(cell, func(r rune) bool { return r > unicode.MaxASCII })
}

// addressParts are what one address states only once: its province, city,
// county, road, building and room.
var addressParts = sync.OnceValue(func() (parts []*regexp.Regexp) {
	const number = `[0-9０-９A-Za-z一二三四五六七八九十]`
	for _, part := range []string{
		`省|自治区`, `[^超]市([^场]|$)`, `[^小社园片校0-9A-Z]区|县`, `[路街巷]` + number + `|大道|路\s*$`,
		number + `([栋幢座#]|号楼)|\b\d{1,2}-\d`, number + `室`,
	} {
		parts = append(parts, regexp.MustCompile(part))
	}
	return parts
})

// repeatsAddressPart reports whether two lines state the same kind of part,
// which the lines of one address do not.
func repeatsAddressPart(text []byte, eol byte) bool {
	lines := bytes.Split(bytes.ReplaceAll(text, []byte{'"'}, nil), []byte{eol})
	return slices.ContainsFunc(addressParts(), func(part *regexp.Regexp) bool {
		first := slices.IndexFunc(lines, part.Match)
		return first >= 0 && slices.ContainsFunc(lines[first+1:], part.Match)
	})
}

func (s *delimitedSource) isRowWidth(cells int) bool {
	return cells == len(s.names) || cells == s.padded
}

func (s *delimitedSource) countRowLike(text []byte) (rowLike, all int) {
	for line := range bytes.SplitSeq(text, []byte{s.record.eol}) {
		if !isBlank(line) {
			all++
			if s.isRowWidth(bytes.Count(line, []byte{s.record.separator}) + 1) {
				rowLike++
			}
		}
	}
	return rowLike, all
}

func (s *delimitedSource) errQuote() error {
	name := formatCSV
	if s.record.separator == '\t' {
		name = formatTSV
	}
	return fmt.Errorf("line %d opens a quote that closes on line %d, but the lines look like separate rows: "+
		"remove the stray quote or, if they are one cell, name the format %s-strict",
		s.text.line, s.text.line+s.record.lines-1, name)
}
