package publish

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

func TestEveryStepMayBeRepeated(t *testing.T) {
	db, ctx := newDatabase(t, ""), t.Context()
	st := db.begin()
	for i, shard := range []int{1, 1, 0} {
		_, err := st.Seal(ctx, db, 2)
		wantError(t, err, "has 2 shards")
		loaded, err := load(ctx, db, st, shard, fmt.Sprint(shard, ",a,X"))
		must(t, err)
		equal(t, loaded, i != 1)
		_, err = Stage(ctx, db, pgx.Identifier{"out"}, db.columns, false, st.Plan)
		must(t, err)
	}
	shards, err := st.Loaded(ctx, db)
	must(t, err)
	equal(t, shards, []int{0, 1})
	for range 2 {
		_, err := st.Seal(ctx, db, 2)
		must(t, err)
		equal(t, db.publish(st).Figures.Rows, 2)
		must(t, st.Discard(ctx, db))
	}
	published, err := st.Published(ctx, db)
	must(t, err)
	equal(t, published, true)
	_, err = load(ctx, db, st, 1, "1,a,X")
	equal(t, err, ErrGone)
	db.want("TABLE out", "(0,a,X) (1,a,X)")
	db.want(sideTables, "(guiyi_ledger)")
	db.want("SELECT indexdef LIKE '%(id)' FROM pg_indexes WHERE tablename = 'out'", "(t)")
}

func TestFrozenWorkerLosesItsShard(t *testing.T) {
	defer func(grace time.Duration) { shardGrace = grace }(shardGrace)
	shardGrace = 100 * time.Millisecond
	db := newDatabase(t, "")
	st, frozen := db.begin(), db.another()
	r, w := io.Pipe()
	woke := make(chan error)
	go func() {
		_, err := st.Load(t.Context(), frozen, 0, r, func() Figures { return Figures{Rows: 1} })
		woke <- err
	}()
	_, err := io.WriteString(w, "1\tfrozen\tX\n")
	must(t, err)
	loaded, err := load(t.Context(), db, st, 0, "1,a,X")
	must(t, err)
	equal(t, loaded, true)
	must(t, w.Close())
	if <-woke == nil {
		t.Error("the frozen worker committed")
	}
	_, err = st.Seal(t.Context(), db, 1)
	must(t, err)
	db.publish(st)
	db.want("TABLE out", "(1,a,X)")
}

func TestPublishingJoinsATransaction(t *testing.T) {
	db := newDatabase(t, outTable+"INSERT INTO out VALUES (1, 'a', 'X')")
	st, _ := db.stage("1,a,Y")
	tx, err := db.Begin(t.Context())
	must(t, err)
	_, err = st.Publish(t.Context(), tx)
	must(t, err)
	db.want("SELECT current_setting('lock_timeout'), std_id FROM out", "(0,Y)")
	must(t, tx.Rollback(t.Context()))
	db.want("TABLE out", "(1,a,X)")
	db.publish(st)
	db.want("TABLE out", "(1,a,Y)")
}

// ways are the routes by which two rows with a std_id reach the table.
var ways = map[string]func(db database, id string){
	"shards":          func(db database, id string) { db.refresh("1,a,"+id, "2,b,"+id) },
	"one process":     func(db database, id string) { db.alone(nil, "1,a,"+id+" 2,b,"+id) },
	"one transaction": func(db database, id string) { db.alone(new(db.begin()), "1,a,"+id+" 2,b,"+id) },
	"partition": func(db database, id string) {
		db.plan.Partition = Partition{"dt", "2027-01-01"}
		db.refresh("1,a,"+id, "2,b,"+id)
	},
	"retyped": func(db database, id string) {
		db.columns = []Column{db.columns[0], {"address", fmt.Sprintf("character varying(%d)", 99-*db.runs)}, db.columns[2]}
		db.refresh("1,a,"+id, "2,b,"+id)
	},
}

