package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// tryMerge merges as a run would, and keeps nothing.
func (r *Runner) tryMerge(ctx context.Context, job *Job, t *task, summary *Summary) error {
	reports, err := job.createReports(ctx)
	if reports.abort(); err != nil {
		return err
	}
	graph := identity.New()
	if job.Identity.Store != "" {
		switch t.store, err = store.Read(ctx, job.Identity.Store); {
		case err == nil:
			graph = t.store.Graph
		case !errors.Is(err, store.ErrNoStore):
			return err
		}
	}
	result, err := r.merge(ctx, job, "", &inputPasses{Runner: r, task: t, summary: summary}, graph, summary)
	if err == nil {
		summary.merge = describeMerge(job, result, true)
	}
	return err
}

// merge makes the first pass, and refuses a result that is surely a mistake.
func (r *Runner) merge(ctx context.Context, job *Job, run string, all passes, graph *identity.Graph, summary *Summary) (*identity.Result, error) {
	result, err := mergeInto(ctx, graph, job, run, all)
	if err := cmp.Or(summary.checkTimes(), err); err != nil {
		return nil, err
	}
	lost := int64(result.Report.Removed + result.Report.Updated)
	if summary.Rows == summary.Identity.Bare && lost > 0 && job.Identity.mode() == modeReplace && !r.AllowEmpty {
		return nil, emptyError(fmt.Sprintf("%s has no row with a valid identifier, and would replace the %s that %s has in the store", job.Input, rowCount(lost), job.Name))
	}
	return result, nil
}

// emptyError is an input that would empty a job's part of a store.
type emptyError string

func (e emptyError) Error() string { return string(e) + ": check the input, or add --allow-empty" }

// mergeInto leaves the graph as it is. A load that names its run can be rolled back.
func mergeInto(ctx context.Context, graph *identity.Graph, job *Job, run string, all passes) (*identity.Result, error) {
	spec, err := job.identity()
	if err != nil {
		return nil, UsageError{err}
	}
	loaded := identity.Job{
		Name: job.Name, Origin: job.origin, Config: spec.Config(),
		Append: job.Identity.mode() == modeAppend, Unstored: job.Identity.Store == "",
	}
	if !loaded.Unstored {
		loaded.Run = run
	}
	load, err := graph.Begin(loaded)
	if err != nil {
		return nil, UsageError{err}
	}
	if err := cmp.Or(all.clean(ctx, load), ctx.Err()); err != nil {
		return nil, err
	}
	result, err := load.Merge()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", job.Input, err)
	}
	return result, nil
}

// writeLinked writes rows that have their results, adding their IDs unless result is nil.
func (r *Runner) writeLinked(ctx context.Context, read func(*spooled) error, result *identity.Result, to rowSink) error {
	idColumns := len(linker.IDColumns(""))
	p := pipeline[spooled]{read: read, write: to.Write, newStep: func(earlyWriter) step[spooled] {
		var results rows.Batch
		return func(dst []byte, batch *spooled) ([]byte, error) {
			if result == nil {
				return to.Encode(dst, &batch.input, &batch.results), nil
			}
			results.Reset(batch.results.Width() + idColumns)
			for row := range batch.Len() {
				if batch.results.Width() > 0 {
					results.AppendRow(&batch.results, row)
				}
				result.AppendIDs(&results, batch.first+row)
			}
			return to.Encode(dst, &batch.input, &results), nil
		}
	}}
	return p.run(ctx, r.threads())
}
