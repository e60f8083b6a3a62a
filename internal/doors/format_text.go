package doors

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// delimited is CSV, with this between cells.
type delimited rune

func (d delimited) format() format {
	return format{read: func(file *os.File, emit func([]string) error) error { return d.read(file, emit) }, write: d.write}
}

func (d delimited) gzipped() format {
	return format{
		read: func(file *os.File, emit func([]string) error) error {
			text, err := gzip.NewReader(bufio.NewReaderSize(file, bufferSize))
			if err != nil {
				return err
			}
			return d.read(text, emit)
		},
		write: func(out io.Writer, table source) error {
			text := gzip.NewWriter(out)
			return errors.Join(d.write(text, table), text.Close())
		},
	}
}

func (d delimited) read(text io.Reader, emit func([]string) error) error {
	in := csv.NewReader(bufio.NewReaderSize(text, bufferSize))
	in.Comma, in.ReuseRecord = rune(d), true
	for header := true; ; header = false {
		row, err := in.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if header {
			row[0] = strings.TrimPrefix(row[0], "\uFEFF")
		}
		if err := emit(row); err != nil {
			return err
		}
	}
}

func (d delimited) write(text io.Writer, table source) error {
	out := csv.NewWriter(text)
	out.Comma = rune(d)
	var cells []string
	err := table(func(row []string) error {
		cells = replaced(cells, row, Null, "")
		return out.Write(cells)
	})
	out.Flush()
	return errors.Join(err, out.Error())
}

// hiveText is lines with no header and no quotes, in which \N is NULL. With tabs and escapes, it is also the text of Postgres's COPY.
type hiveText struct {
	separator string
	escaped   bool
}

const hiveNull = `\N`

var (
	escapes   = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\r", `\r`, "\n", `\n`)
	unescapes = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\r`, "\r", `\n`, "\n")
)

func (h hiveText) format() format { return format{read: h.read, write: h.write, headless: true} }

func (h hiveText) read(file *os.File, emit func([]string) error) error {
	err := emit([]string{})
	lines := newLines(file)
	var row []string
	for err == nil && lines.Scan() {
		row = row[:0]
		for cell := range strings.SplitSeq(lines.Text(), h.separator) {
			if cell == hiveNull {
				cell = Null
			} else if h.escaped {
				cell = unescapes.Replace(cell)
			}
			row = append(row, cell)
		}
		err = emit(row)
	}
	return errors.Join(err, lines.Err())
}

func (h hiveText) write(out io.Writer, table source) error {
	var line []byte
	return table.split(func([]string) error { return nil }, func(row []string) error {
		line = h.appendLine(line[:0], row)
		_, err := out.Write(line)
		return err
	})
}

func (h hiveText) appendLine(line []byte, row []string) []byte {
	for _, cell := range row {
		if cell == Null {
			cell = hiveNull
		} else if h.escaped {
			cell = escapes.Replace(cell)
		}
		line = append(append(line, cell...), h.separator...)
	}
	line[len(line)-1] = '\n'
	return line
}

func newLines(text io.Reader) *bufio.Scanner {
	const longest = 16 << 20
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, bufferSize), longest)
	return lines
}
