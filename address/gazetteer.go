package address

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/guiyi/guiyi/internal/division"
	"github.com/guiyi/guiyi/segment"
)

// gazetteer builds the part of an index that needs no library row: the
// divisions and the lexicon. Library rows are parsed with it.
type gazetteer struct {
	vocabulary
	index Index

	// For finding the parents of the user's divisions; made on first use.
	byCode  map[string]divisionID // the user's own are also here by name
	builtin *Index
}

func newGazetteer(given *settings) (*gazetteer, error) {
	builtin := division.Builtin()
	g := new(gazetteer)
	g.dictionary = segment.NewDictionary(5 * len(builtin) / 2)
	g.words = make([]word, 1, 2*len(builtin))
	g.index.texts = make([]byte, 1, 32*len(builtin))
	g.index.divisions = make([]divisionNode, 1, len(builtin)+1)
	g.index.totals = make([]totals, 1)

	// Current divisions come first, so each one's ID is its index plus one.
	for _, d := range builtin {
		if len(d.Now) == 0 {
			g.addNames(d.Name, d.Aliases, meaning{division: g.addNode(d.Code, d.Name, Level(d.Level), divisionID(d.Parent+1)), level: Level(d.Level)})
		}
		for _, now := range d.Now {
			g.addNames(d.Name, d.Aliases, meaning{division: divisionID(now + 1), level: Level(d.Level), former: true})
		}
	}
	for _, table := range append([]string{builtinWords}, given.wordTables...) {
		if err := g.addLexicon(table); err != nil {
			return nil, err
		}
	}
	for _, d := range given.divisions {
		if err := g.addGiven(d); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// current returns an index of all that has been added.
func (g *gazetteer) current() *Index {
	g.layOut(&g.index)
	return &g.index
}

func (g *gazetteer) addText(text string) textID {
	id := textID(len(g.index.texts))
	g.index.texts = appendString(g.index.texts, text)
	return id
}

func (g *gazetteer) addNode(code, name string, level Level, parent divisionID) divisionID {
	id, above := divisionID(len(g.index.divisions)), &g.index.divisions[parent]
	node := divisionNode{path: above.path, name: g.addText(name), code: above.code, level: level}
	node.path[level] = id
	if code != "" {
		node.code = g.addText(code)
	}
	g.index.divisions = append(g.index.divisions, node)
	return id
}

// addNames makes a name, its short forms and its aliases mean a division.
func (g *gazetteer) addNames(name string, aliases []string, m meaning) {
	chars := g.fold(name)
	// 西区, and a town with no suffix such as 东莞港, are more often part of another name.
	m.short = len(chars) == 2 && chars[1] == '区' || m.level == Town && len(chars) < 4 && !hasAnySuffix(name, "镇", "乡", "街道", "区", "场")
	g.meanings.add(g.intern(chars), m)
	if m.level <= County && !m.former && len(chars) > 2 {
		g.meanings.add(g.intern(spellBySound(nil, chars)), m)
	}
	for _, short := range append(division.ShortNames(name, division.Level(m.level)), aliases...) {
		last, _ := utf8.DecodeLastRuneInString(short)
		chars := g.fold(short)
		m.short = len(chars) < 3 || !strings.ContainsRune("省市区县州盟旗镇乡", last) || m.level > County && last != '镇' && last != '乡' && strings.HasPrefix(name, short)
		g.meanings.add(g.intern(chars), m)
	}
}

const firstSound = 0xE000

// spellBySound spells a name by its sounds, in private-use characters that no
// folded text has, so that the one dictionary also finds homophones.
func spellBySound(dst, chars []segment.Char) []segment.Char {
	dst = segment.AppendSounds(dst[:0], chars)
	for i := range dst {
		dst[i] += firstSound
	}
	return dst
}

// addGiven adds a row of the user's table of divisions.
func (g *gazetteer) addGiven(d Division) error {
	code, name := strings.TrimSpace(d.Code), strings.TrimSpace(d.Name)
	names := slices.DeleteFunc(append([]string{name}, splitNames(d.Aliases)...), func(name string) bool { return len(g.fold(name)) == 0 })
	if len(names) == 0 {
		return errors.New("the division has no name")
	}
	id := g.withCode(code)
	if id == noDivision {
		parent, err := g.findParent(strings.TrimSpace(d.Parent))
		if err != nil {
			return err
		}
		level := g.index.divisions[parent].level + 1
		if level <= County && parent != noDivision && hasAnySuffix(names[0], "镇", "乡", "街道") {
			level = Town
		} else if level == City && hasAnySuffix(names[0], "区", "县") && !strings.HasSuffix(names[0], "地区") {
			level = County
		}
		if level > Community {
			return fmt.Errorf("the parent %q is a community, which has no divisions below it", d.Parent)
		}
		id = g.addNode(code, names[0], level, parent)
		g.byCode[code] = id
		g.byCode[names[0]] = id
	}
	for _, name := range names {
		g.addNames(name, nil, meaning{division: id, level: g.index.divisions[id].level})
	}
	return nil
}

func (g *gazetteer) withCode(code string) divisionID {
	if g.byCode == nil {
		g.byCode = map[string]divisionID{}
		for id, node := range slices.Backward(g.index.divisions) { // so that a shared code means the widest
			g.byCode[g.index.textAt(node.code)] = divisionID(id)
		}
	}
	if code == "" {
		return noDivision
	}
	// The statistics bureau pads every code to twelve digits.
	for _, padding := range []string{"", "000", "000000"} {
		if id := g.byCode[strings.TrimSuffix(code, padding)]; id != noDivision {
			return id
		}
	}
	return g.byCode[(code + "0000")[:max(len(code), min(len(code)+4, 6))]]
}

func (g *gazetteer) findParent(parent string) (divisionID, error) {
	if parent == "" {
		return noDivision, errors.New("a new division needs a parent: give its code or its name")
	}
	id := g.withCode(parent)
	if id == noDivision {
		if g.builtin == nil {
			plain, err := newGazetteer(new(settings))
			if err != nil {
				return noDivision, err
			}
			g.builtin = plain.current()
		}
		var err error
		if id, err = g.builtin.findRegion(parent); err != nil {
			return noDivision, fmt.Errorf("the parent %w", err)
		}
	}
	return g.index.cityOfMunicipality(id), nil
}

// cityOfMunicipality turns 北京市 the province into 北京市 the city, which
// always follows it, and leaves any other division alone.
func (a *arrays) cityOfMunicipality(id divisionID) divisionID {
	if d := a.divisions[id:]; d[0].level == Province && len(d) > 1 && a.textAt(d[0].name) == a.textAt(d[1].name) {
		return id + 1
	}
	return id
}

func hasAnySuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}
