package identity

import (
	"cmp"
	"slices"
	"sort"

	"github.com/guiyi/guiyi/internal/flat"
)

// several is the owner of rows that have more than one.
const several = 1<<32 - 1

// soleOwner returns what all the rows have in owners, or several; 0 for no rows.
func soleOwner(rows, owners []uint32) (owner uint32) {
	for i, row := range rows {
		if i > 0 && owners[row] != owner {
			return several
		}
		owner = owners[row]
	}
	return owner
}

// ownership says whose the rows near a key are, without reading a long list each time.
type ownership struct {
	*keyIndex
	times  []int64
	owners []uint32 // of each row
	ofKey  []uint32
	// byOwner has the rows of each key that has many rows and several owners,
	// by owner and then by time.
	byOwner map[uint32][]uint32
}

// fewRows are read faster than they are searched.
const fewRows = 32

func (k *keyIndex) ownedBy(owners []uint32, times []int64) *ownership {
	o := &ownership{k, times, owners, flat.Make[uint32](int(k.size())), map[uint32][]uint32{}}
	for key := range k.size() {
		rows := k.near(key, noTime, times)
		if o.ofKey[key] = soleOwner(rows, owners); o.ofKey[key] == several && len(rows) > fewRows {
			o.byOwner[key] = slices.SortedFunc(slices.Values(rows), func(a, b uint32) int {
				return cmp.Or(cmp.Compare(owners[a], owners[b]), cmp.Compare(times[a], times[b]))
			})
		}
	}
	return o
}

// owner returns the soleOwner of the rows near a key.
func (o *ownership) owner(key uint32, when int64) uint32 {
	if o.MaxGap == 0 {
		return o.ofKey[key]
	}
	switch rows := o.near(key, when, o.times); {
	case len(rows) == 0:
		return 0
	case o.ofKey[key] != several:
		return o.ofKey[key]
	case o.count(key, rows, o.owners[rows[0]]) == len(rows):
		return o.owners[rows[0]]
	}
	return several
}

// count returns how many rows an owner has among those that near gave for a key of several owners.
func (o *ownership) count(key uint32, near []uint32, owner uint32) (count int) {
	if len(near) <= fewRows {
		for _, row := range near {
			count += int(bit(o.owners[row] == owner))
		}
		return count
	}
	rows := o.byOwner[key]
	from := func(owner uint32) int {
		return sort.Search(len(rows), func(i int) bool { return o.owners[rows[i]] >= owner })
	}
	if rows = rows[from(owner):from(owner+1)]; o.MaxGap == 0 {
		return len(rows)
	}
	return firstFrom(rows, o.times[near[len(near)-1]]+1, o.times) - firstFrom(rows, o.times[near[0]], o.times)
}
