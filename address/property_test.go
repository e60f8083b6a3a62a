package address_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/internal/synth"
)

// TestMain seeds the property tests; -rapid.seed=0 draws a fresh seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// synthetic is a generated library, with dirty addresses whose answers are known.
type synthetic struct {
	*library
	name    string
	shape   shape
	queries func() []synth.Query
}

func newSynthetic(name string, s shape, generated synth.Library) synthetic {
	rows := func() (rows []address.Row) {
		for cells := range generated.Rows() {
			r := address.Row{ID: cells[0], Address: cells[len(cells)-1]}
			copy(r.Fields[address.Province:], cells[1:len(cells)-1])
			rows = append(rows, r)
		}
		return rows
	}
	return synthetic{&library{rows: rows}, name, s, sync.OnceValue(func() []synth.Query { return generated.Queries(5000) })}
}

func (s synthetic) texts() (texts []string) {
	for _, q := range s.queries() {
		texts = append(texts, q.Address)
	}
	return texts
}

func forEachSynthetic(t *testing.T, test func(*testing.T, synthetic, *address.Matcher)) {
	t.Helper()
	for _, s := range synthetics() {
		t.Run(s.name, func(t *testing.T) { test(t, s, newMatcher(t, s.index(t, s.shape), defaults)) })
	}
}

var synthetics = sync.OnceValue(func() []synthetic {
	return []synthetic{
		newSynthetic("estates", allColumns, synth.Estates(1, 40_000)),
		newSynthetic("estates by address", onlyAddress, synth.Estates(2, 40_000)),
		newSynthetic("villages", onlyAddress, synth.Villages(3, 10_000)),
	}
})

func TestAccuracyOnSyntheticTruth(t *testing.T) {
	forEachSynthetic(t, func(t *testing.T, s synthetic, matcher *address.Matcher) {
		var right, wrong, links, rightLinks, scores float64
		for _, q := range s.queries() {
			r := matcher.Link(q.Address)
			isWrong := r.ID != q.GoldID && r.ID != "" && !slices.Contains(q.CoarserIDs, r.ID)
			if r.ID == q.GoldID {
				right++
			} else if isWrong {
				wrong++
				t.Logf("%s (%s) links to %s", q.Address, q.Kind, r.Address)
			}
			if r.ID != "" {
				if links, scores = links+1, scores+r.Score; !isWrong {
					rightLinks++
				}
			}
		}
		if total := float64(len(s.queries())); right < 0.98*total || wrong > 0.002*total {
			t.Errorf("%.2f%% are right and %.2f%% wrong, want 98%% and 0.2%%", 100*right/total, 100*wrong/total)
		}
		if math.Abs(scores-rightLinks) > 0.1*links {
			t.Errorf("the mean score is %.2f, but %.2f of the links are right", scores/links, rightLinks/links)
		}
	})
}

func TestSyntheticRowsLinkToThemselves(t *testing.T) {
	forEachSynthetic(t, func(t *testing.T, s synthetic, matcher *address.Matcher) {
		for _, r := range s.rows() {
			if got := matcher.Link(r.Address); !linked(r.ID).admits(got) {
				t.Fatalf("%s, row %s, gives %s", r.Address, r.ID, describe(got))
			}
		}
	})
}

func TestRowOrderDoesNotMatter(t *testing.T) {
	forEachSynthetic(t, func(t *testing.T, s synthetic, matcher *address.Matcher) {
		rows := s.rows()
		for i := range rows {
			s.shape.trim(&rows[i])
		}
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		shuffled := matcherOf(t, builderOf(rows))
		for _, text := range s.texts() {
			if got, want := describe(shuffled.Link(text)), describe(matcher.Link(text)); got != want {
				t.Fatalf("%s gives\n%s, but after shuffling\n%s", text, want, got)
			}
		}
	})
}

func TestMatchersShareAnIndexAndKeepNoHistory(t *testing.T) {
	forEachSynthetic(t, func(t *testing.T, s synthetic, matcher *address.Matcher) {
		texts, want := s.texts()[:2000], map[string]string{}
		for _, text := range texts {
			want[text] = describe(matcher.Link(text))
		}
		var group sync.WaitGroup
		for seed := range uint64(3) {
			own := newMatcher(t, s.index(t, s.shape), defaults)
			group.Go(func() {
				for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(texts)) {
					if got := describe(own.Link(texts[i])); got != want[texts[i]] {
						t.Errorf("%s gives\n%s, but in another order\n%s", texts[i], want[texts[i]], got)
						return
					}
				}
			})
		}
		group.Wait()
	})
}

