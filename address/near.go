package address

import (
	"math/bits"
	"slices"

	"github.com/guiyi/guiyi/segment"
)

// Near matching runs only for texts that exact names leave open. Names are
// indexed by each pair of neighbouring sounds, in either order, so a homophone,
// a swap or a dropped character still leaves pairs to find a name by. The few
// names that share the most pairs with the text are then aligned with it.

const (
	longestGramList = 2000 // a pair that more names have tells too little
	usualGramsRead  = 160  // common pairs are read only for want of rare ones
	mostAligned     = 6
	longestNearName = 40

	homophoneLoss    = 0.7
	swapLoss         = 0.8
	secondSlipLoss   = 1.5 // two slips in one name more often make another name
	tradeLoss        = 1.5 // at most, for 天天健身 in place of 天天健身俱乐部
	substitutionLoss = 4.0
	// A direction or a digit tells neighbours apart: 东苑 and 西苑, 2村 and 3村.
	distinguishingWeight = 40
	leastHeard           = 0.42 // of a name's weight
	greatestNearLoss     = 4.5
)

// gram numbers a pair of sounds, or is 0 if either is unknown.
func gram(a, b uint16) int {
	if a == 0 || b == 0 {
		return 0
	}
	return int(min(a, b))*segment.SoundCount + int(max(a, b))
}

func (a *arrays) nameOf(id wordID) ([]segment.Char, []uint8) {
	from, to := a.words[id].chars, a.words[id+1].chars
	return a.chars[from:to], a.weights[from:to]
}

func (a *arrays) indexGrams() {
	if len(a.chars) == 0 {
		return
	}
	var grams []int
	var sounds []uint16
	eachGram := func(visit func(gram int, id wordID)) {
		for id := range wordID(len(a.words) - 1) {
			chars, weights := a.nameOf(id)
			if len(a.postingsOf(id)) == 0 || len(chars) < 3 || len(chars) > longestNearName {
				continue
			}
			grams, sounds = grams[:0], segment.AppendSounds(sounds[:0], chars)
			for i := 1; i < len(chars); i++ {
				if g := gram(sounds[i-1], sounds[i]); g != 0 && max(weights[i-1], weights[i]) > suffixWeight && !slices.Contains(grams, g) {
					grams = append(grams, g)
					visit(g, id)
				}
			}
		}
	}
	a.gramEnds = make([]uint32, segment.SoundCount*segment.SoundCount)
	eachGram(func(g int, _ wordID) { a.gramEnds[g]++ })
	total := uint32(0)
	for g, count := range a.gramEnds {
		a.gramEnds[g], total = total, total+count
	}
	a.grams = make([]wordID, total)
	eachGram(func(g int, id wordID) {
		a.grams[a.gramEnds[g]] = id
		a.gramEnds[g]++
	})
}

// nearSearch is the scratch memory of near matching.
type nearSearch struct {
	overlap    []uint8 // by word, how many pairs it shares with the text
	lists      [][]wordID
	sharing    []wordID
	ranked     []rankedWord
	heard      []uint16                     // the sound of each character; 0 where no name can be
	spoken     []uint16                     // the sounds of the name being aligned
	dropCosts  [longestNearName + 1]float32 // of dropping its first characters
	firstHeard int32
	heardAt    [segment.SoundCount]uint64 // by sound, a bit for each place after firstHeard that has it
	pairs      []pairing
}

type rankedWord struct {
	word  wordID
	score float32
}

// addNearHits adds the names that the text nearly has, and reports whether there are any.
func (m *Matcher) addNearHits() bool {
	if len(m.grams) == 0 {
		return false
	}
	m.listen()
	m.rankByGrams()
	exact := len(m.hits)
	enough := float32(-1)
	for _, r := range m.ranked {
		if r.score < enough {
			break
		}
		h := m.align(r.word)
		inside := func(longer hit) bool {
			isWholeVillage := h.cut && m.spots[h.end-1].class&villageSuffix != 0 && m.spots[h.end].role == numberRole // 新屋村12号 is not in 新屋村工业区
			return !longer.cut && longer.start <= h.start && h.end <= longer.end && (isWholeVillage || longer.span != h.span && longer.gain > h.gain)
		}
		if !h.empty() && !m.isAccident(h) && !slices.ContainsFunc(m.hits[:exact], inside) {
			m.hits = append(m.hits, h)
			if h.loss <= swapLoss && !h.cut {
				enough = r.score - 0.5 // only an equal could rival a name with one slip
			}
		}
	}
	return len(m.hits) > exact
}

