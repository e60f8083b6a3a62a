package address

import (
	"slices"
	"sort"
)

// A name such as 阳光花园 is in thousands of places, and a walk from each would
// cost a thousand clean addresses. So only those that the rest of the text singles
// out are walked. Two more stand for the crowd: they compete like any rival, but
// if one wins, the text has not said which it means.

const (
	mostNamesakes = 32
	mostStretches = 256 // of a road, where a walk seldom goes further than its first step
)

// crowd is the state of that choice.
type crowd struct {
	chosen     []posting
	sampling   bool    // the walk under way stands for a crowd
	crowdPlace placeID // what holds that crowd
}

// walkFromCrowd is walkFrom for a name with more than mostNamesakes places.
func (m *Matcher) walkFromCrowd(h *hit, postings []posting, within divisionID) {
	most := mostNamesakes
	if m.places[postings[0].place].level() <= Road {
		most = mostStretches
	}
	if m.choose(postings, within, most+1); len(m.chosen) <= most {
		m.walkFromEach(h, m.chosen)
		return
	}
	samples, many := [...]posting{m.chosen[0], m.chosen[most]}, postings
	m.chosen = m.chosen[:0]
	for _, id := range m.divisions[m.region].path {
		if id == noDivision {
			continue
		}
		inside := m.postingsUnder(many, m.divisions[id].place)
		if len(inside) <= most {
			m.chosen = append(m.chosen, inside...)
			break
		}
		samples, many = [...]posting{inside[0], inside[len(inside)-1]}, inside
	}
	m.chooseUnderNames(h, postings, within, most)
	m.walkFromEach(h, m.chosen)

	m.sampling, m.crowdPlace = true, m.commonPlace(many[0].place, many[len(many)-1].place)
	m.walkFromEach(h, slices.DeleteFunc(samples[:], func(p posting) bool { return slices.Contains(m.chosen, p) }))
	m.sampling = false
}

// choose takes the first few postings that may lie in a division.
func (m *Matcher) choose(postings []posting, within divisionID, count int) {
	m.chosen = m.chosen[:0]
	refused := divisionID(maxDivisions)
	for _, p := range postings {
		if p.division == refused {
			continue
		}
		if !m.mayLieIn(p, within) {
			refused = p.division
		} else if m.chosen = append(m.chosen, p); len(m.chosen) == count {
			return
		}
	}
}

// chooseUnderNames adds the postings on a road or in a community that the text
// also names, unless those are a crowd too.
func (m *Matcher) chooseUnderNames(h *hit, postings []posting, within divisionID, most int) {
	for i := range m.hits {
		other, start := &m.hits[i], len(m.chosen)
		outers := m.postingsOf(other.word)
		if other.word == h.word || other.overlaps(h.span) || len(outers) > mostStretches {
			continue
		}
		m.walked += len(outers)
		for _, outer := range outers {
			if !m.mayLieIn(outer, within) {
				continue
			}
			inside := m.postingsUnder(postings, outer.place)
			if len(m.chosen)+len(inside) > start+most {
				m.chosen = m.chosen[:start]
				break
			}
			for _, p := range inside {
				if !slices.Contains(m.chosen, p) {
					m.chosen = append(m.chosen, p)
				}
			}
		}
	}
}

// postingsUnder returns those below a place, or none for rootPlace. They lie
// together, since all that is below a place is laid out in one run.
func (a *arrays) postingsUnder(postings []posting, outer placeID) []posting {
	p := &a.places[outer]
	if outer == rootPlace || p.children == 0 {
		return nil
	}
	postings = postings[sort.Search(len(postings), func(i int) bool { return postings[i].place >= p.firstChild }):]
	isOutside := func(i int) bool {
		id := postings[i].place
		for id > outer {
			id = a.places[id].parent
		}
		return id != outer
	}
	// Most runs are short, and each test reads places far apart.
	end := 1
	for end < len(postings) && !isOutside(end-1) {
		end *= 4
	}
	return postings[:sort.Search(min(end, len(postings)), isOutside)]
}
