// Package linker turns a batch of input rows into their result columns.
//
// Every way of running guiyi hands its rows to a [Linker], so the same row
// always gets the same answer. A Linker opens no file and no socket: give it
// indexes from [address.Open] and batches from anywhere.
package linker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/rows"
)

// Config says what the input rows look like and what to link in them.
type Config struct {
	// Input names the columns of every batch that Link will be given.
	Input []string
	// Addresses are the addresses in each row. Their result columns follow
	// one another in this order.
	Addresses []Address
}

// Address describes one address in each row.
type Address struct {
	// Columns names the input column that holds the address, or several to be
	// joined in this order. NULL and empty parts are left out.
	Columns []string
	// Index is the library to link to, or the divisions alone.
	Index *address.Index
	// Options are the region and the lowest score to accept. Most callers
	// want a MinScore of [address.DefaultMinScore].
	Options address.Options
	// Prefix goes before the name of each result column. Two addresses in one
	// row need different prefixes.
	Prefix string
	// Carry names more of the library's columns, to follow link_score.
	Carry []string
}

// Column is a result column.
type Column struct {
	Name string
	// Numeric is true if the cells are decimal numbers rather than text.
	Numeric bool
}

// Linker links batches of rows. It is safe for concurrent use.
type Linker struct {
	inputWidth int
	addresses  []*addressLinker
	columns    []Column
}

// New checks the configuration and returns its Linker.
func New(config Config) (*Linker, error) {
	if len(config.Addresses) == 0 {
		return nil, errors.New("nothing to link: no address is configured")
	}
	l := &Linker{inputWidth: len(config.Input)}
	for _, spec := range config.Addresses {
		a, err := newAddressLinker(spec, config.Input)
		if err != nil {
			return nil, err
		}
		l.addresses = append(l.addresses, a)
		l.columns = append(l.columns, a.columns...)
	}
	if err := checkDistinct(config.Input, l.columns); err != nil {
		return nil, err
	}
	return l, nil
}

// checkDistinct ignores case, as Hive, Spark and spreadsheets do.
func checkDistinct(input []string, results []Column) error {
	for i, result := range results {
		same := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), result.Name) }
		if clash := slices.IndexFunc(input, same); clash >= 0 {
			return fmt.Errorf("input column %q is named like a result column: set a prefix for the results, such as new_", input[clash])
		}
		if slices.ContainsFunc(results[:i], func(earlier Column) bool { return same(earlier.Name) }) {
			return fmt.Errorf("two result columns would be named %q: give each address its own prefix, and carry each name once", result.Name)
		}
	}
	return nil
}

// Columns returns the result columns, in the order in which Link fills them.
func (l *Linker) Columns() []Column { return slices.Clone(l.columns) }

// Link resets results and fills it with one row for each row of input. An
// empty result is NULL, and a NULL address has only NULL results. Once results
// has grown to size, Link allocates nothing for a row.
//
// It returns the batch's counts for each of Config.Addresses. It panics if
// input does not have the columns of Config.Input.
func (l *Linker) Link(input, results *rows.Batch) []Counts {
	if input.Width() != l.inputWidth {
		panic(fmt.Sprintf("linker: a batch has %d columns, but Config.Input named %d", input.Width(), l.inputWidth))
	}
	results.Reset(len(l.columns))
	counts := make([]Counts, len(l.addresses))
	scratches := make([]*scratch, len(l.addresses))
	for i, a := range l.addresses {
		scratches[i] = a.borrow()
		a.feed(scratches[i], input)
	}
	for row := range input.Len() {
		for i, a := range l.addresses {
			a.link(scratches[i], input, row, results, &counts[i])
		}
	}
	for i, a := range l.addresses {
		a.idle.Put(scratches[i])
	}
	return counts
}
