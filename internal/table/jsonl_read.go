package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"
)

// maxJSONCommas bounds the values in a row, each of which costs the parser hundreds of bytes.
const maxJSONCommas = 1_000_000

// jsonKeys is every key of a JSON Lines table, in order of appearance.
type jsonKeys struct {
	columns []Column
	typed   []bool // the key has had a value other than null
	long    []bool // or an integer that a float would round
	index   map[string]int
	objects int // the lines seen
}

// find tries first the place that key has if the line is like the others.
func (k *jsonKeys) find(key []byte, guess int) (int, bool) {
	if guess < len(k.columns) && k.columns[guess].Name == string(key) {
		return guess, true
	}
	i, ok := k.index[string(key)]
	return i, ok
}

func (k *jsonKeys) add(key string) int {
	k.index[key] = len(k.columns)
	k.columns, k.typed, k.long = append(k.columns, Column{Name: key}), append(k.typed, false), append(k.long, false)
	return len(k.columns) - 1
}

// widen makes a column's type fit one more value. Text fits all.
func (k *jsonKeys) widen(i int, value kind, long bool) {
	have := &k.columns[i].Type.kind
	switch k.long[i] = k.long[i] || long; {
	case !k.typed[i]:
		*have, k.typed[i] = value, true
	case have.isNumber() && value.isNumber():
		if *have = max(*have, value); *have == kindFloat && k.long[i] {
			*have = kindDecimal
		}
	case *have != value:
		*have = kindText
	}
}

// areWholeColumns knows what pandas writes by default, which would read as one row.
func (k *jsonKeys) areWholeColumns(expect []string) bool {
	return k.objects == 1 && hasAny(ColumnNames(k.columns), expect) &&
		!slices.ContainsFunc(k.columns, func(c Column) bool { return c.Type.kind != kindJSON })
}

// jsonSource reads JSON Lines. Strings become text; other values keep their spelling.
type jsonSource struct {
	*input
	text    *text
	keys    *jsonKeys
	parser  fastjson.Parser
	values  []*fastjson.Value
	scratch []byte
}

// openJSON reads the table once ahead, since any line may bring a new key.
func (o *opener) openJSON(in *input, l layout) (source, error) {
	if err := in.makeSeekable(); err != nil {
		return nil, err
	}
	if o.keys == nil {
		o.keys = &jsonKeys{index: map[string]int{}}
		if err := o.scanJSON(in, l); err != nil {
			return nil, err
		}
		for _, p := range o.siblings {
			if err := o.scanSibling(p); err != nil {
				return nil, fmt.Errorf("looking ahead at %s: %w", p.path, err)
			}
		}
		if o.keys.areWholeColumns(o.spec.expected()) {
			return nil, errors.New("the JSON is one object of whole columns, not of rows: in pandas, use to_json(orient='records')")
		}
		if len(o.keys.columns) == 0 {
			o.keys.add(o.spec.soleName("value"))
		}
		if _, err := in.file.Seek(-in.done, io.SeekCurrent); err != nil {
			return nil, err
		}
		in.done = 0
	}
	t, err := openJSONText(in, l.gzip, o.spec)
	return &jsonSource{input: in, text: t, keys: o.keys, values: make([]*fastjson.Value, len(o.keys.columns))}, err
}

func (o *opener) scanSibling(p part) error {
	in, l, err := o.openInput(p)
	if err != nil {
		return err
	}
	if l.format == formatJSONL {
		err = o.scanJSON(in, l)
	}
	return errors.Join(err, in.close())
}

func (o *opener) scanJSON(in *input, l layout) error {
	t, err := openJSONText(in, l.gzip, o.spec)
	if err != nil {
		return err
	}
	s := jsonSource{text: t, keys: o.keys}
	for next := 0; ; next = 0 {
		if len(t.window()) == 0 {
			if err := t.extend(); err != nil || len(t.window()) == 0 {
				return err
			}
		}
		object, err := s.parseLine()
		if err != nil {
			return err
		}
		if object != nil {
			s.keys.objects++
		}
		object.Visit(func(key []byte, value *fastjson.Value) {
			i, ok := s.keys.find(key, next)
			if !ok {
				i = s.keys.add(string(key))
			}
			// Text stays text, and asking a string for its type would unescape it.
			next = i + 1
			if isText := s.keys.typed[i] && s.keys.columns[i].Type.kind == kindText; !isText && value.Type() != fastjson.TypeNull {
				const exactDigits = 15
				k := s.kindOf(value)
				s.keys.widen(i, k, k == kindInteger && len(s.scratch) > exactDigits)
			}
		})
		if len(s.keys.columns) > maxColumns {
			return errTooManyColumns
		}
	}
}

