package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/zeebo/xxh3"
)

// Version returns text that changes whenever what Open would read changes, at a
// small part of the cost of parsing the table. It is empty for a pipe, which
// cannot be read twice.
func Version(ctx context.Context, spec Spec) (version string, err error) {
	switch {
	case spec.isStandard():
	case spec.IsPostgres():
		version, err = postgresVersion(ctx, spec)
	default:
		version, err = filesVersion(spec)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", spec, err)
	}
	return version, nil
}

// filesVersion hashes the bytes, since copying a file may keep its size and its time.
func filesVersion(spec Spec) (string, error) {
	path, _, err := spec.filePath()
	if err != nil {
		return "", err
	}
	parts, err := listParts(path)
	if err != nil {
		return "", err
	}
	hash := xxh3.New()
	for _, p := range parts {
		if info, err := os.Stat(p.path); err != nil || !info.Mode().IsRegular() {
			return "", withoutPath(err)
		}
		file, err := os.Open(p.path)
		if err != nil {
			return "", withoutPath(err)
		}
		size, err := io.Copy(hash, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%d %q %q", size, extension(p.path), p.partitions)
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), nil
}

func postgresVersion(ctx context.Context, spec Spec) (string, error) {
	source, _, err := planPostgres(ctx, spec)
	if err != nil {
		return "", err
	}
	version, err := source.version(ctx, spec.Where)
	return version, errors.Join(err, source.table.close())
}

// storageQuery describes how a table and its partitions are stored, or gives
// NULL unless every cell depends on its stored row alone. That rules out views,
// foreign tables, virtual columns, and types that are spelled by way of the
// catalog, such as enums. The server's start tells it from a rebuilt one that
// happened to give out the same numbers.
const storageQuery = `
	WITH RECURSIVE family(oid) AS (
		SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid)
	SELECT CASE WHEN has_table_privilege($1::oid, 'SELECT') AND bool_and(
			(relkind = 'p' OR relkind IN ('r', 'm') AND coalesce(amname, 'heap') = 'heap')
			AND coalesce(to_jsonb(a) ->> 'attgenerated', '') <> 'v'
			AND (typnamespace = 'pg_catalog'::regnamespace AND typname !~ '^_?(reg|aclitem|money|pg_)' OR typname IN ('geometry', 'geography', 'citext')))
		THEN concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), current_database(), current_setting('TimeZone'),
			md5(string_agg(concat_ws(' ', c.oid, relfilenode, attnum, a.xmin), ',' ORDER BY c.oid, attnum))) END
	FROM family JOIN pg_class c USING (oid) LEFT JOIN pg_am ON pg_am.oid = relam
		JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
		JOIN pg_type ON pg_type.oid = atttypid`

// version sums a hash of each row on the server. Statistics and the WAL position
// would be cheaper, but the first lag and the second moves with every table.
//
// Postgres never changes a stored row, so its place and the transaction that
// wrote it stand for its cells, which saves spelling them out. Other rows are
// hashed as text, along with their order, which decides between duplicates.
func (s *postgresSource) version(ctx context.Context, where string) (string, error) {
	var storage *string
	if err := s.table.QueryRow(ctx, storageQuery, s.oid).Scan(&storage); err != nil {
		return "", err
	}
	var hashes string
	if storage != nil {
		hashes = s.table.selectFrom("hashtidextended(ctid, hashoidextended(tableoid, xmin::text::bigint))", where)
	} else {
		// OFFSET keeps the cells out of the window, which would copy them.
		hashes = "SELECT hashint8extended(row_number() OVER (), cells) FROM (" + s.table.selectFrom(hashOfCells(s.all), where) + " OFFSET 0) r(cells)"
		storage = new("")
	}
	var sum string
	err := s.table.QueryRow(ctx, "SELECT count(*) || ' ' || coalesce(sum(hash), 0) FROM ("+hashes+") h(hash)").Scan(&sum)
	return fmt.Sprintf("%s %q %s", *storage, ColumnNames(s.all), sum), err
}

// hashOfCells returns SQL in which each cell's hash seeds the next. That is
// much cheaper than spelling out the row, and knows no type's looser equality.
func hashOfCells(columns []Column) string {
	hash := "0"
	for _, column := range columns {
		text := "format('%L', " + quoteName(column.Name) + ")"
		if name, _, _ := strings.Cut(column.Type.postgres, "("); (name == "text" || name == "character varying") && !strings.HasSuffix(column.Type.postgres, "]") {
			text = "coalesce(" + quoteName(column.Name) + ", E'\\001')"
		}
		hash = "hashtextextended(" + text + ` COLLATE "C", ` + hash + ")"
	}
	return hash
}
