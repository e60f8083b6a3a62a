package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/postgres"
	"github.com/guiyi/guiyi/internal/publish"
)

// Staged is a run whose shards are all done.
type Staged struct {
	Job    *Job
	Plan   Plan
	Shards int
	// Shard returns a [Shard]'s data, and Results what [Stage.Process] made of
	// it. A [Job.Direct] job needs neither.
	Shard, Results func(ctx context.Context, number int) ([]byte, error)
	// Fence, if not nil, is called before the first step that cannot be
	// taken back. If it fails, nothing is published or restored.
	Fence func(context.Context) error
}

// Finishing is a run to publish.
type Finishing struct {
	Staged
	// Counts is the sum over all shards.
	Counts Counts
	// Force overrules the guard. Set it too once Fence has succeeded, since the
	// store may by then be ahead of the output.
	Force bool
	// Before is the last run that was published to a file output, or nil. A
	// Postgres output keeps its own record.
	Before *Outcome
}

// Outcome is what a run came to. It can be kept as JSON.
type Outcome struct {
	// Summary is for a person, and holds no personal ID.
	Summary string         `json:"summary"`
	Report  publish.Report `json:"report"`
}

// Held returns the guard's reasons, if the run was not published.
func (o Outcome) Held() []string { return o.Report.Held }

func (o Outcome) String() string { return o.Summary + o.Report.String() }

// LostShards lists shards that were done, and whose rows the output's database no longer has.
type LostShards []int

func (l LostShards) Error() string {
	return fmt.Sprintf("the output's database has lost the rows of %d shards", len(l))
}

// Finish merges a run's identities and publishes its output, unless the guard
// holds it. After a failure, or a success that went unheard, call it again:
// that ends the sessions of any earlier call for the run. It is safe for concurrent use on different runs.
func (r *Runner) Finish(ctx context.Context, f Finishing) (Outcome, error) {
	config, err := f.Plan.config(f.Job)
	if err != nil {
		return Outcome{}, UsageError{err}
	}
	// With no shard, nothing has named the links and their libraries.
	counts := Counts{Tally: newSummary(config).Tally}
	counts.Figures.Add(publish.NewCounter(f.Job.publishing(f.Plan).Links, nil).Figures())
	counts.Add(f.Counts)
	misses := publish.Figures{Rows: counts.Tally.Rows, Links: slices.Clone(counts.Figures.Links)}
	counts.Figures.Trim()
	f.Counts = counts
	summary := Summary{Tally: counts.Tally, config: config, looksUp: f.Plan.Graph != ""}
	if err := summary.checkTimes(); err != nil {
		return Outcome{}, UsageError{err}
	}
	if f.Job.Direct() {
		err = withOutput(ctx, f.Job, func(conn *pgx.Conn) (err error) {
			summary.report, err = f.publishLoaded(ctx, conn)
			return err
		})
	} else {
		err = r.finishShards(ctx, f, &summary)
	}
	if err == nil {
		r.recordMisses(ctx, f.Job, misses)
	}
	return Outcome{Summary: summary.counts(), Report: summary.report}, postgres.Explain(err)
}

func withOutput(ctx context.Context, job *Job, work func(*pgx.Conn) error) error {
	conn, err := postgres.Connect(ctx, job.Output.Location)
	if err == nil {
		err = work(conn)
		_ = postgres.Close(conn) // work has committed what it meant to
	}
	if err != nil {
		return fmt.Errorf("%s: %w", job.Output, postgres.Explain(err))
	}
	return nil
}

// publishLoaded publishes the rows that workers have loaded. Sealing commits
// first, so that a held run keeps its indexes and its table of changes.
func (f Finishing) publishLoaded(ctx context.Context, conn *pgx.Conn) (report publish.Report, err error) {
	staging, published := f.Plan.Staging, false
	step := func(work func(pgx.Tx) error) error {
		tx, err := takeOverOutput(ctx, conn, f.Plan.Run)
		if err != nil {
			return err
		}
		return inTurn(func() error { return work(tx) }, func() error { return tx.Commit(ctx) })
	}
	err = step(func(tx pgx.Tx) (err error) {
		if published, err = staging.Published(ctx, tx); published || err != nil {
			return err
		}
		if err = f.checkLoaded(ctx, tx); err == nil {
			report, err = staging.Seal(ctx, tx, f.Shards)
		}
		return err
	})
	if err != nil || len(report.Held) > 0 && !f.Force {
		return report, err
	}
	if f.Fence != nil && !published {
		if err := f.Fence(ctx); err != nil {
			return report, err
		}
	}
	err = step(func(tx pgx.Tx) (err error) {
		report, err = staging.Publish(ctx, tx)
		return err
	})
	report.Held = nil
	return report, err
}

func (f Finishing) checkLoaded(ctx context.Context, tx pgx.Tx) error {
	loaded, err := f.Plan.Staging.Loaded(ctx, tx)
	var lost LostShards
	for number := range f.Shards {
		if !slices.Contains(loaded, number) {
			lost = append(lost, number)
		}
	}
	if err == nil && lost != nil {
		return lost
	}
	return err
}

// finishShards writes the output from the shards and their results. It asks
// the guard first, which spares a held run its merge.
func (r *Runner) finishShards(ctx context.Context, f Finishing, summary *Summary) error {
	if err := f.Job.discardDrafts(); err != nil {
		return err
	}
	rows := &shardPasses{Runner: r, run: f.Staged, counts: f.Counts}
	c := conclusion{Runner: new(*r), job: f.Job, run: f.Plan.Run, rows: rows, summary: summary, force: f.Force, fence: f.Fence}
	c.AllowEmpty = c.AllowEmpty || f.Force
	if f.Plan.Staging == nil {
		out := fileOutput{guard: f.Job.Guard.Limits()}
		if f.Before != nil {
			out.before = &f.Before.Report.Figures
		}
		report, err := out.seal(ctx, f.Counts.Figures)
		if summary.report = report; err != nil || len(report.Held) > 0 && !f.Force {
			return err
		}
		if out.Writer, err = f.Job.create(ctx, f.Job.Output, f.Plan.Output); err != nil {
			return err
		}
		c.output = out
	} else {
		out, err := beginStaged(ctx, f.Staged)
		if err != nil {
			return err
		}
		c.output = out
		if settled, err := f.settle(ctx, out, &c); settled || err != nil {
			out.Abort()
			return err
		}
	}
	defer c.output.Abort()
	err := c.conclude(ctx)
	if empty, ok := errors.AsType[emptyError](err); ok {
		summary.report, err = publish.Report{Figures: f.Counts.Figures, Held: []string{string(empty)}}, nil
	}
	return err
}

// settle reports whether the run is published already, or held.
func (f Finishing) settle(ctx context.Context, out *stagedOutput, c *conclusion) (bool, error) {
	switch published, err := out.staging.Published(ctx, out.tx()); {
	case err != nil:
		return false, err
	case published:
		return true, c.end(ctx)
	case f.Force:
		return false, nil
	}
	reasons, err := out.staging.Check(ctx, out.tx(), f.Counts.Figures)
	c.summary.report = publish.Report{Figures: f.Counts.Figures, Held: reasons}
	return len(reasons) > 0, err
}

// Discard drops what a run has staged and not published. It may be repeated.
func Discard(ctx context.Context, job *Job, plan Plan) error {
	if plan.Staging == nil {
		return nil
	}
	return withOutput(ctx, job, func(conn *pgx.Conn) error { return plan.Staging.Discard(ctx, conn) })
}