func TestReadersSeeNoMixAndNoGap(t *testing.T) {
	for name, write := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t, "")
			write(db, "v")
			db.run("CREATE VIEW v AS SELECT std_id FROM out")
			var stop atomic.Bool
			var readers errgroup.Group
			for _, level := range []pgx.TxIsoLevel{pgx.ReadCommitted, pgx.RepeatableRead} {
				for _, table := range []string{"out", "v"} {
					reader := db.another()
					readers.Go(func() (err error) {
						for err == nil && !stop.Load() {
							err = readWhole(reader, level, table)
						}
						return err
					})
				}
			}
			for i := range 5 {
				write(db, fmt.Sprint("v", i))
			}
			stop.Store(true)
			must(t, readers.Wait())
			db.want("TABLE v", "(v4) (v4)")
		})
	}
}

func readWhole(db database, level pgx.TxIsoLevel, table string) error {
	ctx := db.t.Context()
	return pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: level}, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SELECT pg_sleep(0.01)") // takes the snapshot, and no lock
		var rows, runs int
		if err == nil {
			err = tx.QueryRow(ctx, "SELECT count(*), count(DISTINCT std_id) FROM "+table).Scan(&rows, &runs)
		}
		if err == nil && (rows != 2 || runs != 1) {
			err = fmt.Errorf("%s in %s: %d rows of %d runs", table, level, rows, runs)
		}
		return err
	})
}

func TestSnapshotOlderThanTheRun(t *testing.T) {
	for name, write := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t, "")
			write(db, "old")
			reader := db.another()
			reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
			write(db, "new")
			reader.want("SELECT count(*), count(DISTINCT std_id) FROM out", "(2,1)")
			db.want("SELECT std_id FROM out", "(new) (new)")
		})
	}
}

func TestLongReaderHoldsNobodyUp(t *testing.T) {
	db := newDatabase(t, "")
	db.refresh("1,a,X")
	long, short := db.another(), db.another()
	long.run("BEGIN; TABLE out")
	short.run("SET lock_timeout = '5s'")
	var stop atomic.Bool
	var reading errgroup.Group
	reading.Go(func() (err error) {
		for err == nil && !stop.Load() {
			_, err = short.Exec(t.Context(), "TABLE out; SELECT pg_sleep(0.01)")
		}
		return err
	})
	st := db.refresh("1,a,Y")
	db.want("TABLE out", "(1,a,Y)")
	must(t, db.rollBack(st, nil))
	db.want("TABLE out", "(1,a,X)")
	stop.Store(true)
	must(t, reading.Wait())
}

func TestSwapKeepsWhatHangsOnTheTable(t *testing.T) {
	db := newDatabase(t, outTable)
	owner, reader := db.role("owner"), db.role("reader")
	db.run(`
		ALTER TABLE out OWNER TO ` + owner + `, ADD PRIMARY KEY (id), ALTER address SET NOT NULL, SET (fillfactor = 90);
		GRANT SELECT ON out TO ` + reader + ` WITH GRANT OPTION; GRANT UPDATE (address) ON out TO PUBLIC;
		CREATE INDEX "by USING x" ON out (lower(address)) WHERE std_id <> ' USING '; CREATE INDEX a ON out (std_id); CREATE INDEX b ON out (std_id);
		COMMENT ON INDEX a IS 'mine'; COMMENT ON COLUMN out.address IS 'it''s typed';
		CREATE VIEW v WITH (security_barrier) AS SELECT id, std_id FROM out; CREATE VIEW w AS TABLE v; GRANT SELECT ON v TO PUBLIC;
		INSERT INTO out VALUES (1, 'a', 'X')`)
	const description = `
		SELECT concat_ws('|', relname, relowner, relacl, reloptions, obj_description(oid), pg_get_indexdef(oid)) FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relname !~ '^guiyi|changes'
		UNION ALL SELECT concat_ws('|', attname, attnotnull, attacl, col_description(attrelid, attnum)) FROM pg_attribute WHERE attrelid = 'out'::regclass
		UNION ALL SELECT pg_get_constraintdef(oid) || conname FROM pg_constraint WHERE conrelid = 'out'::regclass AND contype = 'p'`
	before, oid := db.ask(description), db.oid()
	st := db.refresh("1,a,Y")
	if db.oid() == oid {
		t.Error("the rows were copied")
	}
	db.want(description, before)
	db.want("TABLE w", "(1,Y)")
	must(t, db.rollBack(st, nil))
	equal(t, db.oid(), oid)
	db.want(description, before)
	db.want("TABLE w", "(1,X)")

	st = db.begin()
	_, err := load(t.Context(), db, st, 0, "1,a,X 1,b,Y")
	must(t, err)
	_, err = st.Seal(t.Context(), db, 1)
	wantError(t, err, `index "out_pkey" forbids`)
}

