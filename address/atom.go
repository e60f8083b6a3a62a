package address

import (
	"slices"
	"strings"

	"github.com/guiyi/guiyi/segment"
)

// atom is a number or a letter with its counter word, if it has one. B7栋 and
// 3-501 are chains of two atoms each: only the library can say whether a chain
// is one part or several.
type atom struct {
	span
	labelEnd int32
	label    label
	onFloor  label // the room that 2号 means in 8楼2号; otherwise noLabel
	counter  counter
	joined   bool // the next atom continues its chain
	listed   bool // the next atoms are alternatives to it: 501、502室
}

func (a *atom) digits() int32 { return a.labelEnd - a.start }

const (
	longestLabel    = 8 // digits; more make a phone number or a code
	longestLetters  = 2 // more make a word
	mobileDigits    = 11
	highestFloor    = 99
	deepestBasement = 4
)

func (r *reading) findAtoms(from int32) {
	chars := r.text.Chars
	for at := from; at < r.length(); {
		c := chars[at]
		switch {
		case c > 'Z' && (r.spots[at].class&(directionWord|ordinalWord) == 0 || !r.isHanLabel(at)), r.spots[at].role >= noiseRole:
			at++
		case c == '*' || c == '#':
			r.spots[at].role = noiseRole
			at++
		default:
			at = r.readAtom(at, r.labelEnd(at))
		}
	}
	r.relateAtoms()
}

// relateAtoms settles what only an atom's neighbours can tell.
func (r *reading) relateAtoms() {
	listed := false
	for i := range r.atoms {
		a := &r.atoms[i]
		if a.counter == unit && a.label.isNumber() && a.label > highestFloor {
			a.counter = room // 703单元, in the south
		} else if a.counter == floor {
			r.settleFloor(i)
		}
		if i == 0 {
			continue
		}
		// Numbers that go straight on from coarse to fine are no list.
		if before := &r.atoms[i-1]; a.start-before.end < 2 && (a.start > before.end || r.gapBefore(a.start) || before.counter == a.counter || before.counter == bare || before.digits() >= 3) {
			r.findList(i)
			listed = true
		}
	}
	if listed {
		r.dropNarrowedLists()
	}
}

// isHanLabel reports whether a character labels a part, as in 东单元, 甲3号 and 南区.
func (r *reading) isHanLabel(at int32) bool {
	next := &r.spots[at+1]
	if r.spots[at].class&ordinalWord != 0 {
		endsNumber := len(r.atoms) > 0 && r.atoms[len(r.atoms)-1].end == at && (r.gapBefore(at+1) || r.text.Chars[at+1] <= 'Z') // 21号甲
		return endsNumber || next.counter == number || next.counter >= building || at+1 < r.length() && segment.IsDigit(r.text.Chars[at+1]) && r.text.Marks[at+1]&segment.Spelled == 0
	}
	if r.text.Marks[at+1]&segment.List != 0 && at+2 < r.length() {
		return r.spots[at+1].class&directionWord != 0 && r.spots[at+2].counter == building // 东、西座
	}
	if r.gapBefore(at + 1) {
		return false
	}
	return next.counter == floor && at > 0 && r.spots[at-1].role == suffixRole && r.text.Chars[at+1] == '楼' || next.counter == zone || next.counter == building || next.counter == section || next.counter == unit && next.counterLength > 1
}

func (r *reading) labelEnd(start int32) int32 {
	chars, marks, end := r.text.Chars, r.text.Marks, int(start)+1
	for end < len(chars) && chars[end] <= 'Z' && marks[end]&(segment.Gap|segment.Seam) == 0 && segment.IsDigit(chars[end]) == segment.IsDigit(chars[start]) &&
		chars[end] >= '0' && chars[start] <= 'Z' {
		end++
	}
	return int32(end)
}

