package segment

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mark holds what folding removed before a character, and where it stood.
type Mark uint8

// The bits of a Mark.
const (
	Gap     Mark = 1 << iota // any space or punctuation comes before it
	Dash                     // a dash does
	List                     // 、 or another sign that lists things does
	Open                     // an opening bracket does
	Stop                     // a comma, a full stop or other punctuation does
	Aside                    // it is inside brackets
	Spelled                  // it is a digit that was written as a Chinese numeral
	Seam                     // it starts a number of its own, though a digit comes right before
)

// Text is a string folded for matching: full-width, traditional and look-alike
// characters are plain, letters are capitals, Chinese numerals are digits, and
// spaces, punctuation and 第 are gone. The zero Text is ready for Fold.
type Text struct {
	Chars []Char
	Marks []Mark // one for each Char, and one for the end

	source string
	starts []int32 // where each Char, and the end, is in source
}

// Fold replaces the text, reusing its memory.
func (t *Text) Fold(source string) {
	size := len(source) + 1
	chars, marks, starts := slices.Grow(t.Chars[:0], size)[:size], slices.Grow(t.Marks[:0], size)[:size], slices.Grow(t.starts[:0], size)[:size]
	key := &tables().key
	n, depth, numerals := 0, 0, false
	var mark, aside Mark
	for i := 0; i < len(source); {
		start := i
		var c Char
		switch b := source[i]; {
		case b < utf8.RuneSelf:
			c = key[b]
			i++
		case b-0xE1 < 0xC && i+2 < len(source) && source[i+1]&0xC0 == 0x80 && source[i+2]&0xC0 == 0x80:
			c = key[Char(b)<<12|Char(source[i+1]&0x3F)<<6|Char(source[i+2]&0x3F)]
			i += 3
		default:
			r, width := utf8.DecodeRuneInString(source[i:])
			c = wideKey(key, r)
			i += width
		}
		switch {
		case c > lastGap:
			chars[n], marks[n], starts[n] = c, mark|aside, int32(start)
			numerals = numerals || numeralValues[c] != 0
			n++
			mark = 0
		case c == closeBracket:
			mark |= Gap
			if depth = max(depth-1, 0); depth == 0 {
				aside = 0
			}
		default:
			if mark |= Mark(c); Mark(c)&Open != 0 {
				depth, aside = depth+1, Aside
			}
		}
	}
	marks[n], starts[n] = Gap, int32(len(source))
	t.Chars, t.Marks, t.starts, t.source = chars[:n], marks[:n+1], starts[:n+1], source
	if numerals {
		t.spellOut()
	}
}

func wideKey(key *[1 << 16]Char, r rune) Char {
	switch {
	case int(r) < len(key):
		return key[r]
	case unicode.IsLetter(r):
		return firstWide + Char(r%wideCharCount)
	}
	return Char(Gap)
}

// Splits reports whether a word may start or end at i: never inside a number
// or a run of letters.
func (t *Text) Splits(i int) bool {
	if i == 0 || i == len(t.Chars) || t.Chars[i] >= utf8.RuneSelf || t.Marks[i]&(Gap|Seam) != 0 {
		return true
	}
	before, after := t.Chars[i-1], t.Chars[i]
	return (!IsDigit(before) || !IsDigit(after)) && (!IsLetter(before) || !IsLetter(after))
}

// Source returns Chars[start:end] as the user wrote it.
func (t *Text) Source(start, end int) string {
	if start >= end {
		return ""
	}
	from, to := int(t.starts[start]), int(t.starts[end])
	if t.Marks[end]&Gap == 0 {
		return t.source[from:to]
	}
	// Of the punctuation that follows, only a bracket opened in the span belongs to it.
	opened := t.Marks[end-1]&Aside != 0 && t.Marks[start]&Aside == 0
	key := &tables().key
	return strings.TrimRightFunc(t.source[from:to], func(r rune) bool {
		c := wideKey(key, r)
		return c <= lastGap && (!opened || c != closeBracket)
	})
}

// AppendPlain appends Chars[start:end] in normalised spelling: half-width,
// simplified and upper-case, with its numerals and punctuation, and with a
// space only where one parts two letters or digits.
func (t *Text) AppendPlain(dst []byte, start, end int) []byte {
	plain := &tables().plain
	spaced, last := false, rune(utf8.RuneSelf)
	for _, r := range t.Source(start, end) {
		if int(r) < len(plain) {
			r = rune(plain[r])
		}
		if r < 0x3400 || r > 0x9FFF {
			if unicode.IsSpace(r) || !unicode.IsGraphic(r) {
				spaced = true
				continue
			}
			if spaced && isAlphanumeric(last) && isAlphanumeric(r) {
				dst = append(dst, ' ')
			}
		}
		dst, spaced, last = utf8.AppendRune(dst, r), false, r
	}
	return dst
}

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (IsDigit(Char(r)) || IsLetter(Char(r)))
}