func TestWhatCannotBeMovedStays(t *testing.T) {
	db := newDatabase(t, "CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'")
	for _, setup := range []string{
		"CREATE MATERIALIZED VIEW m AS TABLE out",
		"ALTER TABLE out ADD CHECK (id > 0), ALTER address SET DEFAULT ''",
		"ALTER TABLE out ENABLE ROW LEVEL SECURITY",
		"CREATE FUNCTION f(out) RETURNS int LANGUAGE sql AS 'SELECT 1'",
		"CREATE STATISTICS s ON id, address FROM out",
		"CREATE TRIGGER t BEFORE DELETE ON out FOR EACH ROW EXECUTE FUNCTION veto()",
		"CREATE PUBLICATION p FOR TABLE out",
	} {
		db.run(outTable + strings.Replace(setup, "(out)", `("out")`, 1))
		oid := db.oid()
		db.refresh("1,a,X")
		st := db.refresh("1,a,Y 1,b,Y")
		db.want("TABLE out", "(1,a,Y) (1,b,Y)")
		must(t, db.rollBack(st, nil))
		db.want("TABLE out", "(1,a,X)")
		equal(t, db.oid()+setup, oid+setup)
		db.run("DROP TABLE out CASCADE")
	}
	db.run(outTable + "ALTER TABLE out ADD UNIQUE (id); CREATE TABLE child (id int REFERENCES out (id) ON DELETE CASCADE)")
	st, _ := db.stage("1,a,X")
	_, err := db.tryPublish(st)
	wantError(t, err, "foreign key")
}

func TestNobodyGainsAccess(t *testing.T) {
	db := newDatabase(t, "")
	other, reader, worker := db.role("other"), db.role("reader"), db.role("worker")
	readable := func(role string) string {
		return `SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND has_any_column_privilege('` + role + `', oid, 'SELECT')`
	}
	db.run("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO " + other)
	st, _ := db.stage("1,a,X")
	db.want(readable(other), "")
	db.publish(st)
	db.want(readable(other), "(out) (out_changes)")

	db.run("REVOKE ALL ON out FROM " + other + "; GRANT SELECT (id) ON out TO " + other + "; GRANT SELECT ON out TO " + reader + "; GRANT INSERT ON out TO " + worker)
	st = db.begin()
	db.run("SET ROLE " + worker)
	_, err := load(t.Context(), db, st, 0, "1,a,Y")
	must(t, err)
	db.run("RESET ROLE")
	_, err = st.Seal(t.Context(), db, 1)
	must(t, err)
	db.publish(st)
	db.stage("1,a,Z")
	db.want(readable(other), "(out)")
	db.want(readable(reader), "(out) (out_changes)")
	db.want(readable(worker), "")

	db.run("ALTER TABLE out ENABLE ROW LEVEL SECURITY; GRANT pg_read_all_data TO " + other)
	st = db.refresh("1,a,Z")
	db.want(readable(reader), "(out)")
	db.run("SET ROLE " + other)
	db.want("SELECT 1 FROM out_changes UNION ALL SELECT 1 FROM "+st.previous().String(), "")
}

func TestFirstRunMakesAnOrdinaryTable(t *testing.T) {
	for name, run := range map[string]func(database){
		"fleet": func(db database) { db.refresh("1,a,X", "2,b,Y") },
		"alone": func(db database) { db.alone(nil, "1,a,X 2,b,Y") },
	} {
		t.Run(name, func(t *testing.T) {
			db := newDatabase(t, "")
			reader := db.role("reader")
			db.run("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO " + reader + "; CREATE TABLE usual ()")
			run(db)
			db.want("TABLE out", "(1,a,X) (2,b,Y)")
			const traits = "SELECT relowner, reloptions, ARRAY(SELECT unnest(relacl)::text ORDER BY 1) FROM pg_class WHERE relname = "
			db.want(traits+"'out'", db.ask(traits+"'usual'"))
			db.want("SELECT obj_description('out'::regclass) = '"+ownMark+"', has_table_privilege('"+reader+"', 'out_changes', 'SELECT')", "(t,t)")
			db.want("SELECT indexname FROM pg_indexes WHERE tablename = 'out'", "("+keyIndex(relation{"public", "out"}).name+")")
			db.want(sideTables, "(guiyi_ledger)")
		})
	}
}

