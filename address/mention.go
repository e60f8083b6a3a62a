package address

import (
	"slices"

	"github.com/guiyi/guiyi/segment"
)

// mention is a division's name in the text.
type mention struct {
	span
	meanings []meaning
	levels   levelSet // those that its suffix allows
	level    Level    // the likeliest
	short    bool     // it has no suffix
	leading  bool     // only divisions and noise come before it
}

const anyLevel = ^levelSet(0)

// An address pasted twice has ten mentions at most. A text with more than this is a list of places.
const mostMentions = 20

// A town's or a zone's name with more meanings than this is a common noun: 开发区.
const commonName = 12

// areCommonNouns reports whether two names say nothing of each other, as any
// 开发区 may be in some 城关镇. Trying every pair would take a hundred addresses' time.
func (r *reading) areCommonNouns(a, b []meaning) bool {
	return !r.literal && min(len(a), len(b)) > commonName
}

// findMentions reads the divisions from left to right. A name's place in the
// text and the company it keeps decide: 山西 in 山西北路 is not a province.
func (r *reading) findMentions(from int32) {
	opening, leading := len(r.mentions), true
	for at := from; at < r.length() && len(r.mentions) <= mostMentions; {
		if !leading && !r.spots[at].mayMention {
			at++
			continue
		}
		m, ok := r.mentionAt(at, leading)
		if !ok {
			leading = leading && (r.spots[at].role == noiseRole || r.spots[at].class&divisionSuffix != 0)
			at++
			continue
		}
		if !leading && len(r.mentions) == 0 && !m.short && r.isPreamble(at) {
			r.setRole(span{0, at}, noiseRole)
			m.leading = true
		}
		if len(m.meanings) > 0 {
			r.mentions = append(r.mentions, m)
		}
		r.setRole(m.span, divisionRole)
		at, leading = m.end, true
	}
	r.hits = slices.DeleteFunc(r.hits, r.isAccident)
	if opening == 0 || len(r.mentions) > opening {
		r.settleRegion()
	}
	r.fallBackOnHome()
}

// readOpening reads the full names, each inside the last, that most addresses
// start with. They leave nothing to weigh, and nothing to scan for.
func (r *reading) readOpening() (at int32) {
	for {
		value, length := r.dictionary.Longest(r.text.Chars[at:])
		where, meanings := span{at, at + int32(length)}, r.meaningsOf(wordID(value))
		if length < 3 || len(meanings) == 0 || r.hasTypedDigit(where) {
			return at
		}
		only := -1
		for i, m := range meanings {
			if m.short || m.former || !r.within(m.division, r.region) || m.division == r.region {
				continue
			}
			if only >= 0 && m.division != meanings[only].division+1 { // a municipality's city follows it
				return at
			}
			only = i
		}
		// What follows may show the name to be part of another: 东方市场, 街道办事处.
		if _, overlap := r.dictionary.Longest(r.text.Chars[where.end-1:]); only < 0 || overlap > 1 && r.text.Chars[where.end-1] == '市' ||
			where.end < r.length() && r.text.Chars[where.end] == '办' {
			return at
		}
		r.mentions = append(r.mentions, mention{span: where, meanings: meanings[only : only+1], levels: anyLevel, level: meanings[only].level, leading: true})
		r.setRole(where, divisionRole)
		r.region, at = meanings[only].division, where.end
	}
}

// isPreamble reports whether what precedes the first division names no place: 中国, an addressee.
func (r *reading) isPreamble(end int32) bool {
	return !slices.ContainsFunc(r.spots[:end], func(s spot) bool { return s.role == suffixRole }) &&
		!slices.ContainsFunc(r.hits, func(h hit) bool { return h.start < end && h.length() > 2 })
}

