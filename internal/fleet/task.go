package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/riverqueue/river"

	"github.com/guiyi/guiyi/internal/publish"
	"github.com/guiyi/guiyi/internal/runner"
)

// Step is a kind of work on a run.
type Step string

// The steps. Each is safe to deliver twice.
const (
	StepPlan     Step = "plan"
	StepShard    Step = "shard"
	StepFinish   Step = "finish"
	StepRollback Step = "rollback"
)

func (s Step) role() Role {
	if s == StepShard {
		return Worker
	}
	return Coordinator
}

// Task is what River queues. All steps share one kind, because River's leader,
// which may be any process, discards the kinds that it does not know.
type Task struct {
	Step  Step  `json:"step"`
	Run   int64 `json:"run"`
	Shard int   `json:"shard,omitempty"`
	// Desertions counts the processes that fell silent while they had it.
	Desertions int `json:"desertions,omitempty"`
}

// Kind implements river.JobArgs.
func (Task) Kind() string { return "guiyi_step" }

const (
	// riverAttempts is out of reach: a task that River discarded would leave its run hanging.
	riverAttempts = 10000
	// maxDesertions ends a task that kills whoever takes it.
	maxDesertions = 10
	// maxOutages and outagePause let a database restart without using up a task's attempts.
	maxOutages  = 20
	outagePause = 2 * time.Second
)

// errRevoked means that the run was cancelled, or the task given to another process.
var errRevoked = errors.New("the task is no longer this process's")

// Attempt is one process's turn at a task. Its methods change the run only
// while the turn lasts, which is the fence that River lacks.
type Attempt struct {
	Task
	// Run is the run as this attempt last saw it.
	Run Run
	// Job is the run's job, which this process's policy allows.
	Job *runner.Job
	// Log names the run and the step.
	Log *slog.Logger

	member *member
	row    int64 // in river_job
	number int
}

const ownRow = " WHERE id = $1 AND attempt = $2 AND state = 'running'"

func (a *Attempt) change(ctx context.Context, apply func(*change) error) error {
	return a.member.changeKnownRun(ctx, a.Run, func(c *change) error {
		switch own, err := c.Exec(ctx, "SELECT FROM river_job"+ownRow, a.row, a.number); {
		case err != nil:
			return err
		case own.RowsAffected() == 0:
			return errRevoked
		}
		err := apply(c)
		if err == nil {
			a.Run = c.run
		}
		return err
	})
}

// Confirm fails if the turn has ended.
func (a *Attempt) Confirm(ctx context.Context) error {
	return a.change(ctx, func(*change) error { return nil })
}

// conclude is a change that ends the task in the same transaction. River's own
// record comes later, and a crash between the two would deliver the task again.
func (a *Attempt) conclude(ctx context.Context, apply func(*change) error) error {
	return a.change(ctx, func(c *change) error {
		if _, err := c.Exec(ctx, "DELETE FROM river_job WHERE id = $1", a.row); err != nil {
			return err
		}
		return apply(c)
	})
}

// keepAlive renews the attempt's lease, and returns when that has been revoked.
func (a *Attempt) keepAlive(ctx context.Context) {
	for sleep(ctx, a.member.pulse()) == nil {
		own, err := a.member.renew(ctx, "UPDATE river_job SET attempted_at = now()"+ownRow+" AND "+withoutSync, a.row, a.number)
		if err == nil && !own {
			return
		}
	}
}

// taskWorker adapts a member to River.
type taskWorker struct {
	river.WorkerDefaults[Task]
	*member
}

// NextRetry is short, since a run waits for its slowest task.
func (taskWorker) NextRetry(job *river.Job[Task]) time.Time {
	return time.Now().Add(250 * time.Millisecond << min(job.Attempt, 6))
}

