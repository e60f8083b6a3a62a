package table

import (
	"bytes"
	"cmp"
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
	r       io.Reader
	err     error // r's, which waits until ahead is used up
	window  []byte
	ahead   []byte // the unread part of window
	buf     []byte // a tag that is not simply at hand
	text    []byte // between the tag before and this one, still escaped
	name    []byte // without its namespace prefix
	attrs   []byte
	closing bool // </name>
	empty   bool // <name/>
	done    int64
}

func newTagScanner(r io.Reader) *tagScanner {
	return &tagScanner{r: r, window: make([]byte, windowBytes)}
}

// readThrough moves bytes to buf, up to and with the next delimiter.
func (s *tagScanner) readThrough(delimiter byte) error {
	for {
		end := bytes.IndexByte(s.ahead, delimiter) + 1
		taken := cmp.Or(end, len(s.ahead))
		if s.buf, s.ahead = append(s.buf, s.ahead[:taken]...), s.ahead[taken:]; len(s.buf) > maxRowBytes {
			return errRowTooLong
		}
		if end > 0 {
			return nil
		}
		if s.err != nil {
			return s.err
		}
		var n int
		n, s.err = s.r.Read(s.window)
		s.ahead, s.done = s.window[:n], s.done+int64(n)
	}
}

// next moves to the next tag. It returns io.EOF after the last.
func (s *tagScanner) next() error {
	const cdata, cdataEnd = "<![CDATA[", "]]>"
	// Nearly always the whole tag is at hand.
	if start := bytes.IndexByte(s.ahead, '<'); start >= 0 {
		if size := bytes.IndexByte(s.ahead[start:], '>'); size > 0 && s.ahead[start+1] != '!' && s.ahead[start+1] != '?' {
			s.text = s.ahead[:start]
			s.parseTag(s.ahead[start+1 : start+size])
			s.ahead = s.ahead[start+size+1:]
			return nil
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

// cellAttrs is the attributes that matter of a row or a cell.
type cellAttrs struct{ reference, style, kind []byte }

// cellAttrs returns bytes that are valid until the next tag.
func (s *tagScanner) cellAttrs() (found cellAttrs) {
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
		if name > 0 && a[name-1] <= ' ' {
			switch a[name] {
			case 'r':
				found.reference = a[i+1 : end]
			case 's':
				found.style = a[i+1 : end]
			case 't':
				found.kind = a[i+1 : end]
			}
		}
		i = end
	}
	return found
}

// takeBetween takes the text between opening and closing, if just that is next.
func (s *tagScanner) takeBetween(opening, closing string) (text []byte, ok bool) {
	if len(s.ahead) < len(opening) || string(s.ahead[:len(opening)]) != opening {
		return nil, false
	}
	rest := s.ahead[len(opening):]
	end := bytes.IndexByte(rest, '<')
	if end < 0 || len(rest) < end+len(closing) || string(rest[end:end+len(closing)]) != closing {
		return nil, false
	}
	s.ahead = rest[end+len(closing):]
	return rest[:end], true
}

// appendValue reads to the end of the current c or si element and appends the
// text of its v and t elements, but not that of phonetic guides. A formula with
// no value was never calculated, and stands for it, unless the value may be empty.
func (s *tagScanner) appendValue(dst []byte, mayBeEmpty bool) ([]byte, error) {
	if s.empty {
		return dst, nil
	}
	// Nearly every value has one of these forms.
	text, ok := s.takeBetween("<v>", "</v></c>")
	if !ok {
		text, ok = s.takeBetween("<is><t>", "</t></is></c>")
	}
	if !ok {
		text, ok = s.takeBetween("<t>", "</t></si>")
	}
	if ok {
		return appendUnescaped(dst, text), nil
	}
	var formula []byte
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
			if s.closing && !mayBeEmpty {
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
