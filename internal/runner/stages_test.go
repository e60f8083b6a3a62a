package runner

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
	"github.com/guiyi/guiyi/internal/testengine"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t testing.TB, what, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is\n%.600s\nwant\n%.600s", what, got, want)
	}
}

// site is a database and a folder, with 700 orders of which 350 pairs share a phone.
type site struct {
	testing.TB
	runner      *Runner
	url, folder string
	conn        *pgx.Conn
}

func newSite(t testing.TB) *site {
	s := &site{TB: t, runner: &Runner{Log: io.Discard}, url: testengine.Postgres(t), folder: t.TempDir()}
	var err error
	s.conn, err = pgx.Connect(t.Context(), s.url)
	check(t, err)
	t.Cleanup(func() { _ = s.conn.Close(context.WithoutCancel(t.Context())) })
	s.sql(`
		CREATE TABLE library AS SELECT 'b' || n id, '南京市鼓楼区青檀路18号梧桐雅苑' || n || '栋' address FROM generate_series(1, 40) n;
		CREATE TABLE orders AS SELECT n id, '南京青檀路18号梧桐雅苑' || n % 50 || '栋' address, (13905170000 + n / 2 * 7)::text phone,
			(n / 8.0)::numeric(8,2) price, (ARRAY['', NULL, E'a\tb\\'])[n % 3 + 1] note FROM generate_series(0, 699) n`)
	return s
}

func (s *site) sql(script string) {
	s.Helper()
	check(s, s.conn.PgConn().Exec(s.Context(), script).Close())
}

func (s *site) ask(query string) (answer string) {
	s.Helper()
	check(s, s.conn.QueryRow(s.Context(), "SELECT coalesce(("+query+")::text, '')").Scan(&answer))
	return answer
}

// content returns a file, or a table's types and its rows in the order of id.
func (s *site) content(output string) string {
	s.Helper()
	if name, isTable := strings.CutPrefix(output, "${db}#"); isTable {
		return s.ask(`SELECT string_agg(format_type(atttypid, atttypmod), ',' ORDER BY attnum) FROM pg_attribute
			WHERE attnum > 0 AND NOT attisdropped AND attrelid = '`+name+`'::regclass`) + s.ask("SELECT string_agg(t::text, E'\n' ORDER BY id) FROM "+name+" t")
	}
	text, err := os.ReadFile(filepath.Join(s.folder, output))
	check(s, err)
	return string(text)
}

const linking = "address: {library: '${db}#library'}\n"

func merging(store string) string {
	return "identity: {store: '" + store + "', nodes: {phone: {type: mobile}}, strategies: {match: phone}}\n"
}

func (s *site) job(output, sections string) *Job {
	s.Helper()
	text := "input: ${db}#orders\nkey: id\noutput: " + output + "\n" + sections
	job, err := Definition{Path: s.folder + "/orders.yaml", Text: text}.With("db", s.url).Job(Policy{})
	check(s, err)
	return job
}

func (s *site) runAlone(job *Job) error {
	_, err := s.runner.Run(s.Context(), job)
	return errors.Join(err, s.runner.Close())
}

func throughJSON[T any](t testing.TB, value T) (copied T) {
	text, err := json.Marshal(value)
	check(t, errors.Join(err, json.Unmarshal(text, &copied)))
	return copied
}

// stage does the shards backwards and twice each, after emptying the library for a while.
func (s *site) stage(job *Job) Finishing {
	s.Helper()
	frozen, err := s.runner.Freeze(s.Context(), job)
	check(s, err)
	defer frozen.Close()
	check(s, frozen.Begin(s.Context(), strings.ToLower(rand.Text())))
	var shards [][]byte
	check(s, frozen.Shards(s.Context(), 200, func(shard Shard) error { shards = append(shards, shard.Data); return nil }))
	s.sql("UPDATE library SET id = '-' || id")
	defer s.sql("UPDATE library SET id = substr(id, 2)")

	results := make([][]byte, len(shards))
	f := Finishing{Staged: Staged{
		Job: job, Plan: throughJSON(s, frozen.Plan), Shards: len(shards),
		Shard:   func(_ context.Context, number int) ([]byte, error) { return shards[number], nil },
		Results: func(_ context.Context, number int) ([]byte, error) { return results[number], nil },
	}}
	stage, err := s.runner.OpenStage(job, f.Plan, func(hash string) ([]byte, error) { return frozen.Artifacts[hash], nil })
	check(s, err)
	for number := len(shards) - 1; number >= 0; number-- {
		var counts Counts
		for range 2 {
			if job.Direct() {
				counts, err = stage.Load(s.Context(), number, shards[number])
			} else {
				results[number], counts, err = stage.Process(s.Context(), shards[number])
			}
			check(s, err)
		}
		f.Counts.Add(throughJSON(s, counts))
	}
	return f
}

func (s *site) finish(f Finishing) Outcome {
	s.Helper()
	outcome, err := s.runner.Finish(s.Context(), f)
	check(s, err)
	return throughJSON(s, outcome)
}

