package address

import (
	"cmp"
	"math"
	"slices"
)

// verdict is what the candidates come to.
type verdict struct {
	winner    *candidate // nil if none is likely
	rival     *candidate // one that fits as well
	place     placeID    // the winner's, or what it shares with its rivals
	certainty float64
}

// closeCall is the least lead that makes a winner.
const closeCall = 0.45

func (m *Matcher) decide() verdict {
	if m.best < 0 || m.isTooVague() {
		return verdict{}
	}
	winner := m.deepen(m.bestSite())
	v := verdict{winner: winner, place: winner.place}
	var threat float64
	for i := range m.candidates {
		c := &m.candidates[i]
		if c.logOdds < -1 || c.siteRank < winner.siteRank-3 {
			continue
		}
		shared := m.commonPlace(c.place, winner.place)
		if shared == c.place || shared == winner.place || !m.isRival(c, winner) {
			continue
		}
		lead := winner.rank - c.rank
		// That only one of two namesakes lists the building does not tell which is meant.
		if c.site != winner.site && m.areNamesakes(c, winner) {
			if siteLead := winner.siteRank - c.siteRank; siteLead < lead || siteLead > otherCounty.points {
				lead = siteLead
			}
		}
		if lead < closeCall {
			v.rival, v.place = c, m.commonPlace(v.place, shared)
		} else {
			threat = max(threat, math.Exp(-2*float64(lead)))
		}
	}
	if winner.oneOfMany {
		v.rival, v.place = cmp.Or(v.rival, winner), m.commonPlace(v.place, winner.crowdAt)
	}
	v.certainty = certainty(winner.logOdds, threat)
	for m.places[v.place].key.counter() == fragment {
		v.place = m.places[v.place].parent
	}
	return v
}

// certainty turns a candidate's odds, and those of its closest rival, into a chance.
func certainty(logOdds float32, threat float64) float64 {
	return 1 / (1 + oddsAgainst[int(min(max(logOdds, 0), surest)*oddsSteps+0.5)] + threat)
}

const oddsSteps = 64

// oddsAgainst tabulates exp(-logOdds), which costs a fortieth of a clean address.
var oddsAgainst = func() (odds [surest*oddsSteps + 1]float64) {
	for i := range odds {
		odds[i] = math.Exp(-float64(i) / oddsSteps)
	}
	return odds
}()

// isRival reports whether c is another answer, and not a vaguer or a differently worded one.
func (m *Matcher) isRival(c, winner *candidate) bool {
	mine, theirs := &m.places[c.place], &m.places[winner.place]
	switch {
	case mine.is(minor) && theirs.is(minor) && mine.parent == theirs.parent && !c.implied:
		return false // 厂 and 厂房
	case c.site == winner.site:
		return true
	case mine.row == noRow && theirs.row != noRow && !mine.is(inColumn) && (c.end < winner.end || m.inOneCity(mine, theirs)),
		c.implied && !winner.implied, mine.row == noRow && theirs.row != noRow && mine.level() <= Road:
		return false
	}
	return !m.samePlace(c, winner)
}

// areNamesakes reports whether the library lists both sites as places of their own.
func (m *Matcher) areNamesakes(x, y *candidate) bool {
	a, b := &m.places[x.site], &m.places[y.site]
	if a.is(inColumn) && b.is(inColumn) {
		return a.row != noRow || m.places[x.place].level() >= Building || !m.inOneCity(a, b)
	}
	return a.row != noRow && b.row != noRow && a.children > 0 || !m.inOneCity(a, b) && !m.related(a.division(), b.division())
}

func (m *Matcher) inOneCity(a, b *place) bool {
	return m.share(a.division(), b.division(), City)
}

// bestSite does not let a building outweigh the county, or the road, that tells two namesakes apart.
func (m *Matcher) bestSite() *candidate {
	best := &m.candidates[m.best]
	for i := range m.candidates {
		if c := &m.candidates[i]; c.siteRank > best.siteRank+otherCounty.points && c.logOdds > 0 && m.places[c.site].key == m.places[best.site].key && m.areNamesakes(c, best) {
			best = c
		}
	}
	return best
}