// mentionAt prefers a name that agrees with the mentions so far to a longer one that does not.
func (r *reading) mentionAt(at int32, leading bool) (mention, bool) {
	var stranger mention
	matches := r.matchesAt(at)
	for i := len(matches) - 1; i >= 0 && r.spots[at].mayMention; i-- {
		m, ok := r.asMention(matches[i], leading)
		if !ok {
			continue
		}
		first := len(r.mentions) == 0
		if !first && (leading || m.length() > 2 && !m.short || r.gapBefore(at)) && r.agreesWithEarlier(&m) && !r.opensName(&m) {
			return m, true
		}
		if stranger.empty() && r.standsAlone(&m, first) {
			if stranger = m; first {
				break
			}
		}
	}
	if leading {
		if m, ok := r.mistypedAt(at); ok && (stranger.empty() || len(m.meanings) > 0 && len(r.mentions) > 0) {
			return m, true
		}
	}
	return stranger, !stranger.empty()
}

// opensName reports whether a short name, where the divisions are already past
// its level, is rather the start of an estate's: 江宁区江宁金茂悦.
func (r *reading) opensName(m *mention) bool {
	if !m.short || r.leadsInto(m) || r.gapBefore(m.end) {
		return false
	}
	return r.literal && m.level >= Town || (r.literal || r.Rows() == 0) && r.mentions[len(r.mentions)-1].level >= max(m.level, City)
}

func (r *reading) matchesAt(at int32) []segment.Match {
	if at >= r.length() {
		return nil
	}
	return r.matches[r.spots[at].firstMatch:r.spots[at+1].firstMatch]
}

// asMention reads a word as a division, unless it is plainly part of another name.
func (r *reading) asMention(match segment.Match, leading bool) (mention, bool) {
	meanings := r.meaningsOf(wordID(match.Value))
	if len(meanings) == 0 || match.End-match.Start < 2 || r.hasTypedDigit(span{match.Start, match.End}) {
		return mention{}, false
	}
	if !leading && match.End-match.Start == 2 && !r.gapBefore(match.Start) && len(r.mentions) > 0 && r.spots[match.End].class&(divisionSuffix|townSuffix) == 0 {
		return mention{}, false
	}
	m := mention{span: span{match.Start, match.End}, meanings: meanings, levels: anyLevel, level: Community, short: true, leading: leading}
	next := &r.spots[m.end]
	suffixed := !r.gapBefore(m.end) && r.spots[m.end-1].class&(divisionSuffix|townSuffix) == 0
	switch {
	case next.class&townSuffix != 0 && (suffixed || next.length > 2): // 乔司镇 for 乔司街道; 街道办事处
		m.end, m.levels, m.short = m.end+int32(next.length), 1<<Town, false
	case next.class&divisionSuffix != 0 && suffixed && meanings[0].short: // 余杭县
		m.end, m.levels, m.short = m.end+int32(next.length), 1<<City|1<<County, false
	}
	found := false
	for _, meaning := range meanings {
		if m.levels.has(meaning.level) {
			found, m.level, m.short = true, min(m.level, meaning.level), m.short && meaning.short
		}
	}
	if last := &r.spots[m.end-1]; !found || last.class&placeSuffix != 0 && last.length > 1 { // 东方市场
		return m, false
	}
	if m.level == Town && r.spots[m.end-2].class&townSuffix != 0 {
		m.end = max(m.end, m.end-2+int32(r.spots[m.end-2].length))
	}
	return m, !m.short || !r.startsOtherName(&m) || r.leadsInto(&m)
}

// hasTypedDigit reports whether a name starts or ends in an Arabic digit: 27区 is not 二七区.
func (r *reading) hasTypedDigit(s span) bool {
	typed := func(at int32) bool { return r.text.Chars[at] <= '9' && !r.isSpelled(at) }
	return typed(s.start) && s.length() < 4 || typed(s.end-1)
}

// startsOtherName reports whether a short name is followed by the rest of a road's or an estate's.
func (r *reading) startsOtherName(m *mention) bool {
	if m.level >= Town && r.spots[m.end-1].class&(roadSuffix|placeSuffix) != 0 {
		return true
	}
	at := m.end
	if r.gapBefore(at) {
		return false
	}
	if c := r.text.Chars[at]; r.spots[at].class&directionWord != 0 || segment.IsDigit(c) {
		if m.level >= Town && c <= '9' || r.spots[at+1].class&(roadSuffix|villageSuffix|estateSuffix) != 0 {
			return true
		}
	}
	// 杭州城西 is in 杭州.
	return r.spots[at].class&(nameSuffix&^townSuffix) != 0 && (m.level >= Town || r.spots[at].length > 1 || r.text.Chars[at] != '城')
}

