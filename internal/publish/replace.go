package publish

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/postgres"
)

// Publish puts a sealed run's rows in the table, whatever the guard said. It may
// leave the table locked against readers, so commit at once.
func (st Staging) Publish(ctx context.Context, tx pgx.Tx) (report Report, err error) {
	err = st.in(ctx, tx, func(s *session) {
		s.lockOutput()
		last := s.entry()
		if s.Run != "" && last.Run == s.Run && last.Report != nil {
			report = *last.Report
			return
		}
		s.needStaging()
		s.checkReplaceable()
		sealed := s.sealed()
		if sealed == nil {
			s.fail(errors.New("the run is not sealed"))
			return
		}
		report = s.seal(sealed.Report.Figures)
		report.Held = nil
		staged := newRows{s.staged(), report.Figures.Rows, s.visibilityOf(st)}
		if !s.isOurs() && s.owns(s.ledger()) {
			s.exec("DELETE FROM " + s.ledger().String()) // of an earlier table of this name
		}
		adopted := s.adopt(staged)
		fresh := adopted || s.createTarget()
		changes := s.changesTable()
		if s.clearChanges(changes); s.Guard != nil {
			report.Table = s.publishChanges(changes)
		}
		s.dropPolitely(s.shards(), s.pending(), s.previous())
		next := entry{Run: s.Run}
		if s.Guard != nil || s.Run != "" {
			next.Report = &report
		}
		if s.Run != "" && !fresh {
			next.Previous = &entry{Run: last.Run, Report: last.Report}
		}
		if s.record(next); !adopted {
			s.replace(staged, next.Previous != nil)
		}
	})
	return report, err
}

// Rollback restores the rows that this run replaced or, if instead is not nil,
// puts that staging's rows in their place. As after Publish, commit at once.
func (st Staging) Rollback(ctx context.Context, tx pgx.Tx, instead *Staging) error {
	return st.in(ctx, tx, func(s *session) {
		s.lockOutput()
		last := s.entry()
		if s.Run != "" && last.Undone == s.Run {
			return
		}
		s.needPrevious(last)
		if s.checkReplaceable(); s.err != nil {
			return
		}
		restored := newRows{s.previous(), last.Report.Figures.Rows, sinceLoading}
		if instead != nil {
			restored.table, restored.visible = instead.staged(), s.visibilityOf(*instead)
			s.dropPolitely(instead.shards(), instead.pending(), s.previous())
		}
		s.clearChanges(s.changesTable())
		s.record(entry{Run: last.Previous.Run, Report: last.Previous.Report, Undone: s.Run})
		s.replace(restored, false)
	})
}

// createTarget makes sure of a marked table with a place for the rows, and says
// whether that place is new. A new table gets the default privileges.
func (s *session) createTarget() (fresh bool) {
	target := s.target()
	if fresh = !s.exists(target); fresh {
		by := ""
		if s.Partition.Column != "" {
			by = " PARTITION BY LIST (" + quote(s.Partition.Column) + ")"
		}
		s.exec("CREATE TABLE " + target.String() + " (" + definitions(s.columnsOf(s.staged())) + ")" + by)
	}
	if !s.isOurs() {
		s.exec("COMMENT ON TABLE " + target.String() + " IS " + literal(strings.TrimSpace(s.comment(target)+"\n"+ownMark)))
	}
	if s.Partition.Column == "" || s.model() != target || !s.isListPartitioned() {
		return fresh
	}
	child := target.plus("_" + strings.ReplaceAll(s.Partition.Value, "-", ""))
	if len(child.name) > postgres.MaxNameBytes || s.exists(child) {
		child.name = s.side("part_" + digest(s.Partition.Value)).name
	}
	// Unlike PARTITION OF, ATTACH lets readers on. It fails if a wider partition has the rows.
	return s.try(func() {
		s.exec("CREATE TABLE " + child.String() + " (LIKE " + target.String() + " INCLUDING CONSTRAINTS INCLUDING GENERATED)")
		s.revokeAll(child) // it is read through the table
		s.giveToOwner(child)
		s.insist(func() { s.attach(child) })
	}, codeOverlap, codeCheckViolation) == ""
}

func (s *session) attach(child relation) {
	s.exec("ALTER TABLE " + s.target().String() + " ATTACH PARTITION " + child.String() + " FOR VALUES IN (" + literal(s.Partition.Value) + ")")
}

func (s *session) isListPartitioned() bool {
	return ask[bool](s, "SELECT true WHERE pg_get_partkeydef(to_regclass($1)) = format('LIST (%I)', $2::text)", s.target().String(), s.Partition.Column)
}

// model returns the partition that holds just the rows to be replaced, or else the table.
func (s *session) model() relation {
	model := s.target()
	if s.Partition.Column != "" && s.isListPartitioned() {
		s.scan(`
			SELECT nspname::text, relname::text FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid JOIN pg_namespace n ON n.oid = relnamespace
			WHERE inhparent = to_regclass($1) AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
				AND pg_get_expr(relpartbound, 0) IN (format('FOR VALUES IN (%L)', $2::text), format('FOR VALUES IN (%s)', $2::text))`,
			[]any{model.String(), s.Partition.Value}, &model.schema, &model.name)
	}
	return model
}

// newRows are about to replace the output's.
type newRows struct {
	table   relation
	count   int64 // roughly
	visible visibility
}

// patience is how long to wait for others: about as long as copying the rows would take.
func (r newRows) patience() time.Duration {
	return 500*time.Millisecond + time.Duration(r.count)*5*time.Microsecond
}

