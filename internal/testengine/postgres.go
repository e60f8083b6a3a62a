//go:build unix

package testengine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// supervisor runs the server until its standard input closes, which happens
// however the test process ends, and then removes the server's folder.
const supervisor = `
trap '' INT TERM HUP
"$1/postgres" -D "$2/data" -k "$2" -p 5432 -c listen_addresses= -c fsync=off -c full_page_writes=off >"$2/log" 2>&1 &
read -r _
kill -QUIT $!
wait
rm -rf "$2"
`

var (
	errNoPostgres = errors.New("no Postgres server programs found: install postgresql, or put initdb on PATH")

	socketFolder = sync.OnceValues(startPostgres)
	databases    atomic.Int64
	lifeline     *os.File // held here so that the collector does not close it
)

// Postgres returns the URL of a new, empty database on a server that is shared
// by the tests of this process and listens only on a private Unix socket.
// Without Postgres the test is skipped, except under CI=true, where it fails.
func Postgres(t testing.TB) string {
	t.Helper()
	folder, err := socketFolder()
	if errors.Is(err, errNoPostgres) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	name := fmt.Sprint("test", databases.Add(1))
	if err := execute(folder, "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return databaseURL(folder, name)
}

func databaseURL(folder, name string) string {
	return "postgres://postgres@/" + name + "?host=" + url.QueryEscape(folder) + "&port=5432&sslmode=disable"
}

func execute(folder, sql string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgconn.Connect(ctx, databaseURL(folder, "postgres"))
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, sql).Close(), conn.Close(ctx))
}

func startPostgres() (folder string, err error) {
	programs, err := findPostgres()
	if err != nil {
		return "", err
	}
	// Not under TMPDIR, which may be too long for a socket or closed to the server's user.
	if folder, err = os.MkdirTemp("/tmp", "guiyi-postgres-"); err != nil {
		return "", err
	}
	if err := launch(programs, folder); err != nil {
		return "", errors.Join(err, os.RemoveAll(folder))
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if err = execute(folder, "SELECT 1"); err == nil {
			return folder, nil
		}
	}
	log, _ := os.ReadFile(filepath.Join(folder, "log"))
	return "", fmt.Errorf("starting Postgres: %w\n%s", err, bytes.TrimSpace(log))
}

func launch(programs, folder string) error {
	owner, err := serverOwner(folder)
	if err != nil {
		return err
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(context.Background(), name, args...)
		cmd.Dir, cmd.SysProcAttr = folder, &syscall.SysProcAttr{Credential: owner, Setsid: true}
		return cmd
	}
	initdb := command(filepath.Join(programs, "initdb"), "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	server := command("sh", "-c", supervisor, "sh", programs, folder)
	stdin, held, err := os.Pipe()
	if err != nil {
		return err
	}
	server.Stdin, lifeline = stdin, held
	if err := server.Start(); err != nil {
		return errors.Join(err, stdin.Close(), lifeline.Close())
	}
	return stdin.Close()
}

// serverOwner gives folder to an unprivileged user if we are root, whom Postgres refuses.
func serverOwner(folder string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(folder, uid, gid)
}

// findPostgres returns the folder of initdb, which packages often keep off PATH.
func findPostgres() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		return filepath.Dir(path), err
	}
	for _, pattern := range []string{"/usr/lib/postgresql/*", "/usr/pgsql-*", "/opt/homebrew/opt/postgresql*"} {
		if found, _ := filepath.Glob(pattern + "/bin/initdb"); len(found) > 0 {
			return filepath.Dir(found[len(found)-1]), nil
		}
	}
	return "", errNoPostgres
}
