package fleet

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/guiyi/guiyi/internal/runner"
)

// Large values are written before the job's row is locked, and count only once
// a small fenced change follows. So no process waits for another's upload.

// NewGeneration starts a freeze, and voids all that an earlier one left.
func (a *Attempt) NewGeneration(ctx context.Context) error {
	return a.change(ctx, func(c *change) error {
		if err := c.revoke(ctx, StepShard); err != nil {
			return err
		}
		if err := c.release(ctx); err != nil {
			return err
		}
		return c.set(ctx, `generation = $2, plan = NULL, outcome = NULL, frozen = false, cleaned = false, forced = false, committing = false,
			shards = 0, shards_done = 0, rows = 0, rows_done = 0`, strings.ToLower(rand.Text()))
	})
}

// SetPlan stores the generation's plan and its artifacts, which workers then preload.
func (a *Attempt) SetPlan(ctx context.Context, plan runner.Plan, artifacts map[string][]byte) error {
	for hash, data := range artifacts {
		if err := a.member.putArtifact(ctx, hash, data); err != nil {
			return err
		}
	}
	return a.change(ctx, func(c *change) error {
		return c.set(ctx, "plan = $2, artifacts = coalesce($3::text[], '{}')", plan, plan.Artifacts())
	})
}

// AddShard stores a shard and queues it.
func (a *Attempt) AddShard(ctx context.Context, shard runner.Shard) error {
	// Postgres copies a large parameter more often than a large cell of COPY.
	_, err := a.member.pool.CopyFrom(ctx, pgx.Identifier{"shards"}, []string{"run", "generation", "number", "rows", "input"},
		pgx.CopyFromRows([][]any{{a.Run.ID, a.Run.Generation, shard.Number, shard.Rows, shard.Data}}))
	if err != nil {
		return err
	}
	return a.change(ctx, func(c *change) error {
		if err := c.set(ctx, "shards = shards + 1, rows = rows + $2", shard.Rows); err != nil {
			return err
		}
		return c.enqueue(ctx, Task{Step: StepShard, Run: c.run.ID, Shard: shard.Number})
	})
}

// EndPlan concludes StepPlan: all shards have been added.
func (a *Attempt) EndPlan(ctx context.Context) error {
	return a.conclude(ctx, func(c *change) error {
		if err := c.set(ctx, "frozen = true, state = 'running', reason = ''"); err != nil {
			return err
		}
		return c.reviewShards(ctx)
	})
}

// TakeShard returns the input of the attempt's shard.
func (a *Attempt) TakeShard(ctx context.Context) (input []byte, err error) {
	err = a.change(ctx, func(c *change) error {
		_, err := c.Exec(ctx, "UPDATE shards SET attempts = attempts + 1, worker = $3, started_at = now() WHERE generation = $1 AND number = $2 AND "+withoutSync,
			c.run.Generation, a.Shard, a.member.name)
		return err
	})
	if err == nil {
		input, err = a.member.shardReader(a.Run, "input")(ctx, a.Shard)
	}
	return input, err
}

// pieceBytes is below the size at which malloc asks the kernel for fresh memory.
const pieceBytes = 60_000

// shardReader returns a function that reads one column of the run's shards. It
// asks for pieces, so that neither side needs several buffers as large as the whole.
func (f *Fleet) shardReader(run Run, column string) func(context.Context, int) ([]byte, error) {
	return func(ctx context.Context, number int) (data []byte, err error) {
		var size, start int
		var piece pgtype.DriverBytes
		pieces, _ := f.pool.Query(ctx, fmt.Sprintf(`
			SELECT length(%[1]s), start, substring(%[1]s FROM start + 1 FOR %[2]d) FROM shards, generate_series(0, length(%[1]s), %[2]d) start
			WHERE generation = $1 AND number = $2 AND input IS NOT NULL`, column, pieceBytes), run.Generation, number) // the rows carry the error
		_, err = pgx.ForEachRow(pieces, []any{&size, &start, &piece}, func() error {
			if data == nil {
				data = make([]byte, size)
			}
			copy(data[start:], piece)
			return nil
		})
		if err == nil && data == nil {
			err = pgx.ErrNoRows
		}
		if err != nil {
			err = fmt.Errorf("reading shard %d of run %d: %w", number, run.ID, err)
		}
		return data, err
	}
}

