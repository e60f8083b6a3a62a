package transform

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/rows"
)

const (
	// A batch and what is made of it should stay in a core's cache.
	batchRows   = 256
	windowBytes = 256 << 10

	// Of a row longer than maxRowBytes, each field keeps cutFieldBytes. That is
	// still too long for an address, so none is linked by its beginning.
	maxRowBytes   = 16 << 20
	cutFieldBytes = 64 << 10

	// So many short rows and no whole one are a wrong query, not dirty data.
	hopelessRows = 100
)

// decoder reads the engine's lines. It waits for input only when it has no
// whole line in hand, so that a pause in the input delays no answer.
type decoder struct {
	in        io.Reader
	width     int
	delimiter Delimiter // settled before the first batch is returned
	escaped   bool
	reports   *reporter

	buffer  []byte
	window  []byte // the part of buffer that is read but not yet used
	err     error  // what in last returned
	scratch []byte

	short    int64 // rows that had text, but too few fields
	anyWhole bool
}

func newDecoder(in io.Reader, width int, delimiter Delimiter, escaped bool, reports *reporter) *decoder {
	if delimiter == Detect && (escaped || width == 1) {
		delimiter = Tab
	}
	buffer := make([]byte, windowBytes)
	return &decoder{in: in, width: width, delimiter: delimiter, escaped: escaped, reports: reports, buffer: buffer, window: buffer[:0]}
}

// read resets the batch and adds at least one row, or returns io.EOF.
func (d *decoder) read(batch *rows.Batch) error {
	batch.Reset(d.width)
	whole := d.awaitLine()
	if d.delimiter == Detect {
		d.delimiter = detect(d.window, d.width)
	}
	switch {
	case whole:
		for range batchRows {
			end := bytes.IndexByte(d.window, '\n')
			if end < 0 {
				break
			}
			d.appendRow(batch, d.window[:end])
			d.window = d.window[end+1:]
		}
	case len(d.window) > maxRowBytes:
		d.reports.add(cutRows, 1)
		d.appendRow(batch, d.cutLine())
	case d.err != io.EOF: //nolint:errorlint // a Reader returns it bare
		return fmt.Errorf("standard input: %w", d.err)
	case len(d.window) > 0:
		d.appendRow(batch, d.window)
		d.window = nil
	case d.short >= hopelessRows && !d.anyWhole:
		return fmt.Errorf("none of %d rows had the %d fields of --columns. Check --columns and --delimiter against the query; "+
			"hive.transform.escape.input must be false on Spark, and with ROW FORMAT DELIMITED", d.short, d.width)
	default:
		return io.EOF
	}
	return nil
}

// awaitLine reads until the window holds a line's end. It gives up at the end
// of the input, and past the limit of a row.
func (d *decoder) awaitLine() bool {
	for searched := 0; bytes.IndexByte(d.window[searched:], '\n') < 0; d.extend() {
		if searched = len(d.window); d.err != nil || searched > maxRowBytes {
			return false
		}
	}
	return true
}

// extend adds one Read to the window.
func (d *decoder) extend() {
	held := len(d.window)
	if held == len(d.buffer) {
		d.buffer = make([]byte, min(2*held, maxRowBytes+1))
	}
	if cap(d.window) != cap(d.buffer) { // it does not start the buffer
		copy(d.buffer, d.window)
	}
	var n int
	n, d.err = d.in.Read(d.buffer[held:min(held+windowBytes, len(d.buffer))])
	d.window = d.buffer[:held+n]
}

// cutLine uses up the line that starts the window, and returns the start of each of its fields.
func (d *decoder) cutLine() []byte {
	fields := make([][]byte, 1, d.width)
	for {
		piece, rest, ended := bytes.Cut(d.window, []byte{'\n'})
		for i, part := range bytes.SplitN(piece, []byte{byte(d.delimiter)}, d.width-len(fields)+1) {
			if i > 0 {
				fields = append(fields, nil)
			}
			last := &fields[len(fields)-1]
			*last = append(*last, part[:min(len(part), cutFieldBytes-len(*last))]...)
		}
		if d.window = rest; ended || d.err != nil {
			break
		}
		d.extend()
	}
	return bytes.Join(fields, []byte{byte(d.delimiter)})
}

// detect picks the delimiter that gives more of the lines all their fields.
// Values may hold the other one, so on a tie the first to appear wins.
func detect(text []byte, width int) Delimiter {
	lead := 0
	for line := range bytes.Lines(text) {
		if bytes.Count(line, []byte{byte(Tab)}) >= width-1 {
			lead++
		}
		if bytes.Count(line, []byte{byte(ControlA)}) >= width-1 {
			lead--
		}
	}
	if lead < 0 {
		return ControlA
	}
	if first := slices.IndexFunc(text, isDelimiter); lead == 0 && first >= 0 {
		return Delimiter(text[first])
	}
	return Tab
}

func isDelimiter(c byte) bool { return c == byte(Tab) || c == byte(ControlA) }

// appendRow makes missing fields NULL, and leaves surplus delimiters in the last.
func (d *decoder) appendRow(batch *rows.Batch, line []byte) {
	if bytes.IndexByte(line, '\\') < 0 && batch.AppendSplit(line, byte(d.delimiter)) {
		d.anyWhole = true
		return
	}
	delimiter := []byte{byte(d.delimiter)}
	for column := range d.width - 1 {
		field, rest, found := bytes.Cut(line, delimiter)
		d.appendField(batch, field)
		if !found {
			for range d.width - 1 - column {
				batch.AppendNull()
			}
			if d.reports.add(shortRows, 1); column > 0 || len(field) > 0 {
				d.short++
			}
			return
		}
		line = rest
	}
	if bytes.Contains(line, delimiter) {
		d.reports.add(surplusRows, 1)
	}
	d.anyWhole = true
	d.appendField(batch, line)
}

func (d *decoder) appendField(batch *rows.Batch, field []byte) {
	if d.escaped {
		d.scratch = appendUnescaped(d.scratch[:0], field)
		field = d.scratch
	}
	if string(field) == null {
		batch.AppendNull()
	} else {
		batch.AppendBytes(field)
	}
}

// In Hive's escape mode, each of escapedBytes travels as a backslash and its letter.
const (
	escapedBytes  = "\\\t\r\n"
	escapeLetters = `\trn`
)

// appendUnescaped keeps a backslash before any other byte, as Hive does.
func appendUnescaped(dst, field []byte) []byte {
	for {
		i := bytes.IndexByte(field, '\\')
		if i < 0 || i+1 == len(field) {
			return append(dst, field...)
		}
		if known := strings.IndexByte(escapeLetters, field[i+1]); known >= 0 {
			dst = append(append(dst, field[:i]...), escapedBytes[known])
		} else {
			dst = append(dst, field[:i+2]...)
		}
		field = field[i+2:]
	}
}
