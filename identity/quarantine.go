package identity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/internal/flat"
)

// Quarantine is a value, or a combination of values, that joins nothing because
// too many different other IDs occur with it.
type Quarantine struct {
	Strategy string  `json:"strategy"`
	Values   []Value `json:"values"`
	// Rows have the values.
	Rows int `json:"rows"`
	// Others is the most different IDs of one other kind in those rows.
	Others int `json:"others"`
}

// devicesPerLink is how many times MaxLinks one person may have of weaker IDs,
// such as cookies, where something else shows that the rows belong together.
const devicesPerLink = 10

// witness is another kind of ID, by which a key is judged.
type witness struct {
	columns   [][]uint32
	standings []standing
	// isDecisive says that many of these are many people, whatever else the rows share.
	isDecisive bool
}

// judgeKeys quarantines keys. Single values come first, since a combination
// is barred along with any value in it.
func (r *rules) judgeKeys() {
	var singles, combinations []*keyIndex
	for _, k := range r.indexes {
		if k.isSingle() {
			singles = append(singles, k)
		} else {
			combinations = append(combinations, k)
		}
	}
	r.judgeTogether(singles)
	for _, k := range combinations {
		for key := uint32(1); key < k.size(); key++ {
			for part, n := range k.nodes {
				if k.pins[part] == nil || r.standings[n][k.number(key, part)] == blocked {
					k.standings[key] = max(k.standings[key], r.standings[n][k.number(key, part)])
				}
			}
		}
	}
	r.judgeTogether(combinations)
	slices.SortFunc(r.quarantine, func(a, b Quarantine) int {
		return cmp.Or(b.Rows-a.Rows, strings.Compare(a.Strategy, b.Strategy),
			slices.CompareFunc(a.Values, b.Values, func(a, b Value) int { return strings.Compare(a.Text, b.Text) }))
	})
}

// judgeTogether bars the plain cases first, so that they cannot vouch for the
// rest. Within each round no verdict depends on another.
func (r *rules) judgeTogether(indexes []*keyIndex) {
	type suspect struct {
		*keyIndex
		key       uint32
		others    int
		witnesses []witness
	}
	var plain, doubtful []suspect
	var counter idCounter
	for _, k := range indexes {
		witnesses, most := r.witnesses(k), k.maxLinks()
		for key, rows := range k.crowded {
			if len(rows) > most && k.standings[key] == usable {
				switch others, decisive := counter.countOthers(rows, witnesses); {
				case decisive > most || others > devicesPerLink*most:
					plain = append(plain, suspect{k, key, others, witnesses})
				case others > most:
					doubtful = append(doubtful, suspect{k, key, others, witnesses})
				}
			}
		}
	}
	bar := func(suspects []suspect) {
		for _, s := range suspects {
			if s.standings[s.key] == usable {
				s.standings[s.key] = quarantined
				r.quarantine = append(r.quarantine, Quarantine{s.Name, s.values(s.key), len(s.crowded[s.key]), s.others})
			}
		}
	}
	bar(plain)
	bar(slices.DeleteFunc(doubtful, func(s suspect) bool { return countUnrelated(s.crowded[s.key], s.witnesses) <= s.maxLinks() }))
}

func (k *keyIndex) maxLinks() int {
	most := 0
	for _, n := range k.nodes {
		most = max(most, n.MaxLinks)
	}
	return cmp.Or(most, DefaultMaxLinks)
}

// witnesses lists the keys of the other merging strategies, and the nodes that
// are IDs by their type.
func (r *rules) witnesses(of *keyIndex) (witnesses []witness) {
	covered, isStronger := slices.Clone(of.nodes), true
	for _, k := range r.indexes {
		if k == of {
			isStronger = false
		}
		if k.Suspect || isSubset(of.nodes, k.nodes) || isSubset(k.nodes, of.nodes) {
			continue
		}
		if k.isSingle() {
			covered = append(covered, k.nodes[0])
		}
		witnesses = append(witnesses, witness{k.columns, k.standings, isStronger || k.isSingle() && k.nodes[0].namesPerson()})
	}
	for _, n := range r.g.nodes {
		if (n.Type != ids.Text && n.Type != ids.Place || n.Limit > 0) && !slices.Contains(covered, n) {
			witnesses = append(witnesses, witness{n.columns, r.standings[n], n.namesPerson()})
		}
	}
	return witnesses
}

// namesPerson reports whether one person has only a few of these.
func (n Node) namesPerson() bool {
	return n.Limit > 0 || slices.Contains([]ids.Type{ids.Mobile, ids.Email, ids.ResidentID, ids.USCC}, n.Type)
}

// idCounter counts different IDs without sorting them or clearing anything.
type idCounter struct {
	lastSeen []uint32 // for each ID, the last count that had it
	counts   uint32
}

// countOthers returns the most different IDs that one witness has in the rows,
// and the same among the decisive witnesses.
func (c *idCounter) countOthers(rows []uint32, witnesses []witness) (most, decisive int) {
	for _, w := range witnesses {
		if possible := min(len(rows)*len(w.columns), len(w.standings)-1); possible <= decisive || possible <= most && !w.isDecisive {
			continue
		}
		count := c.count(rows, w)
		if most = max(most, count); w.isDecisive {
			decisive = max(decisive, count)
		}
	}
	return most, decisive
}

func (c *idCounter) count(rows []uint32, w witness) (count int) {
	if c.counts++; c.counts == 0 {
		*c = idCounter{counts: 1}
	}
	c.lastSeen = flat.Extend(c.lastSeen, len(w.standings))
	for _, column := range w.columns {
		for _, row := range rows {
			id := column[row]
			count += int(bit(id != 0) & bit(w.standings[id] != blocked) & bit(c.lastSeen[id] != c.counts))
			c.lastSeen[id] = c.counts
		}
	}
	return count
}

// countUnrelated returns how many groups the rows form by the witnesses alone.
// Rows that no witness knows do not count.
func countUnrelated(rows []uint32, witnesses []witness) (count int) {
	sets, isKnown := newForest(len(rows)), make([]bool, len(rows))
	for _, w := range witnesses {
		firstWith := map[uint32]uint32{}
		for _, column := range w.columns {
			for i, row := range rows {
				id := column[row]
				if id == 0 || w.standings[id].isBarred() {
					continue
				}
				isKnown[i] = true
				if first, isSeen := firstWith[id]; isSeen {
					sets.join(first, uint32(i))
				} else {
					firstWith[id] = uint32(i)
				}
			}
		}
	}
	for i, parent := range sets {
		if isKnown[i] && int(parent) == i {
			count++
		}
	}
	return count
}
