package serve

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/internal/testengine"
	"github.com/guiyi/guiyi/worker/serve/rpc"
)

const building = "南京市鼓楼区青檀路18号梧桐雅苑1栋"

// libraryText returns a library in which the building has this ID.
func libraryText(id string) []byte { return []byte("id,address\n" + id + "," + building + "\n") }

func librarySnapshot(t *testing.T, id string) []byte {
	t.Helper()
	source, path := saveCSV(t, "library.csv", []string{"id", "address"}, [][]string{{id, building}}), filepath.Join(t.TempDir(), "std.guiyi")
	runGuiyi(t, "index", "-l", source, "-o", path)
	snapshot, err := os.ReadFile(path)
	check(t, err)
	return snapshot
}

func watching(location string) Config {
	config := testConfig(libraryJob(location))
	config.Watch = 20 * time.Millisecond
	return config
}

func (r *running) buildingID(t *testing.T) string {
	t.Helper()
	records, err := decodeRecords([]byte(r.expect(t, http.StatusOK, "/v1/link", linkBody(building))))
	check(t, err)
	return records[0]["std_id"]
}

func (r *running) awaitID(t *testing.T, id string) {
	t.Helper()
	eventually(t, "library "+id, func() bool { return r.buildingID(t) == id })
}

func (d *doors) awaitMetric(t *testing.T, line string) {
	t.Helper()
	eventually(t, line, func() bool { return d.hasMetric(t, line) })
}

// underLoad calls every door while change runs. No call may fail, mix two
// libraries, or go back to an earlier one of ids.
func underLoad(t *testing.T, s *running, ids []string, change func()) {
	t.Helper()
	callers, explainer := s.callers(t), s.thriftClient(t, false)
	callers["explain"] = func(addresses ...string) ([]record, error) {
		e, err := explainer.Explain(t.Context(), &rpc.ExplainRequest{Address: addresses[0]})
		if err != nil {
			return nil, err
		}
		return []record{e.Result_, {"std_id": e.Candidates[0].ID}}, nil
	}
	var done atomic.Bool
	var load sync.WaitGroup
	defer load.Wait()
	defer done.Store(true)
	for name, call := range callers {
		load.Go(func() {
			for seen := 0; !done.Load(); time.Sleep(20 * time.Millisecond) {
				records, err := call(slices.Repeat([]string{building}, 20)...)
				if err != nil {
					t.Errorf("%s: %v", name, err)
					return
				}
				id := records[0]["std_id"]
				if slices.Index(ids, id) < seen || slices.ContainsFunc(records, func(r record) bool { return r["std_id"] != id }) {
					t.Errorf("%s: after library %s came %v", name, ids[seen], records)
					return
				}
				seen = slices.Index(ids, id)
			}
		})
	}
	change()
}

func TestSnapshotIsSwappedUnderLoad(t *testing.T) {
	ids := []string{"first", "renamed", "overwritten", "mended"}
	snapshots := map[string][]byte{}
	for _, id := range ids {
		snapshots[id] = librarySnapshot(t, id)
	}
	path := filepath.Join(t.TempDir(), "std.guiyi")
	write := func(data []byte) { check(t, os.WriteFile(path, data, 0o600)) }
	write(snapshots["first"])
	s := start(t, watching(path))
	underLoad(t, s, ids, func() {
		check(t, os.WriteFile(path+".new", snapshots["renamed"], 0o600))
		check(t, os.Rename(path+".new", path))
		s.awaitID(t, "renamed")
		write(snapshots["overwritten"])
		s.awaitID(t, "overwritten")

		flipped := slices.Clone(snapshots["mended"])
		flipped[len(flipped)/2] ^= 1
		for _, broken := range [][]byte{nil, snapshots["mended"][:5000], flipped} {
			write(broken)
			s.awaitMetric(t, "guiyi_library_stale 1")
			s.expect(t, http.StatusOK, "/readyz", "")
			equal(t, "library", s.buildingID(t), "overwritten")
			write(snapshots["overwritten"])
			s.awaitMetric(t, "guiyi_library_stale 0")
		}
		check(t, os.Remove(path))
		s.awaitMetric(t, "guiyi_library_stale 1")
		write(snapshots["mended"])
		s.awaitID(t, "mended")
	})
}

func TestShrunkenLibraryIsNotSwappedIn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "library.csv")
	write := func(id string, others int) {
		text := libraryText(id)
		for n := range others {
			text = fmt.Appendf(text, "%d,南京市鼓楼区青檀路%d号\n", n, 100+n)
		}
		check(t, os.WriteFile(path+".new", text, 0o600))
		check(t, os.Rename(path+".new", path))
	}
	write("whole", 100)
	s := start(t, watching(path))
	s.awaitID(t, "whole")
	write("half", 50)
	s.awaitMetric(t, `guiyi_library_loads_total{result="failed"} 1`)
	equal(t, "library", s.buildingID(t), "whole")
	write("trimmed", 90)
	s.awaitID(t, "trimmed")
}

