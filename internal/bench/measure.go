package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// cost is the shortest time and the highest memory over the runs of one command.
type cost struct {
	time time.Duration
	peak int64 // resident bytes
}

type result struct {
	name                           string
	libraryRows                    int
	snapshotBytes                  int64
	index, first, single, parallel cost
	gseRate                        float64
	accuracy                       accuracy
}

// add runs a command, from the start of its process to the end, and counts that run.
func (c *cost) add(binary string, args ...string) error {
	cmd := exec.Command(binary, args...)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	took := time.Since(start)
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	if c.time == 0 || took < c.time {
		c.time = took
	}
	c.peak = max(c.peak, peakResident(cmd.ProcessState))
	return nil
}

// measure takes every figure for a set. The names of its files all start with prefix.
func measure(s set, prefix string, o options) (result, error) {
	r := result{name: s.name}
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return r, err
	}
	flags := []string{"link"}
	if s.library != nil {
		snapshot := prefix + ".guiyi"
		if err := r.measureIndex(s.library, prefix+".library.tsv", snapshot, o); err != nil {
			return r, err
		}
		flags = append(flags, "--library", snapshot)
	}
	output := prefix + ".out.tsv"
	link := func(c *cost, input, threads string) error {
		// Freeing the last run's large file is no part of this run.
		if err := os.RemoveAll(output); err != nil {
			return err
		}
		return c.add(o.binary, slices.Concat(flags, []string{"--threads", threads, input, "-o", output})...)
	}

	once, oneRow, timed := prefix+".queries.tsv", prefix+".one.tsv", prefix+".timed.tsv"
	if _, err := s.queries.save(once); err != nil {
		return r, err
	}
	for path, rows := range map[string]int{oneRow: 1, timed: o.queries} {
		if _, err := tsvFile(once).cycled(rows).save(path); err != nil {
			return r, err
		}
	}
	// The yardstick takes turns with guiyi, so that a busy spell on the machine slows both.
	for range o.runs {
		rate, err := segmentRate(timed)
		if err != nil {
			return r, err
		}
		r.gseRate = max(r.gseRate, rate)
		for _, step := range []struct {
			cost           *cost
			input, threads string
		}{{&r.single, timed, "1"}, {&r.parallel, timed, "2"}, {&r.first, oneRow, "1"}} {
			if err := link(step.cost, step.input, step.threads); err != nil {
				return r, err
			}
		}
	}
	err := link(new(cost), once, "2")
	if err == nil {
		r.accuracy, err = score(tsvFile(output))
	}
	return r, err
}

func (r *result) measureIndex(library source, path, snapshot string, o options) (err error) {
	if r.libraryRows, err = library.save(path); err != nil {
		return err
	}
	for range o.runs {
		if err := r.index.add(o.binary, "index", "--library", path, "-o", snapshot); err != nil {
			return err
		}
	}
	info, err := os.Stat(snapshot)
	if err == nil {
		r.snapshotBytes = info.Size()
	}
	return err
}