// deepen prefers a candidate with a row that follows the text further in the
// same place, though it may agree with less of the way there.
func (m *Matcher) deepen(best *candidate) *candidate {
	deepest, p := best, &m.places[best.place]
	for i := range m.candidates {
		c := &m.candidates[i]
		if c.logOdds < 0 || c.site == best.site || m.places[c.place].row == noRow {
			continue
		}
		if deepest != best && (c.end < deepest.end || c.end == deepest.end && !c.beats(deepest)) {
			continue
		}
		further := c.end > best.end
		standsIn := p.row == noRow && !p.is(inColumn) && (c.end == best.end || p.key.counter() == floor)
		if further && p.row == noRow && m.continues(c, best) || (further || standsIn) && m.samePlace(c, best) {
			deepest = c
		}
	}
	return deepest
}

// continues reports whether c names what follows a road, or reads best's last name another way.
func (m *Matcher) continues(c, best *candidate) bool {
	mine, theirs, p := m.landing(c), m.landing(best), &m.places[best.place]
	numbered := !m.places[c.place].key.isName()
	if p.level() <= RoadNo && mine.start >= best.end {
		return c.logOdds > 1 || numbered
	}
	return !p.is(inColumn) && mine.overlaps(theirs.span) && numbered && m.related(p.division(), m.places[c.place].division())
}

// samePlace reports whether two candidates are descriptions of one estate.
// A library that has only addresses is full of these: one row gives the
// community and another the road, or each gives another of its gates.
func (m *Matcher) samePlace(x, y *candidate) bool {
	a, b := &m.places[x.site], &m.places[y.site]
	related := m.related(a.division(), b.division()) || m.inOneCity(a, b) && m.divisions[a.division()].level == Town &&
		m.textAt(m.divisions[a.division()].name) == m.textAt(m.divisions[b.division()].name) // a town that has changed county
	listed := a.is(inColumn) && b.is(inColumn) || a.row != noRow && b.row != noRow && min(a.children, b.children) > 1
	if m.describeOnePlace(x.site, y.site) {
		return true
	}
	first, second := m.landing(x), m.landing(y)
	if listed || first.start != second.start || first.place == second.place && x.end == y.end && !x.implied && !y.implied {
		return false
	}
	if x.end == y.end && !x.implied && !y.implied && m.places[x.place].key.label() != m.places[y.place].key.label() && !m.places[x.place].key.isName() {
		return false
	}
	// Rows that share a road number are one place even where they disagree on the town.
	if m.hasRoadNo(x) && m.hasRoadNo(y) || min(len(m.stridesOf(x)), len(m.stridesOf(y))) > 2 {
		return related || m.share(a.division(), b.division(), County)
	}
	isLong := first.length() > 4 && m.share(a.division(), b.division(), County)
	return (related || isLong) && (m.places[first.place].level() != Road || m.places[x.place].row == noRow && x.end == first.end)
}

// landing returns the stride to the last place that the text names by name.
func (m *Matcher) landing(c *candidate) stride {
	strides := m.stridesOf(c)
	for _, s := range slices.Backward(strides) {
		if p := &m.places[s.place]; p.key.isName() && !p.is(minor) {
			return s
		}
	}
	return strides[0]
}

func (m *Matcher) hasRoadNo(c *candidate) bool {
	return slices.ContainsFunc(m.stridesOf(c), func(s stride) bool {
		p := &m.places[s.place]
		return p.level() == RoadNo && m.places[p.parent].level() != Community
	})
}

// describeOnePlace reports whether two paths differ only in what one of them leaves out.
func (m *Matcher) describeOnePlace(x, y placeID) bool {
	a, b := &m.places[x], &m.places[y]
	return a.key == b.key && m.related(a.division(), b.division()) && (m.abridges(a, b) || m.abridges(b, a))
}

// abridges reports whether every part of short's path is on long's, in order.
func (m *Matcher) abridges(short, long *place) bool {
	for ; !short.is(isDivision); long = &m.places[long.parent] {
		if long.is(isDivision) {
			return false
		}
		if long.key == short.key {
			short = &m.places[short.parent]
		}
	}
	return true
}
