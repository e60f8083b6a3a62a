package table

import (
	"encoding/binary"
	"fmt"
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go"
)

// rowGroupBytes, before compression, bounds what the writer holds in memory.
const rowGroupBytes = 64 << 20

// parquetWriter is both halves of a Parquet output. Between them a batch is its
// row count, then column by column each value's size plus one (zero for NULL)
// and its plain encoding.
type parquetWriter struct {
	columns []Column
	codecs  []codec
	file    *parquet.GenericWriter[any]
	values  []parquet.Value
	pending int
}

func newParquetWriter(out io.Writer, columns []Column) *parquetWriter {
	w := &parquetWriter{columns: columns}
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		t := column.Type.parquetType()
		node := parquet.Optional(parquet.Leaf(t))
		w.codecs = append(w.codecs, codecFor(t))
		root.Group[column.Name] = node
		root.fields = append(root.fields, namedNode{node, column.Name})
	}
	// Version 1 pages, plain values and Snappy are what every Hive and Spark reads.
	w.file = parquet.NewGenericWriter[any](out, parquet.NewSchema("schema", root), parquet.Compression(&parquet.Snappy),
		parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain), parquet.PageBufferSize(64<<10))
	return w
}

// orderedGroup keeps the columns in our order, where parquet.Group sorts them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type namedNode struct {
	parquet.Node
	name string
}

func (n namedNode) Name() string { return n.name }

func (n namedNode) Value(base reflect.Value) reflect.Value {
	return base.MapIndex(reflect.ValueOf(n.name))
}

func (w *parquetWriter) encode(dst []byte, s sides) (_ []byte, err error) {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(s.len()))
	column := 0
	for side, batch := range s {
		for i := range batch.Width() {
			c := w.codecs[column]
			for row := range s.len() {
				start := len(dst)
				dst = append(dst, 0, 0, 0, 0)
				cell := batch.Cell(row, i)
				if cell == "" && s.isNull(side, row, i, c.kind) {
					continue
				}
				if dst, err = c.parse(dst, cell); err != nil {
					return nil, cellError(w.columns[column], fmt.Errorf("a value does not fit Parquet's %v: write CSV, or leave such rows out with where", c.parquet))
				}
				binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4+1))
			}
			column++
		}
	}
	return dst, nil
}

func (w *parquetWriter) Write(encoded []byte) (int, error) {
	for rest := encoded; len(rest) > 0; {
		count := binary.LittleEndian.Uint32(rest)
		rest = rest[4:]
		for i, column := range w.file.ColumnWriters() {
			physical := w.codecs[i].parquet.Kind()
			w.values = w.values[:0]
			for range count {
				size := binary.LittleEndian.Uint32(rest)
				if rest = rest[4:]; size == 0 {
					w.values = append(w.values, parquet.Value{}.Level(0, 0, i))
					continue
				}
				w.values, rest = append(w.values, physical.Value(rest[:size-1]).Level(0, 1, i)), rest[size-1:]
			}
			if _, err := column.WriteRowValues(w.values); err != nil {
				return 0, err
			}
		}
	}
	if w.pending += len(encoded); w.pending < rowGroupBytes {
		return len(encoded), nil
	}
	w.pending = 0
	return len(encoded), w.file.Flush()
}

func (w *parquetWriter) Close() error { return w.file.Close() }
