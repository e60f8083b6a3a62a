package segment

// Dictionary maps folded words to non-zero values. It is a trie kept as a hash
// table of every prefix of every word, after a direct table of first
// characters. A prefix is known by a 64-bit hash of its characters, so the
// processor can fetch a word's slots at once.
type Dictionary struct {
	slots []Slot
	first *[firstChars]Slot // the start of slots
	table []Slot            // and the rest
	used  int
}

// Slot is one prefix in a Dictionary. It holds no pointer, so that a slice of
// them can be stored and mapped as it is.
type Slot struct {
	hash   uint64 // 0 if it is free
	value  uint32
	onward uint32 // a bit for each character that may follow, which spares most failing probes
}

// Match is a word found in a Text, at Chars[Start:End].
type Match struct {
	Start, End int32
	Value      uint32
}

const firstChars = 1 << 16

// NewDictionary returns an empty Dictionary with room for about this many prefixes.
func NewDictionary(prefixes int) Dictionary {
	return DictionaryOf(make([]Slot, firstChars+2*prefixes+16))
}

// DictionaryOf returns a read-only Dictionary over another one's Slots.
// Any fewer slots than a Dictionary has make one that cannot be used.
func DictionaryOf(slots []Slot) Dictionary {
	if len(slots) <= firstChars {
		return Dictionary{}
	}
	return Dictionary{slots: slots, first: (*[firstChars]Slot)(slots), table: slots[firstChars:]}
}

// Slots returns the whole Dictionary as one array.
func (d *Dictionary) Slots() []Slot { return d.slots }

// Add stores a word of one character or more. If the word is there already it
// keeps its value. Add returns the value that the word has afterwards.
func (d *Dictionary) Add(word []Char, value uint32) uint32 {
	for (d.used+len(word))*3/2 > len(d.table) {
		d.grow()
	}
	slot, hash := &d.slots[word[0]], extend(0, word[0])
	for _, c := range word[1:] {
		slot.onward |= onwardBit(c)
		hash = extend(hash, c)
		if slot = find(d.table, hash); slot.hash == 0 {
			slot.hash = hash
			d.used++
		}
	}
	if slot.value == 0 {
		slot.value = value
	}
	return slot.value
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
	slot, hash, table := &d.first[chars[0]], extend(0, chars[0]), d.table
	for end := 1; ; end++ {
		if slot.value != 0 {
			value, length = slot.value, end
		}
		if uint(end) >= uint(len(chars)) || slot.onward&onwardBit(chars[end]) == 0 {
			return value, length
		}
		hash = extend(hash, chars[end])
		slot = find(table, hash)
	}
}

// Scan appends every word that starts in Chars[from:to], overlapping ones too,
// ordered by start and then by end. A word never starts or ends inside a number.
func (d *Dictionary) Scan(found []Match, text *Text, from, to int) []Match {
	chars, first, table := text.Chars, d.first, d.table
	for start := from; start < to; start++ {
		c := chars[start]
		if c <= 'Z' && !text.Splits(start) {
			continue
		}
		slot, hash := &first[c], extend(0, c)
		for end := start + 1; ; end++ {
			if slot.value != 0 && (chars[end-1] > 'Z' || text.Splits(end)) {
				found = append(found, Match{int32(start), int32(end), slot.value})
			}
			if end >= len(chars) || slot.onward&onwardBit(chars[end]) == 0 {
				break
			}
			hash = extend(hash, chars[end])
			slot = find(table, hash)
		}
	}
	return found
}

// extend never returns 0.
func extend(hash uint64, c Char) uint64 {
	return (hash>>31^hash<<33^uint64(c))*0x9E3779B97F4A7C15 | 1
}

func onwardBit(c Char) uint32 { return 1 << (c & 31) }

// find returns a prefix's slot, or the free one where it would be.
func find(table []Slot, hash uint64) *Slot {
	for i := int(hash >> 32 * uint64(len(table)) >> 32); ; i++ {
		if uint(i) >= uint(len(table)) {
			i = 0
		}
		if slot := &table[i]; slot.hash == hash || slot.hash == 0 {
			return slot
		}
	}
}

func (d *Dictionary) grow() {
	old := *d
	*d = DictionaryOf(make([]Slot, firstChars+2*len(old.table)))
	*d.first, d.used = *old.first, old.used
	for _, slot := range old.table {
		if slot.hash != 0 {
			*find(d.table, slot.hash) = slot
		}
	}
}
