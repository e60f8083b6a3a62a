package transform_test

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/guiyi/guiyi/internal/synth"
	"github.com/guiyi/guiyi/internal/testengine"
)

var defaultFields = []string{"id", "std_id", "std_address", "link_level", "link_status", "link_score"}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// guiyi runs the real binary, and returns its standard output.
func guiyi(t testing.TB, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testengine.Guiyi(t), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// install returns a folder as the deploy files expect it: guiyi and std.guiyi,
// and also the library as std.tsv.
func install(t testing.TB, library synth.Library) string {
	t.Helper()
	folder := t.TempDir()
	program, err := os.ReadFile(testengine.Guiyi(t))
	must(t, err)
	// Files that come out of HDFS are not executable.
	must(t, os.WriteFile(filepath.Join(folder, "guiyi"), program, 0o644))
	writeFile(t, filepath.Join(folder, "std.tsv"), func(w *bufio.Writer) {
		writeLine(w, library.Columns()...)
		for row := range library.Rows() {
			writeLine(w, row...)
		}
	})
	guiyi(t, "index", "--library", filepath.Join(folder, "std.tsv"), "-o", filepath.Join(folder, "std.guiyi"))
	return folder
}

func writeFile(t testing.TB, path string, fill func(*bufio.Writer)) {
	t.Helper()
	file, err := os.Create(path)
	must(t, err)
	w := bufio.NewWriter(file)
	fill(w)
	must(t, w.Flush())
	must(t, file.Close())
}

// writeLine leaves any error to Flush.
func writeLine(w *bufio.Writer, cells ...string) {
	_, _ = w.WriteString(strings.Join(cells, "\t") + "\n")
}

// copyToPostgres returns the location of a new table that holds an installed library.
// With _view added, it is the location of a view of that table.
func copyToPostgres(t testing.TB, folder string, library synth.Library) string {
	t.Helper()
	database := testengine.Postgres(t)
	conn, err := pgconn.Connect(t.Context(), database)
	must(t, err)
	defer conn.Close(t.Context())
	must(t, conn.Exec(t.Context(), "CREATE TABLE std ("+strings.Join(library.Columns(), " text, ")+" text); CREATE VIEW std_view AS SELECT * FROM std").Close())
	file, err := os.Open(filepath.Join(folder, "std.tsv"))
	must(t, err)
	defer file.Close()
	_, err = conn.CopyFrom(t.Context(), file, `COPY std FROM STDIN (FORMAT csv, HEADER, DELIMITER E'\t')`)
	must(t, err)
	return database + "#std"
}

// grid is a header and its rows.
type grid [][]string

func parseTSV(t testing.TB, text string) grid {
	t.Helper()
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = '\t'
	records, err := reader.ReadAll()
	must(t, err)
	return records
}

// lines returns some columns as an engine prints them, in sorted order.
func (g grid) lines(columns []string) (lines []string) {
	for _, row := range g[1:] {
		var cells []string
		for _, name := range columns {
			cell := row[slices.Index(g[0], name)]
			if score, err := strconv.ParseFloat(cell, 64); err == nil && name == "link_score" {
				cell = strconv.Itoa(int(score*100 + 0.5))
			}
			if cell == "" {
				cell = "NULL"
			}
			cells = append(cells, cell)
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	slices.Sort(lines)
	return lines
}

func deployFile(t testing.TB, engine, name string) string {
	t.Helper()
	return filepath.Join(testengine.Root(t), "deploy", engine, name)
}

func deploySQL(t testing.TB, engine, name string) string {
	t.Helper()
	text, err := os.ReadFile(deployFile(t, engine, name))
	must(t, err)
	return string(text)
}
