package segment

import (
	"cmp"
	_ "embed"
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Char is a folded character. The rare ones beyond 16 bits share the surrogate range.
type Char = uint16

// IsDigit reports whether c is 0 to 9.
func IsDigit(c Char) bool { return c-'0' < 10 }

// IsLetter reports whether c is A to Z; folding leaves no lower case.
func IsLetter(c Char) bool { return c-'A' < 26 }

var (
	//go:embed data/forms.txt
	formsTable string
	//go:embed data/alike.txt
	alikeTable string
	//go:embed data/sounds.txt
	soundsTable string
)

// The two ranges of folded characters that stand for something else.
const (
	// A value up to lastGap is no character but the Mark that it leaves behind.
	lastGap       = Char(Gap | Dash | List | Open | Stop)
	firstWide     = 0xD800
	wideCharCount = 0x800
)

const firstOfThreeBytes, lastPrivate = 0x800, 0xF8FF

func isCommonHan(r rune) bool { return r >= 0x3400 && r <= 0x9FFF }

type charTables struct {
	plain [1 << 16]Char // how a character is written in normalised output
	key   [1 << 16]Char // how it is matched
	// These are key again, but 0 for whatever foldRun leaves to its caller:
	// punctuation, numerals, and three bytes that are not valid UTF-8.
	oneByte    [utf8.RuneSelf]Char
	threeBytes [1 << 16]Char
}

var tables = sync.OnceValue(func() *charTables {
	t := new(charTables)
	for c := range t.plain {
		t.plain[c] = Char(c)
	}
	for c := 'a'; c <= 'z'; c++ {
		t.plain[c] = Char(unicode.ToUpper(c))
	}
	for _, dash := range "‐‑‒–—―−─━ー" {
		t.plain[dash] = '-'
	}
	var matchedAs [1 << 16]Char
	for line := range dataLines(formsTable + alikeTable) {
		pairs, matchOnly := strings.CutPrefix(line, "=")
		for pair := range strings.FieldsSeq(pairs) {
			r := []rune(pair)
			t.plain[r[0]] = Char(r[1])
			if matchOnly {
				t.plain[r[0]], matchedAs[r[0]] = Char(r[0]), Char(r[1])
			}
		}
	}
	for c, plain := range t.plain {
		key := keyOf(rune(cmp.Or(matchedAs[plain], plain)))
		switch t.key[c] = key; {
		case key <= lastGap || numeralValues[key] != 0:
		case c < utf8.RuneSelf:
			t.oneByte[c] = key
		case c >= firstOfThreeBytes:
			t.threeBytes[c] = key
		}
	}
	return t
})

// keyOf turns punctuation into the Mark that it leaves.
func keyOf(r rune) Char {
	switch {
	case isCommonHan(r), r >= '가' && r <= '힣', r == '#', r == '*', r == '〇':
		return Char(r)
	case r >= firstWide && r <= lastPrivate: // like Hangul, too many to ask the Unicode tables about at each start
		return Char(Gap)
	case unicode.IsLetter(r), unicode.IsDigit(r):
		return Char(r)
	case r == '-', r == '_', r == '/':
		return Char(Gap | Dash)
	case strings.ContainsRune("、&+~〜", r):
		return Char(Gap | List)
	case strings.ContainsRune("([{【〔〖", r):
		return Char(Gap | Open)
	case strings.ContainsRune(")]}】〕〗", r):
		return closeBracket
	case unicode.Is(unicode.Cf, r):
		return invisible
	case unicode.IsPunct(r):
		return Char(Gap | Stop)
	}
	return Char(Gap)
}

// Keys that lack the Gap bit are free for characters with a job of their own.
const (
	invisible    = Char(0)
	closeBracket = Char(Open)
)

// SoundCount bounds the values of AppendSounds.
const SoundCount = 512

var sounds = sync.OnceValue(func() *[1 << 16]uint16 {
	table, next := new([1 << 16]uint16), uint16(1)
	for line := range dataLines(soundsTable) {
		_, chars, _ := strings.Cut(line, " ")
		for _, r := range chars {
			table[r] = next
		}
		next++
	}
	for digit, r := range []rune("零一二三四五六七八九") {
		table['0'+digit] = table[r]
	}
	for c := 'A'; c <= 'Z'; c++ {
		table[c] = next
		next++
	}
	return table
})

// AppendSounds appends, for each character, a number that it shares with those
// that are read alike, tone aside; or 0 if it has no known reading.
func AppendSounds(dst []uint16, chars []Char) []uint16 {
	table := sounds()
	for _, c := range chars {
		dst = append(dst, table[c])
	}
	return dst
}

// dataLines yields the lines of an embedded table that are not comments.
func dataLines(table string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(table) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}
