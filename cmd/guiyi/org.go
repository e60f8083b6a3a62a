package main

import (
	"context"

	"github.com/guiyi/guiyi/internal/runner"
)

// registryFlags name a table of organisations.
type registryFlags struct {
	Registry         string            `short:"r" placeholder:"TABLE" help:"The organisations: a table, or a snapshot from \"guiyi index\"."`
	RegistryColumns  map[string]string `mapsep:"," placeholder:"THEIRS=OURS,..." help:"Map the registry's headers to id, name, aliases, former_names, credit_code and region."`
	RegistryWhere    string            `placeholder:"CONDITION" help:"Use only the registry rows that meet this condition."`
	RegistryFormat   string            `placeholder:"FORMAT" help:"The registry's format, where its name does not say."`
	RegistryEncoding string            `placeholder:"ENCODING" help:"The registry's text encoding."`
}

func (f *registryFlags) table() runner.Table {
	return runner.Table{Location: f.Registry, Rename: f.RegistryColumns, Where: f.RegistryWhere, Format: f.RegistryFormat, Encoding: f.RegistryEncoding}
}

// mentionFlags are for names that stand in texts.
type mentionFlags struct {
	Context string `placeholder:"COLUMN" help:"The text that each name was found in. A name that is also an ordinary word links only where the text means the company."`
	Extract bool   `help:"Find the organisations in a text column (default: text), and write a row for each."`
}

type orgCommand struct {
	Output     string          `short:"o" default:"-" placeholder:"TABLE" group:"input" help:"Where to write (default: standard output)."`
	Input      inputFlags      `embed:"" group:"input"`
	Publishing publishingFlags `embed:"" group:"input"`
	Registry   registryFlags   `embed:"" group:"registry"`
	Problems   string          `placeholder:"TABLE" group:"registry" help:"Write every duplicate and unusable row here."`
	Mentions   mentionFlags    `embed:"" group:"matching"`
	Matching   matchingFlags   `embed:"" group:"matching"`
}

func (*orgCommand) Help() string {
	return `The output is every input column, then org_id, org_name, org_status, org_score and org_rule, in input order.

Examples:

    guiyi org --registry companies.csv customers.csv -o linked.csv
    guiyi org -r companies.guiyi --column mention --context text mentions.jsonl
    guiyi org -r companies.guiyi --extract --column text news.jsonl -o mentions.csv
    guiyi org -r companies.csv --rules rules.yaml --plugins plugins customers.csv`
}

func (c *orgCommand) Run(ctx context.Context, r *runner.Runner, global *cli) error {
	s := sections{
		library: runner.Library{Problems: runner.Table{Location: c.Problems}}, registry: c.Registry.table(),
		matching: c.Matching, mentions: c.Mentions, columns: c.Input.Column,
	}
	o, err := s.org()
	if err != nil {
		return err
	}
	job := &runner.Job{Orgs: []runner.Org{o}}
	if err := c.Input.apply(job, c.Output); err != nil {
		return err
	}
	c.Publishing.apply(r, job)
	return runJob(ctx, r, global, job)
}
