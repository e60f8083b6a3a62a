// Package fleet keeps the state of the fleet's runs in Postgres. Coordinators,
// workers and the job command share nothing else. See docs/fleet.md.
//
// A run moves through its states in transactions that hold its job's row, and
// that also queue the River task which takes it further. So a run that is not
// settled always has a task, or waits behind a run that has one.
package fleet

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/guiyi/guiyi/internal/postgres"
	"github.com/guiyi/guiyi/internal/runner"
)

// schemaName holds the fleet's tables, and River's.
const schemaName = "guiyi_fleet"

//go:embed migrations/*.sql
var migrationFiles embed.FS

// SchemaVersion returns the version that this release gives the fleet's tables.
func SchemaVersion() int {
	files, _ := migrationFiles.ReadDir("migrations") // it is embedded
	return len(files)
}

// errNewer means that a later release has upgraded the fleet's tables.
var errNewer = errors.New("the fleet's tables are from a later release: upgrade this guiyi")

// Fleet is a connection to a fleet's database. It is safe for concurrent use.
type Fleet struct {
	pool  *pgxpool.Pool
	queue *river.Client[pgx.Tx] // only inserts
}

// Open connects to a database, and makes or upgrades the fleet's tables in it.
// A faulty URL is a runner.UsageError.
func Open(ctx context.Context, url string) (_ *Fleet, err error) {
	config, err := poolConfig(url)
	if err != nil {
		return nil, runner.UsageError{Err: fmt.Errorf("--db: %w", err)}
	}
	f := new(Fleet)
	if f.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, err
	}
	if err = f.migrate(ctx); err == nil {
		f.queue, err = river.NewClient(riverpgxv5.New(f.pool), &river.Config{Schema: schemaName, FetchCooldown: river.FetchCooldownMin, Logger: slog.New(slog.DiscardHandler)})
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", postgres.Redact(url), err)
	}
	return f, nil
}

// Close closes the connections.
func (f *Fleet) Close() { f.pool.Close() }

func poolConfig(url string) (*pgxpool.Config, error) {
	if !postgres.IsURL(url) || strings.Contains(url, "#") {
		return nil, errors.New("name a database and no table, as in postgres://user@host/db (a # in a password is written %23)")
	}
	connection, _, err := postgres.Parse(url + "#" + schemaName)
	if err != nil {
		return nil, err
	}
	config, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}
	// No transaction here waits for anything but the server, so one that idles
	// belongs to a frozen process, and would hold its locks for good.
	connection.RuntimeParams["idle_in_transaction_session_timeout"] = strconv.FormatInt(DefaultLease.Milliseconds(), 10)
	connection.RuntimeParams["search_path"] = schemaName
	connection.RuntimeParams["default_transaction_isolation"] = "read committed"
	connection.DefaultQueryExecMode = pgx.QueryExecModeCacheStatement
	// Connections open on demand, and a heartbeat must never wait for one.
	config.ConnConfig, config.MaxConns = connection, 256
	return config, nil
}

// migrate brings River's tables and ours up to date, one process at a time.
func (f *Fleet) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(f.pool), &rivermigrate.Config{Schema: schemaName, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	pooled, err := f.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	if isCurrent(ctx, pooled, len(migrator.AllVersions())) {
		pooled.Release()
		return nil
	}
	lock := pooled.Hijack()
	defer postgres.Close(lock) // the lock goes with the connection, however that ends
	if _, err := lock.Exec(ctx, "SELECT pg_advisory_lock(hashtextextended($1, 0))", schemaName); err != nil {
		return err
	}
	// IF NOT EXISTS would need the right to make a schema even where there is one.
	var exists bool
	if err = lock.QueryRow(ctx, "SELECT to_regnamespace($1) IS NOT NULL", schemaName).Scan(&exists); err == nil && !exists {
		_, err = lock.Exec(ctx, "CREATE SCHEMA "+schemaName)
	}
	if err == nil {
		err = f.migrateOurs(ctx)
	}
	if err != nil {
		return fmt.Errorf("preparing the schema %s: %w", schemaName, err)
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// isCurrent spares the usual start the lock, which a frozen process could hold.
// On any fault the answer is no, and migrating then reports the cause.
func isCurrent(ctx context.Context, db querier, riverVersion int) bool {
	current, _ := column[bool](ctx, db, "SELECT true WHERE (SELECT max(version_id) FROM versions) = $1 AND (SELECT max(version) FROM river_migration) >= $2", SchemaVersion(), riverVersion)
	return len(current) > 0
}

func (f *Fleet) migrateOurs(ctx context.Context) error {
	files, err := fs.Sub(migrationFiles, "migrations")
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(f.pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName(schemaName+".versions"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	switch current, latest, err := provider.GetVersions(ctx); {
	case err != nil || current == latest:
		return err
	case current > latest:
		return errNewer
	}
	_, err = provider.Up(ctx)
	return err
}
