package address

import "github.com/guiyi/guiyi/segment"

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
		before := &r.atoms[i-1]
		goesStraightOn := a.start == before.end && !r.gapBefore(a.start) && before.counter != a.counter && before.counter != bare && before.digits() < 3
		if a.start-before.end < 2 && !goesStraightOn {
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
		opensNumber := at+1 < r.length() && segment.IsDigit(r.text.Chars[at+1]) && !r.isSpelled(at+1)                           // 甲3号
		return endsNumber || opensNumber || next.counter == number || next.counter >= building
	}
	if r.text.Marks[at+1]&segment.List != 0 && at+2 < r.length() {
		return r.spots[at+1].class&directionWord != 0 && r.spots[at+2].counter == building // 东、西座
	}
	if r.gapBefore(at + 1) {
		return false
	}
	switch next.counter {
	case floor:
		return at > 0 && r.spots[at-1].role == suffixRole && r.text.Chars[at+1] == '楼' // 阳光花园南楼
	case unit:
		return next.counterLength > 1 // 东门 is a gate
	default:
		return next.counter == zone || next.counter == building || next.counter == section
	}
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
	case isNumber && r.isMeasured(start, after):
		r.setRole(span{start, end + int32(after.length)}, noiseRole)
		return end + int32(after.length)
	case after.class&distanceWord != 0 && isNumber:
		r.setRole(span{start, end + int32(after.length)}, relationRole)
		return end + int32(after.length)
	case after.counter != noCounter && !r.opensSuffix(start, end):
		counter, counterLength = after.counter, int32(after.counterLength)
	case after.class&(roadSuffix|villageSuffix) != 0 && isNumber && !r.gapBefore(end):
		return end // part of a name: 建设4路, 107国道
	}
	if counter == bare && r.isSpelled(start) && !chained && !r.gapBefore(end) && (chars[end] > 'Z' && after.class&noiseWord == 0 || r.isSpelled(end)) {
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
	case previous != nil && previous.counter == number && isSmall && counter == bare && (previous.end < start || r.dashBefore(start)) && !r.dashBefore(end):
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

// isMeasured reports whether a number counts something else: 3点, 13号车位.
func (r *reading) isMeasured(start int32, after *spot) bool {
	afterRoad := start > 0 && r.spots[start-1].class&roadSuffix != 0
	return after.class&measureWord != 0 && after.length >= after.counterLength && !r.isSpelled(start) && (after.length > 1 || !afterRoad)
}

// opensSuffix reports whether the counter after a number is only the start of a name's suffix: 社 of 社区, 号 of 号大街.
func (r *reading) opensSuffix(start, end int32) bool {
	after := &r.spots[end]
	return after.length > after.counterLength && after.class&nameSuffix != 0 && (r.text.Chars[end] != '号' || r.endsRoad(start, end+int32(after.length)))
}

// endsRoad tells 下沙12号大街 from 中山路12号路口 and 中山路12号街心花园.
func (r *reading) endsRoad(start, end int32) bool {
	return (start == 0 || r.spots[start-1].class&roadSuffix == 0 || r.spots[start-1].role == divisionRole) && (end == r.length() || r.text.Chars[end] != '口')
}

func (r *reading) isFloorSign(at int32) bool {
	return at < r.length() && r.text.Chars[at] == 'F' && !r.gapBefore(at) && (r.gapBefore(at+1) || r.text.Chars[at+1] > 'Z' || r.labelEnd(at+1)-at > 3)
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

// atomAt returns the atom that starts at a position, or nil.
func (r *reading) atomAt(at int32) *atom {
	for i := range r.atoms {
		if r.atoms[i].start == at {
			return &r.atoms[i]
		}
	}
	return nil
}
