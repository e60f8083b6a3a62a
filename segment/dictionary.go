package segment

// Dictionary maps folded words to non-zero values. It is a trie whose edges
// lie in one open-addressed table, after a direct table of first characters.
type Dictionary struct {
	edges []Edge
	nodes uint32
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
	slots := 1 << 8
	for slots < chars*3/2 {
		slots *= 2
	}
	return &Dictionary{edges: make([]Edge, firstChars+slots)}
}

// DictionaryOf returns a read-only Dictionary over another one's Edges.
func DictionaryOf(edges []Edge) *Dictionary { return &Dictionary{edges: edges} }

// Edges returns the whole Dictionary as one array.
func (d *Dictionary) Edges() []Edge { return d.edges }

// Add stores a word of one character or more. If the word is there already it
// keeps its value. Add returns the value that the word has afterwards.
func (d *Dictionary) Add(word []Char, value uint32) uint32 {
	for (int(d.nodes)+len(word))*3/2 > len(d.edges)-firstChars {
		d.grow()
	}
	edge := &d.edges[word[0]]
	for i, from := 0, uint32(0); ; {
		if edge.to == 0 {
			d.nodes++
			*edge = Edge{from: from, to: d.nodes, char: word[i]}
		}
		if i++; i == len(word) {
			break
		}
		edge.onward |= onwardBit(word[i])
		from = edge.to
		edge = d.slot(from, word[i])
	}
	if edge.value == 0 {
		edge.value = value
	}
	return edge.value
}

// Lookup returns a word's value, or 0.
func (d *Dictionary) Lookup(word []Char) uint32 {
	if len(word) == 0 {
		return 0
	}
	edge := &d.edges[word[0]]
	for _, c := range word[1:] {
		if edge.onward&onwardBit(c) == 0 {
			return 0
		}
		edge = d.slot(edge.to, c)
	}
	return edge.value
}

// Scan appends every word in the text, overlapping ones too, ordered by start
// and then by end. A word never starts or ends inside a number.
func (d *Dictionary) Scan(found []Match, text *Text) []Match {
	chars, first := text.Chars, (*[firstChars]Edge)(d.edges)
	for start, c := range chars {
		edge := &first[c]
		for end := start + 1; ; end++ {
			if edge.value != 0 && (c > 'Z' && chars[end-1] > 'Z' || text.Splits(start) && text.Splits(end)) {
				found = append(found, Match{int32(start), int32(end), edge.value})
			}
			if end == len(chars) || edge.onward&onwardBit(chars[end]) == 0 {
				break
			}
			edge = d.slot(edge.to, chars[end])
		}
	}
	return found
}

func onwardBit(c Char) uint16 { return 1 << ((c ^ c>>4) & 15) }

// slot returns the edge that leaves a node by c, or the empty slot where it would be.
func (d *Dictionary) slot(from uint32, c Char) *Edge {
	table := d.edges[firstChars:]
	for i := (uint64(from)<<16 | uint64(c)) * 0x9E3779B97F4A7C15 >> 32; ; i++ {
		if edge := &table[i&uint64(len(table)-1)]; edge.to == 0 || edge.from == from && edge.char == c {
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
			*d.slot(edge.from, edge.char) = edge
		}
	}
}
