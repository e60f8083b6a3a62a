package address

import (
	"cmp"
	"slices"
)

// This file compares the divisions in a text with a candidate's.

func (m *Matcher) checkRegion(id divisionID) {
	var agreed, charged levelSet
	have := &m.divisions[id]
	m.conflicts = m.conflicts[:0]
	for i := range m.mentions {
		mention := &m.mentions[i]
		if !mention.empty() && (m.covered[mention.start] || m.covered[mention.end-1]) {
			continue // it is part of a name
		}
		switch meaning := m.meaningRelatedTo(mention, id); {
		case meaning != nil:
			if !agreed.has(meaning.level) && m.within(id, meaning.division) {
				agreed.add(meaning.level)
				m.located = m.located || meaning.level >= City
				m.credit(agreementGain[meaning.level], "the text agrees", mention.span)
			}
		case m.fitsHomonym(mention, have):
			m.located = m.located || have.homonyms != noWord && mention.level >= County
		case len(mention.meanings) <= commonName || mention.level <= City:
			m.conflicts = append(m.conflicts, mention)
		}
	}
	if have.path[Town] != noDivision && !agreed.has(Town) {
		m.charge(unstatedTown, span{})
	}
	for _, mention := range m.conflicts {
		if level := m.conflictLevel(mention, have, agreed); !charged.has(level) {
			charged.add(level)
			m.charge(m.conflictDoubt(mention, id, level, agreed), mention.span)
		}
	}
}

// fitsHomonym reports whether a mention could hold a division that the library gives with no city: 朝阳区.
func (m *Matcher) fitsHomonym(mention *mention, have *divisionNode) bool {
	if have.path[City] != noDivision {
		return false
	}
	homonyms := m.meaningsOf(cmp.Or(m.divisions[have.path[County]].homonyms, have.homonyms))
	if len(homonyms) == 0 {
		return have.path[Province] == noDivision && mention.level < max(County, have.level)
	}
	return slices.ContainsFunc(homonyms, func(x meaning) bool { return m.meaningRelatedTo(mention, x.division) != nil })
}

// conflictLevel returns the level at which a mention parts from a division, on its kindest reading.
func (m *Matcher) conflictLevel(mention *mention, have *divisionNode, agreed levelSet) Level {
	switch {
	case mention.level >= Town && (agreed.reaches(City) || have.path[City] == noDivision),
		mention.level == County && have.path[Province] == noDivision:
		return mention.level
	}
	level := Province
	for _, meaning := range mention.meanings {
		switch city := m.divisions[meaning.division].path[City]; {
		case !mention.levels.has(meaning.level) || meaning.level > mention.level+1:
		case city != noDivision && city == have.path[City], have.path[Province] == noDivision && meaning.level >= County:
			level = max(level, meaning.level, County)
		case meaning.level >= Town && m.divisions[m.region].level < meaning.level:
			level = max(level, County) // a town of that name may be missing from the table
		}
	}
	return level
}

func (m *Matcher) conflictDoubt(mention *mention, id divisionID, level Level, agreed levelSet) doubt {
	isTown := mention.level >= Town && !mention.short && level == County
	if isTown && !agreed.reaches(City) && m.divisions[id].path[City] != noDivision && !m.share(mention.meanings[0].division, id, City) {
		return farTown
	}
	d := [...]doubt{Province: otherCity, City: otherCity, County: otherCounty, Town: otherTown, Community: otherTown}[level]
	if !mention.leading && agreed.reaches(level) {
		d.points = otherTown.points // such as a company's seat
	}
	return d
}

// coverLocality explains the bare name of a town or a community right before a name: 坂田 in 坂田家和花园.
func (m *Matcher) coverLocality(name stride, near divisionID) bool {
	if name.gain < weakName-0.5 {
		return false // 民主南路 is not the 南路 of 民主
	}
	isNear := func(x divisionID) bool { return m.related(x, near) || name.gain > weakName+1 && m.share(x, near, City) }
	isNearDivision := func(x meaning) bool { return isNear(x.division) }
	isNearCommunity := func(long wordID) bool {
		postings := m.postingsOf(long)
		return len(postings) > 0 && m.places[postings[0].place].level() == Community && isNear(postings[0].division)
	}
	for _, match := range m.matches {
		id, where := wordID(match.Value), span{match.Start, match.End}
		if where.end != name.start || where.length() < 2 ||
			!slices.ContainsFunc(m.meaningsOf(id), isNearDivision) && !slices.ContainsFunc(m.longerOf(id), isNearCommunity) {
			continue
		}
		m.cover(where)
		if near != noDivision && slices.ContainsFunc(m.meaningsOf(id), func(x meaning) bool { return m.within(near, x.division) }) {
			m.located = true
			m.credit(agreementGain[Town], "the text agrees", where)
		}
		return true
	}
	return false
}
