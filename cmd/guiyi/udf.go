package main

import (
	"context"
	"os"
	"os/signal"

	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/worker/udf"
)

// udfCommand is what guiyi-udf.jar runs.
type udfCommand struct{}

func (*udfCommand) Run(ctx context.Context, r *runner.Runner) error {
	// Ctrl-C in a SQL shell reaches its children too, and is meant only to cancel one query.
	signal.Ignore(os.Interrupt)
	return udf.Serve(ctx, r, os.Stdin, os.Stdout)
}
