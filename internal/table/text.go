package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	windowBytes = 128 << 10
	bom         = "\uFEFF"
)

// text is a window of whole, valid lines onto a stream.
type text struct {
	from      io.Reader
	encoding  string // set if invalid bytes have become U+FFFD
	notUTF8   error
	unchecked bool   // lines need not be UTF-8
	unit      string // what messages call a line
	eager     bool   // the stream may pause, so hand on the rows at hand before waiting

	buf        []byte
	start, end int // buf[start:end] is the unread whole lines; an unfinished one follows
	line       int // the number of the line at start
	eol        byte
	eof        bool
}

var errNotUTF8 = errors.New("the text is not UTF-8")

func newText(from io.Reader) *text {
	return &text{from: from, buf: make([]byte, 0, windowBytes), line: 1, eol: '\n', notUTF8: errNotUTF8, unit: "line"}
}

// openText reads a file's first lines.
func openText(in *input, compressed bool, spec Spec) (*text, error) {
	t, err := startText(in, compressed, spec)
	if err != nil {
		return nil, err
	}
	return t, t.findLines()
}

// startText decompresses and decodes a file, and steps over its BOM.
func startText(in *input, compressed bool, spec Spec) (*text, error) {
	t := newText(in)
	t.notUTF8 = spec.adviseEncoding("the text is not UTF-8: if it was saved on Chinese Windows", "gb18030")
	t.eager, t.unchecked = in.stream != nil, spec.unchecked
	if compressed {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("not a gzip file: %w", unexpectedEnd(err))
		}
		t.from = unzipped
	}
	if err := t.read(len(bom)); err != nil {
		return nil, err
	}
	if err := t.decode(spec.Encoding); err != nil {
		return nil, err
	}
	if err := t.readFirstLine(); err != nil {
		return nil, err
	}
	for bytes.HasPrefix(t.buf, []byte(bom)) {
		t.buf = t.buf[len(bom):]
	}
	return t, nil
}

func (t *text) readFirstLine() error {
	for !t.eof && bytes.IndexByte(t.buf, '\n') < 0 && len(t.buf) < windowBytes {
		if err := t.read(1); err != nil {
			return err
		}
	}
	return nil
}

// findLines settles the line end, and fills the window.
func (t *text) findLines() error {
	if endsLinesWithCR(t.buf) {
		t.eol = '\r'
	}
	return t.admit()
}

// endsLinesWithCR knows the files of old Macs, in which a quoted cell may still
// hold LF, from those with a stray CR in their first line.
func endsLinesWithCR(text []byte) bool {
	quoted, returns, feeds := false, 0, 0
	for i, c := range text {
		switch {
		case c == '"':
			quoted = !quoted
		case c == '\n' && returns == 0:
			return false
		case c == '\n' && !quoted:
			feeds++
		case c == '\r' && !quoted && (i+1 == len(text) || text[i+1] != '\r' && text[i+1] != '\n'):
			returns++
		}
	}
	return returns > 0 && returns >= feeds || returns == 0 && bytes.HasSuffix(text, []byte{'\r'})
}

func (t *text) decode(name string) error {
	if name == "" || strings.EqualFold(name, "utf-8-sig") {
		name = "utf-8"
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return fmt.Errorf("unknown encoding %q: use a name such as gb18030, big5 or utf-16le", name)
	}
	// UTF-8 is left as it is, for speed. It has no byte as high as those of UTF-16's BOM.
	if encoding == unicode.UTF8 && (len(t.buf) == 0 || t.buf[0] < 0xfe) {
		return nil
	}
	if !strings.HasPrefix(strings.ToLower(name), "utf") && !bytes.HasPrefix(t.buf, []byte(bom)) {
		t.encoding = name
	}
	t.transform(unicode.BOMOverride(encoding.NewDecoder()))
	return nil
}

