package ids

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"
)

const (
	handsetLength = 14 // of an IMEI or a MEID without its check digit
	upperDigits   = "0123456789ABCDEF"
)

// appendHandset appends the 14 digits of an IMEI or a MEID. Android gives either in one field, so both types take both.
func appendHandset(dst []byte, value string, has classes, t Type) ([]byte, Reason) {
	start := len(dst)
	if has.only(digit) {
		dst = append(dst, value...)
	} else {
		if n := span(value, digit); n > handsetLength {
			if !hasLuhnDigit(value[:handsetLength+1], 10) {
				return dst, Malformed
			}
			value = value[:n] // the rest is debris
		}
		dst = appendWithout(dst, value, dash|blank)
		toUpper(dst[start:])
		has = classify(dst[start:])
		if end := start + handsetLength + 1; !has.only(hexDigit) && span(dst[start:], digit) == handsetLength+1 {
			dst, has = dst[:end], digit // debris after an IMEI in groups
		}
	}
	id := dst[start:]
	switch {
	case len(id) < handsetLength || !has.only(hexDigit):
		return dst, Malformed
	case !has.only(digit):
		// A MEID that is not also an IMEI starts at 97 or above. Among IMEIs, other hex is more likely a typing error.
		if len(id) > handsetLength+1 || t == IMEI && string(id[:2]) < "97" {
			return dst, Malformed
		}
		if len(id) > handsetLength && !hasLuhnDigit(id, 16) {
			return dst, Checksum
		}
	case len(id) == handsetLength+1:
		if string(id[6:]) == "000000000" { // 8.61234E+14, written out again
			return dst, Rounded
		}
		if !hasLuhnDigit(id, 10) {
			return dst, Checksum
		}
	case len(id) > handsetLength+2:
		if maker, serial, ok := decimalMEID(id, t); ok {
			return fmt.Appendf(dst[:start], "%08X%06X", maker, serial), Valid
		}
		if !startsWithIMEI(id) {
			return dst, Malformed
		}
	}
	return dst[:start+handsetLength], Valid
}

// decimalMEID reads 10 digits of maker, 8 of serial number, and perhaps a check digit.
func decimalMEID(id []byte, t Type) (maker, serial int64, ok bool) {
	if len(id) != 18 && (len(id) != 19 || !hasLuhnDigit(id, 10)) {
		return 0, 0, false
	}
	const firstMaker = 0x97000000
	maker, serial = decimal(id[:10]), decimal(id[10:18])
	if t == IMEI && (maker < firstMaker || startsWithIMEI(id)) {
		return 0, 0, false
	}
	return maker, serial, maker <= math.MaxUint32 && serial < 1<<24
}

// startsWithIMEI reports whether a longer number is an IMEI and debris. One number in ten passes Luhn by chance,
// and strangers' SIM cards and resident IDs share their first 14 digits, so it must also start as today's IMEIs do.
func startsWithIMEI(id []byte) bool {
	switch string(id[:2]) {
	case "01", "35", "86", "99":
		return hasLuhnDigit(id[:handsetLength+1], 10) && (len(id) != residentLength || checkResidentID(id) != Valid)
	}
	return false
}

func hasLuhnDigit[S chars](id S, base int) bool {
	last := len(id) - 1
	return luhnDigit(id[:last], base) == id[last]
}

// luhnDigit returns the check digit of an even number of digits, in capitals where they are hex.
func luhnDigit[S chars](body S, base int) byte {
	sum := 0
	for i := 1; i < len(body); i += 2 {
		doubled := 2 * hexValue(body[i])
		doubled -= (base - 1) & ((base - 1 - doubled) >> 8) // adds the digits of a large one, with no branch to guess
		sum += hexValue(body[i-1]) + doubled
	}
	return upperDigits[(base-sum%base)%base]
}

func hexValue(b byte) int { return int(b&0xf + 9*(b>>6)) }

// appendHex appends hex digits and dashes in lower case, which one bit makes of them all.
func appendHex(dst []byte, value string) []byte {
	dst = append(dst, value...)
	added := dst[len(dst)-len(value):]
	for ; len(added) >= 8; added = added[8:] {
		binary.LittleEndian.PutUint64(added, binary.LittleEndian.Uint64(added)|0x2020202020202020)
	}
	toLower(added)
	return dst
}

func appendUUID(dst []byte, value string, has classes) ([]byte, Reason) {
	if len(value) > 2 && value[0] == '{' && value[len(value)-1] == '}' {
		value = value[1 : len(value)-1]
		has = classify(value)
	}
	switch {
	case len(value) == 36 && has.only(hexDigit|dash) && strings.Count(value, "-") == 4 &&
		value[8] == '-' && value[13] == '-' && value[18] == '-' && value[23] == '-':
		return appendHex(dst, value), Valid
	case len(value) == 32 && has.only(hexDigit):
		for _, group := range [...]string{value[:8], value[8:12], value[12:16], value[16:20]} {
			dst = append(appendHex(dst, group), '-')
		}
		return appendHex(dst, value[20:]), Valid
	}
	return dst, Malformed
}

func appendOAID(dst []byte, value string, has classes) ([]byte, Reason) {
	if has.only(hexDigit) && (len(value) == 16 || len(value) == 64) {
		return appendHex(dst, value), Valid
	}
	return appendUUID(dst, value, has)
}

// appendAndroidID restores the leading zeros that Android drops from its 64-bit number.
func appendAndroidID(dst []byte, value string, has classes) ([]byte, Reason) {
	const zeros = "0000000000000000"
	if len(value) > len(zeros) || !has.only(hexDigit) {
		return dst, Malformed
	}
	return appendHex(append(dst, zeros[len(value):]...), value), Valid
}

func appendMAC(dst []byte, value string, has classes) ([]byte, Reason) {
	const length, multicast, local = 12, 1, 2
	// A time, such as 2027-01-02 11:04, is six pairs too, but has separators of several kinds.
	if has&(letterX|otherLetter|nonASCII) != 0 || bits.OnesCount16(uint16(has&^hexDigit)) > 1 {
		return dst, Malformed
	}
	var buffer [length]byte
	digits, groups := buffer[:0], 0
	// Some tools print the octet 0a as a.
	short := strings.Count(value, ":") == 5 || strings.Count(value, "-") == 5
	for value != "" {
		n := span(value, hexDigit)
		if n == 1 && short {
			digits = append(digits, '0')
		} else if n%2 == 1 {
			return dst, Malformed
		}
		digits = append(digits, value[:n]...)
		value = value[n:]
		value = value[span(value, ^hexDigit):]
		if groups++; groups > length/2 {
			return dst, Malformed
		}
	}
	if len(digits) != length {
		return dst, Malformed
	}
	toLower(digits)
	start := len(dst)
	for i := 0; i < length; i += 2 {
		dst = append(dst, digits[i], digits[i+1], ':')
	}
	dst = dst[:len(dst)-1]
	switch flags := hexValue(digits[1]); {
	case flags&(multicast|local) == 0:
		return dst, Valid
	case MAC.junk().has(dst[start:]):
		return dst, Placeholder
	case flags&multicast != 0:
		return dst, Malformed
	}
	return dst, Randomised
}
