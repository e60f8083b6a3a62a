package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/guiyi/guiyi/internal/runner"
)

// Retention says how long what is no longer at work is kept.
type Retention struct {
	// Data is how long a held or failed run keeps its frozen input and staged rows,
	// and how long a file that was replaced can be restored.
	Data time.Duration
	// History is how long a run stays in the list, unless it is what its target shows.
	History time.Duration
}

// release gives up the run's frozen input and staged rows, for Sweep to delete.
func (c *change) release(ctx context.Context) error {
	if c.run.Plan != nil && !c.run.Cleaned && c.run.State != Published && c.run.State != RolledBack {
		_, err := c.Exec(ctx, "INSERT INTO leftovers (generation, definition, plan) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", c.run.Generation, c.run.Definition, c.run.Plan)
		if err != nil {
			return err
		}
	}
	return c.set(ctx, "cleaned = true, artifacts = '{}'")
}

// Sweep deletes from the fleet's database what no run can use any more.
func (f *Fleet) Sweep(ctx context.Context, keep Retention) error {
	// A file is rolled back by writing it again, so its last two runs keep their rows.
	const spent = `SELECT id FROM runs r, LATERAL (SELECT count(*) AS replaced FROM (` + laterRun + `) l) l WHERE NOT cleaned AND CASE
		WHEN state IN ('rolled_back', 'cancelled') OR state = 'published' AND plan->>'staging' IS NOT NULL THEN true
		WHEN state = 'published' THEN replaced > 1 OR ended_at < now() - $1::interval
		WHEN state IN ('held', 'failed') THEN NOT frozen OR replaced > 0 OR ended_at < now() - $1::interval END`
	ids, err := column[int64](ctx, f.pool, spent, keep.Data)
	for _, id := range ids {
		err = errors.Join(err, f.changeRun(ctx, id, func(c *change) error {
			if still, err := c.Exec(ctx, spent+" AND id = $2", keep.Data, id); err != nil || still.RowsAffected() == 0 {
				return err
			}
			if c.run.State == Held {
				if err := c.set(ctx, "state = 'cancelled', reason = 'held until it was replaced or too old: ' || reason"); err != nil {
					return err
				}
			}
			return c.release(ctx)
		}))
	}
	exec := func(sql string, args ...any) {
		_, fault := f.pool.Exec(ctx, sql, args...)
		err = errors.Join(err, fault)
	}
	// The rows stay, as the record of who did what.
	exec("UPDATE shards s SET input = NULL, results = NULL FROM runs r WHERE s.input IS NOT NULL AND r.id = s.run AND (r.cleaned OR r.generation <> s.generation)")
	// A day and a half lets a nightly run find an unchanged library still there.
	exec("DELETE FROM artifacts WHERE used_at < now() - interval '36 hours' AND hash NOT IN (SELECT unnest(artifacts) FROM runs WHERE NOT cleaned)")
	exec("DELETE FROM runs r WHERE cleaned AND ended_at < now() - $1::interval AND (state <> 'published' OR EXISTS ("+laterRun+"))", keep.History)
	exec("DELETE FROM processes WHERE seen_at < now() - interval '1 day'")
	exec("DELETE FROM leftovers WHERE since < now() - $1::interval", keep.History)
	return err
}

// Ended returns those of the generations that no active run has.
func (f *Fleet) Ended(ctx context.Context, generations []string) ([]string, error) {
	return column[string](ctx, f.pool, "SELECT unnest($1::text[]) EXCEPT SELECT generation FROM runs WHERE state = ANY($2)", generations, active)
}

// Leftover is a freeze that will never be published, and may have staged rows in its output's database.
type Leftover struct {
	Generation string
	Definition runner.Definition
	Plan       runner.Plan
}

// DiscardLeftovers hands each leftover to discard, and again later if that fails.
func (f *Fleet) DiscardLeftovers(ctx context.Context, discard func(context.Context, Leftover) error) error {
	due, err := collect[Leftover](ctx, f.pool, `UPDATE leftovers SET due_at = now() + interval '10 seconds' + (now() - since)
		WHERE due_at <= now() RETURNING generation, definition, plan`)
	for _, leftover := range due {
		fault := within(ctx, time.Minute, func(ctx context.Context) error { return discard(ctx, leftover) })
		if fault == nil {
			_, fault = f.pool.Exec(ctx, "DELETE FROM leftovers WHERE generation = $1", leftover.Generation)
		}
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("discarding staged rows of %s: %w", leftover.Definition.Path, fault))
		}
	}
	return err
}
