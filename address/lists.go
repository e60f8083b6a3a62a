package address

import (
	"slices"
	"strings"

	"github.com/guiyi/guiyi/segment"
)

// This file finds lists among the atoms. An address that lists rooms is in what they share.

// findList looks for a list that goes on at atom i, and marks the first part in
// which its items differ: the unit of 1单元501、2单元501.
func (r *reading) findList(i int) {
	before, first := &r.atoms[i-1], &r.atoms[i]
	mark := r.text.Marks[first.start]
	isList := mark&segment.List != 0 && before.end == first.start ||
		before.end == first.start-1 && strings.ContainsRune("和及与或至到", rune(r.text.Chars[before.end]))
	if !isList && (before.end != first.start || !r.looksListed(before, first)) {
		return
	}
	size := 1
	for i+size < len(r.atoms) && r.atoms[i+size].start == r.atoms[i+size-1].end && r.text.Marks[r.atoms[i+size].start]&segment.List == 0 {
		size++
	}
	longest := 1
	for longest < i && !r.atoms[i-longest-1].listed && r.atoms[i-longest-1].end == r.atoms[i-longest].start {
		longest++
	}
	for size = min(size, longest); size > 0; size-- {
		if r.markAlternative(r.atoms[i-size:i], r.atoms[i:i+size]) {
			return
		}
	}
}

// looksListed reports whether two adjacent atoms are alternatives, though no
// 、 parts them: A座B座, 501 502, 501-502室, 1栋501,2栋502.
func (r *reading) looksListed(a, b *atom) bool {
	if a.label.isNumber() && b.label.isNumber() && a.digits() >= 3 && a.digits() == b.digits() && a.label < b.label && b.label-a.label < 100 {
		return a.counter == bare || a.counter == b.counter
	}
	if r.dashBefore(b.start) && a.counter == number && b.counter == number && a.label < b.label {
		return true // 88号-90号
	}
	if r.text.Marks[b.start]&segment.Stop != 0 && a.digits() < 3 && (a.counter == bare && a.label <= b.label || a.counter == number && b.counter == number) {
		ending := r.listEnding(b)
		return ending == building || ending == number || ending == unit && b.label == a.label+1 // 17,18,20栋
	}
	if a.counter == b.counter && a.counter >= building && r.text.Chars[a.labelEnd] == r.text.Chars[b.labelEnd] {
		return true
	}
	return r.gapBefore(b.start) && !a.joined && (a.counter == room || a.counter == bare && a.digits() >= 3) && (b.counter == building || b.counter == unit)
}

// listEnding returns the counter that ends a run of bare atoms.
func (r *reading) listEnding(from *atom) counter {
	for _, a := range r.atoms {
		if a.start >= from.start && a.counter != bare {
			return a.counter
		}
	}
	return bare
}

// markAlternative marks where two runs of atoms first differ, if they have the same shape.
func (r *reading) markAlternative(first, second []atom) bool {
	for i := range first {
		a, b := &first[i], &second[i]
		if a.label.isNumber() != b.label.isNumber() || a.counter != b.counter && a.counter != bare && (b.counter != bare || a.counter != room) ||
			a.label.isNumber() && a.counter != b.counter && max(a.digits()-b.digits(), b.digits()-a.digits()) > 1 {
			return false
		}
	}
	for i := range first {
		if first[i].label != second[i].label {
			first[i].listed = true
			break
		}
	}
	return true
}

// dropNarrowedLists forgets a list that one of its own items follows, since the
// list then names a complex and the item the building: A、B、C栋C栋, 1-3栋2栋.
func (r *reading) dropNarrowedLists() {
	for i := 1; i+1 < len(r.atoms); i++ {
		last, item := &r.atoms[i], i+1
		if last.counter == bare {
			continue
		}
		for r.atoms[item].joined {
			item++
		}
		if r.atoms[item].counter != last.counter || r.atoms[i+1].start != last.end || r.text.Marks[last.end]&(segment.List|segment.Stop|segment.Dash) != 0 {
			continue
		}
		first, isList := i, false
		for ; first > 0 && (r.atoms[first-1].end == r.atoms[first].start || r.atoms[first-1].listed); first-- {
			parted := r.atoms[first-1].listed || r.text.Marks[r.atoms[first].start]&(segment.List|segment.Stop) != 0
			if isList = isList || parted; !parted && !r.atoms[first-1].joined {
				break
			}
		}
		label := r.atoms[item].label
		isRange := first == i-1 && item == i+1 && r.atoms[first].label.isNumber() && r.atoms[first].label <= label && label <= last.label && r.atoms[first].label < last.label
		if isRange || isList && slices.ContainsFunc(r.atoms[first:i+1], func(a atom) bool { return a.label == label }) {
			r.setRole(span{r.atoms[first].start, last.end}, noiseRole)
			r.atoms, i = slices.Delete(r.atoms, first, i+1), first
		}
	}
}
