package identity

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/guiyi/guiyi/internal/flat"
)

// keyIndex lists the rows that share each key of one strategy. A key is a
// value's number, or numbers a combination of values.
type keyIndex struct {
	Strategy
	nodes  []*nodeTable
	pins   [][]uint32 // for each of nodes, the numbers that it is pinned to, or nil
	tuples dictionary // of a combination's numbers, four bytes each
	// columns has a column for each way to choose one column of each node.
	columns   [][]uint32
	standings []standing
	// postings has live rows only, by time where there is a MaxGap. A merge with
	// no gap, conflict or earlier rows does without it.
	postings func() *postings
	// crowded has the rows of each key that has enough of them to be quarantined.
	crowded map[uint32][]uint32
}

// isSingle reports whether the keys are simply the numbers of one node's values.
func (k *keyIndex) isSingle() bool { return len(k.Match) == 1 && k.Match[0].Text == "" }

func (k *keyIndex) build(r *rules) {
	k.pins = make([][]uint32, len(k.nodes))
	for i, n := range k.nodes {
		k.MaxGap = stricter(k.MaxGap, n.MaxGap)
		if pin, err := n.clean(k.Match[i].Text); err == nil {
			k.pins[i] = n.appendNumbers([]uint32{}, pin)
		}
	}
	if k.isSingle() {
		k.columns, k.standings = k.nodes[0].columns, r.standings[k.nodes[0]]
	} else {
		k.combine(r.g.Rows(), nil)
		k.standings = make([]standing, k.tuples.size())
	}
	k.findCrowded(r.live)
	k.postings = sync.OnceValue(func() *postings {
		p := newPostings(len(k.standings), r.live, k.columns...)
		if k.MaxGap > 0 {
			for key := range p.size() {
				slices.SortFunc(p.of(key), func(a, b uint32) int { return cmp.Compare(r.g.time[a], r.g.time[b]) })
			}
		}
		return &p
	})
}

// size is one more than the highest key.
func (k *keyIndex) size() uint32 { return uint32(len(k.standings)) }

func (k *keyIndex) of(key uint32) []uint32 { return k.postings().of(key) }

func (k *keyIndex) findCrowded(live int) {
	// Counts of one byte stay in the cache.
	counts, enough := make([]uint8, k.size()), uint8(min(k.maxLinks()+1, 255))
	for _, column := range k.columns {
		for _, key := range column[:live] {
			counts[key] += uint8(bit(counts[key] < enough) & bit(key != 0))
		}
	}
	k.crowded = map[uint32][]uint32{}
	if !slices.Contains(counts, enough) {
		return
	}
	for _, column := range k.columns {
		for row, key := range column[:live] {
			if counts[key] == enough {
				k.crowded[key] = append(k.crowded[key], uint32(row))
			}
		}
	}
}

func (k *keyIndex) accepts(part int, number uint32) bool {
	return number != 0 && (k.pins[part] == nil || slices.Contains(k.pins[part], number))
}

// combine adds a column of keys for each way to complete the chosen columns.
func (k *keyIndex) combine(count int, chosen [][]uint32) {
	if len(chosen) < len(k.nodes) {
		for _, column := range k.nodes[len(chosen)].columns {
			k.combine(count, append(chosen, column))
		}
		return
	}
	keys, size := flat.Make[uint32](count), 4*len(chosen)
	var texts pending
	tuples := make([]byte, 0, size*pendingBatch)
nextRow:
	for row := range count {
		for part, column := range chosen {
			if !k.accepts(part, column[row]) {
				continue nextRow
			}
		}
		for _, column := range chosen {
			tuples = binary.LittleEndian.AppendUint32(tuples, column[row])
		}
		if texts.add(asString(tuples[len(tuples)-size:]), row); len(tuples) == cap(tuples) {
			texts.flush(&k.tuples, keys)
			tuples = tuples[:0]
		}
	}
	texts.flush(&k.tuples, keys)
	k.columns = append(k.columns, keys)
}

// number returns the value that a key has for one of the strategy's nodes.
func (k *keyIndex) number(key uint32, part int) uint32 {
	if k.isSingle() {
		return key
	}
	return binary.LittleEndian.Uint32(k.tuples.bytes[k.tuples.ends[key-1]+4*uint64(part):])
}

func (k *keyIndex) values(key uint32) []Value {
	values := make([]Value, len(k.nodes))
	for part, n := range k.nodes {
		values[part] = n.value(k.number(key, part))
	}
	return values
}

func (k *keyIndex) gapSeconds() int64 { return int64(k.MaxGap / time.Second) }

// periods cuts a key's rows wherever the key went unseen for longer than
// MaxGap. Rows with no time go along only if that leaves one period.
func (k *keyIndex) periods(key uint32, times []int64) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		rows := k.of(key)
		rows = rows[firstFrom(rows, noTime, times):]
		timed := firstFrom(rows, noTime+1, times)
		start := 0
		for i := timed + 1; i < len(rows); i++ {
			if times[rows[i]]-times[rows[i-1]] <= k.gapSeconds() {
				continue
			}
			if start < timed && !yield(rows[:timed]) || !yield(rows[max(start, timed):i]) {
				return
			}
			start = i
		}
		yield(rows[start:])
	}
}

// groups yields each set of two or more rows that the strategy would join.
func (k *keyIndex) groups(times []int64) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		for key := range k.size() {
			switch rows := k.of(key); {
			case len(rows) < 2 || k.standings[key].isBarred():
			case k.MaxGap == 0:
				if !yield(rows) {
					return
				}
			default:
				for period := range k.periods(key, times) {
					if len(period) > 1 && !yield(period) {
						return
					}
				}
			}
		}
	}
}

// near returns the rows of a key that a row of this time would join directly.
func (k *keyIndex) near(key uint32, when int64, times []int64) []uint32 {
	rows := k.of(key)
	switch {
	case k.standings[key].isBarred() || len(rows) == 0 || k.MaxGap > 0 && when == badTime:
		return nil
	case k.MaxGap == 0:
		return rows
	case when == noTime || times[rows[len(rows)-1]] <= noTime:
		return rows[firstFrom(rows, noTime, times):]
	}
	rows = rows[firstFrom(rows, max(when-k.gapSeconds(), noTime+1), times):]
	return rows[:firstFrom(rows, when+k.gapSeconds()+1, times)]
}

// firstFrom returns how many of the rows, which are in the order of time, come before when.
func firstFrom(rows []uint32, when int64, times []int64) int {
	at, _ := slices.BinarySearchFunc(rows, when, func(row uint32, t int64) int { return cmp.Compare(times[row], t) })
	return at
}
