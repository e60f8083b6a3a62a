package org

import (
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/guiyi/guiyi/internal/snapshot"
)

// keyKind says what a key of a table spells.
type keyKind uint64

const (
	idKey keyKind = iota
	codeKey
	nameKey
	formerKey
	aliasKey
	stemKey // a name less its legal form
	pairKey // two characters that a short name may have side by side
	soundKey
)

func bytesOf(chars []char) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(chars))), 2*len(chars))
}

func (k keyKind) of(chars ...char) uint64 { return k.ofHash(xxh3.Hash(bytesOf(chars))) }

func (k keyKind) ofHash(hash uint64) uint64 { return hash + uint64(k)*0x9e37_79b9_7f4a_7c15 }

// table lists the rows that have each key. A key is a 64-bit hash.
type table struct {
	starts []uint32 // bucket b is items[starts[b]:starts[b+1]]
	items  []item
}

type item struct {
	check uint32 // the low half of the key; the high half chose the bucket
	row   uint32
	// letters, for a key of many rows, rules most of them out without a look at
	// their names. For any other key it is the whole key.
	letters uint64
}

type keyedItem struct {
	key uint64
	item
}

func (t *table) bucketOf(key uint64) uint64 { return key >> 32 * uint64(len(t.starts)-1) >> 32 }

// bucket returns the items of a key, among others.
func (t *table) bucket(key uint64) []item {
	b := t.bucketOf(key)
	return t.items[t.starts[b]:t.starts[b+1]]
}

func (t *table) isSound(rows int) bool {
	var highest uint32
	for i := range t.items {
		highest = max(highest, t.items[i].row)
	}
	return len(t.starts) > 1 && snapshot.Divides(t.starts, len(t.items)) && (len(t.items) == 0 || int(highest) < rows)
}

// newTable keeps the order of each key's items.
func newTable(parts [][]keyedItem) (t table) {
	count := 0
	for _, part := range parts {
		count += len(part)
	}
	starts := make([]uint32, count/2+3)
	t.starts, t.items = starts[:len(starts)-1], make([]item, count)
	for _, part := range parts {
		for _, keyed := range part {
			starts[t.bucketOf(keyed.key)+2]++
		}
	}
	for b := 2; b < len(starts); b++ {
		starts[b] += starts[b-1]
	}
	for _, part := range parts {
		for _, keyed := range part {
			next := &starts[t.bucketOf(keyed.key)+1]
			keyed.check = uint32(keyed.key)
			t.items[*next] = keyed.item
			*next++
		}
	}
	return t
}

// appendRows appends the rows that have a whole spelling, each once.
func (t *table) appendRows(rows []uint32, key uint64) []uint32 {
	first := len(rows)
	for _, it := range t.bucket(key) {
		if it.letters == key && (len(rows) == first || rows[len(rows)-1] != it.row) {
			rows = append(rows, it.row)
		}
	}
	return rows
}

// firstRow returns the first of the rows that appendRows would give.
func (t *table) firstRow(key uint64) (row uint32, ok bool) {
	for _, it := range t.bucket(key) {
		if it.letters == key {
			return it.row, true
		}
	}
	return 0, false
}

// lettersOf has a bit for each character.
func lettersOf(chars []char) (letters uint64) {
	for _, c := range chars {
		letters |= 1 << (uint32(c) * 0x9e37_79b1 >> 26)
	}
	return letters
}
