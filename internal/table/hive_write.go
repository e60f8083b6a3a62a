package table

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// nullMarkingEncoder writes Hive's text and Postgres's COPY text, which both have \N for NULL.
type nullMarkingEncoder struct {
	columns   []Column
	separator byte
	// plain reports whether a batch's cells, each with its tab, can be copied as they are.
	plain      func(cells []byte, count int) bool
	appendCell func(dst []byte, cell string) ([]byte, error)
}

func (e nullMarkingEncoder) encode(dst []byte, s sides) (_ []byte, err error) {
	var plain [len(s)]bool
	for side, batch := range s {
		plain[side] = e.plain(batch.Bytes(), batch.Len()*batch.Width())
	}
	for row := range s.len() {
		columns := e.columns
		for side, batch := range s {
			for i := range batch.Width() {
				switch cell := batch.Cell(row, i); {
				case cell == "" && s.isNull(side, row, i, columns[i].Type.kind):
					dst = append(dst, hiveNull...)
				case plain[side]:
					dst = append(dst, cell...)
				default:
					if dst, err = e.appendCell(dst, cell); err != nil {
						return nil, cellError(columns[i], err)
					}
				}
				dst = append(dst, e.separator)
			}
			columns = columns[batch.Width():]
		}
		dst[len(dst)-1] = '\n'
	}
	return dst, nil
}

func newHiveEncoder(columns []Column) encoder {
	const reserved = "\n\r\x01"
	return nullMarkingEncoder{
		columns:   columns,
		separator: hiveSeparator,
		plain:     func(cells []byte, _ int) bool { return hasNone(cells, reserved) },
		appendCell: func(dst []byte, cell string) ([]byte, error) {
			if strings.ContainsAny(cell, reserved) {
				return nil, errors.New("a value has a line break or 0x01, which Hive's text format cannot hold: write Parquet instead")
			}
			return append(dst, cell...), nil
		},
	}
}

// hiveFolder is a folder of one data file.
type hiveFolder struct {
	*replacement
	made  bool     // the folder is ours to remove on abort
	stale []string // data files that the new one replaces
}

func createHiveFolder(folder string, compressed, overwrite bool) (sink, error) {
	entries, err := os.ReadDir(folder)
	f := &hiveFolder{made: errors.Is(err, fs.ErrNotExist)}
	if f.made {
		err = os.MkdirAll(folder, 0o777)
	}
	if err != nil {
		return nil, fmt.Errorf("format hive writes a folder: %w", withoutPath(err))
	}
	name := hivePart
	if compressed {
		name += ".gz"
	}
	for _, entry := range entries {
		switch other := entry.Name(); {
		case other == name || isHidden(other):
		case !entry.Type().IsRegular() || !isHivePart(other):
			return nil, fmt.Errorf("the folder holds %s, which is not one of Hive's data files: choose another folder", other)
		case !overwrite && !strings.HasPrefix(other, hivePart):
			return nil, fmt.Errorf("the folder holds %s, which guiyi did not write: add --overwrite to replace it", other)
		default:
			f.stale = append(f.stale, filepath.Join(folder, other))
		}
	}
	if f.replacement, err = createReplacement(filepath.Join(folder, name), nil); err != nil {
		return nil, err
	}
	return f, nil
}

// isHivePart knows the names that Hive (000000_0) and Spark (part-00000) give.
func isHivePart(name string) bool {
	task, _, _ := strings.Cut(name, "_")
	return strings.HasPrefix(name, "part-") || len(task) >= 6 && task != name && task[0] == '0' && strings.Trim(task, "0123456789") == ""
}

// commit never shows old and new rows together. Where files are to be removed, a
// stand-in with only the new one takes the folder's place meanwhile. The folder
// then comes back, so it keeps its owner, its permissions and its hidden files.
func (f *hiveFolder) commit() error {
	if len(f.stale) == 0 {
		return f.replacement.commit()
	}
	folder, err := realFolder(filepath.Dir(f.path))
	if err != nil {
		return err
	}
	aside, err := f.standIn(folder)
	if err != nil { // This system or this folder cannot be exchanged.
		return f.replaceParts(folder)
	}
	if err = f.replaceParts(aside); err == nil {
		err = exchange(folder, aside)
	}
	if err != nil {
		return fmt.Errorf("the new rows are in place, but the old folder is left as %s: %w", aside, err)
	}
	return os.RemoveAll(aside)
}

func realFolder(folder string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}

func asidePath(folder string) string {
	return filepath.Join(filepath.Dir(folder), draftPrefix(folder)+rand.Text()+".old")
}

// strandAsides renames what other writers have moved aside, so that they cannot
// bring it back. It is not deleted, since it may hold the user's hidden files.
func strandAsides(folder string) error {
	folder, err := realFolder(folder)
	if err != nil {
		return nil //nolint:nilerr // no folder, so none was moved
	}
	entries, _ := os.ReadDir(filepath.Dir(folder))
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), draftPrefix(folder)) {
			if err := os.Rename(filepath.Join(filepath.Dir(folder), entry.Name()), asidePath(folder)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// standIn moves the folder aside, to the path that it returns.
func (f *hiveFolder) standIn(folder string) (aside string, err error) {
	info, err := os.Stat(folder)
	if err == nil {
		aside = asidePath(folder)
		err = os.Mkdir(aside, 0o700)
	}
	if err != nil {
		return "", err
	}
	if err = errors.Join(os.Link(f.file.Name(), filepath.Join(aside, filepath.Base(f.path))), os.Chmod(aside, info.Mode())); err == nil {
		err = exchange(folder, aside)
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(aside))
	}
	return aside, nil
}

func (f *hiveFolder) replaceParts(folder string) error {
	within := func(path string) string { return filepath.Join(folder, filepath.Base(path)) }
	if err := moveIntoPlace(within(f.file.Name()), within(f.path)); err != nil {
		return err
	}
	var errs []error
	for _, path := range f.stale {
		if err := os.Remove(within(path)); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (f *hiveFolder) abort() {
	f.replacement.abort()
	if f.made {
		_ = os.Remove(filepath.Dir(f.path))
	}
}
