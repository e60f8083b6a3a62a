// Package meter measures the time and the memory of other processes, for the benchmarks.
// Memory, and the CPU time of a process that is still running, are measured only on Linux.
package meter

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Cost is what some work took.
type Cost struct {
	// CPU is user and system time together.
	Wall, CPU time.Duration
	// Peak is the most resident bytes, mapped files included.
	Peak int64
}

// Build compiles a main package of this module into a folder, as a release is, and returns the program's path.
func Build(ctx context.Context, dir, pkg string) (string, error) {
	path := filepath.Join(dir, filepath.Base(pkg))
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-o", path, "github.com/guiyi/guiyi/"+pkg)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	return path, Execute(build)
}

// Execute runs a command, and shows its standard error only if it fails.
func Execute(cmd *exec.Cmd) error {
	var messages bytes.Buffer
	cmd.Stderr = &messages
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, &messages)
	}
	return nil
}

// Launcher is the path of a small program that starts a command and reports its cost.
// Linux begins a child's peak memory at that of its parent, so a large parent cannot measure it.
// The zero Launcher runs commands and measures nothing.
type Launcher string

// NewLauncher builds the program in a folder.
func NewLauncher(ctx context.Context, dir string) (Launcher, error) {
	path, err := Build(ctx, dir, "internal/meter/launch")
	return Launcher(path), err
}

// Run measures a command from the start of its process to the end, with the children that it waited for.
func (l Launcher) Run(cmd *exec.Cmd) (cost Cost, _ error) {
	if l == "" {
		return cost, Execute(cmd)
	}
	report := string(l) + ".report"
	cmd.Path, cmd.Args = string(l), append([]string{string(l), report, cmd.Path}, cmd.Args[1:]...)
	if err := Execute(cmd); err != nil {
		return cost, err
	}
	text, err := os.ReadFile(report)
	if err == nil {
		_, err = fmt.Sscan(string(text), &cost.Wall, &cost.CPU, &cost.Peak)
	}
	return cost, err
}