// replace uses up the new rows' table, in the cheapest way that shows no reader
// a gap or a mix. With keep, the replaced rows become the previous table.
func (s *session) replace(rows newRows, keep bool) {
	source, target, columns := rows.table, s.target(), s.columnsOf(rows.table)
	// Should this process freeze, the server lets the readers back in.
	s.exec("SET LOCAL idle_in_transaction_session_timeout = '30s'")
	// These keep no reader out. Waiting for them makes autovacuum give way, which a brief wait does not.
	s.exec("LOCK " + source.String() + ", ONLY " + target.String() + ", ONLY " + s.model().String() + " IN SHARE UPDATE EXCLUSIVE MODE")
	_, clauses := s.reshape(columns)
	if s.Partition.Column != "" && len(clauses) > 0 {
		s.insist(func() { s.alterColumns(clauses) })
		clauses = nil
	}
	model := s.model()
	if len(clauses) == 0 && s.swap(rows, model, keep) {
		return
	}
	s.exec("LOCK " + model.String() + " IN EXCLUSIVE MODE") // against writers only
	if keep {
		s.everyRow("CREATE TABLE " + s.previous().String() + " AS SELECT * FROM " + target.String() + " WHERE " + s.slice())
		s.retire()
	}
	if s.Partition.Column == "" && (len(clauses) > 0 || !s.isDeletable()) {
		s.refill(source, columns, clauses)
	} else {
		s.copyRows(source, model, columns)
	}
	s.indexKey(model, s.isOwnTable(model) && s.hasUniqueKey(source))
	s.drop(source)
}

// isOwnTable reports whether the model holds no other partition's rows.
func (s *session) isOwnTable(model relation) bool {
	return s.Partition.Column == "" || model != s.target()
}

func (s *session) retire() {
	s.hide(s.previous())
	s.expire(s.previous())
	s.giveToOwner(s.previous())
}

// isDeletable reports whether DELETE would remove all of the table's rows, and do nothing else.
func (s *session) isDeletable() bool {
	return !s.isReferenced(s.target()) && ask[bool](s, `
		SELECT has_table_privilege(c.oid, 'DELETE') AND NOT row_security_active(c.oid) AND NOT relhasrules
			AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal AND tgtype & 8 <> 0)
			AND (relreplident = 'f' OR EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND (indisreplident OR indisprimary AND relreplident = 'd'))
				OR NOT EXISTS (SELECT FROM pg_publication_tables WHERE schemaname = $2 AND tablename = relname))
		FROM pg_class c WHERE c.oid = to_regclass($1)`, s.target().String(), s.Schema)
}

func (s *session) isReferenced(table relation) bool {
	return ask[bool](s, "SELECT EXISTS (SELECT FROM pg_constraint WHERE confrelid = to_regclass($1) AND conrelid <> confrelid)", table.String())
}

// copyRows replaces the rows as any transaction would, so no reader waits.
func (s *session) copyRows(source, model relation, columns []Column) {
	if s.isReferenced(model) {
		s.fail(refusef("another table's foreign key refers to the rows to be replaced: drop it, or write to another table"))
	}
	if slices.Contains(s.keyIndexes(model, true), keyIndex(model).name) && !s.hasUniqueKey(source) || s.hasStaleKeyIndex(model) {
		s.insist(func() { s.exec("DROP INDEX " + keyIndex(model).String()) })
	}
	s.everyRow("DELETE FROM " + s.target().String() + " WHERE " + s.slice())
	s.insertAll(source, columns)
}

// everyRow fails where row security would make a statement skip rows.
func (s *session) everyRow(sql string) { s.with(func() { s.exec(sql) }, "row_security", "off") }

func (s *session) insertAll(source relation, columns []Column) {
	s.exec("INSERT INTO " + s.target().String() + " (" + names(columns) + ") OVERRIDING SYSTEM VALUE TABLE " + source.String())
}

// hasStaleKeyIndex reports whether our index is on a column that is no longer the key.
func (s *session) hasStaleKeyIndex(table relation) bool {
	return s.owns(keyIndex(table)) && !slices.Contains(s.keyIndexes(table, false), keyIndex(table).name)
}

// refill empties the table, alters it and loads it, while readers wait. A reader
// with an older snapshot would find it empty unless the rows are frozen, and only
// COPY from a client can do that, so they pass through a file.
func (s *session) refill(source relation, columns []Column, clauses []string) {
	if s.err != nil {
		return
	}
	file, err := os.CreateTemp("", "guiyi-rows-")
	if err != nil {
		s.fail(err)
		return
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	if os.Remove(file.Name()) != nil {
		defer os.Remove(file.Name())
	}
	defer file.Close()
	conn, buffered, target := s.tx.Conn().PgConn(), bufio.NewWriterSize(file, 1<<20), s.target().String()
	_, err = conn.CopyTo(s.ctx, buffered, "COPY "+source.String()+" TO STDOUT")
	s.fail(errors.Join(err, buffered.Flush()))
	s.insist(func() { s.exec("TRUNCATE " + target) })
	if s.owns(keyIndex(s.target())) {
		s.exec("DROP INDEX " + keyIndex(s.target()).String())
	}
	s.alterColumns(clauses)
	if ask[bool](s, "SELECT row_security_active($1::text)", target) { // which forbids COPY
		s.insertAll(source, columns)
		return
	}
	s.exec("TRUNCATE " + target) // FREEZE wants it done in this subtransaction
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		s.fail(err)
	}
	if s.err == nil {
		_, s.err = conn.CopyFrom(s.ctx, file, "COPY "+target+" ("+names(columns)+") FROM STDIN (FREEZE)")
	}
}
