package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/internal/doors"
	"github.com/guiyi/guiyi/internal/synth"
)

// measureIdentities times the merging of invented device logs, and returns a Markdown table.
func (p *program) measureIdentities(dir string, o options) (string, error) {
	job, store := filepath.Join(dir, "devices.yaml"), filepath.Join(dir, "devices.store")
	for name, junk := range map[string]bool{"devices.tsv": false, "junk.tsv": true} {
		if _, err := devices(o, junk).save(filepath.Join(dir, name)); err != nil {
			return "", err
		}
	}
	lines := []string{
		numbers.Sprintf("Identities, whole process, TSV file to TSV file, %d rows, best of %d.\n", o.identityRows, o.runs),
		"| | Time | Rows/s | Peak memory | Bytes a row | Precision | Recall |",
		"|---|--:|--:|--:|--:|--:|--:|",
	}
	cases := []struct {
		name, input, store string
		rerun              bool
		output             string
		cost
	}{
		{name: "No store", input: "devices.tsv"},
		{name: "No store, with junk", input: "junk.tsv"},
		{name: "A new folder store", input: "devices.tsv", store: store},
		{name: "The same store again", input: "devices.tsv", store: store, rerun: true},
	}
	for i := range cases {
		c := &cases[i]
		c.output = filepath.Join(dir, fmt.Sprintf("merged%d.tsv", i+1))
		if err := os.WriteFile(job, []byte("name: devices\ninput: ${input}\nkey: event_id\n"+doors.Job{Feature: doors.Identities, Source: c.store}.Section()), 0o644); err != nil {
			return "", err
		}
		for range o.runs {
			err := os.RemoveAll(c.output)
			if !c.rerun {
				err = errors.Join(err, os.RemoveAll(store))
			}
			if err := errors.Join(err, p.run(&c.cost, "run", "-o", c.output, "--set", "input="+c.input, job)); err != nil {
				return "", err
			}
		}
	}
	for _, c := range cases {
		precision, recall, err := scorePairs(tsvFile(c.output))
		if err != nil {
			return "", err
		}
		rows, seconds := float64(o.identityRows), c.time.Seconds()
		lines = append(lines, numbers.Sprintf("| %s | %.2f s | %.0f | %.0f MB | %.0f | %.2f%% | %.2f%% |",
			c.name, seconds, rows/seconds, float64(c.peak)/1e6, float64(c.peak)/rows, 100*precision, 100*recall))
	}
	return strings.Join(lines, "\n") + "\n", nil
}

func devices(o options, junk bool) source {
	return invented(synth.DeviceColumns, synth.Devices(o.seed, o.identityRows, junk))
}

// scorePairs compares the pairs of rows that share a one_id with those that share a person.
func scorePairs(output source) (precision, recall float64, err error) {
	type cell struct{ person, oneID string }
	person, oneID := -1, -1
	var truePairs, foundPairs, rightPairs int
	people, identities, both := map[string]int{}, map[string]int{}, map[cell]int{}
	err = output(func(row []string) error {
		if person < 0 {
			person, oneID = slices.Index(row, "person"), slices.Index(row, "one_id")
			return nil
		}
		c := cell{strings.Clone(row[person]), strings.Clone(row[oneID])}
		truePairs += countUp(people, c.person)
		if c.oneID != "" {
			foundPairs += countUp(identities, c.oneID)
			rightPairs += countUp(both, c)
		}
		return nil
	})
	return float64(rightPairs) / float64(max(foundPairs, 1)), float64(rightPairs) / float64(max(truePairs, 1)), err
}

// countUp counts a row, and returns how many earlier rows it pairs with.
func countUp[Key comparable](counts map[Key]int, key Key) int {
	counts[key]++
	return counts[key] - 1
}
