package worker

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/edsrzf/mmap-go"

	"github.com/guiyi/guiyi/internal/runner"
)

const (
	artifactSuffix = ".artifact"
	// keepUnused lets a nightly run find an unchanged library still on disk.
	keepUnused = 36 * time.Hour
	pruneEvery = time.Hour
)

// source writes the artifact with this hash, or fails.
type source func(ctx context.Context, w io.Writer, hash string) error

// cache maps artifacts from files named by their hashes, so that the workers of
// a host share one copy in memory. A file may be deleted at any time.
type cache struct {
	folder string
	pruned time.Time // only keepOnly uses it

	mutex  sync.Mutex
	mapped map[string]*artifact
}

type artifact struct {
	users   int           // under the cache's mutex
	loading chan struct{} // a lock that can be given up on
	data    mmap.MMap
}

func openCache(folder string) (*cache, error) {
	if folder == "" {
		// A service's user often has no home. What is found here is checked against its hash.
		folder = filepath.Join(os.TempDir(), fmt.Sprintf("guiyi-worker-%d", os.Geteuid()))
		if err := runner.MakePrivateFolder(folder); err != nil {
			return nil, err
		}
	}
	return &cache{folder: folder, mapped: map[string]*artifact{}}, os.MkdirAll(folder, 0o700)
}

// hold returns an artifact that stays mapped until it is released.
func (c *cache) hold(ctx context.Context, from source, hash string) (_ *artifact, err error) {
	if _, err := hex.DecodeString(hash); err != nil {
		return nil, fmt.Errorf("%q is not a hash", hash)
	}
	c.mutex.Lock()
	a := c.mapped[hash]
	if a == nil {
		a = &artifact{loading: make(chan struct{}, 1)}
		c.mapped[hash] = a
	}
	a.users++
	c.mutex.Unlock()

	select {
	case <-ctx.Done():
		err = ctx.Err()
	case a.loading <- struct{}{}:
		if a.data == nil {
			a.data, err = c.load(ctx, from, hash)
		}
		<-a.loading
	}
	if err != nil {
		c.release(a)
		return nil, err
	}
	return a, nil
}

func (c *cache) release(artifacts ...*artifact) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, a := range artifacts {
		a.users--
	}
}

// load maps the artifact's file, which it first fetches if that is missing or damaged.
func (c *cache) load(ctx context.Context, from source, hash string) (mmap.MMap, error) {
	path := filepath.Join(c.folder, hash+artifactSuffix)
	if data, err := mapChecked(path, hash); err == nil {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst it is fetched again
		return data, nil
	}
	if err := os.MkdirAll(c.folder, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(c.folder, "*.partial"+artifactSuffix)
	if err != nil {
		return nil, err
	}
	if err = errors.Join(from(ctx, file, hash), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(file.Name()))
	}
	return mapFile(path)
}

func mapFile(path string) (mmap.MMap, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mmap.Map(file, mmap.RDONLY, 0)
}

func mapChecked(path, hash string) (mmap.MMap, error) {
	data, err := mapFile(path)
	if err == nil && runner.Hash(data) != hash {
		return nil, errors.Join(errors.New("damaged"), data.Unmap())
	}
	return data, err
}

// keepOnly maps the wanted artifacts, and unmaps the others unless they are held.
// It is for one goroutine.
func (c *cache) keepOnly(ctx context.Context, from source, wanted []string) (err error) {
	c.mutex.Lock()
	for hash, a := range c.mapped {
		if a.users == 0 && !slices.Contains(wanted, hash) {
			if delete(c.mapped, hash); a.data != nil {
				err = errors.Join(err, a.data.Unmap())
			}
		}
	}
	c.mutex.Unlock()
	for _, hash := range wanted {
		a, fault := c.hold(ctx, from, hash)
		if err = errors.Join(err, fault); fault == nil {
			c.release(a)
		}
	}
	if time.Since(c.pruned) > pruneEvery {
		c.pruned = time.Now()
		c.prune()
	}
	return err
}

// prune deletes the files that no worker has opened for long. Others may be pruning too.
func (c *cache) prune() {
	entries, _ := os.ReadDir(c.folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == artifactSuffix && time.Since(info.ModTime()) > keepUnused {
			_ = os.Remove(filepath.Join(c.folder, entry.Name()))
		}
	}
}