// readAtom reads the label in Chars[start:end] and whatever belongs to it, and returns its end.
func (r *reading) readAtom(start, end int32) int32 {
	chars := r.text.Chars
	if after := &r.spots[end]; after.counter != noCounter && after.class == 0 && end-start <= longestLabel && chars[start] <= '9' && !r.gapBefore(end) &&
		(len(r.atoms) == 0 || r.atoms[len(r.atoms)-1].counter != bare) {
		return r.addAtom(span{start, end}, after.counter, int32(after.counterLength)) // nearly all are like 3栋
	}
	isNumber := segment.IsDigit(chars[start])
	if isNumber && (end-start > longestLabel || end < r.length() && chars[end] <= '9') {
		if phone := r.phoneAt(start, end); phone.start == start {
			r.setRole(phone, noiseRole)
			return phone.end
		} else if !phone.empty() {
			end = phone.start
		}
	} else if !isNumber && end-start > longestLetters {
		return end
	}
	counter, counterLength := bare, int32(0)
	previous := r.atomEndingAt(start)
	chained := previous != nil && previous.counter == bare && r.continuesChain(previous.end, start) && r.spots[start].class&directionWord == 0
	after := &r.spots[end]
	switch {
	case r.gapBefore(end) && (after.counter == noCounter || r.text.Marks[end]&^segment.Aside != segment.Gap):
	case after.class&measureWord != 0 && isNumber && after.length >= after.counterLength && (after.length > 1 || start == 0 || r.spots[start-1].class&roadSuffix == 0) && r.text.Marks[start]&segment.Spelled == 0:
		r.setRole(span{start, end + int32(after.length)}, noiseRole)
		return end + int32(after.length)
	case after.class&distanceWord != 0 && isNumber:
		r.setRole(span{start, end + int32(after.length)}, relationRole)
		return end + int32(after.length)
	case after.counter != noCounter && (after.counterLength >= after.length || after.class&nameSuffix == 0 || chars[end] == '号' && !r.endsRoad(start, end+int32(after.length))):
		counter, counterLength = after.counter, int32(after.counterLength)
	case after.class&(roadSuffix|villageSuffix) != 0 && isNumber && !r.gapBefore(end):
		return end // part of a name: 建设4路, 107国道
	}
	if counter == bare && r.text.Marks[start]&segment.Spelled != 0 && !chained && !r.gapBefore(end) && (chars[end] > 'Z' && after.class&noiseWord == 0 || r.text.Marks[end]&segment.Spelled != 0) {
		return end // 三元里
	}
	if counter == bare && isNumber && !chained && end-start < 3 && r.isFloorSign(end) {
		counter, counterLength = floor, 1
	}
	switch isSmall := isNumber && end-start < 3; {
	case chained && counter == floor && previous.label == labelOf([]segment.Char{'B'}) && labelOf(chars[start:end]) <= deepestBasement:
		r.atoms = r.atoms[:len(r.atoms)-1]
		r.setRole(span{previous.start, end + counterLength}, floorRole)
		return end + counterLength
	case previous != nil && previous.counter == number && isSmall && counter == bare && (previous.end < start || r.text.Marks[start]&segment.Dash != 0) && r.text.Marks[end]&segment.Dash == 0:
		previous.counter, counter, chained = bare, number, true // 15号-1 and 15号之一 are 15-1号
	}
	if chained {
		previous.joined, previous.end = true, start
	}
	return r.addAtom(span{start, end}, counter, counterLength)
}

func (r *reading) addAtom(label span, c counter, counterLength int32) (end int32) {
	whole := span{label.start, label.end + counterLength}
	r.atoms = append(r.atoms, atom{span: whole, labelEnd: label.end, label: labelOf(r.text.Chars[label.start:label.end]), onFloor: noLabel, counter: c})
	r.setRole(whole, numberRole)
	return whole.end
}

// endsRoad tells 下沙12号大街 from 中山路12号路口 and 中山路12号街心花园.
func (r *reading) endsRoad(start, end int32) bool {
	return (start == 0 || r.spots[start-1].class&roadSuffix == 0 || r.spots[start-1].role == divisionRole) && (end == r.length() || r.text.Chars[end] != '口')
}

