package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/internal/publish"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// restoration is an earlier output on its way back.
type restoration interface {
	// tx is the transaction that commit ends, or nil for a file.
	tx() pgx.Tx
	// prepare gets the rows ready, with the IDs that they have in graph, which is
	// nil for a job with no store. Stale says that those may have changed.
	prepare(ctx context.Context, graph *identity.Graph, stale bool) error
	commit(ctx context.Context) error
	Abort()
}

// Rollback undoes a published run, in the store and in the output together.
// Decisions and other jobs' rows stay, and the restored rows get the IDs that
// they have under those. Previous is the run that it replaced, or nil: a file is
// written again from its shards. After a failure, call it again. A refusal is a
// [UsageError], and changes nothing.
func (r *Runner) Rollback(ctx context.Context, run Staged, previous *Staged) error {
	err := r.rollback(ctx, run, previous)
	if _, refused := errors.AsType[publish.Refusal](err); refused || errors.Is(err, publish.ErrNoPrevious) || errors.Is(err, identity.ErrCannotUndo) {
		return UsageError{err}
	}
	return err
}

func (r *Runner) rollback(ctx context.Context, run Staged, previous *Staged) (err error) {
	var back restoration
	switch {
	case run.Plan.Staging != nil:
		out, err := beginStaged(ctx, run)
		if err != nil {
			return err
		}
		back = &tableRestoration{Runner: r, stagedOutput: out, run: run, previous: previous}
	case previous == nil:
		return usagef("%s cannot be written again, since no earlier run of it is kept", run.Job.Output)
	default:
		if err := run.Job.discardDrafts(); err != nil {
			return err
		}
		output, err := previous.Job.create(ctx, run.Job.Output, previous.Plan.Output)
		if err != nil {
			return err
		}
		back = fileRestoration{fileOutput{Writer: output}, &shardPasses{Runner: r, run: *previous}, run.Job}
	}
	defer back.Abort()
	if run.Fence != nil {
		if err := run.Fence(ctx); err != nil {
			return err
		}
	}
	if !run.Job.stores() {
		return inTurn(func() error { return back.prepare(ctx, nil, false) }, func() error { return back.commit(ctx) })
	}

	writer, err := r.beginStore(ctx, run.Job.Identity.Store, run.Plan.Run, back.tx())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, writer.close()) }()
	switch result, undoErr := writer.Graph.Rollback(run.Job.Name, run.Plan.Run); {
	case errors.Is(undoErr, identity.ErrUndone): // an earlier attempt got as far as the store
		err = back.prepare(ctx, writer.Graph, true)
	case undoErr != nil:
		err = undoErr
	default:
		if err = back.prepare(ctx, result.Graph(), result.Report.Diverged); err == nil {
			err = writer.CommitRollback(ctx, result)
		}
	}
	if err == nil {
		err = writer.end(ctx)
	}
	if err != nil {
		return err
	}
	return back.commit(ctx)
}

// stores reports whether a run changes a store.
func (j *Job) stores() bool { return j.merges() && j.Identity.Store != "" }

// sharesRows reports whether two jobs renew the same rows of one store.
func (j *Job) sharesRows(other *Job) bool {
	return j.stores() && other.stores() && j.Name == other.Name && j.Identity.Store == other.Identity.Store
}

// fileRestoration writes the previous run again.
type fileRestoration struct {
	fileOutput
	rows   *shardPasses
	undone *Job
}

func (f fileRestoration) prepare(ctx context.Context, graph *identity.Graph, _ bool) (err error) {
	var result *identity.Result
	switch job := f.rows.run.Job; {
	case job.stores() && !job.sharesRows(f.undone):
		return usagef("the earlier run had another name or store, so its IDs cannot be restored: run that job again instead")
	case job.stores():
		result, err = mergeInto(ctx, graph, job, "", f.rows)
	case job.merges():
		result, err = mergeInto(ctx, identity.New(), job, "", f.rows)
	}
	if err != nil {
		return err
	}
	return f.fill(ctx, func(to rowSink) error { return f.rows.write(ctx, result, to) }, nil)
}

func (f fileRestoration) commit(context.Context) error { return f.Commit() }

