package synth

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// estate is an estate or one phase of it.
type estate struct {
	region
	id, community, road, roadNo, name string
	// phase is empty for an estate that has none. whole is then empty too;
	// otherwise it is the ID of the row for all phases together.
	phase, whole string
	// twin marks an estate whose name and buildings another county has too.
	twin           bool
	buildingEnding string
	buildings      []building // numbered from 1
}

// building has no units if units is 0.
type building struct {
	units, floors, doors uint8
	listsRooms           bool // most real libraries end at the building for some addresses
}

func (b building) rows() int {
	if !b.listsRooms {
		return 1
	}
	return 1 + int(max(b.units, 1))*int(b.floors)*int(b.doors)
}

// EstateLibrary is a [Library] of estates, their buildings and their rooms.
type EstateLibrary struct {
	seed    uint64
	cities  [][]region
	estates []estate
	names   names
}

// Estates returns a library with the 14 columns of st_address, and rows for estates, their
// phases, buildings and rooms. It has at least the given number of rows, since it ends with
// a whole estate. It covers four cities, and more past a million rows.
func Estates(seed uint64, rows int) *EstateLibrary {
	const (
		rowsPerCity = 250_000
		twinEvery   = 40
		fewest      = 8 // estates; enough for most kinds of query
	)
	l := &EstateLibrary{seed: seed, names: names{}, cities: citiesFrom(rows/rowsPerCity, "上海市", "南京市", "东莞市", "成都市")}
	d := newDice(seed, libraryStream)
	streets := newStreets(d)
	for n := 1; rows > 0 || n <= fewest; n++ {
		e := estate{id: "E" + strconv.Itoa(n), region: l.anyTown(d), buildingEnding: d.oneOf("栋", "栋", "幢", "号楼")}
		phases := 0
		if n%twinEvery == 2 {
			first := &l.estates[len(l.estates)-1]
			for e.city == first.city && e.county == first.county {
				e.region = l.anyTown(d)
			}
			first.twin, e.twin, e.name, e.buildings = true, true, first.name, first.buildings
		} else {
			e.name, e.buildings = l.names.claim(d.estateName), d.buildings()
			if n%twinEvery != 1 && d.chance(5) {
				phases = d.between(2, 3)
			}
		}
		streets.place(&e)
		parts := []estate{e}
		if phases > 0 {
			parts, rows = e.inPhases(d, phases), rows-1
		}
		for _, part := range parts {
			rows--
			for _, b := range part.buildings {
				rows -= b.rows()
			}
		}
		l.estates = append(l.estates, parts...)
	}
	return l
}

func (l *EstateLibrary) anyTown(d dice) region { return pick(d, pick(d, l.cities)) }

func (e estate) inPhases(d dice, n int) []estate {
	phases := make([]estate, n)
	for i := range phases {
		phases[i] = e
		phases[i].whole, phases[i].id = e.id, e.id+"P"+strconv.Itoa(i+1)
		phases[i].phase, phases[i].buildings = chinese(i+1)+"期", d.buildings()
	}
	return phases
}

func (d dice) buildings() []building {
	all := make([]building, d.between(1, pick(d, []int{4, 12, 30, 90})))
	for i := range all {
		all[i] = building{
			units:      pick(d, []uint8{0, 1, 2, 2, 3, 4}),
			floors:     pick(d, []uint8{5, 6, 6, 6, 7, 11, 18}),
			doors:      pick(d, []uint8{2, 2, 2, 3}),
			listsRooms: i == 0 || d.chance(12),
		}
	}
	return all
}

// streets hands out communities, and road numbers that are unique in their city.
type streets struct {
	dice
	towns map[region]*neighbourhood
	roads map[string]names // by city
}

func newStreets(d dice) streets {
	return streets{dice: d, towns: map[region]*neighbourhood{}, roads: map[string]names{}}
}

type neighbourhood struct {
	communities []string
	roads       []*road
}

type road struct {
	name string
	last int // the highest number given out
}

func (s streets) place(e *estate) {
	const perTown = 6
	town := s.towns[e.region]
	if town == nil {
		if s.roads[e.city] == nil {
			s.roads[e.city] = names{}
		}
		town = &neighbourhood{}
		for range perTown {
			town.communities = append(town.communities, s.stem()+"社区")
			town.roads = append(town.roads, &road{name: s.roads[e.city].claim(s.roadName)})
		}
		s.towns[e.region] = town
	}
	e.community = s.maybe(80, pick(s.dice, town.communities))
	if s.chance(75) {
		r, ending := pick(s.dice, town.roads), "号"
		if e.city == "上海市" {
			ending = "弄"
		}
		r.last += s.between(1, 160)
		e.road, e.roadNo = r.name, strconv.Itoa(r.last)+ending
	}
}

// Columns names the cells of each row.
func (*EstateLibrary) Columns() []string {
	return strings.Fields("id province city county town community road road_no aoi sub_aoi building unit room address")
}

// Rows makes the rows as it goes.
func (l *EstateLibrary) Rows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for i, e := range l.estates {
			opensPhases := e.whole != "" && l.estates[i-1].whole != e.whole
			if opensPhases && !yield(e.row(e.whole, "", "", "", "")) || !yield(e.row(e.id, e.phase, "", "", "")) {
				return
			}
			for n := range e.buildings {
				if !e.yieldBuilding(n+1, yield) {
					return
				}
			}
		}
	}
}

func (e *estate) yieldBuilding(n int, yield func([]string) bool) bool {
	b, name := e.buildings[n-1], strconv.Itoa(n)+e.buildingEnding
	if !yield(e.row(e.buildingID(n), e.phase, name, "", "")) {
		return false
	}
	floors, doors := int(b.floors), int(b.doors)
	for i := range b.rows() - 1 {
		at := door{building: n, room: (i/doors%floors+1)*100 + i%doors + 1}
		unit := ""
		if b.units > 0 {
			at.unit = i/(doors*floors) + 1
			unit = strconv.Itoa(at.unit) + "单元"
		}
		if !yield(e.row(e.roomID(at), e.phase, name, unit, strconv.Itoa(at.room)+"室")) {
			return false
		}
	}
	return true
}

func (e *estate) row(id, phase, building, unit, room string) []string {
	below := []string{e.county, e.town, e.community, e.road, e.roadNo, e.name, phase, building, unit, room}
	return slices.Concat([]string{id, e.province, e.city}, below, []string{e.top() + strings.Join(below, "")})
}

// door is a room in an estate. Its unit is 0 if the building has none.
type door struct{ building, unit, room int }

func (e *estate) buildingID(n int) string { return e.id + "-" + strconv.Itoa(n) }

func (e *estate) roomID(at door) string {
	return e.buildingID(at.building) + "-" + strconv.Itoa(at.unit) + "-" + strconv.Itoa(at.room)
}