func (w taskWorker) Work(ctx context.Context, job *river.Job[Task]) error {
	a := &Attempt{Task: job.Args, Run: Run{ID: job.Args.Run}, member: w.member, row: job.ID, number: job.Attempt}
	if a.Log = w.Log.With("run", a.Task.Run); a.Step == StepShard {
		a.Log = a.Log.With("shard", a.Shard)
	}
	turn, end := context.WithCancelCause(ctx)
	defer end(nil)
	go func() {
		a.keepAlive(turn)
		end(errRevoked)
	}()

	start := time.Now()
	w.metrics.busy.Inc()
	err := a.perform(turn)
	w.metrics.busy.Dec()
	result, verdict := "done", error(nil)
	switch {
	case err == nil:
	case errors.Is(err, errRevoked) || errors.Is(context.Cause(turn), errRevoked):
		result = "revoked"
	case ctx.Err() != nil:
		result, verdict = "handed back", river.JobSnooze(0)
	case isOutage(err) && snoozes(job) < maxOutages:
		result, verdict = "postponed", river.JobSnooze(outagePause)
	default:
		result, verdict = "failed", a.fail(ctx, err)
	}
	w.metrics.tasks.WithLabelValues(string(a.Step), result).Observe(time.Since(start).Seconds())
	if log := a.Log.With("seconds", time.Since(start).Seconds()); err == nil {
		log.Info(string(a.Step)+" done", "state", a.Run.State)
	} else {
		log.Warn(string(a.Step)+" "+result, "attempt", a.number, "error", err.Error())
	}
	return verdict
}

func (a *Attempt) perform(ctx context.Context) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			a.Log.Error("panic", "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in guiyi: %v", fault)
		}
	}()
	if err := a.Confirm(ctx); err != nil {
		return err
	}
	a.Log = a.Log.With("job", a.Run.Job)
	a.Log.Info(string(a.Step)+" started", "attempt", a.number)
	if a.Job, err = a.Run.Definition.Job(a.member.Policy); err != nil {
		return runner.UsageError{Err: err}
	}
	if a.Desertions > 0 || a.Step != StepShard {
		a.evictElsewhere(ctx)
	}
	return a.member.Perform(ctx, a)
}

// fail records a fault, and returns it if the task is to be tried again.
func (a *Attempt) fail(ctx context.Context, fault error) error {
	cause := storable(fault.Error())
	var err error
	if isHopeless(fault) || a.number >= a.member.Attempts {
		if err = a.conclude(ctx, func(c *change) error { return c.giveUp(ctx, a.Task, cause) }); err == nil {
			return nil
		}
	} else {
		err = a.change(ctx, func(c *change) error { return c.noteFault(ctx, a.Task, cause, false) })
	}
	return errors.Join(errors.New(cause), err)
}

// storable makes a message, which may quote a file's bytes, fit for a text column.
func storable(message string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", "\ufffd"), "\ufffd")
}

func (c *change) noteFault(ctx context.Context, task Task, cause string, final bool) error {
	if task.Step != StepShard {
		return c.set(ctx, "reason = $2", cause)
	}
	_, err := c.Exec(ctx, "UPDATE shards SET error = $3, given_up = $4 WHERE generation = $1 AND number = $2", c.run.Generation, task.Shard, cause, final)
	return err
}

func (c *change) giveUp(ctx context.Context, task Task, cause string) error {
	switch task.Step {
	case StepShard:
		if err := c.noteFault(ctx, task, cause, true); err != nil {
			return err
		}
		return c.reviewShards(ctx)
	case StepRollback:
		return c.settle(ctx, Published, "the rollback failed: "+cause)
	default:
		return c.settle(ctx, Failed, cause)
	}
}

// isHopeless reports whether trying again would meet the same fault.
func isHopeless(err error) bool {
	return errors.As(err, new(runner.UsageError)) || errors.As(err, new(publish.Refusal)) || errors.Is(err, publish.ErrGone)
}

// isOutage reports whether a database could not be reached, as opposed to refusing us.
func isOutage(err error) bool {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		const shutDownOrStarting, tooManyConnections = "57P0", "53300"
		return strings.HasPrefix(server.Code, shutDownOrStarting) || server.Code == tooManyConnections
	}
	_, ok := errors.AsType[*pgconn.ConnectError](err)
	return ok
}

func snoozes(job *river.Job[Task]) int {
	var metadata struct{ Snoozes int }
	_ = json.Unmarshal(job.Metadata, &metadata) // it comes from a jsonb column
	return metadata.Snoozes
}
