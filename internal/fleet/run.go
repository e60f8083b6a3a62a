package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/runner"
)

// State is where a run stands.
type State string

// The states of a run. From Published on, they are settled.
const (
	Queued      State = "queued"       // behind another run of its job
	Planning    State = "planning"     // its input is being frozen; workers may have begun
	Running     State = "running"      // only shards are left
	Finishing   State = "finishing"    // merging, indexing and comparing
	Publishing  State = "publishing"   // too late to cancel
	RollingBack State = "rolling_back" // then RolledBack, or Published with a Reason
	Published   State = "published"
	Held        State = "held" // by the guard, until Publish
	Failed      State = "failed"
	Cancelled   State = "cancelled"
	RolledBack  State = "rolled_back"
)

// active are the states that only one run of a job is in at a time.
var active = []State{Planning, Running, Finishing, Publishing, RollingBack}

// Settled reports whether a run stays in this state until someone acts on it.
func (s State) Settled() bool { return s != Queued && !slices.Contains(active, s) }

// ErrNotFound means that there is no such run or job.
var ErrNotFound = errors.New("not found")

// Run is one run of a job.
type Run struct {
	ID    int64  `json:"id"`
	Job   string `json:"job"`
	State State  `json:"state"`
	// Reason says why it is held or failed, or why its last attempt or rollback was.
	Reason     string            `json:"reason,omitempty"`
	Definition runner.Definition `json:"definition"`
	// Frozen reports that the whole input is read, so Shards and Rows are final.
	Frozen     bool  `json:"frozen"`
	Shards     int   `json:"shards"`
	ShardsDone int   `json:"shards_done"`
	Rows       int64 `json:"rows"`
	RowsDone   int64 `json:"rows_done"`
	// Outcome is the summary and the change report, once it is held or published.
	Outcome      *runner.Outcome `json:"outcome,omitempty"`
	ScheduledFor *time.Time      `json:"scheduled_for,omitempty"`
	SubmittedAt  time.Time       `json:"submitted_at"`
	StartedAt    *time.Time      `json:"started_at,omitempty"`
	EndedAt      *time.Time      `json:"ended_at,omitempty"`
	// Forced reports that someone has overruled the guard.
	Forced bool `json:"forced"`
	// Committing reports that it has begun to publish, so its store may have changed.
	Committing bool `json:"-"`
	// Cleaned reports that its frozen input and staged rows are gone.
	Cleaned bool `json:"cleaned"`

	// Target names what the run replaces.
	Target string `json:"-"`
	// Generation names one freeze of the input. It is unique across fleets, so it
	// also names the run to its output and its store.
	Generation string       `json:"-"`
	Plan       *runner.Plan `json:"-"`
}

const (
	// runColumns are followed by the plan, which is large for a wide table and so is read only where it is needed.
	runColumns = `id, job, state, reason, definition, frozen, shards, shards_done, rows, rows_done, outcome,
		scheduled_for, submitted_at, started_at, ended_at, forced, committing, cleaned, target, generation, `
	selectRuns = "SELECT " + runColumns + "plan FROM runs "
)

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// collect returns the rows of a query whose columns are T's fields, in order.
func collect[T any](ctx context.Context, db querier, sql string, args ...any) ([]T, error) {
	found, _ := db.Query(ctx, sql, args...) // the rows carry the error
	return pgx.CollectRows(found, pgx.RowToStructByPos[T])
}

// column returns the rows of a query with one column.
func column[T any](ctx context.Context, db querier, sql string, args ...any) ([]T, error) {
	found, _ := db.Query(ctx, sql, args...) // the rows carry the error
	return pgx.CollectRows(found, pgx.RowTo[T])
}

// readRun reads a run again, of which at least the ID is known. A generation's plan never changes.
func readRun(ctx context.Context, db querier, known Run) (Run, error) {
	runs, err := collect[Run](ctx, db, "SELECT "+runColumns+"CASE WHEN $2 OR generation <> $3 THEN plan END FROM runs WHERE id = $1",
		known.ID, known.Plan == nil, known.Generation)
	if err != nil {
		return Run{}, err
	}
	if len(runs) == 0 {
		return Run{}, fmt.Errorf("run %d: %w", known.ID, ErrNotFound)
	}
	if runs[0].Generation == known.Generation && known.Plan != nil {
		runs[0].Plan = known.Plan
	}
	return runs[0], nil
}

