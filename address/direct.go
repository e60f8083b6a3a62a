package address

import "github.com/guiyi/guiyi/segment"

// Most addresses are clean: a run of known names and numbers that lie, in that
// order, on the path to one place. Those are linked here, by one longest-match
// pass and one walk, for a fraction of the cost of a search. At the first thing
// that needs weighing this gives up, and the search starts afresh.

// token is a name in hits, or else a number in atoms.
type token struct {
	key  key // 0 for a number
	item int32
}

// directWalk is how far the tokens lead from one posting.
type directWalk struct {
	place, site             placeID
	next                    int // the first token that it does not explain
	gain, inBuilding, doubt float32
}

// linkDirectly reports whether the text is clean, and then leaves its place as the only candidate.
func (m *Matcher) linkDirectly() bool {
	anchor, ok := m.readDirectly()
	if !ok {
		return false
	}
	var best, second directWalk
	for _, p := range m.postingsOf(m.hits[m.tokens[anchor].item].word) {
		w := directWalk{place: p.place, site: p.place, next: anchor + 1}
		if !m.fitsOpening(p.division, &w) {
			continue
		}
		if !m.fitsAbove(p.place, anchor, &w) {
			continue
		}
		if m.walkDown(&w); w.next > best.next {
			best, w = w, best
		}
		if w.next > 0 && (second.next == 0 || w.next == best.next || second.next < best.next && m.places[w.site].row != noRow) {
			second = w
		}
	}
	if best.next == 0 || second.next == best.next || second.next > 0 && m.places[second.place].level() > Road && m.areNamesakes(&candidate{place: second.place, site: second.site}, &candidate{place: best.place, site: best.site}) {
		return false
	}
	return m.endDirectly(&best)
}

// readDirectly covers the text with tokens, and returns the name to start from.
func (m *Matcher) readDirectly() (anchor int, ok bool) {
	m.reset()
	m.tokens, m.opening, anchor = m.tokens[:0], m.opening[:0], -1
	chars, at := m.text.Chars, int32(0)
	for at < m.length() {
		c := chars[at]
		if c <= 'Z' && c >= '0' && m.text.Marks[at]&segment.Spelled == 0 {
			if end := m.readNumber(at); end > at {
				at = end
				continue
			}
		}
		value, length := m.dictionary.Longest(chars[at:])
		id, where := wordID(value), span{at, at + int32(length)}
		w := &m.words[id]
		if c <= '9' && c >= '0' || length < 3 && m.isLabelAt(at) {
			if end := m.readNumber(at); end >= where.end && end > at {
				at = end
				continue
			} else if end > at {
				return 0, false
			}
		}
		switch last := len(m.tokens) - 1; {
		case length == 0 || !m.text.Splits(int(where.end)):
			return anchor, anchor >= 0 && m.readRemark(at)
		case w.class&noiseWord != 0:
			m.setRole(where, noiseRole)
		case last < 0 && w.meanings != m.words[id+1].meanings && length > 1:
			m.opening = append(m.opening, id)
			m.setRole(where, divisionRole)
		case last < 0 && w.class&townSuffix != 0 && at > 0:
			m.setRole(where, divisionRole)
		case w.class&optionalSuffix != 0 && last >= 0 && last == anchor && !m.hits[len(m.hits)-1].cut && m.places[m.postingsOf(m.hits[len(m.hits)-1].word)[0].place].level() >= AOI:
			m.setRole(where, suffixRole)
		case last >= 0 && m.gapBefore(at) && m.tokens[last].key == 0 && m.atoms[len(m.atoms)-1].counter != number && m.atoms[len(m.atoms)-1].counter != lane:
			return anchor, anchor >= 0 && m.readRemark(at)
		case w.class&(relationWord|crossingWord) != 0:
			return 0, false
		case w.class&libraryName != 0 || len(m.longerOf(id)) == 1:
			h := hit{span: where, key: w.key, word: id, gain: w.weight}
			if w.class&libraryName == 0 {
				h = m.shortenedHit(m.longerOf(id)[0], where)
			}
			if len(m.postingsOf(h.word)) > 0 && (anchor < 0 || h.gain >= weakName) {
				anchor = len(m.tokens)
			}
			m.tokens, m.hits = append(m.tokens, token{h.key, int32(len(m.hits))}), append(m.hits, h)
		default:
			return 0, false
		}
		at = where.end
	}
	return anchor, anchor >= 0 && m.atomsArePlain()
}

