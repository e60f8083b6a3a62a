package address

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/segment"
)

// name is a distinct name in the library, and the places that bear it.
type name struct {
	chars    []segment.Char
	weights  []uint8
	stem     int // its length without an ending that people drop; 0 if it has none
	tail     int // where it goes on after a locality that people drop, as in 木棉湾兴和苑; or 0
	ending   class
	isAnchor bool // it can place an address by itself, unlike 对面
	places   []placeID
}

// How much a character tells about which place is meant, in tenths.
const (
	coreWeight     = 10
	everydayWeight = 7
	suffixWeight   = 3
)

// findAliases returns the places that each alias names.
func (c *compiler) findAliases(moved []placeID) map[string][]placeID {
	aliases, wanted := map[string][]placeID{}, map[string][]Alias{}
	for _, alias := range c.given.aliases {
		id := strings.TrimSpace(alias.ID)
		wanted[id] = append(wanted[id], alias)
	}
	found := map[string]bool{}
	for i, row := range c.added {
		stored, place := c.rowAt(row.id), moved[c.rowsAt[i]]
		if place == rootPlace || stored.aliases == "" && len(wanted) == 0 {
			continue
		}
		for _, alias := range splitNames(stored.aliases) {
			aliases[alias] = append(aliases[alias], place)
		}
		id := strings.TrimSpace(stored.id)
		for _, alias := range wanted[id] {
			found[id] = true
			for _, name := range splitNames(alias.Name) {
				aliases[name] = append(aliases[name], place)
			}
		}
	}
	for _, alias := range c.given.aliases {
		if !found[strings.TrimSpace(alias.ID)] {
			c.problems = append(c.problems, Problem{OrphanAlias, alias.Line, alias.ID, fmt.Sprintf("no library row has this ID, so the alias %q is not used", alias.Name)})
		}
	}
	return aliases
}

