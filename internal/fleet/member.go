package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/guiyi/guiyi/internal/runner"
)

// Settings are what an operator tells a coordinator or a worker.
type Settings struct {
	// DB is the URL of the fleet's database.
	DB string
	// HTTP is where health checks and metrics are served. The default is a free port on loopback.
	HTTP string
	// Token is what a reader of the metrics must present. Without one, only loopback is served.
	Token string
	// Policy limits the files and hosts of the jobs that this process works on.
	Policy runner.Policy
	// Attempts is how often a step may fail before its run does. Zero means DefaultAttempts.
	Attempts int
	// Lease must be the same in the whole fleet. Zero means DefaultLease.
	Lease time.Duration
	// Grace is how long steps may go on at shutdown, before they are handed back.
	Grace time.Duration
	// Log must not be nil.
	Log *slog.Logger
}

// DefaultAttempts is how often a step is tried unless Settings say otherwise.
const DefaultAttempts = 5

// Duty is the work of one kind of process.
type Duty struct {
	Role Role
	// Slots is how many steps it performs at once.
	Slots int
	// Perform ends with a method of the Attempt that concludes the step, or else
	// with an error. A runner.UsageError is not tried again.
	Perform func(context.Context, *Attempt) error
	// Chores are repeated about every second, each apart from the others.
	Chores []func(context.Context, *Fleet) error
}

// member is this process's place in the fleet.
type member struct {
	*Fleet
	Settings
	Duty
	name    string
	metrics metrics

	lastBeat, lastGap atomic.Pointer[time.Time]
}

// Join does a duty for the fleet until ctx ends, and then stops gracefully. It
// waits for a database that is down. It names all of the process's Postgres
// sessions, so a process joins only once.
func Join(ctx context.Context, settings Settings, duty Duty) error {
	host, _ := os.Hostname() // the random part is enough to tell processes apart
	m := &member{Settings: settings, Duty: duty, metrics: newMetrics()}
	m.name = fmt.Sprintf("%.36s-%d-%s", host, os.Getpid(), strings.ToLower(rand.Text()[:6]))
	m.Attempts, m.Lease = cmp.Or(m.Attempts, DefaultAttempts), cmp.Or(m.Lease, DefaultLease)
	m.Log = m.Log.With("role", m.Role, "process", m.name)
	if err := os.Setenv("PGAPPNAME", sessionPrefix+m.name); err != nil {
		return err
	}
	monitor, err := m.listen(ctx)
	if err != nil {
		return err
	}
	defer monitor.Close()

	queue, err := m.connect(ctx)
	for isOutage(err) && ctx.Err() == nil {
		m.Log.Warn("waiting for the database", "error", err.Error())
		if sleep(ctx, time.Second) == nil {
			queue, err = m.connect(ctx)
		}
	}
	if err == nil {
		m.serve(ctx, queue)
		return nil
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// connect opens the fleet, and starts taking tasks.
func (m *member) connect(ctx context.Context) (_ *river.Client[pgx.Tx], err error) {
	if m.Fleet, err = Open(ctx, m.DB); err != nil {
		return nil, err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, taskWorker{member: m})
	queue, err := river.NewClient(riverpgxv5.New(m.pool), &river.Config{
		ID: m.name, Schema: schemaName, Workers: workers,
		Logger:            slog.New(warningsOnly{m.Log.Handler()}),
		Queues:            map[string]river.QueueConfig{string(m.Role): {MaxWorkers: m.Slots}},
		JobTimeout:        -1, // which also keeps River's rescuer away
		FetchCooldown:     5 * time.Millisecond,
		FetchPollInterval: 250 * time.Millisecond,
		ReindexerSchedule: river.NeverSchedule(), // finished tasks leave no rows
	})
	if err == nil {
		err = m.beat(ctx)
	}
	if err == nil {
		err = queue.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		m.Close()
	}
	return queue, err
}

func (m *member) serve(ctx context.Context, queue *river.Client[pgx.Tx]) {
	if m.Role == Coordinator {
		m.metrics.registry.MustRegister(stateCollector{m.Fleet})
	}
	// The heartbeat outlasts ctx, or the steps that are ending would be given away.
	alive, die := context.WithCancel(context.WithoutCancel(ctx))
	defer die()
	var loops sync.WaitGroup
	loops.Go(func() { m.repeat(alive, m.beat) })
	loops.Go(func() { m.repeat(alive, m.evict) })
	loops.Go(func() { m.repeat(ctx, m.rescue) })
	for _, chore := range m.Chores {
		loops.Go(func() { m.repeat(ctx, func(ctx context.Context) error { return chore(ctx, m.Fleet) }) })
	}
	m.Log.Info("ready", "slots", m.Slots)

	<-ctx.Done()
	m.Log.Info("stopping")
	const patience = 5 * time.Second
	err := within(alive, m.Grace, queue.Stop)
	if err != nil {
		err = within(alive, patience, queue.StopAndCancel)
	}
	die()
	loops.Wait()
	if err == nil {
		err = within(context.WithoutCancel(ctx), patience, func(ctx context.Context) error {
			_, err := m.pool.Exec(ctx, "DELETE FROM processes WHERE name = $1", m.name)
			return err
		})
	}
	if err != nil {
		// Closing the pool would wait for the very steps that did not stop.
		m.Log.Warn("stopped, and left tasks to be given away when their lease ends", "error", err.Error())
		return
	}
	m.Close()
	m.Log.Info("stopped")
}

func within(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return work(ctx)
}

// repeat does a chore at every pulse. It logs a fault once, however long that lasts.
func (m *member) repeat(ctx context.Context, chore func(context.Context) error) {
	for last := ""; ctx.Err() == nil; _ = sleep(ctx, m.pulse()) {
		switch err := chore(ctx); {
		case err == nil || errors.Is(err, context.Canceled):
			last = ""
		case err.Error() != last:
			last = err.Error()
			m.Log.Warn("upkeep failed", "error", last)
		}
	}
}

// warningsOnly drops River's running commentary.
type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
