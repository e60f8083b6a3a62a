package linker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/org"
	"github.com/guiyi/guiyi/rows"
)

// Config says what the input rows look like and what to link in them.
type Config struct {
	// Input names the columns of every batch that Link will be given.
	Input []string
	// Addresses are the addresses in each row. Their result columns follow
	// one another in this order.
	Addresses []Address
	// Orgs are the organisations in each row. Their result columns come next.
	Orgs []Org
	// Identity, if set, has its result columns last.
	Identity *Identity
}

// Address describes one address in each row.
type Address struct {
	// Columns names the input column that holds the address, or several to be
	// joined in this order. Empty parts are left out, also those written as NULL, - or 0.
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
	// Rules, if they have a File, stand before and after linking, and add [RuleColumn].
	Rules Rules
}

// Column is a result column.
type Column struct {
	Name string
	// Numeric is true if the cells are decimal numbers rather than text.
	Numeric bool
	// Whole is true if they also have no fraction.
	Whole bool
}

// Linker links batches of rows. It is safe for concurrent use.
type Linker struct {
	inputWidth  int
	sections    []section // the addresses, then the organisations
	orgs        []*orgLinker
	linkedWidth int // how many of columns are the sections'
	identity    *identityLinker
	columns     []Column
}

// section is an Address or an Org.
type section interface {
	// link resets results and fills it. Only a section that extracts adds to origins.
	link(ctx context.Context, input, results *rows.Batch, tally *Tally, origins *[]int) error
}

// These are the limits of Org.Extract.
var (
	ErrTwoExtracts       = errors.New("mentions can be extracted from only one column at a time")
	ErrExtractedIdentity = errors.New("extracted mentions are not rows of people: extract in one job, and merge its output in another")
)

// RulesError is a fault in the Rules of one section.
type RulesError struct {
	// Section counts Config.Addresses from 0, and goes on through Config.Orgs.
	Section int
	Err     error
}

func (e *RulesError) Error() string { return e.Err.Error() }
func (e *RulesError) Unwrap() error { return e.Err }

