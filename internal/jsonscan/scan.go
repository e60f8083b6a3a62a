// Package jsonscan checks JSON and finds values in it, for the stream and the service.
//
// It builds nothing, which is what makes it faster than a parser. fastjson builds a
// tree many times the size of its input, and takes some text that is not JSON.
package jsonscan

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// MaxDepth is how far values may nest. It is far above real use, and bounds the stack.
const MaxDepth = 200

// Invalid is the position that the scanning functions return for bad JSON.
const Invalid = -1

// SkipValue returns the end of the value that starts at i, or Invalid. It does not check for UTF-8.
func SkipValue(s string, i int) int { return scanValue(s, i, nil, 0) }

// SkipSpace returns the first position from i on that is not white space.
func SkipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' && (s[i] == ' ' || s[i] == '\n' || s[i] == '\t' || s[i] == '\r') {
		i++
	}
	return i
}

// scanValue returns the end of the value that starts at i. Wanted may be nil.
func scanValue(s string, i int, wanted *Path, depth int) int {
	if i >= len(s) || depth > MaxDepth {
		return Invalid
	}
	switch s[i] {
	case '"':
		end, _ := scanString(s, i+1)
		return end
	case '{':
		return scanObject(s, i+1, wanted, depth+1)
	case '[':
		return scanArray(s, i+1, depth+1)
	case 't':
		return scanWord(s, i, "true")
	case 'f':
		return scanWord(s, i, "false")
	case 'n':
		return scanWord(s, i, "null")
	}
	return scanNumber(s, i)
}

func scanObject(s string, i int, wanted *Path, depth int) int {
	if i = SkipSpace(s, i); i < len(s) && s[i] == '}' {
		return i + 1
	}
	for i < len(s) && s[i] == '"' {
		end, escaped := scanString(s, i+1)
		if end == Invalid {
			break
		}
		var child *Path
		switch {
		case wanted == nil:
		case escaped:
			child = wanted.find(Text(s[i:end]))
		case wanted.lengths>>(uint(end-i-2)%64)&1 != 0:
			child = wanted.find(s[i+1 : end-1])
		}
		if i = SkipSpace(s, end); i == len(s) || s[i] != ':' {
			break
		}
		if child != nil && child.Raw != "" {
			child.forget() // of two keys with one name, the last counts
		}
		i = SkipSpace(s, i+1)
		if end = scanValue(s, i, child, depth); end == Invalid {
			break
		}
		if child != nil {
			child.Raw, child.Seen = s[i:end], true
		}
		if i = SkipSpace(s, end); i < len(s) && s[i] == '}' {
			return i + 1
		}
		if i == len(s) || s[i] != ',' {
			break
		}
		i = SkipSpace(s, i+1)
	}
	return Invalid
}

func scanArray(s string, i, depth int) int {
	if i = SkipSpace(s, i); i < len(s) && s[i] == ']' {
		return i + 1
	}
	for {
		if i = scanValue(s, i, nil, depth); i == Invalid {
			return Invalid
		}
		if i = SkipSpace(s, i); i < len(s) && s[i] == ']' {
			return i + 1
		}
		if i == len(s) || s[i] != ',' {
			return Invalid
		}
		i = SkipSpace(s, i+1)
	}
}

// scanString starts after the opening quote, and ends after the closing one.
func scanString(s string, i int) (end int, escaped bool) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for i < len(s) {
		if i+8 <= len(s) {
			// The lowest bit found marks the first quote, backslash or control character.
			x := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
			found := ((x ^ '"'*ones - ones) | (x ^ '\\'*ones - ones) | (x - ' '*ones)) &^ x & tops
			if found == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(found) / 8
		}
		switch c := s[i]; {
		case c == '"':
			return i + 1, escaped
		case c < ' ':
			return Invalid, false
		case c != '\\':
			i++
		case codeUnit(s[i:]) >= 0:
			// Python and PHP escape every Chinese character, so more are likely to follow.
			for i, escaped = i+unitSize, true; codeUnit(s[i:]) >= 0; {
				i += unitSize
			}
		case i+1 < len(s) && shortEscapes[s[i+1]] != 0:
			i, escaped = i+2, true
		default:
			return Invalid, false
		}
	}
	return Invalid, false
}

func scanWord(s string, i int, word string) int {
	if !strings.HasPrefix(s[i:], word) {
		return Invalid
	}
	return i + len(word)
}

func scanNumber(s string, i int) int {
	if s[i] == '-' {
		i++
	}
	if i < len(s) && s[i] == '0' {
		i++
	} else if i = scanDigits(s, i); i == Invalid {
		return Invalid
	}
	if i < len(s) && s[i] == '.' {
		if i = scanDigits(s, i+1); i == Invalid {
			return Invalid
		}
	}
	if i < len(s) && s[i]|0x20 == 'e' {
		if i++; i < len(s) && (s[i] == '+' || s[i] == '-') {
			i++
		}
		return scanDigits(s, i)
	}
	return i
}

func scanDigits(s string, start int) int {
	i := start
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	if i == start {
		return Invalid
	}
	return i
}
