//go:build linux

package udf_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guiyi/guiyi/internal/testengine"
)

// session runs many statements in one JVM, and lets the test act between them.
type session struct {
	*testengine.Warehouse
	t      testing.TB
	script strings.Builder
	stops  []func(testengine.Output)
	jvm    *exec.Cmd
}

// step adds statements, which may fail, and a check of what they printed. The engine waits for the check.
func (s *session) step(statements string, check func(testengine.Output)) {
	gate := filepath.Join(s.Dir, fmt.Sprint("gate", len(s.stops)))
	must(s.t, syscall.Mkfifo(gate, 0o600))
	fmt.Fprintf(&s.script, "%s\n!cat %s;\n", statements, gate)
	s.stops = append(s.stops, check)
}

// run runs the steps, and empties the session for more.
func (s *session) run() {
	s.jvm = s.Command(s.script.String(), "--hiveconf", "hive.cli.errors.ignore=true")
	stdout, newRows := s.capture("stdout")
	stderr, newMessages := s.capture("stderr")
	s.jvm.Stdout, s.jvm.Stderr = stdout, stderr
	must(s.t, s.jvm.Start())
	ended := make(chan error, 1)
	go func() { ended <- s.jvm.Wait() }()
	for i, check := range s.stops {
		path := filepath.Join(s.Dir, fmt.Sprint("gate", i))
		var gate *os.File
		for gate == nil {
			select {
			case err := <-ended:
				s.t.Fatalf("the engine ended before step %d: %v\n%s", i, err, newMessages())
			case <-time.After(5 * time.Millisecond):
				gate, _ = os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0) // fails until cat has it open
			}
		}
		func() {
			defer gate.Close()
			check(testengine.Output{Stdout: newRows(), Stderr: newMessages()})
		}()
		must(s.t, os.Remove(path))
	}
	if err := <-ended; err != nil {
		s.t.Log("the engine's status, which reflects the steps that must fail:", err)
	}
	s.script.Reset()
	s.stops = nil
}

// capture returns a file, and a function that returns what was written to it since the last call.
func (s *session) capture(name string) (*os.File, func() string) {
	file, err := os.Create(filepath.Join(s.Dir, name))
	must(s.t, err)
	s.t.Cleanup(func() { file.Close() })
	seen := 0
	return file, func() string {
		all, err := os.ReadFile(file.Name())
		must(s.t, err)
		var kept strings.Builder
		for line := range strings.Lines(string(all[seen:])) {
			if !strings.HasPrefix(line, "\tat ") && !strings.HasPrefix(line, "WARN StatusConsoleListener") {
				kept.WriteString(line)
			}
		}
		seen = len(all)
		return kept.String()
	}
}

// prints returns a check that the statements printed these lines.
func (s *session) prints(what string, lines ...string) func(testengine.Output) {
	return func(got testengine.Output) {
		if want := strings.Join(lines, "\n") + "\n"; !strings.HasSuffix(got.Stdout, want) {
			s.t.Errorf("%s: got %q, want %q\n%s", what, got.Stdout, want, got.Stderr)
		}
	}
}

// fails returns a check that the statements failed for this reason.
func (s *session) fails(reason string) func(testengine.Output) {
	return func(got testengine.Output) {
		if !strings.Contains(got.Stderr, reason) || strings.Contains(got.Stdout, "answered") {
			s.t.Errorf("want a failure that says %q, got %q\n%s", reason, got.Stdout, got.Stderr)
		}
	}
}

// folders lists what the jar has extracted.
func (s *session) folders() []string {
	folders, _ := filepath.Glob(filepath.Join(s.TempDir(), "guiyi-udf-*"))
	return folders
}

// children lists the processes that run a binary extracted by this session.
func (s *session) children() (ids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if command, _ := os.ReadFile(file); bytes.HasPrefix(command, []byte(s.TempDir())) {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			ids = append(ids, id)
		}
	}
	return ids
}

// eventually may be called from any goroutine.
func (s *session) eventually(what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if holds() {
			return
		}
	}
	s.t.Errorf("it never came about that %s", what)
}

func (s *session) awaitNoChildren() {
	s.eventually("no child is left", func() bool { return len(s.children()) == 0 })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
