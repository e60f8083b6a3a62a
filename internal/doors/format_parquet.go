package doors

import (
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"github.com/parquet-go/parquet-go"
)

func readParquet(file *os.File, emit func([]string) error) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	opened, err := parquet.OpenFile(file, info.Size())
	if err != nil {
		return err
	}
	in := parquet.NewReader(opened)
	defer in.Close()
	row := slices.Concat(in.Schema().Columns()...)
	if err := emit(row); err != nil {
		return err
	}
	for batch := make([]parquet.Row, batchRows); ; {
		n, err := in.ReadRows(batch)
		for _, values := range batch[:n] {
			for i, value := range values {
				switch {
				case value.IsNull():
					row[i] = Null
				case value.Kind() == parquet.Double:
					row[i] = strconv.FormatFloat(value.Double(), 'g', -1, 64)
				default:
					row[i] = string(value.ByteArray())
				}
			}
			if err := emit(row); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// parquetWriter writes optional strings and doubles. The file has its columns in order of name.
type parquetWriter struct {
	out     io.Writer
	file    *parquet.GenericWriter[any]
	leaves  []int // each column's position in the file
	numeric []bool
	batch   []parquet.Row
	filled  int
}

func writeParquet(out io.Writer, table source) error {
	w := parquetWriter{out: out}
	if err := table.split(w.begin, w.add); err != nil {
		return err
	}
	return errors.Join(w.flush(), w.file.Close())
}

func (w *parquetWriter) begin(columns []string) error {
	const groupRows = 1 << 17
	group, sorted := parquet.Group{}, slices.Sorted(slices.Values(columns))
	for _, name := range columns {
		if group[name] = parquet.Optional(parquet.String()); IsScore(name) {
			group[name] = parquet.Optional(parquet.Leaf(parquet.DoubleType))
		}
		w.leaves = append(w.leaves, slices.Index(sorted, name))
	}
	for range batchRows {
		w.batch = append(w.batch, make(parquet.Row, len(columns)))
	}
	w.numeric = scores(columns)
	w.file = parquet.NewGenericWriter[any](w.out, parquet.NewSchema("rows", group), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(groupRows))
	return nil
}

func (w *parquetWriter) add(row []string) error {
	for i, cell := range row {
		value, defined := parquet.NullValue(), 1
		switch {
		case cell == Null:
			defined = 0
		case w.numeric[i]:
			number, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				return err
			}
			value = parquet.DoubleValue(number)
		default:
			value = parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(cell), len(cell)))
		}
		w.batch[w.filled][w.leaves[i]] = value.Level(0, defined, w.leaves[i])
	}
	if w.filled++; w.filled < len(w.batch) {
		return nil
	}
	return w.flush()
}

func (w *parquetWriter) flush() error {
	_, err := w.file.WriteRows(w.batch[:w.filled])
	w.filled = 0
	return err
}
