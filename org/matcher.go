package org

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/guiyi/guiyi/internal/prefetch"
)

// candidate is a row that a name may mean.
type candidate struct {
	row uint32
	// score is first the log of its odds against a company that the registry
	// lacks, and after weigh a probability.
	score float64
}

// matcher finds the candidates for one name at a time.
type matcher struct {
	*Index
	home region // breaks ties
	// chance is the log of how many names a short one could fit by accident.
	chance float64

	// rowsSeen counts the work done, for a memo.
	rowsSeen int

	name   name
	rows   []uint32
	shapes []uint32 // positions in Index.shapes
	found  []candidate
	sounds []char
	loads  prefetch.List
}

func (x *Index) newMatcher() *matcher {
	return &matcher{Index: x, chance: math.Log(float64(len(x.shapes) + 1))}
}

// spelled returns the rows that have exactly this spelling. The next call overwrites them.
func (m *matcher) spelled(kind keyKind, chars []char) []uint32 {
	m.rows = m.spellings.appendRows(m.rows[:0], kind.of(chars...))
	m.rowsSeen += len(m.rows)
	return m.rows
}

// aliased is spelled for an alias, with or without an exchange's marks.
func (m *matcher) aliased(chars []char) []uint32 {
	if len(m.spelled(aliasKey, chars)) == 0 {
		if bare, isMarked := withoutMarks(chars); isMarked {
			m.spelled(aliasKey, bare)
		}
	}
	return m.rows
}

// known returns the rows that have this name, or else this alias or former name.
func (m *matcher) known(chars []char) []uint32 {
	if len(m.spelled(nameKey, chars)) == 0 && len(m.aliased(chars)) == 0 {
		m.spelled(formerKey, chars)
	}
	return m.rows
}

// evenly gives the first of the rows each their share of a certainty.
func (m *matcher) evenly(rows []uint32) []candidate {
	found := m.found[:0]
	for _, row := range rows[:min(len(rows), mostCandidates)] {
		found = append(found, candidate{row, 1 / float64(len(rows))})
	}
	m.found = found[:0]
	return found
}

// otherForm returns the rows whose names differ at most in legal form and in
// the 省 or 市 of a place. Those of the same class of form come before the rest.
func (m *matcher) otherForm(chars []char) []uint32 {
	// Without a form, a few characters are a short name that happens to be someone's whole stem.
	const longestShortName = 6
	n := &m.name
	if n.parse(chars); n.form == noForm && len(n.chars) <= longestShortName {
		return nil
	}
	if len(m.spelled(stemKey, n.chars)) > 1 {
		var buffer [maxName + 1]char
		isOther := func(row uint32) bool {
			form, _ := ending(&known().forms, appendName(buffer[:0], m.Name(int(row))))
			return legalForm(form) != n.form
		}
		if slices.ContainsFunc(m.rows, func(row uint32) bool { return !isOther(row) }) {
			m.rows = slices.DeleteFunc(m.rows, isOther)
		}
	}
	return m.rows
}

// gather adds the shapes that have a key and lack at most so many of the letters.
func (m *matcher) gather(key, letters uint64, mayLack int) {
	for _, it := range m.pieces.bucket(key) {
		if bits.OnesCount64(letters&^it.letters) <= mayLack && it.check == uint32(key) {
			m.shapes = append(m.shapes, it.row)
			prefetch.Add(&m.loads, &m.Index.shapes[it.row])
		}
	}
}

// gathered returns the shapes, each once, and forgets them.
func (m *matcher) gathered() []uint32 {
	m.loads.Start()
	slices.Sort(m.shapes)
	shapes := slices.Compact(m.shapes)
	for _, at := range shapes {
		prefetch.Add(&m.loads, &m.parts[m.Index.shapes[at].start])
	}
	m.loads.Start()
	m.shapes, m.rowsSeen = m.shapes[:0], m.rowsSeen+len(shapes)
	return shapes
}

// hopeless are the odds below which a candidate is not worth listing.
const hopeless = -4

func (m *matcher) consider(s *shape, odds float64) {
	if s.traits&isFormer != 0 {
		odds--
	}
	if m.home.isKnown() && s.region.within(m.home) {
		odds += 2
	}
	if odds > hopeless {
		m.found = append(m.found, candidate{s.row, odds})
	}
}

// bestOdds returns those of the best candidate so far.
func (m *matcher) bestOdds() float64 {
	best := math.Inf(-1)
	for _, c := range m.found {
		best = max(best, c.score)
	}
	return best
}

const mostCandidates = 8

// weigh turns the odds into probabilities, and returns the likeliest rows first.
func (m *matcher) weigh() []candidate {
	slices.SortFunc(m.found, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(b.score, a.score)) })
	found := slices.CompactFunc(m.found, func(a, b candidate) bool { return a.row == b.row })
	total := 1.0
	for i := range found {
		found[i].score = math.Exp(found[i].score)
		total += found[i].score
	}
	for i := range found {
		found[i].score /= total
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	m.found = m.found[:0]
	return found[:min(len(found), mostCandidates)]
}

// isGeneric reports whether a text is only words that name no one organisation:
// 基金, 沪市, 科技有限公司, 共有3, 南京市.
func isGeneric(chars []char) bool {
	v := known()
	if p := v.placeAt(chars); p.length == len(chars) && (p.length > p.stem || !p.isCounty()) {
		return true
	}
	words, numbers, measures := 0, 0, 0
	for len(chars) > 0 {
		kind, length := v.words.Longest(chars)
		switch {
		case chars[0]-'0' < 10:
			numbers, length = numbers+1, 1
		case length == 0:
			return false
		case kind&measureWord != 0:
			measures++
		case kind&(tradeWord|branchWord) != 0:
			words++
		case kind&genericWord == 0:
			return false
		}
		chars = chars[length:]
	}
	// Two trades may be a name, as in 数字认证.
	return words <= 1 && (measures == 0 || numbers > 0 && words == 0)
}
