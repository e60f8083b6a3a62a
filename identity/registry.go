package identity

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"github.com/guiyi/guiyi/internal/flat"
)

// registry holds every ID that was ever given out, by serial number. Serials
// start at 1 and only grow, so that none is reused.
type registry struct {
	// fate is the serial itself while the ID is live, the one that it was
	// merged into, or 0 once it has no rows.
	fate []uint32
	// suspect is the oldest serial of a live ID's suspect group.
	suspect []uint32
	// adopted is a number in names, or 0 for an ID that is spelled from its serial.
	adopted  []uint32
	names    dictionary
	serialOf []uint32 // of each of names
}

const (
	mintedPrefix = "G"
	mintedDigits = 10
	mintedLength = len(mintedPrefix) + mintedDigits
	// skipped, in adopted, marks a serial whose spelling an adopted ID had taken.
	skipped = 1<<32 - 1
)

// size is one more than the highest serial.
func (r *registry) size() int { return max(len(r.fate), 1) }

func (r *registry) suspectOf(serial uint32) uint32 {
	if serial == 0 {
		return 0
	}
	return r.suspect[serial]
}

// spell returns an ID in memory that belongs to buffer or to the registry.
func (r *registry) spell(buffer *[mintedLength]byte, serial uint32) string {
	if serial == 0 {
		return ""
	}
	if len(r.names.ends) > 0 && r.adopted[serial] != 0 && r.adopted[serial] != skipped {
		return r.names.text(r.adopted[serial])
	}
	copy(buffer[:], mintedPrefix)
	// Two halves, so that their divisions overlap.
	const half = mintedDigits / 2
	high, low := serial/100_000, serial%100_000
	for at := mintedLength - 1; at >= mintedLength-half; at, high, low = at-1, high/10, low/10 {
		buffer[at-half], buffer[at] = '0'+byte(high%10), '0'+byte(low%10)
	}
	return asString(buffer[:])
}

func (r *registry) name(serial uint32) string {
	var buffer [mintedLength]byte
	return strings.Clone(r.spell(&buffer, serial))
}

// find returns the serial of an ID, live or not, or 0.
func (r *registry) find(id string) uint32 {
	if number := r.names.find(id); number != 0 {
		return r.serialOf[number]
	}
	digits, found := strings.CutPrefix(id, mintedPrefix)
	if !found || len(id) != mintedLength {
		return 0
	}
	serial, err := strconv.ParseUint(digits, 10, 32)
	if err != nil || serial >= uint64(len(r.fate)) || r.adopted[serial] != 0 {
		return 0
	}
	return uint32(serial)
}

// current follows merges to the live serial, or to 0.
func (r *registry) current(serial uint32) uint32 {
	for serial != 0 && r.fate[serial] != serial {
		serial = r.fate[serial]
	}
	return serial
}

func (r *registry) reserve(serials int) {
	serials++ // serial 0 may be missing
	r.fate, r.suspect, r.adopted = flat.Grow(r.fate, serials), flat.Grow(r.suspect, serials), flat.Grow(r.adopted, serials)
}

// next adds a serial that has no rows yet.
func (r *registry) next() uint32 {
	serial := r.size()
	if serial >= min(cap(r.fate), cap(r.suspect), cap(r.adopted)) {
		r.reserve(1)
	}
	r.fate, r.suspect, r.adopted = r.fate[:serial+1], r.suspect[:serial+1], r.adopted[:serial+1]
	return uint32(serial)
}

func (r *registry) mint() uint32 {
	var buffer [mintedLength]byte
	for {
		serial := r.next()
		if len(r.names.ends) == 0 || r.names.find(r.spell(&buffer, serial)) == 0 {
			return serial
		}
		r.adopted[serial] = skipped
	}
}

func (r *registry) adopt(id string) uint32 {
	serial, number := r.next(), r.names.add(id)
	r.serialOf = flat.Extend(r.serialOf, int(number)+1)
	r.adopted[serial], r.serialOf[number] = number, serial
	return serial
}

// compareAge puts the older ID first. Adopted IDs were in use before any of ours.
func (r *registry) compareAge(a, b uint32) int {
	if aIsAdopted := r.adopted[a] != 0; aIsAdopted != (r.adopted[b] != 0) {
		if aIsAdopted {
			return -1
		}
		return 1
	}
	return cmp.Compare(a, b)
}

func (r *registry) clone() registry {
	return registry{flat.Clone(r.fate), flat.Clone(r.suspect), flat.Clone(r.adopted), r.names.clone(), flat.Clone(r.serialOf)}
}

// Identity is an ID that was once given out.
type Identity struct {
	ID string `json:"id"`
	// Current is ID while that is live, the survivor after a merge, and empty
	// once the identity has no rows.
	Current string `json:"current"`
}

// Identities returns every ID that was ever given out, in that order.
func (g *Graph) Identities() iter.Seq[Identity] {
	return func(yield func(Identity) bool) {
		for serial := uint32(1); int(serial) < g.ids.size(); serial++ {
			if g.ids.adopted[serial] != skipped && !yield(Identity{g.ids.name(serial), g.ids.name(g.ids.current(serial))}) {
				return
			}
		}
	}
}
