package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/guiyi/guiyi/internal/doors"
	"github.com/guiyi/guiyi/internal/meter"
)

// inMemory times the Go library in a process of its own, which like guiyi's has linked nothing before.
func (m *matrix) inMemory(job doors.Job, input doors.Table) (linked doors.Linked, _ error) {
	path := filepath.Join(m.site.Dir, "in-memory.tsv")
	if _, err := invented(input.Columns, slices.Values(input.Rows)).save(path); err != nil {
		return linked, err
	}
	defer os.Remove(path)
	var runs time.Duration
	_, err := mean(func() (meter.Cost, error) {
		var printed bytes.Buffer
		child := exec.CommandContext(m.ctx, os.Args[0], linkingChild, string(job.Feature), job.Source, path)
		child.Stdout = &printed
		if err := meter.Execute(child); err != nil {
			return meter.Cost{}, err
		}
		var run doors.Linked
		err := gob.NewDecoder(&printed).Decode(&run)
		runs++
		linked = doors.Linked{Results: run.Results, Opening: linked.Opening + run.Opening, Linking: linked.Linking + run.Linking}
		return meter.Cost{CPU: run.Opening + run.Linking}, err
	})
	linked.Opening, linked.Linking = linked.Opening/max(runs, 1), linked.Linking/max(runs, 1)
	return linked, err
}

func printInMemory(job doors.Job, path string) error {
	var table [][]string
	if err := tsvFile(path)(func(row []string) error { table = append(table, row); return nil }); err != nil {
		return err
	}
	linked, err := doors.InMemory(context.Background(), job, doors.Table{Columns: table[0], Rows: table[1:]})
	if err != nil {
		return err
	}
	return gob.NewEncoder(os.Stdout).Encode(linked)
}
