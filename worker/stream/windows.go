package stream

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/guiyi/guiyi/internal/runner"
)

// origin says when and where an event came. Of two with one key, the greater is the newer.
type origin struct {
	time      time.Time
	offset    int64
	partition int32
}

func (o origin) compare(other origin) int {
	return cmp.Or(o.time.Compare(other.time), cmp.Compare(o.offset, other.offset), cmp.Compare(o.partition, other.partition))
}

// entry is an event that is to be written.
type entry struct {
	origin
	key string
	// cells is what decoder.appendCells made.
	cells []byte
	// written marks an entry that a pause in the stream let out, and that still turns older events away.
	written bool
}

// window holds the newest event for each key.
type window struct {
	end    instant
	newest map[string]*entry
	// due is the reading of windows.elapsed at which it would close if event time ran with real time.
	due time.Duration
	// waiting are the entries that are not written, as they came: nearly in order, and so quick to sort.
	waiting []*entry
}

// windows keeps the open windows, and the watermarks and offsets that go with them. It reads no clock and does no I/O.
type windows struct {
	runner.Timing
	partitions map[int32]*partition
	open       openWindows
	// furthest is the highest clock that a partition has had.
	furthest instant
	jump     jump
	observed int64 // events that told the time
	elapsed  time.Duration
	// ready is what closed windows have let out, in order of time within each.
	ready []*entry
}

func newWindows(timing runner.Timing) *windows {
	return &windows{Timing: timing, partitions: map[int32]*partition{}, open: openWindows{byEnd: map[instant]*window{}}, furthest: never, jump: noJump}
}

func (w *windows) partition(id int32) *partition {
	p := w.partitions[id]
	if p == nil {
		p = newPartition()
		w.partitions[id] = p
	}
	return p
}

// doubt takes the clocks' last jump back if an event at t shows it to be wrong: the event is far behind where they
// landed, and either the stream has hardly begun, or the machine's clock sides with the event. Call it before place.
func (w *windows) doubt(t, wall instant) {
	if t >= w.jump.to-w.Window.Milliseconds()-leap {
		return
	}
	if w.observed >= leapWitnesses && (w.jump.to <= wall+leap || t > wall+leap || t < w.jump.from-w.Lateness.Milliseconds()) {
		return
	}
	w.takeJumpBack()
}

// disputes reports whether an event at t is late only because of a recent leap, and is far behind where that landed.
// One such event is a straggler after a real gap, but a run of them is the stream going on after strays.
func (w *windows) disputes(p *partition, t instant) bool {
	j := w.jump
	return j.from != never && w.observed-j.observed < leapSettles && w.Window > 0 &&
		j.from-w.Lateness.Milliseconds() <= t && t < j.to-w.Window.Milliseconds()-leap && w.endOf(t) <= p.closed
}

func (w *windows) takeJumpBack() {
	w.furthest, w.jump = w.jump.from, noJump
	for _, p := range w.partitions {
		p.now, p.closed = min(p.now, w.furthest), min(p.closed, w.furthest-w.Lateness.Milliseconds())
	}
}

// observe notes the time of an event, whether or not it is kept. Call it after place.
func (w *windows) observe(p *partition, t time.Time) {
	before := p.now
	p.silent = 0
	w.observed++
	if p.observe(t.UnixMilli(), w.furthest, w.Window.Milliseconds()); p.now != before {
		if p.now > w.furthest+w.Window.Milliseconds()+leap {
			w.jump = jump{from: w.furthest, to: p.now, observed: w.observed}
		}
		w.furthest = max(w.furthest, p.now)
		w.advance()
	}
}

// endOf returns the end of the window that holds t.
func (w *windows) endOf(t instant) instant {
	size := w.Window.Milliseconds()
	return t - (t%size+size)%size + size
}

// placement is what became of an event.
type placement uint8

const (
	placedFirst placement = iota
	// placedInstead means that either it or the key's earlier event is superseded.
	placedInstead
	placedLate
)