// transform passes the stream through a transformer, from the start of buf.
func (t *text) transform(by transform.Transformer) {
	rest := io.MultiReader(bytes.NewReader(slices.Clone(t.buf)), t.from)
	t.from, t.buf, t.eof = transform.NewReader(rest, by), t.buf[:0], false
}

// read adds at least n bytes to buf, unless the stream ends first.
func (t *text) read(n int) error {
	t.buf = slices.Grow(t.buf, n)
	for goal := len(t.buf) + n; len(t.buf) < goal && !t.eof; {
		got, err := t.from.Read(t.buf[len(t.buf):cap(t.buf)])
		t.buf = t.buf[:len(t.buf)+got]
		if t.eof = err == io.EOF; err != nil && !t.eof {
			if errors.Is(err, io.ErrUnexpectedEOF) {
				return fmt.Errorf("the data is cut short: %w", err)
			}
			if isDamage(err) {
				return fmt.Errorf("the compressed data is damaged: copy the file again (%w)", err)
			}
			return withoutPath(err)
		}
	}
	return nil
}

// window returns the unread whole lines, each with its line end.
func (t *text) window() []byte { return t.buf[t.start:t.end] }

// extend adds lines to the window, which may move. It adds none only at the end.
func (t *text) extend() error {
	t.buf = t.buf[:copy(t.buf, t.buf[t.start:])]
	t.start, t.end = 0, t.end-t.start
	for before := t.end; t.end == before && !t.eof; {
		if len(t.buf)-t.end > maxRowBytes {
			return t.errorAt(t.end, errRowTooLong)
		}
		// A long row doubles the window, so that looking through it again stays linear.
		want := 1
		if len(t.buf) > windowBytes/2 {
			want = min(len(t.buf), maxRowBytes/4)
		}
		if err := t.read(want); err != nil {
			return err
		}
		if err := t.admit(); err != nil {
			return err
		}
	}
	return nil
}

// admit checks the lines that have become whole and adds them to the window.
func (t *text) admit() error {
	if t.eof && len(t.buf) > t.end && t.buf[len(t.buf)-1] != t.eol {
		t.buf = append(t.buf, t.eol)
	}
	fresh := t.buf[t.end:]
	if bytes.IndexByte(fresh, t.eol) > maxRowBytes {
		return t.errorAt(t.end, errRowTooLong)
	}
	fresh = fresh[:bytes.LastIndexByte(fresh, t.eol)+1]
	if t.encoding != "" {
		if i := bytes.Index(fresh, []byte("\uFFFD")); i >= 0 {
			return t.errorAt(t.end+i, fmt.Errorf("the text is not %s: name its real encoding, or none for UTF-8", t.encoding))
		}
	} else if !t.unchecked && !ValidUTF8(fresh) {
		return t.errorAt(t.end+bytes.IndexByte(bytes.ToValidUTF8(bytes.ReplaceAll(fresh, []byte{0}, []byte{1}), []byte{0}), 0), t.notUTF8)
	}
	t.end += len(fresh)
	return nil
}

func (t *text) errorAt(offset int, err error) error {
	return fmt.Errorf("%s %d: %w", t.unit, t.line+bytes.Count(t.buf[t.start:offset], []byte{t.eol}), err)
}

// more reports whether the window has a line for c, reading on if need be.
func (t *text) more(c *chunk) (bool, error) {
	if c.full() {
		return false, nil
	}
	if t.start < t.end {
		return true, nil
	}
	if t.eager && len(c.lines) > 0 {
		return false, nil
	}
	err := t.extend()
	return err == nil && t.start < t.end, err
}

// peek returns the window's first line without its end, and its size with it.
func (t *text) peek() (line []byte, size int) {
	window := t.window()
	end := bytes.IndexByte(window, t.eol)
	return trimCR(window[:end]), end + 1
}

// skip moves the window's start past some whole lines.
func (t *text) skip(size, lines int) {
	t.start += size
	t.line += lines
}

func trimCR(line []byte) []byte {
	for len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return line
}
