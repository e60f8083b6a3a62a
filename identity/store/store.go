// Package store keeps an identity graph, and the log of the runs that made it,
// in a folder or in Postgres. A run is stored whole or not at all, writers take
// turns, and readers never wait. See docs/store.md.
//
// A location is a folder's path or postgres://user@host/db#schema.name. Errors
// name it, without any password.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/internal/postgres"
)

const (
	// lockPatience outlasts a run of 50 million rows, but not a frozen one.
	lockPatience = 30 * time.Minute
	lockPoll     = 25 * time.Millisecond
)

var (
	// ErrNoStore means that no run has been stored at a location.
	ErrNoStore = errors.New("there is no identity store here: check the name, or make it by running its job or with `guiyi identity create`")
	// ErrBusy means that another writer kept the store for as long as we could wait.
	ErrBusy = errors.New("another run is still writing to the store: try again when it has ended")

	errDamaged = errors.New("the store is damaged: restore it from a backup")
	errNewer   = errors.New("a newer release of guiyi wrote the store: upgrade this one")
	errNoRun   = errors.New("the log has no such run")
)

// backend is a kind of store.
type backend interface {
	read(ctx context.Context) (*Snapshot, error)
	version(ctx context.Context) (string, error)
	runs(ctx context.Context) ([]Run, error)
	changes(ctx context.Context, run int, each func(Change) error) error
	begin(ctx context.Context, log io.Writer) (transaction, error)
}

// transaction holds a store's lock until it is closed.
type transaction interface {
	// read returns ErrNoStore before the first commit.
	read(ctx context.Context) (*Snapshot, error)
	commit(ctx context.Context, u update) error
	close() error
}

// update is what a run adds to a store.
type update struct {
	run      Run // not yet numbered
	changes  iter.Seq[identity.Change]
	old, new *identity.Graph // new is nil if the graph stays as it is
}

// at does work on the store at a location, and names the store in any error.
func at[T any](location string, work func(backend) (T, error)) (result T, err error) {
	switch {
	case postgres.IsURL(location):
		var db *database
		if db, err = parseDatabase(location); err == nil {
			result, err = work(db)
		}
	case location == "" || location == "-" || strings.Contains(location, "://") || postgres.Redact(location) != location:
		err = errors.New("a store is a folder, or postgres://user@host/db#name")
	default:
		result, err = work(folder(location))
	}
	return result, named(location, err)
}

func named(location string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("store %s: %w", postgres.Redact(location), postgres.Explain(err))
}

// Snapshot is a store's graph as of one moment. Later runs do not disturb it.
type Snapshot struct {
	*identity.Graph
	// Version is what [Version] returns for as long as this is the stored graph.
	Version string

	release func() error
}

// Close releases the graph's memory. Nothing that came from it may be used afterwards.
func (s *Snapshot) Close() error {
	release := s.release
	if s.release = nil; release == nil {
		return nil
	}
	return release()
}

// Read returns the graph as the last complete run left it.
func Read(ctx context.Context, location string) (*Snapshot, error) {
	return at(location, func(b backend) (*Snapshot, error) { return b.read(ctx) })
}

// Version returns a short text that changes whenever the graph does. It loads nothing.
func Version(ctx context.Context, location string) (string, error) {
	return at(location, func(b backend) (string, error) { return b.version(ctx) })
}

// waitForLock calls try until it gets the lock.
func waitForLock(ctx context.Context, log io.Writer, name string, try func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	for waited := false; ; waited = true {
		locked, err := try()
		if locked || err != nil && (!waited || ctx.Err() == nil) {
			return err
		}
		if !waited && log != nil {
			fmt.Fprintf(log, "Another run is writing to the store %s: waiting for up to %.0f minutes.\n", name, lockPatience.Minutes())
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return ErrBusy
			}
			return ctx.Err()
		}
	}
}
