package segment_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/segment"
)

// TestMain seeds the property tests; -rapid.seed=0 draws a fresh seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestScan(t *testing.T) {
	dictionary := segment.NewDictionary(0)
	for i, word := range []string{"山西", "山西北路", "西北", "3栋", "A座", "路8"} {
		dictionary.Add(fold(word).Chars, uint32(i+1))
	}
	for source, want := range map[string][]string{
		"山西北路":   {"山西", "山西北路", "西北"},
		"山 西":    {"山 西"},
		"三棟":     {"三棟"},
		"13栋":    nil,
		"十三栋":    nil,
		"1-3栋":   {"3栋"},
		"88三栋":   {"三栋"},
		"BA座1a座": {"a座"},
		"路88路8号": {"路8"},
		"":       nil,
	} {
		text := fold(source)
		var got []string
		for _, match := range dictionary.Scan(nil, text, 0, len(text.Chars)) {
			got = append(got, text.Source(int(match.Start), int(match.End)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the words %q, want %q", source, got, want)
		}
	}
}

type failer interface {
	Fatalf(format string, args ...any)
}

func keyOf(chars []segment.Char) string {
	key := make([]byte, 0, 2*len(chars))
	for _, c := range chars {
		key = append(key, byte(c), byte(c>>8))
	}
	return string(key)
}

// checkAgainstMap compares a Dictionary of the words with a map of them.
func checkAgainstMap(t failer, words []string, source string) {
	built, model := segment.NewDictionary(0), map[string]uint32{}
	for i, word := range words {
		chars := fold(word).Chars
		if len(chars) == 0 {
			continue
		}
		if model[keyOf(chars)] == 0 {
			model[keyOf(chars)] = uint32(i + 1)
		}
		if got := built.Add(chars, uint32(i+1)); got != model[keyOf(chars)] {
			t.Fatalf("adding %q gives %d, want %d", word, got, model[keyOf(chars)])
		}
	}
	dictionary, text := segment.DictionaryOf(built.Slots()), fold(source)
	var want []segment.Match
	for start := range text.Chars {
		longest, length := uint32(0), 0
		for end := start + 1; end <= len(text.Chars); end++ {
			value := model[keyOf(text.Chars[start:end])]
			if got := dictionary.Lookup(text.Chars[start:end]); got != value {
				t.Fatalf("%q[%d:%d] has the value %d, want %d", source, start, end, got, value)
			}
			if value == 0 {
				continue
			}
			if longest, length = value, end-start; text.Splits(start) && text.Splits(end) {
				want = append(want, segment.Match{Start: int32(start), End: int32(end), Value: value})
			}
		}
		if value, n := dictionary.Longest(text.Chars[start:]); value != longest || n != length {
			t.Fatalf("the longest word at %d of %q is %d of length %d, want %d of length %d", start, source, value, n, longest, length)
		}
	}
	half := len(text.Chars) / 2
	if got := dictionary.Scan(dictionary.Scan(nil, text, 0, half), text, half, len(text.Chars)); !slices.Equal(got, want) {
		t.Fatalf("%q has the matches %v, want %v", source, got, want)
	}
}

func TestDictionaryAgreesWithMap(t *testing.T) {
	letter := rapid.SampledFrom([]rune("山西路12Aa三十- "))
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOfN(letter, 1, 5, -1), 20, 200).Draw(t, "words")
		checkAgainstMap(t, words, rapid.StringOfN(letter, 0, 30, -1).Draw(t, "text")+words[0])
	})
}

// Prefixes are known only by their hashes, so a weak hash would confuse words.
func TestManySimilarWordsStayApart(t *testing.T) {
	const side = 60
	word := func(n int) []segment.Char {
		return []segment.Char{segment.Char(0x4E00 + n%side), segment.Char(0x4E00 + n/side%side), segment.Char(0x4E00 + n/side/side)}
	}
	dictionary := segment.NewDictionary(0)
	for n := 1; n < side*side*side; n += 2 {
		dictionary.Add(word(n), uint32(n))
	}
	for n := range side * side * side {
		if got, want := dictionary.Lookup(word(n)), uint32(n%2*n); got != want {
			t.Fatalf("word %d has the value %d, want %d", n, got, want)
		}
	}
}

func FuzzDictionary(f *testing.F) {
	f.Add("山西,山西北路,3栋,a,ab,山西", "山西北路13栋三栋 ab")
	f.Fuzz(func(t *testing.T, words, source string) {
		checkAgainstMap(t, strings.Split(words, ","), source[:min(len(source), 100)])
	})
}
