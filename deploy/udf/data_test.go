//go:build linux

package udf_test

import (
	"bytes"
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/guiyi/guiyi/internal/synth"
	"github.com/guiyi/guiyi/internal/testengine"
)

// buildJar packs the binary for this machine, as `make udf` does for two.
func buildJar(t testing.TB) string {
	t.Helper()
	hiveJars, javac := testengine.HiveJars(t), testengine.JDK(t, "javac")
	jar := filepath.Join(t.TempDir(), "guiyi-udf.jar")
	build := exec.CommandContext(t.Context(), "sh", "build-jar", jar, hiveJars, runtime.GOARCH+"="+testengine.Guiyi(t))
	build.Env = append(os.Environ(), "PATH="+filepath.Dir(javac)+":"+os.Getenv("PATH"))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build-jar: %v\n%s", err, output)
	}
	return jar
}

func guiyi(t testing.TB, input []byte, args ...string) []byte {
	t.Helper()
	var messages bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testengine.Guiyi(t), args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &messages
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("guiyi %q: %v\n%s", args, err, &messages)
	}
	return output
}

// index returns the path of a new snapshot of a table, whose first row is its header.
func index(t testing.TB, table ...[]string) string {
	t.Helper()
	var text bytes.Buffer
	must(t, csv.NewWriter(&text).WriteAll(table))
	path := filepath.Join(t.TempDir(), "std.guiyi")
	guiyi(t, text.Bytes(), "index", "--library", "-", "--library-format", "csv", "-o", path)
	return path
}

func indexInvented(t testing.TB, library synth.Library) string {
	t.Helper()
	table := [][]string{library.Columns()}
	for row := range library.Rows() {
		table = append(table, slices.Clone(row))
	}
	return index(t, table...)
}

// writeParts deals lines into two files of a new folder, so that Spark runs two tasks at once.
func writeParts(t testing.TB, lines []string) string {
	t.Helper()
	folder := t.TempDir()
	var parts [2][]byte
	for i, line := range lines {
		parts[i%2] = append(append(parts[i%2], line...), '\n')
	}
	for i, name := range []string{"a", "b"} {
		must(t, os.WriteFile(filepath.Join(folder, name), parts[i], 0o600))
	}
	return folder
}
