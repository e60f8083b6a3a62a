package address

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/guiyi/guiyi/internal/snapshot"
	"github.com/guiyi/guiyi/segment"
)

// compiler turns a Builder's rows into the arrays of an index.
type compiler struct {
	*Builder
	*gazetteer
	tree     *tree
	rowsAt   []placeID // for each added row, its draft; rootPlace if it is unusable
	problems []Problem
	linkable int

	libraryDivisions map[childKey]divisionID // those that only the library knows, by parent and name
	divisionDrafts   map[divisionID]placeID
}

// mostSteps is far deeper than any real address, and bounds every walk of a path.
const mostSteps = 48

func (b *Builder) compile() ([]byte, Report, error) {
	if err := b.checkSize(); err != nil {
		return nil, Report{}, err
	}
	g, err := b.gazetteer()
	if err != nil {
		return nil, Report{}, err
	}
	b.base = nil // compiling adds the library's own words to it
	c := compiler{
		Builder: b, gazetteer: g, tree: newTree(len(b.added) * 9 / 8), problems: slices.Clone(b.problems),
		libraryDivisions: map[childKey]divisionID{}, divisionDrafts: map[divisionID]placeID{},
	}
	var duplicates []Problem
	var searching sync.WaitGroup
	searching.Go(func() { duplicates = b.duplicateIDs() })
	x := &g.index
	if len(b.added) > 0 {
		c.placeRows(g.current())
	}
	searching.Wait()
	if len(x.divisions) > maxDivisions {
		return nil, Report{}, errors.New("the library has millions of different divisions; check that its columns are what their headers say")
	}

	var moved []placeID
	x.places, moved = c.tree.layOut(g.addText)
	for id, draft := range c.divisionDrafts {
		x.divisions[id].place = moved[draft]
	}
	x.hints = make([]uint16, len(x.places))
	for id := range x.places {
		x.hints[id] = x.places[id].key.hint()
	}
	markStrayRows(x.places)
	c.indexNames(c.findAliases(moved))
	x.settings, x.shared, x.rows = b.given.encode(), b.shared, b.rows
	x.totals[0].rows = uint32(c.linkable)

	c.problems = append(c.problems, duplicates...)
	slices.SortStableFunc(c.problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Line, b.Line)) })
	return x.encode(), Report{Rows: c.linkable, Places: len(x.places) - 1, Problems: c.problems}, nil
}

func (x *Index) encode() []byte {
	file := snapshot.File{Kind: snapshot.Addresses, Version: FormatVersion}
	for _, section := range x.sections() {
		file.Sections = append(file.Sections, section.Bytes())
	}
	return file.Encode()
}

// parsedHead and parsedTail are the halves of a row, ready to be joined.
type parsedHead struct {
	place       placeID
	fromColumns bool
	depth       int
}

type parsedTail struct {
	edges       []edge
	fromColumns bool
	hasColumns  bool
}

func (c *compiler) placeRows(x *Index) {
	p := &rowParser{parser: parser{reading: reading{Index: *x, literal: true}}, filled: c.filled}
	tails := make([]parsedTail, len(c.tails.offsets))
	for i, offset := range c.tails.offsets {
		var fields Fields
		if address := c.readShared(offset, fields.tail()); !tooLong(address, fields.tail()...) {
			tails[i] = parsedTail{fromColumns: p.parseTail(&fields, address), hasColumns: hasColumns(fields.tail())}
			for _, s := range p.steps {
				tails[i].edges = append(tails[i].edges, c.tree.edgeOf(s))
			}
		} else {
			tails[i].edges = make([]edge, mostSteps+1)
		}
	}
	tailHasColumns := make([]bool, len(c.heads.offsets))
	for _, row := range c.added {
		tailHasColumns[row.head] = tailHasColumns[row.head] || tails[row.tail].hasColumns
	}
	heads := c.placeHeads(p, tailHasColumns)

	c.rowsAt = make([]placeID, len(c.added))
	clashes := false
	for i, row := range c.added {
		head, tail := heads[row.head], &tails[row.tail]
		if head.depth+len(tail.edges) > mostSteps {
			c.reportRow(UnusableRow, row, fmt.Sprintf("it has over %d characters or %d parts, so it was left out", MaxLength, mostSteps))
			continue
		}
		if head.place == rootPlace {
			c.reportRow(UnusableRow, row, "it names no division, road or estate, so it was left out")
			continue
		}
		id := head.place
		for i, e := range tail.edges {
			if i > 0 || !repeatsBuilding(c.tree.drafts[id].key, e.key) {
				id = c.tree.child(id, e)
			}
		}
		c.rowsAt[i] = id
		d := &c.tree.drafts[id]
		if d.row != noRow {
			if clashes, d.traits = true, d.traits|hasTwins; c.compareRows(row.id, d.row) >= 0 {
				continue
			}
		} else {
			c.linkable++
		}
		if d.row, d.traits = row.id, d.traits&^fromColumns; head.fromColumns && tail.fromColumns {
			d.traits |= fromColumns
		}
	}
	if clashes {
		c.collectTwins()
	}
}

