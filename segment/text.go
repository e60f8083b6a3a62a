package segment

import (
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
	if size > min(cap(t.Chars), cap(t.Marks), cap(t.starts)) {
		t.Chars, t.Marks, t.starts = make([]Char, 2*size), make([]Mark, 2*size), make([]int32, 2*size)
	}
	chars, marks, starts := t.Chars[:size], t.Marks[:size], t.starts[:size]
	clear(marks)
	table := tables()
	var n, depth, opened int
	firstNumeral := size
	for i := 0; ; {
		if n, i = table.foldRun(chars, starts, source, n, i); i == len(source) {
			break
		}
		r, width := utf8.DecodeRuneInString(source[i:])
		c := wideKey(&table.key, r)
		chars[n], starts[n] = c, int32(i)
		if i += width; c > lastGap {
			if numeralValues[c] != 0 {
				firstNumeral = min(firstNumeral, n)
			}
			n++
			continue
		}
		switch mark := Mark(c); {
		case c == closeBracket:
			if marks[n] |= Gap; depth == 1 {
				setAside(marks[opened:n])
			}
			depth = max(depth-1, 0)
		case mark&Open != 0 && depth == 0:
			opened = n
			fallthrough
		case mark&Open != 0:
			depth++
			fallthrough
		default:
			marks[n] |= mark
		}
	}
	if depth > 0 {
		setAside(marks[opened:n])
	}
	marks[n], starts[n] = Gap, int32(len(source))
	t.Chars, t.Marks, t.starts, t.source = chars[:n], marks[:n+1], starts[:n+1], source
	if firstNumeral < n {
		t.spellOut(firstNumeral)
	}
}

// foldRun folds source[i:] into chars[n:] for as long as it has only ASCII and three-byte
// characters, and no punctuation or Chinese numeral. Being small, it keeps to registers.
func (t *charTables) foldRun(chars []Char, starts []int32, source string, n, i int) (int, int) {
	oneByte, threeBytes := &t.oneByte, &t.threeBytes
	for starts = starts[:len(chars)]; uint(i) < uint(len(source)) && uint(n) < uint(len(chars)); n++ {
		starts[n] = int32(i)
		if first := source[i]; first < utf8.RuneSelf {
			if chars[n] = oneByte[first]; chars[n] == 0 {
				break
			}
			i++
			continue
		}
		if i >= len(source)-2 {
			break
		}
		first, second, third := uint32(source[i])^0xE0, uint32(source[i+1])^0x80, uint32(source[i+2])^0x80
		if first<<2|second|third > 0x3F {
			break
		}
		if chars[n] = threeBytes[Char(first<<12|second<<6|third)]; chars[n] == 0 {
			break
		}
		i += 3
	}
	return n, i
}

func setAside(marks []Mark) {
	for i := range marks {
		marks[i] |= Aside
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
	return i == 0 || i == len(t.Chars) || t.Chars[i] > 'Z' || t.Marks[i]&(Gap|Seam) != 0 ||
		asciiKinds[t.Chars[i]] != asciiKinds[min(t.Chars[i-1], 'Z'+1)]
}

// asciiKinds gives digits one value and letters another.
var asciiKinds = func() (kinds ['Z' + 2]uint8) {
	for c := range Char(len(kinds)) {
		switch kinds[c] = uint8(c); {
		case IsDigit(c):
			kinds[c] = '0'
		case IsLetter(c):
			kinds[c] = 'A'
		}
	}
	return kinds
}()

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
		return c == '一' && t.Marks[end]&Dash != 0 && t.Chars[end-1] <= 'Z' && t.Marks[end-1]&Spelled == 0 || c <= lastGap && (!opened || c != closeBracket)
	})
}

// AppendPlain appends Chars[start:end] in normalised spelling: half-width,
// simplified and upper-case, with its numerals and punctuation, and with a
// space only where one parts two letters or digits.
func (t *Text) AppendPlain(dst []byte, start, end int) []byte {
	plain, source := &tables().plain, t.Source(start, end)
	// Most text is plain already, so what is unchanged is copied in runs.
	spaced, last, copied := false, rune(utf8.RuneSelf), 0
	for i, written := range source {
		r := written
		if int(r) < len(plain) {
			r = rune(plain[r])
		}
		if r == written && !spaced && (isCommonHan(r) || r > ' ' && r <= '~') {
			last = r
			continue
		}
		_, size := utf8.DecodeRuneInString(source[i:])
		dst, copied = append(dst, source[copied:i]...), i+size
		if unicode.IsSpace(r) || !unicode.IsGraphic(r) {
			spaced = true
			continue
		}
		if spaced && isAlphanumeric(last) && isAlphanumeric(r) {
			dst = append(dst, ' ')
		}
		dst, spaced, last = utf8.AppendRune(dst, r), false, r
	}
	return append(dst, source[copied:]...)
}

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (IsDigit(Char(r)) || IsLetter(Char(r)))
}
