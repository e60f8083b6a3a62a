package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/zeebo/xxh3"

	"github.com/guiyi/guiyi/internal/postgres"
)

// SQLSTATE codes.
const (
	codeUniqueViolation = "23505"
	codeCheckViolation  = "23514"
	codeDeadlock        = "40P01"
	codeNotAllowed      = "42501"
	codeNoOperatorClass = "42704"
	codeNoTable         = "42P01"
	codeOverlap         = "42P17"
	codeDiskFull        = "53100"
	codeOutOfMemory     = "53200"
	codeTooLarge        = "54000"
	codeLockBusy        = "55P03"
)

const (
	// lockWait is how long readers may queue behind one attempt at a lock.
	lockWait = "150ms"
	// longestWait bounds the attempts at a lock that a run cannot do without.
	longestWait = 10 * time.Minute
)

// session is one step's transaction. After the first error its methods do
// nothing and return zero values, so that a step reads as the SQL it runs.
type session struct {
	Staging
	ctx context.Context
	tx  pgx.Tx
	err error
}

// in runs a step in db's transaction if it is one, or else in its own. A
// savepoint would not do: COPY FREEZE must share its table's subtransaction.
func (st Staging) in(ctx context.Context, db DB, step func(*session)) error {
	run := func(tx pgx.Tx, setup string) error {
		s := &session{Staging: st, ctx: ctx, tx: tx}
		s.exec(setup + postgres.Spelling)
		step(s)
		return s.err
	}
	if tx, ok := db.(pgx.Tx); ok {
		return postgres.Explain(run(tx, ""))
	}
	return postgres.Explain(pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		return run(tx, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s';")
	}))
}

func (s *session) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *session) exec(sql string, args ...any) {
	if s.err == nil {
		_, s.err = s.tx.Exec(s.ctx, sql, args...)
	}
}

// inOneTrip sends plain arguments without first asking the server for their types.
func inOneTrip(args []any) []any { return append([]any{pgx.QueryExecModeExec}, args...) }

// scan leaves the destinations alone if there is no row.
func (s *session) scan(sql string, args []any, into ...any) {
	if s.err != nil {
		return
	}
	if err := s.tx.QueryRow(s.ctx, sql, inOneTrip(args)...).Scan(into...); !errors.Is(err, pgx.ErrNoRows) {
		s.err = err
	}
}

func ask[T any](s *session, sql string, args ...any) (answer T) {
	s.scan(sql, args, &answer)
	return answer
}

func list[T any](s *session, to pgx.RowToFunc[T], sql string, args ...any) (all []T) {
	if s.err == nil {
		found, _ := s.tx.Query(s.ctx, sql, inOneTrip(args)...)
		all, s.err = pgx.CollectRows(found, to)
	}
	return all
}

func (s *session) texts(sql string, args ...any) []string {
	return list(s, pgx.RowTo[string], sql, args...)
}

func (s *session) execAll(statements []string) {
	if len(statements) > 0 {
		s.exec(strings.Join(statements, ";\n"))
	}
}

// try undoes a step that the server refuses with one of these codes, or with any
// if none is given, and returns the code.
func (s *session) try(step func(), codes ...string) string {
	if s.exec("SAVEPOINT guiyi_try"); s.err != nil {
		return ""
	}
	step()
	code := codeOf(s.err)
	if code == "" || len(codes) > 0 && !slices.Contains(codes, code) {
		s.exec("RELEASE guiyi_try")
		return ""
	}
	if _, err := s.tx.Exec(s.ctx, "ROLLBACK TO guiyi_try; RELEASE guiyi_try"); err != nil {
		return ""
	}
	s.err = nil
	return code
}

func codeOf(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code
	}
	return ""
}

