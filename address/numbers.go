package address

// This file decides which of a place's children an atom can mean.

func (m *Matcher) stepToNumber(p *place, index int) (advanced bool) {
	a := &m.atoms[index]
	for _, l := range [...]label{a.onFloor, a.label} {
		if l == noLabel || advanced {
			continue
		}
		for id, end := m.childrenLabelled(p, numberKey(l, noCounter)); id < end; id++ {
			if loss := m.numberLoss(index, &m.places[id]); loss < ruledOut {
				advanced = m.take(stride{span: a.span, place: id, gain: numberGain, loss: loss}, a.end, 0) || advanced
			}
		}
	}
	return advanced
}

// numberLoss says how badly an atom fits a place that has its label.
func (m *Matcher) numberLoss(index int, p *place) float32 {
	a, have := &m.atoms[index], p.key.counter()
	switch {
	case have == fragment:
		if a.joined || a.listed {
			return 0
		}
		return ruledOut
	case a.listed, index > 0 && m.isSubdivided(index-1) && m.places[p.parent].key.counter() != fragment:
		return ruledOut
	case have == number && m.isSubdivided(index):
		return 0.8
	case a.joined:
		return m.chainLoss(index, have)
	case a.counter == have:
		return 0
	case a.counter == bare && have != floor, have == bare:
		return 0.2
	case a.counter == number && (have == building || have == room), a.counter == building && have == number && p.level() >= Building:
		return 0.8
	case a.counter == building && have == number:
		return 1.4
	}
	return ruledOut
}

// isSubdivided reports whether an atom is the 15号 of 15号之一, which is 15-1号 or else a part of 15号.
func (m *Matcher) isSubdivided(index int) bool {
	a := &m.atoms[index]
	return a.joined && m.text.Chars[a.labelEnd] == '号'
}

// chainLoss is numberLoss for an atom inside a chain. 3 is a building in 3-501,
// but not in 3-1栋, which is another building.
func (m *Matcher) chainLoss(index int, have counter) float32 {
	last := index
	for m.atoms[last].joined {
		last++
	}
	next, ending := &m.atoms[index+1], m.atoms[last].counter
	switch {
	case ending == have, ending == building && have == number:
		return ruledOut
	case ending == number && have == building && last == index+1 && next.digits() < 3 && !m.atoms[index].label.isNumber(): // A8号
		return ruledOut
	case ending == bare && have == number && last == index+1 && next.label <= highestFloor:
		return ruledOut
	case have == floor, have == room && !m.gapBefore(next.start) && next.start == m.atoms[index].labelEnd:
		return ruledOut
	}
	return 0.2
}

// splitDigits reads 32501 as building 3, unit 2 and room 501, if the library has just that.
func (m *Matcher) splitDigits(p *place, a *atom, from int32) (advanced bool) {
	const shortestRoom, longestPiece = 3, 3
	if a.counter != bare && a.counter != room || a.joined || a.listed || !a.label.isNumber() || m.text.Chars[from] == '0' || p.children == 0 {
		return false
	}
	for cut := from + 1; cut <= a.labelEnd; cut++ {
		isRoom := cut == a.labelEnd
		if isRoom && from == a.start || !isRoom && (cut > from+longestPiece || a.labelEnd-cut < shortestRoom) {
			continue
		}
		l := labelOf(m.text.Chars[from:cut])
		for id, end := m.childrenLabelled(p, numberKey(l, noCounter)); id < end; id++ {
			switch child := &m.places[id]; {
			case isRoom && child.level() == Room:
				advanced = m.take(stride{span: span{from, a.end}, place: id, gain: numberGain, loss: leftOutLoss}, a.end, 0) || advanced
			case !isRoom && from == a.start && isHouseOf(p, child, a.digits()) && m.mayBeRoom(span{cut, a.labelEnd}):
				advanced = m.take(stride{span: span{from, cut}, place: id, gain: numberGain + splitLoss - 0.3, loss: splitLoss}, cut, 0) || advanced
			case !isRoom && (child.level() == Building || child.level() == Unit):
				m.trail = append(m.trail, stride{span: span{from, cut}, place: id})
				advanced = m.splitDigits(child, a, cut) || advanced
				m.trail = m.trail[:len(m.trail)-1]
			}
		}
	}
	return advanced
}

// isHouseOf reports whether digits can be a house and a room that the library
// does not list. No alley is so long that 七巷5201 is one house, though a road may be.
func isHouseOf(parent, child *place, digits int32) bool {
	if digits > 4 {
		return child.key.counter() == number || child.key.counter() == building && child.children == 0
	}
	return child.key.counter() == number && (parent.key.counter() == alley || parent.key.counter() == zone)
}

func (m *Matcher) mayBeRoom(digits span) bool {
	const tallestHouse, mostRoomsOnFloor = 20, 30
	value := labelOf(m.text.Chars[digits.start:digits.end])
	return m.text.Chars[digits.start] != '0' && value/100 <= tallestHouse && value%100 > 0 && value%100 <= mostRoomsOnFloor
}
