package address

import (
	"math/bits"

	"github.com/guiyi/guiyi/segment"
)

// key tells a place from its siblings. A name's key is its hash with the top
// bit set. A numbered part's is its label, then its counter in the low byte,
// so that sorted siblings with one label lie together.
type key uint64

const (
	nameBit     key = 1 << 63
	counterBits     = 8
)

func (k key) isName() bool { return k&nameBit != 0 }

func (k key) label() label { return label(k >> counterBits) }

func (k key) counter() counter {
	if k.isName() {
		return noCounter
	}
	return counter(k)
}

// hint shortens a key and keeps its order.
func (k key) hint() uint16 {
	const firstName = 1 << 15
	if k.isName() {
		return uint16(k >> 48)
	}
	return uint16(min(k.label(), firstName-1))
}

func numberKey(l label, c counter) key { return key(l)<<counterBits | key(c) }

func nameKey(chars []segment.Char) key {
	hash := uint64(len(chars))
	for _, c := range chars {
		hash = mix(hash, uint64(c))
	}
	return key(hash) | nameBit
}

// mix folds a value into a hash. Every place_id depends on it.
func mix(hash, value uint64) uint64 {
	high, low := bits.Mul64(hash^value^0xD6E8FEB86659FD93, 0x9E3779B97F4A7C15)
	return high ^ low
}

// label is a number's value, or above firstLetterLabel one or two characters: A, 甲, 东.
type label uint64

const (
	firstLetterLabel label = 1 << 40
	noLabel          label = 1 << 50
)

func (l label) isNumber() bool { return l < firstLetterLabel }

func labelOf(chars []segment.Char) label {
	var value label
	if !segment.IsDigit(chars[0]) {
		for _, c := range chars {
			value = value<<16 | label(c)
		}
		return firstLetterLabel | value
	}
	for _, c := range chars {
		value = value*10 + label(c-'0')
	}
	return value
}
