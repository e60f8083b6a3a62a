package store_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
	"github.com/guiyi/guiyi/internal/testengine"
	"github.com/guiyi/guiyi/rows"
)

var newSample = flag.String("sample", "", "write a sample store of today's format to this new folder under testdata")

// The samples were written from these rows, which therefore never change.
var (
	sampleKeyed = []person{
		{"1", "1700000000", "U7", "ann", "mac", "南京"},
		{"2", "1700000001", "", "bob", "pad", "南京"},
		{"3", "", "", "ann", "pad", ""},
		row("4", "cat", "kiosk"), row("5", "dan", "kiosk"), row("6", "eve", "kiosk"), row("7", "fay", "kiosk"), row("8", "gus", "kiosk"),
		row("9", "hal", "secret"), row("10", "ida", "secret"),
	}
	sampleKeyless = []person{row("", "cat", "watch"), row("", "cat", "watch"), row("", "jon", "watch")}
)

func writeSample(t *testing.T, folder string) {
	run(t, folder, job("keyed", false), sampleKeyed[:2]...)
	run(t, folder, job("keyed", false), sampleKeyed...)
	run(t, folder, job("keyless", false), sampleKeyless...)
	for _, request := range []identity.Request{
		{Action: identity.Link, A: "key=5", B: "account=eve"},
		{Action: identity.Unlink, A: "account=jon", B: "key=4"},
		{Action: identity.Block, A: "device=spare"},
		{Action: identity.Allow, A: "device=pad"},
		{Action: identity.Forget, A: "device=secret"},
	} {
		_, err := store.Decide(t.Context(), folder, nil, request)
		must(t, err)
	}
	must(t, os.WriteFile(folder+".want", []byte(strings.Join(slices.Concat(graphLines(t, folder), history(t, folder)), "\n")+"\n"), 0o600))
}

func graphLines(t *testing.T, folder string) (lines []string) {
	tables := content(t, folder)
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		lines = append(append(lines, "-- "+name), tables[name]...)
	}
	return lines
}

// Users' stores must open in every later release. A new format adds a sample,
// with -sample; none is ever replaced.
func TestStoresOfEarlierReleasesOpen(t *testing.T) {
	if *newSample != "" {
		writeSample(t, filepath.Join("testdata", *newSample))
	}
	samples, err := filepath.Glob("testdata/*.want")
	if must(t, err); len(samples) == 0 {
		t.Fatal("there is no sample")
	}
	for _, sample := range samples {
		want, err := os.ReadFile(sample)
		must(t, err)
		folder := newFolder(t)
		must(t, os.CopyFS(folder, os.DirFS(strings.TrimSuffix(sample, ".want"))))
		before := graphLines(t, folder)
		wantLines(t, sample, slices.Concat(before, history(t, folder)), strings.Split(strings.TrimSpace(string(want)), "\n"))

		// A replay shows that rows and forgotten values are still recognised.
		run(t, folder, job("keyed", true), sampleKeyed...)
		run(t, folder, job("keyless", true), sampleKeyless...)
		wantLines(t, sample+" after a replay", graphLines(t, folder), before)
	}
}

// A release wrote both stores of testdata/fleet1 from the same invented rows:
// two runs of a fleet, with a keyless job and one decision of each kind between
// them. content.txt is what that release put in its SQL tables.
func TestStoresOfAFleetOpen(t *testing.T) {
	t.Run("folder", func(t *testing.T) {
		folder := newFolder(t)
		must(t, os.CopyFS(folder, os.DirFS("testdata/fleet1/folder")))
		checkFleetSample(t, folder, "j2qhgzpt4onkrgfjpccrqbywpv")
	})
	t.Run("postgres", func(t *testing.T) {
		location := testengine.Postgres(t) + "#oneid"
		dump, err := os.ReadFile("testdata/fleet1/postgres.sql")
		must(t, err)
		execute(t, connect(t, location), string(dump))
		checkFleetSample(t, location, "7t6rnloind7zjkztozjbly363s")
		checkMirror(t, connect(t, location), location)
	})
}

func checkFleetSample(t *testing.T, location, lastRun string) {
	want, err := os.ReadFile("testdata/fleet1/content.txt")
	must(t, err)
	wantLines(t, "content", graphLines(t, location), strings.Split(strings.TrimSpace(string(want)), "\n"))
	log := history(t, location)
	wantLines(t, "the last changes", log[len(log)-2:], []string{"{ended G0000000005 }", "{merged G0000000008 G0000000006}"})

	// change commits what edit makes of the graph, and returns the lines that are new.
	change := func(edit func(*identity.Graph) (*identity.Result, error)) []string {
		before := graphLines(t, location)
		w, err := store.Begin(t.Context(), location, nil)
		must(t, err)
		defer w.Close()
		result, err := edit(w.Graph)
		must(t, err)
		must(t, w.Commit(t.Context(), result))
		return slices.DeleteFunc(graphLines(t, location), func(line string) bool { return slices.Contains(before, line) })
	}
	wantLines(t, "after a rollback", change(func(g *identity.Graph) (*identity.Result, error) { return g.Rollback("people", lastRun) }), []string{
		"G0000000005|G0000000005", "G0000000008|G0000000008", "people|13|phone|13851730001",
		"people|13|G0000000005|G0000000005|1577836800", "people|6|G0000000008|G0000000008|1772928000",
	})
	wantLines(t, "after a forgotten and a blocked device", change(func(g *identity.Graph) (*identity.Result, error) {
		visits := g.Jobs()[1]
		visits.Append = true
		load, err := g.Begin(visits)
		must(t, err)
		var batch rows.Batch
		batch.Reset(visits.Width())
		batch.AppendValues("", "", "", "13851730007", "watch") // it is there already
		batch.AppendValues("a", "", "", "", "secret")
		batch.AppendValues("b", "", "", "", "desk")
		load.Add(0, &batch)
		return load.Merge()
	}), []string{"visits|b|device|desk", "visits|b|||"})
}
