package fleet

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// change is a transaction that holds a job's row, with one of the job's runs
// as it stood when the lock was granted.
type change struct {
	pgx.Tx
	fleet *Fleet
	run   Run
}

func (f *Fleet) changeJob(ctx context.Context, job string, apply func(*change) error) error {
	return pgx.BeginFunc(ctx, f.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT FROM jobs WHERE name = $1 FOR NO KEY UPDATE", job); err != nil {
			return err
		}
		return apply(&change{Tx: tx, fleet: f, run: Run{Job: job}})
	})
}

func (f *Fleet) changeRun(ctx context.Context, id int64, apply func(*change) error) error {
	return f.changeKnownRun(ctx, Run{ID: id}, apply)
}

func (f *Fleet) changeKnownRun(ctx context.Context, known Run, apply func(*change) error) error {
	return pgx.BeginFunc(ctx, f.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT FROM jobs WHERE name = (SELECT job FROM runs WHERE id = $1) FOR NO KEY UPDATE", known.ID); err != nil {
			return err
		}
		run, err := readRun(ctx, tx, known)
		if err != nil {
			return err
		}
		return apply(&change{Tx: tx, fleet: f, run: run})
	})
}

// set assigns to the run's columns. Its parameters start at $2.
func (c *change) set(ctx context.Context, assignments string, args ...any) error {
	_, err := c.Exec(ctx, "UPDATE runs SET "+assignments+" WHERE id = $1", append([]any{c.run.ID}, args...)...)
	if err == nil {
		c.run, err = readRun(ctx, c, c.run)
	}
	return err
}

// enter moves the run to an active state, and queues these steps.
func (c *change) enter(ctx context.Context, state State, steps ...Step) error {
	err := c.set(ctx, "state = $2, reason = '', started_at = coalesce(started_at, now()), ended_at = NULL", state)
	for _, step := range steps {
		if err == nil {
			err = c.enqueue(ctx, Task{Step: step, Run: c.run.ID})
		}
	}
	return err
}

func (c *change) enqueue(ctx context.Context, task Task) error {
	options := &river.InsertOpts{Queue: string(task.Step.role()), MaxAttempts: riverAttempts}
	if task.Shard > 0 {
		options.Priority = 2 // so that a small job does not wait for all of a large one
	}
	_, err := c.fleet.queue.InsertTx(ctx, c.Tx, task, options)
	return err
}

// revoke takes these steps of the run from the queue, and from whoever is at them.
func (c *change) revoke(ctx context.Context, steps ...Step) error {
	_, err := c.Exec(ctx, "DELETE FROM river_job WHERE args @> jsonb_build_object('run', $1::bigint) AND args->>'step' = ANY($2)", c.run.ID, steps)
	return err
}

// settle ends the run, and lets the job's next one start.
func (c *change) settle(ctx context.Context, state State, reason string) error {
	if err := c.set(ctx, "state = $2, reason = $3, ended_at = now()", state, reason); err != nil {
		return err
	}
	if err := c.revoke(ctx, StepPlan, StepShard, StepFinish, StepRollback); err != nil {
		return err
	}
	return c.startNext(ctx)
}

// busy returns the numbers of the job's runs that have not settled.
func (c *change) busy(ctx context.Context) ([]int64, error) {
	return column[int64](ctx, c, "SELECT id FROM runs WHERE job = $1 AND (state = 'queued' OR state = ANY($2)) ORDER BY id", c.run.Job, active)
}

// startNext starts the job's oldest queued run, unless one is active. A run
// that has been started before goes on from what it kept.
func (c *change) startNext(ctx context.Context) error {
	runs, err := collect[Run](ctx, c, selectRuns+`WHERE job = $1 AND state = 'queued'
		AND NOT EXISTS (SELECT FROM runs WHERE job = $1 AND state = ANY($2)) ORDER BY id LIMIT 1`, c.run.Job, active)
	if err != nil || len(runs) == 0 {
		return err
	}
	next := &change{Tx: c.Tx, fleet: c.fleet, run: runs[0]}
	// A later run may have been published while this one waited.
	if err := next.refuseSuperseded(ctx); errors.Is(err, ErrRefused) {
		return next.settle(ctx, Cancelled, err.Error())
	} else if err != nil {
		return err
	}
	if !next.run.Frozen || next.run.Cleaned {
		return next.enter(ctx, Planning, StepPlan)
	}
	return next.resumeShards(ctx)
}

// resumeShards queues the shards of a frozen run that are not done.
func (c *change) resumeShards(ctx context.Context) error {
	missing, err := column[int](ctx, c, `UPDATE shards SET given_up = false, error = ''
		WHERE generation = $1 AND done_at IS NULL RETURNING number`, c.run.Generation)
	if err != nil {
		return err
	}
	for _, number := range missing {
		if err := c.enqueue(ctx, Task{Step: StepShard, Run: c.run.ID, Shard: number}); err != nil {
			return err
		}
	}
	if err := c.enter(ctx, Running); err != nil {
		return err
	}
	return c.reviewShards(ctx)
}

// hopelessShards is how many shards may fail before the others are not worth trying.
const hopelessShards = 10

// reviewShards finishes or fails a run once its shards have had their turn. One
// bad shard does not stop the others, so that a retry has little left to do.
func (c *change) reviewShards(ctx context.Context) error {
	if c.run.State != Running {
		return nil
	}
	if c.run.ShardsDone == c.run.Shards {
		return c.enter(ctx, Finishing, StepFinish)
	}
	causes, err := column[string](ctx, c, "SELECT format('shard %s: %s', number, error) FROM shards WHERE generation = $1 AND given_up ORDER BY number", c.run.Generation)
	if err != nil || len(causes) < min(hopelessShards, c.run.Shards-c.run.ShardsDone) {
		return err
	}
	return c.settle(ctx, Failed, fmt.Sprintf("%d of %d shards failed; %s", len(causes), c.run.Shards, causes[0]))
}

// laterRun selects the runs that replaced what the run r would, after r was submitted.
const laterRun = "SELECT id FROM runs later WHERE later.job = r.job AND later.target = r.target AND later.id > r.id AND later.state IN ('published', 'rolling_back')"

// refuseSuperseded keeps old rows from replacing newer ones.
func (c *change) refuseSuperseded(ctx context.Context) error {
	later, err := column[int64](ctx, c, "SELECT l.id FROM runs r, LATERAL ("+laterRun+") l WHERE r.id = $1 ORDER BY 1 DESC LIMIT 1", c.run.ID)
	if err == nil && len(later) > 0 {
		err = refusef("run %d has been published since run %d was submitted", later[0], c.run.ID)
	}
	return err
}
