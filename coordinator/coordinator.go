// Package coordinator plans, schedules and publishes the fleet's runs. It keeps
// nothing that the database lacks, so any number may run at once. See docs/fleet.md.
package coordinator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"github.com/guiyi/guiyi/internal/fleet"
	"github.com/guiyi/guiyi/internal/runner"
)

// Config is what an operator tells a coordinator.
type Config struct {
	fleet.Settings
	// ShardRows is about how many rows a shard has.
	ShardRows int
	// Runs is how many runs it plans or finishes at once.
	Runs int
	// Keep says when old runs are cleaned up.
	Keep fleet.Retention
}

type coordinator struct {
	Config
	runner *runner.Runner
	spools *spools
	// quiet gives memory back once the steps have paused. A compile or a merge
	// takes gigabytes, and the next may be a day away.
	quiet *time.Timer
}

// quietAfter spares steps that follow each other from getting the same memory again.
const quietAfter = 5 * time.Second

// Run coordinates until ctx ends. A process may call it once.
func Run(ctx context.Context, r *runner.Runner, config Config) error {
	c := coordinator{config, r, new(spools), time.AfterFunc(quietAfter, debug.FreeOSMemory)}
	return fleet.Join(ctx, config.Settings, fleet.Duty{
		Role: fleet.Coordinator, Slots: config.Runs, Perform: c.perform,
		Chores: []func(context.Context, *fleet.Fleet) error{
			func(ctx context.Context, f *fleet.Fleet) error { return f.StartDue(ctx) },
			func(ctx context.Context, f *fleet.Fleet) error { return f.Sweep(ctx, config.Keep) },
			func(ctx context.Context, f *fleet.Fleet) error { return f.DiscardLeftovers(ctx, c.discard) },
			c.spools.sweep,
		},
	})
}

func (c coordinator) perform(ctx context.Context, a *fleet.Attempt) error {
	defer c.quiet.Reset(quietAfter)
	r := *c.runner
	r.Log = lineLog{a.Log}
	switch a.Step {
	case fleet.StepPlan:
		return c.plan(ctx, &r, a)
	case fleet.StepFinish:
		return c.finish(ctx, &r, a)
	case fleet.StepRollback:
		return rollBack(ctx, &r, a)
	default:
		return fmt.Errorf("the step %q is from a later release: upgrade this coordinator", a.Step)
	}
}

// lineLog logs what a Runner has to say, such as the problems of a library.
type lineLog struct{ *slog.Logger }

func (l lineLog) Write(text []byte) (int, error) {
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" {
			l.Info("note", "text", line)
		}
	}
	return len(text), nil
}

// plan freezes the libraries and the input. A snapshot dies with its
// connection, so a freeze that was cut short starts again from nothing.
func (c coordinator) plan(ctx context.Context, r *runner.Runner, a *fleet.Attempt) error {
	if err := a.NewGeneration(ctx); err != nil {
		return err
	}
	frozen, err := r.Freeze(ctx, a.Job)
	if err != nil {
		return err
	}
	defer frozen.Close()
	if err := frozen.Begin(ctx, a.Run.Generation); err != nil {
		return err
	}
	if err := a.SetPlan(ctx, frozen.Plan, frozen.Artifacts); err != nil {
		// The fleet may not know of the staged table, and then would never drop it.
		return errors.Join(err, c.discard(context.WithoutCancel(ctx), fleet.Leftover{Definition: a.Run.Definition, Plan: frozen.Plan}))
	}
	keep := func(runner.Shard) {}
	if !a.Job.Direct() {
		keep = c.spools.start(a.Run.Generation)
	}
	err = frozen.Shards(ctx, c.ShardRows, func(s runner.Shard) error {
		keep(s)
		return a.AddShard(ctx, s)
	})
	if err != nil {
		return err
	}
	return a.EndPlan(ctx)
}

func (c coordinator) finish(ctx context.Context, r *runner.Runner, a *fleet.Attempt) (err error) {
	// A run that has passed the guard may already be in the store.
	finishing := runner.Finishing{Force: a.Run.Forced || a.Run.Committing}
	if finishing.Staged, err = a.Staged(a.Run); err != nil {
		return err
	}
	defer c.spools.drop(a.Run.Generation) // a second attempt reads the database
	finishing.Shard, finishing.Fence = c.spools.before(a.Run.Generation, finishing.Shard), a.BeginPublishing
	if finishing.Counts, err = a.Counts(ctx); err != nil {
		return err
	}
	previous, err := a.Previous(ctx)
	if err != nil {
		return err
	}
	if previous != nil {
		finishing.Before = previous.Outcome
	}
	outcome, err := r.Finish(ctx, finishing)
	if lost, ok := errors.AsType[runner.LostShards](err); ok {
		a.Log.Warn("redoing shards that the output's database has lost", "shards", len(lost))
		return a.RedoShards(ctx, lost)
	}
	if err != nil {
		return err
	}
	return a.EndFinish(ctx, outcome)
}

func rollBack(ctx context.Context, r *runner.Runner, a *fleet.Attempt) error {
	undone, err := a.Staged(a.Run)
	if err != nil {
		return err
	}
	undone.Fence = a.Confirm
	previous, err := a.Previous(ctx)
	if err != nil {
		return err
	}
	var restored *runner.Staged
	if previous != nil && !previous.Cleaned {
		restored = new(runner.Staged)
		if *restored, err = a.Staged(*previous); err != nil {
			return err
		}
	}
	if err := r.Rollback(ctx, undone, restored); err != nil {
		return err
	}
	return a.EndRollback(ctx)
}

func (c coordinator) discard(ctx context.Context, leftover fleet.Leftover) error {
	job, err := leftover.Definition.Job(c.Policy)
	if err != nil {
		return err
	}
	return runner.Discard(ctx, job, leftover.Plan)
}
