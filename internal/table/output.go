package table

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// createOutput returns a sink for a file that is replaced at commit, or for a
// device, pipe or descriptor, which is written in place.
func createOutput(ctx context.Context, path string) (sink, error) {
	if path == "-" {
		return stream{os.Stdout}, nil
	}
	path, descriptor := followLinks(path)
	info, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, withoutPath(err)
	case err != nil:
		return createReplacement(path, nil)
	case info.IsDir():
		return nil, errors.New("is a folder: name a file in it, or use format hive")
	case descriptor && isSameFile(info, os.Stdout.Stat):
		return stream{os.Stdout}, nil
	case descriptor || !info.Mode().IsRegular():
		file, err := openInterruptibly(ctx, path, os.O_WRONLY|os.O_APPEND)
		return stream{file}, err
	}
	return createReplacement(path, info)
}

// followLinks returns the file that a write to path would reach, existing or
// not, or the name of an open descriptor on the way, such as /dev/stdout's.
func followLinks(path string) (target string, descriptor bool) {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			folder, path = resolved, filepath.Join(resolved, name)
		}
		if folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd" {
			return path, true
		}
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = link; !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link
		}
	}
	return path, false
}

func isSameFile(info fs.FileInfo, stat func() (fs.FileInfo, error)) bool {
	other, err := stat()
	return err == nil && os.SameFile(info, other)
}

// stream is an output that cannot be taken back.
type stream struct{ *os.File }

func (s stream) commit() error {
	if s.File == os.Stdout {
		return nil
	}
	return s.Close()
}

func (s stream) abort() { _ = s.commit() }

// replacement is a hidden file that takes the place of path at commit.
type replacement struct {
	appender
	path string
}

func createReplacement(path string, old fs.FileInfo) (*replacement, error) {
	mode := fs.FileMode(0o666)
	if old != nil {
		if mode = old.Mode().Perm(); mode&0o222 == 0 {
			return nil, errors.New("the file is read-only")
		}
	}
	temporary := filepath.Join(filepath.Dir(path), draftPrefix(path)+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, fmt.Errorf("cannot write in the folder %s: %w", filepath.Dir(path), withoutPath(err))
	}
	if old != nil {
		_ = file.Chmod(mode) // undoes the umask, on file systems that have modes
	}
	return &replacement{appender{file: file}, path}, nil
}

func (r *replacement) finish() error {
	for _, step := range []func() error{r.flush, r.file.Sync, r.file.Close} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (r *replacement) commit() error { return moveIntoPlace(r.file.Name(), r.path) }

func moveIntoPlace(temporary, path string) error {
	err := os.Rename(temporary, path)
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		if runtime.GOOS == "windows" {
			return fmt.Errorf("cannot replace the file: close any program that has it open (%w)", failed.Err)
		}
		return fmt.Errorf("cannot replace the file: %w", failed.Err)
	}
	return err
}

func (r *replacement) abort() {
	_ = r.flush()
	_ = r.file.Close()
	_ = os.Remove(r.file.Name())
}
