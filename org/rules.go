package org

import (
	"cmp"
	"slices"

	"github.com/guiyi/guiyi/internal/prefetch"
	"github.com/guiyi/guiyi/org/mention"
	"github.com/guiyi/guiyi/rule"
)

// DefaultRules is the waterfall that links names unless a rule file replaces it.
const DefaultRules = `rules:
  - builtin: check
  - builtin: exact-name
  - builtin: credit-code
  - builtin: alias
  - builtin: former-name
  - builtin: other-form
  - builtin: branch
  - builtin: short-name
  - builtin: typo
  - builtin: best
  - builtin: context
`

// DefaultMinScore is the MinScore that suits most registries.
const DefaultMinScore = 0.6

// Options adjust the built-in rules.
type Options struct {
	// MinScore is the lowest score, from 0 to 1, at which best links a candidate.
	// Zero takes any guess: start from DefaultMinScore.
	MinScore float64
	// Region, such as 南京市, favours the companies there among those that fit equally.
	Region string
}

// The scores of the strong rules, which have no odds to work out.
const (
	certain     = 1
	nearCertain = 0.98
)

// closeCall is how near the second candidate may come before the first is no longer clear.
const closeCall = 0.2

// kit is one goroutine's built-in rules, and what they know of the batch.
type kit struct {
	*matcher
	minScore float64
	judge    mention.Judge
	chars    []char
	ends     []int // item i has chars[ends[i]:ends[i+1]]
}

// Builtins returns the rules that DefaultRules names. Their results are the index's rows.
func (x *Index) Builtins(options Options) rule.Builtins {
	home := findRegion(options.Region)
	return func() rule.Kit {
		k := &kit{matcher: x.newMatcher(), minScore: options.MinScore}
		k.home = home
		spelled := func(kind keyKind) func([]char) []uint32 {
			return func(chars []char) []uint32 { return k.spelled(kind, chars) }
		}
		return rule.Kit{Begin: k.begin, Rules: []rule.Builtin{
			{Name: "check", Tier: rule.Precheck, Apply: k.check},
			{Name: "exact-name", Tier: rule.Strong, Apply: k.strong(spelled(nameKey), certain)},
			{Name: "credit-code", Tier: rule.Strong, Apply: k.strong(spelled(codeKey), certain)},
			{Name: "alias", Tier: rule.Strong, Apply: k.strong(k.aliased, nearCertain)},
			{Name: "former-name", Tier: rule.Strong, Apply: k.strong(spelled(formerKey), nearCertain)},
			{Name: "other-form", Tier: rule.Strong, Apply: k.strong(k.otherForm, nearCertain)},
			{Name: "branch", Tier: rule.Weak, Apply: k.weak(k.branch)},
			{Name: "short-name", Tier: rule.Weak, Apply: k.weak(k.shortName)},
			{Name: "typo", Tier: rule.Weak, Apply: k.weak(k.typo)},
			{Name: "best", Tier: rule.Scores, Apply: k.best},
			{Name: "context", Tier: rule.Final, Apply: k.context},
		}}
	}
}

// NewWaterfall returns DefaultRules, ready to run. For rules of your own, give
// [Index.Builtins] to [rule.New].
func (x *Index) NewWaterfall(options Options) (*rule.Waterfall, error) {
	return rule.New(rule.Config{Default: DefaultRules, Target: x, Builtins: x.Builtins(options)})
}

// IsRegion reports whether Options.Region can be this text.
func IsRegion(text string) bool { return findRegion(text).isKnown() }

func (k *kit) begin(items []rule.Item) {
	k.chars, k.ends = k.chars[:0], append(k.ends[:0], 0)
	for i := range items {
		// What is too long to be a name counts as none.
		const mostBytes = 8 * maxName
		if name, start := items[i].Name, len(k.chars); len(name) <= mostBytes {
			if k.chars = append(k.chars, appendName(k.chars[start:start], name)...); len(k.chars)-start > maxName {
				k.chars = k.chars[:start]
			}
		}
		k.ends = append(k.ends, len(k.chars))
		prefetch.Add(&k.loads, &k.spellings.starts[k.spellings.bucketOf(nameKey.of(k.chars[k.ends[i]:]...))])
	}
	k.loads.Start()
}

