package serve

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unsafe"

	"github.com/guiyi/guiyi/internal/jsonscan"
	"github.com/guiyi/guiyi/rows"
)

// rowReader reads {"rows":[{"column":"text"}]} into a batch, with no memory for each row.
type rowReader struct {
	body    string
	at      int
	columns []string
	cells   []string       // the JSON of each in this row, or empty
	inexact map[string]int // the columns of the keys that are not spelled like one
	refused *refusal
}

const noColumn = -1

// readRows fills batch from body. A column that a row leaves out is NULL, and other keys are ignored.
func readRows(body []byte, columns []string, maxRows int, batch *rows.Batch) *refusal {
	r := rowReader{body: unsafe.String(unsafe.SliceData(body), len(body)), columns: columns, cells: make([]string, len(columns))}
	if strings.HasPrefix(r.body, "\ufeff") {
		r.at = len("\ufeff")
	}
	batch.Reset(len(columns))
	hasRows := false
	for more := r.open('{', '}'); more; more = r.next('}') {
		switch key := r.key(); {
		case key != "rows":
			r.value()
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
			switch {
			case cell == "" || cell == "null":
				batch.AppendNull()
			case cell[0] == '"':
				batch.EndCell(jsonscan.AppendString(batch.Bytes(), cell))
			default:
				batch.Append(cell)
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
			r.value()
			continue
		}
		if r.cells[column] != "" {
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
func (r *rowReader) column(key string) int {
	for i, name := range r.columns {
		if key == name {
			return i
		}
	}
	column, known := r.inexact[key]
	if !known {
		column = slices.IndexFunc(r.columns, func(name string) bool { return rows.SameName(name, key) })
		if r.inexact == nil {
			r.inexact = map[string]int{}
		}
		if len(r.inexact) < 1000 {
			r.inexact[key] = column
		}
	}
	return column
}

// cell takes a number as it is written, since a column of rooms may hold 501.
func (r *rowReader) cell() string {
	if c := r.peek(); c != '"' && c != 'n' && c != '-' && (c < '0' || c > '9') {
		r.expected("a string, a number or null")
	}
	return r.value()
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
	if r.at = jsonscan.SkipSpace(r.body, r.at); r.at < len(r.body) {
		return r.body[r.at]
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

func (r *rowReader) key() string {
	if r.peek() != '"' {
		r.expected(`"`)
	}
	key := jsonscan.Text(r.value())
	r.require(':')
	return key
}

// value passes any value, and returns its JSON.
func (r *rowReader) value() string {
	first := r.peek()
	start := r.at
	switch end := jsonscan.SkipValue(r.body, start); {
	case end != jsonscan.Invalid:
		r.at = end
		return r.body[start:end]
	case first == '"':
		r.expected("a string with valid escapes and a closing quote, and no raw tab or line break")
	case first == '[' || first == '{':
		r.expected(fmt.Sprintf("a value at most %d levels deep", jsonscan.MaxDepth))
	default:
		r.expected("a value")
	}
	return ""
}
