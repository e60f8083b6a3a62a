package linker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/internal/cell"
	"github.com/guiyi/guiyi/rows"
	"github.com/guiyi/guiyi/rule"
)

// addressLinker writes the result columns of one Address.
type addressLinker struct {
	number  int // in Config.Addresses
	index   *address.Index
	options address.Options
	parts   []int // positions in an input row
	carry   []int // positions in address.Result.Extra
	columns []Column
	idle    sync.Pool // of *scratch
}

// scratch is what one goroutine needs to link one Address.
type scratch struct {
	matcher *address.Matcher
	texts   []string
	joined  []byte
	// These serve an Address with rules.
	items    rule.Batch
	outcomes []outcome
}

func newAddressLinker(number int, spec Address, input []string) (_ *addressLinker, err error) {
	if spec.Index == nil || len(spec.Columns) == 0 {
		return nil, errors.New("an address needs an index and at least one column")
	}
	a := &addressLinker{number: number, index: spec.Index, options: spec.Options, columns: AddressColumns(spec.Prefix, spec.Carry)}
	for _, name := range spec.Columns {
		part, err := rows.FindColumn(input, name)
		if err != nil {
			return nil, err
		}
		a.parts = append(a.parts, part)
	}
	if a.carry, err = findCarried("library", spec.Index.ExtraColumns(), spec.Carry); err != nil {
		return nil, err
	}
	matcher, err := spec.Index.NewMatcher(spec.Options)
	if err != nil {
		return nil, err
	}
	a.idle.Put(&scratch{matcher: matcher})
	return a, nil
}

// findCarried returns the positions of the names among the extra columns of a library or a registry.
func findCarried(source string, extra, names []string) (positions []int, _ error) {
	for _, name := range names {
		if len(extra) == 0 {
			return nil, fmt.Errorf("cannot carry %q: the %s has no columns beyond the standard ones", name, source)
		}
		position, err := rows.FindColumn(extra, name)
		if err != nil {
			return nil, fmt.Errorf("cannot carry from the %s's extra columns: %w", source, err)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

// AddressColumns returns the result columns of an Address with this Prefix and Carry.
func AddressColumns(prefix string, carry []string) []Column {
	names := []string{"std_id", "std_address"}
	for level := address.Province; level <= address.Room; level++ {
		names = append(names, "std_"+level.String())
	}
	names = append(names, "address_rest", "division_code", "place_id", "address_level", "link_level", "link_status")
	var columns []Column
	for _, name := range names {
		columns = append(columns, Column{Name: prefix + name})
	}
	columns = append(columns, Column{Name: prefix + "link_score", Numeric: true})
	for _, name := range carry {
		columns = append(columns, Column{Name: prefix + name})
	}
	return columns
}

func (a *addressLinker) borrow() *scratch {
	if s, ok := a.idle.Get().(*scratch); ok {
		return s
	}
	matcher, err := a.index.NewMatcher(a.options)
	if err != nil {
		panic(err) // newAddressLinker made one from the same index and options
	}
	return &scratch{matcher: matcher}
}

// feed gives the matcher each row's address, or the empty string where it is NULL.
func (a *addressLinker) feed(s *scratch, input *rows.Batch) {
	s.texts, s.joined = s.texts[:0], s.joined[:0]
	for row := range input.Len() {
		text := input.Cell(row, a.parts[0])
		if len(a.parts) > 1 {
			// If joined moves as it grows, earlier texts keep its old memory.
			start := len(s.joined)
			for _, column := range a.parts {
				s.joined = appendPart(s.joined, start, cell.Part(input.Cell(row, column)))
			}
			text = unsafe.String(unsafe.SliceData(s.joined[start:]), len(s.joined)-start)
		}
		s.texts = append(s.texts, text)
	}
	s.matcher.Feed(s.texts)
}

func (a *addressLinker) link(_ context.Context, input, results *rows.Batch, tally *Tally, _ *[]int) error {
	s, counts := a.borrow(), &tally.Addresses[a.number]
	defer a.idle.Put(s)
	results.Reset(len(a.columns))
	a.feed(s, input)
	for row := range input.Len() {
		if result := s.matcher.Next(); !a.appendRow(results, result, input, row) {
			counts.Null++
		} else {
			counts.ByStatus[result.Status]++
			counts.ByLevel[result.LinkLevel]++
		}
	}
	return nil
}

// appendRow appends a row's results, and reports whether its address is other than NULL.
func (a *addressLinker) appendRow(results *rows.Batch, result *address.Result, input *rows.Batch, row int) bool {
	if result.Status == address.Invalid && !slices.ContainsFunc(a.parts, func(column int) bool { return !input.IsNull(row, column) }) {
		appendNulls(results, len(a.columns))
		return false
	}
	a.appendResult(results, result)
	return true
}

// appendPart keeps numbers apart: building 3 and room 501 are not room 3501.
func appendPart(joined []byte, start int, part string) []byte {
	if first, _ := utf8.DecodeRuneInString(part); isNumbering(first) {
		if last, _ := utf8.DecodeLastRune(joined[start:]); isNumbering(last) {
			joined = append(joined, ' ')
		}
	}
	return append(joined, part...)
}

func isNumbering(r rune) bool {
	switch r {
	case '一', '二', '三', '四', '五', '六', '七', '八', '九', '十':
		return true
	}
	isHan := '一' <= r && r <= '鿿' // which spares most characters two searches
	return !isHan && (unicode.IsDigit(r) || unicode.Is(unicode.Latin, r))
}

func (a *addressLinker) appendResult(results *rows.Batch, result *address.Result) {
	score := formatScore(result.Score)
	results.AppendValues(result.ID, result.Address)
	results.AppendValues(result.Fields[address.Province:]...)
	results.AppendValues(result.Rest, result.DivisionCode, result.PlaceID,
		result.AddressLevel.String(), result.LinkLevel.String(), result.Status.String())
	results.AppendBytes(score[:])
	for _, position := range a.carry {
		if len(result.Extra) == 0 {
			results.AppendNull()
		} else {
			results.AppendValues(result.Extra[position])
		}
	}
}

// formatScore rounds a score from 0 to 1 to two decimals, far more cheaply
// than strconv, which has to handle every float.
func formatScore(score float64) [4]byte {
	hundredths := byte(score*100 + 0.5)
	return [4]byte{'0' + hundredths/100, '.', '0' + hundredths/10%10, '0' + hundredths%10}
}
