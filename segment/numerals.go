package segment

import (
	"strconv"
)

// Values in numeralValues: a digit is stored plus one, so that 0 means no numeral.
const (
	ten = iota + 11
	hundred
	thousand
	ordinal
)

var numeralValues = [1 << 16]uint8{
	'零': 1, '〇': 1, '一': 2, '二': 3, '三': 4, '四': 5, '五': 6, '六': 7, '七': 8, '八': 9, '九': 10,
	'十': ten, '百': hundred, '千': thousand, '第': ordinal,
}

func isSpelledDigit(c Char) bool { return numeralValues[c]-1 < 10 }

// spellOut rewrites every Chinese numeral as digits and drops 第. It does so
// in names too (三元里 becomes 3元里): a rewrite that ignores what follows
// treats a name the same alone and inside an address.
func (t *Text) spellOut(first int) {
	n, kept := len(t.Chars), t.spellLoneDigits(first)
	if kept == n {
		return
	}
	// The new text grows behind the old one, since 十 becomes two characters.
	t.Chars = append(t.Chars, 0)
	var carried Mark
	ordinalStart := int32(-1)
	emit := func(c Char, mark Mark, start int32) {
		if ordinalStart >= 0 {
			start, ordinalStart = ordinalStart, -1
		}
		t.Chars, t.Marks, t.starts = append(t.Chars, c), append(t.Marks, mark|carried), append(t.starts, start)
		carried = 0
	}
	for i := kept; i < n; {
		c, value := t.Chars[i], numeralValues[t.Chars[i]]
		switch {
		case value == ordinal:
			carried |= t.Marks[i]&^Aside | Seam
			if !endsInOrdinal(t.Chars[max(i-1, 0)]) && (IsDigit(t.Chars[i+1]) || numeralValues[t.Chars[i+1]] != 0) {
				ordinalStart = t.starts[i]
			}
			i++
		case c == '一' && i > 0 && t.Chars[i-1] <= 'Z' && IsDigit(t.Chars[i+1]):
			carried |= Gap | Dash // 3一501: the key beside the dash
			i++
		case value == 0 && carried == 0 && ordinalStart < 0:
			end := i + 1
			for end < n && numeralValues[t.Chars[end]] == 0 {
				end++
			}
			t.Chars, t.Marks, t.starts = append(t.Chars, t.Chars[i:end]...), append(t.Marks, t.Marks[i:end]...), append(t.starts, t.starts[i:end]...)
			i = end
		case value == 0 || value > ten:
			emit(c, t.Marks[i], t.starts[i])
			i++
		default:
			var buffer [8]byte
			digits, end := t.readNumeral(buffer[:0], i, n)
			for k, digit := range digits {
				mark := t.Marks[i]&Aside | Spelled
				if k == 0 {
					mark |= t.Marks[i] | Seam
				}
				emit(Char(digit), mark, t.starts[i])
			}
			carried, i = Seam, end
		}
	}
	t.Marks, t.starts = append(t.Marks, Gap), append(t.starts, t.starts[n])
	t.Chars, t.Marks, t.starts = append(t.Chars[:kept], t.Chars[n+1:]...), append(t.Marks[:kept], t.Marks[n+1:]...), append(t.starts[:kept], t.starts[n+1:]...)
}

// spellLoneDigits rewrites in place the numerals that are one digit, as nearly
// all are. It returns where the first other one is, or the end.
func (t *Text) spellLoneDigits(from int) int {
	chars := t.Chars
	for i := from; i < len(chars); i++ {
		c := chars[i]
		if numeralValues[c] == 0 {
			continue
		}
		if !isSpelledDigit(c) || i+1 == len(chars) || numeralValues[chars[i+1]] != 0 || IsDigit(chars[i+1]) {
			return i
		}
		chars[i] = '0' + Char(numeralValues[c]) - 1
		t.Marks[i] |= Spelled | Seam
		t.Marks[i+1] |= Seam
	}
	return len(chars)
}

// endsInOrdinal reports whether 第 after c ends a name, as in 书香门第3栋.
func endsInOrdinal(c Char) bool { return c == '门' || c == '府' || c == '华' }

// readNumeral reads one number from Chars[start:limit], written either with
// units (一百零八) or digit by digit (三〇二).
func (t *Text) readNumeral(digits []byte, start, limit int) ([]byte, int) {
	run := start + 1
	for run < limit && t.Marks[run]&Gap == 0 && numeralValues[t.Chars[run]] != 0 && numeralValues[t.Chars[run]] != ordinal {
		run++
	}
	if value, length := positional(t.Chars[start:run]); length > 0 {
		return strconv.AppendInt(digits, int64(value), 10), start + length
	}
	end := start
	for end < run && isSpelledDigit(t.Chars[end]) && (end == start || end+1 == run || numeralValues[t.Chars[end+1]] != ten) {
		digits = append(digits, '0'+numeralValues[t.Chars[end]]-1)
		end++
	}
	if len(digits) == 2 && t.Chars[end] == '期' {
		return digits[:1], start + 1 // 三四期 is phases 3 and 4
	}
	return digits, end
}

// positional reads a number with units from the start of run, and returns how
// many characters it has: none if run does not start with one.
func positional(run []Char) (value, length int) {
	lastUnit := 10_000
	for i := 0; i < len(run); {
		digit, next := 1, i
		if isSpelledDigit(run[i]) {
			digit, next = int(numeralValues[run[i]]-1), i+1
		}
		if digit == 0 && lastUnit > 10 && length > 0 {
			i++
			continue
		}
		if next == len(run) || isSpelledDigit(run[next]) {
			if length > 0 && digit > 0 {
				return value + digit, next
			}
			break
		}
		unit := [...]int{10, 100, 1000}[numeralValues[run[next]]-ten]
		if unit >= lastUnit || next == i && unit != 10 {
			if length > 0 && next > i && lastUnit == 10 && unit != 10 {
				return value + digit, next
			}
			break
		}
		value, lastUnit, i = value+digit*unit, unit, next+1
		length = i
	}
	return value, length
}
