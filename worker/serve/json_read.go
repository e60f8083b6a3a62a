package serve

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/guiyi/guiyi/rows"
)

// rowReader reads {"rows":[{"column":"text"}]} into a batch, in one pass and
// with no memory for each row. General parsers build a tree first, many times
// the size of a hostile body, and are slow on the \uXXXX that Python and PHP
// write for every Chinese character.
type rowReader struct {
	body    []byte
	at      int
	columns []string
	cells   []jsonCell
	inexact map[string]int // the columns of the keys that are not spelled like one
	refused *refusal
}

type jsonCell struct {
	text          []byte
	given, isText bool
}

const noColumn = -1

// readRows fills batch from body, which it overwrites. A column that a row
// leaves out is NULL, and other keys are ignored.
func readRows(body []byte, columns []string, maxRows int, batch *rows.Batch) *refusal {
	r := rowReader{body: body, columns: columns, cells: make([]jsonCell, len(columns))}
	if bytes.HasPrefix(body, []byte("\ufeff")) {
		r.at = len("\ufeff")
	}
	batch.Reset(len(columns))
	hasRows := false
	for more := r.open('{', '}'); more; more = r.next('}') {
		switch key := r.key(); {
		case string(key) != "rows":
			r.skip()
		case hasRows:
			r.expected(`"rows" only once`)
		default:
			hasRows = true
			r.rows(maxRows, batch)
		}
	}
	if r.peek(); r.at < len(body) {
		r.expected("the end of the body")
	}
	if !hasRows {
		r.expected(`the key "rows"`)
	}
	return r.refused
}

func (r *rowReader) rows(maxRows int, batch *rows.Batch) {
	row := 0
	for more := r.open('[', ']'); more; more = r.next(']') {
		if row == maxRows {
			r.refuse(tooManyRows(maxRows))
			return
		}
		r.row(row)
		for _, cell := range r.cells {
			if cell.isText {
				batch.AppendBytes(cell.text)
			} else {
				batch.AppendNull()
			}
		}
		row++
	}
}

func (r *rowReader) row(row int) {
	clear(r.cells)
	hasColumn, hasOther := false, false
	for more := r.open('{', '}'); more; more = r.next('}') {
		column := r.column(r.key())
		if column == noColumn {
			hasOther = true
			r.skip()
			continue
		}
		if r.cells[column].given {
			r.refuse(refusef(http.StatusBadRequest, "rows[%d] has %q twice", row, r.columns[column]))
		}
		hasColumn, r.cells[column] = true, r.cell()
	}
	// A misspelled key would otherwise pass for a table of NULLs.
	if hasOther && !hasColumn {
		r.refuse(refusef(http.StatusBadRequest, "rows[%d] has none of the keys that this server links, which are %q", row, r.columns))
	}
}

// column matches a key as the header of a file is matched.
func (r *rowReader) column(key []byte) int {
	for i, name := range r.columns {
		if string(key) == name {
			return i
		}
	}
	column, known := r.inexact[string(key)]
	if !known {
		column = slices.IndexFunc(r.columns, func(name string) bool { return rows.SameName(name, string(key)) })
		if r.inexact == nil {
			r.inexact = map[string]int{}
		}
		if len(r.inexact) < 1000 {
			r.inexact[string(key)] = column
		}
	}
	return column
}

// cell takes a number as it is written, since a column of rooms may hold 501.
func (r *rowReader) cell() jsonCell {
	switch c := r.peek(); {
	case c == '"':
		return jsonCell{text: r.text(), given: true, isText: true}
	case c == 'n' || c == '-' || '0' <= c && c <= '9':
		return jsonCell{text: r.skip(), given: true, isText: c != 'n'}
	}
	r.expected("a string, a number or null")
	return jsonCell{}
}

// refuse keeps the first fault, and moves to the end so that every loop stops.
func (r *rowReader) refuse(why *refusal) {
	if r.refused == nil {
		r.refused = why
	}
	r.at = len(r.body)
}

