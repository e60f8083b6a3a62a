// Package synth invents address libraries and company registries, dirty addresses and names whose answers are known,
// and logs of device IDs, for tests and benchmarks. The divisions are real; all else is made up.
// The same seed always gives the same data.
package synth

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/guiyi/guiyi/internal/division"
)

// Library is a standard library that can also make queries against itself.
type Library interface {
	// Columns names the cells of each row.
	Columns() []string
	// Rows makes the rows as it goes, so a library of any size takes little memory.
	Rows() iter.Seq[[]string]
	// Queries returns n dirty addresses. A shorter list is a prefix of a longer one.
	Queries(n int) []Query
}

// Query is a dirty address and its truth.
type Query struct {
	Address string
	Kind    Kind
	// GoldID is the row that the address should link to, or empty if it should link to none.
	GoldID string
	// CoarserIDs are the rows above GoldID, nearest first: linking to one is not wrong, only incomplete.
	CoarserIDs []string
}

// Kind names the dirt in a query.
type Kind string

// dice is a seeded source of choices.
type dice struct{ *rand.Rand }

// Separate streams keep the library the same however many queries are drawn.
const (
	libraryStream = iota
	queryStream
	textStream
	deviceStream
)

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }

func (d dice) oneOf(texts ...string) string { return pick(d, texts) }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// maybe returns the text, or else nothing.
func (d dice) maybe(percent int, text string) string {
	if d.chance(percent) {
		return text
	}
	return ""
}

// between includes both ends.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) number(low, high int) string { return strconv.Itoa(d.between(low, high)) }

// region is a real town and the divisions above it. A level that does not exist is empty.
type region struct{ province, city, county, town string }

// top is the province and city as they are written, a municipality once.
func (r region) top() string {
	if r.province == r.city {
		return r.city
	}
	return r.province + r.city
}

// cities returns the ordinary towns of the mainland, grouped by city, in code order.
var cities = sync.OnceValue(func() [][]region {
	all := division.Builtin()
	var groups [][]region
	for _, d := range all {
		if d.Level != division.Town || d.Now != nil || !strings.HasSuffix(d.Name, "街道") && !strings.HasSuffix(d.Name, "镇") {
			continue
		}
		var names [division.Town]string
		for above := d.Parent; above >= 0; above = all[above].Parent {
			names[all[above].Level] = all[above].Name
		}
		r := region{names[division.Province], names[division.City], names[division.County], d.Name}
		if len(groups) == 0 || groups[len(groups)-1][0].top() != r.top() {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], r)
	}
	return groups
})

// citiesFrom returns the named cities and, if they are fewer than n, others to make it up.
func citiesFrom(n int, names ...string) [][]region {
	var named, others [][]region
	for _, towns := range cities() {
		switch city := towns[0].city; {
		case slices.Contains(names, city):
			named = append(named, towns)
		case city != "":
			others = append(others, towns)
		}
	}
	return append(named, others[:min(max(n-len(named), 0), len(others))]...)
}

// short is a division's name as people abbreviate it.
func short(name string, level division.Level) string {
	if names := division.ShortNames(name, level); names != nil {
		return names[0]
	}
	return name
}

// chinese writes a number below 100 in Chinese numerals.
func chinese(n int) string {
	digits := [...]string{"", "一", "二", "三", "四", "五", "六", "七", "八", "九"}
	switch {
	case n < 10:
		return digits[n]
	case n < 20:
		return "十" + digits[n%10]
	}
	return digits[n/10] + "十" + digits[n%10]
}
