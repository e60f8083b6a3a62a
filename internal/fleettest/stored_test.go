//go:build unix

package fleettest

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/testengine"
)

// The sample is a database that the first release left. Never write it again: a new format gets a sample of its own.
//
// The job nightly has a schedule, and has published runs 1 and 2, between which the ID a2 became b2.
// Runs 3 and 4, of the jobs direct and merging, have each done the second of their two shards.
func TestFormat1StillOpens(t *testing.T) {
	t.Parallel()
	f := &fleet{T: t, url: testengine.PostgresFrom(t, "testdata/format1.sql"), dir: t.TempDir(), lease: lease}
	server, err := pgx.ParseConfig(f.url)
	f.must(err)
	f.env = []string{"PGHOST=" + server.Host, "PGUSER=" + server.User, "PGDATABASE=" + server.Database}

	f.contains(f.guiyi("job", "status"), "nightly", "CRON_TZ=Asia/Shanghai 0 2 * * *", "2027-01-02T18:00:00Z")
	f.contains(f.guiyi("job", "show", "2"), "published", "0 newly linked, 1 moved")
	f.contains(f.guiyi("job", "show", "3"), "running", "1 of 2 shards")

	// The sample's times are brought to today. The runs must not need their sources again.
	f.sql(`UPDATE guiyi_fleet.jobs SET next_at = now() + interval '1 hour' WHERE schedule IS NOT NULL;
		UPDATE guiyi_fleet.runs SET ended_at = now() WHERE ended_at IS NOT NULL;
		UPDATE guiyi_fleet.river_job SET scheduled_at = now();
		DROP TABLE registry CASCADE`)
	f.coordinator()
	f.worker()
	for _, job := range []string{"direct", "merging"} {
		f.spawn("job", "wait", job).exits(0, "260 100.0%")
		f.check("(SELECT count(DISTINCT id) = 260 AND count(*) = 260 AND bool_and(org_id IS NOT DISTINCT FROM 'c' || id % 2) FROM " + job + "_out)")
	}
	f.check("(SELECT count(DISTINCT one_id) = 4 AND count(DISTINCT (one_id, phone)) = 4 FROM merging_out)")

	ids := func(want string) {
		t.Helper()
		f.sameLines("IDs", f.query("SELECT std_id FROM nightly_out ORDER BY id"), strings.Fields(want))
	}
	ids("a1 b2 a3")
	f.guiyi("job", "rollback", "2")
	ids("a1 a2 a3")

	// The guard gets the library's size from the ledger alone.
	f.sql("UPDATE guiyi_fleet.jobs SET next_at = now() WHERE schedule IS NOT NULL")
	f.awaitSQL("EXISTS (SELECT FROM guiyi_fleet.runs WHERE id = 5 AND state = 'published' AND outcome #>> '{report,before,links,0,library_rows}' = '3')")
	ids("a1 b2 a3")
}
