package address

import "github.com/guiyi/guiyi/segment"

// phoneAt returns the phone number in a run of digits, or an empty span that starts nowhere.
func (r *reading) phoneAt(start, end int32) span {
	chars := r.text.Chars
	runEnd := end
	for runEnd < r.length() && (chars[runEnd] == '*' || segment.IsDigit(chars[runEnd]) && chars[runEnd-1] <= '9' &&
		(!r.gapBefore(runEnd) || r.groupsPhone(start, end, runEnd))) && (runEnd > end || chars[runEnd] == '*' || r.gapBefore(runEnd)) {
		runEnd++
	}
	switch length := runEnd - start; {
	case length > mobileDigits && length <= mobileDigits+4 && runEnd-mobileDigits < end && chars[runEnd-mobileDigits] == '1' && chars[start] != '0':
		return span{runEnd - mobileDigits, runEnd} // typed straight after the room
	case length > longestLabel:
		return span{start, runEnd}
	}
	return span{-1, -1}
}

// groupsPhone reports whether a gap at `at` parts the groups of a phone number
// that opens with Chars[start:end], as in 025-88886666 and 138 0000 0000.
func (r *reading) groupsPhone(start, end, at int32) bool {
	chars, digits := r.text.Chars, int32(0)
	for next := at; next < r.length() && segment.IsDigit(chars[next]) && (next == at || !r.gapBefore(next)); next++ {
		digits++
	}
	if chars[start] == '0' {
		return at == end && end-start > 2 && digits >= 7 && digits <= 8
	}
	return end-start == 3 && chars[start] == '1' && chars[start+1] >= '3' && digits == 4 && at-start < mobileDigits
}
