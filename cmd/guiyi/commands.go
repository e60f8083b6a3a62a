package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/guiyi/guiyi/internal/runner"
)

type linkCommand struct {
	Output     string          `short:"o" default:"-" placeholder:"TABLE" group:"input" help:"Where to write (default: standard output)."`
	Input      inputFlags      `embed:"" group:"input"`
	Publishing publishingFlags `embed:"" group:"input"`
	Library    libraryFlags    `embed:"" group:"library"`
	Matching   matchingFlags   `embed:"" group:"matching"`
}

func (*linkCommand) Help() string {
	return `The output is every input column, then the results, in input order. Without --library, addresses are parsed and completed from the built-in divisions.

Examples:

    guiyi link --library st_address.csv orders.csv -o linked.csv
    guiyi link -l std.guiyi --column 省,市,区,详细地址 book.xlsx -o linked.xlsx
    guiyi link -l std.guiyi 'postgres:///gov#orders' -o 'postgres:///gov#linked'
    guiyi link --format csv --region 南京市 < orders.csv`
}

func (c *linkCommand) Run(ctx context.Context, r *runner.Runner, global *cli) error {
	s := sections{library: c.Library.library(), matching: c.Matching, columns: c.Input.Column}
	job := &runner.Job{Addresses: []runner.Address{s.address()}}
	if err := c.Input.apply(job, c.Output); err != nil {
		return err
	}
	c.Publishing.apply(r, job)
	return runJob(ctx, r, global, job)
}

func runJob(ctx context.Context, r *runner.Runner, global *cli, job *runner.Job) error {
	if job.WritesToStdout() && isTerminal(os.Stdout) {
		r.Progress = false // the bar would be drawn among the rows
	}
	summary, err := r.Run(ctx, job)
	if _, held := errors.AsType[runner.HeldError](err); held || err == nil {
		global.report(summary)
	}
	return err
}

type indexCommand struct {
	Output   string           `short:"o" required:"" placeholder:"FILE" help:"Where to write the snapshot, such as std.guiyi."`
	Library  soleLibraryFlags `embed:"" group:"library"`
	Registry registryFlags    `embed:"" group:"registry"`
}

func (*indexCommand) Help() string {
	return `A snapshot holds the library, its aliases and its divisions. Give it to --library in place of the table. A registry compiles in the same way.

Examples:

    guiyi index --library 'postgres:///gov#st_address' -o std.guiyi
    guiyi index -l std.csv --library-columns dzbm=id,dzqc=address -o std.guiyi
    guiyi index -l std.csv --aliases aliases.csv --problems problems.csv -o std.guiyi
    guiyi index --registry companies.csv -o companies.guiyi`
}

func (c *indexCommand) Run(ctx context.Context, r *runner.Runner, global *cli) error {
	job, err := c.Library.sections(c.Registry).one()
	if err != nil {
		return err
	}
	summary, err := r.Index(ctx, job, c.Output)
	if err == nil {
		global.report(summary)
	}
	return err
}

type explainCommand struct {
	Text     []string         `arg:"" help:"The address, or with --registry the name."`
	Library  soleLibraryFlags `embed:"" group:"library"`
	Registry registryFlags    `embed:"" group:"registry"`
	Context  string           `env:"-" placeholder:"TEXT" group:"matching" help:"The text that the name was found in."`
	Matching matchingFlags    `embed:"" group:"matching"`
}

func (*explainCommand) Help() string {
	return `Shows the parts found in the text, the candidates with their points, why the winner won, and the result columns. For a name, it shows what every rule answers.

Examples:

    guiyi explain --library std.guiyi 翠湖花园3-2-501
    guiyi explain --registry companies.guiyi 澜江动力`
}

func (c *explainCommand) Run(ctx context.Context, r *runner.Runner) error {
	s, text := c.Library.sections(c.Registry), strings.Join(c.Text, " ")
	s.matching, s.mentions.Context = c.Matching, c.Context
	switch job, err := s.one(); {
	case err != nil:
		return err
	case len(job.Orgs) > 0:
		return show(r.ExplainOrg(ctx, job.Orgs[0], text, c.Context))
	default:
		return show(r.Explain(ctx, job.Addresses[0], text))
	}
}

type evalCommand struct {
	Truth    string        `required:"" placeholder:"COLUMN" help:"The input column that holds the right library or registry ID."`
	Output   string        `short:"o" placeholder:"TABLE" group:"input" help:"Also write the linked rows, each with its verdict."`
	Input    inputFlags    `embed:"" group:"input"`
	Library  libraryFlags  `embed:"" group:"library"`
	Registry registryFlags `embed:"" group:"registry"`
	Context  string        `placeholder:"COLUMN" group:"matching" help:"The text that each name was found in."`
	Matching matchingFlags `embed:"" group:"matching"`
}

func (*evalCommand) Help() string {
	return `Counts right, coarser, wrong and missed links, by score and for each --min-score. A coarser link is to a place around the true one. A truth may list several IDs, as in 17|18. An empty truth means that the row should not link.

Example:

    guiyi eval --library std.guiyi --truth gold_id labelled.csv -o verdicts.csv`
}

func (c *evalCommand) Run(ctx context.Context, r *runner.Runner) error {
	job, err := sections{library: c.Library.library(), registry: c.Registry.table(), matching: c.Matching, mentions: mentionFlags{Context: c.Context}, columns: c.Input.Column}.one()
	if err == nil {
		err = c.Input.apply(job, c.Output)
	}
	if err != nil {
		return err
	}
	return show(r.Eval(ctx, job, c.Truth))
}

type runCommand struct {
	Job        string            `arg:"" placeholder:"FILE" help:"The job file."`
	Set        map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Give a value to a variable in the job file. Repeat for more."`
	DryRun     bool              `help:"Check the job and its tables, show how identities would change, and write nothing."`
	Output     string            `short:"o" env:"-" placeholder:"TABLE" help:"Write here instead of to the job's output."`
	Encoding   string            `env:"-" placeholder:"ENCODING" help:"The input's text encoding, in place of the job's."`
	Overwrite  bool              `help:"Allow replacing a Postgres table that guiyi did not make."`
	AllowEmpty bool              `env:"-" help:"Allow an input with no identifiers to replace the job's rows in its store."`
	Publishing publishingFlags   `embed:""`
}

func (*runCommand) Help() string {
	return `A job file is YAML. Its paths start at its own folder.

    input:
      location: postgres:///gov#orders
      where: dt = '${dt}'
    output: linked/${dt}.parquet
    address:
      column: [省, 市, 区, 详细地址]
      library: std.guiyi
    identity:
      store: oneid
      nodes:
        phone: {type: mobile}
        id_card: {type: resident_id}
      strategies:
        - match: [id_card]
        - match: [phone]

Example:

    guiyi run --set dt=2027-01-01 job.yaml`
}

func (c *runCommand) Run(ctx context.Context, r *runner.Runner, global *cli) error {
	job, err := runner.LoadJob(c.Job, c.Set)
	if err != nil {
		return err
	}
	job.Overwrite = job.Overwrite || c.Overwrite
	job.Input.Encoding = cmp.Or(c.Encoding, job.Input.Encoding)
	if c.Output != "" {
		job.Output = runner.Table{Location: c.Output}
	}
	r.AllowEmpty = c.AllowEmpty
	c.Publishing.apply(r, job)
	if c.DryRun {
		return show(r.DryRun(ctx, job))
	}
	return runJob(ctx, r, global, job)
}

// show prints a command's report, unless the command failed.
func show(report string, err error) error {
	if err == nil {
		_, err = fmt.Print(report)
	}
	return err
}
