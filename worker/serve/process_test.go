//go:build unix

package serve

import (
	"bytes"
	"go/format"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guiyi/guiyi/internal/testengine"
)

// process is the real binary, serving.
type process struct {
	doors
	command *exec.Cmd
	log     *logBuffer
}

var listening = regexp.MustCompile(`(?s)HTTP on (\S+).*Thrift on (\S+).*serving (?:a library|the latest)`)

func startProcess(t testing.TB, token string, flags ...string) *process {
	t.Helper()
	p := &process{log: new(logBuffer)}
	p.command = exec.Command(testengine.Guiyi(t), append([]string{"serve", "--http", anyPort, "--thrift", anyPort}, flags...)...)
	p.command.Env, p.command.Stderr = append(os.Environ(), "GUIYI_TOKEN="+token), p.log
	check(t, p.command.Start())
	t.Cleanup(func() {
		if p.command.Process.Kill() == nil {
			_ = p.command.Wait() // it reports the kill
		}
		if t.Failed() {
			t.Log(p.log)
		}
	})
	eventually(t, "the server", func() bool { return listening.MatchString(p.log.String()) })
	addresses := listening.FindStringSubmatch(p.log.String())
	p.doors = doors{http: addresses[1], thrift: addresses[2], token: token, client: &http.Client{Transport: &http.Transport{}}}
	return p
}

func TestSignals(t *testing.T) {
	t.Parallel()
	p := startProcess(t, "", "--library", exampleLibrary, "--watch", "0")
	check(t, p.command.Process.Signal(syscall.SIGHUP))
	eventually(t, "a reload", func() bool { return p.hasMetric(t, `guiyi_library_loads_total{result="ok"} 2`) })

	requests := []*halfSent{p.sendHalf(t, true), p.sendHalf(t, false)}
	eventually(t, "the requests", func() bool { return p.hasMetric(t, "guiyi_batches_in_hand 2") })
	check(t, p.command.Process.Signal(syscall.SIGTERM))
	time.Sleep(2500 * time.Millisecond) // longer than other commands get
	for _, request := range requests {
		request.finish(t)
	}
	check(t, p.command.Wait())
}

func TestCommandNeedsATokenOffLoopback(t *testing.T) {
	command := exec.CommandContext(t.Context(), testengine.Guiyi(t), "serve", "--library", exampleLibrary, "--http", ":0")
	command.Env = append(os.Environ(), "GUIYI_TOKEN=")
	output, _ := command.CombinedOutput() // the exit code is checked below
	equal(t, "exit code", command.ProcessState.ExitCode(), 2)
	contains(t, string(output), "needs a token")
}

const idl = "../../deploy/thrift/guiyi.thrift"

func generate(t *testing.T, compiler, language string) (folder string) {
	t.Helper()
	folder = t.TempDir()
	if output, err := exec.Command(compiler, "--gen", language, "-out", folder, idl).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return folder
}

func TestGeneratedCodeFollowsTheIDL(t *testing.T) {
	compiler, _ := testengine.Thrift(t)
	fresh, err := os.ReadFile(filepath.Join(generate(t, compiler, "go:skip_remote"), "rpc", "guiyi.go"))
	check(t, err)
	fresh, err = format.Source(fresh)
	check(t, err)
	kept, err := os.ReadFile("rpc/guiyi.go")
	check(t, err)
	if !bytes.Equal(fresh, kept) {
		t.Error("rpc/ is out of date: run make generate")
	}
}

func TestPythonClient(t *testing.T) {
	compiler, python := testengine.Thrift(t)
	generated := generate(t, compiler, "py")
	library, addresses := dirtyData(t)
	addresses = slices.DeleteFunc(addresses, func(text string) bool { return strings.Contains(text, "\n") })
	flags := []string{"--library", library, "--carry", "note"}
	want := linkedByCommand(t, addresses, flags...)

	var files Config
	secure(t, &files)
	plain := startProcess(t, secret, flags...)
	encrypted := startProcess(t, secret, append(flags, "--tls-cert", files.CertFile, "--tls-key", files.KeyFile)...)
	run := func(p *process, token string, args ...string) ([]byte, error) {
		_, port, _ := strings.Cut(p.thrift, ":")
		client := exec.Command(python, append([]string{"../../deploy/thrift/link.py", "--port", port}, args...)...)
		client.Env = append(os.Environ(), "PYTHONPATH="+generated, "GUIYI_TOKEN="+token)
		client.Stdin = strings.NewReader(strings.Join(addresses, "\n"))
		return client.CombinedOutput()
	}
	for _, c := range []struct {
		server *process
		args   []string
	}{{plain, nil}, {plain, []string{"--compact"}}, {encrypted, []string{"--ca-file", files.CertFile}}} {
		output, err := run(c.server, secret, c.args...)
		if err != nil {
			t.Fatalf("%q: %v: %.2000s", c.args, err, output)
		}
		var got []record
		for line := range bytes.Lines(output) {
			r, err := decodeRecord(line)
			check(t, err)
			got = append(got, r)
		}
		sameRecords(t, got, want)
	}
	output, err := run(plain, "wrong")
	equal(t, "failed", err != nil, true)
	contains(t, string(output), "refused: the token is missing or wrong")
}
