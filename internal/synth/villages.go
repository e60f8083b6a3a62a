package synth

import (
	"iter"
	"strconv"
)

// The kinds of query against Villages.
const (
	Present Kind = "present"
	Absent  Kind = "absent" // the library has the neighbours, but not this house
)

// house is a building in an urban village or an industrial park.
type house struct {
	site *site
	// section (一区) and lane (七巷) are 0 where the site has none.
	section, lane, number int
}

type site struct {
	region
	community, road, name string
	ending                string // of a house's number: 号 in a village, 栋 in a park
}

type villageLibrary struct {
	seed           uint64
	listed, absent []house
}

// Villages returns a library of exactly the given number of rows, with only the columns id and
// address. Its rows are houses in the lanes of urban villages, and buildings in industrial
// parks. Its queries go on to a floor or a room, which the library does not have.
func Villages(seed uint64, rows int) Library {
	l := &villageLibrary{seed: seed}
	d := newDice(seed, libraryStream)
	towns, taken := citiesFrom(1, "深圳市")[0], names{}
	for len(l.listed) < rows || len(l.absent) == 0 {
		s := &site{region: pick(d, towns), community: d.maybe(50, d.stem()+"社区"), ending: "号"}
		endings, sections, lanes := villageEndings, pick(d, []int{0, 0, 0, 3}), pick(d, []int{0, 3, 6, 14})
		if d.chance(40) {
			endings, lanes, s.ending, s.road = parkEndings, 0, "栋", d.roadName()+d.number(1, 300)+"号"
		}
		s.name = taken.claim(func() string { return d.maybe(30, d.stem()) + d.stem() + pick(d, endings) })
		for section := min(sections, 1); section <= sections; section++ {
			for lane := min(lanes, 1); lane <= lanes; lane++ {
				for number := range d.between(2, 16) {
					if h := (house{s, section, lane, number + 1}); len(l.listed) < rows && d.chance(85) {
						l.listed = append(l.listed, h)
					} else {
						l.absent = append(l.absent, h)
					}
				}
			}
		}
	}
	return l
}

// within writes the house's place in its site.
func (h house) within(numeral func(int) string) string {
	text := h.site.name
	if h.section > 0 {
		text += numeral(h.section) + "区"
	}
	if h.lane > 0 {
		text += numeral(h.lane) + "巷"
	}
	return text + strconv.Itoa(h.number) + h.site.ending
}

func (*villageLibrary) Columns() []string { return []string{"id", "address"} }

func (l *villageLibrary) Rows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for i, h := range l.listed {
			s := h.site
			if !yield([]string{strconv.Itoa(i + 1), s.county + s.town + s.community + s.road + h.within(chinese)}) {
				return
			}
		}
	}
}

func (l *villageLibrary) Queries(n int) []Query {
	d := newDice(l.seed, queryStream)
	queries := make([]Query, n)
	for i := range queries {
		h, q := pick(d, l.absent), Query{Kind: Absent}
		if len(l.listed) > 0 && d.chance(80) {
			row := d.IntN(len(l.listed))
			h, q = l.listed[row], Query{Kind: Present, GoldID: strconv.Itoa(row + 1)}
		}
		s, numeral := h.site, chinese
		if d.chance(30) {
			numeral = strconv.Itoa
		}
		floor := d.number(1, 9)
		room := floor + "0" + d.number(1, 8)
		q.Address = d.maybe(85, s.county+d.maybe(80, s.town)) + d.maybe(40, s.community) + d.maybe(60, s.road) +
			h.within(numeral) + d.oneOf(room, room, room, room+"房", floor+"楼", floor+"层", "整套")
		queries[i] = q
	}
	return queries
}
