package publish

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/zeebo/xxh3"

	"github.com/guiyi/guiyi/internal/postgres"
)

// partitionCheck keeps other partitions' rows out, and spares ATTACH its scan.
const partitionCheck = "guiyi_partition"

// shardGrace is how long a shard's new worker waits for its old one.
var shardGrace = 5 * time.Second

// Refusal is an error that trying again cannot mend.
type Refusal struct{ error }

func refusef(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// Stage checks that the named table may be replaced, and makes room for a run's
// rows beside it. Without a Plan.Run, db must be the transaction of all later steps.
func Stage(ctx context.Context, db DB, name pgx.Identifier, columns []Column, overwrite bool, plan Plan) (Staging, error) {
	st := Staging{Plan: plan, Table: name[len(name)-1], Columns: columns, Overwrite: overwrite}
	if plan.Run == "" {
		st.alone = new(progress)
	}
	all := append(slices.Clone(name), plan.Partition.Column)
	for _, column := range columns {
		all = append(all, column.Name)
	}
	for _, name := range all {
		if len(name) > postgres.MaxNameBytes {
			return st, refusef("the name %q is longer than Postgres allows (%d bytes, 21 Chinese characters): rename it", name, postgres.MaxNameBytes)
		}
	}
	if plan.Key != "" && typeOf(columns, plan.Key) == "" {
		return st, refusef("the key %q is not a column of the output", plan.Key)
	}
	if plan.Partition.Column != "" && plan.Partition.Value == "" {
		return st, refusef("the partition %q has no value: give one", plan.Partition.Column)
	}
	err := st.in(ctx, db, func(s *session) {
		s.findSchema(name)
		s.lockOutput()
		s.checkReplaceable()
		layout := s.layout()
		st = s.Staging
		if s.Run == "" {
			s.drop(s.pending()) // a held run's
		} else if s.exists(s.shards()) || s.entry().Run == s.Run {
			return
		}
		s.sweep()
		s.createStaging(layout)
	})
	return st, err
}

func (s *session) findSchema(name pgx.Identifier) {
	if len(name) == 2 {
		s.Schema = name[0]
	} else {
		s.Schema = ask[string](s, `
			SELECT coalesce((SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1)), current_schema(), 'public')::text`,
			name.Sanitize())
	}
	// A publication that takes in new tables by itself would send ours to subscribers that lack them.
	s.temporary = s.Run == "" && s.exists(s.target()) && ask[bool](s, `
		SELECT NOT has_schema_privilege($1::text, 'CREATE') OR EXISTS (
			SELECT FROM pg_publication_tables JOIN pg_publication p USING (pubname)
			WHERE schemaname = $1 AND tablename = $2::text AND NOT EXISTS (SELECT FROM pg_publication_rel WHERE prpubid = p.oid))`, s.Schema, s.Table)
}

func (s *session) checkReplaceable() {
	if !s.exists(s.target()) {
		return
	}
	var kind string
	var inherited, guarded bool
	s.scan(`
		SELECT relkind::text, EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
			EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'guiyi_guard')
		FROM pg_class c WHERE c.oid = to_regclass($1)`, []any{s.target().String()}, &kind, &inherited, &guarded)
	switch {
	case kind == "":
	case guarded:
		s.fail(refusef("the table is part of an identity store: name another"))
	case kind == "p" && s.Partition.Column == "":
		s.fail(refusef("only a plain table can be replaced, not a table with partitions: name another, or one partition with the key partition"))
	case kind != "p" && (kind != "r" || inherited):
		s.fail(refusef("only a plain table can be replaced, not a view or a table with partitions: name another"))
	case !s.Overwrite && !s.isOurs():
		s.fail(refusef("the table exists and guiyi did not make it: add --overwrite to replace it"))
	case s.Partition.Column != "" && typeOf(s.columnsOf(s.target()), s.Partition.Column) == "":
		s.fail(refusef("the table has no column %q to tell its partitions apart: add one, or write to another table", s.Partition.Column))
	}
}

func (s *session) isOurs() bool { return strings.Contains(s.comment(s.target()), ownMark) }

// layout returns the staged columns in the order that lets them take the table's
// place, and spells the partition's value as Postgres does.
func (s *session) layout() []Column {
	columns, by := s.Columns, s.Partition.Column
	if by != "" && typeOf(columns, by) == "" {
		added := Column{by, "text"}
		if _, err := time.Parse(time.DateOnly, s.Partition.Value); err == nil {
			added.Type = "date"
		}
		columns = append(slices.Clone(columns), added)
	}
	if columns, _ = s.reshape(columns); by != "" {
		s.Partition.Value = ask[string](s, "SELECT "+literal(s.Partition.Value)+"::"+typeOf(columns, by)+"::text")
	}
	return columns
}

func (s *session) createStaging(layout []Column) {
	staged, shards := s.staged(), s.shards()
	s.exec("CREATE TABLE " + staged.String() + " (" + definitions(layout) + ") WITH (autovacuum_enabled = off)")
	if by := s.Partition; by.Column != "" {
		s.exec("ALTER TABLE " + staged.String() + " ALTER " + quote(by.Column) + " SET DEFAULT " + literal(by.Value))
		s.constrain(staged)
	}
	if s.alone != nil {
		return // no other session will ever see the table by this name
	}
	s.exec("CREATE TABLE " + shards.String() + " (shard integer PRIMARY KEY, figures json NOT NULL, frozen boolean)")
	// Workers may have roles of their own: whoever could insert into the output can load.
	writers := s.grantees(s.target(), "INSERT")
	if !s.exists(s.target()) {
		writers = s.grantees(staged, "INSERT")
	}
	for _, table := range []relation{staged, shards} {
		s.revokeAll(table)
		s.grant("INSERT", table, writers)
		s.expire(table)
	}
}

func (s *session) constrain(table relation) {
	if !ask[bool](s, "SELECT true FROM pg_constraint WHERE conrelid = to_regclass($1) AND conname = $2", table.String(), partitionCheck) {
		s.exec("ALTER TABLE " + table.String() + " ADD CONSTRAINT " + partitionCheck + " CHECK (" + quote(s.Partition.Column) + " IS NOT NULL AND " + s.slice() + ")")
	}
}

// Load adds a shard's rows, given in the text format of COPY, unless that shard
// is in already. Shards are numbered from 0. Figures is called once the rows are read.
func (st Staging) Load(ctx context.Context, db DB, shard int, text io.Reader, figures func() Figures) (loaded bool, err error) {
	err = st.in(ctx, db, func(s *session) {
		if s.alone != nil {
			if loaded = shard >= len(s.alone.figures); loaded && s.copyIn(text, true) {
				s.alone.figures = append(s.alone.figures, figures())
			}
			return
		}
		s.lockShard(shard)
		record := "INSERT INTO " + s.shards().String() + " VALUES ($1, $2, $3)"
		// A trial insert, since a worker's role need not be able to read.
		if s.try(func() { s.exec(record, shard, Figures{}, nil); s.exec("ROLLBACK TO guiyi_try") }, codeUniqueViolation) != "" {
			return
		}
		_, joined := db.(pgx.Tx)
		if frozen := joined && s.startAfresh(); s.copyIn(text, frozen) {
			s.exec(record, shard, figures(), frozen)
			loaded = true
		}
	})
	switch code := codeOf(err); {
	case code == codeNoTable:
		err = ErrGone
	case code == codeCheckViolation && st.Partition.Column != "":
		err = refusef("a row's %s is not %s, the partition being written: keep such rows out with the input's where", st.Partition.Column, st.Partition.Value)
	}
	return loaded && err == nil, err
}

func (s *session) copyIn(text io.Reader, frozen bool) (done bool) {
	options := ""
	if frozen {
		options = " (FREEZE)" // every snapshot sees such rows, however old
	}
	if s.err == nil {
		_, s.err = s.tx.Conn().PgConn().CopyFrom(s.ctx, text, "COPY "+s.staged().String()+" ("+names(s.Columns)+") FROM STDIN"+options)
	}
	return s.err == nil
}

// startAfresh lets the first shard be frozen, by taking the table for this
// transaction alone. Such a shard can be published before it is committed.
func (s *session) startAfresh() bool {
	isEmpty := func() bool { return ask[bool](s, "SELECT NOT EXISTS (SELECT FROM "+s.shards().String()+")") }
	if !s.owns(s.staged()) || !isEmpty() {
		return false
	}
	if s.exec("LOCK " + s.staged().String()); !isEmpty() {
		return false
	}
	s.exec("TRUNCATE " + s.staged().String())
	return true
}

// visibility says which snapshots see all of a table's rows.
type visibility int

const (
	sinceLoading visibility = iota // those taken from now on
	always
	sinceCommit // only those taken once this transaction has ended
)

func (s *session) visibilityOf(st Staging) visibility {
	switch {
	case st.alone != nil || ask[bool](s, "SELECT coalesce(bool_and(frozen), true) FROM "+st.shards().String()+" WHERE shard >= 0"):
		return always
	case ask[bool](s, "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND classid::bigint = $1 AND pid = pg_backend_pid())", st.lockClass()):
		return sinceCommit
	}
	return sinceLoading
}

func (st Staging) lockClass() int32 { return int32(xxh3.HashString(st.staged().String()) >> 33) }

// lockShard takes the shard from an earlier worker that neither finishes nor
// dies. No timeout of the server's interrupts a COPY that waits for its client.
func (s *session) lockShard(shard int) {
	deadline := time.Now().Add(shardGrace)
	for !ask[bool](s, "SELECT pg_try_advisory_xact_lock($1, $2)", s.lockClass(), shard) && s.err == nil {
		if time.Now().After(deadline) {
			s.evict(shard)
			deadline = time.Now().Add(shardGrace)
		}
		s.sleep(50 * time.Millisecond)
	}
}

const everyShard = -1

// evict ends the sessions that are loading a shard.
func (s *session) evict(shard int) {
	s.exec(`
		SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND granted AND objsubid = 2 AND classid::bigint = $1 AND $2::bigint IN (objid::bigint, -1) AND pid <> pg_backend_pid()
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, s.lockClass(), shard)
	if codeOf(s.err) == codeNotAllowed {
		s.err = fmt.Errorf("a stalled worker holds the shard: give the workers one role, or grant them pg_signal_backend: %w", s.err)
	}
}

// Loaded returns the shards of a run of the fleet that are in, in order.
func (st Staging) Loaded(ctx context.Context, db DB) (shards []int, err error) {
	err = st.in(ctx, db, func(s *session) {
		s.needStaging()
		shards = list(s, pgx.RowTo[int], "SELECT shard FROM "+s.shards().String()+" WHERE shard >= 0 ORDER BY 1")
	})
	return shards, err
}

func (s *session) needStaging() {
	if s.alone == nil && !s.exists(s.shards()) || !s.exists(s.staged()) {
		s.fail(ErrGone)
	}
}

// Discard drops what a run has staged, if anything. It never touches the output.
func (st Staging) Discard(ctx context.Context, db DB) error {
	return st.in(ctx, db, func(s *session) {
		s.try(func() { s.evict(everyShard) })
		s.drop(s.shards(), s.staged(), s.pending())
	})
}

// Hold drops a sealed run's rows, and keeps its table of changes.
func (st Staging) Hold(ctx context.Context, db DB) error {
	return st.in(ctx, db, func(s *session) { s.drop(s.shards(), s.staged()) })
}
