package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/guiyi/guiyi/internal/demo"
	"github.com/guiyi/guiyi/internal/meter"
)

// node is the coordinator or a worker.
type node struct {
	name string
	cmd  *exec.Cmd
}

// step is the cost of some work.
type step struct {
	name string
	wall time.Duration
	cpu  []float64 // seconds: Postgres's, then each node's
}

func (b *bench) startFleet(ctx context.Context) error {
	for i := range 1 + b.workers {
		name, role := fmt.Sprint("worker ", i), "worker"
		if i == 0 {
			name, role = "coordinator", "coordinator"
		}
		cmd := demo.Command(ctx, b.binary, b.url, filepath.Join(b.dir, name), role)
		cmd.Stderr = b.log
		if err := cmd.Start(); err != nil {
			return err
		}
		b.nodes = append(b.nodes, node{name, cmd})
	}
	return nil
}

func (b *bench) stopFleet() {
	for _, n := range b.nodes {
		_ = n.cmd.Process.Kill() // it may have ended already
		_ = n.cmd.Wait()
	}
}

func (b *bench) time(name string, work func() error) (step, error) {
	before, err := b.cpuSeconds()
	if err != nil {
		return step{}, err
	}
	start := time.Now()
	if err := work(); err != nil {
		return step{}, err
	}
	took := step{name: name, wall: time.Since(start)}
	took.cpu, err = b.cpuSeconds()
	for i := range took.cpu {
		took.cpu[i] -= before[i]
	}
	return took, err
}

func (b *bench) cpuSeconds() ([]float64, error) {
	postmaster, err := meter.Parent(int(b.conn.PgConn().PID()))
	if err != nil {
		return nil, err
	}
	roots := []int{postmaster}
	for _, n := range b.nodes {
		roots = append(roots, n.cmd.Process.Pid)
	}
	var seconds []float64
	for _, root := range roots {
		used, err := meter.CPU(root)
		if err != nil {
			return nil, err
		}
		seconds = append(seconds, used.Seconds())
	}
	return seconds, nil
}
