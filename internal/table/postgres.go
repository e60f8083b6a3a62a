package table

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/postgres"
)

// The added settings make a table's rows come in the order in which they are stored.
const postgresSettings = postgres.Spelling + `;
	SET LOCAL synchronize_seqscans = off;
	SET LOCAL max_parallel_workers_per_gather = 0`

// postgresTable is a table's name, and a transaction on its database.
type postgresTable struct {
	*pgx.Conn
	name pgx.Identifier
}

func connectPostgres(ctx context.Context, spec Spec, begin string) (*postgresTable, error) {
	config, name, err := postgres.Parse(spec.Location)
	if err != nil {
		return nil, err
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // one round trip, which does for plain arguments
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	t := &postgresTable{conn, name}
	if err := t.run(ctx, begin+";"+postgresSettings); err != nil {
		return nil, errors.Join(err, t.close())
	}
	return t, nil
}

func (t *postgresTable) run(ctx context.Context, sql string) error {
	return t.PgConn().Exec(ctx, sql).Close()
}

func (t *postgresTable) close() error { return postgres.Close(t.Conn) }

// oid returns 0 if there is no such table.
func (t *postgresTable) oid(ctx context.Context) (oid uint32, err error) {
	err = t.QueryRow(ctx, "SELECT coalesce(to_regclass($1)::oid, 0)", t.name.Sanitize()).Scan(&oid)
	return oid, err
}

// find is oid for inputs, where a name also matches as SQL would fold it.
func (t *postgresTable) find(ctx context.Context) (uint32, error) {
	oid, err := t.oid(ctx)
	if err != nil || oid != 0 {
		return oid, err
	}
	for i := range t.name {
		t.name[i] = strings.ToLower(t.name[i])
	}
	return t.oid(ctx)
}

// columns returns each column with its declared type and, for a domain, the kind of its base.
func (t *postgresTable) columns(ctx context.Context, oid uint32) ([]Column, error) {
	found, _ := t.Query(ctx, `
		SELECT attname, format_type(atttypid, atttypmod),
			CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod) ELSE format_type(atttypid, atttypmod) END
		FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
		WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, oid)
	return pgx.CollectRows(found, func(row pgx.CollectableRow) (column Column, err error) {
		var declared, base string
		err = row.Scan(&column.Name, &declared, &base)
		column.Type = typeFromPostgres(base)
		column.Type.postgres = declared
		return column, err
	})
}

func quoteName(name string) string { return pgx.Identifier{name}.Sanitize() }

// selectFrom returns the query for a table's rows. The line break ends any comment in where.
func (t *postgresTable) selectFrom(list, where string) string {
	query := "SELECT " + list + " FROM " + t.name.Sanitize()
	if where != "" {
		query += " WHERE (" + where + "\n)"
	}
	return query
}
