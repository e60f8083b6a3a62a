package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/guiyi/guiyi/rule"
	"github.com/guiyi/guiyi/rule/plugin/internal/wire"
)

var errClosed = errors.New("the plugins have been stopped")

// Host runs the plugins of one folder. It is safe for concurrent use.
type Host struct {
	folder string
	log    io.Writer
	life   context.Context
	end    context.CancelFunc
	busy   sync.WaitGroup

	mu   sync.Mutex
	idle map[string][]*process // by path
}

// NewHost starts nothing yet. With no folder, it refuses every plugin. Whatever
// plugins print goes to log, which may be nil.
func NewHost(folder string, log io.Writer) *Host {
	h := &Host{folder: folder, log: io.Discard, idle: map[string][]*process{}}
	if log != nil {
		h.log = &sharedLog{to: log}
	}
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

// Close ends every plugin, also those in a call, and waits until they are gone.
func (h *Host) Close() {
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	h.busy.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, processes := range h.idle {
		for _, p := range processes {
			p.stop()
		}
	}
	clear(h.idle)
}

// program is a plugin, with the limits of the rule that uses it.
type program struct {
	host  *Host
	path  string
	spec  rule.Spec
	slots *semaphore.Weighted
}

// open finds a plugin and asks what it offers, so that a wrong one fails before any row is read.
func (h *Host) open(spec rule.Spec) (*program, wire.Abilities, error) {
	var offers wire.Abilities
	path, err := h.find(spec.Plugin)
	if err != nil {
		return nil, offers, err
	}
	p := &program{host: h, path: path, spec: spec, slots: spec.Slots()}
	offers, err = call[wire.Abilities](context.Background(), p, wire.Describe, true)
	return p, offers, err
}

func (h *Host) find(name string) (string, error) {
	switch {
	case h.folder == "":
		return "", errors.New("plugins run only from a folder that the operator names: pass --plugins DIR")
	case !filepath.IsLocal(name) || name != filepath.Base(name):
		return "", errors.New("a plugin is named by its file name in the folder of --plugins, never by a path")
	}
	path, err := filepath.Abs(filepath.Join(h.folder, name))
	if err != nil {
		return "", err
	}
	switch path, err = exec.LookPath(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the folder %s has no plugin %q", h.folder, name)
	case err != nil:
		return "", fmt.Errorf("%q in %s is not an executable file: try chmod +x", name, h.folder)
	}
	return path, nil
}

// call runs a method in a process of its own, so that a crash costs no other batch a try.
func call[Reply any](ctx context.Context, p *program, method string, argument any) (reply Reply, err error) {
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return reply, err
	}
	defer p.slots.Release(1)
	err = p.spec.Attempt(ctx, func(ctx context.Context) error {
		reply = *new(Reply)
		return p.host.use(ctx, p.path, func(running *process) error { return running.call(ctx, method, argument, &reply) })
	})
	return reply, err
}

func (h *Host) use(ctx context.Context, path string, work func(*process) error) error {
	p, err := h.borrow(path)
	if err != nil {
		return rule.Permanent(err)
	}
	defer h.busy.Done()
	if p != nil && p.hasExited() {
		p.stop()
		p = nil
	}
	if p == nil {
		if p, err = start(ctx, h.life, path, h.log); err != nil {
			return err
		}
	}
	if err = work(p); p.failed {
		p.stop()
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.idle[path] = append(h.idle[path], p)
	return err
}

// borrow counts the caller as busy, and returns an idle process or nil.
func (h *Host) borrow(path string) (p *process, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return nil, errClosed
	}
	h.busy.Add(1)
	if idle := h.idle[path]; len(idle) > 0 {
		p, h.idle[path] = idle[len(idle)-1], idle[:len(idle)-1]
	}
	return p, nil
}

// sharedLog takes the output of all plugins. It never fails, which would block them.
type sharedLog struct {
	mu sync.Mutex
	to io.Writer
}

func (l *sharedLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(text) > 0 {
		_, _ = l.to.Write(text)
	}
	return len(text), nil
}