// look notes the lexicon word at a position, for those who read its spot.
func (m *Matcher) look(at int32) {
	if value, length := m.dictionary.Longest(m.text.Chars[at:]); length > 0 {
		m.noteWord(&m.words[value], span{at, at + int32(length)})
	}
}

func (m *Matcher) isLabelAt(at int32) bool {
	if m.look(at); m.spots[at].class&(directionWord|ordinalWord) == 0 {
		return false
	}
	m.look(at + 1)
	return m.isHanLabel(at)
}

// readNumber adds the atom at a position to the tokens and returns its end, or the position if there is none.
func (m *Matcher) readNumber(at int32) int32 {
	labelEnd, count := m.labelEnd(at), len(m.atoms)
	m.look(labelEnd)
	end := m.readAtom(at, labelEnd)
	if len(m.atoms) > count {
		m.tokens = append(m.tokens, token{item: int32(count)})
	} else if m.spots[at].role != noiseRole {
		return at
	}
	return end
}

// readRemark reads, in full, a note that punctuation parts from the last number.
// It reports whether the note leaves the address as it is.
func (m *Matcher) readRemark(at int32) bool {
	if !m.gapBefore(at) || m.tokens[len(m.tokens)-1].key != 0 {
		return false
	}
	hits, atoms := len(m.hits), len(m.atoms)
	m.scan(at)
	m.findAtoms(at)
	for _, h := range m.hits[hits:] {
		if h.end-h.start > 2 {
			return false
		}
	}
	for _, match := range m.matches {
		if match.End-match.Start > 1 && len(m.meaningsOf(wordID(match.Value))) > 0 {
			return false
		}
	}
	return len(m.atoms) == atoms && !m.isLandmark(at) && m.atomsArePlain()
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
			return false
		}
	}
	if have.path[Town] != noDivision && !agreed.has(Town) {
		w.doubt += unstatedTown.points
	}
	return m.home == noDivision || m.within(division, m.home)
}

// fitsAbove reports whether the tokens before the anchor are all on a place's path.
func (m *Matcher) fitsAbove(id placeID, anchor int, w *directWalk) bool {
	h := &m.hits[m.tokens[anchor].item]
	w.gain, w.doubt = w.gain+h.gain, w.doubt+h.loss
	next := anchor - 1
	for p := &m.places[m.places[id].parent]; p.key != 0 && !p.is(isDivision); p = &m.places[p.parent] {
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

// walkDown follows the tokens for as long as each has one child that fits. It
// passes over an only child that the text leaves out.
func (m *Matcher) walkDown(w *directWalk) {
	for from, skipped := w.place, float32(0); w.next < len(m.tokens); {
		p, t := &m.places[from], m.tokens[w.next]
		k := t.key
		if k == 0 {
			k = numberKey(m.atoms[t.item].label, noCounter)
		}
		found, gain, loss := rootPlace, float32(0), float32(0)
		for id, end := m.firstChildFrom(p, k), p.firstChild+placeID(p.children); id < end && m.places[id].key.label() == k.label(); id++ {
			if g, l := m.fit(t, &m.places[id]); l < ruledOut {
				if found != rootPlace {
					return
				}
				found, gain, loss = id, g, l
			}
		}
		if found == rootPlace || m.places[found].is(isDivision) {
			if p.children != 1 || !p.is(hasOptional) {
				break
			}
			from, skipped = p.firstChild, skipped+leftOutLoss
			continue
		}
		w.gain, w.doubt = w.gain+gain, w.doubt+loss+skipped
		if m.places[found].level() < Building {
			w.site = found
		} else if w.inBuilding += gain - loss; p.level() < Building {
			w.site = from
		}
		from, w.place, skipped = found, found, 0
		w.next++
	}
}

// endDirectly accepts a walk that ends at a row, or inside one, with nothing
// left over but numbers that the library has no place for.
func (m *Matcher) endDirectly(w *directWalk) bool {
	p := &m.places[w.place]
	if p.key.counter() == fragment || p.is(strayRow) || p.level() <= Road || w.doubt > 1.5 ||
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
		if t.key != 0 {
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
