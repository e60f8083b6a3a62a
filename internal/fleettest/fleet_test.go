//go:build unix

package fleettest

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/demo"
	"github.com/guiyi/guiyi/internal/synth"
	"github.com/guiyi/guiyi/internal/testengine"
)

const (
	inputRows = 3000
	shardRows = 500
	lease     = 3 * time.Second
	// patience ends a test that would hang. No test is expected to need it.
	patience = 90 * time.Second
)

// The fleet runs a job with ${side} as fleet, and guiyi run with it as local. @db is the test's database.
const (
	keylessJob = `name: orders
input: @db#orders
output: @db#${side}_out
address: {library: "@db#library"}
`
	addressJob = keylessJob + "key: id\n"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them fit than there are cores.
	if err := flag.Set("test.parallel", "6"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// fleet is a database with the tables library and orders, a folder with job.yaml, and the processes started so far.
type fleet struct {
	*testing.T
	url, dir  string
	lease     time.Duration // 0 for the default
	env       []string
	conn      *pgx.Conn
	processes []*process
}

func newFleet(t *testing.T, job string) *fleet {
	t.Parallel()
	return newFleetAt(t, testengine.Postgres(t), job)
}

func newFleetAt(t *testing.T, url, job string) *fleet {
	f := &fleet{T: t, url: url, dir: t.TempDir(), lease: lease}
	library, conn := synth.Estates(1, 2000), f.session()
	f.must(demo.LoadLibrary(t.Context(), conn, "library", library))
	f.must(demo.LoadAddresses(t.Context(), conn, "orders", library, inputRows))
	f.write("job.yaml", job)
	f.guiyi("job", "list") // makes the fleet's tables
	return f
}

func (f *fleet) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fleet) expand(text string) string { return strings.ReplaceAll(text, "@db", f.url) }

func (f *fleet) write(name, text string) {
	f.Helper()
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(f.expand(text)), 0o600))
}

func (f *fleet) read(name string) string {
	f.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	f.must(err)
	return string(data)
}

func (f *fleet) await(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting for %s", what)
		}
	}
}

// process is one call of guiyi.
type process struct {
	fleet *fleet
	cmd   *exec.Cmd
	name  string // of its cache folder and, with .out and .log, of what it prints
	ended chan struct{}
}

func (f *fleet) spawn(args ...string) *process {
	f.Helper()
	name := fmt.Sprint("process", len(f.processes))
	p := &process{fleet: f, name: name, ended: make(chan struct{})}
	f.processes = append(f.processes, p)
	output, err := os.Create(filepath.Join(f.dir, name+".out"))
	f.must(err)
	defer output.Close()
	messages, err := os.Create(filepath.Join(f.dir, name+".log"))
	f.must(err)
	defer messages.Close()
	args = slices.Clone(args)
	for i := range args {
		args[i] = f.expand(args[i])
	}
	p.cmd = demo.Command(f.Context(), testengine.Guiyi(f), f.url, filepath.Join(f.dir, name), args...)
	p.cmd.Env = slices.Concat(p.cmd.Env, f.env, []string{fmt.Sprint("GUIYI_SHARD_ROWS=", shardRows)})
	if f.lease > 0 {
		p.cmd.Env = append(p.cmd.Env, fmt.Sprint("GUIYI_LEASE=", f.lease))
	}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = f.dir, output, messages
	f.must(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // ProcessState has the result
		close(p.ended)
	}()
	f.Cleanup(func() {
		<-p.ended // the test's context has killed it
		if f.Failed() {
			text := p.messages()
			f.Logf("%d: guiyi %s\n%s", p.cmd.Process.Pid, strings.Join(args, " "), text[max(0, len(text)-2500):])
		}
	})
	return p
}

func (p *process) messages() string { return p.fleet.read(p.name + ".log") }

func (p *process) output() string { return p.fleet.read(p.name + ".out") }

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// exits waits for the process, checks its exit code and its messages, and returns its standard output.
func (p *process) exits(code int, says ...string) string {
	p.fleet.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.fleet.Fatalf("%s has not ended", p.cmd.Args[1:])
	}
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.fleet.Fatalf("%s exited with %d, want %d", p.cmd.Args[1:], got, code)
	}
	p.fleet.contains(p.messages(), says...)
	return p.output()
}

func (p *process) signal(signal syscall.Signal) {
	p.fleet.Helper()
	p.fleet.must(p.cmd.Process.Signal(signal))
}

// freeze returns once all of the process's threads have stopped, which on a busy machine is well after the signal.
func (p *process) freeze() {
	p.fleet.Helper()
	p.signal(syscall.SIGSTOP)
	var err error = syscall.EINTR
	for errors.Is(err, syscall.EINTR) {
		_, err = syscall.Wait4(p.cmd.Process.Pid, nil, syscall.WUNTRACED, nil)
	}
	p.fleet.must(err)
}

