package address

import (
	"slices"

	"github.com/guiyi/guiyi/segment"
)

// This file is the direct path's one pass over the text.

// token is a name in hits, or else a number in atoms.
type token struct {
	key  key // 0 for a number
	item int32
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
		// Most words are plainly a division, or plainly a name.
		if length > 2 && c > '9' && chars[where.end-1] > 'Z' {
			w := m.words[id:][:2]
			opens := len(m.tokens) == 0 && w[0].meanings != w[1].meanings
			if opens && w[0].class == 0 {
				m.opening, at = append(m.opening, id), where.end
				continue
			}
			if !opens && w[0].class&(lexical|libraryName) == libraryName {
				m.takeName(hit{span: where, key: w[0].key, word: id, gain: w[0].weight()})
				at = where.end
				continue
			}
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
		len(m.tokens) == 0 && where.length() > 1 && w[0].meanings != w[1].meanings) && m.text.Splits(int(where.end))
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
	value, length := m.local.Longest(m.text.Chars[at:])
	if length == 0 {
		return
	}
	if w := &m.words[value]; w.counter != noCounter {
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
	switch {
	case len(m.atoms) < count: // a label that was read has turned out to be a floor
		m.anchor, end = -1, m.length()
	case len(m.atoms) > count:
		m.tokens = append(m.tokens, token{item: int32(count)})
	case m.spots[at].role != noiseRole:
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
		if h.length() > 2 && h.gain >= weakName {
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
