package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/guiyi/guiyi/internal/meter"
)

// program is the guiyi binary under test.
type program struct {
	path       string
	launcher   meter.Launcher
	profileDir string // if set, each run leaves its CPU profile here
	profiles   []string
}

// newProgram builds guiyi in dir, unless the options name a binary.
func newProgram(ctx context.Context, dir string, o options) (_ *program, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	p := &program{path: o.binary}
	if o.profile != "" {
		p.profileDir = dir
	}
	if p.path == "" {
		if p.path, err = meter.Build(ctx, dir, "cmd/guiyi"); err != nil {
			return nil, err
		}
	}
	p.launcher, err = meter.NewLauncher(ctx, dir)
	return p, err
}

// run runs a command, from the start of its process to the end, and counts that run in c.
func (p *program) run(c *cost, args ...string) error {
	if p.profileDir != "" {
		profile := filepath.Join(p.profileDir, fmt.Sprintf("run%d.prof", len(p.profiles)+1))
		p.profiles, args = append(p.profiles, profile), append(args, "--cpu-profile", profile)
	}
	took, err := p.launcher.Run(exec.Command(p.path, args...))
	if err != nil {
		return err
	}
	if c.time == 0 || took.Wall < c.time {
		c.time = took.Wall
	}
	c.peak = max(c.peak, took.Peak)
	return nil
}

// mergeProfiles writes one profile of all the runs.
func (p *program) mergeProfiles(path string) error {
	return meter.Execute(exec.Command("go", append([]string{"tool", "pprof", "-proto", "-output", path}, p.profiles...)...))
}
