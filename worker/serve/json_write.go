package serve

import (
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// jsonColumn holds a column's key with all that can be written along with it.
type jsonColumn struct {
	key, null string // such as {"std_id":" and {"std_id":null
	numeric   bool
}

// rowWriter writes results as JSON objects.
type rowWriter []jsonColumn

func newRowWriter(columns []linker.Column) rowWriter {
	writer, separator := make(rowWriter, len(columns)), byte('{')
	for i, column := range columns {
		key := string(table.AppendJSONString([]byte{separator}, column.Name)) + ":"
		writer[i], separator = jsonColumn{key: key + `"`, null: key + "null", numeric: column.Numeric}, ','
	}
	return writer
}

func (w rowWriter) appendRows(dst []byte, results *rows.Batch) []byte {
	dst = append(dst, `{"rows":[`...)
	for row := range results.Len() {
		if row > 0 {
			dst = append(dst, ',')
		}
		dst = w.appendRow(dst, results, row)
	}
	return append(dst, "]}\n"...)
}

func (w rowWriter) appendRow(dst []byte, results *rows.Batch, row int) []byte {
	plain := table.NeedsNoJSONEscape(results.Line(row), len(w)-1)
	for i := range w {
		switch column, cell := &w[i], results.Cell(row, i); {
		case cell == "":
			dst = append(dst, column.null...)
		case column.numeric:
			dst = append(append(dst, column.unquoted()...), cell...)
		case plain:
			dst = append(append(append(dst, column.key...), cell...), '"')
		default:
			dst = table.AppendJSONString(append(dst, column.unquoted()...), cell)
		}
	}
	return append(dst, '}')
}

func (c *jsonColumn) unquoted() string { return c.key[:len(c.key)-1] }
