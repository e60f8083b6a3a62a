// Package cell undoes what spreadsheets, data frames and database exports do to
// a value on its way into a table.
package cell

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Value returns a cell without its padding, and without the ="..." that keeps a
// spreadsheet from reading a number. A word for "no value" gives the empty string.
func Value(text string) string {
	text = strings.TrimSpace(text)
	if inner, ok := strings.CutPrefix(text, `="`); ok && strings.HasSuffix(inner, `"`) {
		text = strings.TrimSpace(inner[:len(inner)-1])
	}
	if isPlaceholder(text) {
		return ""
	}
	return text
}

func isPlaceholder(text string) bool {
	var lower [len("(null)")]byte
	if text == "" || len(text) > len(lower) || isDigit(text[0]) {
		return false
	}
	for i := range len(text) {
		if lower[i] = text[i]; 'A' <= text[i] && text[i] <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	switch string(lower[:len(text)]) {
	case "-", "--", "—", "——", "－", "/", `\n`, "无", "暂无", "(空)", "n/a", "#n/a", "nan", "none", "null", "(null)", "<null>", "[null]", "<na>":
		return true
	}
	return false
}

// Part is Value for a part of an address, such as a unit. There, 0 and R's NA
// also stand for none, and 501.0 is 501.
func Part(text string) string {
	// Most parts begin and end with a Chinese character.
	if len(text) > len("(null)") && startsWithHan(text) && startsWithHan(text[len(text)-3:]) {
		return text
	}
	if text = wholeNumber(Value(text)); text == "0" || text == "NA" {
		return ""
	}
	return text
}

// startsWithHan takes three bytes or more, and any character from U+4000 to U+9FFF for Chinese.
func startsWithHan(text string) bool {
	return 0xe4 <= text[0] && text[0] <= 0xe9 && !utf8.RuneStart(text[1]) && !utf8.RuneStart(text[2])
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !isDigit(byte(r)) })
}

// wholeNumber drops the zeros of 501.00, and the apostrophe that marks '501 as text.
func wholeNumber(text string) string {
	if text == "" || text[0] != '\'' && text[len(text)-1] != '0' {
		return text
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "'"), ".")
	if isDigits(whole) && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return text
}

// exactDigits is how many digits a spreadsheet shows before it turns to an
// exponent and rounds. A shorter number with an exponent, such as R's 1e+05, is whole.
const exactDigits = 11

var exponential = regexp.MustCompile(`^([1-9])(?:[.,]([0-9]+))?[eE]\+([0-9]{1,2})$`)

// ID is Value for an identifier or a code, which may have passed for a number.
// It fails if that has cost it digits.
func ID(text string) (string, error) {
	text = Value(text)
	if strings.IndexByte(text, '+') < 0 {
		return wholeNumber(text), nil
	}
	match := exponential.FindStringSubmatch(text)
	if match == nil {
		return text, nil
	}
	const floatDigits = 15
	digits := match[1] + match[2]
	power, _ := strconv.Atoi(match[3])
	switch length := power + 1; {
	case len(digits) > length:
		return text, nil
	case length <= exactDigits, length == len(digits) && length <= floatDigits:
		return digits + strings.Repeat("0", length-len(digits)), nil
	}
	return "", fmt.Errorf("%s is a number that a spreadsheet has rounded: export the column again, as text", text)
}

const month = `(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)`

var date = regexp.MustCompile(`^(\d\d?月\d\d?日|\d{4}年\d\d?月(\d\d?日)?|(19|20)\d\d(/\d\d?/\d\d?|-\d\d-\d\d)([ T][\d:]+)?|\d\d?-` + month + `(-\d\d)?|` + month + `-\d\d?)$`)

// IsDate reports whether a cell is what a spreadsheet makes of a number such as
// 3-2, which cannot be told from 2-3 afterwards.
func IsDate(text string) bool {
	const shortest = len("2-Mar")
	return len(text) >= shortest && (strings.Contains(text, "月") || strings.IndexByte(text, '-') > 0 || strings.IndexByte(text, '/') > 0) && date.MatchString(text)
}
