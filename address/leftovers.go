package address

import (
	"slices"
	"strings"
)

// This file charges for the text that a candidate's path does not explain.

// stretch is a run of such text.
type stretch struct {
	span
	core    int   // characters of names
	numbers int   // characters of numbered parts
	endings class // of the names in it
}

func (m *Matcher) checkLeftovers(strides []stride, implied bool) {
	for _, s := range strides {
		if p := &m.places[s.place]; p.key.isName() {
			m.checkStart(s, p)
			m.checkEnd(s, p)
		}
	}
	repeatsCovered := false
	for at := int32(0); at < m.length(); at++ {
		if m.covered[at] || m.spots[at].role >= floorRole {
			continue
		}
		if !repeatsCovered {
			repeatsCovered = true
			if m.coverRepeats(strides); m.covered[at] {
				continue
			}
		}
		s := m.stretchAt(at)
		switch at = s.end; {
		case s.end <= m.matched.start:
			m.checkUnplaced(s)
		case s.start < m.matched.end:
			m.checkBetween(s, strides)
		case s.start == m.matched.end || m.nextContent(m.matched.end) >= s.start:
			m.checkAfter(s, implied)
		default:
			m.leftover = m.leftover || s.core+s.numbers > 0
		}
	}
}

// coverRepeats explains parts that the text says twice.
func (m *Matcher) coverRepeats(strides []stride) {
	for i, s := range strides {
		p := &m.places[s.place]
		if p.key.isName() {
			for k := range m.hits {
				if h := &m.hits[k]; h.key == p.key && h.length() > 1 && !h.overlaps(s.span) {
					m.cover(h.span)
				}
			}
			continue
		}
		for k := range m.atoms {
			if a := &m.atoms[k]; numberKey(a.label, a.counter) == p.key && a.start > 0 && m.covered[a.start-1] && (i > 0 || a.start == s.end) {
				m.cover(a.span)
			}
		}
	}
}

func (m *Matcher) stretchAt(start int32) stretch {
	s := stretch{span: span{start, start}}
	for s.end < m.length() && !m.covered[s.end] {
		m.lengthen(&s)
	}
	return s
}

// nameAt returns the start of a stretch, up to the first number or punctuation.
func (m *Matcher) nameAt(s stretch) stretch {
	name := stretch{span: span{s.start, s.start}}
	for name.end < s.end && m.spots[name.end].role < numberRole && !m.isAside(name.end) && (name.core == 0 || !m.gapBefore(name.end)) {
		m.lengthen(&name)
	}
	return name
}

func (m *Matcher) lengthen(s *stretch) {
	switch spot := &m.spots[s.end]; {
	case spot.role == numberRole:
		s.numbers++
	case m.isAside(s.end):
	case spot.role == coreRole:
		s.core++
	case spot.role == suffixRole && s.core > 0:
		s.endings |= spot.class
	case spot.role == relationRole:
		s.endings |= relationWord
	}
	s.end++
}

// checkUnplaced judges text that stands where the path may have parts of its own.
func (m *Matcher) checkUnplaced(s stretch) {
	runsOn := s.core > 1 && !m.gapBefore(s.end) // a note would stand apart
	if s.end <= m.matched.start && (s.endings != 0 || s.numbers > 0 || runsOn) {
		m.elsewhere = s.span
	}
	if s.core == 0 {
		m.leftover = m.leftover || s.numbers > 0
		return
	}
	m.open = m.open || runsOn || s.core > 1 && s.endings != 0
	if s.endings&relationWord == 0 {
		m.checkOtherPlace(s)
	}
	const mostCharged = 6
	m.charge(unexplained.times(float32(min(s.core, mostCharged))), s.span)
}

// checkOtherPlace charges for a road or an estate in the place of the path's own.
func (m *Matcher) checkOtherPlace(s stretch) {
	if s.endings&roadSuffix != 0 && m.lacksRoad {
		m.charge(otherRoad, s.span)
	}
	anchor := m.trail[0]
	ownsAnchor := s.end == anchor.start && anchor.gain < weakName
	ownsNumber := s.end == anchor.start && !m.places[anchor.place].key.isName()
	switch {
	case ownsNumber && (ownsAnchor || m.lacksName && s.endings&estateSuffix != 0):
		m.charge(otherEstate, s.span)
	case s.endings&placeSuffix != 0 && (m.lacksName || ownsAnchor):
		m.charge(otherName, s.span)
	}
}

