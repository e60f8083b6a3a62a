//go:build unix

package stream

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/guiyi/guiyi/internal/runner"
)

func TestAPipeThatFailsLosesNoOpenWindow(t *testing.T) {
	folder := t.TempDir()
	pipe := filepath.Join(folder, "in.jsonl")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	job := loadJob(t, folder, "{input: in.jsonl, output: out.jsonl, stream: {time: ts, key: k, window: 1h}}")
	event := eventsFrom(0, 1)[0] + "\n"
	go os.WriteFile(pipe, []byte(event+strings.Repeat("a", 17<<20)), 0o600) //nolint:errcheck // the reader leaves before the end
	_, err := Run(t.Context(), &runner.Runner{Threads: 1, Log: io.Discard}, job, new(channelSource).options())
	if got, _ := os.ReadFile(filepath.Join(folder, "out.jsonl")); string(got) != event || err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("wrote %q, and ended with %v", got, err)
	}
}
