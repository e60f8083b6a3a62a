// Bench builds guiyi, times it as users run it, and prints the figures as
// Markdown tables. It invents its own inputs, so anyone can repeat it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/internal/doors"
)

type options struct {
	tables                                       choice
	rows, largeRows, queries, identityRows, runs int
	registryRows, names                          int
	seed                                         uint64
	data, binary, keep, profile                  string

	features, doors                choice
	matrixRows, copyRows, hugeRows int
	matrixSeed                     uint64
}

// choice is a flag that picks some of a list of names.
type choice struct{ all, picked []string }

func (c *choice) define(name, usage string, all []string, leftOut ...string) {
	c.all, c.picked = all, slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(leftOut, name) })
	flag.Var(c, name, usage+": a `list` of any of "+strings.Join(all, ","))
}

func (c *choice) String() string { return strings.Join(c.picked, ",") }

func (c *choice) Set(list string) error {
	c.picked = strings.Split(list, ",")
	for _, name := range c.picked {
		if !slices.Contains(c.all, name) {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(c.all, ","))
		}
	}
	return nil
}

func (c *choice) has(name string) bool { return slices.Contains(c.picked, name) }

// These first arguments make this program one of the benchmark's own child processes.
const (
	yardstickChild = "gse"
	plainChild     = "plain"
	linkingChild   = "in-memory"
)

func main() {
	log.SetFlags(0)
	o := parseFlags()
	var err error
	switch flag.Arg(0) {
	case "":
		err = run(*o)
	case yardstickChild:
		err = printSegmentRate(flag.Arg(1))
	case plainChild:
		err = doors.Plain(context.Background(), flag.Args()[1:])
	case linkingChild:
		err = printInMemory(doors.Job{Feature: doors.Feature(flag.Arg(1)), Source: flag.Arg(2)}, flag.Arg(3))
	default:
		err = fmt.Errorf("%q is not a flag", flag.Arg(0))
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func parseFlags() *options {
	o := new(options)
	o.tables.define("tables", "what to measure", []string{"addresses", "organisations", "identities", "matrix", "wide", "ugly"})
	flag.IntVar(&o.rows, "rows", 1_000_000, "rows in the invented library of estates")
	flag.IntVar(&o.largeRows, "large-rows", 0, "addresses: also measure a library of this many rows, such as 10000000")
	flag.IntVar(&o.queries, "queries", 1_000_000, "addresses: rows in each timed input")
	flag.IntVar(&o.identityRows, "identity-rows", 5_000_000, "identities: rows in the invented log of device IDs")
	flag.IntVar(&o.registryRows, "registry-rows", 250_000, "rows in the invented registry of companies")
	flag.IntVar(&o.names, "names", 500_000, "organisations: names in each timed input")
	flag.IntVar(&o.runs, "runs", 3, "addresses, organisations, identities: times to take each measurement; the fastest counts")
	flag.Uint64Var(&o.seed, "seed", 1, "addresses, organisations, identities: seed of the invented data")
	flag.StringVar(&o.data, "data", "", "also measure the real sets in this `folder`: NAME/library.tsv.gz with NAME/queries.tsv.gz, org/registry.tsv.gz with org/queries.tsv.gz, and free_text.tsv.gz")
	flag.StringVar(&o.binary, "guiyi", "", "the `binary` to measure (default: build it)")
	flag.StringVar(&o.keep, "keep", "", "leave the inputs and outputs in this `folder` (default: a temporary one)")
	flag.StringVar(&o.profile, "profile", "", "write guiyi's CPU profile of addresses, organisations and identities to this `file`, in place of any table")

	var features, names []string
	for _, feature := range doors.Features {
		features = append(features, string(feature))
	}
	for _, door := range doors.All {
		names = append(names, door.Name)
	}
	o.features.define("features", "matrix, ugly: the features to measure", features)
	o.doors.define("doors", "matrix, wide: the doors to measure", names, "tsv", "hive", "transform-escaped", "thrift-table")
	flag.IntVar(&o.matrixRows, "matrix-rows", 2_000_000, "matrix: rows in the large input; wide and ugly take shares of it")
	flag.IntVar(&o.copyRows, "copy-rows", 200_000, "matrix: the most rows that a plain copy is timed on; its cost for more is worked out from that")
	flag.IntVar(&o.hugeRows, "huge-rows", 10_000_000, "ugly: rows in the huge library")
	flag.Uint64Var(&o.matrixSeed, "matrix-seed", 90210, "matrix, wide, ugly: seed of the invented data")
	flag.Parse()
	return o
}

func run(o options) (err error) {
	if min(o.rows, o.registryRows, o.runs, o.queries, o.names, o.identityRows, o.hugeRows) < 1 {
		return errors.New("-runs and every number of rows must be at least 1: -tables leaves measurements out")
	}
	if min(o.matrixRows, o.copyRows) < fewestLargeRows {
		return fmt.Errorf("-matrix-rows and -copy-rows must be at least %d", fewestLargeRows)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir := o.keep
	if dir == "" {
		if dir, err = os.MkdirTemp("", "guiyi-bench"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	guiyi, err := newProgram(ctx, dir, o)
	if err != nil {
		return err
	}
	m := newMatrix(ctx, guiyi, dir, o)
	defer func() { err = errors.Join(err, m.close()) }()
	for _, table := range []struct {
		name     string
		profiled bool
		measure  func() (string, error)
	}{
		{"addresses", true, func() (string, error) { return guiyi.measureAddresses(dir, o) }},
		{"organisations", true, func() (string, error) { return guiyi.measureOrganisations(dir, o) }},
		{"identities", true, func() (string, error) { return guiyi.measureIdentities(dir, o) }},
		{"matrix", false, m.measureDoors},
		{"wide", false, m.measureWide},
		{"ugly", false, m.measureUgly},
	} {
		if !o.tables.has(table.name) || o.profile != "" && !table.profiled {
			continue
		}
		log.Print("measuring ", table.name)
		figures, err := table.measure()
		if err != nil {
			return fmt.Errorf("%s: %w", table.name, err)
		}
		if o.profile == "" {
			fmt.Println(figures)
		}
	}
	if o.profile != "" {
		return guiyi.mergeProfiles(o.profile)
	}
	return nil
}

// measureAddresses times the linking of each set, and returns a Markdown table.
func (p *program) measureAddresses(dir string, o options) (string, error) {
	sets, err := realSets(o.data)
	if err != nil {
		return "", err
	}
	var results []result
	for i, s := range append(inventedSets(o), sets...) {
		log.Printf("measuring %s", s.name)
		r, err := p.measure(s, filepath.Join(dir, fmt.Sprintf("set%d", i+1)), o)
		if err != nil {
			return "", fmt.Errorf("%s: %w", s.name, err)
		}
		results = append(results, r)
	}
	return report(results, o), nil
}
