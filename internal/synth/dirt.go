package synth

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guiyi/guiyi/internal/division"
)

// The kinds of query against Estates.
const (
	Clean             Kind = "clean"
	LevelsLeftOut     Kind = "levels left out"
	EstateOnly        Kind = "estate only"
	RoadOnly          Kind = "road only"
	NoSuffixes        Kind = "no suffixes"
	Dashes            Kind = "dashes"
	ChineseNumerals   Kind = "chinese numerals"
	FullWidth         Kind = "full width"
	Traditional       Kind = "traditional"
	Notes             Kind = "notes"
	PastedTwice       Kind = "pasted twice"
	WrongCounty       Kind = "wrong county"
	EstateSuffixAdded Kind = "estate suffix added"
	Homophone         Kind = "homophone"
	CharactersSwapped Kind = "characters swapped"
	CharacterDropped  Kind = "character dropped"
	RoomAbsent        Kind = "room absent"
	BuildingAbsent    Kind = "building absent"
	EstateAbsent      Kind = "estate absent"
	Ambiguous         Kind = "ambiguous"
)

// dirt is a kind, its share of the queries, and its way of spoiling a draft.
type dirt struct {
	kind  Kind
	share int
	spoil func(*draft) (fits bool)
}

// mix is the dirt of 100 ordinary queries.
var mix = []dirt{
	{Clean, 10, (*draft).clean},
	{LevelsLeftOut, 18, func(*draft) bool { return true }},
	{EstateOnly, 10, (*draft).estateOnly},
	{RoadOnly, 7, (*draft).roadOnly},
	{NoSuffixes, 8, (*draft).noSuffixes},
	{Dashes, 8, (*draft).dashes},
	{ChineseNumerals, 6, (*draft).chineseNumerals},
	{FullWidth, 2, (*draft).fullWidth},
	{Traditional, 1, (*draft).traditional},
	{Notes, 4, (*draft).notes},
	{PastedTwice, 4, (*draft).pastedTwice},
	{WrongCounty, 2, (*draft).wrongCounty},
	{EstateSuffixAdded, 2, (*draft).estateSuffixAdded},
	{Homophone, 3, (*draft).homophone},
	{CharactersSwapped, 1, (*draft).charactersSwapped},
	{CharacterDropped, 1, (*draft).characterDropped},
	{RoomAbsent, 4, (*draft).roomAbsent},
	{BuildingAbsent, 3, (*draft).buildingAbsent},
	{EstateAbsent, 4, (*draft).estateAbsent},
	{Ambiguous, 2, (*draft).ambiguous},
}

// Queries returns n addresses with the ordinary mix of dirt.
func (l *EstateLibrary) Queries(n int) []Query { return l.draw(n, mix) }

// QueriesOf returns n addresses of the given kinds alone.
func (l *EstateLibrary) QueriesOf(n int, kinds ...Kind) []Query {
	return l.draw(n, slices.DeleteFunc(slices.Concat(mix, ugly), func(d dirt) bool { return !slices.Contains(kinds, d.kind) }))
}

func (l *EstateLibrary) draw(n int, mix []dirt) []Query {
	shares := 0
	for _, dirt := range mix {
		shares += dirt.share
	}
	// In a tiny library no estate may suit a kind, which then gives way to another.
	const attempts = 200
	d := newDice(l.seed, queryStream)
	queries := make([]Query, 0, n)
	for len(queries) < n {
		chosen := 0
		for left := d.IntN(shares); left >= mix[chosen].share; chosen++ {
			left -= mix[chosen].share
		}
		dirt := mix[chosen]
		for range attempts {
			// Only a full address tells twins apart.
			q := l.draft(d)
			if (!q.estate.twin || dirt.kind == Clean || dirt.kind == Ambiguous) && dirt.spoil(q) {
				queries = append(queries, q.finish(dirt.kind))
				break
			}
		}
	}
	return queries
}

// draft is a query being written. It starts as an address with some levels left out.
type draft struct {
	dice
	library *EstateLibrary
	estate  *estate
	at      door
	// The text is these four in order.
	divisions, road, name, inside string
	path                          []string // the truth: IDs from the finest row up
}

func (l *EstateLibrary) draft(d dice) *draft {
	e := &l.estates[d.IntN(len(l.estates))]
	n := d.IntN(len(e.buildings))
	if d.chance(70) {
		for !e.buildings[n].listsRooms {
			n--
		}
	}
	b := e.buildings[n]
	q := &draft{dice: d, library: l, estate: e, name: e.name + e.phase, road: d.maybe(40, e.road+e.roadNo)}
	q.at = door{building: n + 1, room: d.between(1, int(b.floors))*100 + d.between(1, int(b.doors))}
	if b.units > 0 {
		q.at.unit = d.between(1, int(b.units))
	}
	q.divisions = d.oneOf("", e.city, e.city, e.top()) + e.county + d.maybe(40, e.town)
	q.writeDoor(strconv.Itoa)
	q.path = []string{e.roomID(q.at), e.buildingID(q.at.building), e.id, e.whole}
	if e.whole == "" {
		q.path = q.path[:3]
	}
	if !b.listsRooms {
		q.path = q.path[1:]
	}
	return q
}

