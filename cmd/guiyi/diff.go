package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/guiyi/guiyi/internal/diff"
	"github.com/guiyi/guiyi/internal/runner"
)

const defaultSample = 10_000

type diffCommand struct {
	JobA string            `arg:"" name:"job-a" placeholder:"FILE" help:"The job file as it is now."`
	JobB string            `arg:"" name:"job-b" placeholder:"FILE" help:"The job file to compare with it."`
	Set  map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Give a value to a variable in the job files. Repeat for more."`

	Input     string `env:"-" placeholder:"TABLE" group:"input" help:"Take the rows from here, instead of from the jobs' input."`
	Encoding  string `env:"-" placeholder:"ENCODING" group:"input" help:"The input's text encoding, in place of the job's."`
	Sample    *int   `xor:"rows" placeholder:"N" group:"input" help:"Compare this many rows, drawn from the whole input (default: 10000)."`
	All       bool   `xor:"rows" group:"input" help:"Compare every row."`
	Seed      uint64 `default:"1" group:"input" help:"Another seed draws another sample."`
	Output    string `short:"o" env:"-" default:"-" placeholder:"TABLE" group:"input" help:"Where to list the rows that differ (default: standard output)."`
	Format    string `placeholder:"FORMAT" group:"input" help:"The format of standard input and output (default: tsv)."`
	Overwrite bool   `group:"input" help:"Allow replacing a Postgres table that guiyi did not make."`

	OneAtATime     bool        `help:"Give JOB_B each row alone, and JOB_A whole batches."`
	Only           []string    `placeholder:"COLUMN" help:"Compare only these result columns."`
	Ignore         []string    `placeholder:"COLUMN" help:"Do not compare these result columns."`
	Tolerance      float64     `placeholder:"X" help:"Scores that lie this close count as equal."`
	MaxDifferences *diff.Limit `placeholder:"N|N%" help:"Exit with status 3 if more rows than this differ."`
}

func (*diffCommand) Help() string {
	return `Sends the same rows through both jobs, and lists those that differ, with the results of each. It writes neither job's output, and changes no store.

Examples:

    guiyi diff today.yaml new-rules.yaml -o differences.csv
    guiyi diff today.yaml new-library.yaml --all --only std_id --max-differences 0.5%
    guiyi diff today.yaml today.yaml --one-at-a-time --max-differences 0`
}

func (c *diffCommand) Run(ctx context.Context, r *runner.Runner, global *cli) (err error) {
	config := diff.Config{
		Output: runner.Table{Location: c.Output}, Overwrite: c.Overwrite, Seed: c.Seed,
		OneAtATime: c.OneAtATime, Only: c.Only, Ignore: c.Ignore, Tolerance: c.Tolerance,
	}
	if !c.All {
		if config.Sample = *cmp.Or(c.Sample, new(defaultSample)); config.Sample < 1 || config.Sample > diff.MaxSample {
			return runner.UsageError{Err: fmt.Errorf("--sample runs from 1 to %d: for more rows, use --all", diff.MaxSample)}
		}
	}
	if inRange := c.Tolerance >= 0 && c.Tolerance <= 1; !inRange {
		return wrongCall("--tolerance runs from 0 to 1, as scores do")
	}
	if config.A, err = runner.LoadJob(c.JobA, c.Set); err != nil {
		return err
	}
	if config.B, err = runner.LoadJob(c.JobB, c.Set); err != nil {
		return err
	}
	if config.Input, err = c.input(config.A.Input, config.B.Input); err != nil {
		return runner.UsageError{Err: err}
	}
	config.Input.Encoding = cmp.Or(c.Encoding, config.Input.Encoding)
	if err := applyFormat(c.Format, &config.Input, &config.Output); err != nil {
		return err
	}
	summary, err := diff.Run(ctx, r, config)
	if err != nil {
		return err
	}
	if global.report(summary); c.MaxDifferences == nil {
		return nil
	}
	return c.MaxDifferences.Check(summary)
}

// input chooses the one table that both jobs will see.
func (c *diffCommand) input(a, b runner.Table) (runner.Table, error) {
	switch {
	case c.Input != "":
		return runner.Table{Location: c.Input}, nil
	case a.Location == "" && b.Location == "":
		return a, errors.New("neither job has an input: name the rows with --input")
	case a.Location == "":
		return b, nil
	case b.Location != "" && !a.IsSame(b):
		fmt.Fprintf(os.Stderr, "guiyi: the jobs differ in their input: both are given that of job A, %s\n", a)
	}
	return a, nil
}