// listen notes the sounds of the text, but for what is surely not part of a misspelt name.
func (m *Matcher) listen() {
	for _, sound := range m.heard {
		m.heardAt[sound] = 0
	}
	m.heard = segment.AppendSounds(m.heard[:0], m.text.Chars)
	for at := range m.heard {
		if role := m.spots[at].role; role == noiseRole || role == floorRole {
			m.heard[at] = 0
		}
	}
	for i := range m.mentions {
		if mention := &m.mentions[i]; !mention.short && mention.leading {
			clear(m.heard[mention.start:mention.end])
		}
	}
	for i := range m.atoms {
		if a := &m.atoms[i]; !m.isSpelled(a.start) && (a.counter != bare || a.digits() > 2 || a.joined) {
			clear(m.heard[a.start:a.end])
		}
	}
	if m.best >= 0 {
		// A road that its number follows is spelt right.
		strides := m.stridesOf(&m.candidates[m.best])
		for i := 1; i < len(strides); i++ {
			if m.places[strides[i].place].level() == RoadNo && m.places[strides[i-1].place].level() == Road {
				clear(m.heard[strides[i-1].start:strides[i-1].end])
			}
		}
	}
	// Misspelt names are sought in the 64 characters from the first that is heard.
	m.firstHeard = int32(max(slices.IndexFunc(m.heard, func(sound uint16) bool { return sound != 0 }), 0))
	m.heard = m.heard[:min(len(m.heard), int(m.firstHeard)+64)]
	for i, sound := range m.heard[m.firstHeard:] {
		if sound != 0 {
			m.heardAt[sound] |= 1 << i
		}
	}
}

// rankByGrams finds the names that share the most, and the rarest, pairs with the text.
func (m *Matcher) rankByGrams() {
	if m.overlap == nil {
		m.overlap = make([]uint8, len(m.words))
	}
	m.lists, m.ranked = m.lists[:0], m.ranked[:0]
	for at := int(m.firstHeard) + 1; at < len(m.heard); at++ {
		if g := gram(m.heard[at-1], m.heard[at]); g != 0 && m.gramEnds[g] > m.gramEnds[g-1] {
			m.lists = append(m.lists, m.grams[m.gramEnds[g-1]:m.gramEnds[g]])
		}
	}
	slices.SortFunc(m.lists, func(a, b []wordID) int { return len(a) - len(b) })
	sharing, most := m.countSharedGrams()
	overlap, least := m.overlap, min(most-most/3, 20)
	for _, id := range sharing {
		count := overlap[id]
		if overlap[id] = 0; count < least {
			continue
		}
		weight := m.words[id].weight()
		score := min(float32(count)/8, weight) - 0.3*weight
		if score < -0.3 || len(m.ranked) == mostAligned && score <= m.ranked[mostAligned-1].score || !m.mayBeNear(id) {
			continue
		}
		at := len(m.ranked)
		for at > 0 && m.ranked[at-1].score < score {
			at--
		}
		m.ranked = slices.Insert(m.ranked, at, rankedWord{id, score})
		m.ranked = m.ranked[:min(len(m.ranked), mostAligned)]
	}
}

// countSharedGrams fills overlap from the shortest lists. It returns the names
// in them, once for each list, and their highest count.
func (m *Matcher) countSharedGrams() (sharing []wordID, most uint8) {
	sharing, overlap := m.sharing[:0], m.overlap
	for i, names := range m.lists {
		if len(names) > longestGramList || i > 1 && len(sharing)+len(names) > usualGramsRead {
			break
		}
		sharing = append(sharing, names...)
		rarity := uint8(13 - bits.Len(uint(len(names))))
		for _, id := range names {
			count := min(overlap[id], 240) + rarity
			overlap[id], most = count, max(most, count)
		}
	}
	m.sharing = sharing
	return sharing, most
}

// mayBeNear reports whether a name is in the text's city, and not in the text already.
func (m *Matcher) mayBeNear(id wordID) bool {
	city := m.statedCity()
	return !slices.ContainsFunc(m.hits, func(h hit) bool { return h.word == id && !h.cut }) &&
		slices.ContainsFunc(m.postingsOf(id), func(p posting) bool { return m.related(p.division, city) })
}
