package segment

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// AppendProse appends running text in plain spelling: half-width, simplified
// and upper-case. Unlike Text.Fold it gives one Char for each character, so
// punctuation and numerals stay, and an index is a position in the text.
func AppendProse(dst []Char, text string) []Char {
	t := tables()
	for _, r := range text {
		if int(r) < len(t.plain) {
			dst = append(dst, t.plain[r])
		} else {
			dst = append(dst, wideKey(&t.key, r))
		}
	}
	return dst
}

// IsHan reports whether c is a Chinese character.
func IsHan(c Char) bool { return c-0x3400 < 0xA000-0x3400 || c-firstWide < wideCharCount }

// Class is a coarse part of speech.
type Class uint8

// The classes. Their values are the letters that the word table uses.
const (
	Noun         Class = 'n' // also set phrases
	Verb         Class = 'v'
	Adjective    Class = 'a'
	Place        Class = 'p'
	Organisation Class = 'o'
	Proper       Class = 'r' // other proper names
	Quantity     Class = 'm' // numbers, measure words and times
	Function     Class = 'f' // prepositions, conjunctions, adverbs, pronouns and particles
	Latin        Class = 'l' // a run of letters
	Sign         Class = 's' // a space or a punctuation mark
	Unknown      Class = 'u' // a character that is no word
)

// Word is a word of running text.
type Word struct {
	Length int32
	Class  Class
	// Rarity is the natural logarithm of how many words pass for each use of
	// this one: 5 for 的, 7 for 公司, and at most 17.
	Rarity uint8
}

// maxRarity is the Rarity of what the dictionary lacks.
const maxRarity = 17

//go:embed data/prose.txt
var proseTable string

var proseWords = sync.OnceValue(func() *Dictionary {
	words := NewDictionary(len(proseTable) / 7)
	var chars []Char
	for line := range dataLines(proseTable) {
		value := uint32(line[0])<<8 | uint32(10*(line[1]-'0')+line[2]-'0')
		for word := range strings.SplitSeq(line[4:], " ") {
			chars = AppendProse(chars[:0], word)
			words.Add(chars, value)
		}
	}
	return &words
})

// FirstWord returns the longest word that chars, from AppendProse, starts with.
// Its Length is 0 only if chars is empty.
func FirstWord(chars []Char) Word {
	if len(chars) == 0 {
		return Word{Class: Sign}
	}
	switch c := chars[0]; {
	case IsDigit(c):
		return Word{Length: runOf(chars, IsDigit), Class: Quantity}
	case IsLetter(c):
		return Word{Length: runOf(chars, IsLetter), Class: Latin}
	case !IsHan(c):
		return Word{Length: 1, Class: Sign}
	}
	value, length := proseWords().Longest(chars)
	if length == 0 {
		return Word{1, Unknown, maxRarity}
	}
	return Word{int32(length), Class(value >> 8), uint8(value)}
}

// runOf stops at a length that no word has, which keeps Cut linear.
func runOf(chars []Char, in func(Char) bool) int32 {
	n := 1
	for n < min(len(chars), 32) && in(chars[n]) {
		n++
	}
	return int32(n)
}

// Cutter cuts running text into its likeliest words, by the counts in gse's
// dictionary. The zero Cutter is ready, and serves one goroutine.
type Cutter struct {
	words []Word
	costs []int
}

// Cut returns, for each position, the first word of the best reading from there
// on, and the summed Rarity of the best reading of it all. The words of the
// text are found by stepping from 0 by each Length. They last until the next Cut.
func (c *Cutter) Cut(chars []Char) (words []Word, rarity int) {
	n := len(chars)
	c.words, c.costs = slices.Grow(c.words[:0], n)[:n], slices.Grow(c.costs[:0], n+1)[:n+1]
	c.costs[n] = 0
	for i := n - 1; i >= 0; i-- {
		word := FirstWord(chars[i:])
		c.words[i], c.costs[i] = word, int(word.Rarity)+c.costs[i+int(word.Length)]
		for word.Length > 1 && IsHan(chars[i]) {
			word = FirstWord(chars[i : i+int(word.Length)-1])
			if cost := int(word.Rarity) + c.costs[i+int(word.Length)]; cost < c.costs[i] {
				c.words[i], c.costs[i] = word, cost
			}
		}
	}
	return c.words, c.costs[0]
}
