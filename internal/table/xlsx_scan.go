package table

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// tagScanner steps through the tags of a sheet or of the shared strings without
// allocating. encoding/xml would spend most of a run's time on them.
type tagScanner struct {
	r       *bufio.Reader
	buf     []byte
	text    []byte // between the tag before and this one, still escaped
	name    []byte // without its namespace prefix
	attrs   []byte
	closing bool // </name>
	empty   bool // <name/>
	done    int64
}

func newTagScanner(r io.Reader) *tagScanner {
	return &tagScanner{r: bufio.NewReaderSize(r, windowBytes)}
}

func (s *tagScanner) readThrough(delimiter byte) error {
	for {
		piece, err := s.r.ReadSlice(delimiter)
		s.buf, s.done = append(s.buf, piece...), s.done+int64(len(piece))
		if len(s.buf) > maxRowBytes {
			return errRowTooLong
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// next moves to the next tag. It returns io.EOF after the last.
func (s *tagScanner) next() error {
	const cdata, cdataEnd = "<![CDATA[", "]]>"
	// Nearly always the whole tag is at hand, and too short to gain from a vector search.
	ahead, _ := s.r.Peek(s.r.Buffered())
	for start, end := -1, 0; end < len(ahead); end++ {
		if c := ahead[end]; c == '<' && start < 0 {
			start = end
		} else if c == '>' && start >= 0 {
			if ahead[start+1] == '!' || ahead[start+1] == '?' {
				break
			}
			s.text, s.done = ahead[:start], s.done+int64(end+1)
			s.parseTag(ahead[start+1 : end])
			_, err := s.r.Discard(end + 1)
			return err
		}
	}
	s.buf = s.buf[:0]
	for start := -1; ; {
		from := len(s.buf)
		if err := s.readThrough('>'); err != nil {
			return err
		}
		if start < 0 {
			if start = bytes.IndexByte(s.buf[from:], '<'); start < 0 {
				continue
			}
			start += from
		}
		switch tag := s.buf[start:]; {
		case tag[1] != '!' && tag[1] != '?':
			s.text = s.buf[:start]
			s.parseTag(tag[1 : len(tag)-1])
			return nil
		case bytes.HasPrefix(tag, []byte(cdata)):
			if bytes.HasSuffix(tag, []byte(cdataEnd)) {
				text := string(tag[len(cdata) : len(tag)-len(cdataEnd)])
				s.buf, start = append(s.buf[:start], html.EscapeString(text)...), -1
			}
		case !bytes.HasPrefix(tag, []byte("<!--")) || bytes.HasSuffix(tag, []byte("-->")):
			s.buf, start = s.buf[:start], -1
		}
	}
}

func (s *tagScanner) parseTag(tag []byte) {
	if s.closing = len(tag) > 0 && tag[0] == '/'; s.closing {
		tag = tag[1:]
	}
	if s.empty = len(tag) > 0 && tag[len(tag)-1] == '/'; s.empty {
		tag = tag[:len(tag)-1]
	}
	start, end := 0, 0
	for ; end < len(tag) && tag[end] > ' '; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	s.name, s.attrs = tag[start:end], tag[end:]
}

// attr returns the attribute whose name is one letter, as a cell's all are.
func (s *tagScanner) attr(letter byte) []byte {
	a := s.attrs
	for i := 0; i < len(a); i++ {
		if a[i] != '"' && a[i] != '\'' {
			continue
		}
		name := i - 1
		for name > 0 && (a[name] == '=' || a[name] <= ' ') {
			name--
		}
		end := i + 1
		for end < len(a) && a[end] != a[i] {
			end++
		}
		if name > 0 && a[name] == letter && a[name-1] <= ' ' {
			return a[i+1 : end]
		}
		i = end
	}
	return nil
}

// appendValue reads to the end of the current c or si element and appends the
// text of its v and t elements, but not that of phonetic guides. A formula that
// was never calculated stands for its value.
func (s *tagScanner) appendValue(dst []byte) ([]byte, error) {
	if s.empty {
		return dst, nil
	}
	var formula []byte
	uncalculated := string(s.attr('t')) != "str" // whose value may well be empty
	for start, phonetic := len(dst), false; len(dst)-start <= maxRowBytes; {
		if err := s.next(); err != nil {
			return dst, unexpectedEnd(err)
		}
		switch string(s.name) {
		case "rPh":
			phonetic = !s.closing && !s.empty
		case "v", "t":
			if s.closing && !phonetic {
				dst = appendUnescaped(dst, s.text)
			}
		case "f":
			if s.closing && uncalculated {
				formula = appendUnescaped([]byte("="), s.text)
			}
		case "c", "si":
			if len(dst) == start {
				dst = append(dst, formula...)
			}
			return dst, nil
		}
	}
	return dst, errRowTooLong
}

func unexpectedEnd(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// appendUnescaped undoes XML's escapes, and a workbook's own, such as _x000D_.
func appendUnescaped(dst, text []byte) []byte {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	if bytes.IndexByte(text, '&') >= 0 {
		text = []byte(html.UnescapeString(string(text)))
	}
	for {
		i := bytes.IndexByte(text, '_')
		if i < 0 {
			return append(dst, text...)
		}
		if r, ok := cellEscape(string(text[i:min(len(text), i+cellEscapeSize)])); ok {
			dst, text = append(dst, text[:i]...), text[i+cellEscapeSize:]
			if low, ok := cellEscape(string(text[:min(len(text), cellEscapeSize)])); ok && utf16.IsSurrogate(r) {
				r, text = utf16.DecodeRune(r, low), text[cellEscapeSize:]
			}
			dst = utf8.AppendRune(dst, r)
		} else {
			dst, text = append(dst, text[:i+1]...), text[i+1:]
		}
	}
}

const cellEscapeSize = len("_x000D_")

// cellEscape reads the escape that text may start with.
func cellEscape(text string) (rune, bool) {
	if len(text) < cellEscapeSize || text[:2] != "_x" || text[6] != '_' {
		return 0, false
	}
	code, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(code), err == nil
}
