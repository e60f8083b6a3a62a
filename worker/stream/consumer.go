package stream

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	day = 24 * 60 * 60 * 1000
	// maxMessageBytes leaves room for the linker's results in a topic's usual limit of 1 MB.
	maxMessageBytes = 900 << 10
)

// consumer implements Consumer.
type consumer struct {
	// ctx is for writing, and outlives a request to stop.
	ctx     context.Context
	toTopic bool

	mutex      sync.Mutex
	failure    error
	decoder    *decoder
	windows    *windows
	results    *results
	dead       *deadLetters
	counts     Counts
	unreadable int64 // the malformed events that are no JSON object
	key, cells []byte
	wall       instant
	dispute    dispute
}

// do runs one step at a time, and then writes what it has let out. The first failure is final.
func (c *consumer) do(step func() error) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.failure == nil {
		c.failure = step()
	}
	if c.failure == nil {
		c.failure = c.send()
	}
	return c.failure
}

func (c *consumer) send() error {
	ready := c.windows.ready
	if err := c.results.send(c.ctx, ready); err != nil {
		return err
	}
	c.counts.Written += int64(len(ready))
	clear(ready)
	c.windows.ready = ready[:0]
	return c.dead.send(c.ctx)
}

func (c *consumer) Assign(partitions []int32) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, id := range partitions {
		c.windows.partition(id)
	}
}

func (c *consumer) Behind(id int32, behind bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if p := c.windows.partitions[id]; p != nil {
		p.behind = behind
	}
}

func (c *consumer) Consume(records []Record) error {
	return c.do(func() error {
		c.wall = time.Now().UnixMilli()
		for i := range records {
			r := &records[i]
			p := c.windows.partition(r.Partition)
			p.next = r.Offset + 1
			c.counts.Read++
			c.consume(p, r)
		}
		return nil
	})
}

func (c *consumer) consume(p *partition, r *Record) {
	if err := c.take(p, r); err != nil {
		c.counts.Malformed++
		c.dead.add(r, reasonMalformed, err.Error())
	}
}

// take returns the fault of a malformed event.
func (c *consumer) take(p *partition, r *Record) error {
	d := c.decoder
	if err := d.Read(r.Value); err != nil {
		c.unreadable++
		return err
	}
	keeps, err := d.keeps()
	if err != nil {
		return err
	}
	t, err := d.readTime()
	timed := err == nil && !t.IsZero()
	if timed {
		if c.windows.doubt(t.UnixMilli(), c.wall); c.divert(p, r, t.UnixMilli()) {
			return nil
		}
	}
	future := timed && c.isFuture(t.UnixMilli())
	switch {
	case !keeps:
		c.counts.Filtered++
	case err != nil:
		return err
	case future:
		c.counts.Future++
		c.dead.add(r, reasonFuture, "it is dated far ahead of both the stream and this machine's clock")
	default:
		if err := c.keep(p, r, t); err != nil {
			return err
		}
	}
	// Events that are filtered out tell the time as well as any.
	if timed && !future {
		c.windows.observe(p, t)
	}
	return nil
}

// isFuture knows the dates that would stop a clock for good, or a key's latest record.
func (c *consumer) isFuture(t instant) bool {
	stores := c.results.store != nil
	if c.windows.furthest == never {
		return stores && t > c.wall+366*day
	}
	return (stores || c.windows.Window > 0) && t > max(c.wall, c.windows.furthest)+day
}

func (c *consumer) keep(p *partition, r *Record, t time.Time) (err error) {
	if c.key, err = c.decoder.appendKey(c.key[:0]); err != nil {
		return err
	}
	if c.cells, err = c.decoder.appendCells(c.cells[:0]); err != nil {
		return err
	}
	if c.toTopic && len(c.key)+len(c.cells) > maxMessageBytes {
		return fmt.Errorf("its result is over the limit of %d KiB for a topic", maxMessageBytes>>10)
	}
	e, placed := c.windows.place(p, c.key, origin{t, r.Offset, r.Partition})
	if e != nil {
		e.cells = append(e.cells[:0], c.cells...)
	}
	switch placed {
	case placedInstead:
		c.counts.Superseded++
	case placedLate:
		c.counts.Late++
		c.dead.add(r, reasonLate, "its window had closed: the watermark was "+time.UnixMilli(p.closed).UTC().Format(time.RFC3339Nano))
	case placedFirst:
	}
	return nil
}

func (c *consumer) Revoke(partitions []int32) (Offsets, error) {
	return c.checkpoint(func() Offsets { return c.windows.revoke(partitions) })
}

// checkpoint makes all that has been written durable, and only then reads the offsets.
func (c *consumer) checkpoint(read func() Offsets) (offsets Offsets, err error) {
	err = c.do(func() error {
		c.takeHeld()
		if err := c.send(); err != nil {
			return err
		}
		if err := c.results.flush(c.ctx); err != nil {
			return err
		}
		if err := c.dead.flush(c.ctx); err != nil {
			return err
		}
		offsets = read()
		return nil
	})
	return offsets, err
}

func (c *consumer) closeWindows() error {
	return c.do(func() error { c.takeHeld(); c.windows.closeAll(); return nil })
}

// rescue writes the open windows after the input has failed. An output that must be whole stays as it was.
func (c *consumer) rescue() error {
	if err := c.closeWindows(); err != nil {
		return err
	}
	_, err := c.checkpoint(c.windows.offsets)
	return err
}

// finish writes the open windows, and completes the outputs.
func (c *consumer) finish() error {
	if err := c.closeWindows(); err != nil {
		return err
	}
	if err := c.dead.finish(c.ctx); err != nil {
		return err
	}
	if _, replaces := c.results.output.(*wholeOutput); replaces && c.counts.Read > 0 && c.counts.Malformed == c.counts.Read {
		return errors.New("every event is malformed, so the output was left as it was: the dead letters say why")
	}
	return c.results.finish(c.ctx)
}