// checkBetween judges text between two parts of the path.
func (m *Matcher) checkBetween(s stretch, strides []stride) {
	var before, after *place
	for _, stride := range strides {
		if stride.start == s.end {
			after = &m.places[stride.place]
		} else if stride.end <= s.start {
			before = &m.places[stride.place]
		}
	}
	if after != nil && !after.key.isName() {
		m.checkBeforeNumber(s, before)
		return
	}
	switch m.checkUnplaced(s); {
	case s.numbers == 0 || s.start <= m.trail[0].start:
	case after != nil && after.is(minor):
		m.charge(passedNumber, s.span) // 7号宿舍 is not the 宿舍
	case s.core == 0:
		m.charge(passedText, s.span)
	}
}

// checkBeforeNumber is strict, since the number belongs to whatever the text puts before it.
func (m *Matcher) checkBeforeNumber(s stretch, before *place) {
	inBuilding := before != nil && before.level() >= Building
	isName := s.core > 1 || s.core == 1 && (s.endings != 0 || m.spots[s.end-1].class&directionWord != 0)
	passesRemark := func(x stride) bool { return x.empty() && m.places[x.place].is(minor) }
	switch {
	case s.endings&relationWord != 0, before != nil && m.isAside(s.start) && !m.gapBefore(s.start) && m.isLandmark(s.start):
		m.charge(landmark, s.span)
	case s.core > 0 && s.core < 3 && strings.ContainsAny(m.source(s.span), qualifiers):
		m.charge(otherNumber, s.span)
	case isName && !inBuilding:
		m.open = true
		m.charge(otherEstate, s.span)
	case s.numbers > 0:
		m.charge(passedNumber, s.span)
	case s.core == 1 && !inBuilding && m.spots[s.start-1].role != numberRole:
		m.open = true
		m.charge(otherEnding, s.span)
	case s.core > 0:
		m.charge(passedText, s.span)
	case m.startsFiller(s) && slices.ContainsFunc(m.trail, passesRemark):
		m.charge(otherEstate, s.span) // 宿舍3栋 is not 厂房3栋
	}
}

func (m *Matcher) startsFiller(s stretch) bool {
	return s.length() > 1 && m.spots[s.start].role == fillerRole
}

// checkAfter judges the text that follows the path's last part.
func (m *Matcher) checkAfter(s stretch, implied bool) {
	p := &m.places[m.path[0]]
	m.leftover = m.leftover || s.core+s.numbers > 0
	if p.level() > Road && m.isLandmark(m.matched.end) {
		m.charge(landmark, s.span)
		return
	}
	if s.core > 2 && s.endings != 0 && m.elsewhere.empty() && !p.is(inColumn) {
		m.elsewhere = s.span
	}
	m.open = m.open || s.core > 1 && p.level() < Building && (s.endings != 0 || !m.gapBefore(s.start))

	name := m.nameAt(s)
	isRoad := name.core > 1 && name.endings&roadSuffix != 0 && (!implied || name.endings&placeSuffix == 0)
	isCounter := name.length() == 1 && m.spots[name.start].counter != noCounter // 室 of 保安室
	switch {
	case implied && p.is(minor):
		if m.startsFiller(name) || name.endings != 0 && name.core > 1 || m.buildingAt(s.start) {
			m.charge(otherEstate, name.span) // 宿舍 is not 办公楼
		}
	case name.core == 0 || p.level() <= Road || isRoad || isCounter:
	case implied:
		if name.endings != 0 || name.core > 1 && !m.gapBefore(s.start) {
			m.charge(otherEstate, name.span)
		}
	case p.key.isName() && !p.is(minor):
		m.checkNameAfterName(name)
	}
}

// checkNameAfterName tells another estate of the same developer from a note, or a shop inside this one.
func (m *Matcher) checkNameAfterName(name stretch) {
	isEstate := name.endings&(estateSuffix|villageSuffix) != 0
	isNumbered := name.core > 1 && m.spots[name.end].role == numberRole && !m.gapBefore(name.end)
	switch standsApart := m.gapBefore(name.start) || name.start > m.matched.end && m.spots[name.start-1].role == noiseRole; {
	case standsApart:
		if isEstate || m.buildingAt(name.end) {
			m.charge(otherName, name.span)
		}
	case isEstate, isNumbered, m.text.Chars[name.start] == '分': // 分校, 分店
		m.open = true
		m.charge(otherEstate, name.span)
	default:
		m.charge(longerAfter, name.span)
	}
}

// buildingAt reports whether a building or a unit is numbered at a position: 3栋, 2单元, A1.
func (m *Matcher) buildingAt(at int32) bool {
	a := m.atomAt(at)
	if a != nil && a.joined {
		next := m.atomAt(a.end)
		return a.digits() < 3 && next != nil && next.digits() < 3
	}
	return a != nil && (a.counter == building || a.counter == unit)
}
