package address

// This file judges what touches a matched name, since the text may have that
// name only inside a longer one, or as a landmark.

func (m *Matcher) checkStart(s stride, p *place) {
	if p.level() > Road && m.followsNearby(s.start) {
		m.charge(landmark, s.span)
		return
	}
	before := s.start - 1
	touches := before >= 0 && !m.covered[before] && !m.gapBefore(s.start) && m.spots[before].role == coreRole
	if !touches || p.is(minor) || p.level() == Community || m.coverLocality(s, p.division()) {
		return
	}
	d, oneCharacter := longerBefore, before == 0 || m.spots[before-1].role != coreRole
	afterLocality := s.gain >= strongName && !oneCharacter || s.gain > weakName+1 && m.spots[before].class&(localityEnding|directionWord) != 0
	isListedEstate := p.row != noRow && p.children > 0 && p.level() >= AOI
	switch anchor := m.trail[0]; {
	case s.place != anchor.place && s.start < anchor.start:
		d.points /= 3 // the name after it settles the place
	case afterLocality && !p.is(inColumn):
		d.points /= 2.5
	case s.loss > 0, isListedEstate, p.level() == Road && oneCharacter:
		d.points += 2
	}
	m.charge(d, span{before, s.end})
}

func (m *Matcher) checkEnd(s stride, p *place) {
	if first := &m.spots[s.start]; first.role == relationRole && p.is(minor) {
		m.cover(span{s.start, s.start + int32(first.length)}) // the library's 北 for 北边
	}
	if m.covered[s.end] {
		return
	}
	if a := m.atomAt(s.end); s.cut && p.level() >= AOI && a != nil && a.counter == alley {
		m.charge(otherEnding, s.span) // 长龙十四巷 is not in 长龙苑
	}
	last, after := &m.spots[s.end-1], &m.spots[s.end]
	isHarmless := after.class&crossingWord != 0 || after.class&optionalSuffix != 0 && (!s.cut || p.level() == Community)
	if after.role != suffixRole || m.gapBefore(s.end) || isHarmless {
		return
	}
	m.open = true
	where := span{s.start, s.end + int32(max(after.length, 1))}
	numbersFollow := s.end < m.matched.end && m.spots[where.end].role == numberRole
	switch isEstate := p.level() > Road; {
	case isEstate && after.class&firmSuffix != 0 && p.children < 2:
		m.charge(addedEnding.times(0.5), where) // a firm is 厂, 店 or 有限公司 by turns
	case isEstate && after.length > 1 && numbersFollow && m.spots[max(s.end-2, 0)].role == suffixRole:
		m.charge(otherEstate, where) // 阳光花园幼儿园 numbers its own buildings
	case s.cut && last.role != suffixRole, (last.class|after.class)&roadSuffix != 0:
		m.charge(otherEnding, where)
	default:
		m.charge(addedEnding, where)
	}
}

// followsNearby reports whether 靠近 or the like ends at a position. 近 alone
// counts only where a word can start.
func (m *Matcher) followsNearby(at int32) bool {
	for start := at - 1; start >= max(at-2, 0); start-- {
		s := &m.spots[start]
		if s.class&nearbyWord == 0 || start+int32(s.length) != at {
			continue
		}
		if s.length > 1 || start == 0 || m.gapBefore(start) || m.spots[start-1].role >= numberRole && m.spots[start-1].role != relationRole {
			return !m.covered[at-1]
		}
	}
	return false
}

// isLandmark reports whether 对面, 旁 or the like follows, with no other name before it.
func (m *Matcher) isLandmark(at int32) bool {
	for ; at < m.length(); at++ {
		switch s := &m.spots[at]; {
		case s.role == relationRole && s.length > 0, s.class&crossingWord != 0 && !m.gapBefore(at):
			return true
		case s.role == coreRole && s.class&directionWord == 0, s.role == floorRole:
			return false
		case s.role != coreRole && s.role != numberRole && m.gapBefore(at):
			return false // 501室(东门旁) says how to find it
		}
	}
	return false
}
