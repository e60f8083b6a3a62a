package segment_test

import (
	"slices"
	"testing"

	"github.com/guiyi/guiyi/segment"
)

func TestSounds(t *testing.T) {
	sounds := func(source string) []uint16 { return segment.AppendSounds(nil, fold(source).Chars) }
	for _, c := range []struct {
		a, b  string
		alike bool
	}{
		{"阳光花园", "洋光华圆", true},
		{"三元", "叁源", true},
		{"五一", "武义", true},
		{"阳光", "月光", false},
		{"A", "B", false},
		{"3", "4", false},
	} {
		a, b := sounds(c.a), sounds(c.b)
		if slices.Equal(a, b) != c.alike || slices.Contains(a, 0) {
			t.Errorf("%s sounds %v and %s sounds %v; alike should be %t", c.a, a, c.b, b, c.alike)
		}
	}
	for c := range 1 << 16 {
		if sound := segment.AppendSounds(nil, []segment.Char{segment.Char(c)})[0]; sound >= segment.SoundCount {
			t.Fatalf("%c has the sound %d", c, sound)
		}
	}
}

func TestWords(t *testing.T) {
	for name, want := range map[string][]string{
		"海荻威电子科技":    {"电子", "科技"},
		"ABC12科技𠮷大厦": {"科技", "大厦"},
		"荻":          nil,
		"":           nil,
	} {
		text := fold(name)
		var got []string
		for start, end := range segment.Words(text.Chars) {
			got = append(got, text.Source(start, end))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the words %q, want %q", name, got, want)
		}
	}
}
