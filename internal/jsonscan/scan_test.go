package jsonscan

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzScan holds the scanner to encoding/json.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		`"\u5357\u4EAC\ud83d\ude00\n\/\\u"`, `"\udc00\u0041\ud83d"`, `"\ud83d\ud83d\ude00"`, `"\u5357\u4ea"`, `"\x"`, `"a\`, "\"0123\t456789\"",
		` [1, -0.1e+5, {"a": [true, null]}] `, `01`, `[1,]`, `{"a":1,}`, `tru`, ``,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Count(text, "[")+strings.Count(text, "{") > MaxDepth {
			t.Skip()
		}
		start := SkipSpace(text, 0)
		end := SkipValue(text, start)
		valid := end != Invalid && SkipSpace(text, end) == len(text)
		if valid != json.Valid([]byte(text)) {
			t.Fatalf("valid is %v", valid)
		}
		var want string
		if utf8.ValidString(text) && json.Unmarshal([]byte(text), &want) == nil && Text(text[start:end]) != want {
			t.Fatalf("got %q, want %q", Text(text[start:end]), want)
		}
	})
}

func TestDepthIsLimited(t *testing.T) {
	for depth, valid := range map[int]bool{MaxDepth: true, MaxDepth + 1: false, 10_000_000: false} {
		if end := SkipValue(strings.Repeat("[", depth)+"1"+strings.Repeat("]", depth), 0); valid != (end != Invalid) {
			t.Errorf("a depth of %d ends at %d", depth, end)
		}
	}
}
