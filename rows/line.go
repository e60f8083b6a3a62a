package rows

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// AppendSplit adds line as one row, cut at each separator, which must not be
// zero. If that does not make exactly Width cells it adds nothing and returns
// false.
func (b *Batch) AppendSplit(line []byte, separator byte) bool {
	const (
		block  = 64
		ones   = 0x0101010101010101
		low7   = 0x7f * ones
		gather = 0x0102040810204080 // moves the lowest bit of each byte into the top byte
	)
	start, first := len(b.data), len(b.ends)
	data := append(slices.Grow(b.data, len(line)+block), line...)
	ends := slices.Grow(b.ends, b.width)[:first+b.width]
	cell, last := first, len(ends)-1
	pattern := uint64(separator) * ones

	// A bit for each separator in 64 bytes costs one unpredictable branch a
	// block, where a search for each would cost one a cell.
	for at := start; at < len(data); at += block {
		var found uint64
		words := (*[block]byte)(data[at : at+block])
		for i := 0; i < block; i += 8 {
			x := binary.LittleEndian.Uint64(words[i:]) ^ pattern
			zeros := ^(x&low7 + low7 | x | low7)
			found = found>>8 | zeros>>7*gather&(0xff<<56)
		}
		if left := len(data) - at; left < block {
			found &= 1<<left - 1
		}
		if cell+bits.OnesCount64(found) > last {
			return false
		}
		for ; found != 0; found &= found - 1 {
			i := at + bits.TrailingZeros64(found)
			data[i] = '\t'
			ends[cell] = uint32(i + 1)
			cell++
		}
	}
	if cell != last {
		return false
	}
	data = append(data, '\t')
	ends[last] = uint32(len(data))
	b.data, b.ends = data, ends
	return true
}

// Join appends a row's cells to dst with separator after each, nothing quoted.
func (b *Batch) Join(dst []byte, row int, separator byte) []byte {
	ends := b.ends[row*b.width : (row+1)*b.width+1]
	start := ends[0] & offsetMask
	shift := len(dst) - int(start) - 1
	dst = append(dst, b.data[start:ends[b.width]&offsetMask]...)
	if separator != '\t' {
		for _, end := range ends[1:] {
			dst[shift+int(end&offsetMask)] = separator
		}
	}
	return dst
}
