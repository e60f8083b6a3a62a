package stream

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/internal/runner"
)

const (
	epoch = 1_700_000_000
	// machineTime is ten days after the events begin.
	machineTime = epoch*1000 + 10*day
)

func testWindows(partitions int32) *windows {
	w := newWindows(runner.Timing{Window: 10 * time.Second, Lateness: 2 * time.Second, Idle: time.Second})
	for id := range partitions {
		w.partition(id)
	}
	return w
}

func feed(w *windows, id int32, key string, second int64) (origin, placement) {
	p := w.partition(id)
	o := origin{time.Unix(epoch+second, 0), max(p.next, 0), id}
	p.next = o.offset + 1
	w.doubt(o.time.UnixMilli(), machineTime)
	_, placed := w.place(p, []byte(key), o)
	w.observe(p, o.time)
	return o, placed
}

type slot struct {
	key    string
	window int64
}

func slotOf(key string, o origin) slot { return slot{key, o.time.Unix() / 10} }

// The model keeps every event, and works the watermark out afresh for each.
func TestWindowsMatchANaiveModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, times, newest := testWindows(2), [2][]int64{}, map[slot]origin{}
		reached := func(times []int64) int64 {
			most := int64(-1000)
			for i := 1; i < len(times); i++ {
				most = max(most, min(times[i-1], times[i]))
			}
			return most
		}
		for i := range rapid.Int64Range(0, 150).Draw(t, "events") {
			id, key := rapid.Int32Range(0, 1).Draw(t, "partition"), rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "key")
			second := i + rapid.Int64Range(0, 25).Draw(t, "disorder")
			late := second/10*10+10 <= min(reached(times[0]), reached(times[1]))-2
			o, placed := feed(w, id, key, second)
			if times[id] = append(times[id], second); late != (placed == placedLate) {
				t.Fatalf("event %d: late is %v, but it was placed as %d", i, late, placed)
			}
			if s := slotOf(key, o); !late && o.compare(newest[s]) > 0 {
				newest[s] = o
			}
		}
		w.closeAll()
		got := map[slot]origin{}
		for _, e := range w.ready {
			got[slotOf(e.key, e.origin)] = e.origin
		}
		if len(got) != len(w.ready) || !maps.Equal(got, newest) {
			t.Fatalf("got %d results %v, want %v", len(w.ready), got, newest)
		}
	})
}

// At any moment, an event below its partition's offset must be late, written, or superseded by one
// that is written or will be read again. The event at the offset must be none of these.
func TestOffsetsLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, kept, now := testWindows(3), map[slot][]origin{}, int64(0)
		final := Offsets{}
		t.Repeat(map[string]func(*rapid.T){
			"events": func(t *rapid.T) {
				for range 4 {
					id, key := rapid.Int32Range(0, 2).Draw(t, "partition"), rapid.SampledFrom([]string{"a", "b"}).Draw(t, "key")
					if now++; w.partitions[id] == nil {
						continue
					}
					if o, placed := feed(w, id, key, now+rapid.SampledFrom([]int64{0, 1, 5, 20, 50000}).Draw(t, "ahead")); placed != placedLate {
						kept[slotOf(key, o)] = append(kept[slotOf(key, o)], o)
					}
				}
			},
			"tick":   func(t *rapid.T) { w.tick(time.Duration(rapid.IntRange(0, 15).Draw(t, "seconds")) * time.Second) },
			"revoke": func(t *rapid.T) { maps.Copy(final, w.revoke([]int32{rapid.Int32Range(1, 2).Draw(t, "partition")})) },
			"": func(t *rapid.T) {
				offsets, held := w.offsets(), map[origin]bool{}
				maps.Copy(offsets, final)
				for _, events := range kept {
					newest := slices.MaxFunc(events, origin.compare)
					written := slices.ContainsFunc(w.ready, func(e *entry) bool { return e.origin == newest })
					if !written && newest.offset < offsets[newest.partition] {
						t.Fatalf("%v is not written, and is below %v", newest, offsets)
					}
					for _, o := range events {
						held[origin{offset: o.offset, partition: o.partition}] = !slices.ContainsFunc(w.ready, func(e *entry) bool { return e.origin == o })
					}
				}
				for id, p := range w.partitions {
					if offset, ok := offsets[id]; ok && offset != p.next && !held[origin{offset: offset, partition: id}] {
						t.Fatalf("partition %d is held at %d by nothing", id, offset)
					}
				}
			},
		})
	})
}

func TestSupersededEventsHoldNoOffset(t *testing.T) {
	w := testWindows(2)
	feed(w, 0, "a", 1)
	feed(w, 1, "a", 2)
	if got := w.offsets(); !maps.Equal(got, Offsets{0: 1, 1: 0}) {
		t.Errorf("the offsets are %v", got)
	}
}