// Staged returns what a frozen run has stored.
func (a *Attempt) Staged(run Run) (runner.Staged, error) {
	job, err := run.Definition.Job(a.member.Policy)
	return runner.Staged{
		Job: job, Plan: *run.Plan, Shards: run.Shards,
		Shard: a.member.shardReader(run, "input"), Results: a.member.shardReader(run, "results"),
	}, err
}

// EndShard concludes StepShard. Results are nil if the rows went straight to the output's database.
func (a *Attempt) EndShard(ctx context.Context, results []byte, counts runner.Counts) error {
	const unfinished = " WHERE generation = $1 AND number = $2 AND done_at IS NULL"
	if results != nil {
		if _, err := a.member.pool.Exec(ctx, "UPDATE shards SET results = $3"+unfinished, a.Run.Generation, a.Shard, results); err != nil {
			return err
		}
	}
	var rows int
	err := a.conclude(ctx, func(c *change) error {
		err := c.QueryRow(ctx, "UPDATE shards SET done_at = now(), counts = $3, worker = $4, error = ''"+unfinished+" RETURNING rows",
			c.run.Generation, a.Shard, counts, a.member.name).Scan(&rows)
		if err == nil {
			err = c.set(ctx, "shards_done = shards_done + 1, rows_done = rows_done + $2", rows)
		}
		if err != nil {
			return err
		}
		return c.reviewShards(ctx)
	})
	if err == nil {
		a.member.metrics.rows.Add(float64(rows))
	}
	return err
}

// Counts adds up the counts of the run's shards.
func (a *Attempt) Counts(ctx context.Context) (total runner.Counts, err error) {
	parts, err := column[runner.Counts](ctx, a.member.pool, "SELECT counts FROM shards WHERE generation = $1 ORDER BY number", a.Run.Generation)
	for _, part := range parts {
		total.Add(part)
	}
	return total, err
}

// Previous returns the published run that this one replaces, or nil.
func (a *Attempt) Previous(ctx context.Context) (*Run, error) {
	runs, err := collect[Run](ctx, a.member.pool, selectRuns+"WHERE job = $1 AND target = $2 AND state = 'published' ORDER BY id DESC LIMIT 1", a.Run.Job, a.Run.Target)
	if len(runs) == 0 {
		return nil, err
	}
	return &runs[0], nil
}

// BeginPublishing comes just before the first thing that cannot be undone.
// Once it has succeeded, the run cannot be cancelled.
func (a *Attempt) BeginPublishing(ctx context.Context) error {
	return a.change(ctx, func(c *change) error { return c.set(ctx, "state = 'publishing', committing = true") })
}

// RedoShards concludes StepFinish, when the output's database has lost these shards' rows.
func (a *Attempt) RedoShards(ctx context.Context, numbers []int) error {
	return a.conclude(ctx, func(c *change) error {
		_, err := c.Exec(ctx, "UPDATE shards SET done_at = NULL WHERE generation = $1 AND number = ANY($2)", c.run.Generation, numbers)
		if err == nil {
			err = c.set(ctx, "(shards_done, rows_done) = (SELECT count(*), coalesce(sum(rows), 0) FROM shards WHERE generation = $2 AND done_at IS NOT NULL)", c.run.Generation)
		}
		if err != nil {
			return err
		}
		return c.resumeShards(ctx)
	})
}

// EndFinish concludes StepFinish. The run is held or published, as its outcome says.
func (a *Attempt) EndFinish(ctx context.Context, outcome runner.Outcome) error {
	return a.conclude(ctx, func(c *change) error {
		if err := c.set(ctx, "outcome = $2", outcome); err != nil {
			return err
		}
		if reasons := outcome.Held(); len(reasons) > 0 {
			return c.settle(ctx, Held, strings.Join(reasons, "; "))
		}
		return c.settle(ctx, Published, "")
	})
}

// EndRollback concludes StepRollback.
func (a *Attempt) EndRollback(ctx context.Context) error {
	return a.conclude(ctx, func(c *change) error { return c.settle(ctx, RolledBack, "") })
}