func TestFeedEqualsLink(t *testing.T) {
	forEachSynthetic(t, func(t *testing.T, s synthetic, _ *address.Matcher) {
		texts := slices.Concat(s.texts(), synth.FreeText(1, 500), make([]string, 200))
		for _, options := range []address.Options{defaults, {Region: "深圳市", MinScore: 0.95}} {
			fed, single := newMatcher(t, s.index(t, s.shape), options), newMatcher(t, s.index(t, s.shape), options)
			rapid.Check(t, func(t *rapid.T) {
				batch := rapid.SliceOfN(rapid.SampledFrom(texts), rapid.IntRange(0, 50).Draw(t, "least"), 60).Draw(t, "batch")
				fed.Feed(batch)
				for _, text := range batch {
					if got, want := describe(fed.Next()), describe(single.Link(text)); got != want {
						t.Fatalf("%s gives\n%s, but in a batch\n%s", text, want, got)
					}
				}
				if extra := fed.Next(); extra != nil {
					t.Fatalf("after the last text comes %s", describe(extra))
				}
			})
		}
	})
}

func TestDirectPathAgreesWithSearch(t *testing.T) {
	forEachSynthetic(t, func(t *testing.T, s synthetic, matcher *address.Matcher) {
		differing := 0
		for _, text := range s.texts() {
			direct := *matcher.Link(text)
			score := direct.Score
			direct.Score = 0
			want := describe(&direct)
			searched := *matcher.LinkThoroughly(text)
			gap := math.Abs(searched.Score - score)
			if searched.Score = 0; describe(&searched) != want || gap > 0.1 {
				differing++
				t.Logf("%s gives\n%s, but by search, with a score %.2f apart,\n%s", text, want, gap, describe(&searched))
			}
		}
		if differing*200 > len(s.queries()) {
			t.Errorf("%d of %d results differ", differing, len(s.queries()))
		}
	})
}

func TestNoAllocationOnceWarm(t *testing.T) {
	check := func(t *testing.T, matcher *address.Matcher, texts []string) {
		allocations := testing.AllocsPerRun(1, func() { // which warms up with one more run
			for _, text := range texts {
				matcher.Link(text)
			}
			for matcher.Feed(texts); matcher.Next() != nil; {
				continue
			}
		})
		if allocations*1000 > float64(len(texts)) {
			t.Errorf("%.0f allocations for %d addresses", allocations, len(texts))
		}
	}
	forEachSynthetic(t, func(t *testing.T, s synthetic, matcher *address.Matcher) { check(t, matcher, s.texts()) })
	check(t, withoutLibrary(t, defaults), synth.FreeText(1, 5000))
}

func TestNumbersAreNeverFuzzy(t *testing.T) {
	rows := estates.rows()
	for _, s := range shapes {
		matcher := newMatcher(t, estates.index(t, s), defaults)
		rapid.Check(t, func(t *rapid.T) {
			b := rapid.SampledFrom([]string{"1", "2", "3", "11", "13", "31", "32", "132"}).Draw(t, "building")
			u := rapid.SampledFrom([]string{"1", "2", "3", "11"}).Draw(t, "unit")
			r := rapid.SampledFrom([]string{"101", "302", "402", "501", "502", "1101", "1203", "1501", "2501"}).Draw(t, "room")
			form := rapid.SampledFrom([][3]string{{"栋", "单元", "室"}, {"号楼", "门", ""}, {"-", "-", ""}, {"幢", "-", "室"}, {"#", "单元", "号"}}).Draw(t, "form")
			text := rapid.SampledFrom([]string{"阳光花园", "天元路88号", "南京江宁洋光花园小区"}).Draw(t, "estate") + b + form[0] + u + form[1] + r + form[2]
			want := "yg"
			for _, id := range []string{"yg" + b, "yg" + b + "-" + u, "yg" + b + "-" + u + "-" + r} {
				if slices.ContainsFunc(rows, func(r address.Row) bool { return r.ID == id }) {
					want = id
				}
			}
			if got := matcher.Link(text); got.ID != want && got.ID != "" {
				t.Fatalf("with %s, %s links to %s, want %s", s.name, text, got.ID, want)
			}
		})
	}
}
