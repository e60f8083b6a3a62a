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
	walked     int // steps, and other work at about the same price
	crowd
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
	mostSkips       = 3
	mostSkippedTo   = 64 // children tried for a part that the text leaves out
	farthestName    = 16 // characters
	farthestAtoms   = 3
	mostAnchors     = 64
	mostWalkedSteps = 5_000 // real addresses take under a thousand
)

// isTooVague reports whether the search has given up.
func (m *Matcher) isTooVague() bool {
	return m.walked > mostWalkedSteps || len(m.mentions) > mostMentions
}

func (m *Matcher) search() {
	m.candidates, m.strides, m.stuck = m.candidates[:0], m.strides[:0], m.stuck[:0]
	if m.best, m.walked = -1, 0; m.isTooVague() {
		return
	}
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
			if len(m.anchors) == mostAnchors {
				m.walked += mostWalkedSteps + 1
				return
			}
			next := anchor{h, h.gain - float32(bits.Len(uint(len(m.postingsOf(h.word)))))/2 + float32(h.end)/8}
			at := len(m.anchors)
			for m.anchors = append(m.anchors, next); at > 0 && m.anchors[at-1].promise < next.promise; at-- {
				m.anchors[at], m.anchors[at-1] = m.anchors[at-1], next
			}
		}
	}
	var settledBy span
	for _, a := range m.anchors {
		if m.isTooVague() {
			return
		}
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
	if len(postings) > mostNamesakes {
		m.walkFromCrowd(h, postings, within)
		return
	}
	m.choose(postings, within, len(postings))
	m.walkFromEach(h, m.chosen)
}

func (a *arrays) mayLieIn(p posting, id divisionID) bool {
	return a.related(p.division, id) || a.divisions[p.division].path[Province] == noDivision
}

func (m *Matcher) walkFromEach(h *hit, postings []posting) {
	for _, p := range postings {
		if m.isTooVague() {
			return
		}
		m.trail = append(m.trail[:0], stride{span: h.span, place: p.place, gain: h.gain, loss: h.loss, cut: h.cut})
		m.walk(h.end, 0)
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
	if m.walked++; p.children == 0 || at == m.length() || m.isTooVague() {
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

// Either of these before a number makes it another number: 东2栋, 附1号.
const (
	directions = "东南西北中上下前后左右"
	qualifiers = "新老旧附负"
)

// isDistinction reports whether a place is only the 东 or 新 that tells 东2栋 from 2栋.
func (m *Matcher) isDistinction(p *place) bool {
	text := m.textAt(p.text)
	return p.is(minor) && len(text) == len("东") && strings.ContainsAny(text, directions+qualifiers)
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
		if role == numberRole || (role == coreRole || role == relationRole) && !m.isAside(at) {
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
	child := &m.places[p.firstChild]
	isEstateAtNumber := !p.key.isName() && p.level() >= RoadNo && child.level() >= AOI
	if p.children == 1 && child.key.isName() && (child.is(minor) || isEstateAtNumber) {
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
