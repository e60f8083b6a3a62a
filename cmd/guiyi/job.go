package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/guiyi/guiyi/internal/fleet"
	"github.com/guiyi/guiyi/internal/runner"
)

// jobCommand holds what its subcommands share. Their Run methods take it as a parameter.
type jobCommand struct {
	DB string `name:"db" required:"" placeholder:"URL" help:"The fleet's database: postgres://user@host/db."`

	Submit     submitCommand     `cmd:"" help:"Start a run of a job file, or register its schedule."`
	List       listCommand       `cmd:"" help:"List runs, the newest first."`
	Show       showRunCommand    `cmd:"" help:"Show a run's progress, or its summary and change report."`
	Wait       waitCommand       `cmd:"" help:"Follow a run to its end, and exit with its result."`
	Cancel     cancelCommand     `cmd:"" help:"Stop a run. The output stays as it was."`
	Retry      retryCommand      `cmd:"" help:"Redo what a failed run is missing."`
	Publish    publishCommand    `cmd:"" help:"Publish a run that the guard has held."`
	Rollback   rollbackCommand   `cmd:"" help:"Undo a published run, and restore the one before."`
	Unschedule unscheduleCommand `cmd:"" help:"Remove a job's schedule."`
	Status     statusCommand     `cmd:"" help:"List the live coordinators and workers, and the schedules."`
}

func (*jobCommand) Help() string {
	return `RUN is a run's number, or a job's name for its newest run. A command that waits exits with 0 only if the run was published, or rolled back as asked. Interrupting it leaves the run going.

Examples:

    export GUIYI_DB=postgres:///gov
    guiyi job submit --wait --set dt=2027-01-01 orders.yaml
    guiyi job show orders
    guiyi job rollback 17`
}

// open connects to the fleet for as long as use takes.
func (c *jobCommand) open(ctx context.Context, use func(*fleet.Fleet) error) error {
	f, err := fleet.Open(ctx, c.DB)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(f)
}

type runArgument struct {
	Name string `arg:"" name:"run" help:"A run's number, or a job's name."`
}

// find hands use the named run. Of a job's runs, one in a preferred state comes before a newer one.
func (a runArgument) find(ctx context.Context, job *jobCommand, use func(*fleet.Fleet, fleet.Run) error, preferred ...fleet.State) error {
	return job.open(ctx, func(f *fleet.Fleet) error {
		run, err := f.Find(ctx, a.Name, preferred...)
		if err != nil {
			return err
		}
		return use(f, run)
	})
}

type submitCommand struct {
	Job  string            `arg:"" placeholder:"FILE" help:"The job file."`
	Set  map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Give a value to a variable in the job file. Repeat for more."`
	Wait bool              `help:"Show progress, and exit with the run's result."`
	Now  bool              `help:"Also run a job that has a schedule at once, as --wait does."`
}

func (*submitCommand) Help() string {
	return `Prints the run's number. The fleet stores the job file's text, which may hold no password, and opens the files that it names at the same paths as they have here.`
}

func (c *submitCommand) Run(ctx context.Context, job *jobCommand, global *cli) error {
	definition, err := runner.ReadDefinition(c.Job, c.Set)
	if err != nil {
		return err
	}
	return job.open(ctx, func(f *fleet.Fleet) error {
		submitted, err := f.Submit(ctx, definition, c.Wait || c.Now)
		if err != nil {
			return err
		}
		if submitted.Next != nil {
			global.say("%s is scheduled, next for %s", submitted.Job, moment(submitted.Next))
		}
		if submitted.Run == 0 {
			return nil
		}
		if _, err := fmt.Println(submitted.Run); err != nil {
			return err
		}
		if c.Wait {
			return follow(ctx, f, global, submitted.Run, fleet.Published)
		}
		if missing := missingRole(ctx, f); missing != "" {
			global.say("run %d is submitted, but %s", submitted.Run, missing)
		}
		return nil
	})
}

type waitCommand struct{ runArgument }

func (c *waitCommand) Run(ctx context.Context, job *jobCommand, global *cli) error {
	return c.find(ctx, job, func(f *fleet.Fleet, run fleet.Run) error {
		return follow(ctx, f, global, run.ID, fleet.Published)
	})
}

type cancelCommand struct{ runArgument }

func (c *cancelCommand) Run(ctx context.Context, job *jobCommand, global *cli) error {
	return c.find(ctx, job, func(f *fleet.Fleet, run fleet.Run) error {
		if err := f.Cancel(ctx, run.ID); err != nil {
			return err
		}
		global.say("%s is cancelled", title(run))
		return nil
	}, fleet.Planning, fleet.Running, fleet.Finishing)
}

type retryCommand struct {
	runArgument
	Wait bool `help:"Show progress, and exit with the run's result."`
}

func (c *retryCommand) Run(ctx context.Context, job *jobCommand, global *cli) error {
	return c.find(ctx, job, func(f *fleet.Fleet, run fleet.Run) error {
		return ask(ctx, f, global, run, f.Retry, c.Wait, fleet.Published)
	})
}

// briefAction is one that a coordinator soon carries out or refuses.
type briefAction struct {
	runArgument
	Wait bool `default:"true" negatable:"" help:"Wait until a coordinator has done it (the default)."`
}

type publishCommand struct{ briefAction }

func (c *publishCommand) Run(ctx context.Context, job *jobCommand, global *cli) error {
	return c.find(ctx, job, func(f *fleet.Fleet, run fleet.Run) error {
		return ask(ctx, f, global, run, f.Publish, c.Wait, fleet.Published)
	})
}

type rollbackCommand struct{ briefAction }

func (c *rollbackCommand) Run(ctx context.Context, job *jobCommand, global *cli) error {
	return c.find(ctx, job, func(f *fleet.Fleet, run fleet.Run) error {
		return ask(ctx, f, global, run, f.Rollback, c.Wait, fleet.RolledBack)
	}, fleet.Published, fleet.RollingBack, fleet.RolledBack) // so a repeated call does not reach further back
}

// ask requests an action that a coordinator carries out.
func ask(ctx context.Context, f *fleet.Fleet, global *cli, run fleet.Run, action func(context.Context, int64) error, wait bool, want fleet.State) error {
	if err := action(ctx, run.ID); err != nil {
		return err
	}
	if wait {
		return follow(ctx, f, global, run.ID, want)
	}
	global.say("%s is in hand; \"guiyi job show %d\" says how it goes", title(run), run.ID)
	return nil
}

type unscheduleCommand struct {
	Job string `arg:"" help:"The job's name."`
}

func (c *unscheduleCommand) Run(ctx context.Context, job *jobCommand) error {
	return job.open(ctx, func(f *fleet.Fleet) error { return f.Unschedule(ctx, c.Job) })
}

func (c *cli) say(format string, args ...any) {
	if !c.Quiet {
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}

func title(run fleet.Run) string { return fmt.Sprintf("run %d of %s", run.ID, run.Job) }

func moment(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.Local().Format(time.RFC3339)
}
