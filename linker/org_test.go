package linker

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/org"
	"github.com/guiyi/guiyi/rows"
	"github.com/guiyi/guiyi/rule"
)

const company = "南京澜江动力股份有限公司"

func linkerOf(t *testing.T, spec Org) *Linker {
	t.Helper()
	builder := org.NewBuilder(nil)
	builder.Add(1, org.Entry{ID: "E1", Name: company})
	snapshot, _, err := builder.Build()
	if err == nil {
		spec.Index, err = org.Open(snapshot)
	}
	if err != nil {
		t.Fatal(err)
	}
	spec.Column, spec.Options.MinScore = "text", org.DefaultMinScore
	l, err := New(Config{Input: []string{"text"}, Orgs: []Org{spec}})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestExtractingLosesNoRow(t *testing.T) {
	l, input := linkerOf(t, Org{Extract: true}), batchOf(1, null, company+"与"+company, "", company)
	var out Output
	for range 2 { // an Output can be used again
		tally, err := l.Process(t.Context(), input, &out)
		if err != nil || !slices.Equal(out.Origins, []int{0, 1, 1, 2, 3}) || tally.Rows != 4 || tally.Repeats != 1 {
			t.Fatalf("origins %v, %+v, %v", out.Origins, tally, err)
		}
	}
	if repeated, err := out.Repeat(input); err != nil || repeated.Len() != 5 || !repeated.IsNull(0, 0) || repeated.Cell(4, 0) != company {
		t.Errorf("the repeated rows are wrong, or %v", err)
	}
	if _, err := l.LinkContext(t.Context(), input, new(rows.Batch)); err == nil {
		t.Error("LinkContext gave several results for a row")
	}
}

func TestRepeatingIsBounded(t *testing.T) {
	out := Output{Origins: make([]int, 1000)}
	if _, err := out.Repeat(batchOf(1, strings.Repeat("文", 1<<20))); err == nil || !strings.Contains(err.Error(), "split long texts") {
		t.Errorf("got %v", err)
	}
	if err := out.Each(batchOf(1, strings.Repeat("文", 1<<20)), nil); err == nil || !strings.Contains(err.Error(), "split long texts") {
		t.Errorf("got %v", err)
	}
}

func TestLongTextsAreRepeatedInPieces(t *testing.T) {
	const mentions = 300
	text := strings.Repeat(company+"发布了年度报告。", mentions)
	input := batchOf(1, text+"甲", null, text+"乙")
	var out Output
	if _, err := linkerOf(t, Org{Extract: true}).Process(t.Context(), input, &out); err != nil {
		t.Fatal(err)
	}
	seen := 0
	err := out.Each(input, func(repeated, results *rows.Batch) error {
		if len(repeated.Bytes()) > 2*pieceBytes || repeated.Len() != results.Len() {
			t.Errorf("%d rows of %d bytes have %d results", repeated.Len(), len(repeated.Bytes()), results.Len())
		}
		for row := range repeated.Len() {
			if repeated.Cell(row, 0) != input.Cell(out.Origins[seen], 0) || string(results.Line(row)) != string(out.Results.Line(seen)) {
				t.Fatalf("row %d is another", seen)
			}
			seen++
		}
		return nil
	})
	if err != nil || seen != 2*mentions+1 {
		t.Errorf("%d rows, %v", seen, err)
	}
}

type downService struct{}

func (downService) Ask(context.Context, []rule.Question, []rule.Answer) error {
	return errors.New("down")
}

func TestAFailedRuleFailsTheBatch(t *testing.T) {
	file, err := rule.Parse([]byte("rules: [{plugin: house}]"))
	if err != nil {
		t.Fatal(err)
	}
	l := linkerOf(t, Org{Rules: Rules{File: file, Plugin: func(rule.Spec) (rule.Service, error) { return downService{}, nil }}})
	_, err = l.LinkContext(t.Context(), batchOf(1, "望舒纺织"), new(rows.Batch))
	if fault, ok := errors.AsType[*rule.Error](err); !ok || fault.Rule != "house" {
		t.Errorf("got %v", err)
	}
}
