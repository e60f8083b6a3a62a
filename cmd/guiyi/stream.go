package main

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/worker/stream"
	"github.com/guiyi/guiyi/worker/stream/kafka"
)

type streamCommand struct {
	Job       string            `arg:"" placeholder:"FILE" help:"The job file."`
	Set       map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Give a value to a variable in the job file. Repeat for more."`
	Input     string            `env:"-" placeholder:"EVENTS" help:"Read these events instead of the job's input."`
	Output    string            `short:"o" env:"-" placeholder:"TABLE" help:"Write to this table or topic instead of the job's output."`
	Overwrite bool              `help:"Allow a replay to replace a Postgres table that guiyi did not make."`
	Watch     time.Duration     `default:"2s" help:"The pause between looks for a changed library or store. With 0, none."`
}

func (*streamCommand) Help() string {
	return `Reads JSON events from a topic until SIGTERM, or replays JSON Lines from files or standard input. Late and malformed events go to the dead letters: by default NAME.dead.jsonl beside the job file.

    input: kafka://broker:9092/orders
    output: kafka://broker:9092/orders-linked
    stream:
      time: ts
      key: [order_id]
      window: 10s
      filter: 'status != "draft"'
      fields: {order_id: order.id, address: order.ship.address}
    address:
      library: std.guiyi`
}

func (c *streamCommand) Run(r *runner.Runner, global *cli) error {
	job, err := runner.LoadJob(c.Job, c.Set)
	if err != nil {
		return err
	}
	var growing []string
	if job.Stream != nil && kafka.Is(job.Input.Location) {
		growing = []string{job.Output.Location, job.Stream.DeadLetter.Location}
	}
	job.Input.Location, job.Overwrite = cmp.Or(c.Input, job.Input.Location), job.Overwrite || c.Overwrite
	if c.Output != "" {
		job.Output = runner.Table{Location: c.Output}
	}
	ctx, stop := untilStopped()
	defer stop()
	r.Progress = false
	summary, err := stream.Run(ctx, r, job, stream.Options{
		Topics:      stream.Topics{Is: kafka.Is, OpenSource: kafka.OpenSource, OpenSink: kafka.OpenSink},
		DeadLetters: strings.TrimSuffix(c.Job, filepath.Ext(c.Job)) + ".dead.jsonl",
		Growing:     growing,
		Watch:       c.Watch,
		Quiet:       global.Quiet,
	})
	if err == nil {
		global.report(summary)
	}
	return err
}
