package jsonscan

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Text returns valid JSON as a cell: a string's content, nothing for null, and anything else as it is spelled.
func Text(raw string) string {
	switch {
	case raw == "" || raw == "null":
		return ""
	case raw[0] != '"':
		return raw
	case strings.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	}
	return string(AppendString(make([]byte, 0, len(raw)), raw))
}

// AppendString appends the content of a valid JSON string. Half a surrogate pair becomes U+FFFD.
func AppendString(dst []byte, raw string) []byte {
	for rest := raw[1 : len(raw)-1]; rest != ""; {
		if rest[0] != '\\' {
			plain, _, _ := strings.Cut(rest, `\`)
			dst, rest = append(dst, plain...), rest[len(plain):]
			continue
		}
		character, size := codeUnit(rest), unitSize
		if character < 0 {
			character, size = rune(shortEscapes[rest[1]]), 2
		} else if utf16.IsSurrogate(character) {
			if character = utf16.DecodeRune(character, codeUnit(rest[unitSize:])); character != utf8.RuneError {
				size += unitSize
			}
		}
		dst, rest = utf8.AppendRune(dst, character), rest[size:]
	}
	return dst
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// hexValues holds -1 for a byte that is no hexadecimal digit.
var hexValues = func() (values [256]int8) {
	for c := range values {
		values[c] = -1
	}
	for value := range int8(16) {
		values["0123456789abcdef"[value]], values["0123456789ABCDEF"[value]] = value, value
	}
	return values
}()

const unitSize = len(`\u0000`)

// codeUnit returns the value of a leading \uXXXX, or a negative number.
func codeUnit(s string) rune {
	if len(s) < unitSize || s[:2] != `\u` {
		return -1
	}
	return rune(hexValues[s[2]])<<12 | rune(hexValues[s[3]])<<8 | rune(hexValues[s[4]])<<4 | rune(hexValues[s[5]])
}
