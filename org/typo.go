package org

import (
	"slices"

	"github.com/guiyi/guiyi/segment"
)

// soundLength is how many characters from the start of a brand make a soundKey.
const soundLength = 4

// The costs of one slip, as logs of how much rarer it is than none. In a brand
// one character tells two companies apart: 华信 is not 华鑫.
const (
	placeLeftOut    = 3.5
	placeAdded      = 2.5
	otherLegalForm  = 1.0
	sameSound       = 3.0
	swapped         = 3.0
	otherSlip       = 4.5
	inTheBrand      = 2.0
	inAShortBrand   = 3.8 // of two characters
	makesOtherTrade = 6.0 // 电气 for 电器 may be a sister company
	surestSlip      = 7.0 // bounds the evidence of a long name
)

// typo returns the companies whose names are chars but for one slip, or but for
// a place that was left out. Without a legal form, chars may also stop early.
func (m *matcher) typo(chars []char) []candidate {
	chars, _ = withoutMarks(chars)
	n := &m.name
	if mended, hadSlip := m.mendForm(chars); hadSlip {
		for _, row := range m.otherForm(mended) {
			m.found = append(m.found, candidate{row, sameSound})
		}
		return m.weigh()
	}
	n.parse(chars)
	if len(n.chars)-n.brand < soundLength && n.form == noForm || len(n.chars) < soundLength {
		return nil
	}
	// A slip in the place hides where the brand starts, and that its 市 is optional.
	if at := slices.IndexFunc(n.chars[:4], func(c char) bool { return c == '市' || c == '省' }); n.brand == 0 && at >= 2 && len(n.chars) > 6 {
		n.chars = slices.Delete(n.chars, at, at+1)
	}
	letters := lettersOf(n.chars)
	for at := n.brand; at+1 < len(n.chars) && at <= n.brand+3 && (at == n.brand || n.form != noForm); at++ {
		if kind, _ := known().words.Longest(n.chars[at : at+2]); kind&tradeWord == 0 || at == n.brand {
			m.gather(pairKey.of(n.chars[at], n.chars[at+1]), letters, 1)
		}
	}
	if body := n.chars[n.brand:]; len(body) >= soundLength {
		m.sounds = segment.AppendSounds(m.sounds[:0], body[:soundLength])
		m.gather(soundKey.of(m.sounds...), letters, 1)
	}
	if n.form != noForm && len(n.chars) > n.brand+1 {
		m.gather(pairKey.of(n.chars[n.brand], n.chars[n.brand+1]), lettersOf(n.chars[n.brand:]), 0) // for a place that was added
		m.gather(pairKey.of(n.chars[n.brand+1], n.chars[n.brand]), letters, 0)
	}

	// A legal form says that the name is whole, which few fit by accident.
	evidence := m.evidence(n.chars)
	if n.form != noForm {
		evidence += 2
	}
	evidence = min(evidence, surestSlip)
	for _, at := range m.gathered() {
		s := &m.Index.shapes[at]
		full, tags := m.chars(s)
		full = full[:s.stem()]
		odds := evidence
		switch n.form {
		case noForm:
			odds += s.fame() - 1
		case s.form, otherForm:
			odds += s.fame() / 4
		default:
			odds -= otherLegalForm
		}
		cost := m.slip(n.chars, full, tags, n.form == noForm)
		// 某某股份有限公司 is the parent of 宜昌某某有限公司, and not a way to write it.
		if isParent := n.form == stockForm && s.form != stockForm; s.brand > 0 && n.brand == 0 && !isParent {
			cost = min(cost, placeLeftOut+m.slip(n.chars, full[s.brand:], tags[s.brand:], n.form == noForm))
		}
		if s.brand == 0 && n.brand > 0 && s.region.isKnown() && s.region.agrees(n.region) && slices.Equal(n.chars[n.brand:], full) {
			cost = min(cost, placeAdded)
		}
		m.consider(s, odds-cost)
	}
	return m.weigh()
}

