package event

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/guiyi/guiyi/internal/jsonscan"
	"github.com/guiyi/guiyi/internal/table"
)

// decode returns valid JSON as expressions see it.
func decode(raw string) any {
	if raw == "" {
		return nil
	}
	switch raw[0] {
	case 'n':
		return nil
	case 't', 'f':
		return raw[0] == 't'
	case '"':
		return jsonscan.Text(raw)
	case '{', '[':
		decoder := json.NewDecoder(strings.NewReader(raw))
		decoder.UseNumber()
		var value any
		_ = decoder.Decode(&value) // it is valid
		return withNumbers(value)
	}
	if strings.ContainsAny(raw, ".eE") {
		if x, err := strconv.ParseFloat(raw, 64); err == nil {
			return x
		}
	} else if n, err := strconv.Atoi(raw); err == nil {
		return n
	}
	return raw // a float would lose the digits of a long ID
}

func withNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		return decode(string(v))
	case []any:
		for i := range v {
			v[i] = withNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withNumbers(v[key])
		}
	}
	return value
}

// fromJSON stands in for the built-in, which reads every number as a float.
func fromJSON(args ...any) (any, error) {
	if len(args) == 1 {
		if text, ok := args[0].(string); ok && json.Valid([]byte(text)) {
			return decode(strings.TrimSpace(text)), nil
		}
	}
	return nil, errors.New("fromJSON takes one string of valid JSON")
}

// encode returns the JSON of an expression's value.
func encode(value any) (string, error) {
	switch v := value.(type) {
	case bool:
		return strconv.FormatBool(v), nil
	case string:
		return string(table.AppendJSONString(make([]byte, 0, len(v)+2), strings.ToValidUTF8(v, "\uFFFD"))), nil
	}
	raw, err := json.Marshal(value)
	return string(raw), err
}
