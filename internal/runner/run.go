package runner

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"time"

	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/rows"
)

// Runner runs jobs. It keeps each library that it loads until Close. Its
// methods are for one goroutine at a time.
type Runner struct {
	// Log receives progress, and the problems found in libraries.
	Log io.Writer
	// Progress draws progress bars on Log, which must be a terminal.
	Progress bool
	// Threads is how many goroutines link rows. Zero means GOMAXPROCS.
	Threads int
	// CopySnapshots reads snapshots into memory instead of mapping them, so that
	// a long-lived process survives its file being overwritten in place.
	CopySnapshots bool
	// CacheDir, if set, is where this user's processes share their builds of
	// libraries that are read from Postgres.
	CacheDir string
	// AllowEmpty lets an input with no identifiers replace a job's rows in a store.
	AllowEmpty bool
	// Force has Run publish what the guard would hold.
	Force bool
	// Plugins is the folder that plugins run from. Without it, a job that names one is refused.
	Plugins string

	resources
}

// Run links the job's input and writes its output, which appears whole or not
// at all. The summary also comes with a [HeldError].
func (r *Runner) Run(ctx context.Context, job *Job) (Summary, error) {
	t, err := r.prepare(ctx, job)
	if err != nil {
		return Summary{}, err
	}
	defer t.close()
	start, summary, plan := time.Now(), newSummary(t.config), t.plan()
	output, err := job.createOutput(ctx, plan)
	if err != nil {
		return summary, err
	}
	defer output.Abort()
	rows := &inputPasses{Runner: r, task: t, summary: &summary}
	if rows.examples = job.exampleColumns(plan); table.Spec(job.Output).IsPostgres() || len(rows.examples) > 0 {
		rows.links = job.publishing(plan).Links
	}
	if job.merges() {
		if rows.kept, err = newSpool(); err != nil {
			return summary, err
		}
		defer rows.kept.file.Close()
	}
	c := conclusion{Runner: r, job: job, rows: rows, output: output, summary: &summary, force: r.Force}
	err = c.conclude(ctx)
	if summary.Elapsed = time.Since(start); err == nil {
		r.recordMisses(ctx, job, rows.counted())
	}
	if held := summary.report.Held; err == nil && len(held) > 0 {
		err = HeldError{held}
	}
	return summary, err
}

// create starts a table that replaces none of those that the job reads.
func (j *Job) create(ctx context.Context, t Table, columns []table.Column) (table.Writer, error) {
	return table.Create(ctx, table.Spec(t), columns, j.createOptions())
}

func (j *Job) createOptions() table.CreateOptions {
	return table.CreateOptions{Overwrite: j.Overwrite, Inputs: j.sources()}
}

// pump is Pump for a table, with its progress.
func (r *Runner) pump(ctx context.Context, input table.Reader, write func([]byte) error, newStep func(earlyWriter) Step) error {
	read, finish := withProgress(r, input, "linking")
	defer finish()
	p := pipeline[rows.Batch]{read: read, write: write, newStep: newStep}
	return p.run(ctx, r.threads())
}

// Pump passes every batch that read gives, until io.EOF, through a Step on one
// of the Runner's threads. It writes each output as soon as those before it are written.
func (r *Runner) Pump(ctx context.Context, read func(*rows.Batch) error, write func([]byte) error, newStep func() Step) error {
	p := pipeline[rows.Batch]{read: read, write: write, newStep: func(earlyWriter) Step { return newStep() }}
	return p.run(ctx, r.threads())
}

func (r *Runner) threads() int { return cmp.Or(r.Threads, runtime.GOMAXPROCS(0)) }
