package stream

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/internal/runner"
)

// listSink is a topic that keeps its messages' values.
type listSink struct{ values []string }

func (s *listSink) Write(_ context.Context, messages []Message) error {
	for _, m := range messages {
		s.values = append(s.values, string(m.Value))
	}
	return nil
}

func (*listSink) Flush(context.Context) error { return nil }
func (*listSink) Close() error                { return nil }

func TestAnEventTooLargeForATopicIsCutAndTheRestGoOn(t *testing.T) {
	const frame = len(`{"a":""}`) + 4 // with its cell's length
	sized := func(size int) string { return `{"a":"` + strings.Repeat("x", size-frame) + "\"}\n" }
	folder, sinks := t.TempDir(), map[string]*listSink{"test://out": {}, "test://dead": {}}
	writeFile(t, filepath.Join(folder, "in.jsonl"), sized(maxMessageBytes)+sized(maxMessageBytes+1)+sized(100))
	job := loadJob(t, folder, "{input: in.jsonl, output: 'test://out', stream: {dead_letter: 'test://dead'}}")
	_, err := Run(t.Context(), &runner.Runner{Threads: 1, Log: io.Discard}, job, Options{Topics: Topics{
		Is:       func(location string) bool { return sinks[location] != nil },
		OpenSink: func(_ context.Context, location string) (Sink, error) { return sinks[location], nil },
	}})
	out, dead := sinks["test://out"].values, sinks["test://dead"].values
	if err != nil || len(out) != 2 || len(dead) != 1 {
		t.Fatalf("%d results and %d dead letters: %v", len(out), len(dead), err)
	}
	if !strings.Contains(dead[0], "900 KiB for a topic (cut from") || len(dead[0]) > maxLetterBytes+1000 {
		t.Errorf("the dead letter has %d bytes: %.200s", len(dead[0]), dead[0])
	}
}