func (s *site) publish(job *Job) Staged {
	s.Helper()
	f := s.stage(job)
	same(s, "the guard", strings.Join(s.finish(f).Held(), ";"), "")
	return f.Staged
}

func TestStagesGiveWhatOneProcessDoes(t *testing.T) {
	s := newSite(t)
	for i, c := range []struct{ output, sections string }{
		{"${db}#out%s", linking},
		{"out%s.csv", linking},
		{"out%s.jsonl", linking + merging("store%s")},
		{"out%s.parquet", merging("${db}#store%s")},
		{"${db}#out%s", linking + merging("${db}#store%s")},
		{"${db}#out%s", merging("store%s")},
		{"${db}#out%s", linking + "identity: {store: store2alone, mode: lookup, nodes: {phone: {type: mobile}}, strategies: {match: phone}}"},
		{"out%s.tsv", linking + "identity: {nodes: {home: {type: place, level: building}}, strategies: {match: home}}"},
		{"out%s.tsv", "identity: {clean: true, nodes: {phone: {type: mobile}}, strategies: {match: phone}}"},
	} {
		named := func(text, door string) string { return strings.ReplaceAll(text, "%s", fmt.Sprint(i, door)) }
		summary, err := s.runner.Run(t.Context(), s.job(named(c.output, "alone"), named(c.sections, "alone")))
		check(t, err)
		f := s.stage(s.job(named(c.output, "fleet"), named(c.sections, "fleet")))
		same(t, "the summary", s.finish(f).Summary, summary.counts())
		same(t, c.output, s.content(named(c.output, "fleet")), s.content(named(c.output, "alone")))
		s.finish(f)
		same(t, "a second delivery", s.content(named(c.output, "fleet")), s.content(named(c.output, "alone")))
	}
}

// A coordinator of a release that does not know the plan's CleansAgain must not take the rows for bare ones.
func TestResultsWithoutIdentifiersAreNeverMerged(t *testing.T) {
	s := newSite(t)
	f := s.stage(s.job("out.csv", merging("store")))
	f.Plan.CleansAgain = false
	if _, err := s.runner.Finish(t.Context(), f); err == nil || !strings.Contains(err.Error(), "the shards hold 0 rows") {
		t.Fatalf("got %v", err)
	}
}

func TestGuardHoldsBeforeTheStoreIsTouched(t *testing.T) {
	for _, c := range []struct{ output, sections, harm, reason string }{
		{"${db}#out", linking, "DELETE FROM library WHERE id > 'b2'", "library"},
		{"${db}#out", linking + merging("${db}#ids"), "DELETE FROM orders", "input shrank"},
		{"${db}#out", linking + merging("${db}#ids"), "UPDATE orders SET address = '不详', phone = 13800138000 + id", "link rate"},
		{"out.csv", merging("${db}#ids"), "DELETE FROM orders WHERE id > 99", "input shrank"},
	} {
		s := newSite(t)
		job := s.job(c.output, c.sections)
		first := s.finish(s.stage(job))
		state := func() string {
			if job.stores() {
				return s.ask("SELECT count(*) FROM ids_runs") + s.content(c.output)
			}
			return s.content(c.output)
		}
		before := state()
		s.sql(c.harm)
		f := s.stage(job)
		f.Before, f.Fence = &first, func(context.Context) error { return errors.New("a held run reached the fence") }
		if held := strings.Join(s.finish(f).Held(), ";"); !strings.Contains(held, c.reason) {
			t.Fatalf("%s: held for %q", c.harm, held)
		}
		if f.Plan.Staging != nil {
			if err := s.runAlone(job); err == nil || !strings.Contains(err.Error(), c.reason) && !strings.Contains(err.Error(), "--allow-empty") {
				t.Fatalf("%s: one process gave %v", c.harm, err)
			}
		}
		same(t, "a held run's output", state(), before)
		if f.Force, f.Fence = true, nil; len(s.finish(f).Held()) > 0 || state() == before {
			t.Fatalf("%s: forcing published nothing", c.harm)
		}
	}
}

func TestFailedPublishing(t *testing.T) {
	for store, runs := range map[string]string{"${db}#ids": "1", "${db}#ids-elsewhere": "2"} {
		s := newSite(t)
		stores := s
		if name, elsewhere := strings.CutSuffix(store, "-elsewhere"); elsewhere {
			stores = newSite(t)
			store = strings.Replace(name, "${db}", stores.url, 1)
		}
		job := s.job("${db}#out", merging(store))
		s.publish(job)
		before := s.content("${db}#out")
		s.sql("UPDATE orders SET phone = '13905179999' WHERE id = 1")
		f := s.stage(job)
		for _, fence := range []func(context.Context) error{
			func(context.Context) error { return errors.New("cancelled") },
			func(context.Context) error {
				s.sql("CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE division_by_zero; END';" +
					"CREATE EVENT TRIGGER refuse ON ddl_command_start EXECUTE FUNCTION refuse()")
				return nil
			},
		} {
			f.Fence = fence
			if _, err := s.runner.Finish(t.Context(), f); err == nil {
				t.Fatal("the run was published")
			}
			same(t, "the output", s.content("${db}#out"), before)
		}
		same(t, "the store's runs", stores.ask("SELECT count(*) FROM ids_runs"), runs)
		s.sql("DROP EVENT TRIGGER refuse")
		f.Fence = nil
		s.finish(f)
		same(t, "the IDs", s.ask("SELECT string_agg(one_id, ' ' ORDER BY id) FROM out"), stores.ask("SELECT string_agg(one_id, ' ' ORDER BY key::int) FROM ids_rows"))
	}
}

