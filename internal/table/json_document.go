package table

import (
	"bytes"
	"errors"
	"regexp"
	"sync"

	"golang.org/x/text/transform"
)

// documentStart matches JSON that is not one object a line. Its first group is
// an array, bare or under the one key that Navicat and DBeaver put around it.
// Otherwise it is an indented object, as jq prints them.
var documentStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:(\[|\{\s*\n\s*"(?:[^"\\]|\\.)*"\s*:\s*\[)\s*[{\]]|\{\s*\n)`)
})

// openJSONText gives JSON as one object a line, however it is laid out.
func openJSONText(in *input, compressed bool, spec Spec) (*text, error) {
	t, err := startText(in, compressed, spec)
	if err == nil {
		err = t.read(max(0, windowBytes/2-len(t.buf)))
	}
	if err != nil {
		return nil, err
	}
	if at := documentStart().FindSubmatchIndex(t.buf); at != nil {
		d := new(document)
		if opening := t.buf[:max(0, at[3])]; len(opening) > 0 {
			if d.closing = "]"; bytes.IndexByte(opening, '{') >= 0 {
				d.closing = "]}"
			}
			t.buf, d.array = t.buf[len(opening):], true
		}
		t.transform(d)
		t.unit = "record"
		return t, nil
	}
	return t, t.findLines()
}

// document puts each object of an array or a series on a line of its own.
// The objects themselves are left for the parser to check.
type document struct {
	transform.NopResetter
	array   bool
	ended   bool   // the array is over
	closing string // the brackets that are still to come

	depth             int // within an object
	inString, escaped bool
}

var (
	errNotRecords = errors.New("the JSON is not one array of objects: pick out the rows, as with jq -c '.data[]'")
	errCutJSON    = errors.New("the JSON is cut short, or a quote or bracket in it is never closed")
)

func (d *document) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if written+2 > len(dst) {
			return written, read, transform.ErrShortDst
		}
		c := src[read]
		if d.depth == 0 && c != '{' || d.ended {
			if !d.skip(c) {
				return written, read, errNotRecords
			}
			continue
		}
		switch {
		case d.inString:
			d.inString, d.escaped = d.escaped || c != '"', !d.escaped && c == '\\'
		case c == '"':
			d.inString = true
		case c == '{' || c == '[':
			d.depth++
		case c == '}' || c == ']':
			d.depth--
		case c == '\n' || c == '\r':
			c = ' '
		}
		dst[written] = c
		if written++; d.depth == 0 {
			dst[written] = '\n'
			written++
		}
	}
	if atEOF && (d.depth > 0 || d.closing != "") {
		err = errCutJSON
	}
	return written, read, err
}

// skip reports whether c may stand outside the objects.
func (d *document) skip(c byte) bool {
	if d.closing != "" && c == d.closing[0] {
		d.closing, d.ended = d.closing[1:], true
		return true
	}
	return c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == ',' && d.array && !d.ended
}
