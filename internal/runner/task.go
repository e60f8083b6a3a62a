package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/identity/store"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// task is a job whose input is open and whose libraries are loaded.
type task struct {
	input  table.Reader
	config linker.Config
	linker *linker.Linker
	rules  map[string]string // the text of each rule file
	store  *store.Snapshot   // open for a look-up
}

func (t *task) close() {
	// Nothing was written to either.
	_ = t.input.Close()
	if t.store != nil {
		_ = t.store.Close()
	}
}

// openInput looks for a header row that has one of the job's columns, or of those expected.
func (j *Job) openInput(ctx context.Context, input Table, expect []string) (table.Reader, *headerFinder, error) {
	if input.namesSnapshot() {
		return nil, nil, usagef("%s is a snapshot, not a table of addresses or names: give it to --library or --registry", input)
	}
	for _, a := range j.Addresses {
		if len(a.Columns) == 0 {
			expect = append(expect, inputHeader...)
		}
		expect = append(expect, a.Columns...)
	}
	for _, o := range j.Orgs {
		if named, usual := o.column(); named == "" {
			expect = append(expect, usual.header...)
		} else {
			expect = append(expect, named)
		}
	}
	return openTable(ctx, input, expect, j.identityColumns())
}

// prepare opens the job's input, and makes its linker. The caller closes the task.
func (r *Runner) prepare(ctx context.Context, job *Job, expect ...string) (_ *task, err error) {
	if err := job.validateLinking(); err != nil {
		return nil, UsageError{err}
	}
	if !job.Input.given() {
		return nil, usagef("the job has no input: name a table with the key input")
	}
	if err := job.refuseOverlaps(); err != nil {
		return nil, err
	}
	input, headers, err := job.openInput(ctx, job.Input, expect)
	if err != nil {
		return nil, err
	}
	t := &task{input: input}
	defer func() {
		if err != nil {
			t.close()
		}
	}()

	if _, err := rows.FindColumn(headers.names, job.Key); job.Key != "" && err != nil {
		return nil, usagef("%s: key: %w", job.Input, err)
	}
	var spec *linker.Identity
	if job.merges() {
		spec, err = job.identity()
	} else if job.Identity != nil {
		spec, t.store, err = job.lookUp(ctx, headers.names)
	}
	if err == nil {
		err = r.newLinker(ctx, job, t, spec, job.Input, headers.names)
	}
	return t, err
}

// newLinker gives a task its linker, for rows of the input that have these columns.
func (r *Runner) newLinker(ctx context.Context, job *Job, t *task, spec *linker.Identity, input Table, names []string) (err error) {
	// Columns and rules come first, so that a typing mistake does not wait for a library.
	t.config = linker.Config{Input: names, Identity: spec}
	for _, a := range job.Addresses {
		columns, fault := inputColumn{inputHeader, couldBeAddress}.find(a.Columns, input, names)
		t.config.Addresses, err = append(t.config.Addresses, a.configure(nil, columns)), cmp.Or(err, fault)
	}
	for _, o := range job.Orgs {
		column, fault := o.findColumn(input, names)
		t.config.Orgs, err = append(t.config.Orgs, o.configure(nil, column)), cmp.Or(err, fault)
	}
	if err != nil {
		return usagef("%s: %w", cmp.Or(input.String(), "the input"), err)
	}
	if t.rules, err = job.readRules(); err != nil {
		return err
	}
	rules, err := r.bindRules(job, t.rules)
	if err != nil {
		return err
	}
	for i, source := range job.libraries() {
		switch library, err := r.load(ctx, job, source); {
		case err != nil:
			return err
		case source.isRegistry:
			t.config.Orgs[i-len(job.Addresses)].Index = library.registry
		default:
			t.config.Addresses[i].Index = library.index
		}
	}
	t.linker, err = r.assemble(job, &t.config, rules)
	return err
}

// inputColumn is the column to link when none is named.
type inputColumn struct {
	header header
	// couldBeValue reports whether a lone header may really be the first row.
	couldBeValue func(string) bool
}

// find checks the columns that were named, or finds the default one.
func (c inputColumn) find(named []string, input Table, names []string) ([]string, error) {
	for _, name := range named {
		if _, err := rows.FindColumn(names, name); err != nil {
			return nil, err
		}
	}
	if len(named) > 0 {
		return named, nil
	}
	if len(names) == 1 {
		isFile := input.IsPath() || input.Location == standardStream
		if isFile && input.Names == nil && input.Rename == nil && c.couldBeValue(names[0]) {
			return nil, fmt.Errorf("the header %.100q could be the first %s. If there is no header, add --columns %[2]s; "+
				"if this is one, name it with --column (in a job file, the keys columns and column)", names[0], c.header[0])
		}
		return names, nil
	}
	headers := headerFinder{names: names}
	headers.loosenWithout(c.header)
	position := headers.required(c.header)
	if headers.err != nil {
		return nil, fmt.Errorf("%w. Name the one to link with --column, or with column in a job file", headers.err)
	}
	return []string{names[position]}, nil
}

func (a *Address) configure(index *address.Index, columns []string) linker.Address {
	return linker.Address{
		Columns: columns, Index: index, Prefix: a.Prefix, Carry: a.Carry,
		Options: address.Options{Region: a.Region, MinScore: a.minScore()},
	}
}

func (t *task) outputColumns() []table.Column {
	return outputColumns(t.input.Columns(), t.linker, t.config)
}

func outputColumns(input []table.Column, l *linker.Linker, config linker.Config) []table.Column {
	columns, results := slices.Clone(input), l.Columns()
	if spec := config.Identity; spec != nil && spec.Graph == nil {
		results = append(results, linker.IDColumns(spec.Prefix)...)
	}
	return append(columns, TypedColumns(results)...)
}

// TypedColumns returns the columns of a table that holds these results.
func TypedColumns(results []linker.Column) (columns []table.Column) {
	for _, result := range results {
		column := table.Column{Name: result.Name}
		if result.Whole {
			column.Type = table.Integer
		} else if result.Numeric {
			column.Type = table.Float
		}
		columns = append(columns, column)
	}
	return columns
}
