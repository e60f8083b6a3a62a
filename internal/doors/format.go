package doors

import (
	"bufio"
	"errors"
	"io"
	"os"
)

// source passes a table's header and then its rows to emit, which must not keep the slice.
type source func(emit func(row []string) error) error

func (t Table) each(emit func([]string) error) error {
	if err := emit(t.Columns); err != nil {
		return err
	}
	for _, row := range t.Rows {
		if err := emit(row); err != nil {
			return err
		}
	}
	return nil
}

// split is the source with its header and its rows sent to different functions.
func (s source) split(header, row func([]string) error) error {
	next := header
	return s(func(cells []string) error {
		emit := next
		next = row
		return emit(cells)
	})
}

// format is a file format, by its ordinary library.
type format struct {
	read  func(file *os.File, emit func([]string) error) error
	write func(out io.Writer, table source) error
	// headless formats emit an empty header, and write none.
	headless bool
}

var formats = map[string]format{
	"csv":     delimited(',').format(),
	"tsv":     delimited('\t').format(),
	"csv.gz":  delimited(',').gzipped(),
	"jsonl":   {read: readJSONLines, write: writeJSONLines},
	"xlsx":    {read: readSheet, write: writeSheet},
	"parquet": {read: readParquet, write: writeParquet},
	"hive":    hiveText{separator: "\x01"}.format(),
	"lines":   hiveText{separator: "\t"}.format(),
	"escaped": hiveText{separator: "\t", escaped: true}.format(),
}

// bufferSize spares the plain twins the system calls that a default buffer would cost them.
const bufferSize = 1 << 16

// standard is the path of standard input or output.
const standard = "-"

func (f format) source(path string) source {
	return func(emit func([]string) error) error {
		if path == standard {
			return f.read(os.Stdin, emit)
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return f.read(file, emit)
	}
}

// load reads a file, whose columns are those given if the format has no header.
func (f format) load(path string, columns []string) (t Table, err error) {
	if err = f.source(path)(t.add); f.headless {
		t.Columns = columns
	}
	return t, err
}

// save syncs the file, as guiyi does.
func (f format) save(path string, table source) (err error) {
	file := os.Stdout
	if path != standard {
		if file, err = os.Create(path); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	}
	out := bufio.NewWriterSize(file, bufferSize)
	return errors.Join(f.write(out, table), out.Flush())
}

// replaced fills dst with the row, and with to in place of each cell that is from.
func replaced(dst, row []string, from, to string) []string {
	dst = append(dst[:0], row...)
	for i, cell := range dst {
		if cell == from {
			dst[i] = to
		}
	}
	return dst
}

// scores says which of the columns hold numbers.
func scores(columns []string) []bool {
	numeric := make([]bool, len(columns))
	for i, name := range columns {
		numeric[i] = IsScore(name)
	}
	return numeric
}
