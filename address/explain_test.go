package address_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/address"
)

func TestExplainNamesTheParts(t *testing.T) {
	e := newMatcher(t, estates.index(t, allColumns), defaults).Explain("南京江寧區天元路88号 阳光花园３栋2单元501室")
	want := []address.Part{
		{"南京", address.City}, {"江宁区", address.County}, {"天元路", address.Road}, {"88号", address.RoadNo},
		{"阳光花园", address.AOI}, {"3栋", address.Building}, {"2单元", address.Unit}, {"501室", address.Room},
	}
	if !slices.Equal(e.Parts, want) || e.Normalised != "南京江宁区天元路88号阳光花园3栋2单元501室" {
		t.Errorf("%s has the parts %v, want %v", e.Normalised, e.Parts, want)
	}
}

func TestExplainGivesItsVerdict(t *testing.T) {
	matcher := newMatcher(t, estates.index(t, allColumns), defaults)
	for _, c := range []struct {
		text, verdict string
		leaders       []string
	}{
		{"阳光花园3-2-501", "first candidate", []string{"yg3-2-501"}},
		{"江宁区脆竹雅苑5幢201", "first candidate", []string{"cz5-201"}},
		{"鼓楼区幸福家园1栋", "first candidate", []string{"xfG1"}},
		{"阳光花园3栋2单元909", "nothing under it for 909", []string{"yg3-2"}},
		{"幸福家园1栋", "fit equally", []string{"xfG1", "xfJ1"}},
		{"南京市紫金华府", "no name", nil},
		{"", "empty", nil},
	} {
		e := matcher.Explain(c.text)
		if !strings.Contains(e.Verdict, c.verdict) || len(e.Candidates) < len(c.leaders) {
			t.Errorf("%s: got %+v, want a verdict with %q", c.text, e, c.verdict)
			continue
		}
		for _, candidate := range e.Candidates[:len(c.leaders)] {
			if !slices.Contains(c.leaders, candidate.ID) || len(candidate.Reasons) == 0 {
				t.Errorf("%s: %+v leads, want %q with reasons", c.text, candidate, c.leaders)
			}
		}
		if got := matcher.Link(c.text); got.ID != e.Result.ID || got.Status != e.Result.Status {
			t.Errorf("%s: Link gives %s, and Explain %s", c.text, describe(got), describe(&e.Result))
		}
	}
}

func TestExplanationOwnsItsStrings(t *testing.T) {
	matcher := newMatcher(t, estates.index(t, allColumns), defaults)
	e := matcher.Explain("翠竹雅苑6幢909室")
	before := fmt.Sprint(e)
	matcher.Explain("南京市玄武区阳光花园13栋7单元101")
	matcher.Link("苏州市无名路1号紫金华府")
	if after := fmt.Sprint(e); after != before {
		t.Errorf("later calls changed\n%s into\n%s", before, after)
	}
}

func TestReasonsSumToThePoints(t *testing.T) {
	matcher := newMatcher(t, estates.index(t, allColumns), defaults)
	for _, text := range []string{"阳光花园3-2-909", "玄武区脆竹雅苑5幢201", "幸福家园1栋"} {
		for _, candidate := range matcher.Explain(text).Candidates {
			sum := 0.0
			for _, reason := range candidate.Reasons {
				sum += reason.Points
			}
			if math.Abs(sum-candidate.Points) > 0.01 {
				t.Errorf("%s: %s has %.2f points, but its reasons sum to %.2f", text, candidate.ID, candidate.Points, sum)
			}
		}
	}
}

func TestExplainGivesTheResultOfLink(t *testing.T) {
	builder := address.NewBuilder(nil)
	for id, text := range map[string]string{
		"site":  "深圳市宝安区福永街道云杉工业区",
		"block": "深圳市宝安区福永街道云杉工业区2栋",
		"plant": "深圳市宝安区福永街道云杉工业区2栋厂",
		"first": "成都市金牛区九里堤街道第一园2号楼301室",
	} {
		builder.Add(&address.Row{ID: id, Address: text})
	}
	matcher := matcherOf(t, builder)
	for _, text := range []string{"云杉工业区2栋厂房整套", "成都金牛第一园2栋301", "云杉工业区第二栋厂房101", "深圳市云杉工业区小区2栋"} {
		e := matcher.Explain(text)
		if got, want := describe(&e.Result), describe(matcher.Link(text)); got != want {
			t.Errorf("%s: Explain gives\n%s, and Link\n%s", text, got, want)
		}
		if e.Result.ID != "" && e.Candidates[0].ID != e.Result.ID {
			t.Errorf("%s links to %s, but %s leads the candidates", text, e.Result.ID, e.Candidates[0].ID)
		}
	}
}

func TestBuildingIsFoundUnderAnotherSpellingOfItsEstate(t *testing.T) {
	builder := address.NewBuilder(nil)
	builder.Add(&address.Row{ID: "estate", Address: "云杉路锦澜小区丹枫苑"})
	builder.Add(&address.Row{ID: "building", Address: "柯桥区锦澜小区丹枫苑12幢"})
	checkLinks(t, "two spellings", matcherOf(t, builder), links{{"云杉路锦澜小区丹枫苑12栋", linked("building")}})
}
