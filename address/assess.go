package address

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/segment"
)

// candidate is a place, and how well the text fits the path to it. Points are
// log-odds: a gain of 1 is about one distinctive character.
type candidate struct {
	place placeID
	site  placeID // the place above its building, unit and room
	// rank compares candidates, and siteRank does so without their buildings.
	rank, siteRank   float32
	logOdds          float32 // that it is right, rivals aside
	strides          span    // in Matcher.strides: the places on its path that the text names
	end              int32   // of the last part that the text names
	implied, located bool
	complete         bool // it leaves nothing for another candidate to explain
	open             bool // a misspelt name may explain more
	reasons          []Reason
}

// doubt is a ground for refusing a candidate.
type doubt struct {
	points float32
	reason string
}

const (
	ruledOut = 12
	// No amount of matching text makes a candidate surer than this.
	surest  = 5
	rowGain = 0.3
	// A name that gains less is found all over a city: 南苑, 工业区宿舍.
	weakName = 2.1
	// A division's name with more meanings than this is a common noun.
	commonName = 12
	// One that gains this much is seldom the end of another place's name.
	strongName = 3.8
)

var (
	otherCity      = doubt{ruledOut, "the text names another city or province"}
	otherCounty    = doubt{2.2, "the text names another county"}
	farTown        = doubt{4.5, "the text names a town of another city"}
	otherTown      = doubt{1.5, "the text names another town"}
	otherRoad      = doubt{2.2, "the text names another road"}
	otherRoadNo    = doubt{2.2, "the text gives another road number"}
	otherNumber    = doubt{ruledOut, "the text gives another number"}
	otherName      = doubt{2.5, "the text names another place"}
	unlocated      = doubt{3.4, "only the name agrees, and not where it is"}
	otherEnding    = doubt{3.8, "the name has another ending"}
	addedEnding    = doubt{1.2, "the name has an added ending"}
	longerBefore   = doubt{3.2, "the name is only the end of a longer one"}
	longerAfter    = doubt{2.2, "the name is only the start of a longer one"}
	otherEstate    = doubt{6.5, "another estate or part of one comes in between"}
	passedNumber   = doubt{5.5, "a numbered part comes in between"}
	passedText     = doubt{1.2, "other text comes in between"}
	unexplained    = doubt{0.15, "the library does not have"}
	landmark       = doubt{ruledOut, "it is only a landmark"}
	unstatedNumber = doubt{1.0, "the text leaves out a numbered part"}
	unstatedTown   = doubt{0.04, "the text leaves out the town"}
	unstated       = doubt{0.05, "the text leaves out"}
)

// assessment is the work on one candidate.
type assessment struct {
	gain, doubt float32
	reasons     []Reason
	covered     []bool
	path        []placeID // from the candidate up to its divisions
	matched     span      // from the first part that the text names to the last
	lacksRoad   bool      // the path has a road that the text does not name
	lacksName   bool      // or another name
	located     bool      // the text has a county or a town that agrees
	elsewhere   span      // it says where the place is, in words that the path lacks
	leftover    bool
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
	covered := slices.Grow(m.covered[:0], len(m.spots))[:len(m.spots)]
	clear(covered)
	m.assessment = assessment{covered: covered, path: m.path[:0], matched: span{m.length(), 0}}
	last := m.trail[len(m.trail)-1]
	c := candidate{place: last.place, site: last.place, strides: span{start: int32(len(m.strides))}}
	for _, s := range m.trail {
		m.cover(s.span)
	}
	for id := last.place; !m.places[id].is(isDivision); id = m.places[id].parent {
		m.path = append(m.path, id)
	}
	m.matchAbove()
	var inBuilding float32
	for _, s := range m.trail {
		m.accept(s)
		if p := &m.places[s.place]; p.level() >= Building && s.place != m.trail[0].place {
			inBuilding += s.gain - s.loss
		} else {
			c.site = s.place
		}
	}
	c.strides.end = int32(len(m.strides))
	place := &m.places[last.place]
	m.checkRegion(place.division())
	m.checkLeftovers(m.strides[c.strides.start:], last.implied)

	if strides := m.strides[c.strides.start:]; !m.elsewhere.empty() && !m.located && (len(m.path) > len(strides) || place.division() != noDivision || strides[0].gain < strongName) {
		// Shops and estates have namesakes everywhere.
		if first := &m.places[strides[0].place]; len(strides) == 1 || len(strides) == 2 && last.implied && first.level() == Road {
			m.charge(unlocated, m.elsewhere)
		} else if first.level() > RoadNo && !m.places[strides[1].place].key.isName() && strides[0].gain < strongName && m.totals[0].cities > 1 {
			m.charge(doubt{unlocated.points / 2, unlocated.reason}, m.elsewhere)
		}
	}

	c.rank = m.gain - m.doubt
	c.siteRank = c.rank - inBuilding
	if place.row != noRow {
		c.rank += rowGain
		if m.explaining {
			m.record(rowGain, "the library has a row for it", span{})
		}
	}
	c.logOdds = logOdds(m.gain, inBuilding, m.doubt)
	c.open, c.end, c.implied, c.located, c.reasons = m.open || m.leftover && m.places[c.site].row == noRow && place.level() < Building, m.matched.end, last.implied, m.located, m.reasons
	c.complete = !m.open && m.doubt < 1.5 && c.logOdds > 0 && place.level() > Road && (place.row != noRow || !m.leftover || place.level() >= Building && m.places[c.site].row != noRow)
	if c.logOdds >= 0 && (m.best < 0 || c.beats(&m.candidates[m.best])) {
		m.best = len(m.candidates)
	}
	m.candidates = append(m.candidates, c)
}

