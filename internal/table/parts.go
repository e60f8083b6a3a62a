package table

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// part is one file of a table.
type part struct {
	path       string
	size       int64
	listed     fs.FileInfo
	inFolder   bool
	partitions []partition
}

func (p part) isEmpty() bool {
	const emptyGzip = 20 // bytes, fewer than with any text
	return p.size == 0 || p.size == emptyGzip && filepath.Ext(p.path) == ".gz"
}

// partition is a folder named key=value, which stands for a column.
type partition struct{ key, value string }

// listParts returns the files that a path, folder or glob names, in order of name.
func listParts(path string) ([]part, error) {
	paths := []string{path}
	if _, err := os.Stat(path); err != nil {
		if !strings.ContainsAny(path, "*?[") {
			return nil, withoutPath(err)
		}
		if paths, err = filepath.Glob(path); err != nil {
			return nil, err
		}
		paths = slices.DeleteFunc(paths, func(match string) bool {
			return isHidden(filepath.Base(match)) && !isHidden(filepath.Base(path))
		})
	}
	var parts []part
	for _, match := range paths {
		p := part{path: match}
		if match != path {
			p.partitions = partitionsIn(match, path)
		}
		if err := p.walk(&parts); err != nil {
			return nil, err
		}
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("no data files there: %w", fs.ErrNotExist)
	}
	return parts, nil
}

// isHidden is Hadoop's rule, with Excel's lock files and what Windows leaves in folders.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.HasPrefix(name, "~$") ||
		strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
}

// partitionsIn returns the key=value folders of path that pattern leaves open.
func partitionsIn(path, pattern string) (partitions []partition) {
	fixed := strings.Split(filepath.ToSlash(pattern), "/")
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		key, value, ok := strings.Cut(name, "=")
		if !ok || slices.Contains(fixed, name) || parseLayout(extension(name)).format != "" {
			continue
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		partitions = append(partitions, partition{key, value})
	}
	return partitions
}

func (p part) walk(parts *[]part) error {
	info, err := os.Stat(p.path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		p.size, p.listed = info.Size(), info
		*parts = append(*parts, p)
		return nil
	}
	entries, err := os.ReadDir(p.path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name == "_delta_log" || name == ".hoodie" {
			return fmt.Errorf("the folder has %s, so its files include rows that were deleted since: export the table as plain Parquet", name)
		} else if isHidden(name) {
			continue
		}
		child := part{path: filepath.Join(p.path, entry.Name()), inFolder: true, partitions: p.partitions}
		if entry.IsDir() {
			child.partitions = slices.Concat(p.partitions, partitionsIn(entry.Name(), ""))
		}
		if err := child.walk(parts); err != nil {
			return err
		}
	}
	return nil
}
