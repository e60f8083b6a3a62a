package address

import (
	"cmp"
	"fmt"
	"unicode/utf8"
)

// DefaultMinScore is well above even odds, since a wrong link costs more than a missing one.
const DefaultMinScore = 0.7

// Options adjust a Matcher.
type Options struct {
	// Region, such as 南京市, is where addresses that name no other region are.
	Region string
	// MinScore is the least Score of a link. Below it an address is Unlinked.
	// Start from DefaultMinScore: 0 accepts whatever is more likely right than wrong.
	MinScore float64
}

// Matcher links addresses to one Index. It keeps its working memory between
// calls, so it is for one goroutine at a time.
type Matcher struct {
	parser
	directPath
	searcher
	assessment
	*nearSearch
	batch
	review reviewState

	minScore   float64
	explaining bool
	thorough   bool // it skips the direct path

	result  Result
	row     rowID // of result.ID
	placeID [16]byte
	buffer  []byte // holds the result's strings that are not in the index
}

// NewMatcher returns a Matcher. It fails if the region is unknown or has homonyms, or the score out of range.
func (x *Index) NewMatcher(options Options) (*Matcher, error) {
	if !(options.MinScore >= 0 && options.MinScore <= 1) {
		return nil, fmt.Errorf("the minimum score is %v, but scores run from 0 to 1", options.MinScore)
	}
	m := &Matcher{parser: parser{reading: reading{Index: *x}}, nearSearch: new(nearSearch), minScore: options.MinScore}
	m.review.options = options
	if options.Region != "" {
		home, err := x.findRegion(options.Region)
		if err != nil {
			return nil, fmt.Errorf("the region %w", err)
		}
		m.setHome(home)
	}
	return m, nil
}

// Link finds the place of an address. The Result and its strings are valid
// until the next call, and for as long as text and the snapshot are.
// To keep them, use [Result.Clone].
func (m *Matcher) Link(text string) *Result {
	m.link(text)
	return &m.result
}

func (m *Matcher) link(text string) verdict {
	m.begin(text)
	m.startDirectly()
	m.walkDown(&m.direct)
	return m.finish()
}

func (m *Matcher) begin(text string) {
	if exceedsMaxLength(text) {
		text = ""
	}
	m.text.Fold(text)
	m.starts = nil
	if m.Rows() > 0 && !m.thorough && m.readDirectly() && m.anchor >= 0 && m.atomsArePlain() {
		if starts := m.postingsOf(m.hits[m.tokens[m.anchor].item].word); len(starts) <= mostStretches {
			m.starts = starts
		}
	}
}

// finish takes over where the direct walk has stopped.
func (m *Matcher) finish() verdict {
	v := m.finishUnreviewed()
	if len(m.reviewed) > 0 {
		m.applyReviewed(v)
	}
	return v
}

func (m *Matcher) finishUnreviewed() verdict {
	extra := m.result.Extra[:0]
	m.result = Result{}
	m.result.Extra, m.result.Status, m.buffer, m.candidates = extra, Invalid, m.buffer[:0], m.candidates[:0]
	if m.length() == 0 {
		return verdict{}
	}
	if m.direct.place != rootPlace && m.endDirectly() {
		if v := (verdict{winner: &m.candidates[0], place: m.direct.place, certainty: certainty(m.candidates[0].logOdds, 0)}); v.certainty >= m.minScore {
			m.fill(v)
			return v
		}
	}
	m.readFolded()
	if m.Rows() == 0 {
		m.fillParsed()
		return verdict{}
	}
	if m.search(); !m.isTooVague() && (m.best < 0 || m.candidates[m.best].open) {
		m.searchNear()
	}
	v := m.decide()
	m.fill(v)
	return v
}

func exceedsMaxLength(text string) bool {
	return len(text) > MaxLength && (len(text) > utf8.UTFMax*MaxLength || utf8.RuneCountInString(text) > MaxLength)
}

func (m *Matcher) stridesOf(c *candidate) []stride { return m.strides[c.strides.start:c.strides.end] }

// statedCity returns the city or province that the text plainly names, if any.
func (m *Matcher) statedCity() divisionID {
	if len(m.mentions) == 0 || m.mentions[0].short {
		return noDivision
	}
	path := &m.divisions[m.region].path
	return cmp.Or(path[City], path[Province])
}

// afterRegion returns where the text goes on after its opening divisions.
func (m *Matcher) afterRegion() (at int32) {
	for at < m.length() && (m.spots[at].role >= noiseRole || m.spots[at].class&divisionSuffix != 0 && at > 0 && m.spots[at-1].role == divisionRole) {
		at++
	}
	return at
}
