package address

import "slices"

// candidate is a place, and how well the text fits the path to it.
type candidate struct {
	place placeID
	site  placeID // the place above its building, unit and room
	// rank compares candidates, and siteRank does so without their buildings.
	rank, siteRank float32
	logOdds        float32 // that it is right, rivals aside
	strides        span    // in Matcher.strides: the places on its path that the text names
	end            int32   // of the last part that the text names
	implied        bool    // the text ends just above it
	located        bool    // a city, county or town in the text agrees
	complete       bool    // it leaves nothing for another candidate to explain
	open           bool    // a misspelt name may explain more
	oneOfMany      bool    // it only stands for a crowd of namesakes,
	crowdAt        placeID // which this place holds
	reasons        []Reason
}

func (c *candidate) beats(other *candidate) bool {
	return c.rank > other.rank || c.rank == other.rank && c.place < other.place
}

// assessment is the work on one candidate.
type assessment struct {
	gain, doubt float32
	reasons     []Reason
	covered     []bool    // for each character, whether the path explains it
	path        []placeID // from the candidate up to its divisions
	matched     span      // from the first part that the text names to the last
	elsewhere   span      // text that says where the place is, in words that the path lacks
	lacksRoad   bool      // the path has a road that the text does not name
	lacksName   bool      // or another name
	leftover    bool      // some name or number in the text is unexplained
	located     bool
	open        bool
}

func (m *Matcher) credit(points float32, reason string, where span) {
	m.gain += points
	if m.explaining {
		m.record(points, reason, where)
	}
}

func (m *Matcher) charge(d doubt, where span) {
	m.doubt += d.points
	if m.explaining {
		m.record(-d.points, d.reason, where)
	}
}

func (m *Matcher) cover(s span) {
	for at := s.start; at < s.end; at++ {
		m.covered[at] = true
	}
}

// assess adds the end of the trail to the candidates.
func (m *Matcher) assess() {
	last := m.trail[len(m.trail)-1]
	p := &m.places[last.place]
	c := candidate{place: last.place, implied: last.implied, strides: span{start: int32(len(m.strides))}, oneOfMany: m.sampling, crowdAt: m.crowdPlace}
	m.walked += int(m.length()) / 4
	m.startAssessment(last.place)
	m.matchAbove()
	var inBuilding float32
	for i, s := range m.trail {
		if m.accept(s); i > 0 && m.places[s.place].level() >= Building {
			inBuilding += s.gain - s.loss
		} else {
			c.site = s.place
		}
	}
	c.strides.end = int32(len(m.strides))
	m.checkRegion(p.division())
	m.checkLeftovers(m.stridesOf(&c), c.implied)
	m.checkLocation(m.stridesOf(&c), c.implied)

	c.rank = m.gain - m.doubt
	c.siteRank, c.logOdds = c.rank-inBuilding, logOdds(m.gain, inBuilding, m.doubt)
	if p.row != noRow {
		if c.rank += rowGain; m.explaining {
			m.record(rowGain, "the library has a row for it", span{})
		}
	}
	siteIsListed := m.places[c.site].row != noRow
	goesAsFarAsItCan := p.row != noRow || !m.leftover || p.level() >= Building && siteIsListed
	c.open = m.open || m.leftover && !siteIsListed && p.level() < Building
	c.complete = goesAsFarAsItCan && !m.open && m.doubt < otherTown.points && c.logOdds > 0 && p.level() > Road
	c.end, c.located, c.reasons = m.matched.end, m.located, m.reasons
	if c.logOdds >= 0 && (m.best < 0 || c.beats(&m.candidates[m.best])) {
		m.best = len(m.candidates)
	}
	m.candidates = append(m.candidates, c)
}

func (m *Matcher) startAssessment(id placeID) {
	covered := slices.Grow(m.covered[:0], len(m.spots))[:len(m.spots)]
	clear(covered)
	m.assessment = assessment{covered: covered, path: m.path[:0], matched: span{m.length(), 0}}
	for _, s := range m.trail {
		m.cover(s.span)
	}
	for ; !m.places[id].is(isDivision); id = m.places[id].parent {
		m.path = append(m.path, id)
	}
}