// tableRestoration puts back the rows that Postgres has kept.
type tableRestoration struct {
	*Runner
	*stagedOutput
	run      Staged
	previous *Staged
	instead  *publish.Staging // the same rows with today's IDs
}

func (t *tableRestoration) prepare(ctx context.Context, graph *identity.Graph, stale bool) error {
	kept, err := t.staging.Previous(ctx, t.tx())
	if errors.Is(err, publish.ErrNoPrevious) {
		// This succeeds only as a repeat, and otherwise refuses before the store is touched.
		return t.staging.Rollback(ctx, t.tx(), nil)
	}
	if err != nil || !stale {
		return err
	}
	job := t.run.Job
	if t.previous != nil && t.previous.Job.sharesRows(job) {
		job = t.previous.Job
	}
	database, _, _ := strings.Cut(t.run.Job.Output.Location, "#")
	input, err := table.Open(ctx, table.Spec{Location: database + "#" + kept.Sanitize()})
	if err != nil {
		return err
	}
	defer input.Close()
	if err := t.renumber(ctx, job, input, graph); err != nil {
		return fmt.Errorf("bringing the IDs of the earlier rows up to date: %w", err)
	}
	return nil
}

// renumber stages the rows with the IDs that they have in graph.
func (t *tableRestoration) renumber(ctx context.Context, job *Job, input table.Reader, graph *identity.Graph) error {
	spec, err := job.identity()
	if err != nil {
		return err
	}
	stripped := withoutColumns(input, linker.IDColumns(spec.Prefix))
	if len(stripped.kept) == len(input.Columns()) {
		return nil // they have no IDs
	}
	spec.CleanValues = false // the rows have them already
	rows := &inputPasses{Runner: t.Runner, task: &task{input: stripped}, summary: new(Summary)}
	rows.task.config = linker.Config{Input: table.ColumnNames(stripped.Columns()), Identity: spec}
	owner := t.apart()
	defer owner.Close()
	if rows.task.linker, err = owner.assemble(job, &rows.task.config, nil); err != nil {
		return err
	}
	if rows.kept, err = newSpool(); err != nil {
		return err
	}
	defer rows.kept.file.Close()
	result, err := mergeInto(ctx, graph, job, "", rows)
	if err != nil {
		return err
	}
	plan := publish.Plan{Run: strings.ToLower(rand.Text()), Key: job.publishing(rows.task.plan()).Key, Partition: t.staging.Partition}
	staged := stagedOutput{columns: rows.task.outputColumns(), transaction: t.tx()}
	if staged.staging, err = t.run.Job.stage(ctx, staged.columns, plan); err != nil {
		return err
	}
	if err := staged.fill(ctx, func(to rowSink) error { return rows.write(ctx, result, to) }, rows.figures); err != nil {
		return err
	}
	t.instead = staged.staging
	_, err = staged.seal(ctx, rows.figures())
	return err
}

func (t *tableRestoration) commit(ctx context.Context) error {
	if err := t.staging.Rollback(ctx, t.tx(), t.instead); err != nil {
		return err
	}
	return t.tx().Commit(ctx)
}

// narrowedReader leaves some of a table's columns out.
type narrowedReader struct {
	table.Reader
	kept []int
	wide rows.Batch
}

func withoutColumns(reader table.Reader, dropped []linker.Column) *narrowedReader {
	n := &narrowedReader{Reader: reader}
	for i, column := range reader.Columns() {
		if !slices.ContainsFunc(dropped, func(d linker.Column) bool { return d.Name == column.Name }) {
			n.kept = append(n.kept, i)
		}
	}
	return n
}

func (n *narrowedReader) Columns() (columns []table.Column) {
	all := n.Reader.Columns()
	for _, i := range n.kept {
		columns = append(columns, all[i])
	}
	return columns
}

func (n *narrowedReader) Read(batch *rows.Batch) error {
	err := n.Reader.Read(&n.wide)
	batch.Reset(len(n.kept))
	for row := range n.wide.Len() {
		for _, column := range n.kept {
			batch.AppendCell(&n.wide, row, column)
		}
	}
	return err
}