// New checks the configuration and returns its Linker.
func New(config Config) (*Linker, error) {
	if len(config.Addresses)+len(config.Orgs) == 0 && config.Identity == nil {
		return nil, errors.New("nothing to link: no address, no organisation and no identity is configured")
	}
	l := &Linker{inputWidth: len(config.Input)}
	for _, spec := range config.Addresses {
		if err := l.addAddress(spec, config.Input); err != nil {
			return nil, err
		}
	}
	for _, spec := range config.Orgs {
		if err := l.addOrg(spec, config.Input); err != nil {
			return nil, err
		}
	}
	l.linkedWidth = len(l.columns)
	if err := checkDistinct(config.Input, l.columns); err != nil {
		return nil, err
	}
	if config.Identity != nil {
		if err := l.addIdentity(config.Identity, config.Input); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *Linker) addAddress(spec Address, input []string) error {
	a, err := newAddressLinker(len(l.sections), spec, input)
	if err != nil {
		return err
	}
	if l.columns = append(l.columns, a.columns...); spec.Rules.File == nil {
		l.sections = append(l.sections, a)
		return nil
	}
	ruled, err := newRuledAddress(a, spec.Rules, input)
	if err != nil {
		return &RulesError{len(l.sections), err}
	}
	l.sections, l.columns = append(l.sections, ruled), append(l.columns, RuleColumn(spec.Prefix))
	return nil
}

func (l *Linker) addOrg(spec Org, input []string) error {
	if spec.Extract && l.Extracts() {
		return ErrTwoExtracts
	}
	o, err := newOrgLinker(len(l.orgs), spec, input)
	if err != nil {
		return err
	}
	if o.waterfall, err = spec.Rules.waterfall(org.DefaultRules, spec.Index.Builtins(spec.Options), spec.Index, input); err != nil {
		return &RulesError{len(l.sections), err}
	}
	l.sections, l.orgs, l.columns = append(l.sections, o), append(l.orgs, o), append(l.columns, o.columns...)
	return nil
}

func (l *Linker) addIdentity(spec *Identity, input []string) (err error) {
	if l.Extracts() {
		return ErrExtractedIdentity
	}
	if l.identity, err = newIdentityLinker(spec, columnNames(input, l.columns), len(input)); err != nil {
		return err
	}
	l.columns = append(l.columns, l.identity.columns...)
	// Without a Graph, it is the caller that adds the IDs.
	withIDs := slices.Concat(l.columns, IDColumns(spec.Prefix))
	if spec.Graph != nil {
		l.columns = withIDs
	}
	return checkDistinct(input, withIDs)
}

// checkDistinct ignores case, as Hive, Spark and spreadsheets do.
func checkDistinct(input []string, results []Column) error {
	inputs, earlier := make(map[string]string, len(input)), make(map[string]bool, len(results))
	for _, name := range input {
		inputs[strings.ToLower(strings.TrimSpace(name))] = name
	}
	for _, result := range results {
		folded := strings.ToLower(result.Name)
		if clash, ok := inputs[folded]; ok {
			return fmt.Errorf("input column %q is named like a result column: set a prefix for the results, such as new_", clash)
		}
		if earlier[folded] {
			return fmt.Errorf("two result columns would be named %q: give each address and organisation its own prefix, and carry each name once", result.Name)
		}
		earlier[folded] = true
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
// input does not have the columns of Config.Input, or where LinkContext would
// fail, which takes a user's rule, a Cleaner or Org.Extract.
func (l *Linker) Link(input, results *rows.Batch) []Counts {
	cleaned := borrowBatch()
	defer idleBatches.Put(cleaned)
	return l.Clean(input, results, cleaned).Addresses
}

// Clean is Link for a caller that goes on to merge identities. If there is
// a Config.Identity, it also resets cleaned and fills it for [identity.Load.Add].
func (l *Linker) Clean(input, results, cleaned *rows.Batch) Tally {
	tally, err := l.rowForRow(context.Background(), input, results, cleaned)
	if err != nil {
		panic(fmt.Errorf("linker: use LinkContext or Process where linking can fail: %w", err))
	}
	return tally
}

// LinkContext is Link for a Linker with users' rules or Cleaners, which can
// fail: the error then wraps a [rule.Error], and results is of no use. A Linker
// that extracts needs Process instead.
func (l *Linker) LinkContext(ctx context.Context, input, results *rows.Batch) (Tally, error) {
	cleaned := borrowBatch()
	defer idleBatches.Put(cleaned)
	return l.rowForRow(ctx, input, results, cleaned)
}

func (l *Linker) rowForRow(ctx context.Context, input, results, cleaned *rows.Batch) (Tally, error) {
	if l.Extracts() {
		return Tally{}, errors.New("extract gives a row for each mention, and here each row can have only one result")
	}
	return l.process(ctx, input, results, cleaned, new([]int))
}

// Extracts reports whether a row may have several rows of results.
func (l *Linker) Extracts() bool {
	return slices.ContainsFunc(l.orgs, func(o *orgLinker) bool { return o.extract })
}

// Process is LinkContext for any Linker, and also gives what merging identities needs.
func (l *Linker) Process(ctx context.Context, input *rows.Batch, out *Output) (Tally, error) {
	out.Origins = out.Origins[:0]
	return l.process(ctx, input, &out.Results, &out.Cleaned, &out.Origins)
}

func (l *Linker) process(ctx context.Context, input, results, cleaned *rows.Batch, origins *[]int) (_ Tally, err error) {
	if input.Width() != l.inputWidth {
		panic(fmt.Sprintf("linker: a batch has %d columns, but Config.Input named %d", input.Width(), l.inputWidth))
	}
	linked := results
	if l.linkedWidth < len(l.columns) {
		linked = borrowBatch()
		defer idleBatches.Put(linked)
	}
	tally := NewTally(len(l.sections)-len(l.orgs), len(l.orgs))
	if err := l.linkSections(ctx, input, linked, &tally, origins); err != nil {
		return Tally{}, err
	}
	tally.Rows, tally.Repeats = int64(input.Len()), int64(max(0, len(*origins)-input.Len()))
	if l.identity != nil {
		if tally.Identity, err = l.identity.clean(ctx, input, linked, cleaned); err != nil {
			return Tally{}, err
		}
	}
	if linked != results {
		results.Reset(len(l.columns))
		l.identity.appendResults(linked, cleaned, results, &tally.Identity)
	}
	return tally, nil
}

var idleBatches = sync.Pool{New: func() any { return new(rows.Batch) }}

func borrowBatch() *rows.Batch { return idleBatches.Get().(*rows.Batch) }

func (l *Linker) linkSections(ctx context.Context, input, results *rows.Batch, tally *Tally, origins *[]int) error {
	if len(l.sections) == 1 {
		return l.sections[0].link(ctx, input, results, tally, origins)
	}
	parts := make([]*rows.Batch, len(l.sections))
	for i, s := range l.sections {
		parts[i] = borrowBatch()
		defer idleBatches.Put(parts[i])
		if err := s.link(ctx, input, parts[i], tally, origins); err != nil {
			return err
		}
	}
	results.Reset(l.linkedWidth)
	join(results, parts, input.Len(), *origins)
	return nil
}
