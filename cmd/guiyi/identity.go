package main

import (
	"context"
	"os"

	"github.com/guiyi/guiyi/internal/runner"
)

// identityCommand holds what its subcommands share. Their Run methods take it as a parameter.
type identityCommand struct {
	Store string `required:"" placeholder:"STORE" help:"The graph store: a folder, or postgres://user@host/db#name."`

	Create createCommand `cmd:"" help:"Make a job's store with no rows, to block values before its first run."`
	Export exportCommand `cmd:"" help:"Copy the store to Redis, or to files for Neo4j."`

	Queries   queryCommands    `embed:""`
	Decisions decisionCommands `embed:""`
}

type createCommand struct {
	Job string            `arg:"" placeholder:"FILE" help:"The job file."`
	Set map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Give a value to a variable in the job file. Repeat for more."`
}

func (c *createCommand) Run(ctx context.Context, parent *identityCommand) error {
	job, err := runner.LoadJob(c.Job, c.Set)
	if err != nil {
		return err
	}
	return job.CreateStore(ctx, parent.Store, os.Stderr)
}
