package org

// A registry is stored in the container of internal/snapshot. The first three
// sections are its source, and keep their form in every version, so that any
// later release can compile it again:
//
//	columns  JSON: the names of the extra columns
//	texts    the cells of every row, one after another
//	ends     uint64: where each cell ends, after a 0
//
// A row's cells are its ID, name, aliases, former names, credit code and region,
// then the extra ones. A list has a line break between its items. The other
// sections are the compiled fields of Index.

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/guiyi/guiyi/internal/snapshot"
	"github.com/guiyi/guiyi/segment"
)

// FormatVersion is that of the snapshots that this release writes.
const FormatVersion = 1

const allChars = 1 << 16

// The cells of a row.
const (
	idCell = iota
	nameCell
	aliasesCell
	formerCell
	codeCell
	regionCell
	extraCells
)

// Entry is one organisation of a registry. Only ID and Name are required.
type Entry struct {
	ID, Name             string
	Aliases, FormerNames []string
	CreditCode           string
	// Region is where it is registered: a division's name, an address or a code.
	Region string
	// Extra has a cell for each of the extra columns.
	Extra []string
}

// source is a registry as it was given.
type source struct {
	extraColumns []string
	texts        []byte
	ends         []uint64
}

// Index is a compiled registry. It is safe for concurrent use. The strings that
// it returns share the snapshot's memory.
type Index struct {
	source
	spellings table // whole names, IDs and codes
	pieces    table // pairs of characters, and sounds
	shapes    []shape
	// parts holds each shape's characters, and then a tag for each, so that one fetch has both.
	parts []char
	// rarity is each character's surprisal in the registry's names, in sixteenths of a nat.
	rarity []uint8

	extraction extraction
}

// shape is a name, or a former name, that short names and typos are matched with.
type shape struct {
	start         uint32 // in parts
	row           uint32
	region        region
	length, brand uint8
	form          legalForm
	traits        traits
}

// stem returns how many characters come before the 股份 that a stock company's shape ends with.
func (s *shape) stem() int {
	if s.form == stockForm {
		return int(s.length) - len(stockWord)
	}
	return int(s.length)
}

type traits uint8

const (
	isGroup traits = 1 << iota
	isInstitution
	isFormer
)

func (s *source) sections() []snapshot.Section {
	return []snapshot.Section{snapshot.Array(&s.texts), snapshot.Array(&s.ends)}
}

func (x *Index) compiledSections() []snapshot.Section {
	return []snapshot.Section{
		snapshot.Array(&x.spellings.starts), snapshot.Array(&x.spellings.items), snapshot.Array(&x.pieces.starts), snapshot.Array(&x.pieces.items),
		snapshot.Array(&x.shapes), snapshot.Array(&x.parts), snapshot.Array(&x.rarity),
	}
}

func (x *Index) encode() []byte {
	columns, _ := json.Marshal(x.extraColumns) // strings always encode
	file := snapshot.File{Kind: snapshot.Organisations, Version: FormatVersion, Sections: [][]byte{columns}}
	for _, section := range append(x.sections(), x.compiledSections()...) {
		file.Sections = append(file.Sections, section.Bytes())
	}
	return file.Encode()
}

// Open uses a snapshot in place. Its bytes, which may be a mapped file, must
// start at a multiple of 8 and outlive the Index. One that another release made
// is compiled again.
func Open(data []byte) (*Index, error) {
	x, err := snapshot.Read(data, readIndex)
	if err == nil && x.rarity == nil {
		x.compile()
	}
	return x, err
}

// readIndex leaves the compiled fields empty if they are of another version.
func readIndex(file snapshot.File) (*Index, error) {
	if file.Kind != snapshot.Organisations {
		return nil, errors.New("this snapshot is not of a registry: make one with `guiyi index --registry`")
	}
	x := &Index{}
	sections := x.sections()
	if file.Version == FormatVersion {
		sections = append(sections, x.compiledSections()...)
	}
	if len(file.Sections) <= len(sections) || json.Unmarshal(file.Sections[0], &x.extraColumns) != nil {
		return nil, snapshot.ErrDamaged
	}
	for i, section := range sections {
		section.Load(file.Sections[i+1])
	}
	if !snapshot.Divides(x.ends, len(x.texts)) || x.Rows()*x.width() != len(x.ends)-1 || file.Version == FormatVersion && !x.isSound() {
		return nil, snapshot.ErrDamaged
	}
	return x, nil
}

// isSound reports whether every position in the compiled fields lies within what it points into.
func (x *Index) isSound() bool {
	rows := x.Rows()
	for i := range x.shapes {
		s := &x.shapes[i]
		if int(s.row) >= rows || int(s.start)+2*int(s.length) > len(x.parts) || int(s.brand) >= s.stem() {
			return false
		}
	}
	return len(x.rarity) == allChars && x.spellings.isSound(rows) && x.pieces.isSound(len(x.shapes))
}

// Rows returns the number of organisations.
func (s *source) Rows() int { return (len(s.ends) - 1) / s.width() }

func (s *source) width() int { return extraCells + len(s.extraColumns) }

func (s *source) cell(row, cell int) string {
	at := row*s.width() + cell
	text := s.texts[s.ends[at]:s.ends[at+1]]
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// ID returns a row's ID.
func (s *source) ID(row int) string { return s.cell(row, idCell) }

// Name returns a row's registered name.
func (s *source) Name(row int) string { return s.cell(row, nameCell) }

// Extra returns a row's cell in one of ExtraColumns.
func (s *source) Extra(row, column int) string { return s.cell(row, extraCells+column) }

// ExtraColumns returns the names of the registry's other columns.
func (s *source) ExtraColumns() []string { return slices.Clone(s.extraColumns) }

const listSeparator = "\n"

func (s *source) list(row, cell int) []string {
	if text := s.cell(row, cell); text != "" {
		return strings.Split(text, listSeparator)
	}
	return nil
}

// Entry returns a row as it was added.
func (s *source) Entry(row int) Entry {
	e := Entry{
		ID: s.ID(row), Name: s.Name(row), Aliases: s.list(row, aliasesCell), FormerNames: s.list(row, formerCell),
		CreditCode: s.cell(row, codeCell), Region: s.cell(row, regionCell),
	}
	for column := range s.extraColumns {
		e.Extra = append(e.Extra, s.Extra(row, column))
	}
	return e
}

// Resolve returns the one row that has this ID, or else this name, credit code, former name or alias.
func (x *Index) Resolve(nameOrID string) (row int, ok bool) {
	var rowBuffer [4]uint32
	var charBuffer [maxName]char
	rows := x.spellings.appendRows(rowBuffer[:0], idKey.ofHash(xxh3.HashString(strings.TrimSpace(nameOrID))))
	if len(rows) == 0 {
		hash := xxh3.Hash(bytesOf(segment.AppendKeys(charBuffer[:0], nameOrID)))
		for _, kind := range [...]keyKind{nameKey, codeKey, formerKey, aliasKey} {
			if rows = x.spellings.appendRows(rows, kind.ofHash(hash)); len(rows) > 0 {
				break
			}
		}
	}
	if len(rows) != 1 {
		return 0, false
	}
	return int(rows[0]), true
}

// chars returns a shape's characters and their tags.
func (x *Index) chars(s *shape) (chars, tags []char) {
	both := x.parts[s.start : s.start+2*uint32(s.length)]
	return both[:s.length], both[s.length:]
}
