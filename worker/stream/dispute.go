package stream

import "bytes"

// dispute is a run of events that speak against the clock's last leap.
type dispute struct {
	events int
	// held are those that wait to hear whether they are late. None waits beyond a checkpoint, so they hold no offset back.
	held   []Record
	taking bool
}

// divert reports whether it has dealt with an event at t, which it does if the event joins a dispute or ends one.
func (c *consumer) divert(p *partition, r *Record, t instant) bool {
	d := &c.dispute
	switch {
	case d.taking:
		return false
	case c.windows.disputes(p, t):
		d.held = append(d.held, Record{Partition: r.Partition, Offset: r.Offset, Value: bytes.Clone(r.Value)})
		if d.events++; d.events == leapWitnesses {
			d.events = 0
			c.windows.takeJumpBack()
			c.takeHeld()
		}
		return true
	case d.events > 0:
		d.events = 0
		c.takeHeld()
		c.consume(p, r) // afresh, since the decoder has moved on
		return true
	}
	return false
}

// takeHeld judges the held events by the clock as it now stands.
func (c *consumer) takeHeld() {
	d := &c.dispute
	d.taking = true
	for i := range d.held {
		c.consume(c.windows.partition(d.held[i].Partition), &d.held[i])
	}
	d.held, d.taking = nil, false
}
