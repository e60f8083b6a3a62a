package segment_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/guiyi/guiyi/segment"
)

func fold(source string) *segment.Text {
	text := new(segment.Text)
	text.Fold(source)
	return text
}

// spelling shows folded characters, with | where two numbers meet with no gap.
func spelling(text *segment.Text) string {
	var out strings.Builder
	for i, c := range text.Chars {
		if i > 0 && segment.IsDigit(c) && segment.IsDigit(text.Chars[i-1]) && text.Splits(i) {
			out.WriteByte('|')
		}
		out.WriteRune(rune(c))
	}
	return out.String()
}

func checkFolds(t *testing.T, want map[string]string) {
	t.Helper()
	for source, folded := range want {
		if got := spelling(fold(source)); got != folded {
			t.Errorf("%q folds to %q, want %q", source, got, folded)
		}
	}
}

func TestFoldCharacters(t *testing.T) {
	checkFolds(t, map[string]string{
		"":                  "",
		"１２３ａＢc＃":           "123ABC#",
		"廣東省陽光花園３棟２單元":      "广东省阳光花园3栋2单元",
		"大廈 新邨 衖":           "大厦新村弄",
		"\u0410座\u0392座":    "A座B座",
		"①栋":                "1栋",
		" 阳\t光\u3000花\r\n园": "阳光花园",
		"\ufeff5\u200b01":   "501",
		"花园，（东门）。":          "花园东门",
		"花😀园":               "花园",
		"花\xff\xe5\x9b园":    "花园",
		"3-2—5－1_7":         "3|2|5|1|7",
	})
}

func TestRareCharactersStayApart(t *testing.T) {
	if a, b := fold("𠮷").Chars, fold("𡘙").Chars; len(a) != 1 || len(b) != 1 || a[0] == b[0] {
		t.Errorf("they fold to %x and %x", a, b)
	}
}

func TestMarks(t *testing.T) {
	for _, c := range []struct {
		source string
		at     int
		want   segment.Mark
	}{
		{"12", 1, 0},
		{"1 2", 1, segment.Gap},
		{"1－2", 1, segment.Gap | segment.Dash},
		{"1、2", 1, segment.Gap | segment.List},
		{"1，2", 1, segment.Gap | segment.Stop},
		{"1（23）4", 1, segment.Gap | segment.Open | segment.Aside},
		{"1（23）4", 2, segment.Aside},
		{"1（23）4", 3, segment.Gap},
		{"1(2[3]45)", 4, segment.Aside},
		{"1(23", 2, segment.Aside},
		{"1)23", 2, 0},
		{"十二", 1, segment.Spelled},
	} {
		if got := fold(c.source).Marks[c.at]; got != c.want {
			t.Errorf("%s has the mark %08b at %d, want %08b", c.source, got, c.at, c.want)
		}
	}
}

func TestSourceAndPlain(t *testing.T) {
	for _, c := range []struct {
		text          string
		start, end    int
		source, plain string
	}{
		{"陽光 花園，３棟", 0, 4, "陽光 花園", "阳光花园"},
		{"花园十二栋501", 2, 5, "十二栋", "十二栋"},
		{"花园第3栋", 2, 4, "第3栋", "第3栋"},
		{"书香门第3栋", 0, 3, "书香门第", "书香门第"},
		{"花园（东门）3栋", 0, 4, "花园（东门）", "花园(东门)"},
		{"花园（东门）3栋", 2, 4, "东门", "东门"},
		{"ａ座 3  5—1", 0, 5, "ａ座 3  5—1", "A座3 5-1"},
		{"𠮷祥里", 0, 2, "𠮷祥", "𠮷祥"},
		{"花园", 1, 1, "", ""},
	} {
		text := fold(c.text)
		source, plain := text.Source(c.start, c.end), string(text.AppendPlain(nil, c.start, c.end))
		if source != c.source || plain != c.plain {
			t.Errorf("%s[%d:%d] is %q and %q, want %q and %q", c.text, c.start, c.end, source, plain, c.source, c.plain)
		}
	}
}

const usualAddress = "江蘇省南京市江宁区天元路88号阳光花园（东门）十三栋2单元501室"

func TestFoldDoesNotAllocateOnceWarm(t *testing.T) {
	text := fold(usualAddress)
	if allocations := testing.AllocsPerRun(10, func() { text.Fold(usualAddress) }); allocations != 0 {
		t.Errorf("%.0f allocations", allocations)
	}
}

func FuzzFold(f *testing.F) {
	for _, seed := range []string{usualAddress, "第", "一千零二十第十十3一5", "((a)\xe4\xb8", "𠮷 \u200b〇百三四期"} {
		f.Add(seed)
	}
	var reused segment.Text
	f.Fuzz(func(t *testing.T, source string) {
		text := fold(source)
		if reused.Fold(source); !slices.Equal(reused.Chars, text.Chars) || !slices.Equal(reused.Marks, text.Marks) {
			t.Fatalf("%q folds differently in a used Text", source)
		}
		if len(text.Marks) != len(text.Chars)+1 {
			t.Fatalf("%q has %d marks for %d characters", source, len(text.Marks), len(text.Chars))
		}
		for i := range text.Chars {
			if piece := text.Source(i, i+1); !strings.Contains(source, piece) || utf8.ValidString(source) && !utf8.ValidString(piece) {
				t.Fatalf("character %d of %q has the source %q", i, source, piece)
			}
		}
		if plain := text.AppendPlain(nil, 0, len(text.Chars)); !utf8.Valid(plain) {
			t.Fatalf("%q has the plain spelling %q", source, plain)
		}
	})
}

func BenchmarkFold(b *testing.B) {
	var text segment.Text
	b.SetBytes(int64(len(usualAddress)))
	for b.Loop() {
		text.Fold(usualAddress)
	}
}
