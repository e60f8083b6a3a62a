package table

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"
)

// draftPrefix starts the names of the hidden files that are to take the place of path.
func draftPrefix(path string) string {
	return fmt.Sprintf(".guiyi-%016x-", xxh3.HashString(filepath.Base(path)))
}

// DiscardDrafts deletes what other writers of a file have begun, so that none of them can commit any more.
func DiscardDrafts(spec Spec) error {
	if spec.IsPostgres() || spec.IsStream() {
		return nil
	}
	path, _, err := spec.filePath()
	if err != nil {
		return err
	}
	l, _ := layoutOf(path, spec.Format)
	if l.format != formatHive {
		path, _ = followLinks(path)
	} else if path = filepath.Join(path, hivePart); l.gzip {
		path += ".gz"
	}
	folder, prefix := filepath.Dir(path), draftPrefix(path)
	entries, _ := os.ReadDir(folder) // Create reports a folder that cannot be used
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if err := os.Remove(filepath.Join(folder, entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: an earlier writer's file is in the way: %w", spec, err)
		}
	}
	if l.format == formatHive {
		return strandAsides(folder)
	}
	return nil
}
