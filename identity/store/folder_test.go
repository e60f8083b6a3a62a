//go:build unix

package store_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
)

// files lists a folder's files, and checks that all is private.
func files(t *testing.T, folder string) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := entry.Info()
		if must(t, err); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
		if !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	}))
	return names
}

func put(t *testing.T, folder, name, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
}

func TestFolderIsPrivateAndTidy(t *testing.T) {
	folder := t.TempDir()
	must(t, os.Chmod(folder, 0o755))
	run(t, folder, job("a", false), crowd(0, 3)...)
	run(t, folder, job("a", false), crowd(0, 4)...)
	for _, name := range []string{"graphs/3.guiyi", "graphs/.guiyi-X.tmp", "runs/4.json", "graphs/1.bak", "notes.txt"} {
		put(t, folder, name, "left by someone")
	}
	run(t, folder, job("a", false), crowd(0, 4)...)
	wantLines(t, "files", files(t, folder), []string{
		"graphs/1.bak", "graphs/2.guiyi", "guiyi-store.json", "guiyi-store.lock", "notes.txt",
		"runs/1.csv.gz", "runs/1.json", "runs/2.csv.gz", "runs/2.json", "runs/3.csv.gz", "runs/3.json",
	})
}

func TestFolderOfOtherThingsIsRefused(t *testing.T) {
	folder := t.TempDir()
	put(t, folder, "thesis.doc", "mine")
	wantError(t, tryRun(t.Context(), folder, job("a", false)), "holds thesis.doc")
	wantError(t, tryRun(t.Context(), filepath.Join(folder, "thesis.doc"), job("a", false)), "this is a file")
	entries, err := os.ReadDir(folder)
	if must(t, err); len(entries) != 1 {
		t.Errorf("the folder now has %v", entries)
	}
}

func TestDamagedFolderNeverPassesForNew(t *testing.T) {
	const removed = "\x00"
	for _, damage := range []struct{ name, text, want string }{
		{"guiyi-store.json", removed, "damaged"},
		{"guiyi-store.json", "", "damaged"},
		{"guiyi-store.json", `{"format":2}`, "newer release"},
		{"guiyi-store.json", `{"format":1,"run":1,"graph":1}`, "damaged"},
		{"graphs/2.guiyi", removed, "damaged"},
		{"graphs/2.guiyi", "", "damaged"},
		{"graphs/2.guiyi", "GUIYISNP", "damaged"},
	} {
		folder := newFolder(t)
		run(t, folder, job("a", false), crowd(0, 3)...)
		run(t, folder, job("a", false), crowd(0, 4)...)
		if put(t, folder, damage.name, damage.text); damage.text == removed {
			must(t, os.Remove(filepath.Join(folder, damage.name)))
		}
		before := files(t, folder)
		_, err := store.Read(t.Context(), folder)
		wantError(t, err, damage.want)
		wantError(t, tryRun(t.Context(), folder, job("a", false)), damage.want)
		wantLines(t, "files", files(t, folder), before)
	}
}

func TestHalfCopiedFolderIsRefused(t *testing.T) {
	folder := newFolder(t)
	run(t, folder, job("a", false), crowd(0, 3)...)
	must(t, os.Truncate(filepath.Join(folder, "runs/1.csv.gz"), 20))
	wantError(t, store.Changes(t.Context(), folder, 1, func(store.Change) error { return nil }), "damaged")

	must(t, os.RemoveAll(filepath.Join(folder, "graphs")))
	must(t, os.Remove(filepath.Join(folder, "guiyi-store.json")))
	wantError(t, tryRun(t.Context(), folder, job("a", false), crowd(0, 3)...), "damaged")
}

func TestNoFileHoldsAForgottenValue(t *testing.T) {
	folder := newFolder(t)
	people := crowd(0, 9)
	for i := range people {
		people[i] = row(people[i][0], strings.Repeat("x", i+1), "kiosk-at-the-gate")
	}
	holders := func() (names []string) {
		for _, name := range files(t, folder) {
			data, err := os.ReadFile(filepath.Join(folder, name))
			if must(t, err); bytes.Contains(data, []byte("kiosk-at-the-gate")) {
				names = append(names, name)
			}
		}
		return names
	}
	run(t, folder, job("a", false), people...)
	wantLines(t, "before", holders(), []string{"graphs/1.guiyi"})
	put(t, folder, "graphs/.guiyi-X.tmp", "kiosk-at-the-gate")
	for _, action := range []identity.Action{identity.Block, identity.Forget} {
		_, err := store.Decide(t.Context(), folder, nil, identity.Request{Action: action, A: "device=kiosk-at-the-gate"})
		must(t, err)
	}
	wantLines(t, "after", holders(), nil)
	run(t, folder, job("a", false), people...)
	wantLines(t, "after a replay", holders(), nil)
}

func TestRemovedLockLosesNoRun(t *testing.T) {
	folder := newFolder(t)
	w, err := store.Begin(t.Context(), folder, nil)
	must(t, err)
	defer w.Close()
	must(t, os.Remove(filepath.Join(folder, "guiyi-store.lock")))
	run(t, folder, job("a", false), row("1", "ann", ""))
	result, err := merge(w.Graph, job("b", false), crowd(0, 3))
	must(t, err)
	wantError(t, w.Commit(t.Context(), result), "got past the lock")
	wantLines(t, "nodes", content(t, folder)["nodes"], []string{"a|1|account|ann"})
}
