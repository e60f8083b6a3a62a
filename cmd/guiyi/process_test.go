//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

func linkProcess(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), "guiyi", append([]string{"link", "--library", "testdata/tables/std.csv"}, args...)...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// manyOrders writes an input of several batches, and returns its path.
func manyOrders(t *testing.T) string {
	t.Helper()
	text := []byte("id\taddress\n")
	for i := range 6000 {
		text = fmt.Appendf(text, "%d\t翠湖花园%d栋%d单元50%d室\n", i, 3+i%2, 1+i%3, i%5)
	}
	path := filepath.Join(t.TempDir(), "orders.tsv")
	must(t, os.WriteFile(path, text, 0o600))
	return path
}

func TestOutputIsTheSameOnAnyThreads(t *testing.T) {
	input := manyOrders(t)
	want, err := linkProcess(t, "--threads", "1", input).Output()
	must(t, err)
	for i, line := range strings.Split(strings.TrimSuffix(string(want), "\n"), "\n")[1:] {
		if !strings.HasPrefix(line, fmt.Sprint(i, "\t")) {
			t.Fatalf("row %d is %s", i, line)
		}
	}
	for _, threads := range []string{"2", "16"} {
		got, err := linkProcess(t, "--threads", threads, input).Output()
		if must(t, err); !bytes.Equal(got, want) {
			t.Errorf("the output on %s threads differs from that on one", threads)
		}
	}
}

func TestSignalLeavesEarlierOutput(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		folder := t.TempDir()
		output := filepath.Join(folder, "linked.csv")
		must(t, os.WriteFile(output, []byte("earlier"), 0o600))
		files := func() int {
			entries, err := os.ReadDir(folder)
			must(t, err)
			return len(entries)
		}

		process := linkProcess(t, "-o", output)
		var stderr strings.Builder
		process.Stderr = &stderr
		stdin, err := process.StdinPipe()
		must(t, err)
		must(t, process.Start())
		// The pipe stays open, so the signal finds the process waiting for more.
		_, err = io.WriteString(stdin, "address\n"+strings.Repeat("翠湖花园3栋\n", 100))
		must(t, err)
		for deadline := time.Now().Add(time.Minute); files() == 1; time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the output was never begun")
			}
		}
		must(t, process.Process.Signal(signal))
		err = process.Wait()

		if process.ProcessState.ExitCode() != exitFailure || stderr.String() != "guiyi: interrupted\n" {
			t.Errorf("%v: got %v and %q", signal, err, stderr.String())
		}
		if kept, _ := os.ReadFile(output); string(kept) != "earlier" || files() != 1 {
			t.Errorf("%v: the output holds %.40q, among %d files", signal, kept, files())
		}
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	process := linkProcess(t, manyOrders(t))
	var stderr strings.Builder
	process.Stderr = &stderr
	stdout, err := process.StdoutPipe()
	must(t, err)
	must(t, process.Start())
	_, err = stdout.Read(make([]byte, 10))
	must(t, err)
	must(t, stdout.Close())
	if err := process.Wait(); stderr.Len() > 0 || err == nil || !strings.Contains(err.Error(), "broken pipe") {
		t.Errorf("got %v and %q", err, stderr.String())
	}
}

func TestFailedWriteLeavesEarlierOutput(t *testing.T) {
	output := filepath.Join(t.TempDir(), "linked.csv")
	must(t, os.WriteFile(output, []byte("earlier"), 0o600))
	// A limit on file size fails a write midway, as a full disk does.
	args := append([]string{"-c", `trap '' XFSZ; ulimit -f 100; exec "$@"`, "sh"}, linkProcess(t, manyOrders(t), "-o", output).Args...)
	process := exec.CommandContext(t.Context(), "sh", args...)
	message, err := process.CombinedOutput()
	if process.ProcessState.ExitCode() != exitFailure || !bytes.Contains(message, []byte("linked.csv: file too large")) {
		t.Errorf("got %v and %q", err, message)
	}
	entries, _ := os.ReadDir(filepath.Dir(output))
	if kept, _ := os.ReadFile(output); string(kept) != "earlier" || len(entries) != 1 {
		t.Errorf("the output holds %.40q, among %d files", kept, len(entries))
	}
}

// onTerminal returns all that a process shows on a terminal.
func onTerminal(t *testing.T, process *exec.Cmd) string {
	t.Helper()
	terminal, err := pty.Start(process)
	must(t, err)
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // on Linux the end of a terminal is an error
	_ = process.Wait()               // the tests go by what was shown
	return string(shown)
}

func TestProgressIsOnlyForTerminals(t *testing.T) {
	const bar = "\rlinking: "
	args := []string{manyOrders(t), "-o", filepath.Join(t.TempDir(), "linked.csv")}
	if shown := onTerminal(t, linkProcess(t, args...)); !strings.Contains(shown, bar) || !strings.Contains(shown, "\r6,000 rows in") {
		t.Errorf("a terminal shows %q", shown)
	}
	if shown := onTerminal(t, linkProcess(t, append(args, "--quiet")...)); shown != "" {
		t.Errorf("with --quiet, a terminal shows %q", shown)
	}
	if shown := onTerminal(t, linkProcess(t, "testdata/tables/orders.csv")); strings.Contains(shown, bar) || !strings.Contains(shown, "std_id") {
		t.Errorf("with the rows on it, a terminal shows %q", shown)
	}
	if log, err := linkProcess(t, args...).CombinedOutput(); err != nil || bytes.ContainsRune(log, '\r') {
		t.Errorf("a log gets %q, %v", log, err)
	}
}

func TestTerminalIsNoInput(t *testing.T) {
	if shown := onTerminal(t, linkProcess(t)); !strings.Contains(shown, "no input: name a table") {
		t.Errorf("a terminal shows %q", shown)
	}
}