var spelledForms = [...][]char{{'股', '份', '有', '限', '公', '司'}, {'有', '限', '责', '任', '公', '司'}, {'有', '限', '公', '司'}}

// mendForm puts right a legal form with one wrong character, or two swapped: 有线公司.
func (m *matcher) mendForm(chars []char) (mended []char, hadSlip bool) {
	for _, form := range spelledForms {
		start := len(chars) - len(form)
		if start < 2 {
			continue
		}
		wrong := 0
		for i, c := range form {
			if chars[start+i] != c {
				wrong++
			}
		}
		if wrong == 0 {
			break
		}
		if wrong == 1 || wrong == 2 && lettersOf(chars[start:]) == lettersOf(form) {
			m.sounds = append(append(m.sounds[:0], chars[:start]...), form...)
			if len(m.otherForm(m.sounds)) > 0 {
				return m.sounds, true
			}
		}
	}
	return nil, false
}

// slip returns the cost of the one slip that makes typed of full.
func (m *matcher) slip(typed, full, tags []char, mayStopEarly bool) float64 {
	at := 0
	for at < min(len(typed), len(full)) && typed[at] == full[at] {
		at++
	}
	if at == len(typed) && at == len(full) {
		return 0
	}
	matches := func(typedFrom, fullFrom int) bool {
		if typedFrom > len(typed) || fullFrom > len(full) {
			return false
		}
		rest := full[fullFrom:]
		if mayStopEarly {
			rest = rest[:min(len(rest), len(typed)-typedFrom)]
		}
		return slices.Equal(typed[typedFrom:], rest)
	}
	cost := otherSlip
	switch {
	case matches(at+1, at+1):
		if m.sounds = segment.AppendSounds(m.sounds[:0], []char{typed[at], full[at]}); m.sounds[0] == m.sounds[1] && m.sounds[0] != 0 {
			cost = sameSound
		}
	case matches(at+2, at+2) && typed[at] == full[at+1] && typed[at+1] == full[at]:
		cost = swapped
	case mayStopEarly || !matches(at+1, at) && !matches(at, at+1):
		return impossible
	}
	if isNumber(typed, at) || isNumber(full, at) {
		return impossible // 第一建筑 is not 第二建筑
	}
	start := min(at, len(full)-1)
	for start > 0 && tag(tags[start])&startsWord == 0 {
		start--
	}
	kind, length := known().words.Longest(typed[min(start, len(typed)):])
	switch part := tag(tags[start]).part(); {
	case part == inPlace && known().placeAt(typed[start:]).length > at-start:
		return impossible // 山西 is not 山东
	case part == inPlace && cost == otherSlip && isNamedAfterPlace(full, tags):
		return impossible // 华西证券 is not 山西证券
	case part == inTrade && kind&tradeWord != 0 && start+length > at:
		return cost + makesOtherTrade
	case (part == inBrand || mayStopEarly) && cost == otherSlip:
		return cost + 2*inTheBrand
	case part == inBrand && !mayStopEarly && brandLength(tags) <= 2 && cost == sameSound:
		return cost + inAShortBrand
	case part == inBrand:
		return cost + inTheBrand
	}
	return cost
}

// isNamedAfterPlace reports whether a name has only a trade where its brand should be.
func isNamedAfterPlace(full, tags []char) bool {
	brand := slices.IndexFunc(tags[:len(full)], func(t char) bool { return tag(t).part() != inPlace })
	kind, _ := known().words.Longest(full[max(brand, 0):])
	return kind&tradeWord != 0
}

func brandLength(tags []char) (length int) {
	for _, t := range tags {
		if tag(t).part() == inBrand {
			length++
		}
	}
	return length
}

func isNumber(chars []char, at int) bool {
	return at < len(chars) && (segment.IsDigit(chars[at]) || slices.Contains([]char{'一', '二', '三', '四', '五', '六', '七', '八', '九', '十'}, chars[at]))
}
