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
			return !longer.cut && longer.start <= h.start && h.end <= longer.end && (longer.span != h.span && longer.gain > h.gain || h.cut && m.spots[h.end-1].class&villageSuffix != 0 && m.spots[h.end].role == numberRole)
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
		if a := &m.atoms[i]; m.text.Marks[a.start]&segment.Spelled == 0 && (a.counter != bare || a.digits() > 2 || a.joined) {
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
	m.lists, m.sharing, m.ranked = m.lists[:0], m.sharing[:0], m.ranked[:0]
	for at := int(m.firstHeard) + 1; at < len(m.heard); at++ {
		if g := gram(m.heard[at-1], m.heard[at]); g != 0 && m.gramEnds[g] > m.gramEnds[g-1] {
			m.lists = append(m.lists, m.grams[m.gramEnds[g-1]:m.gramEnds[g]])
		}
	}
	slices.SortFunc(m.lists, func(a, b []wordID) int { return len(a) - len(b) })
	var most uint8
	read := 0
	for i, names := range m.lists {
		if read += len(names); len(names) > longestGramList || i > 1 && read > usualGramsRead {
			break
		}
		rarity := uint8(13 - bits.Len(uint(len(names))))
		for _, id := range names {
			count := m.overlap[id]
			if count == 0 {
				m.sharing = append(m.sharing, id)
			}
			count = min(count, 240) + rarity
			m.overlap[id], most = count, max(most, count)
		}
	}
	for _, id := range m.sharing {
		count := m.overlap[id]
		if m.overlap[id] = 0; count < min(most-most/3, 20) {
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

// mayBeNear reports whether a name is in the text's city, and not in the text already.
func (m *Matcher) mayBeNear(id wordID) bool {
	city := m.statedCity()
	return !slices.ContainsFunc(m.hits, func(h hit) bool { return h.word == id && !h.cut }) &&
		slices.ContainsFunc(m.postingsOf(id), func(p posting) bool { return m.related(p.division, city) })
}

// pairing matches a character of a name with one of the text, or two with two
// that are swapped, and holds the best alignment that ends there.
type pairing struct {
	name, text, size int32
	start            int32 // in the text
	gain, loss       float32
	sure             int32 // core characters that are written exactly
}

// align finds a name in the text, allowing homophones, swaps, and characters
// dropped or added. One character for another is nearly always another name.
func (m *Matcher) align(id wordID) hit {
	name, weights := m.nameOf(id)
	size := int32(len(name))
	m.spoken = segment.AppendSounds(m.spoken[:0], name)
	if !m.isMostlyHeard(id, weights) {
		return hit{}
	}
	before := &m.dropCosts
	for i := range name {
		before[i+1] = before[i] + float32(max(weights[i], distinction(name, i)))/coreWeight
	}
	mostForEnding := float32(ruledOut)
	if m.words[id].class&tradeName != 0 {
		mostForEnding = tradeLoss
	}
	m.pairs = m.pairs[:0]
	var best pairing
	var bestEnd int32
	cut := false
	for i := range size {
		sound, following := m.spoken[i], name[min(i+1, size-1)]
		for places := m.heardAt[sound] | m.heardAt[m.spoken[min(i+1, size-1)]]; places != 0; places &= places - 1 {
			j := m.firstHeard + int32(bits.TrailingZeros64(places))
			heard := m.heard[j]
			if heard != sound && m.text.Chars[j] != following {
				continue
			}
			next := pairing{name: i, text: j, size: 1, start: j, gain: float32(weights[i]) / coreWeight}
			switch {
			case heard == 0:
				continue
			case name[i] == m.text.Chars[j]:
				if weights[i] > suffixWeight && m.spots[j].role != suffixRole {
					next.sure = 1
				}
			case i+1 < size && j+1 < m.length() && name[i] == m.text.Chars[j+1] && name[i+1] == m.text.Chars[j] && max(name[i], name[i+1]) > '9':
				next.size, next.gain, next.loss, next.sure = 2, next.gain+float32(weights[i+1])/coreWeight, swapLoss, 2
			case heard == sound:
				next.loss = homophoneLoss * next.gain
			default:
				continue
			}
			if len(m.pairs) == 4*longestNearName {
				break
			}
			next = m.extend(next, before[:])
			m.pairs = append(m.pairs, next)
			dropped := before[size] - before[i+next.size]
			next.loss += min(droppedLoss(dropped), mostForEnding)
			if end := j + next.size; next.gain-next.loss > best.gain-best.loss && m.text.Splits(int(end)) {
				best, bestEnd, cut = next, end, dropped > 0
			}
		}
	}
	w := &m.words[id]
	if best.loss > greatestNearLoss || best.gain < leastHeard*w.weight() || best.sure < 2 && (best.sure == 0 && best.gain < w.weight()-0.01 || best.loss > swapLoss+0.25) || cut && best.sure < 3 && best.loss > 1 || !m.text.Splits(int(best.start)) {
		return hit{}
	}
	if w.class&businessName != 0 && best.loss > 0 && m.readsAsEstate(bestEnd, cut) {
		return hit{} // 康乐花园6栋 is not 康乐幼儿园
	}
	return hit{span: span{best.start, bestEnd}, key: w.key, word: id, gain: best.gain - best.loss/2, loss: best.loss, cut: cut}
}

// readsAsEstate reports whether a name that ends at a position has an estate's suffix, or no suffix and then numbers.
func (m *Matcher) readsAsEstate(end int32, cut bool) bool {
	last := end - 1
	for last > 0 && m.spots[last].role == suffixRole && int32(m.spots[last-1].length) > end-last {
		last--
	}
	return m.spots[last].role == suffixRole && m.spots[last].class&(estateSuffix|villageSuffix) != 0 && m.spots[last].class&businessSuffix == 0 ||
		cut && m.spots[end].role == numberRole
}

// isMostlyHeard reports whether enough of a name's sounds are in the text to
// align it. An estate from a library's own column may lose its start, but then
// only one character: 百水芊城 is not 百水芊城向水坊.
func (m *Matcher) isMostlyHeard(id wordID, weights []uint8) bool {
	var heard, missing int
	for i, sound := range m.spoken {
		if m.heardAt[sound] != 0 {
			heard += int(weights[i])
		} else if heard > 0 && weights[i] > suffixWeight {
			missing++
		}
	}
	return float32(heard) >= leastHeard*coreWeight*m.words[id].weight() && (missing < 2 || m.words[id].class&listedEstate == 0)
}

// distinction is the least that dropping a character costs.
func distinction(name []segment.Char, at int) uint8 {
	if c := name[at]; c <= 'Z' || at == 0 && len(name) < 6 && isDistinguishing(c) && c != '中' || at == len(name)-2 && at > 1 && isDistinguishing(c) && name[at+1] != '心' {
		return distinguishingWeight
	}
	return 0
}

func isDistinguishing(c segment.Char) bool {
	return c <= 'Z' || c == '东' || c == '西' || c == '南' || c == '北' || c == '中' || c == '支' || c == '横'
}

// droppedLoss forgives one character more readily than several, which make another name.
func droppedLoss(weight float32) float32 { return weight + max(weight-1, 0)*0.4 }

// extend puts the best earlier alignment before a pairing.
func (m *Matcher) extend(next pairing, before []float32) pairing {
	if last := len(m.pairs) - 1; last >= 0 && next.loss == 0 {
		if p := m.pairs[last]; p.name+p.size == next.name && p.text+p.size == next.text && p.loss <= swapLoss {
			next.start, next.gain, next.loss, next.sure = p.start, p.gain+next.gain, p.loss, p.sure+next.sure
			return next // it simply goes on, which nothing can beat
		}
	}
	best := next
	best.loss += min(droppedLoss(before[next.name]), before[next.name]*0.5+0.5) // a developer's or a district's name is often left off
	for i := range m.pairs {
		earlier := &m.pairs[i]
		name, text := earlier.name+earlier.size, earlier.text+earlier.size
		if name > next.name || text > next.text || next.text-text > 6 {
			continue
		}
		dropped, added := before[next.name]-before[name], m.weightOf(span{text, next.text})
		loss := earlier.loss + next.loss + droppedLoss(dropped) + droppedLoss(added)
		if dropped > 0 && added > 0.25 {
			loss += substitutionLoss
		}
		if earlier.loss > 0.6 && loss-earlier.loss > 0.6 && earlier.name > 0 {
			loss += secondSlipLoss
		}
		if gain := earlier.gain + next.gain; gain-loss > best.gain-best.loss {
			best.start, best.gain, best.loss, best.sure = earlier.start, gain, loss, earlier.sure+next.sure
		}
	}
	return best
}

func (m *Matcher) weightOf(s span) float32 {
	weight := 0
	for at := s.start; at < s.end; at++ {
		switch {
		case isDistinguishing(m.text.Chars[at]) && (m.text.Chars[at] <= 'Z' || m.spots[at].class&roadSuffix != 0 || m.spots[at+1].role == suffixRole):
			weight += distinguishingWeight
		case m.text.Marks[at]&segment.Aside != 0:
			weight++
		case m.spots[at].role == coreRole:
			weight += coreWeight
		default:
			weight += suffixWeight
		}
	}
	return float32(weight) / coreWeight
}