func TestFirstRunShowsAnOlderSnapshotNoPartOfItsRows(t *testing.T) {
	db := newDatabase(t, "")
	st, reader := db.begin(), db.another()
	for shard, text := range []string{"1,a,X", "2,b,Y"} {
		if shard == 1 {
			reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
		}
		_, err := load(t.Context(), db, st, shard, text)
		must(t, err)
	}
	_, err := st.Seal(t.Context(), db, 2)
	must(t, err)
	db.publish(st)
	reader.want("TABLE out", "")
	db.want("TABLE out", "(1,a,X) (2,b,Y)")
}

func TestRolesWithFewRights(t *testing.T) {
	db := newDatabase(t, outTable+"REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE VIEW v AS TABLE out")
	role := db.role("etl")
	for i, rights := range []string{
		"GRANT INSERT, TRUNCATE ON out TO ", "GRANT ALL ON out TO ", "ALTER TABLE out OWNER TO ", "GRANT CREATE ON SCHEMA public TO ", "ALTER VIEW v OWNER TO ",
	} {
		db.run(rights + role + "; SET ROLE " + role)
		db.alone(nil, fmt.Sprint("1,a,", i))
		db.run("RESET ROLE")
		db.want("TABLE v", fmt.Sprintf("(1,a,%d)", i))
	}
	db.want("SELECT old_id, new_id FROM out_changes", "(3,4)")
}

func TestRowSecurityThatBindsThePublisher(t *testing.T) {
	db := newDatabase(t, outTable+"INSERT INTO out VALUES (1, 'a', 'X'), (2, 'hidden', 'X')")
	role := db.role("etl")
	db.run(`ALTER TABLE out OWNER TO ` + role + `, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
		CREATE POLICY p ON out USING (id = 1); GRANT CREATE ON SCHEMA public TO ` + role + `; SET ROLE ` + role)
	st, _ := db.stage("1,a,Y")
	_, err := db.tryPublish(st)
	wantError(t, err, "row-level security")
	db.alone(nil, "1,a,Z")
	db.run("RESET ROLE")
	db.want("TABLE out", "(1,a,Z)")
}

func TestReplicatedDatabaseGetsNoNewTables(t *testing.T) {
	db := newDatabase(t, outTable+"CREATE PUBLICATION p FOR ALL TABLES")
	db.alone(nil, "1,a,X")
	db.alone(nil, "1,a,Y")
	db.want("TABLE out", "(1,a,Y)")
	db.want("SELECT tablename FROM pg_publication_tables", "(out)")
}

func TestRollback(t *testing.T) {
	db := newDatabase(t, "")
	first := db.refresh("1,a,X")
	equal(t, db.rollBack(first, nil), ErrNoPrevious)
	wider := db
	wider.columns = append([]Column{{"n", "numeric(4,1)"}}, db.columns...)
	second := wider.refresh("7,1,a,Y")
	db.want("TABLE out", "(7.0,1,a,Y)")
	equal(t, db.rollBack(first, nil), ErrNoPrevious)
	for range 2 {
		must(t, db.rollBack(second, nil))
		db.want("TABLE out", "(1,a,X)")
	}
	db.want("TABLE out_changes", "")
	equal(t, db.rollBack(first, nil), ErrNoPrevious)
	_, err := db.tryPublish(second)
	equal(t, err, ErrGone)

	third := db.refresh("1,a,Z")
	previous, err := third.Previous(t.Context(), db)
	must(t, err)
	db.want("TABLE "+previous.Sanitize(), "(1,a,X)")
	instead, _ := db.stage("1,a,W")
	must(t, db.rollBack(third, &instead))
	db.want("TABLE out", "(1,a,W)")
	db.want(sideTables, "(guiyi_ledger)")

	fourth := db.refresh("1,a,Z")
	db.alone(nil, "1,a,V")
	equal(t, db.rollBack(fourth, nil), ErrNoPrevious)
}

