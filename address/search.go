package address

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/segment"
)

// The search starts at each place that a name in the text can mean, and walks
// down the tree as far as the text leads. Wherever a walk stops, assess checks
// the whole text against that path.

// searcher is the state of the search.
type searcher struct {
	anchors    []anchor
	trail      []stride // the walk under way
	stuck      []stride // roads and villages from which no walk led on
	strides    []stride // of all candidates
	conflicts  []*mention
	candidates []candidate
	best       int // in candidates; -1 if none is likely
	walked     int
}

// stride is a place on a walk, and the text that led to it: none if it was passed over.
type stride struct {
	span
	place      placeID
	gain, loss float32
	cut        bool
	implied    bool // the text ends before it, but leaves no other choice
}

const (
	numberGain  = 1.5
	leftOutLoss = 0.5
	impliedLoss = 0.5
	splitLoss   = 2.0

	mostSkips       = 3
	mostSkippedTo   = 64 // children tried for a part that the text leaves out
	farthestName    = 16 // characters
	farthestAtoms   = 3
	mostWalkedSteps = 50_000 // beyond them a text is too vague to link
)

func (m *Matcher) search() {
	m.candidates, m.strides, m.stuck = m.candidates[:0], m.strides[:0], m.stuck[:0]
	m.best, m.walked = -1, 0
	if m.walkFromHits(m.hits); m.settled() {
		return
	}
	m.walkFromRegion()
	// Two stretches of a road show as well as fifty that it settles nothing.
	slices.SortStableFunc(m.stuck, func(a, b stride) int { return cmp.Compare(b.gain, a.gain) })
	for _, s := range m.stuck[:min(len(m.stuck), 3)] {
		if m.best < 0 || m.candidates[m.best].rank < s.gain+numberGain {
			m.trail = append(m.trail[:0], s)
			m.conclude()
		}
	}
}

// searchNear looks again, with the names that the text nearly has.
func (m *Matcher) searchNear() {
	exact := len(m.hits)
	if !m.addNearHits() {
		return
	}
	// A misspelt road may change the verdict on an estate that was found before.
	for _, c := range m.candidates {
		if start := m.stridesOf(&c)[0].start; slices.ContainsFunc(m.hits[exact:], func(h hit) bool { return h.end <= start }) {
			m.search()
			return
		}
	}
	m.walkFromHits(m.hits[exact:])
}

func (m *Matcher) walkFromHits(hits []hit) {
	m.anchors = m.anchors[:0]
	for i := range hits {
		if h := &hits[i]; len(m.postingsOf(h.word)) > 0 {
			next := anchor{h, h.gain - float32(bits.Len(uint(len(m.postingsOf(h.word)))))/2 + float32(h.end)/8}
			at := len(m.anchors)
			for m.anchors = append(m.anchors, next); at > 0 && m.anchors[at-1].promise < next.promise; at-- {
				m.anchors[at], m.anchors[at-1] = m.anchors[at-1], next
			}
		}
	}
	var settledBy span
	for _, a := range m.anchors {
		// Once a walk explains everything, only another reading of its name can rival it.
		if settledBy.empty() || a.start <= settledBy.start && a.end >= settledBy.end-3 && a.end > settledBy.start {
			m.walkFrom(a.hit)
		}
		if settledBy.empty() && m.settled() {
			settledBy = a.span
		}
	}
}

type anchor struct {
	*hit
	promise float32
}

func (m *Matcher) settled() bool { return m.best >= 0 && m.candidates[m.best].complete }

func (m *Matcher) walkFrom(h *hit) {
	postings := m.postingsOf(h.word)
	within := noDivision
	if city := m.statedCity(); city != noDivision && !m.explaining && !m.mentions[0].overlaps(h.span) {
		within = city
	}
	if h.gain < weakName && len(postings) > 2 {
		if segment.IsDigit(m.text.Chars[h.start]) && m.spots[h.start].role == numberRole && h.start > 0 && m.spots[h.start-1].role < noiseRole {
			return // the 二区 of an estate
		}
		within = cmp.Or(m.divisions[m.region].path[County], within) // too weak to outweigh a county
	}
	for _, p := range postings {
		if m.related(p.division, within) || m.divisions[p.division].path[Province] == noDivision {
			m.trail = append(m.trail[:0], stride{span: h.span, place: p.place, gain: h.gain, loss: h.loss, cut: h.cut})
			m.walk(h.end, 0)
		}
	}
}

