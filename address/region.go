package address

import "fmt"

// settleRegion picks the division that the most mentions agree on. Where
// homonyms tie, the region is what they share.
func (r *reading) settleRegion() {
	r.region, r.unsure = noDivision, false
	best, winner := 0, noDivision
	for i := range r.mentions {
		m := &r.mentions[i]
		for _, meaning := range m.meanings {
			if !m.levels.has(meaning.level) {
				continue
			}
			switch support := r.support(meaning.division, i, meaning); {
			case support > best:
				best, winner, r.region = support, meaning.division, meaning.division
			case support == best && meaning.division != winner:
				r.region = r.commonDivision(r.region, meaning.division)
			}
		}
	}
	if r.region != winner {
		r.unsure = !r.within(winner, r.region) || r.support(r.region, -1, meaning{}) < best
	}
	r.region = r.cityOfMunicipality(r.region)
}

// fallBackOnHome lets the home region stand in for what the text leaves out.
func (r *reading) fallBackOnHome() {
	if r.home != noDivision && r.homeFits() {
		r.mentions = append(r.mentions, mention{levels: anyLevel, level: r.divisions[r.home].level, meanings: r.homeMeaning[:], leading: true})
		if r.within(r.home, r.region) {
			r.region = r.home
		}
	}
}

// support adds up the mentions that name a division or one that holds it.
// The one at index source means it, which spares a search through the hundreds
// of meanings of 开发区.
func (r *reading) support(candidate divisionID, source int, meant meaning) int {
	var byLevel [Community + 1]int
	path := &r.divisions[candidate].path
	for i := range r.mentions {
		m := &r.mentions[i]
		weight, level := 0, NoLevel
		meanings := m.meanings
		if i == source && len(meanings) > 4 {
			meanings = []meaning{meant}
		} else if source >= 0 && r.areCommonNouns(meanings, r.mentions[source].meanings) {
			continue
		}
		for _, meaning := range meanings {
			at := r.divisions[meaning.division].level
			if path[at] != meaning.division || !m.levels.has(meaning.level) {
				continue
			}
			if w := m.weight(i, meaning); w-byLevel[at] > weight {
				weight, level = w-byLevel[at], at
			}
		}
		byLevel[level] += weight
	}
	total := 0
	for _, weight := range byLevel {
		total += weight
	}
	if r.home != noDivision && r.related(candidate, r.home) {
		total += 20
	}
	return total
}

// weight trusts a full name over a short one, a current name over a former
// one, a wide division over a narrow one, and the start of the text over the rest.
func (m *mention) weight(position int, meaning meaning) int {
	weight := 100 - min(position, 8)
	if meaning.short && m.levels == anyLevel {
		weight -= 20 + 2*int(meaning.level)
	}
	if meaning.former {
		weight -= 10
	}
	if !m.leading {
		weight -= 40
	}
	return weight
}

// homeFits reports whether the text names no division outside the home region.
func (r *reading) homeFits() bool {
	for i := range r.mentions {
		if r.meaningRelatedTo(&r.mentions[i], r.home) == nil {
			return false
		}
	}
	return true
}

func (r *reading) meaningRelatedTo(m *mention, id divisionID) *meaning {
	for i := range m.meanings {
		if meaning := &m.meanings[i]; m.levels.has(meaning.level) && r.related(meaning.division, id) {
			return meaning
		}
	}
	return nil
}

func (r *reading) setHome(home divisionID) {
	r.home, r.homeMeaning[0] = home, meaning{division: home, level: r.divisions[home].level}
}

// findRegion returns the one division that a name stands for.
func (x *Index) findRegion(name string) (divisionID, error) {
	r := reading{Index: *x}
	r.read(name)
	if meanings := x.meaningsOf(wordID(x.dictionary.Lookup(r.text.Chars))); r.region == noDivision && len(meanings) > 0 {
		r.mentions = append(r.mentions[:0], mention{span: span{0, r.length()}, meanings: meanings, levels: anyLevel, leading: true})
		r.settleRegion()
	}
	if r.unsure {
		return noDivision, fmt.Errorf("%q names several divisions; put its province or city before it", name)
	}
	if r.region == noDivision || r.mentions[len(r.mentions)-1].end < r.length() {
		return noDivision, fmt.Errorf("%q is not a known division; write it like 南京市 or 南京市江宁区", name)
	}
	return r.region, nil
}
