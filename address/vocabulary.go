package address

import (
	"slices"

	"github.com/guiyi/guiyi/segment"
)

// vocabulary collects the words of an index while it is built.
type vocabulary struct {
	dictionary segment.Dictionary
	words      []word
	postings   lists[posting]
	meanings   lists[meaning]
	longer     lists[wordID]
	chars      lists[segment.Char]
	spellings  []segment.Char // of all words, each followed by 0
	text       segment.Text
}

// fold's result is valid until the next call.
func (v *vocabulary) fold(text string) []segment.Char {
	v.text.Fold(text)
	return v.text.Chars
}

func (v *vocabulary) intern(chars []segment.Char) wordID {
	if len(chars) == 0 {
		return noWord
	}
	id := wordID(v.dictionary.Add(chars, uint32(len(v.words))))
	if int(id) == len(v.words) {
		v.words = append(v.words, word{key: nameKey(chars)})
		v.spellings = append(append(v.spellings, chars...), 0)
	}
	return id
}

// subset returns a dictionary of some of the words. Being small, it stays in
// the processor's cache where the whole one would not.
func (v *vocabulary) subset(keep func(wordID) bool) segment.Dictionary {
	subset := segment.NewDictionary(0)
	for id, rest := wordID(1), v.spellings; len(rest) > 0; id++ {
		length := slices.Index(rest, 0)
		if keep(id) && rest[0] < firstSound {
			subset.Add(rest[:length], uint32(id))
		}
		rest = rest[length+1:]
	}
	return subset
}

// layOut gives x the words collected so far.
func (v *vocabulary) layOut(x *Index) {
	x.dictionary, x.slots = v.dictionary, v.dictionary.Slots()
	x.words = append(append(make([]word, 0, len(v.words)+1), v.words...), word{})
	x.postings = v.postings.flatten(x.words, func(w *word) *uint32 { return &w.postings })
	x.meanings = v.meanings.flatten(x.words, func(w *word) *uint32 { return &w.meanings })
	x.longer = v.longer.flatten(x.words, func(w *word) *uint32 { return &w.longer })
	x.chars = v.chars.flatten(x.words, func(w *word) *uint32 { return &w.chars })
}

// lists holds a list for each word, filled in any order.
type lists[T any] struct {
	owners []wordID
	items  []T
}

func (l *lists[T]) add(owner wordID, items ...T) {
	for range items {
		l.owners = append(l.owners, owner)
	}
	l.items = append(l.items, items...)
}

// flatten returns the lists one after another, and stores where each starts.
func (l *lists[T]) flatten(words []word, start func(*word) *uint32) []T {
	if len(l.items) == 0 {
		return nil
	}
	ends := make([]uint32, len(words))
	for _, owner := range l.owners {
		ends[owner]++
	}
	total := uint32(0)
	for id, count := range ends {
		*start(&words[id]), ends[id] = total, total
		total += count
	}
	flat := make([]T, total)
	for i, owner := range l.owners {
		flat[ends[owner]] = l.items[i]
		ends[owner]++
	}
	return flat
}