// walkFromRegion serves places that hang straight from a division: 横店镇3组5号.
func (m *Matcher) walkFromRegion() {
	if id := m.divisions[m.region].place; id != rootPlace && m.divisions[m.region].level >= County {
		at := m.afterRegion()
		if at > 0 && m.spots[at-1].role == suffixRole {
			at--
		}
		m.trail = append(m.trail[:0], stride{span: span{at, at}, place: id})
		m.walkOn(at, 0)
	}
}

// walk goes on from the end of the trail, or concludes there. It reports
// whether the trail led to a place without passing over any text.
func (m *Matcher) walk(at int32, skips int) bool {
	if m.walkOn(at, skips) {
		return true
	}
	last := m.trail[len(m.trail)-1]
	p := &m.places[last.place]
	switch {
	case skips > 0, p.key.counter() == fragment:
		return false
	case len(m.trail) == 1 && p.level() <= Road && p.row == noRow:
		if m.related(p.division(), m.region) {
			m.stuck = append(m.stuck, last) // a road has many of these, and they seldom matter
		}
	default:
		m.conclude()
	}
	return true
}

func (m *Matcher) walkOn(at int32, skips int) (advanced bool) {
	p := &m.places[m.trail[len(m.trail)-1].place]
	if m.walked++; p.children == 0 || at == m.length() || m.walked > mostWalkedSteps {
		return false
	}
	next := m.nextContent(at)
	first := 0
	for first < len(m.atoms) && m.atoms[first].start < at {
		first++
	}
	near := first
	for ; near < len(m.atoms) && m.atoms[near].start <= next; near++ {
		advanced = m.stepToNumber(p, near) || advanced
	}
	if m.stepToNames(p, span{at, next + 1}) || advanced {
		return true
	}
	if near > first {
		advanced = m.splitDigits(p, &m.atoms[near-1], m.atoms[near-1].start)
	}
	blocked := p.level() < Building && m.startsUnknownName(next)
	if p.is(hasOptional) && skips < mostSkips && p.children <= mostSkippedTo && next < m.length() && !blocked {
		for i := range placeID(p.children) {
			if child := &m.places[p.firstChild+i]; child.children > 0 && mayBeLeftOut(p, child) && !m.isDistinction(child) {
				advanced = m.take(stride{place: p.firstChild + i, loss: leftOutLoss}, at, skips+1) || advanced
			}
		}
	}
	if !advanced {
		m.stepToNames(p, span{next + 1, next + farthestName})
		for i := near; i < min(near+farthestAtoms, len(m.atoms)) && !blocked; i++ {
			if i == first || !m.atoms[i-1].joined && !m.atoms[i-1].listed {
				m.stepToNumber(p, i)
			}
		}
	}
	return advanced
}

const distinctions = "东南西北中上下前后左右新老旧附负"

// isDistinction reports whether a place is only the 东 or 新 that tells 东2栋 from 2栋.
func (m *Matcher) isDistinction(p *place) bool {
	text := m.textAt(p.text)
	return p.is(minor) && len(text) == len("东") && strings.Contains(distinctions, text)
}

// startsUnknownName reports whether a name that the library lacks starts at a
// position. The numbers after it are its own, so no walk need try them.
func (m *Matcher) startsUnknownName(at int32) bool {
	if at+1 >= m.length() || m.spots[at].role != coreRole || m.spots[at+1].role != coreRole {
		return false
	}
	for i := range m.hits {
		if h := &m.hits[i]; h.start <= at && h.end > at+1 {
			return false
		}
	}
	return true
}

// nextContent passes over suffixes, notes and divisions.
func (m *Matcher) nextContent(at int32) int32 {
	for ; at < m.length(); at++ {
		role := m.spots[at].role
		if role == numberRole || (role == coreRole || role == relationRole) && m.text.Marks[at]&segment.Aside == 0 {
			break
		}
	}
	return at
}

func (m *Matcher) take(s stride, at int32, skips int) bool {
	m.trail = append(m.trail, s)
	advanced := m.walk(at, skips)
	m.trail = m.trail[:len(m.trail)-1]
	return advanced
}

// childrenLabelled returns the children with k's name, or with its label and any counter.
func (a *arrays) childrenLabelled(p *place, k key) (from, to placeID) {
	from, to = a.childrenHinted(p, k)
	for from < to && a.places[from].key.label() != k.label() {
		from++
	}
	for to > from && a.places[to-1].key.label() != k.label() {
		to--
	}
	return from, to
}

