package table

import (
	"bytes"
	"fmt"
	"strconv"
)

// Hive's default text format escapes nothing.
const (
	hiveSeparator = 1
	hiveNull      = `\N`
	hivePart      = "part-00000-guiyi"
)

type hiveSource struct {
	*input
	text  *text
	names []string
}

func openHive(in *input, t *text, spec Spec) (*hiveSource, error) {
	s := &hiveSource{input: in, text: t, names: spec.Names}
	if len(t.window()) == 0 {
		if err := t.extend(); err != nil {
			return nil, err
		}
	}
	first, _, _ := bytes.Cut(t.window(), []byte{t.eol})
	if len(s.names) > 1 && bytes.IndexByte(t.window(), hiveSeparator) < 0 {
		for _, separator := range []byte(tabFirst) {
			if bytes.Count(first, []byte{separator})+1 >= len(s.names) && spec.Format == "" {
				return nil, fmt.Errorf("line 1 has %q between its fields, not Hive's 0x01: name the format csv or tsv", rune(separator))
			}
		}
	}
	if len(s.names) > 0 {
		return s, nil
	}
	width := 1 + bytes.Count(first, []byte{hiveSeparator})
	if width > maxColumns {
		return nil, errTooManyColumns
	}
	for i := range width {
		s.names = append(s.names, "_c"+strconv.Itoa(i))
	}
	// A lone field may be a whole line of some other format, unless the user said hive.
	if width == 1 && spec.Format != "" {
		s.names[0] = spec.soleName(s.names[0])
	}
	return s, nil
}

func (s *hiveSource) columns() []Column { return TextColumns(s.names...) }

func (s *hiveSource) fill(c *chunk) error {
	for {
		if more, err := s.text.more(c); !more {
			return err
		}
		line, size := s.text.peek()
		if bytes.IndexByte(line, '\\') >= 0 || !c.AppendSplit(line, hiveSeparator) {
			if fields := 1 + bytes.Count(line, []byte{hiveSeparator}); fields > len(s.names) {
				return fmt.Errorf("line %d has %d fields but the table has %d columns: name them all in columns", s.text.line, fields, len(s.names))
			}
			s.appendFields(c, line)
		}
		c.endRow(s.text.line)
		s.text.skip(size, 1)
	}
}

// appendFields makes missing fields NULL, as Hive does.
func (s *hiveSource) appendFields(c *chunk, line []byte) {
	present := true
	for range s.names {
		field, rest, more := bytes.Cut(line, []byte{hiveSeparator})
		if !present || string(field) == hiveNull {
			c.AppendNull()
		} else {
			c.AppendBytes(field)
		}
		line, present = rest, more
	}
}
