package doors

import (
	"io"
	"os"

	"github.com/valyala/fastjson"
)

// objectReader turns JSON objects into a header and rows. All must have the keys of the first, in its order.
type objectReader struct {
	emit func([]string) error
	row  []string
}

func (r *objectReader) read(value *fastjson.Value) error {
	object, err := value.Object()
	if err != nil {
		return err
	}
	if r.row == nil {
		object.Visit(func(key []byte, _ *fastjson.Value) { r.row = append(r.row, string(key)) })
		if err := r.emit(r.row); err != nil {
			return err
		}
	}
	r.row = r.row[:0]
	object.Visit(func(_ []byte, cell *fastjson.Value) {
		switch cell.Type() {
		case fastjson.TypeNull:
			r.row = append(r.row, Null)
		case fastjson.TypeString:
			r.row = append(r.row, string(cell.GetStringBytes()))
		default:
			r.row = append(r.row, cell.String())
		}
	})
	return r.emit(r.row)
}

// objectWriter writes rows as JSON objects. Of the control characters, fastjson spells only the usual ones as JSON does.
type objectWriter struct {
	keys    []string // each with its quotes and its colon
	numeric []bool
	arena   fastjson.Arena
}

func (w *objectWriter) setColumns(columns []string) error {
	w.keys, w.numeric = nil, scores(columns)
	for _, name := range columns {
		w.keys = append(w.keys, w.arena.NewString(name).String()+":")
	}
	return nil
}

func (w *objectWriter) append(text []byte, row []string) []byte {
	w.arena.Reset()
	text = append(text, '{')
	for i, cell := range row {
		switch text = append(text, w.keys[i]...); {
		case cell == Null:
			text = append(text, "null"...)
		case w.numeric[i]:
			text = append(text, cell...)
		default:
			text = w.arena.NewString(cell).MarshalTo(text)
		}
		text = append(text, ',')
	}
	text[len(text)-1] = '}'
	return text
}

func readJSONLines(file *os.File, emit func([]string) error) error {
	var parser fastjson.Parser
	lines, objects := newLines(file), objectReader{emit: emit}
	for lines.Scan() {
		value, err := parser.ParseBytes(lines.Bytes())
		if err == nil {
			err = objects.read(value)
		}
		if err != nil {
			return err
		}
	}
	return lines.Err()
}

func writeJSONLines(out io.Writer, table source) error {
	var objects objectWriter
	var line []byte
	return table.split(objects.setColumns, func(row []string) error {
		line = append(objects.append(line[:0], row), '\n')
		_, err := out.Write(line)
		return err
	})
}
