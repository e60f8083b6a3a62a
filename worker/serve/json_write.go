package serve

import (
	"bytes"

	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// rowWriter writes results as JSON Lines.
type rowWriter func(dst []byte, input, results *rows.Batch) []byte

func newRowWriter(columns []linker.Column) rowWriter {
	return table.JSONEncoder(runner.TypedColumns(columns))
}

// appendRows makes the lines an array, in place.
func (write rowWriter) appendRows(dst []byte, results *rows.Batch) []byte {
	start := len(dst)
	dst = bytes.TrimSuffix(write(append(dst, `{"rows":[`...), nil, results), []byte("\n"))
	for rest := dst[start:]; ; {
		end := bytes.IndexByte(rest, '\n')
		if end < 0 {
			return append(dst, "]}\n"...)
		}
		rest[end], rest = ',', rest[end:]
	}
}
