package address

import (
	"slices"

	"github.com/guiyi/guiyi/segment"
)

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

// token is a name in hits, or else a number in atoms.
type token struct {
	key  key // 0 for a number
	item int32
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

// readDirectly covers the text with tokens, and reports whether it could.
func (m *Matcher) readDirectly() bool {
	m.reset()
	m.tokens, m.opening, m.anchor = m.tokens[:0], m.opening[:0], -1
	chars, marks := m.text.Chars, m.text.Marks
	for at := int32(0); int(at) < len(chars); {
		c := chars[at]
		if c <= 'Z' && c >= '0' && marks[at]&segment.Spelled == 0 {
			if end := m.readNumber(at); end > at {
				at = end
				continue
			}
		} else if marks[at]&segment.Gap != 0 && c > 'Z' && m.endsInsideBuilding() {
			return m.readRemark(at)
		}
		value, length := m.local.Longest(chars[at:])
		id, where := wordID(value), span{at, at + int32(length)}
		if w := &m.words[id]; w.class&(lexical|libraryName) == libraryName && length > 2 && c > '9' && (len(m.tokens) > 0 || w.meanings == m.words[id+1].meanings) && chars[where.end-1] > 'Z' {
			m.takeName(hit{span: where, key: w.key, word: id, gain: w.weight()}) // most words are plainly this
			at = where.end
			continue
		}
		if !m.canStand(id, where) {
			id, where = m.shorterWord(at)
		}
		if where.end-at < 3 || c <= '9' {
			if end := m.readLabel(at); end >= max(where.end, at+1) {
				at = end
				continue
			} else if end > at {
				return false
			}
		}
		if id == noWord || !m.takeWord(id, where) {
			return false
		}
		at = where.end
	}
	return true
}

func (m *Matcher) endsInsideBuilding() bool {
	if len(m.tokens) == 0 || m.tokens[len(m.tokens)-1].key != 0 {
		return false
	}
	ending := m.atoms[len(m.atoms)-1].counter
	return ending == bare || ending >= building
}

func (m *Matcher) canStand(id wordID, where span) bool {
	w := m.words[id:][:2]
	return (w[0].class&(libraryName|noiseWord|optionalSuffix|townSuffix|relationWord) != 0 || w[0].longer+1 == w[1].longer ||
		len(m.tokens) == 0 && where.end-where.start > 1 && w[0].meanings != w[1].meanings) && m.text.Splits(int(where.end))
}

// shorterWord returns the longest word at a position that can stand there.
func (m *Matcher) shorterWord(at int32) (wordID, span) {
	m.matches = m.local.Scan(m.matches[:0], &m.text, int(at), int(at)+1)
	for _, match := range slices.Backward(m.matches) {
		if id, where := wordID(match.Value), (span{at, match.End}); m.canStand(id, where) {
			return id, where
		}
	}
	return noWord, span{at, at}
}

func (m *Matcher) takeWord(id wordID, where span) bool {
	w, last := &m.words[id], len(m.tokens)-1
	switch {
	case w.class&noiseWord != 0:
		m.setRole(where, noiseRole)
	case last < 0 && w.meanings != m.words[id+1].meanings && (w.class&libraryName == 0 || !m.meanings[w.meanings].short || m.meanings[w.meanings].level < Town):
		m.opening = append(m.opening, id)
	case last < 0 && w.class&townSuffix != 0 && where.start > 0:
	case w.class&optionalSuffix != 0 && last >= 0 && last == m.anchor && m.endsInEstate():
		m.setRole(where, suffixRole)
	case w.class&(relationWord|crossingWord) != 0:
		return false
	case w.class&libraryName != 0:
		m.takeName(hit{span: where, key: w.key, word: id, gain: w.weight()})
	case len(m.longerOf(id)) == 1:
		m.takeName(m.shortenedHit(m.longerOf(id)[0], where))
	default:
		return false
	}
	return true
}

func (m *Matcher) takeName(h hit) {
	if m.words[h.word].postings != m.words[h.word+1].postings && (m.anchor < 0 || h.gain >= weakName) {
		m.anchor = len(m.tokens)
	}
	m.tokens, m.hits = append(m.tokens, token{h.key, int32(len(m.hits))}), append(m.hits, h)
}

func (m *Matcher) endsInEstate() bool {
	h := &m.hits[len(m.hits)-1]
	return !h.cut && m.places[m.postingsOf(h.word)[0].place].level() >= AOI
}

// look notes the lexicon words at a position, for those who read its spot.
func (m *Matcher) look(at int32) {
	if value, length := m.local.Longest(m.text.Chars[at:]); length == 0 {
		return
	} else if w := &m.words[value]; w.counter != noCounter {
		m.noteWord(w, span{at, at + int32(length)})
		return
	}
	m.matches = m.local.Scan(m.matches[:0], &m.text, int(at), int(at)+1)
	for _, match := range m.matches {
		m.noteWord(&m.words[match.Value], span{at, match.End})
	}
}

// readLabel is readNumber for 三栋 and 东区.
func (m *Matcher) readLabel(at int32) int32 {
	if c := m.text.Chars[at]; c > '9' {
		if m.words[m.local.Lookup(m.text.Chars[at:at+1])].class&(directionWord|ordinalWord) == 0 {
			return at
		}
		m.look(at)
		if m.look(at + 1); !m.isHanLabel(at) {
			return at
		}
	} else if c < '0' {
		return at
	}
	return m.readNumber(at)
}

// readNumber reads the atom or the phone number at a position and returns its
// end, or the position if there is none.
func (m *Matcher) readNumber(at int32) int32 {
	labelEnd, count := m.labelEnd(at), len(m.atoms)
	if labelEnd < m.length() && m.text.Chars[labelEnd]-'0' > 'Z'-'0' {
		m.look(labelEnd)
	}
	end := m.readAtom(at, labelEnd)
	if len(m.atoms) < count {
		m.anchor, end = -1, m.length() // a label that was read has turned out to be a floor
	} else if len(m.atoms) > count {
		m.tokens = append(m.tokens, token{item: int32(count)})
	} else if m.spots[at].role != noiseRole {
		return at
	}
	return end
}

// readRemark reads, in full, a note that punctuation parts from the last number.
// It reports whether the note leaves the address as it is.
func (m *Matcher) readRemark(at int32) bool {
	hits, atoms := len(m.hits), len(m.atoms)
	m.scan(at)
	m.findAtoms(at)
	for _, h := range m.hits[hits:] {
		if h.end-h.start > 2 && h.gain >= weakName {
			return false
		}
	}
	for _, match := range m.matches {
		if meanings := m.meaningsOf(wordID(match.Value)); len(meanings) > 0 && (meanings[0].level <= City || !meanings[0].short) {
			return false
		}
	}
	return len(m.atoms) == atoms && !m.isLandmark(at)
}

func (m *Matcher) atomsArePlain() bool {
	count := len(m.atoms)
	m.relateAtoms()
	for i := range m.atoms {
		if a := &m.atoms[i]; a.listed || a.onFloor != noLabel {
			return false
		}
	}
	return len(m.atoms) == count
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
