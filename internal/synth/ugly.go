package synth

import (
	"strconv"
	"strings"
)

// Kinds of query that are meant to be slow. Only [EstateLibrary.QueriesOf] draws them.
const (
	// Elsewhere is an address in any part of the country, of which the library knows nothing.
	Elsewhere Kind = "elsewhere"
	// Gibberish is made of the characters of names, and is no address.
	Gibberish Kind = "gibberish"
	// LongNotes is an address followed by notes, up to nearly the longest text that is linked.
	LongNotes Kind = "long notes"
	// ManyAddresses is as long, and all of it is addresses in the library.
	ManyAddresses Kind = "many addresses"
	// NameAlone and NameInCity are for [Namesakes]: the name and a door, after nothing or after the city.
	NameAlone  Kind = "name alone"
	NameInCity Kind = "name in a city"
)

// longText is a little under the 1,000 characters past which an address is invalid.
const longText = 900

var ugly = []dirt{
	{Elsewhere, 1, (*draft).elsewhere},
	{Gibberish, 1, (*draft).gibberish},
	{LongNotes, 1, (*draft).longNotes},
	{ManyAddresses, 1, (*draft).manyAddresses},
	{NameAlone, 1, (*draft).nameAlone},
	{NameInCity, 1, (*draft).nameInCity},
}

func (q *draft) elsewhere() bool {
	q.path = nil
	return q.rewrite(q.freeText(pick(q.dice, pick(q.dice, cities()))))
}

func (q *draft) gibberish() bool {
	var text strings.Builder
	for range q.between(6, 14) {
		text.WriteString(q.stem() + q.maybe(15, q.number(1, 99)))
	}
	q.path = nil
	return q.rewrite(text.String())
}

func (q *draft) longNotes() bool {
	return q.lengthen(func() string { return pick(q.dice, notesAfter) + q.stem() })
}

func (q *draft) manyAddresses() bool {
	q.path = nil
	return q.lengthen(func() string { return "；" + q.library.draft(q.dice).text() })
}

func (q *draft) lengthen(more func() string) bool {
	text := []rune(q.text())
	for len(text) < longText {
		text = append(text, []rune(more())...)
	}
	return q.rewrite(string(text))
}

func (q *draft) nameAlone() bool {
	q.divisions, q.road, q.path = "", "", nil
	return true
}

func (q *draft) nameInCity() bool {
	q.divisions, q.road, q.path = q.estate.city, "", nil
	return true
}

// Namesakes returns a library like that of [Estates], of so many estates that all have one name, in forty
// cities. Only its [Clean] queries have a truth: draw those, [NameAlone] or [NameInCity] with QueriesOf.
func Namesakes(seed uint64, places int) *EstateLibrary {
	const name, inCities = "阳光花园", 40
	l := &EstateLibrary{seed: seed, names: names{name: true}, cities: citiesFrom(inCities)}
	d := newDice(seed, libraryStream)
	streets := newStreets(d)
	for n := range places {
		e := estate{id: "E" + strconv.Itoa(n+1), region: l.anyTown(d), name: name, buildingEnding: "栋", buildings: d.buildings()}
		for e.road == "" {
			streets.place(&e)
		}
		l.estates = append(l.estates, e)
	}
	return l
}

// AbsentNames returns n full names of companies that the registry does not have.
func (r *Registry) AbsentNames(n int) []Name {
	return r.draw(n, 100, func(_ dice, c company) string { return c.name() })
}

// MisspeltNames returns n registered names, each with a character of its brand replaced by one of the same sound.
func (r *Registry) MisspeltNames(n int) []Name {
	return r.draw(n, 0, func(d dice, c company) string {
		c.brand = d.misspell(c.brand)
		return c.name()
	})
}

// CommonWords returns n names without a brand, so that each word of them is in thousands of rows.
func (r *Registry) CommonWords(n int) []Name {
	return r.draw(n, 100, func(d dice, c company) string {
		return d.maybe(50, c.city) + c.trade + d.maybe(50, pick(d, trades)) + d.maybe(70, c.form)
	})
}

// Filler returns the text of a column that is only carried along. Columns take turns to
// hold numbers, dates, names, codes and, mostly, nothing.
func Filler(row, column int) string {
	n := int(scramble(uint64(row)<<16|uint64(column)) % 1e9)
	switch column % 5 {
	case 0:
		return strconv.Itoa(n % 100_000)
	case 1:
		return "2026-1" + strconv.Itoa(n%3) + "-" + strconv.Itoa(10+n%19)
	case 2:
		return developers[n%len(developers)]
	case 3:
		return strconv.FormatInt(int64(n), 36)
	}
	if n%10 == 0 {
		return notesAfter[n/10%len(notesAfter)]
	}
	return ""
}
