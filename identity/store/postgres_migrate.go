package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	goosedb "github.com/pressly/goose/v3/database"
)

// versionsSuffix names goose's table, which is also the proof that the others are ours.
const versionsSuffix = "_guiyi_version"

//go:embed migrations/*.sql
var migrationFiles embed.FS

// tableSuffixes are what the first migration adds to a store's name.
var tableSuffixes = []string{"_graph", "_rows", "_nodes", "_identities", "_quarantine", "_decisions", "_runs", "_changes"}

// SchemaVersion returns that of the tables in Postgres, as this release makes them.
func SchemaVersion() int {
	files, _ := migrationFiles.ReadDir("migrations") // it is embedded
	return len(files)
}

// migrate makes or upgrades the tables. The caller holds the store's lock.
//
// It uses a connection of its own, so that the locks of ALTER TABLE are gone
// before the run begins, and do not hold up readers until it ends.
func (t tables) migrate(ctx context.Context) error {
	migrations, err := t.migrations()
	if err != nil {
		return err
	}
	versions := pgx.Identifier{t.schema, t.name + versionsSuffix}.Sanitize()
	exists, err := t.exists(ctx, versionsSuffix)
	var version int
	if exists {
		err = t.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versions).Scan(&version)
	}
	switch {
	case err != nil || version == len(migrations):
		return err
	case version > len(migrations):
		return errNewer
	}
	db := stdlib.OpenDB(*t.Conn().Config())
	defer db.Close()
	if version == 0 {
		if err := t.makeRoom(ctx, db); err != nil {
			return err
		}
	}
	store, err := goosedb.NewStore(goosedb.DialectPostgres, versions)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectCustom, db, nil,
		goose.WithStore(versionTable{store, exists}), goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	if partial, ok := errors.AsType[*goose.PartialError](err); ok {
		err = partial.Err
	}
	if err != nil {
		return fmt.Errorf("making its tables: %w", err)
	}
	return nil
}

// makeRoom checks that the names of a new store are free, and makes its schema.
func (t tables) makeRoom(ctx context.Context, db *sql.DB) error {
	for _, suffix := range tableSuffixes {
		switch taken, err := t.exists(ctx, suffix); {
		case err != nil:
			return err
		case taken:
			return fmt.Errorf("%s%s exists, and is not part of a store: give the store another name", t, suffix)
		}
	}
	// IF NOT EXISTS would need the right to make a schema even where there is one.
	var exists bool
	err := t.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)", t.schema).Scan(&exists)
	if err == nil && !exists {
		_, err = db.ExecContext(ctx, "CREATE SCHEMA "+pgx.Identifier{t.schema}.Sanitize())
	}
	return err
}

func (t tables) migrations() ([]*goose.Migration, error) {
	names, err := fs.Glob(migrationFiles, "migrations/*.sql")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for i, name := range names {
		text, err := migrationFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		script := "SET LOCAL search_path = " + pgx.Identifier{t.schema}.Sanitize() + ";\n" + strings.ReplaceAll(string(text), "{name}", t.name)
		migrations = append(migrations, goose.NewGoMigration(int64(i+1), &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, script)
			return err
		}}, nil))
	}
	return migrations, nil
}

// versionTable answers for goose, which cannot look up a quoted name.
type versionTable struct {
	goosedb.Store
	exists bool
}

func (v versionTable) TableExists(context.Context, goosedb.DBTxConn) (bool, error) {
	return v.exists, nil
}
