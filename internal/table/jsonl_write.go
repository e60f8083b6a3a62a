package table

import "strings"

type jsonEncoder struct {
	columns []Column
	keys    [][]byte // each with its quotes and colon
}

func newJSONEncoder(columns []Column) *jsonEncoder {
	e := &jsonEncoder{columns: columns}
	for _, column := range columns {
		e.keys = append(e.keys, append(AppendJSONString(nil, column.Name), ':'))
	}
	return e
}

func (e *jsonEncoder) encode(dst []byte, s sides) ([]byte, error) {
	var plain [len(s)]bool
	for side, batch := range s {
		plain[side] = needsNoJSONEscape(batch.Bytes(), batch.Len()*batch.Width())
	}
	for row := range s.len() {
		dst = append(dst, '{')
		first := 0
		for side, batch := range s {
			for i := range batch.Width() {
				cell, k, literal := batch.Cell(row, i), e.columns[first+i].Type.kind, batch.IsLiteral(row, i)
				if literal && cell == "" {
					continue // the input's line did not have this key
				}
				switch dst = append(dst, e.keys[first+i]...); {
				case cell == "" && s.isNull(side, row, i, k):
					dst = append(dst, "null"...)
				case literal && !looksLikeTime(cell):
					dst = append(dst, cell...)
				case k == kindText && plain[side]:
					dst = append(append(append(dst, '"'), cell...), '"')
				default:
					dst = appendJSONValue(dst, cell, k)
				}
				dst = append(dst, ',')
			}
			first += batch.Width()
		}
		if dst[len(dst)-1] == ',' {
			dst = dst[:len(dst)-1]
		}
		dst = append(dst, "}\n"...)
	}
	return dst, nil
}

// needsNoJSONEscape reports whether cells has no quote, backslash or control
// character but the tabs that end them.
func needsNoJSONEscape(cells []byte, tabs int) bool {
	return hasNone(cells, `"\`) && CountControls(cells) == tabs
}

func appendJSONValue(dst []byte, cell string, k kind) []byte {
	switch {
	case k == kindBoolean, k.isNumber() && isFinite(cell):
		return append(dst, cell...)
	case k == kindJSON:
		// In valid JSON a line break can only be white space.
		return append(dst, strings.ReplaceAll(strings.ReplaceAll(cell, "\n", " "), "\r", " ")...)
	}
	return AppendJSONString(dst, cell)
}

// AppendJSONString appends s as a quoted JSON string.
func AppendJSONString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c >= ' ':
			dst = append(dst, c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c == '\t':
			dst = append(dst, `\t`...)
		default:
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return append(dst, '"')
}
