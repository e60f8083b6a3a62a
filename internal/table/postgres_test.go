package table

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/testengine"
	"github.com/guiyi/guiyi/rows"
)

type database struct {
	t    *testing.T
	url  string
	conn *pgx.Conn
}

func newDatabase(t *testing.T, setup string) database {
	t.Helper()
	db := database{t: t, url: testengine.Postgres(t)}
	var err error
	db.conn, err = pgx.Connect(t.Context(), db.url)
	must(t, err)
	t.Cleanup(func() { _ = db.conn.Close(context.WithoutCancel(t.Context())) })
	db.run(setup)
	return db
}

func (db database) table(name string) Spec { return Spec{Location: db.url + "#" + name} }

func (db database) run(sql string) {
	db.t.Helper()
	must(db.t, db.conn.PgConn().Exec(db.t.Context(), sql).Close())
}

func (db database) ask(sql string) (answer string) {
	db.t.Helper()
	must(db.t, db.conn.QueryRow(db.t.Context(), "SELECT ("+sql+")::text").Scan(&answer))
	return answer
}

func (db database) types(table string) string {
	return db.ask(`SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = '` + table + `'::regclass AND attnum > 0 AND NOT attisdropped`)
}

const typedTable = `
	CREATE TABLE typed (a smallint, b integer, c bigint, d real, e double precision, f numeric(12,2), g boolean, h date,
		i timestamp, j timestamptz, k bytea, l uuid, m time, "地 ""址" text);
	INSERT INTO typed VALUES (-1, 2, 110101199003071234, 0.1, '-Infinity', -12.50, true, '2024-02-29', '2024-02-29 08:00:00.123456',
		'1890-01-01 00:00:00+08', '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '23:59:59.5', E'\\N\t\n\\.');
	INSERT INTO typed DEFAULT VALUES;
	DO $$ BEGIN
		EXECUTE format('ALTER DATABASE %I SET timezone = ''Asia/Shanghai''', current_database());
		EXECUTE format('ALTER DATABASE %I SET datestyle = ''German''', current_database());
	END $$`

func TestPostgresTypesSurvive(t *testing.T) {
	db := newDatabase(t, typedTable)
	file := filepath.Join(t.TempDir(), "typed.parquet")
	copyTable(t, db.table("typed").Location, file)
	copyTable(t, file, db.table("by_parquet").Location)
	copyTable(t, db.table("TYPED").Location, db.table("public.direct").Location)
	for _, name := range []string{"direct", "by_parquet"} {
		equal(t, db.types(name), db.types("typed"))
		equal(t, read(t, db.table(name)), read(t, db.table("typed")))
	}
}

func TestPostgresRarerValuesGoThroughParquet(t *testing.T) {
	db := newDatabase(t, `CREATE TABLE a AS SELECT 'infinity'::timestamptz t, '-infinity'::date d, '24:00'::time c,
		1.5::money m, '1 day'::interval i, '{1,NULL}'::int[] list, 'a'::char(3) padded, B'10' bits`)
	file := filepath.Join(t.TempDir(), "a.parquet")
	copyTable(t, db.table("a").Location, file)
	copyTable(t, file, db.table("b").Location)
	got := read(t, db.table("b"))
	equal(t, got, read(t, db.table("a")))
	equal(t, got[1][:3], []string{"infinity", "-infinity", "24:00:00"})
}

func TestPostgresOwnTypes(t *testing.T) {
	db := newDatabase(t, `CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE t (a mood, b int[], c json, d varchar(3), e numeric, f bool);
		INSERT INTO t VALUES ('ok', '{1,2}', E'{"a":\n1}', '007', 'NaN', false)`)
	other := newDatabase(t, "")
	copyTable(t, db.table("t").Location, db.table("u").Location)
	copyTable(t, db.table("t").Location, other.table("t").Location)
	equal(t, db.types("u"), db.types("t"))
	equal(t, other.types("t"), "a text, b integer[], c json, d character varying(3), e numeric, f boolean")

	file := filepath.Join(t.TempDir(), "t.jsonl")
	copyTable(t, db.table("t").Location, file)
	equal(t, load(t, file), `{"a":"ok","b":"{1,2}","c":{"a": 1},"d":"007","e":"NaN","f":false}`+"\n")
}