func (k *kit) charsOf(it *rule.Item) []char { return k.chars[k.ends[it.Index]:k.ends[it.Index+1]] }

// check rejects what is empty, too long, or only generic words that the registry does not know as a name.
func (k *kit) check(items []*rule.Item) {
	for _, it := range items {
		chars := k.charsOf(it)
		if (len(chars) < 2 || isGeneric(chars)) && len(k.known(chars)) == 0 && len(k.spelled(codeKey, chars)) == 0 {
			it.Reject()
		}
	}
}

func (k *kit) strong(findRows func([]char) []uint32, score float64) func([]*rule.Item) {
	find := k.remembering(func(chars []char) []candidate { return k.evenly(k.preferHome(findRows(chars))) })
	return func(items []*rule.Item) {
		for _, it := range items {
			switch found := find(k.charsOf(it)); len(found) {
			case 0:
			case 1:
				it.Get(int(found[0].row), score)
			default:
				for _, c := range found {
					it.Propose(int(c.row), score*c.score)
				}
				it.Ambiguous()
			}
		}
	}
}

// preferHome leaves, of several rows, those that the registry puts in the home region, if any.
func (k *kit) preferHome(rows []uint32) []uint32 {
	isAway := func(row uint32) bool {
		return !cmp.Or(findRegion(k.cell(int(row), regionCell)), findRegion(k.Name(int(row)))).within(k.home)
	}
	if len(rows) < 2 || !k.home.isKnown() || !slices.ContainsFunc(rows, func(row uint32) bool { return !isAway(row) }) {
		return rows
	}
	return slices.DeleteFunc(rows, isAway)
}

// weak proposes candidates. A name that an earlier rule explains well is not read as a slip as well.
func (k *kit) weak(find func([]char) []candidate) func([]*rule.Item) {
	const explained = 0.3
	find = k.remembering(find)
	return func(items []*rule.Item) {
		for _, it := range items {
			if len(it.Candidates) > 0 && it.Candidates[0].Score >= explained && slices.Contains([]string{"branch", "short-name"}, it.Candidates[0].Rule) {
				continue
			}
			for _, c := range find(k.charsOf(it)) {
				it.Propose(int(c.row), c.score)
			}
		}
	}
}

// best links a clear winner, under the name of the rule that proposed it.
func (k *kit) best(items []*rule.Item) {
	for _, it := range items {
		if len(it.Candidates) == 0 {
			continue
		}
		first, total, isClose := it.Candidates[0], 0.0, false
		for i, c := range it.Candidates {
			total += c.Score
			isClose = isClose || i > 0 && first.Score-c.Score < closeCall
		}
		switch {
		case first.Score >= k.minScore && !isClose:
			it.Get(first.Result, first.Score)
			it.Credit(first.Rule)
		case total >= k.minScore && len(it.Candidates) > 1:
			it.Ambiguous()
		}
	}
}

// context scales a link's score by how likely the document is to mean the company, and takes back one that falls short.
func (k *kit) context(items []*rule.Item) {
	read := ""
	for _, it := range items {
		link := it.Verdict
		if link.Status != rule.Get || it.Raw == "" {
			continue
		}
		// The mentions of one document share its memory, which makes this comparison free.
		if it.Raw != read {
			read = it.Raw
			k.judge.Read(read)
		}
		switch likelihood := k.judge.Weigh(it.Name, k.Name(link.Result)); {
		case likelihood == 1:
		case link.Score*likelihood < k.minScore:
			it.Reject()
		default:
			it.Get(link.Result, link.Score*likelihood)
			it.Credit(link.Rule)
		}
	}
}
