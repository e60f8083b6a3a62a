package table

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/guiyi/guiyi/internal/testengine"
)

func versionOf(t *testing.T, spec Spec) string {
	t.Helper()
	version, err := Version(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return version
}

func TestVersionOfFilesFollowsTheirBytes(t *testing.T) {
	folder := t.TempDir()
	after := func(name, text string) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
		return versionOf(t, Spec{Location: folder})
	}
	first := after("a.csv", "id\n1\n")
	if after("a.csv", "id\n2\n") == first || after("a.csv", "id\n1\n") != first || after("b.csv", "id\n") == first {
		t.Error("the version does not follow the bytes")
	}
}

func TestVersionOfPostgres(t *testing.T) {
	database := testengine.Postgres(t)
	conn, err := pgconn.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	execute := func(sql string) {
		t.Helper()
		if err := conn.Exec(t.Context(), sql).Close(); err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
	}
	execute(`
		CREATE TABLE plain AS SELECT n AS id, 'a' || n AS r FROM generate_series(1, 9) n;
		CREATE TABLE chosen AS SELECT 1 AS id;
		CREATE FUNCTION label(text) RETURNS text LANGUAGE sql AS 'SELECT $1';
		CREATE VIEW joined AS SELECT id, label(r) AS r FROM plain JOIN chosen USING (id);
		CREATE VIEW ordered AS SELECT * FROM plain ORDER BY id;
		CREATE MATERIALIZED VIEW kept AS SELECT * FROM plain;
		CREATE TYPE kind AS ENUM ('room');
		CREATE TABLE typed AS SELECT 'room'::kind;
		CREATE TABLE parted (id int, r text) PARTITION BY LIST (id);
		CREATE TABLE one PARTITION OF parted FOR VALUES IN (1);
		INSERT INTO parted VALUES (1, 'a');
		CREATE TABLE cells AS SELECT 1.0 AS n, '{a}'::varchar(2)[] AS list, '{}'::json AS j, 'ab'::varchar(2) AS a, '' AS b;
		CREATE VIEW all_cells AS SELECT * FROM cells;
		CREATE TABLE other (id int)`)
	for _, c := range []struct{ table, where, change string }{
		{"plain", "", "UPDATE plain SET r = 'b1' WHERE id = 1"},
		{"plain", "", "UPDATE plain SET id = 5 - id WHERE id IN (2, 3)"},
		{"plain", "", "DELETE FROM plain WHERE id = 9"},
		{"plain", "", "INSERT INTO plain VALUES (9, NULL)"},
		{"plain", "", "ALTER TABLE plain ADD note text DEFAULT 'x'"},
		{"plain", "", "ALTER TABLE plain DROP note, ADD note text DEFAULT 'y'"},
		{"plain", "", "ALTER TABLE plain ALTER note TYPE text USING 'z'"},
		{"plain", "", "ALTER TABLE plain RENAME note TO aliases"},
		{"plain", "id IN (SELECT id FROM chosen)", "UPDATE chosen SET id = 2"},
		{"plain", "", "CREATE TABLE child () INHERITS (plain); INSERT INTO child VALUES (10)"},
		{"joined", "", "UPDATE plain SET r = NULL WHERE id = 2"},
		{"joined", "", "UPDATE plain SET r = '' WHERE id = 2"},
		{"joined", "", "UPDATE chosen SET id = 4"},
		{"joined", "", "CREATE OR REPLACE FUNCTION label(text) RETURNS text LANGUAGE sql AS 'SELECT upper($1)'"},
		{"ordered", "", "CREATE OR REPLACE VIEW ordered AS SELECT id, r FROM plain ORDER BY id DESC"},
		{"all_cells", "", "UPDATE cells SET n = 1.00"},
		{"all_cells", "", "UPDATE cells SET a = 'a', b = 'b'"},
		{"all_cells", "", "UPDATE cells SET j = NULL"},
		{"kept", "", "REFRESH MATERIALIZED VIEW kept"},
		{"typed", "", "ALTER TYPE kind RENAME VALUE 'room' TO 'flat'"},
		{"parted", "", "UPDATE one SET r = 'b'"},
		{"parted", "", "TRUNCATE one; INSERT INTO one VALUES (1, 'c')"},
		{"parted", "", "ALTER TABLE parted DETACH PARTITION one"},
		{"one", "", "DROP TABLE one; CREATE TABLE one AS SELECT 1 AS id, 'd' AS r"},
	} {
		spec := Spec{Location: database + "#" + c.table, Where: c.where}
		before := versionOf(t, spec)
		for _, harmless := range []string{"INSERT INTO other VALUES (1)", "BEGIN; DELETE FROM plain; ROLLBACK", "VACUUM (FREEZE, ANALYZE) plain"} {
			execute(harmless)
		}
		if versionOf(t, spec) != before {
			t.Errorf("%s has a new version, but the same rows", c.table)
		}
		execute(c.change)
		after := versionOf(t, spec)
		if after == before {
			t.Errorf("%s has the same version after %s", c.table, c.change)
		}
		spec.Version = new(string)
		reader, err := Open(t.Context(), spec)
		if err != nil {
			t.Fatal(err)
		}
		if _ = reader.Close(); *spec.Version != after {
			t.Errorf("Open read version %q of %s, want %q", *spec.Version, c.table, after)
		}
	}
}
