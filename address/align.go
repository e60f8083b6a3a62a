package address

import (
	"math/bits"

	"github.com/guiyi/guiyi/segment"
)

// This file aligns one library name with a text that nearly has it.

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
	if !best.isConvincing(w.weight(), cut) || !m.text.Splits(int(best.start)) {
		return hit{}
	}
	if w.class&businessName != 0 && best.loss > 0 && m.readsAsEstate(bestEnd, cut) {
		return hit{} // 康乐花园6栋 is not 康乐幼儿园
	}
	return hit{span: span{best.start, bestEnd}, key: w.key, word: id, gain: best.gain - best.loss/2, loss: best.loss, cut: cut}
}

// isConvincing asks more of an alignment the fewer characters it has exactly.
func (p *pairing) isConvincing(nameWeight float32, cut bool) bool {
	const oneSlip = 1.05
	switch {
	case p.loss > greatestNearLoss, p.gain < leastHeard*nameWeight:
		return false
	case p.sure == 0 && p.gain < nameWeight-0.01:
		return false
	case p.sure < 2 && p.loss > oneSlip:
		return false
	}
	return !cut || p.sure > 2 || p.loss <= 1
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
	c := name[at]
	opensShortName := at == 0 && len(name) < 6 && c != '中'
	beforeSuffix := at == len(name)-2 && at > 1 && name[at+1] != '心'
	if c <= 'Z' || isDistinguishing(c) && (opensShortName || beforeSuffix) {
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
		case m.isAside(at):
			weight++
		case m.spots[at].role == coreRole:
			weight += coreWeight
		default:
			weight += suffixWeight
		}
	}
	return float32(weight) / coreWeight
}