// kindOf leaves a number's digits in scratch.
func (s *jsonSource) kindOf(value *fastjson.Value) kind {
	switch value.Type() {
	case fastjson.TypeTrue, fastjson.TypeFalse:
		return kindBoolean
	case fastjson.TypeObject, fastjson.TypeArray:
		return kindJSON
	case fastjson.TypeNumber:
		s.scratch = value.MarshalTo(s.scratch[:0])
		return kindOfNumber(s.scratch)
	default:
		return kindText
	}
}

func kindOfNumber(number []byte) kind {
	const floatDigits = 17
	// A parse that fails allocates, so fractions are not tried as integers.
	if bytes.IndexByte(number, '.') < 0 {
		if _, err := strconv.ParseInt(string(number), 10, 64); err == nil {
			return kindInteger
		}
	}
	if _, err := strconv.ParseFloat(string(number), 64); err != nil {
		return kindText
	}
	if len(number) <= floatDigits {
		return kindFloat
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(string(number)), "e")
	if digits := strings.TrimLeft(mantissa, "-0."); len(digits)-strings.Count(digits, ".") > floatDigits {
		return kindDecimal
	}
	return kindFloat
}

// parseLine takes the window's first line. A blank one gives nil.
func (s *jsonSource) parseLine() (*fastjson.Object, error) {
	line, size := s.text.peek()
	s.text.skip(size, 1)
	if line = bytes.TrimPrefix(line, []byte(bom)); isBlank(line) { // files that were joined keep their BOMs
		return nil, nil
	}
	if len(line) > maxJSONCommas && bytes.Count(line, []byte{','}) > maxJSONCommas {
		return nil, fmt.Errorf("%s %d has more than the limit of %d commas: put each row on a line of its own", s.text.unit, s.text.line-1, maxJSONCommas)
	}
	value, err := s.parser.ParseBytes(line)
	if err == nil && value.Type() == fastjson.TypeObject {
		return value.Object()
	}
	// The parser's own message quotes the row, which may be personal data.
	cause := "each row is one object, with no comma after it, no comments, and null for Infinity"
	if err != nil && strings.Contains(err.Error(), "too big depth") {
		cause = fmt.Sprintf("it is nested deeper than the limit of %d", fastjson.MaxDepth)
	}
	return nil, fmt.Errorf("%s %d is not one whole JSON object: %s", s.text.unit, s.text.line-1, cause)
}

func (s *jsonSource) columns() []Column { return s.keys.columns }

func (s *jsonSource) fill(c *chunk) error {
	for {
		if more, err := s.text.more(c); !more {
			return err
		}
		object, err := s.parseLine()
		if err != nil {
			return err
		}
		if object == nil {
			continue
		}
		if err := s.appendObject(c, object); err != nil {
			return fmt.Errorf("%s %d: %w", s.text.unit, s.text.line-1, err)
		}
		c.endRow(s.text.line - 1)
	}
}

func (s *jsonSource) appendObject(c *chunk, object *fastjson.Object) (err error) {
	clear(s.values)
	next := 0
	object.Visit(func(key []byte, value *fastjson.Value) {
		switch i, ok := s.keys.find(key, next); {
		case !ok:
			err = errors.New("the file changed while it was being read")
		case s.values[i] != nil:
			err = fmt.Errorf("the key %q comes twice", key)
		default:
			s.values[i], next = value, i+1
		}
	})
	for _, value := range s.values {
		switch {
		case value == nil:
			c.AppendNull()
			c.MarkLiteral()
		case value.Type() == fastjson.TypeNull:
			c.AppendNull()
		case value.Type() == fastjson.TypeString:
			c.AppendBytes(value.GetStringBytes())
		default:
			s.scratch = value.MarshalTo(s.scratch[:0])
			c.AppendBytes(s.scratch)
			c.MarkLiteral()
		}
	}
	return err
}