func TestFrozenAttemptIsOvertaken(t *testing.T) {
	for _, output := range []string{"${db}#out", "out.csv"} {
		s := newSite(t)
		f := s.stage(s.job(output, merging("${db}#ids")))
		frozen := f
		frozen.Fence = func(context.Context) error { s.finish(f); return nil }
		if _, err := s.runner.Finish(t.Context(), frozen); err == nil {
			t.Fatal("the attempt that was overtaken went on")
		}
		same(t, "the store's runs", s.ask("SELECT count(*) FROM ids_runs"), "1")
		same(t, "the last order's row", fmt.Sprint(strings.Contains(s.content(output), "699,南京")), "true")
	}
}

func TestRollback(t *testing.T) {
	for _, output := range []string{"${db}#out", "out.csv"} {
		for _, sections := range []string{linking, linking + merging("${db}#ids"), merging("ids")} {
			s := newSite(t)
			job := s.job(output, sections)
			first := s.publish(job)
			if _, refused := errors.AsType[UsageError](s.runner.Rollback(t.Context(), first, nil)); !refused {
				t.Fatal("the first run has nothing to go back to")
			}
			before := s.content(output)
			s.sql("UPDATE orders SET phone = '13905170000', address = '南京' WHERE id IN (2, 5); DELETE FROM orders WHERE id = 9")
			second := s.publish(job)
			for range 2 {
				check(t, s.runner.Rollback(t.Context(), second, &first))
				same(t, output+" of "+sections, s.content(output), before)
			}
		}
	}
}

func TestRollbackKeepsWhatOtherJobsDid(t *testing.T) {
	const people = "identity: {store: '${db}#ids', nodes: {phone: {type: mobile, columns: [phone, note]}}, strategies: {match: phone}}\n"
	for _, partition := range []string{"", "partition: {dt: '2027-01-01'}\n"} {
		s := newSite(t)
		job := s.job("${db}#out", partition+linking+people)
		first := s.publish(job)
		s.sql("DELETE FROM orders WHERE id = 9")
		second := s.publish(job)
		s.sql("DELETE FROM orders WHERE id > 0; UPDATE orders SET note = '13905170007'")
		check(t, s.runAlone(s.job("calls.csv", "name: calls\n"+people)))
		check(t, s.runner.Rollback(t.Context(), second, &first))
		same(t, "the people in four rows", s.ask("SELECT count(DISTINCT one_id) FROM out WHERE id < 4"), "1")
		same(t, "the rows that agree with the store",
			s.ask("SELECT count(*) FROM out JOIN ids_rows r ON job = 'orders' AND key = id::text AND r.one_id = out.one_id"), "700")
	}
}

func TestRollbackNeverUndoesForget(t *testing.T) {
	s := newSite(t)
	job := s.job("out.csv", merging("ids"))
	first := s.publish(job)
	s.sql("DELETE FROM orders WHERE id < 2")
	second := s.publish(job)
	_, err := store.Decide(t.Context(), job.Identity.Store, nil, identity.Request{Action: identity.Forget, A: "phone=13905170000"})
	check(t, err)
	check(t, s.runner.Rollback(t.Context(), second, &first))
	for line := range strings.Lines(s.content("out.csv")) {
		if hasNoID := strings.HasSuffix(strings.TrimSpace(line), ",,"); hasNoID != strings.Contains(line, "13905170000") {
			t.Errorf("the restored output has %q", line)
		}
	}
}

func TestStoredJobIsRefused(t *testing.T) {
	folder := t.TempDir()
	for text, want := range map[string]string{
		"input: a.csv\naddress: {}":                                                      "input and output",
		"input: '-'\noutput: b.csv\naddress: {}":                                         "standard input",
		"input: a.csv\noutput: b.csv\naddress: {} # postgres://me:secret@db.invalid/x":   "password",
		"input: a.csv\noutput: \"postgres://me\\x3asecret@db.invalid/x#t\"\naddress: {}": "password",
		"input: a.csv\noutput: b.csv\naddress: {words: ../words.txt}":                    "outside",
		"input: a.csv\noutput: b.csv\naddress: {problems: ../p.csv}":                     "outside",
		"input: a.csv\noutput: b.csv\n" + merging("../ids"):                              "outside",
		"input: a.csv\noutput: b.csv\npartition: {dt: x}\naddress: {}":                   "line 3: a partition is part of a Postgres output",
		"input: a.csv\noutput: b.csv\nguard: {input_drop: 30}\naddress: {}":              "line 3: a guard's limit",
	} {
		_, err := Definition{Path: folder + "/job.yaml", Text: text}.Job(Policy{Folders: []string{folder}})
		if _, refused := errors.AsType[UsageError](err); !refused || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
