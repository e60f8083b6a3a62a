package store

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/edsrzf/mmap-go"
	"github.com/klauspost/compress/gzip"

	"github.com/guiyi/guiyi/identity"
)

// A folder store is these files. None changes once it is written, except that
// the head is replaced, which is what commits a run. What the head does not
// account for was left by a writer that died, and the next one removes it.
//
//	guiyi-store.json  the head
//	guiyi-store.lock  locked by the writer
//	graphs/7.guiyi    the graph, as run 7 left it
//	runs/7.json       run 7, as a Run
//	runs/7.csv.gz     its changes
const (
	headName     = "guiyi-store.json"
	lockName     = "guiyi-store.lock"
	graphsFolder = "graphs"
	runsFolder   = "runs"

	graphExtension   = ".guiyi"
	runExtension     = ".json"
	changesExtension = ".csv.gz"

	folderFormat = 1
)

type head struct {
	Format int `json:"format"`
	// Run is the last run, and Graph the last that changed the graph. Both start at 0.
	Run     int    `json:"run"`
	Graph   int    `json:"graph"`
	Version string `json:"version"`
}

type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) numbered(subfolder string, run int, extension string) string {
	return filepath.Join(string(f), subfolder, strconv.Itoa(run)+extension)
}

// head returns the zero head for a folder that has none yet.
func (f folder) head() (h head, err error) {
	switch err := readJSON(f.path(headName), &h); {
	case errors.Is(err, fs.ErrNotExist):
		return h, f.checkNeverWritten()
	case err != nil:
		if info, statErr := os.Stat(string(f)); statErr == nil && !info.IsDir() {
			return h, errors.New("this is a file, and a store is a folder")
		}
		return h, err
	case h.Format > folderFormat:
		return h, errNewer
	case h.Format < 1 || h.Graph > h.Run || h.Graph < min(h.Run, 1):
		return h, fmt.Errorf("%s: %w", headName, errDamaged)
	}
	return h, nil
}

// checkNeverWritten keeps a store that has lost its head from passing for a new
// one, which would give its IDs out again. A head is written before any
// graph or list of changes.
func (f folder) checkNeverWritten() error {
	holds := func(subfolder, extension string) bool {
		entries, _ := os.ReadDir(f.path(subfolder))
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), extension) })
	}
	if !holds(graphsFolder, graphExtension) && !holds(runsFolder, changesExtension) {
		return nil
	}
	if _, err := os.Stat(f.path(headName)); err == nil {
		return nil // the first run has only just begun
	}
	return fmt.Errorf("%s is missing: %w", headName, errDamaged)
}

// committed returns the head of a store that has had a run.
func (f folder) committed() (head, error) {
	h, err := f.head()
	if err == nil && h.Run == 0 {
		err = ErrNoStore
	}
	return h, err
}

func readJSON[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(text, into) != nil {
		return fmt.Errorf("%s: %w", filepath.Base(path), errDamaged)
	}
	return err
}

func (f folder) version(context.Context) (string, error) {
	h, err := f.committed()
	return h.Version, err
}

func (f folder) read(context.Context) (*Snapshot, error) {
	for missing := 0; ; {
		h, err := f.committed()
		if err != nil {
			return nil, err
		}
		stored, err := mapGraph(f.numbered(graphsFolder, h.Graph, graphExtension), h.Version)
		switch {
		case !errors.Is(err, fs.ErrNotExist):
			return stored, err
		case h.Graph == missing:
			return nil, fmt.Errorf("%w: %w", err, errDamaged)
		}
		missing = h.Graph // a writer may have replaced it since we read the head
	}
}

func mapGraph(path, version string) (*Snapshot, error) {
	if runtime.GOOS == "windows" { // it would not let the next run remove a mapped file
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		graph, err := identity.Open(data)
		if err != nil {
			return nil, err
		}
		return &Snapshot{Graph: graph, Version: version}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		return nil, errDamaged
	}
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	graph, err := identity.Open(mapping)
	if err != nil {
		return nil, errors.Join(err, mapping.Unmap())
	}
	return &Snapshot{Graph: graph, Version: version, release: mapping.Unmap}, nil
}

func (f folder) runs(context.Context) ([]Run, error) {
	h, err := f.committed()
	if err != nil {
		return nil, err
	}
	var runs []Run
	for number := 1; number <= h.Run; number++ {
		var run Run
		switch err := readJSON(f.numbered(runsFolder, number, runExtension), &run); {
		case err == nil:
			runs = append(runs, run)
		case !errors.Is(err, fs.ErrNotExist): // users may prune the log
			return nil, err
		}
	}
	return runs, nil
}

func (f folder) changes(ctx context.Context, run int, each func(Change) error) error {
	h, err := f.committed()
	if err != nil {
		return err
	}
	file, err := os.Open(f.numbered(runsFolder, run, changesExtension))
	if err == nil {
		defer file.Close()
	}
	if run > h.Run || errors.Is(err, fs.ErrNotExist) {
		return errNoRun
	}
	if err != nil {
		return err
	}
	text, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("%s: %w: %w", file.Name(), err, errDamaged)
	}
	reader := csv.NewReader(text)
	reader.FieldsPerRecord, reader.ReuseRecord = len(changeColumns), true
	for header := true; ctx.Err() == nil; header = false {
		switch record, err := reader.Read(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w: %w", file.Name(), err, errDamaged)
		case !header:
			if err := each(Change{record[0], record[1], record[2]}); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