// place returns the entry whose cells the caller must now set, or nil if the event is not to be written.
func (w *windows) place(p *partition, key []byte, o origin) (*entry, placement) {
	if w.Window == 0 {
		e := &entry{origin: o, key: string(key)}
		w.ready = append(w.ready, e)
		return e, placedFirst
	}
	t := o.time.UnixMilli()
	end := w.endOf(t)
	if end <= p.closed {
		return nil, placedLate
	}
	win := w.open.at(end)
	e, placed, opens := win.newest[string(key)], placedInstead, len(win.waiting) == 0
	switch {
	case e != nil && o.compare(e.origin) < 0:
		return nil, placed
	case e == nil || e.written:
		e, placed = &entry{key: string(key)}, placedFirst
		win.newest[e.key], win.waiting = e, append(win.waiting, e)
	}
	// The event that is furthest into the window says best how long it has left.
	if due := w.elapsed + time.Duration(end-t)*time.Millisecond + w.Lateness; opens || due < win.due {
		win.due = due
	}
	e.origin = o
	return e, placed
}

// watermark is the time before which no more events are expected. Quiet means that every partition is idle.
func (w *windows) watermark() (mark instant, quiet bool) {
	mark, quiet = w.furthest, true
	for _, p := range w.partitions {
		if p.behind || p.silent < w.Idle || p.silent == 0 {
			mark, quiet = min(mark, p.now), false
		}
	}
	return mark - w.Lateness.Milliseconds(), quiet
}

// advance closes the windows that the watermark has passed.
func (w *windows) advance() (quiet bool) {
	mark, quiet := w.watermark()
	for _, p := range w.partitions {
		p.closed = max(p.closed, mark)
	}
	w.closeUntil(mark)
	return quiet
}

// tick lets real time pass. It writes what no watermark will close soon: the last windows of a
// stream that has paused, and those dated far ahead, which would hold their offsets back.
// The watermark stays, so a producer that resumes where it stopped is not late.
func (w *windows) tick(passed time.Duration) {
	w.elapsed += passed
	for _, p := range w.partitions {
		p.silent += passed
	}
	quiet := w.advance()
	w.open.removeIf(func(win *window) bool {
		stray := w.furthest != never && win.end > w.furthest+2*w.Window.Milliseconds()+leap
		if win.due <= w.elapsed && (quiet || stray) {
			w.release(win)
		}
		return stray && len(win.waiting) == 0
	})
}

// closeAll is for the end of the input.
func (w *windows) closeAll() { w.closeUntil(math.MaxInt64) }

func (w *windows) closeUntil(mark instant) {
	for win := w.open.takeEnded(mark); win != nil; win = w.open.takeEnded(mark) {
		w.release(win)
	}
}

func (w *windows) release(win *window) {
	slices.SortFunc(win.waiting, func(a, b *entry) int { return a.compare(b.origin) })
	for _, e := range win.waiting {
		e.written = true
	}
	w.ready, win.waiting = append(w.ready, win.waiting...), nil
}

// offsets returns where each partition may resume once all that is ready is durable.
// An event that another partition's has superseded holds nothing back: the newer one is
// either written, or holds its own partition back.
func (w *windows) offsets() Offsets {
	offsets := Offsets{}
	for id, p := range w.partitions {
		if p.next >= 0 {
			offsets[id] = p.next
		}
	}
	for _, win := range w.open.all {
		for _, e := range win.waiting {
			if e.offset < offsets[e.partition] {
				offsets[e.partition] = e.offset
			}
		}
	}
	return offsets
}

// revoke forgets partitions and their events, and returns their offsets.
func (w *windows) revoke(ids []int32) Offsets {
	all, offsets := w.offsets(), Offsets{}
	for _, id := range ids {
		if offset, ok := all[id]; ok {
			offsets[id] = offset
		}
		delete(w.partitions, id)
	}
	for _, win := range w.open.all {
		win.waiting = slices.DeleteFunc(win.waiting, func(e *entry) bool {
			gone := slices.Contains(ids, e.partition)
			if gone {
				delete(win.newest, e.key)
			}
			return gone
		})
	}
	return offsets
}