// with runs a step under settings, as names and values in turn, and gives the caller's back.
func (s *session) with(step func(), settings ...string) {
	var restore []string
	for pair := range slices.Chunk(settings, 2) {
		restore = append(restore, "SET LOCAL "+pair[0]+" = "+literal(ask[string](s, "SELECT current_setting($1)", pair[0])))
		s.exec("SET LOCAL " + pair[0] + " = " + literal(pair[1]))
	}
	step()
	s.execAll(restore)
}

// politely runs a step that needs locks which keep readers out. A waiting lock
// makes new readers queue, so it waits only briefly, and tries again later.
func (s *session) politely(patience time.Duration, step func()) (done bool) {
	deadline := time.Now().Add(patience)
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		if s.try(func() { s.with(step, "lock_timeout", lockWait) }, codeLockBusy, codeDeadlock) == "" {
			return s.err == nil
		}
		if time.Now().Add(pause).After(deadline) {
			return false
		}
		s.sleep(pause)
	}
}

// insist is politely for a step that has no alternative.
func (s *session) insist(step func()) {
	if !s.politely(longestWait, step) {
		s.fail(fmt.Errorf("other sessions have kept the table or its report in use for %v: end their transactions, and try again", longestWait))
	}
}

func (s *session) sleep(pause time.Duration) {
	select {
	case <-s.ctx.Done():
		s.fail(s.ctx.Err())
	case <-time.After(pause):
	}
}

// lockOutput makes the steps of all runs that write one table take turns.
func (s *session) lockOutput() {
	s.exec(fmt.Sprintf("SELECT pg_advisory_xact_lock('%d'::bigint)", int64(xxh3.HashString("guiyi output "+s.target().String()))))
}

// relation is a table's or an index's name.
type relation struct{ schema, name string }

func (r relation) String() string { return pgx.Identifier{r.schema, r.name}.Sanitize() }

func (r relation) plus(suffix string) relation { return relation{r.schema, r.name + suffix} }

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

func literal(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}

func digest(parts ...string) string {
	return fmt.Sprintf("%016x", xxh3.HashString(strings.Join(parts, "\x00")))[:12]
}

// The names below are in users' databases, so they can never change.

func (st Staging) target() relation { return relation{st.Schema, st.Table} }

func (st Staging) side(suffix string) relation {
	name := "guiyi_" + digest(st.Table) + "_" + suffix
	if st.temporary {
		return relation{"pg_temp", name}
	}
	return relation{st.Schema, name}
}

func (st Staging) staged() relation   { return st.side("run_" + digest(st.Partition.Value, st.Run)) }
func (st Staging) shards() relation   { return st.staged().plus("_shards") }
func (st Staging) pending() relation  { return st.staged().plus("_changes") }
func (st Staging) previous() relation { return st.side("previous_" + digest(st.Partition.Value)) }
func (st Staging) ledger() relation   { return relation{st.Schema, st.side("ledger").name} }

// slice is the condition that picks the rows to be replaced.
func (st Staging) slice() string {
	if st.Partition.Column == "" {
		return "true"
	}
	return quote(st.Partition.Column) + " = " + literal(st.Partition.Value)
}

func (s *session) exists(r relation) bool {
	return ask[bool](s, "SELECT to_regclass($1) IS NOT NULL", r.String())
}

func (s *session) owns(r relation) bool {
	return ask[bool](s, "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = to_regclass($1)", r.String())
}

func (s *session) comment(r relation) string {
	return ask[string](s, "SELECT coalesce(obj_description(to_regclass($1), 'pg_class'), '')", r.String())
}

// dropPolitely is drop for tables that someone may be reading.
func (s *session) dropPolitely(tables ...relation) {
	exists := func(table relation) string { return "to_regclass(" + literal(table.String()) + ")" }
	if ask[bool](s, "SELECT coalesce("+joinEach(tables, exists)+") IS NOT NULL") {
		s.insist(func() { s.drop(tables...) })
	}
}

func (s *session) drop(tables ...relation) {
	s.exec("DROP TABLE IF EXISTS " + joinEach(tables, relation.String))
}