func (q *draft) writeDoor(numeral func(int) string) {
	q.inside = numeral(q.at.building) + q.oneOf("栋", "栋", "幢", "号楼", "#")
	if q.at.unit > 0 {
		q.inside += numeral(q.at.unit) + "单元"
	}
	q.inside += strconv.Itoa(q.at.room) + q.oneOf("室", "室", "", "", "户")
}

func (q *draft) text() string { return q.divisions + q.road + q.name + q.inside }

func (q *draft) finish(kind Kind) Query {
	query := Query{Address: q.text(), Kind: kind}
	if len(q.path) > 0 {
		query.GoldID, query.CoarserIDs = q.path[0], q.path[1:]
	}
	return query
}

// rewrite replaces the whole text, and reports whether that changed it.
func (q *draft) rewrite(text string) bool {
	changed := text != q.text()
	q.divisions, q.road, q.name, q.inside = text, "", "", ""
	return changed
}

// rename replaces the estate's name, unless the new one is in the library too.
func (q *draft) rename(name string) bool {
	q.name = name + q.estate.phase
	return !q.library.names.has(name)
}

func (q *draft) clean() bool {
	e := q.estate
	q.divisions, q.road = e.top()+e.county+e.town+e.community, e.road+e.roadNo
	return true
}

func (q *draft) estateOnly() bool {
	q.divisions, q.road = q.oneOf("", q.estate.city, q.estate.county), ""
	return true
}

func (q *draft) roadOnly() bool {
	q.road, q.name = q.estate.road+q.estate.roadNo, ""
	return q.road != "" && q.estate.phase == ""
}

func (q *draft) noSuffixes() bool {
	e := q.estate
	q.divisions = short(e.city, division.City) + short(e.county, division.County)
	if e.province != e.city {
		q.divisions = q.maybe(50, short(e.province, division.Province)) + q.divisions
	}
	return true
}

func (q *draft) dashes() bool {
	parts := []string{strconv.Itoa(q.at.building), strconv.Itoa(q.at.unit), strconv.Itoa(q.at.room)}
	if q.at.unit == 0 {
		parts = slices.Delete(parts, 1, 2)
	}
	q.inside = strings.Join(parts, q.oneOf("-", "-", "－", "—"))
	return true
}

func (q *draft) chineseNumerals() bool {
	q.writeDoor(chinese)
	return !strings.Contains(q.inside, "#")
}

func (q *draft) fullWidth() bool { return q.rewrite(strings.Map(fullWidth, q.text())) }

func (q *draft) traditional() bool { return q.rewrite(toTraditional.Replace(q.text())) }

func (q *draft) notes() bool {
	q.divisions = pick(q.dice, notesBefore) + q.divisions + q.oneOf("", " ", "，")
	q.inside += pick(q.dice, notesAfter)
	return true
}

func (q *draft) pastedTwice() bool {
	e := q.estate
	q.divisions = e.top() + e.county + q.maybe(30, e.town) + q.maybe(30, " ") + q.oneOf(e.top(), e.city) + e.county
	return true
}

func (q *draft) wrongCounty() bool {
	e, other := q.estate, q.library.anyTown(q.dice)
	q.divisions, q.road = e.city+other.county, e.road+e.roadNo
	return other.city == e.city && other.county != e.county && q.road != ""
}

func (q *draft) estateSuffixAdded() bool {
	q.name += "小区"
	return q.estate.phase == "" && !strings.HasSuffix(q.estate.name, "小区")
}

func (q *draft) homophone() bool { return q.rename(q.misspell(q.estate.name)) }

// A shorter name with a character lost or moved could not be recognised by anyone.
const shortestToGarble = 5

func (q *draft) charactersSwapped() bool {
	name := []rune(q.estate.name)
	i := q.between(1, len(name)-1)
	name[i-1], name[i] = name[i], name[i-1]
	return len(name) >= shortestToGarble && q.rename(string(name))
}

func (q *draft) characterDropped() bool {
	name := []rune(q.estate.name)
	i := q.between(1, len(name)-2)
	return len(name) >= shortestToGarble && q.rename(string(slices.Delete(name, i, i+1)))
}

func (q *draft) roomAbsent() bool {
	b := q.estate.buildings[q.at.building-1]
	q.at.room = (int(b.floors)+q.between(1, 5))*100 + q.at.room%100
	q.writeDoor(strconv.Itoa)
	q.path = q.path[1:]
	return b.listsRooms
}

func (q *draft) buildingAbsent() bool {
	q.at.building = len(q.estate.buildings) + q.between(1, 20)
	q.writeDoor(strconv.Itoa)
	q.path = q.path[slices.Index(q.path, q.estate.id):]
	return true
}

func (q *draft) estateAbsent() bool {
	q.road, q.name, q.path = "", q.library.names.unused(q.estateName), nil
	return true
}

func (q *draft) ambiguous() bool {
	q.divisions, q.road, q.path = "", "", nil
	return q.estate.twin
}
