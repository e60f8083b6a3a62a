package address

import (
	"errors"

	"github.com/guiyi/guiyi/internal/snapshot"
	"github.com/guiyi/guiyi/segment"
)

// Index is a compiled library. It never changes, and any number of goroutines
// may share it, each through its own Matcher.
type Index struct {
	arrays
	dictionary segment.Dictionary
	local      segment.Dictionary
	stored     settings
	reviewed   map[string]ReviewedAlias // by Place
}

// Open checks a snapshot made by a Builder, and uses its bytes in place: they
// may be a mapped file, and must not change. A snapshot of another format
// version is compiled again from the rows that it carries.
func Open(data []byte) (*Index, error) {
	file, err := snapshot.Decode(data)
	if err != nil {
		return nil, err
	}
	if file.Kind != snapshot.Addresses {
		return nil, errors.New("the snapshot is not of an address library")
	}
	x := new(Index)
	sections := x.sections()
	if file.Version != FormatVersion {
		sections = sections[:sourceSections]
	}
	if len(file.Sections) < len(sections) {
		return nil, snapshot.ErrDamaged
	}
	for i, section := range sections {
		section.Load(file.Sections[i])
	}
	var whole bool
	if x.stored, whole = decodeSettings(x.settings); !whole {
		return nil, snapshot.ErrDamaged
	}
	if file.Version != FormatVersion {
		if !x.hasWholeRows(len(x.stored.extraColumns)) {
			return nil, snapshot.ErrDamaged
		}
		data, _, err := x.Source().compile()
		if err != nil {
			return nil, err
		}
		return Open(data)
	}
	// The checksum vouches for what is in the arrays, and reading them through would double the start-up.
	if len(x.totals) != 1 || len(x.places) == 0 || len(x.hints) != len(x.places) || len(x.weights) != len(x.chars) ||
		len(x.texts) == 0 || len(x.divisions) == 0 || len(x.words) == 0 || len(x.slots) == 0 {
		return nil, snapshot.ErrDamaged
	}
	x.dictionary, x.local = segment.DictionaryOf(x.slots), segment.DictionaryOf(x.localSlots)
	return x.WithReviewed(x.stored.reviewed), nil
}

// Rows returns the number of library rows that addresses can link to.
func (x *Index) Rows() int { return int(x.totals[0].rows) }

// ExtraColumns returns the names of the columns in Result.Extra.
func (x *Index) ExtraColumns() []string { return x.stored.extraColumns }

// Source returns a Builder that holds what the Index was made from, so that
// more can be added to it.
func (x *Index) Source() *Builder {
	b := NewBuilder(x.stored.extraColumns)
	b.given, _ = decodeSettings(x.settings) // Open has checked them
	b.given.reviewed = x.stored.reviewed
	for row := range x.sourceRows(len(x.stored.extraColumns)) {
		b.Add(row)
	}
	return b
}

// Containment returns a test of whether one row's place holds another's, such
// as a building and its room. It keeps every ID in a map, so it is for
// evaluating links rather than for making them.
func (x *Index) Containment() func(outerID, innerID string) bool {
	places := make(map[string]placeID, x.Rows())
	for row, place := range x.placesOfRows() {
		places[x.rowAt(row).id] = place
	}
	return func(outerID, innerID string) bool {
		outer, inner := places[outerID], places[innerID]
		return outer != rootPlace && outer != inner && x.commonPlace(outer, inner) == outer
	}
}
