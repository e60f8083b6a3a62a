//go:build unix

package table

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func mode(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info.Mode()
}

func TestNamedPipeIsWrittenInPlace(t *testing.T) {
	spec := Spec{Location: filepath.Join(t.TempDir(), "pipe")}
	must(t, syscall.Mkfifo(spec.Location, 0o600))
	written := make(chan error)
	go func() { written <- write(t, spec, small, CreateOptions{}) }()
	equal(t, read(t, spec), small)
	must(t, <-written)
	equal(t, mode(t, spec.Location).Type(), fs.ModeNamedPipe)
}

func TestDescriptorIsWrittenInPlace(t *testing.T) {
	path := save(t, t.TempDir(), "log", "before\n")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer file.Close()
	must(t, write(t, Spec{Location: fmt.Sprint("/dev/fd/", file.Fd())}, small, CreateOptions{}))
	equal(t, load(t, path), "before\nid\taddress\n1\ta\n")
}

func TestReplacementKeepsLinkAndMode(t *testing.T) {
	folder := t.TempDir()
	target, link := save(t, folder, "target.tsv", "earlier"), filepath.Join(folder, "link.tsv")
	must(t, os.Chmod(target, 0o600))
	must(t, os.Symlink("target.tsv", link))
	must(t, write(t, Spec{Location: link}, small, CreateOptions{}))
	equal(t, read(t, Spec{Location: target}), small)
	equal(t, mode(t, link).Type(), fs.ModeSymlink)
	equal(t, mode(t, target), 0o600)
}

// A limit on the size of files fails a write as a full disk does.
func TestFailedWriteKeepsEarlierOutput(t *testing.T) {
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	t.Cleanup(func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before)) })
	limit := before
	limit.Cur = 2 * cachedBytes
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	for _, megabytes := range []int{17, 19, 40} { // noticed in the last buffer, at commit, and by a later write
		folder := t.TempDir()
		path := save(t, folder, "out.tsv", "earlier")
		w, err := Create(t.Context(), Spec{Location: path}, []Column{{Name: "a"}}, CreateOptions{})
		must(t, err)
		encoded := w.Encode(nil, grid{{"a"}, {strings.Repeat("x", 1<<20)}}.batch(), nil)
		for range megabytes {
			_ = w.Write(encoded)
		}
		wantError(t, w.Commit(), "out.tsv: file too large")
		equal(t, load(t, path), "earlier")
		equal(t, names(t, folder), []string{"out.tsv"})
	}
}
