package address

import (
	"slices"

	"github.com/guiyi/guiyi/segment"
)

// reading is what one pass finds in a text, before any place is chosen: every
// known name, the numbered parts, and the divisions.
type reading struct {
	*Index
	home        divisionID // settles homonyms, and stands in where the text names no division
	homeMeaning [1]meaning

	literal bool // it reads library rows, which name their divisions in full

	text     segment.Text
	matches  []segment.Match
	spots    []spot // one for each character, and one for the end
	hits     []hit
	atoms    []atom
	mentions []mention
	region   divisionID // the deepest division that the text settles
	unsure   bool       // it names a deeper one, which has homonyms
	sounds   []segment.Char
}

// span is the characters from start up to end.
type span struct{ start, end int32 }

func (s span) empty() bool              { return s.start >= s.end }
func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }

// spot is what is known of one character.
type spot struct {
	firstMatch int32 // of those that start here or later
	// The longest lexicon word and the longest counter word that start here.
	class         class
	length        uint8
	counter       counter
	counterLength uint8
	role          role
}

// role says how much a character matters if no place accounts for it.
type role uint8

const (
	coreRole     role = iota // part of a name
	suffixRole               // 花园, 有限公司
	fillerRole               // 宿舍, 的
	numberRole               // part of an atom
	relationRole             // 对面, 100米
	floorRole
	noiseRole
	divisionRole
)

// hit is a library name found in the text.
type hit struct {
	span
	key  key
	word wordID
	gain float32
	loss float32 // for being shortened or misspelt
	cut  bool    // the name's ending is not in the text
}

const shortenedLoss = 0.5

func (r *reading) read(source string) {
	r.scan(source)
	r.findMentions()
	r.findAtoms()
}

// readField reads a library column below the divisions, where 南京 is only part of a name.
func (r *reading) readField(source string) {
	r.scan(source)
	r.findAtoms()
}

func (r *reading) scan(source string) {
	r.text.Fold(source)
	r.matches = r.dictionary.Scan(r.matches[:0], &r.text)
	size := len(r.text.Chars) + 1
	r.spots, r.hits = slices.Grow(r.spots[:0], size)[:size], r.hits[:0]
	next := 0
	for at := range r.spots {
		s := &r.spots[at]
		*s = spot{firstMatch: int32(next)}
		for ; next < len(r.matches) && int(r.matches[next].Start) == at; next++ {
			r.noteMatch(s, r.matches[next])
		}
	}
	r.assignRoles()
}

func (r *reading) noteMatch(s *spot, match segment.Match) {
	id, where := wordID(match.Value), span{match.Start, match.End}
	w := &r.words[id]
	if length := uint8(match.End - match.Start); length == 1 || r.text.Marks[match.Start+1]&segment.Gap == 0 {
		if w.class&^libraryName != 0 {
			s.class, s.length = w.class, length
		}
		if w.counter != noCounter {
			s.counter, s.counterLength = w.counter, length
		}
	}
	if w.class&libraryName != 0 {
		r.hits = append(r.hits, hit{span: where, key: w.key, word: id, gain: w.weight})
	}
	for _, long := range r.longer[w.longer:r.words[id+1].longer] {
		full := &r.words[long]
		if chars, _ := r.nameOf(long); !slices.Equal(chars, r.text.Chars[where.start:min(int(where.start)+len(chars), len(r.text.Chars))]) {
			gain := min(full.weight-shortenedLoss, 0.9*float32(where.end-where.start))
			r.hits = append(r.hits, hit{span: where, key: full.key, word: long, gain: gain, loss: shortenedLoss, cut: true})
		}
	}
}

func (r *reading) length() int32 { return int32(len(r.text.Chars)) }

func (r *reading) gapBefore(at int32) bool { return r.text.Marks[at]&segment.Gap != 0 }

func (r *reading) assignRoles() {
	for at := int32(0); at < r.length(); {
		s := &r.spots[at]
		role := coreRole
		switch {
		case s.class&noiseWord != 0:
			role = noiseRole
		case s.class&relationWord != 0:
			role = relationRole
		case s.class&(nameSuffix|divisionSuffix|crossingWord) != 0:
			role = suffixRole
		case s.class&fillerWord != 0:
			role = fillerRole
		default:
			at++
			continue
		}
		end := at + int32(s.length)
		r.setRole(span{at, end}, role)
		at = end
	}
}

func (r *reading) setRole(s span, role role) {
	for at := s.start; at < s.end; at++ {
		r.spots[at].role = role
	}
}

// isAccident reports whether a library name is in the text only by chance: 秦淮
// of 秦淮大院 in 秦淮区 or in 秦淮路, and 京浦 in 南京浦口.
func (r *reading) isAccident(h hit) bool {
	var free, core int32
	for _, s := range r.spots[h.start:h.end] {
		if s.role != divisionRole {
			free++
		}
		if s.role == coreRole {
			core++
		}
	}
	length := h.end - h.start
	switch {
	case h.cut && (core == 0 || r.spots[h.end].class&roadSuffix != 0 && !r.gapBefore(h.end)):
		return true
	case free == 0 && length < 4:
		return !slices.ContainsFunc(r.mentions, func(m mention) bool { return m.short && m.span == h.span })
	}
	return free == 1 && length == 2
}
