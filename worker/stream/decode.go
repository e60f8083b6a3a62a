package stream

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/guiyi/guiyi/internal/event"
	"github.com/guiyi/guiyi/internal/jsonscan"
	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/internal/timestamp"
	"github.com/guiyi/guiyi/rows"
)

// wholeColumn is the column of the event itself, in a job without fields.
const wholeColumn = "event"

type column struct {
	name string
	*event.Field
}

// decoder takes from an event what the job needs.
type decoder struct {
	*event.Reader
	filter *event.Field // or nil
	time   column       // or the zero column
	key    []column
	// columns are those of a result, before the linker's. If whole, the last is the event.
	columns []column
	whole   bool
	// taken are the names of results, which a whole event must not have.
	taken []column
	// noNUL says that results go to Postgres, which has no place for that character.
	noNUL bool
}

func newDecoder(s *runner.Stream, linked []string, results []table.Column) (*decoder, error) {
	reader, filter, err := s.Reader()
	if err != nil {
		return nil, err
	}
	d := &decoder{Reader: reader, filter: filter, whole: len(s.Fields) == 0}
	for _, field := range s.Fields {
		d.column(field.Name)
	}
	if s.Time != "" {
		d.time = d.column(s.Time)
	}
	for _, name := range s.Key {
		d.key = append(d.key, d.column(name))
	}
	for _, name := range linked {
		d.column(name)
	}
	if d.whole {
		d.columns = append(d.columns, column{wholeColumn, d.Whole()})
	}
	for _, result := range results {
		if d.index(result.Name) >= 0 {
			return nil, fmt.Errorf("the field %s is named like a result: rename it, or give the section a prefix", result.Name)
		}
		if d.whole {
			d.taken = append(d.taken, column{result.Name, d.Field(result.Name)})
		}
	}
	return d, nil
}

func (d *decoder) index(name string) int {
	return slices.IndexFunc(d.columns, func(c column) bool { return c.name == name })
}

func (d *decoder) column(name string) column {
	if d.index(name) < 0 {
		d.columns = append(d.columns, column{name, d.Field(name)})
	}
	return d.columns[d.index(name)]
}

func (d *decoder) keeps() (bool, error) {
	if d.filter == nil {
		return true, nil
	}
	keeps, err := d.filter.Holds()
	if err != nil {
		return false, fmt.Errorf("the filter: %w", err)
	}
	return keeps, nil
}

// readTime returns the zero time if the job names none.
func (d *decoder) readTime() (t time.Time, err error) {
	if d.time.Field == nil {
		return t, nil
	}
	raw, err := d.time.JSON()
	if err == nil {
		t, err = timestamp.Parse(jsonscan.Text(raw))
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", d.time.name, err)
	}
	return t, nil
}

var errNoKey = errors.New("this part of the key is missing or empty")

// appendKey appends the text of a key's only part, or else a JSON array of the parts' texts. So 7 and "7" are one key.
func (d *decoder) appendKey(dst []byte) ([]byte, error) {
	for i, part := range d.key {
		raw, err := part.JSON()
		text := jsonscan.Text(raw)
		if err == nil && text == "" {
			err = errNoKey
		}
		if err != nil {
			return dst, fmt.Errorf("%s: %w", part.name, err)
		}
		if len(d.key) == 1 {
			return append(dst, text...), nil
		}
		if dst = table.AppendJSONString(append(dst, "[,"[min(i, 1)]), text); i == len(d.key)-1 {
			dst = append(dst, ']')
		}
	}
	return dst, nil
}

// splitKey undoes appendKey.
func (d *decoder) splitKey(key string) (parts []string) {
	if len(d.key) == 1 {
		return []string{key}
	}
	_ = json.Unmarshal([]byte(key), &parts) // it is valid
	return parts
}

// appendCells appends each column's JSON after its length.
func (d *decoder) appendCells(dst []byte) ([]byte, error) {
	for _, c := range d.taken {
		if raw, _ := c.JSON(); raw != "" { // a path cannot fail
			return dst, fmt.Errorf("%s: the event has a field named like a result: give the section a prefix, or list the fields", c.name)
		}
	}
	for _, c := range d.columns {
		raw, err := c.JSON()
		if err != nil {
			return dst, fmt.Errorf("%s: %w", c.name, err)
		}
		if d.noNUL && strings.Contains(raw, `\u0000`) && strings.Contains(jsonscan.Text(raw), "\x00") {
			return dst, fmt.Errorf("%s: it has a NUL character, which Postgres cannot hold", c.name)
		}
		dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(raw))), raw...)
	}
	return dst, nil
}

// appendRow adds what appendCells made to a batch. A value that is not a string keeps its type.
func appendRow(batch *rows.Batch, cells []byte) {
	for len(cells) > 0 {
		size := 4 + binary.LittleEndian.Uint32(cells)
		raw := cells[4:size]
		switch cells = cells[size:]; {
		case len(raw) == 0 || raw[0] == 'n':
			batch.AppendNull()
		case raw[0] == '"':
			batch.EndCell(jsonscan.AppendString(batch.Bytes(), unsafe.String(&raw[0], len(raw))))
		default:
			// In valid JSON a line break can only be white space.
			for _, c := range []byte{'\n', '\r'} {
				if bytes.IndexByte(raw, c) >= 0 {
					raw = bytes.ReplaceAll(raw, []byte{c}, []byte{' '})
				}
			}
			batch.AppendBytes(raw)
			batch.MarkLiteral()
		}
	}
}