func TestEventsFarAheadMakeNoneLate(t *testing.T) {
	for _, strays := range [][]int64{{0}, {1}, {2}, {0, 1}, {1, 2}, {0, 1, 2, 3, 4, 5, 6}, {50}, {50, 51, 52}} {
		w := testWindows(1)
		for i := range int64(100) {
			second := i
			if slices.Contains(strays, i) {
				second += 7200
			}
			if _, placed := feed(w, 0, fmt.Sprint(i), second); placed == placedLate {
				t.Fatalf("with strays %v, event %d is late", strays, i)
			}
		}
		if len(w.open.all) > 2 {
			t.Errorf("with strays %v, %d windows are open", strays, len(w.open.all))
		}
		w.partition(0).behind = true
		if w.tick(time.Minute); w.offsets()[0] != 90 {
			t.Errorf("with strays %v, the offset is %d", strays, w.offsets()[0])
		}
	}
}

func TestAnyRunOfEventsAheadOfTheMachineMakesNoneLate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const now = machineTime/1000 - epoch
		w, first := testWindows(2), rapid.SampledFrom([]int64{0, 1, 5, 50}).Draw(t, "first")
		strays, ahead := rapid.Int64Range(1, 40).Draw(t, "strays"), rapid.SampledFrom([]int64{3600, 8 * 3600, 1e9}).Draw(t, "ahead")
		partitions := rapid.Int64Range(1, 2).Draw(t, "partitions")
		w.tick(time.Minute) // a partition that is left out is idle
		for i := range int64(200) {
			second := now + i
			if first <= i && i < first+strays {
				second += ahead
			}
			if _, placed := feed(w, int32(i%partitions), fmt.Sprint(i), second); placed == placedLate {
				t.Fatalf("event %d is late", i)
			}
		}
		if _, placed := feed(w, 0, "old", now+150); placed != placedLate {
			t.Fatal("the clock has not gone on")
		}
	})
}

func TestAnOldEventMovesNoClockBack(t *testing.T) {
	for name, start := range map[string]int64{"a stream of the past": 0, "a stream ahead of the machine": 1e8} {
		w := testWindows(1)
		for i := range int64(20) {
			feed(w, 0, "a", start+i)
		}
		for range 20 {
			if _, placed := feed(w, 0, "a", start-7200); placed != placedLate {
				t.Fatalf("in %s, an old event is not late", name)
			}
		}
	}
}

func TestTheClockFollowsARealGap(t *testing.T) {
	w := testWindows(1)
	for i := range int64(20) {
		feed(w, 0, "a", i+i/10*86400)
	}
	if len(w.ready) != 1 {
		t.Errorf("%d results are out, want the first day's", len(w.ready))
	}
}

func TestWindowsCloseInOrderWhateverOrderTheyOpenIn(t *testing.T) {
	w := newWindows(runner.Timing{Window: time.Second, Lateness: 24 * time.Hour})
	const seconds = 500
	for _, second := range rand.New(rand.NewPCG(1, 2)).Perm(seconds) {
		feed(w, 0, "a", int64(second))
	}
	if w.closeAll(); len(w.ready) != seconds || !slices.IsSortedFunc(w.ready, func(a, b *entry) int { return a.time.Compare(b.time) }) {
		t.Errorf("%d results are out, want %d in order", len(w.ready), seconds)
	}
}

func TestIdleAndNewPartitions(t *testing.T) {
	w := testWindows(2)
	w.partition(1).behind = true
	w.tick(time.Minute)
	for second := range int64(15) {
		feed(w, 0, "a", second)
	}
	if w.tick(time.Millisecond); len(w.ready) != 0 {
		t.Fatal("a window closed while a partition was behind")
	}
	w.partition(1).behind = false
	if w.tick(time.Millisecond); len(w.ready) != 1 {
		t.Fatal("an idle partition held a window open")
	}
	if _, placed := feed(w, 1, "a", 3); placed != placedLate {
		t.Error("an old event of a partition that was idle is not late")
	}
	if _, placed := feed(w, 2, "b", 3); placed == placedLate {
		t.Error("the backlog of a new partition is late")
	}
}

func TestAPauseWritesWindowsAndMakesNothingLate(t *testing.T) {
	w := testWindows(1)
	feed(w, 0, "a", 5)
	if w.tick(6 * time.Second); len(w.ready) != 0 {
		t.Fatal("the window was written before its time")
	}
	if w.tick(time.Second); len(w.ready) != 1 || w.offsets()[0] != 1 {
		t.Fatalf("%d results are out, at %v", len(w.ready), w.offsets())
	}
	feed(w, 0, "a", 4)
	feed(w, 0, "b", 6)
	if w.closeAll(); len(w.ready) != 2 || w.ready[1].key != "b" {
		t.Errorf("%d results are out, want a once and then b", len(w.ready))
	}
}
