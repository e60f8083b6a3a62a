package linker

import (
	"context"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/rows"
	"github.com/guiyi/guiyi/rule"
)

// linkRule is address linking itself. It stands in the tier scores, so earlier
// tiers come before it and the final one after.
const linkRule = "link"

// RuleColumn is the last result of an Address that has a rule file.
func RuleColumn(prefix string) Column { return Column{Name: prefix + "link_rule"} }

// ruledAddress is an Address whose rules may overrule its links.
type ruledAddress struct {
	*addressLinker
	directory *address.Directory
	waterfall *rule.Waterfall
}

// outcome is what linking alone made of a row.
type outcome struct {
	status              address.Status
	level, addressLevel address.Level
}

func newRuledAddress(a *addressLinker, rules Rules, input []string) (_ *ruledAddress, err error) {
	r := &ruledAddress{addressLinker: a}
	if r.directory, err = a.index.NewDirectory(a.options); err != nil {
		return nil, err
	}
	r.waterfall, err = rules.waterfall("rules:\n  - builtin: "+linkRule+"\n", r.builtins, r.directory, columnNames(input, a.columns))
	return r, err
}

func (r *ruledAddress) builtins() rule.Kit {
	link := func(items []*rule.Item) {
		for _, item := range items {
			switch proposed := item.Candidates; {
			case item.Known.Status == rule.Get:
				item.Get(item.Known.Result, item.Known.Score)
			case len(proposed) == 0 || proposed[0].Score < r.options.MinScore:
			case len(proposed) > 1 && proposed[1].Score >= r.options.MinScore:
				item.Ambiguous()
			default:
				item.Get(proposed[0].Result, proposed[0].Score)
				item.Credit(proposed[0].Rule)
			}
		}
	}
	return rule.Kit{Rules: []rule.Builtin{{Name: linkRule, Tier: rule.Scores, Apply: link}}}
}

func (r *ruledAddress) link(ctx context.Context, input, results *rows.Batch, tally *Tally, _ *[]int) error {
	s, plain := r.borrow(), borrowBatch()
	defer r.idle.Put(s)
	defer idleBatches.Put(plain)
	counts := &tally.Addresses[r.number]

	// Linking comes first, since any rule's expression may read the results.
	r.feed(s, input)
	plain.Reset(len(r.columns))
	s.items.Reset()
	s.outcomes = s.outcomes[:0]
	for row := range input.Len() {
		result := s.matcher.Next()
		if !r.appendRow(plain, result, input, row) {
			continue
		}
		if s.items.Add(s.texts[row], "", row); result.ID != "" {
			s.items.Items[len(s.outcomes)].Known = rule.Verdict{Status: rule.Get, Result: s.matcher.Row(), Score: result.Score}
		}
		s.outcomes = append(s.outcomes, outcome{result.Status, result.LinkLevel, result.AddressLevel})
	}
	s.items.Cell = func(row, column int) string {
		if column < input.Width() {
			return input.Cell(row, column)
		}
		return plain.Cell(row, column-input.Width())
	}
	if err := r.waterfall.Run(ctx, &s.items); err != nil {
		return err
	}
	tally.AddressRules[r.number].Add(s.items.Counts)

	results.Reset(len(r.columns) + 1)
	next := 0
	for row := range input.Len() {
		if next == len(s.outcomes) || s.items.Items[next].Row != row {
			counts.Null++
			appendNulls(results, results.Width())
			continue
		}
		verdict, came := s.items.Items[next].Verdict, s.outcomes[next]
		if result := r.overrule(s, verdict, s.items.Items[next].Known); result != nil {
			result.AddressLevel = came.addressLevel
			came.status, came.level = result.Status, result.LinkLevel
			r.appendResult(results, result)
		} else {
			results.AppendRow(plain, row)
		}
		results.AppendValues(verdict.Rule)
		counts.ByStatus[came.status]++
		counts.ByLevel[came.level]++
		next++
	}
	return nil
}

// overrule returns the result that takes the place of what linking alone found, or nil if that stands.
func (r *ruledAddress) overrule(s *scratch, verdict, linked rule.Verdict) *address.Result {
	switch {
	case verdict.Status == linked.Status && verdict.Result == linked.Result && verdict.Score == linked.Score:
		return nil
	case verdict.Status == rule.Get:
		result := r.directory.Describe(s.matcher, verdict.Result)
		result.Score = verdict.Score
		return result
	case verdict.Status == rule.Reject:
		return &address.Result{Status: address.Invalid}
	case verdict.Status == rule.Ambiguous:
		return &address.Result{Status: address.Ambiguous}
	default:
		return &address.Result{Status: address.Unlinked}
	}
}