// logOdds discounts the gain inside the site: most estates have a 3栋501.
func logOdds(gain, inBuilding, doubt float32) float32 {
	return min(0.9*gain-0.5*inBuilding, surest) - doubt
}

// agreementGain is what a division in the text gains, by its level.
var agreementGain = [...]float32{Province: 0.1, City: 0.3, County: 0.5, Town: 0.5, Community: 0.5}

func (c *candidate) beats(other *candidate) bool {
	return c.rank > other.rank || c.rank == other.rank && c.place < other.place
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
		if a.label != p.key.label() || m.covered[a.start] || a.start != after && (after >= 0 && a.start != m.nextContent(after) || after < 0 && a.end != anchorStart) {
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
	m.doubt += unstated.points
	if m.explaining {
		m.recordPlace(-unstated.points, unstated.reason, p)
	}
	switch {
	case p.key.isName():
		m.lacksRoad = m.lacksRoad || p.level() == Road
		m.lacksName = m.lacksName || p.level() > Road && !p.is(minor)
	case after >= 0 && m.spots[after].role == numberRole && !m.covered[after]:
		other := span{after, after}
		for m.spots[other.end].role == numberRole && !m.covered[other.end] {
			other.end++
		}
		m.cover(other)
		if m.open = true; p.level() == RoadNo && m.places[m.trail[0].place].level() >= AOI && (p.is(inColumn) || !m.places[m.path[0]].key.isName()) {
			m.charge(otherRoadNo, other)
		} else {
			m.charge(otherNumber, other)
		}
	case after >= 0 && p.level() != RoadNo:
		m.charge(unstatedNumber, span{})
	}
}

// checkRegion compares the divisions in the text with the candidate's.
func (m *Matcher) checkRegion(id divisionID) {
	var agreed, charged levelSet
	have := &m.divisions[id]
	conflicts := m.conflicts[:0]
	for i := range m.mentions {
		mention := &m.mentions[i]
		if !mention.empty() && (m.covered[mention.start] || m.covered[mention.end-1]) {
			continue // it is part of a name
		}
		if meaning := m.meaningRelatedTo(mention, id); meaning == nil && m.fitsHomonym(mention, have) {
			m.located = m.located || have.homonyms != noWord && mention.level >= County
		} else if meaning == nil && len(mention.meanings) > commonName {
			continue // 开发区 says nothing
		} else if meaning == nil {
			conflicts = append(conflicts, mention)
		} else if !agreed.has(meaning.level) && m.within(id, meaning.division) {
			agreed.add(meaning.level)
			m.located = m.located || meaning.level >= City
			m.credit(agreementGain[meaning.level], "the text agrees", mention.span)
		}
	}
	m.conflicts = conflicts
	if have.path[Town] != noDivision && !agreed.has(Town) {
		m.charge(unstatedTown, span{})
	}
	for _, mention := range conflicts {
		level := m.conflictLevel(mention, have, agreed)
		if charged.has(level) {
			continue
		}
		charged.add(level)
		d := [...]doubt{Province: otherCity, City: otherCity, County: otherCounty, Town: otherTown, Community: otherTown}[level]
		if !mention.leading && agreed.reaches(level) {
			d.points = min(d.points, otherTown.points) // such as a company's seat
		}
		if level == County && mention.level >= Town && !agreed.reaches(City) && m.divisions[m.commonDivision(mention.meanings[0].division, id)].level < City && have.path[City] != noDivision && !mention.short {
			d = farTown
		}
		m.charge(d, mention.span)
	}
}

// fitsHomonym reports whether a mention could hold a county that the library gives with no city: 朝阳区.
func (m *Matcher) fitsHomonym(mention *mention, have *divisionNode) bool {
	if have.path[City] != noDivision {
		return false
	}
	homonyms := m.meaningsOf(cmp.Or(m.divisions[have.path[County]].homonyms, have.homonyms))
	return slices.ContainsFunc(homonyms, func(x meaning) bool { return m.meaningRelatedTo(mention, x.division) != nil }) ||
		len(homonyms) == 0 && have.path[Province] == noDivision && mention.level < max(County, have.level)
}

// conflictLevel returns the level at which a mention parts from a division, on its kindest reading.
func (m *Matcher) conflictLevel(mention *mention, have *divisionNode, agreed levelSet) Level {
	if mention.level >= Town && (agreed.reaches(City) || have.path[City] == noDivision) || mention.level == County && have.path[Province] == noDivision {
		return mention.level
	}
	level := Province
	for _, meaning := range mention.meanings {
		path := &m.divisions[meaning.division].path
		switch {
		case !mention.levels.has(meaning.level) || meaning.level > mention.level+1:
		case path[City] != noDivision && path[City] == have.path[City], have.path[Province] == noDivision && meaning.level >= County:
			level = max(level, meaning.level, County)
		case meaning.level >= Town && m.divisions[m.region].level < meaning.level:
			level = max(level, County) // a town of that name may be missing from the table
		}
	}
	return level
}

// stretch is a run of text that no place on the path accounts for.
type stretch struct {
	span
	core    int   // characters of names
	numbers int   // characters of numbered parts
	endings class // of the names in it
}

// checkLeftovers charges for each stretch of text that the path does not explain.
func (m *Matcher) checkLeftovers(strides []stride, implied bool) {
	for _, s := range strides {
		if m.places[s.place].key.isName() {
			m.checkEdges(s)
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
				if h := &m.hits[k]; h.key == p.key && h.end-h.start > 1 && !h.overlaps(s.span) {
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
	for ; s.end < m.length() && !m.covered[s.end]; s.end++ {
		switch spot := &m.spots[s.end]; {
		case spot.role == numberRole:
			s.numbers++
		case m.text.Marks[s.end]&segment.Aside != 0:
		case spot.role == coreRole:
			s.core++
		case spot.role == suffixRole && s.core > 0:
			s.endings |= spot.class
		case spot.role == relationRole:
			s.endings |= relationWord
		}
	}
	return s
}

// checkEdges refuses a name that the text only has inside a longer one.
func (m *Matcher) checkEdges(s stride) {
	p := &m.places[s.place]
	if p.level() > Road && m.followsNearby(s.start) {
		m.charge(landmark, s.span)
	} else if before := s.start - 1; before >= 0 && !m.covered[before] && !m.gapBefore(s.start) && m.spots[before].role == coreRole && !p.is(minor) && p.level() != Community && !m.coverLocality(s, p.division()) {
		d := longerBefore
		switch {
		case s.place != m.trail[0].place && s.start < m.trail[0].start:
			d.points /= 3
		case !p.is(inColumn) && (s.gain >= strongName && m.spots[max(before-1, 0)].role == coreRole && before > 0 || m.spots[before].class&(localityEnding|directionWord) != 0 && s.gain > weakName+1):
			d.points /= 2.5 // more likely a locality that no table has
		case s.loss > 0, p.row != noRow && p.children > 0 && p.level() >= AOI, p.level() == Road && (before == 0 || m.spots[before-1].role != coreRole):
			d.points += 2
		}
		m.charge(d, span{before, s.end})
	}
	after := &m.spots[s.end]
	if first := &m.spots[s.start]; first.role == relationRole && p.is(minor) {
		m.cover(span{s.start, s.start + int32(first.length)}) // the library's 北 for 北边
	}
	if s.cut && !m.covered[s.end] && p.level() >= AOI && slices.ContainsFunc(m.atoms, func(a atom) bool { return a.start == s.end && a.counter == alley }) {
		m.charge(otherEnding, s.span) // 长龙十四巷 is not in 长龙苑
	}
	if m.covered[s.end] || m.gapBefore(s.end) || after.role != suffixRole || after.class&crossingWord != 0 || after.class&optionalSuffix != 0 && (!s.cut || p.level() == Community) {
		return
	}
	where := span{s.start, s.end + int32(max(after.length, 1))}
	if m.open = true; after.class&firmSuffix != 0 && p.children < 2 && p.level() > Road {
		m.charge(doubt{addedEnding.points / 2, addedEnding.reason}, where) // a firm is 厂, 店 or 有限公司 by turns
	} else if after.length > 1 && s.end < m.matched.end && p.level() > Road && m.spots[where.end].role == numberRole && m.spots[s.end-2].role == suffixRole {
		m.charge(otherEstate, where) // 阳光花园幼儿园 numbers its own buildings
	} else if s.cut && m.spots[s.end-1].role != suffixRole || after.class&roadSuffix != 0 || m.spots[s.end-1].class&roadSuffix != 0 {
		m.charge(otherEnding, where)
	} else {
		m.charge(addedEnding, where)
	}
}

// followsNearby reports whether 靠近 or the like ends at a position.
func (m *Matcher) followsNearby(at int32) bool {
	for length := int32(1); length <= min(at, 2); length++ {
		if s := &m.spots[at-length]; s.class&nearbyWord != 0 && int32(s.length) == length && (length > 1 || at == 1 || m.gapBefore(at-1) || m.spots[at-2].role >= numberRole && m.spots[at-2].role != relationRole) {
			return !m.covered[at-1]
		}
	}
	return false
}

// coverLocality explains a town's or a community's bare name that ends at a position: 坂田 in 坂田家和花园.
func (m *Matcher) coverLocality(name stride, near divisionID) bool {
	end := name.start
	if name.gain < weakName-0.5 {
		return false // 民主南路 is not the 南路 of 民主
	}
	for _, match := range m.matches {
		if match.End != end || match.End-match.Start < 2 {
			continue
		}
		id := wordID(match.Value)
		sameCity := func(x divisionID) bool {
			return m.related(x, near) || name.gain > weakName+1 && m.divisions[m.commonDivision(x, near)].level >= City
		}
		if slices.ContainsFunc(m.meaningsOf(id), func(x meaning) bool { return sameCity(x.division) || near == noDivision && x.level <= County }) ||
			slices.ContainsFunc(m.longerOf(id), func(long wordID) bool {
				postings := m.postingsOf(long)
				return len(postings) > 0 && m.places[postings[0].place].level() == Community && sameCity(postings[0].division)
			}) {
			m.cover(span{match.Start, end})
			if near != noDivision && slices.ContainsFunc(m.meaningsOf(id), func(x meaning) bool { return m.within(near, x.division) }) {
				m.located = true
				m.credit(agreementGain[Town], "the text agrees", span{match.Start, end})
			}
			return true
		}
	}
	return false
}

// checkUnplaced judges text that stands where the path may have parts of its own.
func (m *Matcher) checkUnplaced(s stretch) {
	if s.end <= m.matched.start && (s.endings != 0 || s.numbers > 0 || s.core > 1 && !m.gapBefore(s.end)) {
		m.elsewhere = s.span
	}
	if s.core == 0 {
		m.leftover = m.leftover || s.numbers > 0
		return
	}
	m.open = m.open || s.core > 1 && (s.endings != 0 || !m.gapBefore(s.end))
	if s.endings&relationWord == 0 {
		if s.endings&roadSuffix != 0 && m.lacksRoad {
			m.charge(otherRoad, s.span)
		}
		switch anchor := m.trail[0]; {
		case s.end == anchor.start && !m.places[anchor.place].key.isName() && (anchor.gain < weakName || m.lacksName && s.endings&estateSuffix != 0):
			m.charge(otherEstate, s.span)
		case s.endings&placeSuffix != 0 && (m.lacksName || s.end == anchor.start && anchor.gain < weakName):
			m.charge(otherName, s.span)
		}
	}
	m.charge(doubt{unexplained.points * float32(min(s.core, 6)), unexplained.reason}, s.span)
}

// checkBetween judges text between two parts of the path. Before a number it
// is grave, since the number then belongs to that text.
func (m *Matcher) checkBetween(s stretch, strides []stride) {
	var before, after *place
	for _, stride := range strides {
		if stride.start == s.end {
			after = &m.places[stride.place]
		} else if stride.end <= s.start {
			before = &m.places[stride.place]
		}
	}
	if after == nil || after.key.isName() {
		m.checkUnplaced(s)
		if s.numbers > 0 && s.start > m.trail[0].start && after != nil && after.is(minor) {
			m.charge(passedNumber, s.span)
		} else if s.numbers > 0 && s.core == 0 && s.start > m.trail[0].start {
			m.charge(passedText, s.span)
		}
		return
	}
	inBuilding := before != nil && before.level() >= Building
	switch {
	case s.endings&relationWord != 0:
		m.charge(landmark, s.span)
	case before != nil && m.isLandmark(s.start) && m.text.Marks[s.start]&segment.Aside != 0 && !m.gapBefore(s.start):
		m.charge(landmark, s.span)
	case s.core > 0 && s.core < 3 && strings.ContainsAny(m.text.Source(int(s.start), int(s.end)), "新老旧附负"):
		m.charge(otherNumber, s.span)
	case !inBuilding && (s.core > 1 || s.core == 1 && (m.spots[s.end-1].class&directionWord != 0 || s.endings != 0)):
		m.open = true
		m.charge(otherEstate, s.span)
	case s.numbers > 0:
		m.charge(passedNumber, s.span)
	case s.core == 1 && !inBuilding && m.spots[s.start-1].role != numberRole:
		m.open = true
		m.charge(otherEnding, s.span)
	case s.core > 0:
		m.charge(passedText, s.span)
	case m.spots[s.start].role == fillerRole && s.end-s.start > 1 && slices.ContainsFunc(m.trail, func(x stride) bool { return x.empty() && m.places[x.place].is(minor) }):
		m.charge(otherEstate, s.span) // 宿舍3栋 is not 厂房3栋
	}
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
	// Only the words before the next number or punctuation can be part of a name.
	name := stretch{span: span{s.start, s.start}}
	for ; name.end < s.end && m.spots[name.end].role < numberRole && m.text.Marks[name.end]&segment.Aside == 0 && (name.core == 0 || !m.gapBefore(name.end)); name.end++ {
		if spot := &m.spots[name.end]; spot.role == coreRole {
			name.core++
		} else if spot.role == suffixRole && name.core > 0 {
			name.endings |= spot.class
		}
	}
	m.open = m.open || s.core > 1 && p.level() < Building && (name.endings != 0 || s.endings != 0 || !m.gapBefore(s.start))
	if implied && p.is(minor) && (name.end-name.start > 1 && m.spots[name.start].role == fillerRole || name.endings != 0 && name.core > 1 || m.buildingAt(s.start)) {
		m.charge(otherEstate, name.span) // 宿舍 is not 办公楼
	}
	if name.core == 0 || p.level() <= Road || name.core > 1 && name.endings&roadSuffix != 0 && (!implied || name.endings&placeSuffix == 0) || name.end-name.start == 1 && m.spots[name.start].counter != noCounter {
		return
	}
	isEstate := m.text.Chars[name.start] == '分' || name.endings&(estateSuffix|villageSuffix) != 0 || name.core > 1 && m.spots[name.end].role == numberRole && !m.gapBefore(name.end)
	switch {
	case implied && !p.is(minor) && (name.core > 1 && !m.gapBefore(s.start) || name.endings != 0):
		m.charge(otherEstate, name.span)
	case implied || !p.key.isName() || p.is(minor):
	case s.start > m.matched.end && m.spots[s.start-1].role == noiseRole, m.gapBefore(s.start):
		if name.endings&(estateSuffix|villageSuffix) != 0 || m.buildingAt(name.end) {
			m.charge(otherName, name.span)
		}
	case isEstate:
		m.open = true
		m.charge(otherEstate, name.span)
	default:
		m.charge(longerAfter, name.span)
	}
}

// buildingAt reports whether a building or a unit is numbered at a position.
func (m *Matcher) buildingAt(at int32) bool {
	return slices.ContainsFunc(m.atoms, func(a atom) bool {
		return a.start == at && (a.counter == building || a.counter == unit || a.joined && a.digits() < 3 && m.spots[a.end].role == numberRole && m.labelEnd(a.end)-a.end < 3)
	})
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
