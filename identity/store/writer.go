package store

import (
	"context"
	"errors"
	"io"

	"github.com/guiyi/guiyi/identity"
)

// Writer is one run's turn at a store. It must be closed.
type Writer struct {
	// Graph is what the store holds, which is nothing before its first run.
	Graph *identity.Graph

	location string
	tx       transaction
	stored   *Snapshot // nil before the first run
	ended    bool
}

// Begin makes the store if there is none, waits for any other writer, and
// loads the graph. If it has to wait it says so on log, which may be nil.
func Begin(ctx context.Context, location string, log io.Writer) (*Writer, error) {
	return at(location, func(b backend) (*Writer, error) {
		tx, err := b.begin(ctx, log)
		if err != nil {
			return nil, err
		}
		return newWriter(ctx, location, tx)
	})
}

// Create makes a store that has a job's nodes and no rows, so that values can be
// blocked before the first run. It leaves an existing store as it is.
func Create(ctx context.Context, location string, log io.Writer, job identity.Job) error {
	w, err := Begin(ctx, location, log)
	if err != nil {
		return err
	}
	defer w.Close()
	if w.stored != nil {
		return nil
	}
	load, err := w.Graph.Begin(job)
	if err != nil {
		return err
	}
	result, err := load.Merge()
	if err != nil {
		return err
	}
	return w.commit(ctx, "create", result)
}

func newWriter(ctx context.Context, location string, tx transaction) (*Writer, error) {
	switch stored, err := tx.read(ctx); {
	case errors.Is(err, ErrNoStore):
		return &Writer{Graph: identity.New(), location: location, tx: tx}, nil
	case err != nil:
		return nil, errors.Join(err, tx.close())
	default:
		return &Writer{Graph: stored.Graph, location: location, tx: tx, stored: stored}, nil
	}
}

// Commit stores a result that was made from the writer's Graph, and logs the
// run. It can be called once.
func (w *Writer) Commit(ctx context.Context, result *identity.Result) error {
	return w.commit(ctx, jobAction, result)
}

// CommitRollback is Commit for the result of [identity.Graph.Rollback].
func (w *Writer) CommitRollback(ctx context.Context, result *identity.Result) error {
	return w.commit(ctx, "rollback", result)
}

func (w *Writer) commit(ctx context.Context, action string, result *identity.Result) error {
	if w.ended {
		return named(w.location, errors.New("the writer has ended"))
	}
	w.ended = true
	u := update{run: newRun(action, result.Report), changes: result.Changes(), old: w.Graph}
	if result.Report.Changed || w.stored == nil {
		u.new = result.Graph()
	}
	return named(w.location, w.tx.commit(ctx, u))
}

// Close gives up what was not committed, and lets the next writer in. Neither
// Graph nor a result made from it may be used afterwards.
func (w *Writer) Close() error {
	tx := w.tx
	if w.tx, w.ended = nil, true; tx == nil {
		return nil
	}
	err := tx.close()
	if w.stored != nil {
		err = errors.Join(err, w.stored.Close())
	}
	return named(w.location, err)
}