// childrenHinted is childrenLabelled with a few false matches, and reads no place.
func (a *arrays) childrenHinted(p *place, k key) (from, to placeID) {
	hints, hint := a.hints[p.firstChild:][:p.children], k.hint()
	low := 0
	if guess := int(hint) - 1; uint(guess) < uint(len(hints)) && hints[guess] == hint && (guess == 0 || hints[guess-1] < hint) {
		low = guess // buildings and units are mostly numbered from 1
	} else {
		low = firstAtLeast(hints, hint)
	}
	high := low
	for high < len(hints) && hints[high] == hint {
		high++
	}
	return p.firstChild + placeID(low), p.firstChild + placeID(high)
}

// firstAtLeast returns the index of the first hint that is not less, or of the last.
func firstAtLeast(hints []uint16, hint uint16) (low int) {
	for size := len(hints); size > 1; size -= size / 2 {
		// Written without a branch, which the processor would guess wrong half the time.
		low += size / 2 & ((int(hints[low+size/2-1]) - int(hint)) >> 31)
	}
	return low
}

func (m *Matcher) stepToNames(p *place, starts span) (advanced bool) {
	if m.hints[p.firstChild+placeID(p.children)-1] < nameBit.hint() {
		return false
	}
	for i := range m.hits {
		if h := &m.hits[i]; h.start >= starts.start && h.start < starts.end {
			if id, end := m.childrenLabelled(p, h.key); id < end && !m.places[id].is(isDivision) {
				// A name that stops mid-word may be refused, so the place before it stays a candidate.
				whole := h.loss == 0 && (m.spots[h.end].role != coreRole || m.gapBefore(h.end))
				advanced = m.take(stride{span: h.span, place: id, gain: h.gain, loss: h.loss, cut: h.cut}, h.end, 0) && whole || advanced
			}
		}
	}
	return advanced
}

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
	case ending == have, ending == building && have == number, ending == number && have == building && next.digits() < 3 && last == index+1 && !m.atoms[index].label.isNumber():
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
			case !isRoom && from == a.start && (child.key.counter() == number || child.key.counter() == building && child.children == 0 && a.digits() > 4) && m.mayBeRoom(span{cut, a.labelEnd}) && (a.digits() > 4 || p.key.counter() == alley || p.key.counter() == zone):
				// No alley is so long that 七巷5201 is one house.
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

func (m *Matcher) mayBeRoom(digits span) bool {
	const tallestHouse, mostRoomsOnFloor = 20, 30
	value := labelOf(m.text.Chars[digits.start:digits.end])
	return m.text.Chars[digits.start] != '0' && value/100 <= tallestHouse && value%100 > 0 && value%100 <= mostRoomsOnFloor
}

// conclude assesses the trail. Where it ends just short of the only row that
// it can mean, as a road number does of its one estate, that is assessed too.
func (m *Matcher) conclude() {
	m.assess()
	length := len(m.trail)
	for id := m.impliedChild(m.trail[length-1].place); id != rootPlace; {
		m.trail = append(m.trail, stride{place: id, gain: impliedLoss - 0.05, loss: impliedLoss, implied: true})
		if id = m.impliedChild(id); id == rootPlace || !m.places[id].is(minor) {
			m.assess()
			break
		}
	}
	m.trail = m.trail[:length]
}

// impliedChild returns the child that stands for a place with no row: its only
// estate or remark, or the place itself with a note in brackets.
func (m *Matcher) impliedChild(id placeID) placeID {
	p := &m.places[id]
	if p.row != noRow || p.children == 0 {
		return rootPlace
	}
	if child := &m.places[p.firstChild]; p.children == 1 && child.key.isName() && (child.is(minor) || !p.key.isName() && p.level() >= RoadNo && child.level() >= AOI) {
		return p.firstChild
	}
	found, isGate := rootPlace, true
	for id := p.firstChild + placeID(p.children) - 1; id >= p.firstChild && m.places[id].key.isName(); id-- {
		if text := m.textAt(m.places[id].text); m.places[id].is(minor) && m.places[id].row != noRow && text[0] == '(' && isGate {
			found, isGate = id, strings.HasSuffix(text, "门)")
		}
	}
	return found
}
