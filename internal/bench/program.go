package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

// program is the guiyi binary under test.
type program struct {
	path       string
	profileDir string // if set, each run leaves its CPU profile here
	profiles   []string
}

// run runs a command, from the start of its process to the end, and counts that run in c.
func (p *program) run(c *cost, args ...string) error {
	if p.profileDir != "" {
		profile := filepath.Join(p.profileDir, fmt.Sprintf("run%d.prof", len(p.profiles)+1))
		p.profiles, args = append(p.profiles, profile), append(args, "--cpu-profile", profile)
	}
	cmd := exec.Command(p.path, args...)
	start := time.Now()
	if err := execute(cmd); err != nil {
		return err
	}
	if took := time.Since(start); c.time == 0 || took < c.time {
		c.time = took
	}
	c.peak = max(c.peak, peakResident(cmd.ProcessState))
	return nil
}

// mergeProfiles writes one profile of all the runs.
func (p *program) mergeProfiles(path string) error {
	return execute(exec.Command("go", append([]string{"tool", "pprof", "-proto", "-output", path}, p.profiles...)...))
}

// execute shows what a command printed only if it fails.
func execute(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