// replace kills the process as kill -9 does, and starts another like it.
func (p *process) replace() *process {
	p.fleet.Helper()
	p.signal(syscall.SIGKILL)
	<-p.ended
	return p.fleet.spawn(p.cmd.Args[1:]...)
}

func (p *process) awaitMessage(text string) *process {
	p.fleet.Helper()
	p.fleet.await(text, func() bool { return p.hasEnded() || strings.Contains(p.messages(), text) })
	p.fleet.contains(p.messages(), text)
	return p
}

func (f *fleet) contains(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

// guiyi runs a command that must succeed.
func (f *fleet) guiyi(args ...string) string {
	f.Helper()
	return f.spawn(args...).exits(0)
}

func (f *fleet) coordinator(flags ...string) *process {
	f.Helper()
	return f.spawn(append([]string{"coordinator"}, flags...)...).awaitMessage(`"msg":"ready"`)
}

func (f *fleet) worker(flags ...string) *process {
	f.Helper()
	return f.spawn(append([]string{"worker", "--threads=1"}, flags...)...).awaitMessage(`"msg":"ready"`)
}

// start starts a coordinator and two workers.
func (f *fleet) start() *fleet {
	f.Helper()
	f.coordinator()
	f.worker()
	f.worker()
	return f
}

// submit starts the job on the fleet, and returns the command that waits for it.
func (f *fleet) submit(flags ...string) *process {
	f.Helper()
	return f.spawn(append([]string{"job", "submit", "--wait", "--set=side=fleet", "job.yaml"}, flags...)...)
}

// runLocally makes what the fleet's output is compared with.
func (f *fleet) runLocally(flags ...string) {
	f.Helper()
	f.guiyi(append([]string{"run", "--set=side=local", "job.yaml"}, flags...)...)
}

// night runs the job both ways, and compares the tables.
func (f *fleet) night(flags ...string) {
	f.Helper()
	f.runLocally(flags...)
	f.submit(flags...).exits(0)
	f.compare()
}

func (f *fleet) compare() {
	f.Helper()
	f.sameTables("fleet_out", "local_out")
}

func (f *fleet) sameTables(got, want string) {
	f.Helper()
	const columns = "SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
	f.sameLines("columns of "+got, f.query(columns, got), f.query(columns, want))
	f.sameLines("rows of "+got, f.rows(got), f.rows(want))
}

func (f *fleet) sameLines(what string, got, want []string) {
	f.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			f.Fatalf("%s (%d, want %d): number %d is\n%s\nwant\n%s", what, len(got), len(want), i, got[i], want[i])
		}
	}
	if len(got) != len(want) || len(want) == 0 {
		f.Fatalf("%s: %d, want %d and at least one", what, len(got), len(want))
	}
}

func (f *fleet) sameFiles(got, want string) {
	f.Helper()
	f.sameLines("lines of "+got, strings.Split(f.read(got), "\n"), strings.Split(f.read(want), "\n"))
}

func (f *fleet) connect() *pgx.Conn {
	f.Helper()
	conn, err := pgx.Connect(f.Context(), f.url+"&default_query_exec_mode=describe_exec")
	f.must(err)
	f.Cleanup(func() { conn.PgConn().Conn().Close() })
	return conn
}

// session returns the test's usual connection, or a new one after a restart of Postgres.
func (f *fleet) session() *pgx.Conn {
	f.Helper()
	if f.conn == nil || f.conn.Ping(f.Context()) != nil {
		f.conn = f.connect()
	}
	return f.conn
}

func (f *fleet) sql(statements string) {
	f.Helper()
	_, err := f.session().Exec(f.Context(), statements)
	f.must(err)
}

// query returns the one text column of a query.
func (f *fleet) query(sql string, args ...any) []string {
	f.Helper()
	found, _ := f.session().Query(f.Context(), sql, args...) // the rows carry the error
	values, err := pgx.CollectRows(found, pgx.RowTo[string])
	f.must(err)
	return values
}

func (f *fleet) rows(table string) []string {
	f.Helper()
	return f.query("SELECT t::text FROM " + table + " t ORDER BY 1")
}

func (f *fleet) holds(condition string) bool {
	f.Helper()
	return len(f.query("SELECT '' WHERE "+condition)) > 0
}

func (f *fleet) check(condition string) {
	f.Helper()
	if !f.holds(condition) {
		f.Fatalf("not so: %s", condition)
	}
}

func (f *fleet) awaitSQL(condition string) {
	f.Helper()
	f.await(condition, func() bool { return f.holds(condition) })
}

// changeTables makes a next day whose output differs, by too little for the guard.
func (f *fleet) changeTables() {
	f.Helper()
	f.sql(`UPDATE library SET id = id || 'n' WHERE hashtext(address) % 10 = 0;
		DELETE FROM orders WHERE id IN (SELECT id FROM orders ORDER BY id DESC LIMIT 40)`)
}