func TestPartitions(t *testing.T) {
	const columns = "CREATE TABLE out (dt date, id int, address text, std_id text)"
	for name, test := range map[string]struct {
		setup string
		swaps bool
	}{
		"new":     {"", true},
		"list":    {columns + " PARTITION BY LIST (dt); CREATE TABLE rest PARTITION OF out DEFAULT; ALTER TABLE out ADD PRIMARY KEY (id, dt)", true},
		"default": {columns + " PARTITION BY LIST (dt); CREATE TABLE rest PARTITION OF out DEFAULT; INSERT INTO out VALUES ('2027-01-02')", false},
		"range":   {columns + " PARTITION BY RANGE (dt); CREATE TABLE january PARTITION OF out FOR VALUES FROM ('2027-01-01') TO ('2027-02-01')", false},
		"plain":   {columns, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t, test.setup)
			day := func(value string) database {
				db.plan.Partition = Partition{"dt", value}
				return db
			}
			day("2027-01-01").refresh("1,a,X")
			day("2027-01-02").refresh("1,a,Y")
			db.run("CREATE VIEW v AS SELECT dt, std_id FROM out")
			const home = "SELECT tableoid FROM out WHERE dt = '2027-01-02'"
			before := db.ask(home)
			st := day("2027-1-2").refresh("1,a,Z")
			equal(t, db.ask(home) != before, test.swaps)
			db.want("TABLE v", "(2027-01-01,X) (2027-01-02,Z)")
			db.want("SELECT part, key, old_id, new_id FROM out_changes", "(2027-01-02,1,Y,Z)")

			wider := day("2027-01-03")
			wider.columns = append(wider.columns[:3:3], Column{"more", "text"})
			wider.refresh("1,a,W,m")
			must(t, db.rollBack(st, nil))
			day("2027-01-04").alone(nil, "1,a,V")
			db.want("SELECT dt, std_id, more FROM out", "(2027-01-01,X,) (2027-01-02,Y,) (2027-01-03,W,m) (2027-01-04,V,)")

			_, report := day("2027-01-05").stage("")
			equal(t, report.Held, []string{"the input shrank from 1 rows to 0"})
			_, report = day("2026-12-31").stage("")
			equal(t, report.Held, nil)

			dated := day("2027-01-06")
			dated.columns = append(dated.columns[:3:3], Column{"dt", "date"})
			_, err := load(t.Context(), db, dated.begin(), 0, "1,a,X,2027-01-01")
			if _, refused := errors.AsType[Refusal](err); !refused {
				t.Errorf("another date's row: %v", err)
			}
		})
	}
}

func TestOutputThatIsAPartition(t *testing.T) {
	db := newDatabase(t, `CREATE TABLE whole (id int, address text, std_id text) PARTITION BY LIST (address);
		CREATE TABLE out PARTITION OF whole FOR VALUES IN ('a'); CREATE TABLE b PARTITION OF whole DEFAULT; INSERT INTO whole VALUES (1, 'a', 'X'), (2, 'b', 'X')`)
	st := db.refresh("1,a,Y")
	db.want("TABLE whole", "(1,a,Y) (2,b,X)")
	must(t, db.rollBack(st, nil))
	db.want("TABLE whole", "(1,a,X) (2,b,X)")
}

func TestAbandonedRunsExpire(t *testing.T) {
	db := newDatabase(t, "")
	abandoned, _ := db.stage("1,a,X")
	held, _ := db.stage("1,a,Y")
	db.run(`UPDATE pg_description SET description = regexp_replace(description, '\d{4}', '2001')
		WHERE objoid IN (SELECT oid FROM pg_class WHERE relname LIKE '` + abandoned.staged().name + `%')`)
	must(t, db.begin().Discard(t.Context(), db))
	_, err := db.tryPublish(abandoned)
	equal(t, err, ErrGone)
	db.publish(held)
	db.want(sideTables, "(guiyi_ledger)")
}
