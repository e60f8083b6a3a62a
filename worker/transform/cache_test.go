//go:build unix

package transform_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/testengine"
)

// host is a Postgres library and the cache that its tasks share.
type host struct {
	t               *testing.T
	conn            *pgx.Conn
	library, parent string
}

// The library has a duplicate, which only a task that builds it reports.
func newHost(t *testing.T) *host {
	database := testengine.Postgres(t)
	conn, err := pgx.Connect(t.Context(), database)
	must(t, err)
	t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	h := &host{t: t, conn: conn, library: database + "#std", parent: t.TempDir()}
	h.sql(`CREATE TABLE std (id text, address text);
		INSERT INTO std VALUES ('A', '南京市青石路18号翠湖花园'), ('B', '南京市白鹭路66号'), ('C', '南京市白鹭路66号')`)
	return h
}

func (h *host) sql(statements string) {
	h.t.Helper()
	_, err := h.conn.Exec(h.t.Context(), statements)
	must(h.t, err)
}

func (h *host) folder() string {
	return filepath.Join(h.parent, fmt.Sprint("guiyi-cache-", os.Geteuid()))
}

func (h *host) files(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(h.folder(), pattern))
	must(h.t, err)
	return paths
}

type task struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func (h *host) start(args ...string) *task {
	h.t.Helper()
	k := &task{t: h.t, Cmd: exec.CommandContext(h.t.Context(), testengine.Guiyi(h.t),
		append([]string{"transform", "--library", h.library, "--cache-dir", h.parent, "--fields", "std_id"}, args...)...)}
	k.Stdin, k.Stdout, k.Stderr = strings.NewReader("1\t翠湖花园\n"), &k.stdout, &k.stderr
	must(h.t, k.Start())
	return k
}

// answers waits for the task's one answer, and reports whether it built the library.
func (k *task) answers(want string) (built bool) {
	k.t.Helper()
	if err := k.Wait(); err != nil || k.stdout.String() != want+"\n" {
		k.t.Fatalf("got %q, %v; want %s\n%s", &k.stdout, err, want, &k.stderr)
	}
	return strings.Contains(k.stderr.String(), "duplicate")
}

func (h *host) expect(situation, want string, wantBuild bool, args ...string) {
	h.t.Helper()
	if built := h.start(args...).answers(want); built != wantBuild {
		h.t.Errorf("%s: built is %v", situation, built)
	}
}

func (h *host) expectOneBuild(tasks []*task, want string) {
	h.t.Helper()
	builds := 0
	for _, k := range tasks {
		if k.answers(want) {
			builds++
		}
	}
	if builds != 1 {
		h.t.Errorf("%d tasks made %d builds", len(tasks), builds)
	}
}

func TestTasksShareOneFreshBuild(t *testing.T) {
	h := newHost(t)
	h.expectOneBuild([]*task{h.start(), h.start(), h.start(), h.start(), h.start()}, "A")
	h.expect("later", "A", false)
	h.sql("UPDATE std SET id = 'Z' WHERE id = 'A'")
	h.expect("after an update", "Z", true)
	files := h.files("*")
	if len(files) != 2 {
		t.Fatalf("want one build and its lock, got %q", files)
	}
	for _, path := range append(files, h.folder()) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %v", path, err)
		}
	}
	must(t, os.Truncate(h.files("*.guiyi")[0], 1000))
	h.expect("after damage", "Z", true)
	h.expect("with a condition", `\N`, true, "--library-where", "id <> 'Z'")
	h.expect("without it again", "Z", false)

	h.sql("DROP TABLE std")
	if k := h.start(); k.Wait() == nil || k.stdout.Len() > 0 {
		t.Errorf("the build outlived its table: %q", &k.stdout)
	}
}

func TestFilesBesidePostgresAreKnownByTheirBytes(t *testing.T) {
	h := newHost(t)
	h.sql("DELETE FROM std WHERE id = 'A'; INSERT INTO std VALUES ('D', '南京市红枫路9号')")
	aliases := func(id string) []string {
		path := filepath.Join(t.TempDir(), "aliases.csv")
		must(t, os.WriteFile(path, []byte("alias,id\n翠湖花园,"+id+"\n"), 0o600))
		return []string{"--aliases", path}
	}
	h.expect("first", "B", true, aliases("B")...)
	h.expect("another task's copy", "B", false, aliases("B")...)
	h.expect("other aliases", "D", true, aliases("D")...)

	longAgo := time.Now().AddDate(0, 0, -8)
	for _, path := range h.files("*") {
		must(t, os.Chtimes(path, longAgo, longAgo))
	}
	h.expect("old but in use", "D", false, aliases("D")...)
	if files := h.files("*"); len(files) != 2 {
		t.Errorf("want the unused build gone, got %q", files)
	}
}

// gate makes the library a view that holds up a build, but no check of its
// version, until the returned function is called.
func (h *host) gate() (open func()) {
	h.sql(`ALTER TABLE std RENAME TO places;
		CREATE FUNCTION pass() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
			IF current_query() LIKE 'COPY%' THEN PERFORM pg_advisory_xact_lock_shared(1); END IF;
			RETURN true;
		END $$;
		CREATE VIEW std AS SELECT * FROM places WHERE pass();
		SELECT pg_advisory_lock(1)`)
	return func() { h.sql("SELECT pg_advisory_unlock(1)") }
}

// awaitBuilder returns once a builder stands at the gate.
func (h *host) awaitBuilder() {
	for waiting := false; !waiting; time.Sleep(10 * time.Millisecond) {
		must(h.t, h.conn.QueryRow(h.t.Context(), `SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
			WHERE locktype = 'advisory' AND NOT granted AND datname = current_database())`).Scan(&waiting))
	}
}

func TestKilledBuilderIsReplaced(t *testing.T) {
	h := newHost(t)
	open := h.gate()
	builder := h.start()
	h.awaitBuilder()
	others := []*task{h.start(), h.start(), h.start()}
	must(t, os.WriteFile(strings.TrimSuffix(h.files("*.lock")[0], "lock")+"1.tmp", []byte("half"), 0o600))
	must(t, builder.Process.Kill())
	_ = builder.Wait()
	open()
	h.expectOneBuild(others, "A")
	if files := h.files("*"); len(files) != 2 {
		t.Errorf("want one build and its lock, got %q", files)
	}
}

func TestChangeDuringABuildIsNotMissed(t *testing.T) {
	h := newHost(t)
	open := h.gate()
	builder := h.start()
	h.awaitBuilder()
	h.sql("UPDATE places SET id = 'Z' WHERE id = 'A'")
	later := h.start()
	open()
	builder.answers("A")
	later.answers("Z")
	h.expect("afterwards", "Z", false)
}

func TestFolderThatOthersCanEnterIsNotUsed(t *testing.T) {
	for name, prepare := range map[string]func(folder string) error{
		"open": func(folder string) error { return errors.Join(os.Mkdir(folder, 0o700), os.Chmod(folder, 0o777)) },
		"link": func(folder string) error { return os.Symlink(t.TempDir(), folder) },
	} {
		h := newHost(t)
		must(t, prepare(h.folder()))
		k := h.start()
		if k.answers("A"); len(h.files("*")) > 0 || !strings.Contains(k.stderr.String(), "only this user") {
			t.Errorf("%s: the folder holds %q\n%s", name, h.files("*"), &k.stderr)
		}
	}
}
