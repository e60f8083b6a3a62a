package main

import (
	"log/slog"
	"os"
	"time"

	"github.com/guiyi/guiyi/coordinator"
	"github.com/guiyi/guiyi/internal/fleet"
	"github.com/guiyi/guiyi/internal/runner"
)

// processFlags are those of both the coordinator and the worker.
type processFlags struct {
	DB    string `name:"db" required:"" placeholder:"URL" help:"The fleet's database, as postgres://user@host/db."`
	HTTP  string `name:"http" placeholder:"HOST:PORT" help:"Serve /healthz, /readyz and /metrics here (default: a free port on 127.0.0.1, which is logged)."`
	Token string `placeholder:"SECRET" help:"What readers of /metrics must present. Needed off loopback. Other users can see a flag, so prefer the variable."`

	AllowFolder  []string `placeholder:"DIR" type:"path" help:"Let jobs name files only in these folders."`
	AllowHost    []string `placeholder:"HOST[:PORT]" help:"Let jobs name tables only on these Postgres servers."`
	AllowSQL     bool     `name:"allow-sql" help:"With --allow-folder or --allow-host, still let a where condition be any SQL."`
	AllowService []string `placeholder:"HOST[:PORT]" help:"Let jobs' HTTP rules call these hosts (default: none)."`
	AllowToken   []string `placeholder:"VARIABLE" help:"Let jobs' HTTP rules send these environment variables as tokens (default: none)."`

	Attempts int           `default:"${attempts}" help:"How often a step may fail before its run does."`
	Lease    time.Duration `default:"${lease}" help:"How long a process may be silent before its work is given away. Use one value in the whole fleet."`
	Grace    time.Duration `default:"15s" help:"After SIGTERM, how long work may go on before it is handed back."`
}

func (f *processFlags) settings(flags *cli) (fleet.Settings, error) {
	if f.Attempts < 1 || f.Attempts > 1000 || f.Lease < time.Second {
		return fleet.Settings{}, wrongCall("--attempts is from 1 to 1000, and --lease at least 1s")
	}
	level := slog.LevelInfo
	if flags.Quiet {
		level = slog.LevelWarn
	}
	return fleet.Settings{
		DB: f.DB, HTTP: f.HTTP, Token: f.Token, Attempts: f.Attempts, Lease: f.Lease, Grace: f.Grace,
		Policy: runner.Policy{Folders: f.AllowFolder, Hosts: f.AllowHost, AnySQL: f.AllowSQL, Services: f.AllowService, Tokens: f.AllowToken},
		Log:    slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})),
	}, nil
}

type coordinatorCommand struct {
	Process processFlags `embed:""`

	ShardRows int           `default:"100000" help:"About how many rows a shard has."`
	Runs      int           `default:"4" help:"How many runs to plan or finish at once. Each may compile a library or merge identities."`
	Keep      time.Duration `default:"168h" help:"How long a held or failed run keeps its rows, for job publish and job retry."`
	History   time.Duration `default:"2160h" help:"How long a run stays in the list."`
}

func (*coordinatorCommand) Help() string {
	return `Freezes each run's library and input, hands the shards to workers, merges identities and publishes the output. It also starts scheduled runs. Its state is all in Postgres, so run two for a standby.

Example:

    guiyi coordinator --db postgres://guiyi@db/gov --allow-host db --allow-folder /data`
}

func (c *coordinatorCommand) Run(r *runner.Runner, flags *cli) error {
	settings, err := c.Process.settings(flags)
	if err != nil {
		return err
	}
	if c.ShardRows < 1 || c.Runs < 1 || c.Keep <= 0 || c.History <= 0 {
		return wrongCall("--shard-rows, --runs, --keep and --history must be above 0")
	}
	ctx, stop := untilStopped()
	defer stop()
	r.Progress = false
	return coordinator.Run(ctx, r, coordinator.Config{
		Settings: settings, ShardRows: c.ShardRows, Runs: c.Runs, Keep: fleet.Retention{Data: c.Keep, History: c.History},
	})
}