// Run returns one run.
func (f *Fleet) Run(ctx context.Context, id int64) (Run, error) {
	return readRun(ctx, f.pool, Run{ID: id})
}

// Runs lists the newest runs of a job, or of all jobs if job is empty.
func (f *Fleet) Runs(ctx context.Context, job string, limit int) ([]Run, error) {
	return collect[Run](ctx, f.pool, selectRuns+"WHERE $1 IN ('', job) ORDER BY id DESC LIMIT $2", job, limit)
}

// Find returns the run with this number, or else the newest run of the job
// with this name. Runs in any of the preferred states come before all others.
func (f *Fleet) Find(ctx context.Context, name string, preferred ...State) (Run, error) {
	id, _ := strconv.ParseInt(name, 10, 64) // no run is 0
	runs, err := collect[Run](ctx, f.pool, selectRuns+"WHERE id = $1 OR job = $2 ORDER BY id = $1 DESC, state = ANY($3) DESC, id DESC LIMIT 1", id, name, preferred)
	if err != nil {
		return Run{}, err
	}
	if len(runs) == 0 {
		return Run{}, fmt.Errorf("a run numbered %q, or of a job with that name: %w", name, ErrNotFound)
	}
	return runs[0], nil
}

// Wait returns the run once it has settled, and meanwhile shows it to progress,
// unless that is nil. It waits through a restart of Postgres.
func (f *Fleet) Wait(ctx context.Context, id int64, progress func(Run)) (Run, error) {
	const patience = 10 * time.Minute
	start, known := time.Now(), Run{ID: id}
	for answered := start; ; {
		switch run, err := readRun(ctx, f.pool, known); {
		case err == nil && run.State.Settled():
			return run, nil
		case err == nil:
			if known, answered = run, time.Now(); progress != nil {
				progress(run)
			}
		case errors.Is(err, ErrNotFound) || time.Since(answered) > patience:
			return Run{}, err
		}
		if err := sleep(ctx, min(20*time.Millisecond+time.Since(start)/50, 250*time.Millisecond)); err != nil {
			return Run{}, err
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

// Shard is the progress of one part of a run.
type Shard struct {
	Number   int `json:"number"`
	Rows     int `json:"rows"`
	Attempts int `json:"attempts"`
	// Worker is the process that finished it, or else took it last.
	Worker    string     `json:"worker,omitempty"`
	Error     string     `json:"error,omitempty"`
	StartedAt *time.Time `json:"started_at,omitempty"`
	DoneAt    *time.Time `json:"done_at,omitempty"`
}

// Shards lists a run's shards in order.
func (f *Fleet) Shards(ctx context.Context, id int64) ([]Shard, error) {
	return collect[Shard](ctx, f.pool, `SELECT number, rows, attempts, worker, error, started_at, done_at FROM shards
		WHERE generation = (SELECT generation FROM runs WHERE id = $1) ORDER BY number`, id)
}

// Role is what a process does for the fleet.
type Role string

// The roles, which are also the names of River's queues.
const (
	Coordinator Role = "coordinator"
	Worker      Role = "worker"
)

// Process is a live coordinator or worker.
type Process struct {
	// Name is the host, the process ID and a random part, with hyphens between.
	Name      string    `json:"name"`
	Role      Role      `json:"role"`
	StartedAt time.Time `json:"started_at"`
	SeenAt    time.Time `json:"seen_at"`
}

// Processes lists the coordinators and workers that are alive.
func (f *Fleet) Processes(ctx context.Context) ([]Process, error) {
	return collect[Process](ctx, f.pool, "SELECT name, role, started_at, seen_at FROM processes WHERE seen_at > now() - $1::interval ORDER BY role, name", DefaultLease)
}
