package identity_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/rows"
)

// The phone has enough rows to be searched rather than read, and several owners.
func TestLookupOfAMuchSharedValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job := textJob("card", "phone")
		gap := rapid.SampledFrom([]int{0, 5, 60}).Draw(t, "gap")
		nodeIn(&job, "card").Limit, nodeIn(&job, "phone").MaxGap = 1, time.Duration(gap)*time.Second
		var lines []string
		var times, cards []int
		for card := range 3 {
			start := rapid.IntRange(1, 300).Draw(t, "start")
			for _, offset := range rapid.SliceOfN(rapid.IntRange(0, 40), 20, 60).Draw(t, "times") {
				times, cards = append(times, start+offset), append(cards, card)
				lines = append(lines, fmt.Sprintf("time=%d card=%d phone=p", start+offset, card))
			}
		}
		o := mergeInto(t, identity.New(), job, append(lines, "card=3")...)
		lookup, err := o.NewLookup(job.Config)
		expect(t, "error", err, nil)
		attach := func(line string) string {
			var results rows.Batch
			results.Reset(2)
			lookup.Attach(cleanedRows(job.Config, []string{line}), &results, 0)
			return results.Cell(0, 0)
		}

		when := rapid.IntRange(1, 350).Draw(t, "when")
		var near []string
		for row, at := range times {
			if (gap == 0 || max(at-when, when-at) <= gap) && !slices.Contains(near, o.one[row]) {
				near = append(near, o.one[row])
			}
		}
		want := ""
		if len(near) == 1 {
			want = near[0]
		}
		expect(t, "the phone alone", attach(fmt.Sprintf("time=%d phone=p", when)), want)
		for card := range 4 {
			if want = o.one[slices.Index(append(cards, 3), card)]; len(near) > 0 && !slices.Contains(near, want) {
				want = ""
			}
			expect(t, fmt.Sprint("with card ", card), attach(fmt.Sprintf("time=%d phone=p card=%d", when, card)), want)
		}
	})
}
