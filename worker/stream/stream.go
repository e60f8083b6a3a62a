// Package stream links JSON events as they come, and keeps the newest for each
// key in tumbling windows of event time. See docs/stream.md.
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/internal/table"
)

const (
	tickEvery   = 100 * time.Millisecond
	commitEvery = 500 * time.Millisecond
	reportEvery = time.Minute
	// stopTime is how long the writes in hand may take after a request to stop.
	stopTime = 20 * time.Second
)

// Options is what a stream needs besides its job.
type Options struct {
	Topics Topics
	// DeadLetters is the file for a job that names no place for them.
	DeadLetters string
	// Growing lists the tables that a topic's stream adds to, which a replay must therefore not replace.
	Growing []string
	// Watch is the pause between looks for a changed library or store. With 0 there are none.
	Watch time.Duration
	// Quiet leaves out the counts that are otherwise logged each minute.
	Quiet bool
}

type stream struct {
	Options
	runner   *runner.Runner
	job      *runner.Job
	consumer *consumer
	source   Source

	version   string // of what the linker was made from
	lastFault string // of loading it again
	reported  Counts
}

// Run reads the job's input until it ends or ctx is done. The latter is a clean
// stop for a topic or a pipe, and a failure for a replay of files.
func Run(ctx context.Context, r *runner.Runner, job *runner.Job, options Options) (_ Summary, err error) {
	if err := check(job, options.Topics); err != nil {
		return Summary{}, runner.UsageError{Err: err}
	}
	writing, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopTime, abandon) })()

	lines := lineSource{table.Spec(job.Input)}
	o := opener{Topics: options.Topics, options: job.OutputOptions(), resumes: options.Topics.Is(job.Input.Location)}
	if o.live = o.resumes || lines.isPipe(); o.resumes {
		o.options.Inputs = slices.DeleteFunc(o.options.Inputs, func(s table.Spec) bool { return o.Is(s.Location) })
	}
	o.growing = append([]string{options.DeadLetters}, options.Growing...)
	place := job.Stream.DeadLetter
	place.Location = cmp.Or(place.Location, options.DeadLetters)
	c := &consumer{ctx: writing, results: &results{output: noOutput{}}, dead: newDeadLetters(o, place)}
	s := &stream{Options: options, runner: r, job: job, consumer: c, source: lines}
	defer func() { err = errors.Join(err, s.close()) }()
	if err := s.open(ctx, o); err != nil {
		return Summary{}, err
	}
	if o.resumes {
		if s.source, err = o.OpenSource(ctx, job.Input.Location, "guiyi-"+job.Name); err != nil {
			return Summary{}, err
		}
	}
	defer func() { err = errors.Join(err, s.source.Close()) }()

	switch err = s.read(ctx, o.live); {
	case err != nil && (ctx.Err() == nil || !errors.Is(err, context.Canceled)):
		if o.live && !o.resumes && c.failure == nil {
			err = errors.Join(err, c.rescue()) // a pipe's events do not come again
		}
	case o.resumes:
		err = s.commit() // open windows are left for the next reader, so nothing is cut short
	case err != nil && !o.live:
		err = errors.New("interrupted")
	default:
		err = c.finish()
	}
	return c.summary(), err
}

// read runs the source and, if it is live, all that goes by real time. A replay depends on its events alone.
func (s *stream) read(ctx context.Context, live bool) error {
	if !live {
		return s.source.Read(ctx, s.consumer)
	}
	group, ctx := errgroup.WithContext(ctx)
	running, stop := context.WithCancel(ctx)
	group.Go(func() error {
		defer stop()
		return s.source.Read(ctx, s.consumer)
	})
	every := func(pause time.Duration, step func() error) {
		group.Go(func() error {
			for ticks := time.Tick(pause); ; {
				select {
				case <-running.Done():
					return nil
				case <-ticks:
					if err := step(); err != nil {
						return err
					}
				}
			}
		})
	}
	// Ticks are counted, not timed, so that waiting on a slow output makes no partition idle.
	every(tickEvery, func() error {
		return s.consumer.do(func() error { s.consumer.windows.tick(tickEvery); return nil })
	})
	every(commitEvery, s.commit)
	if !s.Quiet {
		every(reportEvery, s.report)
	}
	if s.job.Links() {
		every(s.Watch, func() error { return s.reload(running) })
	}
	return group.Wait()
}

func (s *stream) commit() error {
	c := s.consumer
	offsets, err := c.checkpoint(c.windows.offsets)
	if err != nil {
		return err
	}
	return s.source.Commit(c.ctx, offsets)
}

func (s *stream) report() error {
	if counts := s.consumer.summary().Counts; counts != s.reported {
		s.reported = counts
		fmt.Fprintln(s.runner.Log, counts)
	}
	return nil
}

// reload swaps in a changed library or store. If that cannot be loaded, the old one stays.
func (s *stream) reload(ctx context.Context) error {
	version, err := s.job.Version(ctx)
	if err == nil && version == s.version {
		return nil
	}
	r := s.consumer.results
	var fresh *runner.Opened
	if err == nil {
		fresh, err = s.runner.Open(ctx, s.job, r.linker.Input)
	}
	if err == nil && !slices.Equal(fresh.Columns(), r.linker.Columns()) {
		err = errors.Join(errors.New("it gives other columns, which takes a restart"), fresh.Close())
	}
	if err != nil {
		if ctx.Err() == nil && err.Error() != s.lastFault {
			s.lastFault = err.Error()
			fmt.Fprintln(s.runner.Log, "the library and store in use stay, since a changed one could not be loaded:", err)
		}
		return nil
	}
	s.consumer.mutex.Lock()
	old := r.linker
	r.linker = fresh
	s.consumer.mutex.Unlock()
	if s.version, s.lastFault = version, ""; !s.Quiet {
		fmt.Fprintln(s.runner.Log, "loaded a changed library or store")
	}
	return old.Close()
}