func (r *rowReader) expected(what string) {
	r.refuse(refusef(http.StatusBadRequest, `at byte %d, expected %s: the body is JSON such as {"rows":[{%q:"..."}]}`, r.at, what, r.columns[0]))
}

// peek passes white space and returns the next byte, or zero at the end.
func (r *rowReader) peek() byte {
	for ; r.at < len(r.body); r.at++ {
		if c := r.body[r.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (r *rowReader) take(c byte) bool {
	if r.peek() != c {
		return false
	}
	r.at++
	return true
}

func (r *rowReader) require(c byte) bool {
	if !r.take(c) {
		r.expected(string(rune(c)))
	}
	return r.refused == nil
}

// open enters an object or an array, and reports whether it has a first item.
func (r *rowReader) open(opening, closing byte) bool { return r.require(opening) && !r.take(closing) }

// next reports whether another item follows.
func (r *rowReader) next(closing byte) bool { return !r.take(closing) && r.require(',') }

func (r *rowReader) key() []byte {
	key := r.text()
	r.require(':')
	return key
}

// text reads a string, and unescapes it in place, which never lengthens it.
func (r *rowReader) text() []byte {
	if !r.require('"') {
		return nil
	}
	body, start, at := r.body, r.at, r.at
	for at < len(body) && body[at] >= ' ' && body[at] != '"' && body[at] != '\\' {
		at++
	}
	for end := at; at < len(body) && body[at] >= ' '; {
		switch c := body[at]; c {
		case '"':
			r.at = at + 1
			return body[start:end]
		case '\\':
			character, size := unescape(body[at:])
			if size == 0 {
				r.at = at
				r.expected("a valid escape")
				return nil
			}
			end, at = end+utf8.EncodeRune(body[end:], character), at+size
		default:
			body[end] = c
			end, at = end+1, at+1
		}
	}
	r.at = at
	r.expected("a closing quote, with no raw tab or line break before it")
	return nil
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

const unitEscapeSize = len(`\u0000`)

// unescape reads the escape at the start of text. Its size is zero if it is invalid.
func unescape(text []byte) (character rune, size int) {
	switch unit := codeUnit(text); {
	case utf16.IsSurrogate(unit):
		if pair := utf16.DecodeRune(unit, codeUnit(text[unitEscapeSize:])); pair != utf8.RuneError {
			return pair, 2 * unitEscapeSize
		}
		return utf8.RuneError, unitEscapeSize
	case unit >= 0:
		return unit, unitEscapeSize
	case len(text) > 1 && shortEscapes[text[1]] != 0:
		return rune(shortEscapes[text[1]]), 2
	}
	return 0, 0
}

// hexValues holds -1 for a byte that is no hexadecimal digit.
var hexValues = func() (values [256]int8) {
	for c := range values {
		values[c] = -1
	}
	for value := range int8(16) {
		values["0123456789abcdef"[value]], values["0123456789ABCDEF"[value]] = value, value
	}
	return values
}()

// codeUnit returns the value of a leading \uXXXX, or a negative number.
func codeUnit(text []byte) rune {
	if len(text) < unitEscapeSize || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	return rune(hexValues[text[2]])<<12 | rune(hexValues[text[3]])<<8 | rune(hexValues[text[4]])<<4 | rune(hexValues[text[5]])
}

// skip passes any value and returns its bytes. It only finds where the value
// ends, and leaves judging it to the standard library.
func (r *rowReader) skip() []byte {
	if r.peek() == '"' {
		return r.text()
	}
	end, depth, quoted := r.at, 0, false
scan:
	for ; end < len(r.body); end++ {
		switch c := r.body[end]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' && end+1 < len(r.body) {
				end++
			}
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}' || c == ']' || c <= ' '):
			break scan
		case c == '}' || c == ']':
			depth--
		}
	}
	value := r.body[r.at:end]
	if !json.Valid(value) {
		r.expected("a value")
		return nil
	}
	r.at = end
	return value
}
