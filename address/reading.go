package address

import (
	"slices"

	"github.com/guiyi/guiyi/segment"
)

// reading is what one pass finds in a text, before any place is chosen: every
// known name, the numbered parts, and the divisions.
type reading struct {
	Index                  // a copy, which saves a pointer on every look-up
	home        divisionID // settles homonyms, and stands in where the text names no division
	homeMeaning [1]meaning

	literal bool // it reads library rows, which name their divisions in full

	text      segment.Text
	matches   []segment.Match
	spots     []spot // one for each character, and one for the end
	hits      []hit
	atoms     []atom
	mentions  []mention
	region    divisionID // the deepest division that the text settles
	unsure    bool       // it names a deeper one, which has homonyms
	narrowed  []meaning  // backs the meanings of mentions
	witnesses []meaning  // of the mentions that may bear out the next
	sounds    []segment.Char
}

// span is the characters from start up to end.
type span struct{ start, end int32 }

func (s span) length() int32            { return s.end - s.start }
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
	mayMention    bool // a division's name starts here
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

func (r *reading) read(source string) {
	r.text.Fold(source)
	r.readFolded()
}

func (r *reading) readFolded() {
	r.reset()
	start := r.readOpening()
	r.scan(start)
	r.findMentions(start)
	r.findAtoms(start)
}

// readField reads a library column below the divisions, where 南京 is only part of a name.
func (r *reading) readField(source string) {
	r.text.Fold(source)
	r.reset()
	r.scan(0)
	r.findAtoms(0)
}

func (r *reading) reset() {
	size := len(r.text.Chars) + 1
	if size > cap(r.spots) {
		r.spots = make([]spot, 2*size)
	}
	r.spots = r.spots[:size]
	clear(r.spots)
	r.matches, r.hits, r.atoms, r.mentions, r.narrowed = r.matches[:0], r.hits[:0], r.atoms[:0], r.mentions[:0], r.narrowed[:0]
	r.region, r.unsure = noDivision, false
}

// scan finds the words from a position on.
func (r *reading) scan(from int32) {
	dictionary := &r.dictionary
	if r.divisions[r.divisions[r.region].path[County]].place != rootPlace && !r.literal {
		dictionary = &r.local // after the name of one of the library's counties, far towns mean nothing
	}
	r.matches = dictionary.Scan(r.matches[:0], &r.text, int(from), len(r.text.Chars))
	at := from
	for i, match := range r.matches {
		for ; at <= match.Start; at++ {
			r.spots[at].firstMatch = int32(i)
		}
		r.noteMatch(match)
	}
	for ; at <= r.length(); at++ {
		r.spots[at].firstMatch = int32(len(r.matches))
	}
	r.assignRoles(from)
}

// noteWord records the job of a lexicon word.
func (r *reading) noteWord(w *word, where span) {
	if s, length := &r.spots[where.start], uint8(where.end-where.start); length == 1 || !r.gapBefore(where.start+1) {
		if w.class&lexical != 0 {
			s.class, s.length = w.class, length
		}
		if w.counter != noCounter {
			s.counter, s.counterLength = w.counter, length
		}
	}
}

func (r *reading) noteMatch(match segment.Match) {
	id, where := wordID(match.Value), span{match.Start, match.End}
	w := &r.words[id]
	if w.class&lexical != 0 || w.counter != noCounter {
		r.noteWord(w, where)
	}
	if w.meanings != r.words[id+1].meanings {
		r.spots[where.start].mayMention = true
	}
	if w.class&libraryName != 0 {
		r.hits = append(r.hits, hit{span: where, key: w.key, word: id, gain: w.weight()})
	}
	for _, long := range r.longerOf(id) {
		if chars, _ := r.nameOf(long); !slices.Equal(chars, r.text.Chars[where.start:min(int(where.start)+len(chars), len(r.text.Chars))]) {
			r.hits = append(r.hits, r.shortenedHit(long, where))
		}
	}
}

func (r *reading) shortenedHit(id wordID, where span) hit {
	full := &r.words[id]
	gain := min(full.weight()-shortenedLoss, 0.9*float32(where.end-where.start))
	return hit{span: where, key: full.key, word: id, gain: gain, loss: shortenedLoss, cut: true}
}

func (r *reading) length() int32 { return int32(len(r.text.Chars)) }

func (r *reading) gapBefore(at int32) bool { return r.text.Marks[at]&segment.Gap != 0 }

func (r *reading) isAside(at int32) bool { return r.text.Marks[at]&segment.Aside != 0 }

func (r *reading) isSpelled(at int32) bool { return r.text.Marks[at]&segment.Spelled != 0 }

func (r *reading) dashBefore(at int32) bool { return r.text.Marks[at]&segment.Dash != 0 }

func (r *reading) source(s span) string { return r.text.Source(int(s.start), int(s.end)) }

func (r *reading) assignRoles(from int32) {
	for at := from; at < r.length(); {
		s := &r.spots[at]
		if s.class == 0 {
			at++
			continue
		}
		var role role
		switch {
		case s.class&(relationWord|fillerWord) != 0 && s.length > 1 && r.opensPlaceName(at):
			at++
			continue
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

// opensPlaceName reports whether a word such as 向南 or 大门 is here the start of a name: 向南村, 大门坊.
func (r *reading) opensPlaceName(at int32) bool {
	s := &r.spots[at]
	if next := &r.spots[at+int32(s.length)]; next.length == 1 && next.class&(villageSuffix|estateSuffix) != 0 {
		return true
	}
	// Nothing can be opposite or south of a division.
	return s.class&relationWord != 0 && (at == 0 || r.spots[at-1].role == divisionRole || r.text.Chars[at] == '向' && r.spots[at+2].class&roadSuffix != 0)
}

func (r *reading) setRole(s span, role role) {
	spots := r.spots[s.start:s.end]
	for i := range spots {
		spots[i].role = role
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
	case h.start > 0 && core == 0 && r.spots[h.start].role == fillerRole && int32(r.spots[h.start-1].length) > length:
		return true // 舍楼 in 宿舍楼
	case h.cut && (core == 0 || r.spots[h.end].class&roadSuffix != 0 && !r.gapBefore(h.end)):
		return true
	case free == 0 && length < 4:
		return !slices.ContainsFunc(r.mentions, func(m mention) bool { return m.short && m.span == h.span })
	}
	return free == 1 && length == 2
}