func TestPostgresWhereAndNames(t *testing.T) {
	db := newDatabase(t, `CREATE SCHEMA "a.b"; CREATE TABLE t AS SELECT generate_series(1, 3) id`)
	spec := db.table("t")
	spec.Where = "id > 2 -- the last"
	equal(t, read(t, spec), grid{{"id"}, {"3"}})
	spec.Where = "true); DROP TABLE t; SELECT (1"
	wantError(t, readError(t, spec), "where:")
	spec.Where = "1 / (id - 3) < 9"
	wantError(t, readError(t, spec), "division by zero")
	wantError(t, readError(t, db.table("missing")), "no such table")

	odd := db.table(`"a.b".订单"";--`)
	must(t, write(t, odd, small, CreateOptions{}))
	equal(t, read(t, odd), small)
	wantError(t, write(t, db.table("u"), grid{{strings.Repeat("址", 22)}}, CreateOptions{}), "longer than Postgres allows")
	wantError(t, write(t, db.table("u"), grid{{"a"}, {"\x00"}}, CreateOptions{}), "NUL")
	equal(t, db.ask("to_regclass('u') IS NULL"), "true")
}

func TestPostgresReplace(t *testing.T) {
	db := newDatabase(t, `CREATE TABLE out (address int, old int); COMMENT ON TABLE out IS 'It''s mine'`)
	out := db.table("out")
	wantError(t, write(t, out, small, CreateOptions{}), "--overwrite")
	must(t, write(t, out, small, CreateOptions{Overwrite: true}))
	equal(t, db.types("out"), "id text, address text")
	equal(t, db.ask("obj_description('out'::regclass)"), "It's mine\nWritten by guiyi.")

	db.run("GRANT SELECT ON out TO pg_monitor; CREATE INDEX by_id ON out (id); CREATE VIEW v AS SELECT address FROM out")
	must(t, write(t, out, grid{{"id", "new", "address"}, {"2", "x", "b"}}, CreateOptions{}))
	equal(t, read(t, db.table("v")), grid{{"address"}, {"b"}})
	equal(t, db.ask("has_table_privilege('pg_monitor', 'out', 'SELECT') AND to_regclass('by_id') IS NOT NULL"), "true")

	wantError(t, write(t, out, grid{{"id"}, {"3"}}, CreateOptions{}), "view v depends on column address")
	wantError(t, write(t, db.table("v"), small, CreateOptions{Overwrite: true}), "only a plain table")
	equal(t, db.ask("SELECT id FROM out"), "2")
}

func TestPostgresOutputIsAtomic(t *testing.T) {
	db := newDatabase(t, "")
	must(t, write(t, db.table("old"), small, CreateOptions{}))
	for _, name := range []string{"old", "new"} {
		ctx, cancel := context.WithCancel(t.Context())
		w, err := Create(ctx, db.table(name), TextColumns(small[0]...), CreateOptions{})
		must(t, err)
		must(t, w.Write(w.Encode(nil, grid{small[0], {"2", "b"}}.batch(), nil)))
		equal(t, read(t, db.table("old")), small)
		cancel()
		wantError(t, w.Commit(), "canceled")
	}
	equal(t, read(t, db.table("old")), small)
	equal(t, db.ask("to_regclass('new') IS NULL"), "true")
}

func TestPostgresInputIsNeverReplaced(t *testing.T) {
	db := newDatabase(t, `CREATE TABLE whole (id int) PARTITION BY LIST (id); CREATE TABLE t PARTITION OF whole DEFAULT;
		CREATE VIEW v AS TABLE t; CREATE VIEW w AS TABLE v; CREATE TABLE apart (id int)`)
	subquery := db.table("apart")
	subquery.Where = "id IN (TABLE t)"
	for _, input := range []Spec{{Location: db.url + "&application_name=x#public.T"}, db.table("w"), db.table("whole"), subquery} {
		wantError(t, write(t, db.table("t"), small, CreateOptions{Overwrite: true, Inputs: []Spec{input}}), "part of the input")
	}
	wantError(t, write(t, db.table("whole"), small, CreateOptions{Overwrite: true, Inputs: []Spec{db.table("t")}}), "part of the input")
	other := newDatabase(t, "CREATE TABLE apart (id int)")
	must(t, write(t, db.table("apart"), small, CreateOptions{Overwrite: true, Inputs: []Spec{db.table("t"), other.table("apart")}}))
}

func TestPostgresLostConnectionIsNotTheEnd(t *testing.T) {
	db := newDatabase(t, "CREATE VIEW v AS SELECT repeat('x', 100) a, generate_series(1, 10000000) b")
	r, err := Open(t.Context(), db.table("v"))
	must(t, err)
	err = eachBatch(r, func(*rows.Batch) error {
		db.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'guiyi' AND datname = current_database()")
		return nil
	})
	wantError(t, err, "reading:")

	r, err = Open(t.Context(), db.table("v"))
	must(t, err)
	must(t, r.Read(new(rows.Batch)))
	must(t, r.Close())
}
