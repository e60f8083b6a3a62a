package stream

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/internal/runner"
)

// eventsFrom returns events a second apart, each with a key of its own.
func eventsFrom(second, count int) (events []string) {
	for i := second; i < second+count; i++ {
		events = append(events, fmt.Sprintf(`{"k":%d,"ts":%d}`, i, epoch+i))
	}
	return events
}

func TestARunOfEventsFromBeforeALeapTakesItBack(t *testing.T) {
	const ahead = 7200
	for name, c := range map[string]struct {
		after []string
		late  int64
	}{
		"eight strays":                {slices.Concat(eventsFrom(ahead, 8), eventsFrom(50, 100)), 0},
		"many strays":                 {slices.Concat(eventsFrom(ahead, 500), eventsFrom(50, 8)), 0},
		"strays twice":                {slices.Concat(eventsFrom(ahead, 9), eventsFrom(50, 20), eventsFrom(2*ahead, 9), eventsFrom(70, 20)), 0},
		"the clock goes on":           {slices.Concat(eventsFrom(ahead, 9), eventsFrom(50, 100), eventsFrom(60, 1)), 1},
		"stragglers after a real gap": {slices.Concat(eventsFrom(ahead, 9), eventsFrom(50, 7), eventsFrom(ahead+9, 1), eventsFrom(57, 7)), 14},
		"late before the leap":        {slices.Concat(eventsFrom(ahead, 9), eventsFrom(10, 20)), 20},
		"a leap that has settled":     {slices.Concat(eventsFrom(ahead, leapWitnesses+leapSettles), eventsFrom(50, 20)), 20},
	} {
		folder, events := t.TempDir(), append(eventsFrom(0, 50), c.after...)
		writeFile(t, filepath.Join(folder, "in.jsonl"), strings.Join(events, "\n"))
		job := loadJob(t, folder, "{input: in.jsonl, output: out.jsonl, stream: {time: ts, key: k, window: 10s, dead_letter: dead.jsonl}}")
		summary, err := Run(t.Context(), &runner.Runner{Threads: 1, Log: io.Discard}, job, new(channelSource).options())
		if err != nil || summary.Late != c.late || summary.Written != int64(len(events))-c.late {
			t.Errorf("%s: %v, %v", name, summary, err)
		}
	}
}

func TestNoOffsetPassesAnEventThatIsHeld(t *testing.T) {
	folder, source := t.TempDir(), &channelSource{events: make(chan string)}
	stop := source.start(t, loadJob(t, folder, "{input: 'test://events', output: out.jsonl, stream: {time: ts, key: k, window: 10s, dead_letter: dead.jsonl}}"))
	for _, event := range slices.Concat(eventsFrom(0, 10), eventsFrom(7200, 8), eventsFrom(10, 3)) {
		source.events <- event
	}
	stop()
	if dead, _ := os.ReadFile(filepath.Join(folder, "dead.jsonl")); strings.Count(string(dead), `"late"`) != 3 {
		t.Errorf("the dead letters are %s", dead)
	}
}
