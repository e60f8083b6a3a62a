package identity

import (
	"slices"

	"github.com/guiyi/guiyi/identity/ids"
)

// isSound reports whether every position in a stored graph lies within what it
// points into. The graph must still have its past rows among the others.
func (g *Graph) isSound() bool {
	fits := func(column []uint32, size int) bool { return len(column) == g.Rows() && allBelow(column, size) }
	for _, n := range g.nodes {
		if hasUnknownType(n.Node) || !n.values.isSound() ||
			slices.ContainsFunc(n.columns, func(column []uint32) bool { return !fits(column, n.values.size()) }) {
			return false
		}
	}
	for name, u := range g.Undo {
		if u.Earlier.Name != name || !g.canApply(u.Earlier) || !slices.ContainsFunc(g.JobList, func(j Job) bool { return j.Name == name }) {
			return false
		}
	}
	for row, marks := range g.marks {
		if isPast := marks&pastMark != 0; isPast != (row >= g.Rows()-g.PastRows) {
			return false
		}
	}
	return !slices.ContainsFunc(g.JobList, func(j Job) bool { return !g.canApply(j) }) &&
		g.keys.isSound() && g.ids.isSound() && 0 <= g.PastRows && g.PastRows <= g.Rows() &&
		len(g.time) == g.Rows() && len(g.copy) == g.Rows() &&
		fits(g.job, len(g.JobList)) && fits(g.key, g.keys.size()) && fits(g.identity, g.ids.size()) &&
		(len(g.Undo)+g.PastRows == 0 || len(g.marks) == g.Rows() && fits(g.previous, g.ids.size()))
}

// canApply asks less than Validate, which a later release may make stricter.
func (g *Graph) canApply(job Job) bool {
	return !slices.ContainsFunc(job.Nodes, hasUnknownType) &&
		!slices.ContainsFunc(job.Strategies, func(s Strategy) bool { return len(s.Match) == 0 || slices.Contains(g.nodesOf(s), nil) })
}

func hasUnknownType(n Node) bool {
	_, err := ids.ParseType(string(n.Type))
	return err != nil
}

func allBelow(numbers []uint32, size int) bool {
	return len(numbers) == 0 || int(slices.Max(numbers)) < size
}

func (d *dictionary) isSound() bool {
	if len(d.ends) == 0 {
		return len(d.bytes) == 0 && len(d.slots) == 0
	}
	for number := 1; number < len(d.ends); number++ {
		if d.ends[number] <= d.ends[number-1] { // no text is empty
			return false
		}
	}
	var used, numbered, highest uint32
	for _, slot := range d.slots {
		used, numbered, highest = used+bit(slot != 0), numbered+bit(uint32(slot) != 0), max(highest, uint32(slot))
	}
	// A probe ends only at an empty slot.
	return int(used) == len(d.ends)-1 && numbered == used && highest == used && (used == 0 || int(used) < len(d.slots)) &&
		d.ends[len(d.ends)-1] == uint64(len(d.bytes))
}

func (r *registry) isSound() bool {
	isUnknown := func(number uint32) bool { return number != skipped && int(number) >= r.names.size() }
	return len(r.suspect) == len(r.fate) && len(r.adopted) == len(r.fate) && len(r.serialOf) == len(r.names.ends) &&
		r.names.isSound() && !slices.ContainsFunc(r.adopted, isUnknown) &&
		allBelow(r.fate, r.size()) && allBelow(r.suspect, r.size()) && allBelow(r.serialOf, r.size()) && !r.hasCycle()
}

// hasCycle reports whether merges lead from some serial back to itself.
func (r *registry) hasCycle() bool {
	walkedFrom := make([]uint32, len(r.fate))
	for start := uint32(1); int(start) < len(r.fate); start++ {
		at := start
		for ; at != 0 && r.fate[at] != at && walkedFrom[at] == 0; at = r.fate[at] {
			walkedFrom[at] = start
		}
		if r.fate[at] != at && walkedFrom[at] == start {
			return true
		}
	}
	return false
}
