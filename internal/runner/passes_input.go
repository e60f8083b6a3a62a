package runner

import (
	"context"
	"sync"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/internal/publish"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// inputPasses links rows as they are read, and counts them in the summary.
type inputPasses struct {
	*Runner
	task     *task
	summary  *Summary
	links    []publish.Link     // to count for a report, if the output has one
	examples map[int][]int      // see Job.exampleColumns
	linked   func(linker.Tally) // if set, it sees the counts of each batch
	kept     *spool             // between the passes of a merge; nil if there is no second

	counting sync.Mutex
	counters []*publish.Counter
}

func (p *inputPasses) addCounter() *publish.Counter {
	counter := newCounter(p.links, p.task.linker, p.examples)
	p.counting.Lock()
	defer p.counting.Unlock()
	p.counters = append(p.counters, counter)
	return counter
}

// newLink returns one goroutine's way to link a batch. Use sees the rows beside their results.
func (p *inputPasses) newLink(ctx context.Context, out *linker.Output) func(input *rows.Batch, use func(input, results *rows.Batch) error) error {
	counter := p.addCounter()
	return func(input *rows.Batch, use func(input, results *rows.Batch) error) error {
		tally, err := p.task.linker.Process(ctx, input, out)
		if err != nil {
			return err
		}
		p.counting.Lock()
		p.summary.Add(tally)
		p.counting.Unlock()
		if p.linked != nil {
			p.linked(tally)
		}
		return out.Each(input, func(input, results *rows.Batch) error {
			counter.CountWith(input, results)
			return use(input, results)
		})
	}
}

func (p *inputPasses) figures() publish.Figures {
	figures := p.counted()
	figures.Rows = p.summary.Rows // results that have no columns have no rows to count
	figures.Trim()
	return figures
}

func (p *inputPasses) counted() (figures publish.Figures) {
	for _, counter := range p.counters {
		figures.Add(counter.Figures())
	}
	return figures
}

func (p *inputPasses) clean(ctx context.Context, load *identity.Load) error {
	input := p.task.input
	read, finish := withProgress(p.Runner, input, "cleaning")
	defer finish()
	position := 0
	pass := pipeline[spooled]{
		read: func(batch *spooled) error {
			err := read(&batch.input)
			batch.first, position = position, position+batch.Len()
			if done, total := input.Progress(); done > 0 {
				load.Expect(int(float64(position) * float64(total) / float64(done)))
			}
			return err
		},
		newStep: func(earlyWriter) step[spooled] {
			var out linker.Output
			link := p.newLink(ctx, &out)
			return func(dst []byte, batch *spooled) ([]byte, error) {
				err := link(&batch.input, func(input, results *rows.Batch) error {
					if load.Add(batch.first, &out.Cleaned); p.kept != nil {
						dst = results.Save(input.Save(dst))
					}
					return nil
				})
				return dst, err
			}
		},
		write: writeNothing,
	}
	if p.kept != nil {
		pass.write = p.kept.write
	}
	return pass.run(ctx, p.threads())
}

func writeNothing([]byte) error { return nil }

func (p *inputPasses) write(ctx context.Context, result *identity.Result, to rowSink) error {
	if result != nil {
		p.kept.total = p.summary.Rows
		read, finish := withProgress(p.Runner, p.kept, "writing")
		defer finish()
		return p.writeLinked(ctx, read, result, to)
	}
	return p.pump(ctx, p.task.input, to.Write, func(writeEarly earlyWriter) Step {
		link := p.newLink(ctx, new(linker.Output))
		return func(dst []byte, input *rows.Batch) ([]byte, error) {
			err := link(input, func(input, results *rows.Batch) (err error) {
				if len(dst) > 0 {
					err = writeEarly(dst)
				}
				dst = to.Encode(dst[:0], input, results)
				return err
			})
			return dst, err
		}
	})
}
