package stream

import (
	"math"
	"slices"
	"time"
)

// instant is an event's time in milliseconds since 1970, which is as fine as windows are cut.
type instant = int64

const (
	never instant = math.MinInt64 / 2
	// leap is the longest step, beyond a window, that two events may move a clock by.
	leap = 10 * 60 * 1000
	// leapWitnesses is how many events in a row it takes to move a clock further.
	leapWitnesses = 8
	// leapSettles is the number of events after which a leap can no longer be disputed.
	leapSettles = 1000
)

// clock is the time that a partition has reached. No event moves it alone, since its date may be wrong.
type clock struct {
	now    instant
	recent [leapWitnesses]instant
	count  uint
}

// observe takes an event's time. Furthest is the highest clock that any partition has had.
func (c *clock) observe(t, furthest, window instant) {
	agreed := min(t, c.recent[(c.count-1)%leapWitnesses])
	c.recent[c.count%leapWitnesses] = t
	switch c.count++; {
	case c.count == 1:
	case furthest == never || agreed <= furthest+window+leap:
		c.now = max(c.now, agreed)
	case c.count >= leapWitnesses:
		c.now = max(c.now, slices.Min(c.recent[:]))
	}
}

// jump is the start of the stream's clock, or a step of more than a leap.
type jump struct {
	from, to instant
	observed int64 // the count of events by then
}

var noJump = jump{from: never, to: never}

// partition is how far one partition has come.
type partition struct {
	clock
	// next is the offset after the last record, or -1 before the first.
	next int64
	// closed is the highest watermark since the partition was assigned. Earlier windows take no more of its events.
	closed instant
	behind bool
	// silent is how long no event with a time has come.
	silent time.Duration
}

func newPartition() *partition { return &partition{clock: clock{now: never}, next: -1, closed: never} }
