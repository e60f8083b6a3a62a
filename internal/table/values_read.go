package table

import (
	"errors"
	"slices"
)

// linesSource reads one value a line, an empty line being an empty value.
type linesSource struct {
	*input
	text *text
	name string
}

func openLines(in *input, t *text, spec Spec) (source, error) {
	if len(spec.Names) > 1 {
		return nil, errors.New("a txt file has one column: for several, use format tsv or csv")
	}
	// Spreadsheets and database tools save tables as .txt too.
	if spec.Format == "" && len(spec.Names) == 0 {
		if !t.eager {
			if err := t.holdSample(); err != nil {
				return nil, err
			}
		}
		if startsWithHeader(t, spec.expected()) {
			return openDelimited(in, t, layout{format: formatTSV}, spec)
		}
	}
	return &linesSource{input: in, text: t, name: spec.soleName("value")}, nil
}

// startsWithHeader reports whether the text has an expected name in a header of
// several columns, rather than as a label on its lines.
func startsWithHeader(t *text, expect []string) bool {
	probe := delimitedSource{text: t, record: record{eol: t.eol}}
	return slices.ContainsFunc([]byte(tabFirst), func(separator byte) bool {
		sample := probe.sample(separator)
		row := expectedRow(sample, expect)
		if row < 0 || len(sample[row]) == 1 {
			return false
		}
		agree, all := agreement(sample[row:])
		isLabel := row+1 < len(sample) && expectedRow(sample[row+1:row+2], expect) == 0
		return separator == '\t' && row == 0 || all > 1 && agree*2 > all && !isLabel
	})
}

// soleName names the only column of a file without a header.
func (s Spec) soleName(otherwise string) string {
	return slices.Concat(s.Names, s.Expect, []string{otherwise})[0]
}

func (s *linesSource) columns() []Column { return []Column{{Name: s.name}} }

func (s *linesSource) fill(c *chunk) error {
	for {
		if more, err := s.text.more(c); !more {
			return err
		}
		line, size := s.text.peek()
		c.AppendBytes(line)
		c.endRow(s.text.line)
		s.text.skip(size, 1)
	}
}
