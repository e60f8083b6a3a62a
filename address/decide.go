package address

import "math"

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
	if m.best < 0 || m.walked > mostWalkedSteps {
		return verdict{}
	}
	winner := &m.candidates[m.best]
	v := verdict{winner: winner, place: winner.place}
	oddsAgainst := math.Exp(-float64(winner.logOdds))
	var threat float64
	for i := range m.candidates {
		c := &m.candidates[i]
		if c.logOdds < -1 || c.place == winner.place || c.siteRank < winner.siteRank-3 {
			continue
		}
		shared := m.commonPlace(c.place, winner.place)
		if shared == c.place || shared == winner.place || m.samePlace(c.site, winner.site) && c.site != winner.site {
			continue
		}
		lead := winner.rank - c.rank
		// That only one of two namesakes lists the building does not tell which is meant.
		if c.site != winner.site && (m.places[c.site].row != noRow || m.places[c.place].level() >= Building || m.divisions[m.places[shared].division()].level < City) {
			lead = min(lead, winner.siteRank-c.siteRank)
		}
		if lead < closeCall {
			v.rival, v.place = c, m.commonPlace(v.place, shared)
		} else {
			threat = max(threat, math.Exp(-2*float64(lead)))
		}
	}
	v.certainty = 1 / (1 + oddsAgainst + threat)
	for m.places[v.place].key.counter() == fragment {
		v.place = m.places[v.place].parent
	}
	return v
}

// samePlace reports whether two paths describe one place, one of them in less
// detail. Libraries that have only addresses are full of these.
func (m *Matcher) samePlace(x, y placeID) bool {
	a, b := &m.places[x], &m.places[y]
	return a.key == b.key && m.related(a.division(), b.division()) && (m.abridges(a, b) || m.abridges(b, a))
}

// abridges reports whether every part of short's path is on long's, in order.
func (m *Matcher) abridges(short, long *place) bool {
	for ; short.key != 0 && !short.is(isDivision); long = &m.places[long.parent] {
		if long.key == 0 || long.is(isDivision) {
			return false
		}
		if long.key == short.key {
			short = &m.places[short.parent]
		}
	}
	return true
}
