package address

// An address snapshot is an internal/snapshot file of kind Addresses.
//
// Its first three sections are the user's own data. They keep this form in
// every version, so that any later release can compile them again. A "record"
// is a run of strings, each a uvarint length and then its bytes.
//
//	settings  records: the names of the extra columns; the aliases as name, ID;
//	          the divisions as code, name, parent, aliases; the word tables;
//	          and, if there are any, the reviewed aliases as place, address, place_id.
//	          Each list starts with a uvarint count of its strings.
//	shared    records that many rows use. A head holds the nine fields down to
//	          sub_aoi and the start of the address; a tail holds building, unit,
//	          room and the rest of the address.
//	rows      for each row, the uint32 offsets of its head and tail in shared,
//	          then a record: ID, aliases, extra columns.
//
// The other sections are the arrays of struct arrays below, as they lie in
// memory on a little-endian machine. They belong to one FormatVersion.
//
// Places form a tree. A place's children lie side by side, sorted by key and
// soon after their parent, so that the walk from an estate to a room stays in a
// few pages. The dictionary maps each folded name to a word, which lists the
// places and the divisions that it can mean.

import (
	"github.com/guiyi/guiyi/internal/snapshot"
	"github.com/guiyi/guiyi/segment"
)

// FormatVersion is that of the snapshots that a Builder makes. Open compiles
// other versions again. It must rise with any change to the arrays, or to the
// keys that a text is folded and parsed into.
const FormatVersion = 1

const sourceSections = 3

type arrays struct {
	userData

	totals     []totals // one
	texts      []byte   // strings, each with its uvarint length; offset 0 is ""
	places     []place  // the first is the root
	hints      []uint16 // for each place, key.hint: a sixteenth of the memory to search among siblings
	twins      []twin   // sorted
	divisions  []divisionNode
	slots      []segment.Slot
	localSlots []segment.Slot // the same, less the towns of counties that the library has no row in
	words      []word         // the first is unused, and the last only ends the lists
	postings   []posting
	meanings   []meaning
	longer     []wordID
	chars      []segment.Char // library names, for near matching
	weights    []uint8        // in tenths, how much each of those characters tells
	gramEnds   []uint32       // by pair of sounds, where its list in grams ends
	grams      []wordID
}

func (a *arrays) sections() []snapshot.Section {
	return []snapshot.Section{
		snapshot.Array(&a.settings), snapshot.Array(&a.shared), snapshot.Array(&a.rows),
		snapshot.Array(&a.totals), snapshot.Array(&a.texts), snapshot.Array(&a.places), snapshot.Array(&a.hints),
		snapshot.Array(&a.twins), snapshot.Array(&a.divisions),
		snapshot.Array(&a.slots), snapshot.Array(&a.localSlots), snapshot.Array(&a.words), snapshot.Array(&a.postings), snapshot.Array(&a.meanings),
		snapshot.Array(&a.longer), snapshot.Array(&a.chars), snapshot.Array(&a.weights),
		snapshot.Array(&a.gramEnds), snapshot.Array(&a.grams),
	}
}

type totals struct{ rows, cities uint32 }

type (
	placeID    uint32
	divisionID uint32
	wordID     uint32
	textID     uint32 // an offset in texts
	rowID      uint32 // an offset in rows, plus one
)

const (
	rootPlace  placeID    = 0
	noDivision divisionID = 0
	noWord     wordID     = 0
	noRow      rowID      = 0
)

type place struct {
	key        key
	parent     placeID
	firstChild placeID
	children   uint32
	row        rowID
	text       textID
	traits     traits
}

// traits packs a place's level, flags and deepest division.
type traits uint32

const (
	levelMask traits = 0xF

	minor       traits = 1 << 4 // a remark that people leave out: 宿舍, (东门)
	fromColumns traits = 1 << 5 // its row gives the fields itself
	strayRow    traits = 1 << 6 // its row is a cut-off address, and contains nothing
	isDivision  traits = 1 << 7
	hasOptional traits = 1 << 8  // a child may be left out of an address
	inColumn    traits = 1 << 10 // a column names it, so it is not just another description of a namesake
	hasTwins    traits = 1 << 9  // other rows describe it too

	divisionShift = 11
	maxDivisions  = 1 << (32 - divisionShift)
)

func (p *place) level() Level         { return Level(p.traits & levelMask) }
func (p *place) is(t traits) bool     { return p.traits&t != 0 }
func (p *place) division() divisionID { return divisionID(p.traits >> divisionShift) }

// twin is a row that describes the same place as another, which the place holds.
type twin struct{ kept, row rowID }

type divisionNode struct {
	hash       uint64                    // of the names on its path, where the library has it; every place_id starts from it
	path       [Community + 1]divisionID // by level, itself included; noDivision where a level is missing
	name, code textID                    // code is the nearest one at or above it
	place      placeID
	homonyms   wordID // for one that only the library knows, the word for those that it may be
	level      Level
	_          [3]byte
}

// word is a dictionary entry. Each of its lists runs up to the next word's start.
type word struct {
	key      key
	postings uint32
	meanings uint32
	longer   uint32 // the names that it is short for
	chars    uint32
	class    class
	tenths   uint16 // the sum of its characters' weights
	counter  counter
	_        byte
}

func (w *word) weight() float32 { return float32(w.tenths) * (1.0 / coreWeight) }

// posting is a place that a word names.
type posting struct {
	place    placeID
	division divisionID
}

// meaning is a current division that a word can stand for.
type meaning struct {
	division divisionID
	level    Level // of the name, which for a former one may not be the division's
	short    bool  // it lacks a suffix, so it is often just part of another name
	former   bool
	_        byte
}

func (a *arrays) postingsOf(id wordID) []posting {
	return a.postings[a.words[id].postings:a.words[id+1].postings]
}

func (a *arrays) meaningsOf(id wordID) []meaning {
	return a.meanings[a.words[id].meanings:a.words[id+1].meanings]
}

func (a *arrays) longerOf(id wordID) []wordID {
	return a.longer[a.words[id].longer:a.words[id+1].longer]
}

func (a *arrays) textAt(id textID) string {
	start, end := stringAt(a.texts, int(id))
	return viewOf(a.texts[start:end])
}

// within reports whether inner is outer or lies inside it.
func (a *arrays) within(inner, outer divisionID) bool {
	return a.divisions[inner].path[a.divisions[outer].level] == outer
}

// related reports whether one division lies inside the other.
func (a *arrays) related(x, y divisionID) bool { return a.within(x, y) || a.within(y, x) }

// share reports whether two divisions lie in one at this level or a deeper one.
func (a *arrays) share(x, y divisionID, level Level) bool {
	return a.divisions[a.commonDivision(x, y)].level >= level
}

// commonDivision returns the deepest division that holds both.
func (a *arrays) commonDivision(x, y divisionID) divisionID {
	for level := Community; level > NoLevel; level-- {
		if id := a.divisions[x].path[level]; id != noDivision && id == a.divisions[y].path[level] {
			return id
		}
	}
	return noDivision
}
