package address

import "slices"

// Most addresses are clean: a run of known names and numbers that lie, in that
// order, on the path to one place. Those are linked here, by one longest-match
// pass and one walk, for a fraction of the cost of a search. At the first thing
// that needs weighing this gives up, and the search starts afresh.

// directPath is the state of that pass and that walk.
type directPath struct {
	opening []wordID  // the divisions
	tokens  []token   // all that follows them
	anchor  int       // the token to start from
	starts  []posting // the anchor's
	direct  directWalk
}

// directWalk is how far the tokens lead from one posting.
type directWalk struct {
	place, site             placeID
	from                    placeID // place, or a child that the text leaves out; rootPlace once the walk has stopped
	firstChild, endChild    placeID // of from, those to try next
	skipped                 float32 // the loss for that child
	next                    int     // the first token that it does not explain
	gain, inBuilding, doubt float32
}

// startDirectly starts m.direct on the one path that fits the text, if there is one.
func (m *Matcher) startDirectly() {
	var best, second directWalk
	for _, p := range m.starts {
		w := directWalk{place: p.place, site: p.place, from: p.place, next: m.anchor + 1}
		if !m.fitsOpening(p.division, &w) || !m.fitsAbove(p.place, &w) {
			continue
		}
		if best.next > 0 {
			m.walkDown(&best)
			m.walkDown(&w)
		}
		if w.next == best.next && m.describeOnePlace(w.place, best.place) {
			if m.rankOf(&w) > m.rankOf(&best) {
				best = w
			}
			continue
		}
		if w.next > best.next {
			best, w = w, best
		}
		if w.next > 0 && (second.next == 0 || w.next == best.next || second.next < best.next && m.places[w.site].row != noRow) {
			second = w
		}
	}
	if m.direct = best; best.next == second.next ||
		m.places[second.place].level() > Road && m.areNamesakes(&candidate{place: second.place, site: second.site}, &candidate{place: best.place, site: best.site}) {
		m.direct = directWalk{}
	}
}

func (m *Matcher) rankOf(w *directWalk) float32 {
	if m.places[w.place].row != noRow {
		return w.gain - w.doubt + rowGain
	}
	return w.gain - w.doubt
}

// fitsOpening reports whether every division in the text holds this one, or lies in it.
func (m *Matcher) fitsOpening(division divisionID, w *directWalk) bool {
	var agreed levelSet
	have := &m.divisions[division]
	for _, id := range m.opening {
		fits := false
		for _, meaning := range m.meaningsOf(id) {
			if have.path[meaning.level] == meaning.division {
				if fits = true; !agreed.has(meaning.level) {
					agreed.add(meaning.level)
					w.gain += agreementGain[meaning.level]
				}
				break
			}
			fits = fits || meaning.level > have.level && m.within(meaning.division, division)
		}
		if !fits {
			// A wrong county is outweighed where road, number and estate have only this place.
			inCity := func(x meaning) bool {
				return x.level == County && m.divisions[x.division].path[City] == have.path[City]
			}
			if len(m.starts) > 1 || m.anchor < 2 || w.doubt > 0 || agreed == 0 || !slices.ContainsFunc(m.meaningsOf(id), inCity) {
				return false
			}
			w.doubt += otherCounty.points
		}
	}
	if have.path[Town] != noDivision && !agreed.has(Town) {
		w.doubt += unstatedTown.points
	}
	return m.home == noDivision || m.within(division, m.home)
}

// fitsAbove reports whether the tokens before the anchor are all on a place's path.
func (m *Matcher) fitsAbove(id placeID, w *directWalk) bool {
	h := &m.hits[m.tokens[m.anchor].item]
	w.gain, w.doubt = w.gain+h.gain, w.doubt+h.loss
	next := m.anchor - 1
	for p := &m.places[m.places[id].parent]; !p.is(isDivision); p = &m.places[p.parent] {
		if next >= 0 {
			if gain, loss := m.fit(m.tokens[next], p); loss < ruledOut {
				w.gain, w.doubt, next = w.gain+gain, w.doubt+loss, next-1
				continue
			}
			if !p.key.isName() && p.level() != RoadNo {
				return false
			}
		}
		w.doubt += unstated.points
	}
	return next < 0
}

