package org

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/guiyi/guiyi/segment"
)

// compiler compiles a stretch of a registry's rows.
type compiler struct {
	*source
	splitter
	spellings, pieces []keyedItem // the rows of pieces are positions in shapes
	shapes            []shape
	parts             []char

	folded, sounds, initials []char
	name                     name
}

func appendName(dst []char, text string) []char {
	dst = segment.AppendKeys(dst, text)
	return dst[:min(len(dst), maxName+1)]
}

func (x *Index) compile() {
	compilers := make([]compiler, runtime.GOMAXPROCS(0))
	var compiling sync.WaitGroup
	for i := range compilers {
		first, end := x.Rows()*i/len(compilers), x.Rows()*(i+1)/len(compilers)
		c := &compilers[i]
		c.source, c.splitter = &x.source, splitter{}
		c.spellings, c.pieces = make([]keyedItem, 0, 4*(end-first)), make([]keyedItem, 0, 8*(end-first))
		compiling.Go(func() {
			for row := first; row < end; row++ {
				c.addRow(row)
			}
		})
	}
	compiling.Wait()

	var spellings, pieces [][]keyedItem
	for _, c := range compilers {
		for i := range c.pieces {
			c.pieces[i].row += uint32(len(x.shapes))
		}
		for i := range c.shapes {
			c.shapes[i].start += uint32(len(x.parts))
		}
		x.shapes, x.parts = append(x.shapes, c.shapes...), append(x.parts, c.parts...)
		spellings, pieces = append(spellings, c.spellings), append(pieces, c.pieces)
	}
	compiling.Go(func() { x.spellings = newTable(spellings) })
	x.pieces = newTable(pieces)
	x.weighCharacters()
	compiling.Wait()
}

func (c *compiler) addSpelling(row int, key uint64) {
	c.spellings = append(c.spellings, keyedItem{key, item{row: uint32(row), letters: key}})
}

func (c *compiler) addText(row int, kind keyKind, text string) (isUsable bool) {
	c.folded = appendName(c.folded[:0], text)
	if isUsable = len(c.folded) > 0 && len(c.folded) <= maxName; isUsable {
		c.addSpelling(row, kind.of(c.folded...))
	}
	return isUsable
}

func (c *compiler) addRow(row int) {
	c.addSpelling(row, idKey.ofHash(xxh3.HashString(c.ID(row))))
	c.addText(row, codeKey, c.cell(row, codeCell))
	for _, alias := range c.list(row, aliasesCell) {
		c.addText(row, aliasKey, alias)
		if bare, isMarked := withoutMarks(c.folded); isMarked {
			c.addSpelling(row, aliasKey.of(bare...))
		}
	}
	if c.addText(row, nameKey, c.Name(row)) {
		c.addShape(row, 0)
	}
	for _, former := range c.list(row, formerCell) {
		if c.addText(row, formerKey, former) {
			c.addShape(row, isFormer)
		}
	}
}

// findRegion reads a code, or the divisions that a text starts with.
func findRegion(text string) (found region) {
	chars := fold(text)
	if len(chars) >= 6 && segment.IsDigit(chars[0]) {
		return parseRegion(text)
	}
	for p := known().placeAt(chars); p.length > 0 && (!found.isKnown() || p.within(found)); p = known().placeAt(chars) {
		found, chars = p.region, chars[p.length:]
	}
	return found
}

var (
	stockWord = [...]char{'股', '份'}
	groupWord = [...]char{'集', '团'}
)

// addShape takes the name in c.folded.
func (c *compiler) addShape(row int, traits traits) {
	n := &c.name
	n.parse(c.folded)
	c.addSpelling(row, stemKey.of(n.chars...))
	// A short name means the head office, never one of its branches.
	if _, isBranch := branchOf(c.folded); isBranch {
		return
	}
	c.split(n)
	if registered := findRegion(c.cell(row, regionCell)); registered.isKnown() {
		n.region = registered
	}
	for at := n.brand; at < len(n.chars); at++ {
		if kind, length := known().words.Longest(n.chars[at:]); kind&institutionWord != 0 && at+length == len(n.chars) {
			traits |= isInstitution
		} else if slices.Equal(n.chars[at:], groupWord[:]) {
			traits |= isGroup
		}
	}
	s := shape{start: uint32(len(c.parts)), row: uint32(row), region: n.region, brand: uint8(n.brand), form: n.form, traits: traits}
	if n.form == stockForm {
		n.chars, n.tags = append(n.chars, stockWord[:]...), appendWord(n.tags, inForm, len(stockWord))
	}
	s.length, c.parts = uint8(len(n.chars)), append(c.parts, n.chars...)
	for _, t := range n.tags {
		c.parts = append(c.parts, char(t))
	}
	c.addPieces(s)
	c.shapes = append(c.shapes, s)
}

// addPieces makes the shape findable by any two neighbours in its brand, and,
// if it is likely to be known by them, by the initials of its first words.
func (c *compiler) addPieces(s shape) {
	n, first := &c.name, len(c.pieces)
	it := item{row: uint32(len(c.shapes)), letters: lettersOf(n.chars)}
	add := func(key uint64) {
		if !slices.ContainsFunc(c.pieces[first:], func(k keyedItem) bool { return k.key == key }) {
			c.pieces = append(c.pieces, keyedItem{key, it})
		}
	}
	body := n.chars[n.brand:]
	for at := n.brand; at+1 < len(n.chars); at++ {
		// In 某某集团潍柴 the company's own brand comes late.
		if at == n.brand || n.tags[at+1].part() == inBrand || at >= n.brand+2 && slices.Equal(n.chars[at-2:at], groupWord[:]) && n.tags[at].part() != inForm {
			add(pairKey.of(n.chars[at], n.chars[at+1]))
		}
	}
	if len(body) >= soundLength {
		c.sounds = segment.AppendSounds(c.sounds[:0], body[:soundLength])
		add(soundKey.of(c.sounds...))
	}
	if s.fame() == 0 && c.Rows() > smallRegistry {
		return
	}
	if n.brand > 0 {
		add(pairKey.of(n.chars[n.brand-1], body[0])) // 唐山港
	}
	c.initials = c.initials[:0]
	for at := range n.chars {
		if at > n.brand && len(c.initials) < 4 && (n.tags[at]&startsWord != 0 || isHeadNoun(n.chars[at])) {
			c.initials = append(c.initials, n.chars[at])
		} else if at < n.brand && n.tags[at]&startsWord != 0 {
			add(pairKey.of(n.chars[at], body[0]))
		}
	}
	for _, initial := range c.initials {
		add(pairKey.of(body[0], initial))
	}
}

// smallRegistry is up to how many rows any of them may go by its initials.
const smallRegistry = 20_000

// isHeadNoun reports whether a word is shortened to this, its last character: 工行, 中科院.
func isHeadNoun(c char) bool {
	return c == '行' || c == '院' || c == '所' || c == '厂' || c == '业'
}

func (x *Index) weighCharacters() {
	// A small registry says little about which characters are rare.
	const commonCharacters = 2000
	counts, total := make([]float64, allChars), 0.0
	for i := range x.shapes {
		chars, _ := x.chars(&x.shapes[i])
		for _, c := range chars {
			counts[c]++
		}
		total += float64(len(chars))
	}
	x.rarity = make([]uint8, len(counts))
	for c, count := range counts {
		x.rarity[c] = uint8(16 * min(9, math.Log((total+commonCharacters)/(count+1))))
	}
}