func (r *reading) isFloorSign(at int32) bool {
	return at < r.length() && r.text.Chars[at] == 'F' && !r.gapBefore(at) && (r.gapBefore(at+1) || r.text.Chars[at+1] > 'Z' || r.labelEnd(at+1)-at > 3)
}

// phoneAt returns the phone number in a run of digits, or an empty span that starts nowhere.
func (r *reading) phoneAt(start, end int32) span {
	chars := r.text.Chars
	runEnd := end
	for runEnd < r.length() && (chars[runEnd] == '*' || segment.IsDigit(chars[runEnd]) && chars[runEnd-1] <= '9' &&
		(!r.gapBefore(runEnd) || r.groupsPhone(start, end, runEnd))) && (runEnd > end || chars[runEnd] == '*' || r.gapBefore(runEnd)) {
		runEnd++
	}
	switch length := runEnd - start; {
	case length > mobileDigits && length <= mobileDigits+4 && runEnd-mobileDigits < end && chars[runEnd-mobileDigits] == '1' && chars[start] != '0':
		return span{runEnd - mobileDigits, runEnd} // typed straight after the room
	case length > longestLabel:
		return span{start, runEnd}
	}
	return span{-1, -1}
}

// groupsPhone reports whether a gap at `at` parts the groups of a phone number
// that opens with Chars[start:end], as in 025-88886666 and 138 0000 0000.
func (r *reading) groupsPhone(start, end, at int32) bool {
	chars, digits := r.text.Chars, int32(0)
	for next := at; next < r.length() && segment.IsDigit(chars[next]) && (next == at || !r.gapBefore(next)); next++ {
		digits++
	}
	if chars[start] == '0' {
		return at == end && end-start > 2 && digits >= 7 && digits <= 8
	}
	return end-start == 3 && chars[start] == '1' && chars[start+1] >= '3' && digits == 4 && at-start < mobileDigits
}

// atomEndingAt returns the last atom if at most a 之 lies between it and at.
func (r *reading) atomEndingAt(at int32) *atom {
	if len(r.atoms) == 0 {
		return nil
	}
	if last := &r.atoms[len(r.atoms)-1]; last.end == at || last.end == at-1 && r.text.Chars[at-1] == '之' {
		return last
	}
	return nil
}

func (r *reading) continuesChain(end, next int32) bool {
	mark := r.text.Marks[next]
	return mark&segment.Dash != 0 || end < next || mark&segment.Gap == 0 && (mark&segment.Seam == 0 || segment.IsLetter(r.text.Chars[end-1]))
}

// settleFloor decides whether 3楼 is a floor or, as in the north, a building.
func (r *reading) settleFloor(i int) {
	a := &r.atoms[i]
	var next *atom
	if i+1 < len(r.atoms) && r.atoms[i+1].start == a.end {
		next = &r.atoms[i+1]
	}
	inBuilding := i > 0 && r.atoms[i-1].counter >= building && r.atoms[i-1].end == a.start
	if r.text.Chars[a.labelEnd] == '楼' && !inBuilding &&
		(a.label > highestFloor || next != nil && (next.counter == floor || next.counter == unit && next.label <= highestFloor)) {
		a.counter = building
		return
	}
	r.setRole(a.span, floorRole)
	if next != nil && next.label <= highestFloor && a.label <= highestFloor && !next.joined && (next.counter == number || next.counter == bare || next.counter == room) {
		next.counter, next.onFloor = room, a.label*100+next.label
	}
}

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
	if r.text.Marks[b.start]&segment.Dash != 0 && a.counter == number && b.counter == number && a.label < b.label {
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

// dropNarrowedLists forgets a list that one of its own items follows, since the
// list then names a complex and the item the building: A、B、C栋C栋, 1-3栋2栋.
func (r *reading) dropNarrowedLists() {
	for i := 1; i+1 < len(r.atoms); i++ {
		last, item := &r.atoms[i], i+1
		for r.atoms[item].joined {
			item++
		}
		if last.counter == bare || r.atoms[item].counter != last.counter || r.atoms[i+1].start != last.end || r.text.Marks[last.end]&(segment.List|segment.Stop|segment.Dash) != 0 {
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