// leadsInto reports whether a division inside m's is named right after it.
func (r *reading) leadsInto(m *mention) bool {
	for _, match := range r.matchesAt(m.end) {
		inners := r.meaningsOf(wordID(match.Value))
		if r.areCommonNouns(inners, m.meanings) {
			continue
		}
		for _, inner := range inners {
			for _, outer := range m.meanings {
				if inner.division != outer.division && r.within(inner.division, outer.division) && (!inner.short || inner.level <= outer.level+1 || inner.level == County) {
					return true
				}
			}
		}
	}
	return false
}

// agreesWithEarlier narrows a mention to the meanings that the earlier ones
// bear out, if it has any.
func (r *reading) agreesWithEarlier(m *mention) bool {
	start := len(r.narrowed)
	r.witnesses = r.witnesses[:0]
	for i := range r.mentions {
		if earlier := r.mentions[i].meanings; !r.areCommonNouns(earlier, m.meanings) {
			r.witnesses = append(r.witnesses, earlier...)
		}
	}
	if len(r.witnesses) == 0 {
		return false
	}
	for _, meaning := range m.meanings {
		if m.levels.has(meaning.level) && r.isBorneOut(meaning, m.short) {
			r.narrowed = append(r.narrowed, meaning)
		}
	}
	if len(r.narrowed) == start {
		return false
	}
	m.meanings, m.level = r.narrowed[start:], r.narrowed[start].level
	return true
}

func (r *reading) isBorneOut(m meaning, short bool) bool {
	for _, earlier := range r.witnesses {
		// A town's bare name is too common to believe on a province or a city alone.
		if r.related(m.division, earlier.division) &&
			(!short || m.level < Town || earlier.level >= County || r.divisions[m.division].path[County] == noDivision) {
			return true
		}
	}
	return false
}

// standsAlone reports whether to believe a mention that no earlier one bears out.
func (r *reading) standsAlone(m *mention, first bool) bool {
	long := m.length() > 2
	switch {
	case m.leading && !m.short:
		return true
	case m.leading && first && (m.level <= City || m.level == County && long):
		return true
	case first && (!m.short && long && m.level <= County || m.level <= City && r.gapBefore(m.start) && r.gapBefore(m.end)):
		return true
	case m.leading && first && m.level == County && r.home != noDivision:
		return slices.ContainsFunc(m.meanings, func(x meaning) bool { return x.level == County && r.within(x.division, r.home) }) || r.leadsInto(m)
	}
	return (m.leading || first || r.gapBefore(m.start)) && m.level <= County && r.leadsInto(m)
}

// mistypedAt reads a misspelt province, city or county: 清浦区 after 上海市. One
// that sounds like none comes back with no meanings, to be passed over.
func (r *reading) mistypedAt(at int32) (mention, bool) {
	for end := at + 3; end <= min(at+4, r.length()); end++ {
		if r.spots[end-1].class&divisionSuffix == 0 {
			continue
		}
		r.sounds = spellBySound(r.sounds, r.text.Chars[at:end])
		m := mention{span: span{at, end}, levels: anyLevel, leading: true}
		if id := wordID(r.dictionary.Lookup(r.sounds)); id != noWord {
			m.meanings, m.level = r.meaningsOf(id), r.meaningsOf(id)[0].level
			if r.agreesWithEarlier(&m) || r.leadsInto(&m) || len(r.mentions) == 0 && m.level == City && r.spots[end-1].length == 1 {
				return m, true
			}
		}
		if r.text.Chars[end-1] == '省' {
			m.meanings = nil
			return m, true
		}
	}
	// In 济南市中区 the city and the district share a character.
	if at > 0 && r.text.Chars[at-1] == '市' {
		for _, match := range r.matchesAt(at - 1) {
			if m, ok := r.asMention(match, true); ok && !m.short && r.agreesWithEarlier(&m) {
				m.start = at
				return m, true
			}
		}
	}
	return mention{}, false
}
