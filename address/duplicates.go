package address

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// This file handles rows that share an ID or a place.

// compareRows orders rows by ID, shorter first so that numbers sort as numbers, then by content.
func (b *Builder) compareRows(x, y rowID) int {
	first, second := b.rowAt(x), b.rowAt(y)
	if order := cmp.Or(cmp.Compare(len(first.id), len(second.id)), cmp.Compare(first.id, second.id)); order != 0 {
		return order
	}
	return cmp.Compare(b.contentOf(first), b.contentOf(second))
}

func (b *Builder) contentOf(row storedRow) string {
	var fields Fields
	content := append([]string{b.readShared(row.head, fields.head()), b.readShared(row.tail, fields.tail())}, fields[:]...)
	return strings.Join(row.appendExtra(content, len(b.given.extraColumns)), "\t")
}

func (c *compiler) collectTwins() {
	for i, row := range c.added {
		if kept := c.tree.drafts[c.rowsAt[i]].row; kept != noRow && kept != row.id {
			c.reportRow(DuplicatePlace, row, fmt.Sprintf("it is the same place as %s, so an address links to the one that is spelt more like it, or else to the lower ID", c.rowAt(kept).id))
			c.index.twins = append(c.index.twins, twin{kept, row.id})
		}
	}
	slices.SortFunc(c.index.twins, func(a, b twin) int {
		if a.kept != b.kept {
			return cmp.Compare(a.kept, b.kept)
		}
		return c.compareRows(a.row, b.row)
	})
}

// duplicateIDs sorts hashes first, since a map of a million IDs would cost more than the rest of the index.
func (b *Builder) duplicateIDs() (problems []Problem) {
	hashes := make([]uint64, len(b.added))
	for i, row := range b.added {
		hashes[i] = xxh3.HashString(b.rowAt(row.id).id)
	}
	slices.Sort(hashes)
	repeated := map[uint64]bool{}
	for i := 1; i < len(hashes); i++ {
		if hashes[i] == hashes[i-1] {
			repeated[hashes[i]] = true
		}
	}
	if len(repeated) == 0 {
		return nil
	}
	firstLines := map[string]int32{}
	for _, row := range b.added {
		id := b.rowAt(row.id).id
		if line, ok := firstLines[id]; ok {
			problems = append(problems, Problem{DuplicateID, int(row.line), id, fmt.Sprintf("line %d has this ID too; both were kept", line)})
		} else if repeated[xxh3.HashString(id)] {
			firstLines[id] = row.line
		}
	}
	return problems
}

// closestRow chooses, of the rows that describe one place, the one spelt most like the text.
func (m *Matcher) closestRow(p *place) rowID {
	const mostCompared = 8
	best := p.row
	if !p.is(hasTwins) {
		return best
	}
	first, _ := slices.BinarySearchFunc(m.twins, p.row, func(t twin, kept rowID) int { return cmp.Compare(t.kept, kept) })
	fewest := m.foreignPairs(best)
	for _, t := range m.twins[first:min(first+mostCompared, len(m.twins))] {
		if count := m.foreignPairs(t.row); t.kept == p.row && count < fewest {
			best, fewest = t.row, count
		}
	}
	return best
}

// foreignPairs counts the pairs of characters in a row's address that the text lacks, less those that it has.
func (m *Matcher) foreignPairs(id rowID) (count int) {
	var fields Fields
	row := m.rowAt(id)
	address, text := m.join(m.readShared(row.head, fields.head()), m.readShared(row.tail, fields.tail())), m.text.Source(0, int(m.length()))
	for at, r := range address {
		_, size := utf8.DecodeRuneInString(address[min(at+utf8.RuneLen(r), len(address)):])
		if size > 0 && strings.Contains(text, address[at:at+utf8.RuneLen(r)+size]) {
			count--
		} else {
			count++
		}
	}
	return count
}
