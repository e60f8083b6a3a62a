package address

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Row is a row of a standard library, at any level. It needs an ID, and either
// Fields or an Address; what Fields lacks is parsed from Address.
type Row struct {
	// Line says where the row stood in the user's table, for reports.
	Line    int
	ID      string
	Fields  Fields
	Address string
	// Aliases are other names of the place, separated by | , ; or 、.
	Aliases string
	// Extra has a value for each extra column given to NewBuilder. Those that it lacks are empty.
	Extra []string
}

// Alias is another name for the library row with this ID, or several, separated as in Row.Aliases.
type Alias struct {
	Line     int
	Name, ID string
}

// Division is a user's addition to the built-in divisions: a new one, or more
// names for the one with this Code.
type Division struct {
	Code, Name string
	// Parent is a code or a name, such as 320115 or 南京市江宁区.
	Parent  string
	Aliases string
}

// Builder compiles a library into a snapshot. The result links alike whatever
// the order of the rows.
type Builder struct {
	userData
	given        settings
	heads, tails sharedRecords
	added        []addedRow
	filled       levelSet // the columns that any row has a value in
	problems     []Problem
	scratch      []byte
	base         *gazetteer // made on first use
}

type addedRow struct {
	id         rowID
	head, tail uint32 // indexes in heads.offsets and tails.offsets
	line       int32
}

// sharedRecords keeps each distinct head or tail once.
type sharedRecords struct {
	index   map[string]uint32
	offsets []uint32
	last    uint32
}

// NewBuilder returns a Builder for rows that carry these extra columns.
func NewBuilder(extraColumns []string) *Builder {
	b := &Builder{given: settings{extraColumns: slices.Clone(extraColumns)}}
	b.heads.index, b.tails.index = map[string]uint32{}, map[string]uint32{}
	return b
}

// Add adds a copy of a row.
func (b *Builder) Add(row *Row) {
	if strings.TrimSpace(row.ID) == "" {
		b.report(UnusableRow, row.Line, "", "it has no ID, so it was left out")
		return
	}
	for level, value := range row.Fields {
		if value != "" {
			b.filled.add(Level(level))
		}
	}
	cut := buildingStart(row.Address)
	added := addedRow{
		id:   rowID(len(b.rows) + 1),
		head: b.share(&b.heads, row.Fields.head(), row.Address[:cut]),
		tail: b.share(&b.tails, row.Fields.tail(), row.Address[cut:]),
		line: int32(row.Line),
	}
	b.added = append(roomFor(b.added, 1), added)
	record := binary.LittleEndian.AppendUint32(b.scratch[:0], b.heads.offsets[added.head])
	record = binary.LittleEndian.AppendUint32(record, b.tails.offsets[added.tail])
	record = appendString(appendString(record, row.ID), row.Aliases)
	for i := range b.given.extraColumns {
		var value string
		if i < len(row.Extra) {
			value = row.Extra[i]
		}
		record = appendString(record, value)
	}
	b.rows, b.scratch = append(roomFor(b.rows, len(record)), record...), record
}

// roomFor doubles a full slice, where append would add a quarter and so copy a
// large library five times over.
func roomFor[T any](items []T, more int) []T {
	if len(items)+more <= cap(items) {
		return items
	}
	return slices.Grow(items, len(items)+more)
}

func (b *Builder) share(records *sharedRecords, fields []string, address string) uint32 {
	record := b.scratch[:0]
	for _, value := range fields {
		record = appendString(record, value)
	}
	record = appendString(record, address)
	b.scratch = record
	if len(records.offsets) > 0 && strings.HasPrefix(viewOf(b.shared[records.offsets[records.last]:]), viewOf(record)) {
		return records.last
	}
	index, ok := records.index[string(record)]
	if !ok {
		index = uint32(len(records.offsets))
		records.index[string(record)] = index
		records.offsets = append(records.offsets, uint32(len(b.shared)))
		b.shared = append(roomFor(b.shared, len(record)), record...)
	}
	records.last = index
	return index
}

// buildingStart finds where an address ends in a plain building, unit and room,
// or returns its length. Such an ending parses the same after any start, so a
// million rows need only their distinct starts and endings parsed.
func buildingStart(address string) int {
	cut, beforeBuilding := len(address), false
	for end := len(address); end > 0; {
		r, size := utf8.DecodeLastRuneInString(address[:end])
		isDigit := r >= '0' && r <= '9'
		if !isDigit && beforeBuilding && address[end] <= '9' && r >= 0x4E00 && r <= 0x9FFF && !strings.ContainsRune("第之至和及栋幢座楼", r) {
			cut = end
		}
		switch r {
		case '栋', '幢', '座':
			beforeBuilding = true
		case '号':
			beforeBuilding = strings.HasPrefix(address[end:], "楼")
		case '楼', '单', '元', '层', '室', '户', '房', '东', '南', '西', '北', '中':
			beforeBuilding = false
		default:
			if !isDigit {
				return cut
			}
		}
		end -= size
	}
	return cut
}

// AddAlias adds another name for a row, which may come later.
func (b *Builder) AddAlias(alias Alias) {
	alias.Name, alias.ID = strings.Clone(alias.Name), strings.Clone(alias.ID)
	b.given.aliases = append(b.given.aliases, alias)
}

// AddDivision adds a division, whose parent must be known already.
func (b *Builder) AddDivision(d Division) error {
	d = Division{strings.Clone(d.Code), strings.Clone(d.Name), strings.Clone(d.Parent), strings.Clone(d.Aliases)}
	base, err := b.gazetteer()
	if err == nil {
		err = base.addGiven(d)
	}
	if err == nil {
		b.given.divisions = append(b.given.divisions, d)
	}
	return err
}

// AddWords extends the built-in suffixes, counters and noise words with a table
// whose lines are a class, a colon and words, such as "noise: 整套 电联".
func (b *Builder) AddWords(table string) error {
	base, err := b.gazetteer()
	if err == nil {
		err = base.addLexicon(table)
	}
	if err == nil {
		b.given.wordTables = append(b.given.wordTables, strings.Clone(table))
	}
	return err
}

func (b *Builder) gazetteer() (_ *gazetteer, err error) {
	if b.base == nil {
		b.base, err = newGazetteer(&b.given)
	}
	return b.base, err
}

// Build returns the snapshot for Open. It fails if no row is usable.
func (b *Builder) Build() ([]byte, Report, error) {
	data, report, err := b.compile()
	if err == nil && report.Rows == 0 {
		return nil, report, errors.New("the library has no usable row: each needs an id, and an address or some of its fields")
	}
	return data, report, err
}

// BuildDivisions returns a snapshot of the divisions alone, for parsing and
// completing addresses with no library.
func (b *Builder) BuildDivisions() ([]byte, error) {
	data, _, err := (&Builder{given: b.given}).compile()
	return data, err
}

func (b *Builder) checkSize() error {
	if size := max(len(b.rows), len(b.shared)); size >= math.MaxUint32 {
		return fmt.Errorf("the library holds %d MB of text, and the limit is 4,096; leave out columns that you do not carry, or split it by region", size>>20)
	}
	return nil
}

func (b *Builder) report(kind ProblemKind, line int, id, detail string) {
	b.problems = append(b.problems, Problem{Kind: kind, Line: line, ID: strings.Clone(id), Detail: detail})
}

// splitNames splits a cell of aliases.
func splitNames(cell string) []string {
	return strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune("|,;、｜，；\n", r) })
}
