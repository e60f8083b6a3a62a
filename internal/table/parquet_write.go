package table

import (
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"golang.org/x/sync/errgroup"
)

const (
	// rowGroupBytes, before compression, bounds what the writer holds in memory.
	rowGroupBytes = 64 << 20
	// sharedBytes are worth sharing out among the cores.
	sharedBytes = 2 << 20
	pageBytes   = 64 << 10
)

// parquetWriter is both halves of a Parquet output. Between them a batch is its
// columns in turn: the size of one, then each value's size plus one (zero for
// NULL) and its plain encoding.
type parquetWriter struct {
	columns         []Column
	codecs          []codec
	file            *parquet.GenericWriter[any]
	waiting         [][]byte // by column, the values that the library has not had yet
	waited, grouped int      // bytes in waiting, and in the row group
}

func newParquetWriter(out io.Writer, columns []Column) *parquetWriter {
	w := &parquetWriter{columns: columns, waiting: make([][]byte, len(columns))}
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		t := column.Type.parquetType()
		node := parquet.Optional(parquet.Leaf(t))
		w.codecs = append(w.codecs, codecFor(t))
		root.Group[column.Name] = node
		root.fields = append(root.fields, namedNode{node, column.Name})
	}
	// Version 1 pages, plain values and Snappy are what every Hive and Spark reads.
	w.file = parquet.NewGenericWriter[any](out, parquet.NewSchema("schema", root), parquet.Compression(new(quickSnappy)),
		parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain), parquet.PageBufferSize(pageBytes))
	return w
}

// quickSnappy compresses as Snappy's own library does, in half the time of the default.
type quickSnappy struct{ snappy.Codec }

func (*quickSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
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
	column, count := 0, s.len()
	for side, batch := range s {
		for i := range batch.Width() {
			c, first := &w.codecs[column], len(dst)
			asItIs := c.kind == kindJSON || c.kind == kindText && c.postgres == ""
			dst = append(dst, 0, 0, 0, 0)
			for row := range count {
				switch cell, start := batch.Cell(row, i), len(dst); {
				case cell == "" && s.isNull(side, row, i, c.kind):
					dst = append(dst, 0, 0, 0, 0)
				case asItIs:
					dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(cell)+1)), cell...)
				default:
					if dst, err = c.parse(append(dst, 0, 0, 0, 0), cell); err != nil {
						return nil, cellError(w.columns[column], fmt.Errorf("a value does not fit Parquet's %v: write CSV, or leave such rows out with where", c.parquet))
					}
					binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4+1))
				}
			}
			binary.LittleEndian.PutUint32(dst[first:], uint32(len(dst)-first-4))
			column++
		}
	}
	return dst, nil
}

func (w *parquetWriter) Write(encoded []byte) (int, error) {
	for rest := encoded; len(rest) > 0; {
		for i := range w.waiting {
			end := 4 + binary.LittleEndian.Uint32(rest)
			w.waiting[i], rest = append(w.waiting[i], rest[4:end]...), rest[end:]
		}
	}
	if w.waited += len(encoded); w.waited < sharedBytes {
		return len(encoded), nil
	}
	if err := w.writeWaiting(); err != nil || w.grouped < rowGroupBytes {
		return len(encoded), err
	}
	w.grouped = 0
	return len(encoded), w.file.Flush()
}

// writeWaiting makes pages on all cores, as each column has a writer of its own.
// The threads that link wait meanwhile, for want of a place for their rows.
func (w *parquetWriter) writeWaiting() error {
	var threads errgroup.Group
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), 1+w.waited/pageBytes) {
		threads.Go(func() error {
			values := make([]parquet.Value, 0, batchRows)
			for i := int(taken.Add(1)) - 1; i < len(w.waiting); i = int(taken.Add(1)) - 1 {
				if err := w.writeColumn(i, values); err != nil {
					return err
				}
			}
			return nil
		})
	}
	w.waited, w.grouped = 0, w.grouped+w.waited
	return threads.Wait()
}

func (w *parquetWriter) writeColumn(i int, values []parquet.Value) error {
	column, physical, rest := w.file.ColumnWriters()[i], w.codecs[i].parquet.Kind(), w.waiting[i]
	w.waiting[i] = rest[:0]
	for len(rest) > 0 {
		values = values[:0]
		for stop := max(0, len(rest)-pageBytes); len(rest) > stop && len(values) < cap(values); {
			size := binary.LittleEndian.Uint32(rest)
			switch rest = rest[4:]; {
			case size == 0:
				values = append(values, parquet.Value{})
				continue
			case physical == parquet.ByteArray:
				values = append(values, parquet.ByteArrayValue(rest[:size-1]).Level(0, 1, i))
			default:
				values = append(values, physical.Value(rest[:size-1]).Level(0, 1, i))
			}
			rest = rest[size-1:]
		}
		if _, err := column.WriteRowValues(values); err != nil {
			return err
		}
	}
	return nil
}

func (w *parquetWriter) Close() error {
	if err := w.writeWaiting(); err != nil {
		return err
	}
	return w.file.Close()
}
