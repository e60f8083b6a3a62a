package address

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Explanation shows how an address was linked. It owns its strings.
type Explanation struct {
	Normalised string
	// Parts cover the text from start to end.
	Parts []Part
	// Candidates are the best few, the winner first.
	Candidates []Candidate
	// Verdict says why the winner won, or why nothing did.
	Verdict string
	Result  Result
}

// Part is a piece of an address. Notes and noise have NoLevel.
type Part struct {
	Text  string
	Level Level
}

// Candidate is a place that the address might mean.
type Candidate struct {
	// ID is empty for a place that has no row.
	ID, Address string
	Level       Level
	// Points rank the candidates; they are the sum of the Reasons.
	Points float64
	// Score is the chance that it is right, leaving its rivals aside.
	Score   float64
	Reasons []Reason
}

// Reason is one thing for or against a Candidate.
type Reason struct {
	Text   string
	Points float64
}

const mostExplained = 8

// Explain links an address as Link does, and tells how.
func (m *Matcher) Explain(text string) Explanation {
	linked := m.link(text)
	e := Explanation{Result: m.result.Clone()}
	if e.Result.Status == Invalid {
		e.Verdict = fmt.Sprintf("The address is empty, or has over %d characters.", MaxLength)
		return e
	}
	// The direct path keeps no reasons and sees no rivals, so the search supplies them.
	m.explaining, m.thorough = true, true
	defer func() { m.explaining, m.thorough = false, false }()
	v := m.link(text)
	e.Normalised, e.Parts = strings.Clone(m.plain(span{0, m.length()})), m.explainParts(v)
	if target := m.review.applied; target != "" {
		e.Verdict = fmt.Sprintf("A reviewer accepted this place as an alias of %s.", target)
	} else if v.place == linked.place && m.result.Status == e.Result.Status {
		e.Verdict = m.explainVerdict(v)
	} else {
		e.Verdict = "The text spells out the path of the first candidate, so it links without weighing the others."
		v.winner = m.candidateAt(linked)
	}
	ranked := slices.Clone(m.candidates)
	tier := func(c candidate) int {
		switch {
		case v.winner != nil && c.place == v.winner.place:
			return 0
		case c.logOdds >= 0:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(tier(a), tier(b)), cmp.Compare(b.rank, a.rank), cmp.Compare(a.place, b.place))
	})
	var shown []placeID
	for _, c := range ranked {
		if len(shown) < mostExplained && !slices.Contains(shown, c.place) {
			shown = append(shown, c.place)
			id, address := m.describePlace(c.place)
			e.Candidates = append(e.Candidates, Candidate{
				ID: id, Address: address, Level: m.places[c.place].level(),
				Points: float64(c.rank), Score: 1 / (1 + math.Exp(-float64(c.logOdds))), Reasons: c.reasons,
			})
		}
	}
	return e
}

// candidateAt returns the search's candidate for the place that the direct
// path reached, and adds one if the search passed it by.
func (m *Matcher) candidateAt(direct verdict) *candidate {
	at := slices.IndexFunc(m.candidates, func(c candidate) bool { return c.place == direct.place })
	if at < 0 {
		at = len(m.candidates)
		m.candidates = append(m.candidates, candidate{place: direct.place, logOdds: float32(math.Log(direct.certainty / (1 - direct.certainty)))})
	}
	return &m.candidates[at]
}

// describePlace returns a place's row, or for one with none the names on its path.
func (m *Matcher) describePlace(id placeID) (rowID, address string) {
	if p := &m.places[id]; p.row != noRow {
		m.result = Result{}
		m.fillRow(p.row)
		return strings.Clone(m.result.ID), strings.Clone(m.result.Address)
	}
	var names []string
	for ; id != rootPlace; id = m.places[id].parent {
		names = append(names, m.textAt(m.places[id].text))
	}
	slices.Reverse(names)
	return "", strings.Clone(strings.Join(slices.Compact(names), ""))
}

// explainParts lets the winner name the parts that it matched, and the parser the rest.
func (m *Matcher) explainParts(v verdict) (parts []Part) {
	type tag struct {
		level Level
		start int32
	}
	tags := make([]tag, m.length())
	mark := func(s span, level Level) {
		for at := s.start; at < s.end; at++ {
			tags[at] = tag{level, s.start + 1}
		}
	}
	for _, x := range m.parse(0, NoLevel) {
		if !x.remark {
			mark(x.span, x.level)
		}
	}
	for _, mention := range m.mentions {
		mark(mention.span, mention.level)
	}
	if v.winner != nil {
		for _, s := range m.stridesOf(v.winner) {
			mark(s.span, m.places[s.place].level())
		}
	}
	for start, end := int32(0), int32(1); start < m.length(); end++ {
		if end == m.length() || tags[end].level != tags[start].level || tags[end] != tags[start] && m.spots[end].role != numberRole {
			parts = append(parts, Part{strings.Clone(m.plain(span{start, end})), tags[start].level})
			start = end
		}
	}
	return parts
}

func (m *Matcher) explainVerdict(v verdict) string {
	status := m.result.Status
	switch {
	case m.Rows() == 0:
		return "There is no library, so only the divisions are checked."
	case m.isTooVague():
		return "The text names too many places to be one address."
	case v.winner == nil && len(m.candidates) == 0:
		return "The text has no name that the library knows, below its divisions."
	case v.winner == nil:
		return "Every candidate is more likely wrong than right."
	case v.certainty < m.minScore:
		return fmt.Sprintf("The best candidate scores %.2f, under the minimum of %.2f.", v.certainty, m.minScore)
	case status == Unlinked:
		return "Only a road or a community is recognised, and the library has no row for it."
	case v.winner.oneOfMany:
		return "The library has many places of this name, and the text does not say which, so the result is what they share."
	case v.rival != nil:
		_, winner := m.describePlace(v.winner.place)
		_, rival := m.describePlace(v.rival.place)
		return fmt.Sprintf("%s and %s fit equally, so the result is what they share.", winner, rival)
	}
	verdict := "The first candidate is the only place that fits."
	lead := float32(math.Inf(1))
	for _, c := range m.candidates {
		if c.logOdds >= 0 && m.commonPlace(c.place, v.place) != c.place && v.winner.rank-c.rank < lead {
			lead = v.winner.rank - c.rank
			verdict = fmt.Sprintf("The first candidate explains the text best, by %.1f points.", lead)
		}
	}
	if status == Partial {
		verdict += fmt.Sprintf(" The library has nothing under it for %s.", m.result.Rest)
	}
	return verdict
}

func (m *Matcher) record(points float32, reason string, where span) {
	if !where.empty() {
		reason += ": " + string(m.text.AppendPlain(nil, int(where.start), int(where.end)))
	}
	m.reasons = append(m.reasons, Reason{reason, float64(points)})
}

func (m *Matcher) recordPlace(points float32, reason string, p *place) {
	m.record(points, strings.TrimSpace(reason+" "+m.textAt(p.text)), span{})
}

func (m *Matcher) recordStride(s stride) {
	switch p := &m.places[s.place]; {
	case p.is(isDivision):
	case s.implied:
		m.recordPlace(s.gain-s.loss, "the only place there is", p)
	case s.empty():
		m.recordPlace(-s.loss, unstated.reason, p)
	case s.loss > 0 && p.key.isName():
		m.record(s.gain-s.loss, p.level().String()+" "+m.textAt(p.text)+" nearly matches", s.span)
	default:
		m.record(s.gain-s.loss, p.level().String()+" matches", s.span)
	}
}
