package doors

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/guiyi/guiyi/internal/demo"
	"github.com/guiyi/guiyi/internal/meter"
)

// visit is what all sessions have: a folder, a job, and the processes that they started.
type visit struct {
	*Site
	ctx     context.Context
	job     Job
	dir     string
	url     string // of the database, if there is one
	servers []*exec.Cmd
}

func (v *visit) path(name string) string { return filepath.Join(v.dir, name) }

func (v *visit) command(program string, args ...string) *exec.Cmd {
	return demo.Command(v.ctx, program, v.url, v.path("cache"), args...)
}

func (v *visit) guiyi(args ...string) *exec.Cmd { return v.command(v.Guiyi, args...) }

// plain returns a call of a twin, which will add these results.
func (v *visit) plain(results Table, args ...string) (*exec.Cmd, error) {
	path := v.path("results")
	return v.command(v.Plain[0], slices.Concat(v.Plain[1:], []string{path}, args)...), saveResults(path, results)
}

// saveJob writes the job file, with more keys, and returns its path.
func (v *visit) saveJob(keys string) (string, error) {
	path := v.path("job.yaml")
	return path, os.WriteFile(path, []byte("name: "+jobName+"\n"+keys+v.job.Section()), 0o600)
}

// start runs a server until Close. It waits for the log to match ready, and returns the groups of that match.
func (v *visit) start(server *exec.Cmd, ready *regexp.Regexp) ([]string, error) {
	log, err := os.CreateTemp(v.dir, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	server.Stderr = log
	if err := server.Start(); err != nil {
		return nil, err
	}
	v.servers = append(v.servers, server)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		text, err := os.ReadFile(log.Name())
		if match := ready.FindStringSubmatch(string(text)); match != nil || err != nil {
			return match, err
		}
		if time.Now().After(deadline) || v.ctx.Err() != nil {
			return nil, fmt.Errorf("%s did not start:\n%s", server, text)
		}
	}
}

// Close stops the servers, and removes the folder.
func (v *visit) Close() error {
	for _, server := range v.servers {
		_ = server.Process.Kill() // it may have ended with the context
		_ = server.Wait()
	}
	return os.RemoveAll(v.dir)
}

// withServers adds to the cost of some work the CPU time and the peak memory of servers that run meanwhile.
func withServers(servers []*exec.Cmd, work func() (meter.Cost, error)) (meter.Cost, error) {
	if len(servers) == 0 {
		return work()
	}
	pid := servers[0].Process.Pid
	if _, err := meter.TakePeak(pid); err != nil {
		return meter.Cost{}, err
	}
	cost, err := withCPU(pid, func() (meter.Cost, error) { return withServers(servers[1:], work) })
	peak, peakErr := meter.TakePeak(pid)
	cost.Peak += peak
	return cost, errors.Join(err, peakErr)
}

// withCPU adds to the cost of some work the CPU time that a process and its children use meanwhile.
func withCPU(pid int, work func() (meter.Cost, error)) (meter.Cost, error) {
	before, err := meter.CPU(pid)
	if err != nil {
		return meter.Cost{}, err
	}
	cost, err := work()
	after, afterErr := meter.CPU(pid)
	cost.CPU += after - before
	return cost, errors.Join(err, afterErr)
}
