package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/internal/publish"
	"github.com/guiyi/guiyi/internal/shard"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// shardPasses reads rows that workers have linked.
type shardPasses struct {
	*Runner
	run    Staged
	counts Counts // if known
}

func (p *shardPasses) figures() publish.Figures { return p.counts.Figures }

func (p *shardPasses) clean(ctx context.Context, load *identity.Load) error {
	spec, err := p.run.Job.identity()
	if err != nil {
		return err
	}
	load.Expect(int(p.counts.Tally.Rows))
	if p.run.Plan.CleansAgain {
		return p.cleanAgain(ctx, spec, load)
	}
	read, stop := p.read(ctx, func(ctx context.Context, number int) (func(*spooled) error, error) {
		results, err := p.run.Results(ctx, number)
		identifiers, _ := splitResults(results)
		reader := shard.NewReader(identifiers, spec.Config().Width())
		return func(batch *spooled) error { return reader.Read(&batch.input) }, err
	})
	defer stop()
	pass := pipeline[spooled]{read: read, write: writeNothing, newStep: func(earlyWriter) step[spooled] {
		return func(dst []byte, batch *spooled) ([]byte, error) {
			load.Add(batch.first, &batch.input)
			return dst, nil
		}
	}}
	return pass.run(ctx, p.threads())
}

// cleanAgain is clean for results that hold no identifiers.
func (p *shardPasses) cleanAgain(ctx context.Context, spec *linker.Identity, load *identity.Load) error {
	spec.CleanValues = false // the results have them
	cleaner, err := linker.New(linker.Config{Input: table.ColumnNames(p.run.Plan.Input), Identity: spec})
	if err != nil {
		return err
	}
	read, stop := p.read(ctx, func(ctx context.Context, number int) (func(*spooled) error, error) {
		data, err := p.run.Shard(ctx, number)
		reader := shard.NewReader(data, len(p.run.Plan.Input))
		return func(batch *spooled) error { return reader.Read(&batch.input) }, err
	})
	defer stop()
	pass := pipeline[spooled]{read: read, write: writeNothing, newStep: func(earlyWriter) step[spooled] {
		var out linker.Output
		return func(dst []byte, batch *spooled) ([]byte, error) {
			_, err := cleaner.Process(ctx, &batch.input, &out)
			if err == nil {
				load.Add(batch.first, &out.Cleaned)
			}
			return dst, err
		}
	}}
	return pass.run(ctx, p.threads())
}

func (p *shardPasses) write(ctx context.Context, result *identity.Result, to rowSink) error {
	inputWidth := len(p.run.Plan.Input)
	resultWidth := len(p.run.Plan.Output) - inputWidth
	if result != nil {
		resultWidth -= len(linker.IDColumns(""))
	}
	read, stop := p.read(ctx, func(ctx context.Context, number int) (func(*spooled) error, error) {
		results, err := p.run.Results(ctx, number)
		data, answers := splitResults(results)
		if err == nil && !p.run.Job.extracts() {
			data, err = p.run.Shard(ctx, number)
		}
		left, right := shard.NewReader(data, inputWidth), shard.NewReader(answers, resultWidth)
		return func(batch *spooled) error { return readBoth(left, right, &batch.input, &batch.results) }, err
	})
	defer stop()
	return p.writeLinked(ctx, read, result, to)
}

// readBoth reads a batch and its results, which must match row for row.
func readBoth(left, right *shard.Reader, input, results *rows.Batch) error {
	leftErr, rightErr := left.Read(input), right.Read(results)
	if (leftErr == nil) != (rightErr == nil) || results.Width() > 0 && results.Len() != input.Len() {
		return shard.ErrDamaged
	}
	return cmp.Or(unlessEnd(rightErr), leftErr)
}

// read returns the batches of all shards in order, and fetches one shard ahead.
func (p *shardPasses) read(ctx context.Context, open func(context.Context, int) (func(*spooled) error, error)) (read func(*spooled) error, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	opened := make(chan func(*spooled) error)
	go func() {
		defer close(opened)
		for number := 0; number < p.run.Shards && ctx.Err() == nil; number++ {
			next, err := open(ctx, number)
			if err != nil {
				next = func(*spooled) error { return fmt.Errorf("fetching: %w", err) }
			}
			opened <- next
		}
	}()
	var current func(*spooled) error
	number, position := 0, 0
	read = func(batch *spooled) error {
		for ; number < p.run.Shards; current, number = nil, number+1 {
			if current == nil {
				if current = <-opened; current == nil {
					return ctx.Err()
				}
			}
			switch err := current(batch); {
			case err == nil:
				batch.first, position = position, position+batch.Len()
				return nil
			case unlessEnd(err) != nil:
				return fmt.Errorf("shard %d: %w", number, err)
			}
		}
		if want := p.counts.Tally.Rows + p.counts.Tally.Repeats; want > 0 && int64(position) != want {
			return fmt.Errorf("the shards hold %s, but %s were linked", rowCount(int64(position)), rowCount(want))
		}
		return io.EOF
	}
	return read, func() {
		cancel()
		for range opened { // until the fetching has ended
		}
	}
}
