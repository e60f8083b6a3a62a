package identity

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/guiyi/guiyi/rows"
)

// Lookup attaches new rows to a graph's identities, by the graph's own
// strategies and decisions. It is safe for concurrent use.
type Lookup struct {
	*rules
	nodes      []lookupNode
	strategies []lookupStrategy
	idle       sync.Pool // of *lookupScratch
}

// lookupNode is a node that both the graph and the new rows have.
type lookupNode struct {
	*nodeTable
	first, width int // among the cleaned columns
	forgotten    *tombstones
	// heldBy lists each identity's values in order, if the node has a limit.
	heldBy postings
}

type lookupStrategy struct {
	*ownership
	parts []int // positions in Lookup.nodes
}

type lookupScratch struct {
	numbers [][]uint32 // the row's values of each node
	unknown []int      // how many more it has, which the graph has not
	keys    []uint32
	tuple   []byte
	shared  []sharedKey
}

// sharedKey is one whose rows have several owners.
type sharedKey struct {
	*ownership
	key uint32
}

// NewLookup prepares for rows that are cleaned as config says. Only its nodes count.
func (g *Graph) NewLookup(config Config) (*Lookup, error) {
	l := &Lookup{rules: g.rules()}
	first := ExistingColumn
	for _, node := range append([]Node{existingNode}, config.Nodes...) {
		switch n := g.node(node.Name); {
		case n == nil:
		case n.Type != node.Type:
			return nil, fmt.Errorf("the store holds the node %s as %s, not as %s: use that type", n.Name, n.Type, node.Type)
		default:
			l.nodes = append(l.nodes, lookupNode{n, first, node.Columns, g.tombstones(n.Node), l.holdings(n)})
		}
		first += node.Columns
	}
	for _, k := range l.indexes {
		var parts []int
		for _, n := range k.nodes {
			parts = append(parts, slices.IndexFunc(l.nodes, func(other lookupNode) bool { return other.nodeTable == n }))
		}
		if !slices.Contains(parts, -1) {
			l.strategies = append(l.strategies, lookupStrategy{k.ownedBy(g.identity, g.time), parts})
		}
	}
	if len(l.strategies) == 0 && len(l.indexes) > 0 {
		return nil, fmt.Errorf("no row could be found, as the job has the nodes of none of the store's strategies, such as %s: name the nodes as the store does", l.indexes[len(l.indexes)-1].Name)
	}
	return l, nil
}

func (l *Lookup) holdings(n *nodeTable) postings {
	if n.Limit == 0 {
		return postings{}
	}
	var serials, numbers []uint32
	lastHeld, rowsOf := make([]uint32, l.g.ids.size()), n.postings()
	for number := range rowsOf.size() {
		for _, row := range rowsOf.of(number) {
			if serial := l.g.identity[row]; lastHeld[serial] != number && l.standings[n][number] != blocked {
				lastHeld[serial], serials, numbers = number, append(serials, serial), append(numbers, number)
			}
		}
	}
	held := newPostings(l.g.ids.size(), len(serials), serials)
	held.rows = pick(numbers, held.rows)
	return held
}

// Attach appends a cleaned row's one_id and suspect_id to results. The one_id
// is NULL if the row's identifiers are unknown, belong to different people, or
// would break a limit. The suspect_id may be known even so.
func (l *Lookup) Attach(cleaned, results *rows.Batch, row int) (found bool) {
	s, _ := l.idle.Get().(*lookupScratch)
	if s == nil {
		s = &lookupScratch{numbers: make([][]uint32, len(l.nodes)), unknown: make([]int, len(l.nodes))}
	}
	defer l.idle.Put(s)
	l.read(s, cleaned, row)
	when := int64(noTime)
	if cell := cleaned.Cell(row, TimeColumn); cell != "" {
		when = parseTime(cell)
	}

	ids := &l.g.ids
	serial, suspect := uint32(0), uint32(0)
	if id := cleaned.Cell(row, ExistingColumn); id != "" {
		serial = ids.current(ids.find(id))
		suspect = ids.suspectOf(serial)
	}
	s.shared = s.shared[:0]
	for _, strategy := range l.strategies {
		s.keys = s.keys[:0]
		strategy.findKeys(s, 0)
		for _, key := range s.keys {
			switch owner := strategy.owner(key, when); {
			case owner == 0:
			case owner != several:
				if suspect = agree(suspect, ids.suspectOf(owner)); !strategy.Suspect {
					serial = agree(serial, owner)
				}
			case !strategy.Suspect:
				s.shared = append(s.shared, sharedKey{strategy.ownership, key})
			}
		}
	}
	isAbsentFrom := func(k sharedKey) bool { return k.count(k.key, k.near(k.key, when, k.times), serial) == 0 }
	switch {
	case serial != 0 && serial != several && !slices.ContainsFunc(s.shared, isAbsentFrom) && l.fits(s, serial):
		suspect = ids.suspectOf(serial)
	case serial != 0 && serial != several || suspect == several:
		serial, suspect = 0, 0
	default:
		serial = 0
	}
	ids.appendIDs(results, serial, suspect)
	return serial != 0
}

// agree returns the owner that both stand for, or several.
func agree(soFar, next uint32) uint32 {
	if soFar == 0 || soFar == next {
		return next
	}
	return several
}

func (l *Lookup) read(s *lookupScratch, cleaned *rows.Batch, row int) {
	for i, n := range l.nodes {
		s.numbers[i], s.unknown[i] = s.numbers[i][:0], 0
		for c := range n.width {
			cell, known := cleaned.Cell(row, n.first+c), len(s.numbers[i])
			if cell == "" || repeats(cleaned, row, n.first, c) {
				continue
			}
			if s.numbers[i] = n.appendNumbers(s.numbers[i], cell); len(s.numbers[i]) == known && !n.forgotten.cover(cell) {
				s.unknown[i]++
			}
		}
	}
}

// findKeys adds the known keys that the row's values make from this part on.
func (k lookupStrategy) findKeys(s *lookupScratch, part int) {
	switch {
	case k.isSingle():
		s.keys = append(s.keys, s.numbers[k.parts[0]]...)
	case part == len(k.parts):
		s.keys = append(s.keys, k.tuples.find(asString(s.tuple)))
	default:
		for _, number := range s.numbers[k.parts[part]] {
			s.tuple = binary.LittleEndian.AppendUint32(s.tuple[:4*part], number)
			k.findKeys(s, part+1)
		}
	}
}

// fits reports whether the identity stays within its limits with the row's values.
func (l *Lookup) fits(s *lookupScratch, serial uint32) bool {
	for i, n := range l.nodes {
		if n.Limit == 0 {
			continue
		}
		held, more := n.heldBy.of(serial), s.unknown[i]
		for _, number := range s.numbers[i] {
			if _, isHeld := slices.BinarySearch(held, number); !isHeld && l.standings[n.nodeTable][number] != blocked {
				more++
			}
		}
		if more > 0 && len(held)+more > n.Limit {
			return false
		}
	}
	return true
}