func tooLong(address string, fields ...string) bool {
	return slices.ContainsFunc(fields, exceedsMaxLength) || exceedsMaxLength(address)
}

// placeHeads adds every head to the tree. One whose division has homonyms
// (南山区) waits until the others show whether the library is of one city.
func (c *compiler) placeHeads(p *rowParser, tailHasColumns []bool) []parsedHead {
	heads := make([]parsedHead, len(c.heads.offsets))
	var unsure []int
	cities, located := map[divisionID]int{}, 0
	place := func(i int, mayWait bool) {
		var fields Fields
		address := c.readShared(c.heads.offsets[i], fields.head())
		if tooLong(address, fields.head()...) {
			heads[i].depth = mostSteps + 1
			return
		}
		region, fromColumns := p.parseHead(&fields, address, tailHasColumns[i])
		city := p.divisions[region.division].path[City]
		if mayWait && region.unsure && city == noDivision {
			unsure = append(unsure, i)
			return
		}
		if city != noDivision {
			cities[city]++
			located++
		}
		heads[i] = parsedHead{fromColumns: fromColumns, depth: len(p.steps)}
		if len(p.steps) > mostSteps {
			return
		}
		id := c.placeRegion(region)
		for _, s := range p.steps {
			id = c.tree.child(id, c.tree.edgeOf(s))
		}
		heads[i].place = id
	}
	for i := range heads {
		place(i, true)
	}
	c.index.totals[0].cities = uint32(len(cities))
	for city, count := range cities {
		if count*10 > located*9 {
			c.index.totals[0].cities = 1
			p.setHome(city)
		}
	}
	for _, i := range unsure {
		place(i, false)
	}
	return heads
}

// placeRegion returns the place of a row's deepest division, adding those that only the library knows.
func (c *compiler) placeRegion(region rowRegion) placeID {
	id := region.division
	for level := c.index.divisions[id].level + 1; level <= Town; level++ {
		name := region.stated[level]
		chars := c.fold(name)
		if len(chars) == 0 || c.repeatsDivision(id, chars) {
			continue
		}
		known := childKey{placeID(id), nameKey(chars)}
		if c.libraryDivisions[known] == noDivision {
			c.libraryDivisions[known] = c.addNode("", name, level, id)
			c.index.divisions[c.libraryDivisions[known]].homonyms = c.homonymsOf(chars)
		}
		id = c.libraryDivisions[known]
	}
	return c.placeDivision(id)
}

func (c *compiler) homonymsOf(name []segment.Char) wordID {
	if id := wordID(c.dictionary.Lookup(name)); len(c.index.meaningsOf(id)) > 0 {
		return id
	}
	return noWord
}

// repeatsDivision reports whether a name means a division above or at id, as
// when a library gives 东莞市 as both city and county.
func (c *compiler) repeatsDivision(id divisionID, name []segment.Char) bool {
	return slices.ContainsFunc(c.index.meaningsOf(wordID(c.dictionary.Lookup(name))), func(m meaning) bool { return c.index.within(id, m.division) })
}

func (c *compiler) placeDivision(id divisionID) placeID {
	draft, ok := c.divisionDrafts[id]
	if ok || id == noDivision {
		return draft
	}
	d := c.index.divisions[id]
	parent := noDivision
	for _, above := range d.path[:d.level] {
		parent = cmp.Or(above, parent)
	}
	name := c.index.textAt(d.name)
	e := c.tree.edgeOf(step{key: nameKey(c.fold(name)), text: name, level: d.level})
	e.traits |= isDivision | traits(id)<<divisionShift
	draft = c.tree.child(c.placeDivision(parent), e)
	c.index.divisions[id].hash = mix(c.index.divisions[parent].hash, uint64(e.key))
	c.divisionDrafts[id] = draft
	return draft
}

// markStrayRows finds rows that are only a town, a road or a bare estate, in a
// library of addresses whose other towns, roads and estates have no rows of
// their own. They are addresses cut short, or one building known by its
// estate's name, and a whole town's or estate's misses must not link to one.
func markStrayRows(places []place) {
	const fewPlaces = 20
	var withRow, without [Room + 1]int
	for i := range places {
		if p := &places[i]; p.children > 0 && p.row != noRow {
			withRow[p.level()]++
		} else if p.children > 0 {
			without[p.level()]++
		}
	}
	for i := range places {
		p := &places[i]
		level := p.level()
		if (level <= Road || level == AOI && p.children == 0) && p.row != noRow && !p.is(fromColumns) && without[level] > max(fewPlaces, withRow[level]) {
			p.traits |= strayRow
		}
	}
}

func (c *compiler) reportRow(kind ProblemKind, row addedRow, detail string) {
	c.problems = append(c.problems, Problem{Kind: kind, Line: int(row.line), ID: c.rowAt(row.id).id, Detail: detail})
}
