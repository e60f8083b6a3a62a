package runner

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"github.com/guiyi/guiyi/internal/spin"
	"github.com/guiyi/guiyi/rows"
)

// pipeline passes every batch of a table through a parallel step, and writes
// what comes out in the order of the table.
//
// Each goroutine takes its turn at reading, works on the batch that it read,
// and writes whatever is ready. With no goroutines set aside for reading or
// writing, n threads keep exactly n cores busy, and a batch stays in the cache
// of the core that parsed it.
type pipeline[Batch any] struct {
	read  func(*Batch) error // io.EOF at the end
	write func([]byte) error
	// newStep makes one goroutine's Step.
	newStep func(early earlyWriter) step[Batch]

	// free holds the output buffers that are not in use. Their number bounds
	// how far reading can get ahead of writing.
	free chan []byte

	reading spin.Mutex
	taken   int   // batches read
	readErr error // once set, read is not called again

	ordering sync.Mutex
	ready    map[int][]byte // by batch number; the next to write, if not being written, or later ones
	written  int
	advanced sync.Cond // written has gone up, or the pipeline has failed
}

// earlyWriter lets a step whose output is huge write the first part of it. It
// waits for all earlier batches.
type earlyWriter func(part []byte) error

// step appends the output of a batch to dst. Only one goroutine calls it.
type step[Batch any] func(dst []byte, input *Batch) ([]byte, error)

// Step appends the output of some rows to dst. Only one goroutine calls it.
type Step = step[rows.Batch]

// run returns when all its goroutines have ended.
func (p *pipeline[Batch]) run(ctx context.Context, threads int) error {
	// Spare buffers absorb batches of uneven cost.
	buffers := 2 * threads
	p.free, p.ready = make(chan []byte, buffers), map[int][]byte{}
	for range buffers {
		p.free <- nil
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	p.advanced.L = &p.ordering
	context.AfterFunc(ctx, func() {
		p.ordering.Lock()
		defer p.ordering.Unlock()
		p.advanced.Broadcast()
	})
	var workers sync.WaitGroup
	for range threads {
		workers.Go(func() {
			if err := p.work(ctx); err != nil {
				fail(err)
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

func (p *pipeline[Batch]) work(ctx context.Context) (err error) {
	defer catchPanic(&err)
	var number int
	process := p.newStep(func(part []byte) error { return p.writeEarly(ctx, number, part) })
	var input Batch
	for ctx.Err() == nil {
		var buffer []byte
		select {
		case buffer = <-p.free:
		case <-ctx.Done():
			return ctx.Err()
		}
		if number, err = p.take(&input); err != nil {
			p.free <- buffer
			return unlessEnd(err)
		}
		if buffer, err = process(buffer[:0], &input); err != nil {
			return err
		}
		if err := p.deliver(number, buffer); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// catchPanic keeps a panic from ending the process with an unfinished output left behind.
func catchPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
	}
}

// unlessEnd returns a read's error, unless it only marks the end of the table.
func unlessEnd(err error) error {
	if err == io.EOF { //nolint:errorlint // an error that wraps io.EOF is a fault, such as a lost connection
		return nil
	}
	return err
}

// take reads the next batch and returns its number.
func (p *pipeline[Batch]) take(input *Batch) (int, error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	if p.readErr == nil {
		p.readErr = p.read(input)
	}
	p.taken++
	return p.taken - 1, p.readErr
}

// deliver files a batch's output, then writes all that is next in order. Only
// the goroutine that takes the next output away can advance written, so there
// is one writer at a time and nobody waits for it.
func (p *pipeline[Batch]) deliver(number int, output []byte) error {
	p.ordering.Lock()
	p.ready[number] = output
	for {
		next, isReady := p.ready[p.written]
		delete(p.ready, p.written)
		p.ordering.Unlock()
		if !isReady {
			return nil
		}
		if err := p.write(next); err != nil {
			return err
		}
		p.free <- next
		p.ordering.Lock()
		p.written++
		p.advanced.Broadcast()
	}
}

func (p *pipeline[Batch]) writeEarly(ctx context.Context, number int, part []byte) error {
	p.ordering.Lock()
	for p.written < number && ctx.Err() == nil {
		p.advanced.Wait()
	}
	p.ordering.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	return p.write(part)
}
