package segment

import "slices"

// Dictionary maps folded words to non-zero values. It is a trie whose edges
// lie in one open-addressed table, after a direct table of first characters.
// An edge is placed by the hash of the characters that lead to it, so the
// processor can fetch all the edges of a word at once.
type Dictionary struct {
	edges  []Edge
	hashes []uint32 // by node, for growing the table; nil if it is read-only
}

// Edge is one slot of a Dictionary. It holds no pointer, so that a slice of
// them can be stored and mapped as it is.
type Edge struct {
	from, to uint32
	value    uint32
	char     Char
	onward   uint16 // a bit for each character that may follow, which spares most failing probes
}

// Match is a word found in a Text, at Chars[Start:End].
type Match struct {
	Start, End int32
	Value      uint32
}

const firstChars = 1 << 16

// NewDictionary returns an empty Dictionary with room for about this many characters.
func NewDictionary(chars int) *Dictionary {
	slots := 2*chars + 16
	return &Dictionary{edges: make([]Edge, firstChars+slots), hashes: make([]uint32, 1, chars+1)}
}

// DictionaryOf returns a read-only Dictionary over another one's Edges.
func DictionaryOf(edges []Edge) *Dictionary { return &Dictionary{edges: edges} }

// Edges returns the whole Dictionary as one array.
func (d *Dictionary) Edges() []Edge { return d.edges }

// Add stores a word of one character or more. If the word is there already it
// keeps its value. Add returns the value that the word has afterwards.
func (d *Dictionary) Add(word []Char, value uint32) uint32 {
	for (len(d.hashes)+len(word))*3/2 > len(d.edges)-firstChars {
		d.grow()
	}
	edge, hash := &d.edges[word[0]], extendHash(0, word[0])
	for i, from := 0, uint32(0); ; {
		if edge.to == 0 {
			*edge = Edge{from: from, to: uint32(len(d.hashes)), char: word[i]}
			d.hashes = append(d.hashes, hash)
		}
		if i++; i == len(word) {
			break
		}
		edge.onward |= onwardBit(word[i])
		from, hash = edge.to, extendHash(hash, word[i])
		edge = slot(d.edges[firstChars:], hash, from, word[i])
	}
	if edge.value == 0 {
		edge.value = value
	}
	return edge.value
}

// Subset returns a Dictionary of the words whose values are kept. It is dense,
// so a small one stays in the processor's cache where the whole would not.
func (d *Dictionary) Subset(keep func(value uint32) bool) *Dictionary {
	arriving := make([]Edge, len(d.hashes))
	for _, edge := range d.edges {
		arriving[edge.to] = edge
	}
	needed, count := make([]bool, len(arriving)), 0
	var kept []uint32
	for _, edge := range arriving[1:] {
		if edge.value != 0 && keep(edge.value) {
			kept = append(kept, edge.to)
			for node := edge.to; node != 0 && !needed[node]; node = arriving[node].from {
				needed[node] = true
				count++
			}
		}
	}
	subset := NewDictionary(count)
	var word []Char
	for _, end := range kept {
		word = word[:0]
		for node := end; node != 0; node = arriving[node].from {
			word = append(word, arriving[node].char)
		}
		slices.Reverse(word)
		subset.Add(word, arriving[end].value)
	}
	return subset
}

// Lookup returns a word's value, or 0.
func (d *Dictionary) Lookup(word []Char) uint32 {
	if value, length := d.Longest(word); length == len(word) {
		return value
	}
	return 0
}

// Longest returns the value and the length of the longest word that chars
// starts with, or zeros.
func (d *Dictionary) Longest(chars []Char) (value uint32, length int) {
	if len(chars) == 0 {
		return 0, 0
	}
	edge, hash, table := &d.edges[chars[0]], extendHash(0, chars[0]), d.edges[firstChars:]
	if edge.value != 0 {
		value, length = edge.value, 1
	}
	for i, c := range chars[1:] {
		if edge.onward&onwardBit(c) == 0 {
			break
		}
		hash = extendHash(hash, c)
		if edge = slot(table, hash, edge.to, c); edge.value != 0 {
			value, length = edge.value, i+2
		}
	}
	return value, length
}

// Scan appends every word that starts in Chars[from:to], overlapping ones too,
// ordered by start and then by end. A word never starts or ends inside a number.
func (d *Dictionary) Scan(found []Match, text *Text, from, to int) []Match {
	chars, first, table := text.Chars, (*[firstChars]Edge)(d.edges), d.edges[firstChars:]
	for start := from; start < to; start++ {
		c := chars[start]
		if c <= 'Z' && !text.Splits(start) {
			continue
		}
		edge, hash := &first[c], extendHash(0, c)
		for end := start + 1; ; end++ {
			if edge.value != 0 && (chars[end-1] > 'Z' || text.Splits(end)) {
				found = append(found, Match{int32(start), int32(end), edge.value})
			}
			if end >= len(chars) || edge.onward&onwardBit(chars[end]) == 0 {
				break
			}
			hash = extendHash(hash, chars[end])
			edge = slot(table, hash, edge.to, chars[end])
		}
	}
	return found
}

func extendHash(hash uint32, c Char) uint32 { return (hash + uint32(c)) * 0x9E3779B1 }

func onwardBit(c Char) uint16 { return 1 << (c & 15) }

// slot returns the edge that leaves a node by c, or the empty slot where it would be.
func slot(table []Edge, hash, from uint32, c Char) *Edge {
	for i := int(uint64(hash) * uint64(len(table)) >> 32); ; i++ {
		if i == len(table) {
			i = 0
		}
		if edge := &table[i]; edge.from == from && edge.char == c || edge.to == 0 {
			return edge
		}
	}
}

func (d *Dictionary) grow() {
	old := d.edges
	d.edges = make([]Edge, firstChars+2*(len(old)-firstChars))
	copy(d.edges, old[:firstChars])
	for _, edge := range old[firstChars:] {
		if edge.to != 0 {
			*slot(d.edges[firstChars:], d.hashes[edge.to], edge.from, edge.char) = edge
		}
	}
}