// accept counts a stride for the candidate.
func (m *Matcher) accept(s stride) {
	m.gain, m.doubt = m.gain+s.gain, m.doubt+s.loss
	if m.explaining {
		m.recordStride(s)
	}
	if !s.empty() {
		m.strides = append(m.strides, s)
		m.matched = span{min(m.matched.start, s.start), max(m.matched.end, s.end)}
	}
}

// matchAbove looks in the text for the places above the one where the walk began.
func (m *Matcher) matchAbove() {
	anchor := m.trail[0]
	at := int32(-1) // the end of the part before, if the text names it
	for _, id := range slices.Backward(m.path[min(len(m.trail), len(m.path)):]) {
		p := &m.places[id]
		var s stride
		if p.key.isName() {
			s = m.findName(p, anchor.start)
		} else {
			s = m.findNumber(p, at, anchor.start)
		}
		if !s.empty() {
			s.place, at = id, s.end
			m.cover(s.span)
			m.accept(s)
			continue
		}
		m.leaveOut(p, at)
		at = -1
	}
}

func (m *Matcher) findName(p *place, anchorStart int32) (found stride) {
	for i := range m.hits {
		h := &m.hits[i]
		if h.key == p.key && !m.covered[h.start] && !m.covered[h.end-1] && (found.empty() || h.start < anchorStart && h.loss <= found.loss) {
			found = stride{span: h.span, gain: h.gain, loss: h.loss / 2, cut: h.cut}
		}
	}
	return found
}

// findNumber looks right after the part before, or if the text lacks that, right before the anchor.
func (m *Matcher) findNumber(p *place, after, anchorStart int32) stride {
	for i := range m.atoms {
		a := &m.atoms[i]
		if a.label != p.key.label() || m.covered[a.start] {
			continue
		}
		if after < 0 && a.end != anchorStart || after >= 0 && a.start != after && a.start != m.nextContent(after) {
			continue
		}
		if loss := m.numberLoss(i, p); loss < ruledOut {
			return stride{span: a.span, gain: numberGain, loss: loss}
		}
		if a.counter == number && p.key.counter() == lane || a.counter == lane && p.key.counter() == number {
			return stride{span: a.span} // 97号 for 97弄, before an estate that settles it
		}
	}
	return stride{}
}

// leaveOut charges for a place on the path that the text does not name.
func (m *Matcher) leaveOut(p *place, after int32) {
	if m.doubt += unstated.points; m.explaining {
		m.recordPlace(-unstated.points, unstated.reason, p)
	}
	switch {
	case p.key.isName():
		m.lacksRoad = m.lacksRoad || p.level() == Road
		m.lacksName = m.lacksName || p.level() > Road && !p.is(minor)
	case after >= 0 && m.spots[after].role == numberRole && !m.covered[after]:
		m.contradictNumber(p, after)
	case after >= 0 && p.level() != RoadNo:
		m.charge(unstatedNumber, span{})
	}
}

// contradictNumber charges for another number where the path has p. An estate
// may have several gates on one road, so if it is listed, or its building
// matches, another road number does not rule it out.
func (m *Matcher) contradictNumber(p *place, at int32) {
	other := span{at, at}
	for m.spots[other.end].role == numberRole && !m.covered[other.end] {
		other.end++
	}
	m.cover(other)
	m.open = true
	isGate := p.level() == RoadNo && m.places[m.trail[0].place].level() >= AOI
	if isGate && (p.is(inColumn) || !m.places[m.path[0]].key.isName()) {
		m.charge(otherRoadNo, other)
	} else {
		m.charge(otherNumber, other)
	}
}

// checkLocation doubts a name that nothing bears out, where the text places it
// in other words than the path does. Shops and estates have namesakes everywhere.
func (m *Matcher) checkLocation(strides []stride, implied bool) {
	if m.elsewhere.empty() || m.located {
		return
	}
	first, isStrong := &m.places[strides[0].place], strides[0].gain >= strongName
	pathSaysWhere := len(m.path) > len(strides) || first.division() != noDivision
	switch {
	case isStrong && !pathSaysWhere:
	case len(strides) == 1, len(strides) == 2 && implied && first.level() == Road:
		m.charge(unlocated, m.elsewhere)
	case first.level() > RoadNo && !m.places[strides[1].place].key.isName() && !isStrong && m.totals[0].cities > 1:
		m.charge(unlocated.times(0.5), m.elsewhere)
	}
}
