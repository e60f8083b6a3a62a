package main

import (
	"fmt"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/internal/fleet"
	"github.com/guiyi/guiyi/org"
)

const description = `Link hand-typed Chinese addresses to a standard library and organisations' names to a registry, and merge rows into identities.

    guiyi link --library st_address.csv orders.csv -o linked.csv

A table is a file (csv, tsv, txt, jsonl, parquet, xlsx; text also gzipped), a folder or glob of them, book.xlsx#Sheet, postgres://user@host/db#schema.table, or - for standard input or output.`

// cli holds the flags that every command takes.
type cli struct {
	Threads    uint             `placeholder:"N" help:"Link on this many threads (default: one for each core)."`
	Plugins    string           `placeholder:"DIR" type:"existingdir" help:"Run the plugins that rules and jobs name from this folder, and from nowhere else."`
	Quiet      bool             `short:"q" help:"Show no progress and no summary."`
	CPUProfile string           `hidden:"" placeholder:"FILE" help:"Write a CPU profile, for go tool pprof."`
	Version    kong.VersionFlag `env:"-" help:"Show the version."`
}

type command struct {
	name  string
	flags any    // a struct with kong's tags, and a Run method or subcommands
	help  string // empty for a hidden command
}

func commands() []command {
	return []command{
		{"link", new(linkCommand), "Link a table of addresses, and add the result columns."},
		{"org", new(orgCommand), "Link a table of organisations' names to a registry."},
		{"index", new(indexCommand), "Compile a library or a registry into a snapshot."},
		{"explain", new(explainCommand), "Show how one address or name is read and linked."},
		{"eval", new(evalCommand), "Compare links with labelled rows, to choose --min-score."},
		{"run", new(runCommand), "Run a job file."},
		{"diff", new(diffCommand), "List the rows whose results differ between two jobs."},
		{"transform", new(transformCommand), "Link rows inside Hive or Spark, as the script of a SELECT TRANSFORM."},
		{"serve", new(serveCommand), "Link addresses and names for other programs, over HTTP and Thrift."},
		{"stream", new(streamCommand), "Link JSON events from Kafka or a file, and keep the newest for each key."},
		{"identity", new(identityCommand), "Look identities up in a graph store, and correct them."},
		{"coordinator", new(coordinatorCommand), "Plan, schedule and publish the runs of a fleet."},
		{"worker", new(workerCommand), "Link the shards of a fleet's runs."},
		{"job", new(jobCommand), "Submit jobs to the fleet, and follow, cancel, retry, publish or roll back their runs."},
		{"demo", new(demoCommand), "Start a small fleet with its own Postgres, and run an example job on it."},
		{"version", new(versionCommand), "Show the version, and the formats that it stores."},
		{"completion", new(completionCommand), "Print a script that completes commands and flags in a shell."},
		{"udf", new(udfCommand), ""},
	}
}

// newParser knows only the named command, or all if none has that name.
// Reading the tags of every command would be a third of a small run.
func newParser(global *cli, name string) *kong.Kong {
	options := []kong.Option{
		kong.Name("guiyi"),
		kong.Description(description),
		kong.DefaultEnvars("GUIYI"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, NoExpandSubcommands: true}),
		kong.ExplicitGroups([]kong.Group{
			{Key: "input", Title: "Input and output:"},
			{Key: "library", Title: "Library:"},
			{Key: "registry", Title: "Registry:"},
			{Key: "matching", Title: "Matching:"},
		}),
		kong.Vars{"version": nameAndVersion(), "min_score": fmt.Sprint(address.DefaultMinScore), "org_min_score": fmt.Sprint(org.DefaultMinScore)},
		kong.Vars{"attempts": fmt.Sprint(fleet.DefaultAttempts), "lease": fleet.DefaultLease.String()},
	}
	known := commands()
	if i := slices.IndexFunc(known, func(c command) bool { return c.name == name }); i >= 0 {
		known = known[i : i+1]
	}
	for _, c := range known {
		var tags []string
		if c.help == "" {
			tags = []string{`hidden:""`}
		}
		options = append(options, kong.DynamicCommand(c.name, c.help, "", c.flags, tags...))
	}
	return kong.Must(global, options...)
}
