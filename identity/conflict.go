package identity

import (
	"cmp"
	"maps"
	"slices"
)

// marks is what a group holds that can keep it from another, sorted. A mark is
// a constraint's number, then in its low half a value's number, or the side of
// an unlink. The constraints are the limited nodes, then the unlinks.
type marks []uint64

const (
	leavingSide = 0
	stayingSide = 1
)

func newMark(constraint int, value uint32) uint64 { return uint64(constraint)<<32 | uint64(value) }

// conflict joins what can be joined of groups that cannot all be one.
type conflict struct {
	*rules
	sets    forest
	limited []*nodeTable
	sides   map[uint32]marks // of each row that an unlink names
	marks   map[uint32]marks // of each root
}

func newConflict(r *rules, sets forest, limited []*nodeTable) *conflict {
	c := &conflict{r, sets, limited, map[uint32]marks{}, map[uint32]marks{}}
	for i, u := range r.unlinks {
		for side, rows := range [...][]uint32{leavingSide: u.leaving, stayingSide: u.staying} {
			for _, row := range rows {
				c.sides[row] = append(c.sides[row], newMark(len(limited)+i, uint32(side)))
			}
		}
	}
	return c
}

// appendMarks appends those of one row, in no order.
func (c *conflict) appendMarks(all marks, row uint32) marks {
	for i, n := range c.limited {
		for _, column := range n.columns {
			if number := column[row]; number != 0 && c.standings[n][number] != blocked {
				all = append(all, newMark(i, number))
			}
		}
	}
	return append(all, c.sides[row]...)
}

func (all marks) inOrder() marks {
	slices.Sort(all)
	return slices.Compact(all)
}

func (c *conflict) marksOf(roots []uint32) (all marks) {
	for _, root := range roots {
		all = append(all, c.marks[root]...)
	}
	return all.inOrder()
}

// broken returns the first constraint that one group with these marks would break.
func (c *conflict) broken(all marks) (constraint int, isBroken bool) {
	count := 0
	for i, mark := range all {
		if count++; i == 0 || all[i-1]>>32 != mark>>32 {
			count = 1
		}
		limit := 1
		if constraint = int(mark >> 32); constraint < len(c.limited) {
			limit = c.limited[constraint].Limit
		}
		if count > limit {
			return constraint, true
		}
	}
	return 0, false
}

func (c *conflict) rootsOf(rows []uint32) []uint32 {
	roots := make([]uint32, len(rows))
	for i, row := range rows {
		roots[i] = c.sets.root(row)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

func (c *conflict) join(roots []uint32, all marks) {
	for _, root := range roots {
		delete(c.marks, root)
		c.sets.join(roots[0], root)
	}
	c.marks[c.sets.root(roots[0])] = all
}

// settle joins what it can of each set of rows, and returns how many it could
// not join whole.
func (c *conflict) settle(sets [][]uint32) (refused int) {
	parts := c.inFixedOrder(c.withoutLeavers(sets))
	for _, rows := range parts {
		c.joinEquals(c.rootsOf(rows))
	}
	torn := c.torn(parts)
	// Who could go with either side of an unlink stays.
	var staying, leaving [][]uint32
	for _, rows := range parts {
		if slices.ContainsFunc(c.marksOf(c.rootsOf(rows)), c.isLeaving) {
			leaving = append(leaving, rows)
		} else {
			staying = append(staying, rows)
		}
	}
	for _, rows := range append(staying, leaving...) {
		roots := slices.DeleteFunc(c.rootsOf(rows), func(root uint32) bool { return torn[root] })
		all := c.marksOf(roots)
		if _, isBroken := c.broken(all); !isBroken && len(roots) > 1 {
			c.join(roots, all)
		}
	}
	for _, rows := range sets {
		if len(c.rootsOf(rows)) > 1 {
			refused++
		}
	}
	return refused
}

func (c *conflict) isLeaving(mark uint64) bool {
	return int(mark>>32) >= len(c.limited) && uint32(mark) == leavingSide
}

// withoutLeavers splits a set that has both sides of an unlink: those who
// leave, and all the others.
func (c *conflict) withoutLeavers(sets [][]uint32) (parts [][]uint32) {
	if len(c.unlinks) == 0 {
		return sets
	}
	for _, rows := range sets {
		all := c.marksOf(c.rootsOf(rows))
		isOpposed := func(mark uint64) bool {
			_, hasStayer := slices.BinarySearch(all, mark|stayingSide)
			return c.isLeaving(mark) && hasStayer
		}
		var leaving, staying []uint32
		for _, row := range rows {
			if slices.ContainsFunc(c.marks[c.sets.root(row)], isOpposed) {
				leaving = append(leaving, row)
			} else {
				staying = append(staying, row)
			}
		}
		parts = append(parts, leaving, staying)
	}
	return parts
}

// inFixedOrder puts the sets with the most rows first, and otherwise goes by
// what the rows hold rather than by where they stood.
func (c *conflict) inFixedOrder(sets [][]uint32) [][]uint32 {
	sums := make([]uint64, len(sets))
	for i, rows := range sets {
		for _, row := range rows {
			sums[i] += c.g.hash[row]
		}
	}
	var ordered [][]uint32
	for _, item := range byHash(len(sets), func(i uint32) uint64 { return sums[i] }) {
		ordered = append(ordered, sets[uint32(item)])
	}
	slices.SortStableFunc(ordered, func(a, b []uint32) int { return cmp.Compare(len(b), len(a)) })
	return ordered
}

// joinEquals joins the groups that have the very same marks, which can break nothing.
func (c *conflict) joinEquals(roots []uint32) {
	type group struct {
		root uint32
		marks
	}
	groups := make([]group, len(roots))
	for i, root := range roots {
		groups[i] = group{root, c.marks[root]}
	}
	slices.SortFunc(groups, func(a, b group) int { return slices.Compare(a.marks, b.marks) })
	for same := range runs(groups, func(a, b group) bool { return slices.Equal(a.marks, b.marks) }) {
		roots = roots[:0]
		for _, g := range same {
			roots = append(roots, g.root)
		}
		c.join(roots, same[0].marks)
	}
}

// torn returns the unmarked groups that the sets pull towards people who cannot
// be one. To give such a group to either would be a guess.
func (c *conflict) torn(sets [][]uint32) map[uint32]bool {
	pulls, torn := map[uint32]map[uint64]bool{}, map[uint32]bool{}
	for _, rows := range sets {
		roots := c.rootsOf(rows)
		all := c.marksOf(roots)
		for _, root := range roots {
			if len(c.marks[root]) > 0 || len(all) == 0 {
				continue
			}
			if pulls[root] == nil {
				pulls[root] = map[uint64]bool{}
			}
			for _, mark := range all {
				pulls[root][mark] = true
			}
		}
	}
	for root, pull := range pulls {
		_, torn[root] = c.broken(slices.DeleteFunc(slices.Sorted(maps.Keys(pull)), c.isLeaving))
	}
	return torn
}