func (m *Matcher) fit(t token, p *place) (gain, loss float32) {
	switch {
	case t.key == p.key:
		return m.hits[t.item].gain, m.hits[t.item].loss
	case t.key == 0 && m.atoms[t.item].label == p.key.label():
		return numberGain, m.numberLoss(int(t.item), p)
	}
	return 0, ruledOut
}

func (m *Matcher) walkDown(w *directWalk) {
	for m.walksOn(w) {
		m.aim(w)
		m.stepDown(w)
	}
}

func (m *Matcher) walksOn(w *directWalk) bool { return w.from != rootPlace && w.next < len(m.tokens) }

// aim finds the children that may fit the next token.
func (m *Matcher) aim(w *directWalk) {
	t := m.tokens[w.next]
	if t.key == 0 {
		t.key = numberKey(m.atoms[t.item].label, noCounter)
	}
	w.firstChild, w.endChild = m.childrenHinted(&m.places[w.from], t.key)
}

// stepDown goes to the one child that fits the next token, or else passes over
// an only child that the text leaves out.
func (m *Matcher) stepDown(w *directWalk) {
	parent, p := w.from, &m.places[w.from]
	var fitting int
	var gain, loss float32
	for id := w.firstChild; id < w.endChild; id++ {
		if g, l := m.fit(m.tokens[w.next], &m.places[id]); l < ruledOut && !m.places[id].is(isDivision) {
			w.from, gain, loss = id, g, l
			fitting++
		}
	}
	switch {
	case fitting == 1:
		w.gain, w.doubt = w.gain+gain, w.doubt+loss+w.skipped
		if m.places[w.from].level() < Building {
			w.site = w.from
		} else if w.inBuilding += gain - loss; p.level() < Building {
			w.site = parent
		}
		w.place, w.skipped = w.from, 0
		w.next++
	case fitting == 0 && p.children == 1 && p.is(hasOptional) && !m.isDistinction(&m.places[p.firstChild]):
		w.from, w.skipped = p.firstChild, w.skipped+leftOutLoss
	default:
		w.from = rootPlace
	}
}

// endDirectly accepts a walk that ends at a row, or inside one, with nothing
// left over but numbers that the library has no place for.
func (m *Matcher) endDirectly() bool {
	w := &m.direct
	p := &m.places[w.place]
	if p.key.counter() == fragment || p.level() <= Road || w.doubt > otherCounty.points+0.5 ||
		p.row == noRow && (p.level() < Building || m.places[w.site].row == noRow || p.children == 1 && m.places[p.firstChild].key.isName()) {
		return false
	}
	last := stride{place: w.place}
	if t := m.tokens[w.next-1]; t.key != 0 {
		last.span = m.hits[t.item].span
	} else {
		last.span = m.atoms[t.item].span
	}
	for _, t := range m.tokens[w.next:] {
		if t.key != 0 && (p.key.isName() || m.hits[t.item].gain >= weakName) {
			return false
		}
		// The rows of its buildings may spell the estate another way.
		if t.key == 0 && p.children == 0 && p.level() < Building && m.atoms[t.item].counter == building {
			return false
		}
	}
	if last.end < m.length() && p.children > 0 {
		// The search knows more ways on, such as a unit left out.
		m.trail, m.strides, m.best, m.walked = append(m.trail[:0], last), m.strides[:0], -1, 0
		if m.walkOn(last.end, 0); len(m.candidates) > 0 {
			return false
		}
	}
	m.strides = append(m.strides[:0], last)
	m.candidates = append(m.candidates, candidate{place: w.place, site: w.site, strides: span{0, 1}, logOdds: logOdds(w.gain, w.inBuilding, w.doubt)})
	return true
}