// indexNames puts every name and alias of the library in the dictionary.
func (c *compiler) indexNames(aliases map[string][]placeID) {
	x := &c.index
	r := &reading{Index: *x}
	var names []*name
	byKey := map[key]*name{}
	for id := range x.places {
		if p := &x.places[id]; p.key.isName() && !p.is(isDivision) {
			if byKey[p.key] == nil {
				byKey[p.key] = r.describe(x.textAt(p.text))
				names = append(names, byKey[p.key])
			}
			if byKey[p.key].isAnchor && (!p.is(minor) || x.textAt(p.text)[0] != '(' && sum(byKey[p.key].weights) >= 3*everydayWeight) {
				byKey[p.key].places = append(byKey[p.key].places, placeID(id))
			}
		}
	}
	for id := range x.places {
		// 梅园四街坊 is a name and a number in the tree, but is misspelt as one name.
		if p := &x.places[id]; p.level() == AOI && !p.key.isName() && x.places[p.parent].level() == AOI && x.places[p.parent].key.isName() && p.text != 0 {
			whole := x.textAt(x.places[p.parent].text) + x.textAt(p.text)
			aliases[whole] = append(aliases[whole], placeID(id))
		} else if p.key.counter() == zone && p.key.label().isNumber() && x.places[p.parent].level() <= Community {
			aliases[x.textAt(p.text)] = append(aliases[x.textAt(p.text)], placeID(id)) // 宝安区19区 has no other name
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(aliases)) {
		described := r.describe(alias)
		k := nameKey(described.chars)
		if byKey[k] == nil {
			byKey[k], names = described, append(names, described)
		}
		byKey[k].places = append(byKey[k].places, x.aliasTargets(aliases[alias])...)
	}

	// From here on the dictionary has words that r's index lacks.
	for _, id := range slices.Sorted(maps.Values(c.libraryDivisions)) {
		c.addNames(x.textAt(x.divisions[id].name), nil, meaning{division: id, level: x.divisions[id].level})
	}
	var weights lists[uint8]
	for _, n := range names {
		if id := c.intern(n.chars); id != noWord && c.words[id].class&libraryName == 0 {
			c.addName(id, n)
			weights.add(id, n.weights...)
		}
	}
	c.layOut(x)
	x.weights = weights.flatten(x.words, func(w *word) *uint32 { return &w.chars })
	if len(x.places) > 1 {
		x.indexGrams()
		local := c.subset(x.isLocal)
		x.localSlots = local.Slots()
	}
}

// isLocal reports whether a word is anything but the name of a town far from the library.
func (a *arrays) isLocal(id wordID) bool {
	return a.words[id].class != 0 || a.words[id].counter != noCounter || len(a.longerOf(id)) > 0 ||
		slices.ContainsFunc(a.meaningsOf(id), func(m meaning) bool {
			d := &a.divisions[m.division]
			return d.place != rootPlace || a.divisions[d.path[County]].place != rootPlace || d.level <= County
		})
}

func (c *compiler) addName(id wordID, n *name) {
	w := &c.words[id]
	w.class, w.tenths = w.class|libraryName, uint16(min(sum(n.weights), math.MaxUint16))
	if n.ending&businessSuffix != 0 {
		w.class |= businessName
	}
	slices.Sort(n.places)
	if len(n.places) > 0 {
		if p := &c.index.places[n.places[0]]; p.is(inColumn) && w.class&businessName == 0 {
			w.class |= listedEstate
		} else if p.children < 2 && n.ending&(estateSuffix|roadSuffix|villageSuffix) == 0 {
			w.class |= tradeName
		}
	}
	c.chars.add(id, n.chars...)
	for _, place := range slices.Compact(n.places) {
		c.postings.add(id, posting{place, c.index.places[place].division()})
	}
	if n.tail > 0 && n.ending&placeSuffix != 0 && c.words[id].class&listedEstate == 0 {
		c.longer.add(c.intern(n.chars[n.tail:]), id)
	}
	if n.stem > 0 {
		c.longer.add(c.intern(n.chars[:n.stem]), id)
	}
}

// describe splits a name into its core and its generic words.
func (r *reading) describe(text string) *name {
	r.readField(text)
	n := &name{chars: slices.Clone(r.text.Chars), weights: slices.Repeat([]uint8{coreWeight}, len(r.text.Chars))}
	n.isAnchor = r.canAnchor()
	weigh := func(start, end int, weight uint8) {
		for at := start; at < end; at++ {
			n.weights[at] = min(n.weights[at], weight)
		}
	}
	for start, end := range segment.Words(n.chars) {
		weigh(start, end, everydayWeight)
	}
	for _, match := range r.matchesAt(0) {
		// The city in 南京苏宁电器有限公司 is as often left out as written.
		if meanings := r.meaningsOf(wordID(match.Value)); len(meanings) > 0 && meanings[0].level <= City && int(match.End)+5 < len(n.chars) {
			weigh(0, int(match.End), suffixWeight)
		}
	}
	for at := 0; at < len(n.chars); at++ {
		s := &r.spots[at]
		if s.class&localityEnding != 0 && at > 1 && len(n.chars)-at > 3 && r.spots[at+1].role == coreRole {
			n.tail = at + 1
		}
		if s.role == coreRole || s.role == numberRole {
			continue
		}
		end := min(at+max(int(s.length), 1), len(n.chars))
		// Alone inside a name, 园, 城 or 市 is a character like any other.
		if s.length > 1 && at > 0 || end == len(n.chars) {
			weigh(at, end, suffixWeight)
		}
		if end == len(n.chars) {
			n.ending = s.class
		}
		if end == len(n.chars) && r.hasStem(at) {
			n.stem = at
		}
		at = end - 1
	}
	return n
}

// canAnchor reports whether the name just read is more than a counter, a remark or a short suffix.
func (r *reading) canAnchor() bool {
	first, length := &r.spots[0], len(r.text.Chars)
	if length < 2 || length == int(first.length) && (length == 2 || first.class&nameSuffix == 0) {
		return false
	}
	return slices.ContainsFunc(r.spots[:length], func(s spot) bool { return s.role <= suffixRole && s.counter == noCounter })
}

// hasStem reports whether people drop the suffix at a position: 小区 from any
// name, 花园 from a long one, but neither where a road or a number would be left.
func (r *reading) hasStem(at int) bool {
	s := &r.spots[at]
	isDropped := s.class&optionalSuffix != 0 && at > 1 || s.class&estateSuffix != 0 && s.length > 1 && at > 3
	return isDropped && r.spots[at-1].class&roadSuffix == 0 && r.text.Chars[at-1] > 'Z'
}

func sum(weights []uint8) (total int) {
	for _, weight := range weights {
		total += int(weight)
	}
	return total
}

// aliasTargets lifts an alias that is repeated on the rooms of an estate to the estate itself.
func (a *arrays) aliasTargets(places []placeID) []placeID {
	common := places[0]
	for _, id := range places[1:] {
		common = a.commonPlace(common, id)
	}
	if a.places[common].level() >= AOI && (len(places) == 1 || a.places[common].row == noRow || slices.Contains(places, common)) {
		return []placeID{common}
	}
	return places
}

// commonPlace returns the deepest place that holds both. A parent always precedes its children.
func (a *arrays) commonPlace(x, y placeID) placeID {
	for x != y {
		if x > y {
			x = a.places[x].parent
		} else {
			y = a.places[y].parent
		}
	}
	return x
}