func TestBrokenTableIsNotSwappedIn(t *testing.T) {
	path := saveCSV(t, "library.csv", []string{"id", "address", "lon"}, [][]string{{"first", building, "118"}})
	config := testConfig(libraryJob(path))
	config.Job.Addresses[0].Carry = []string{"lon"}
	s := start(t, config)
	for i, broken := range [][]byte{[]byte("id,address,lon\n"), []byte("a,b\n1,2\n"), libraryText("without the carried column")} {
		check(t, os.WriteFile(path, broken, 0o600))
		s.Reload()
		s.awaitMetric(t, fmt.Sprint(`guiyi_library_loads_total{result="failed"} `, i+1))
		equal(t, "library", s.buildingID(t), "first")
	}
	contains(t, s.log.String(), "keeping the library in use")
}

func TestGrowingFileIsNotSwappedIn(t *testing.T) {
	path := saveCSV(t, "library.csv", []string{"id", "address"}, [][]string{{"first", building}})
	config := watching(path)
	config.Watch = time.Second
	s := start(t, config)
	file, err := os.Create(path)
	check(t, err)
	defer file.Close()
	_, err = file.WriteString("id,address\n")
	check(t, err)
	// The building comes last, so any part of the file would lose it.
	for i := 2; !strings.Contains(s.log.String(), "still being written"); i++ {
		_, err = fmt.Fprintf(file, "%d,南京市鼓楼区青檀路18号梧桐雅苑%[1]d栋\n", i)
		check(t, err)
		equal(t, "library", s.buildingID(t), "first")
		time.Sleep(10 * time.Millisecond)
	}
	_, err = file.WriteString("second," + building + "\n")
	check(t, err)
	underLoad(t, s, []string{"first", "second"}, func() { s.awaitID(t, "second") })
}

func TestPostgresLibraryIsSwappedUnderLoad(t *testing.T) {
	url := testengine.Postgres(t)
	db, err := pgconn.Connect(t.Context(), url)
	check(t, err)
	defer db.Close(t.Context())
	execute := func(sql string) {
		_, err := db.Exec(t.Context(), sql).ReadAll()
		check(t, err)
	}
	execute("CREATE TABLE places AS SELECT 'first' AS id, '" + building + "' AS address")
	s := start(t, watching(url+"#places"))
	underLoad(t, s, []string{"first", "updated", "refilled"}, func() {
		execute("UPDATE places SET id = 'updated'")
		s.awaitID(t, "updated")
		execute("TRUNCATE places")
		s.awaitMetric(t, "guiyi_library_stale 1")
		equal(t, "library", s.buildingID(t), "updated")
		execute("INSERT INTO places VALUES ('refilled', '" + building + "')")
		s.awaitID(t, "refilled")
	})
}

func TestOldEditionOutlivesItsLastRequest(t *testing.T) {
	path := filepath.Join(t.TempDir(), "std.guiyi")
	check(t, os.WriteFile(path, librarySnapshot(t, "first"), 0o600))
	s := start(t, testConfig(libraryJob(path)))
	old, _ := s.library.acquire(t.Context())
	release := sync.OnceFunc(old.release)
	defer release()
	check(t, os.WriteFile(path, librarySnapshot(t, "second"), 0o600))
	s.Reload()
	s.awaitID(t, "second")

	explained := old.sections[0].explain(building)
	equal(t, "closed early", s.hasMetric(t, `guiyi_library_loads_total{result="ok"} 2`), false)
	release()
	s.awaitMetric(t, `guiyi_library_loads_total{result="ok"} 2`)
	equal(t, "the old answer, after its memory has gone", explained.Candidates[0].ID+explained.Candidates[0].Address, "first"+building)
}

func TestNotReadyUntilLoaded(t *testing.T) {
	t.Parallel()
	url := testengine.Postgres(t)
	db, err := pgconn.Connect(t.Context(), url)
	check(t, err)
	defer db.Close(t.Context())
	_, err = db.Exec(t.Context(), "CREATE TABLE places AS SELECT 'first' AS id, '"+building+"' AS address; COMMIT; BEGIN; LOCK places").ReadAll()
	check(t, err)
	config := testConfig(libraryJob(url + "#places"))
	config.Timeout = 3 * time.Second
	s := launch(t, config)
	s.expect(t, http.StatusOK, "/healthz", "")
	contains(t, s.expect(t, http.StatusServiceUnavailable, "/readyz", ""), "loading")
	contains(t, s.expect(t, http.StatusServiceUnavailable, "/v1/link", linkBody(building)), "not loaded yet")
	check(t, db.Close(t.Context()))
	eventually(t, "the library", s.library.isLoaded)
	s.expect(t, http.StatusOK, "/readyz", "")
}

func TestFirstLibraryMustLoad(t *testing.T) {
	server, err := Listen(&runner.Runner{Log: new(logBuffer)}, testConfig(libraryJob(filepath.Join(t.TempDir(), "absent.csv"))))
	check(t, err)
	contains(t, fmt.Sprint(server.Run(t.Context())), "absent.csv")
}
