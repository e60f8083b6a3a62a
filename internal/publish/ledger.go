package publish

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// entry is the ledger's row for one partition, or for the whole table.
type entry struct {
	Run    string  `json:"run"`
	Report *Report `json:"report"`
	// Version differs each time the rows do, with or without a Run.
	Version  string `json:"version"`
	Previous *entry `json:"previous,omitempty"` // of the rows that are kept
	Undone   string `json:"undone,omitempty"`   // the run that was rolled back to get here
}

// hasLedger is false also for one that outlived its table.
func (s *session) hasLedger() bool { return s.isOurs() && s.owns(s.ledger()) }

func (s *session) entry() entry {
	if !s.hasLedger() {
		return entry{}
	}
	return ask[entry](s, "SELECT entry FROM "+s.ledger().String()+" WHERE part = $1", s.Partition.Value)
}

func (s *session) record(e entry) {
	ledger := s.ledger()
	if !s.exists(ledger) && !s.temporary && (e.Report != nil || e.Run != "") {
		s.exec("CREATE TABLE " + ledger.String() + " (part text PRIMARY KEY, entry json NOT NULL)")
		s.exec("COMMENT ON TABLE " + ledger.String() + " IS " + literal("guiyi's record of the runs published to "+s.Table+"."))
		s.hide(ledger)
		s.giveToOwner(ledger)
	}
	if s.owns(ledger) {
		// A record of the whole table and records of its partitions make each other stale.
		s.exec("DELETE FROM "+ledger.String()+" WHERE (part = '') <> ($1 = '')", s.Partition.Value)
		e.Version = ask[string](s, "SELECT txid_current()::text")
		s.exec("INSERT INTO "+ledger.String()+" VALUES ($1, $2) ON CONFLICT (part) DO UPDATE SET entry = excluded.entry", s.Partition.Value, e)
	}
}

// baseline returns the figures of the rows to be replaced or, for a new
// partition, of the one before it. It is nil if guiyi has published nothing here.
func (s *session) baseline() *Figures {
	if !s.isOurs() {
		return nil
	}
	if report := s.entry().Report; report != nil {
		return &report.Figures
	}
	if counted := s.countPublished(); counted.Rows > 0 {
		return &counted
	}
	if s.Partition.Column == "" || !s.hasLedger() {
		return nil
	}
	as := "::" + typeOf(s.columnsOf(s.target()), s.Partition.Column)
	return ask[*Figures](s, `
		SELECT entry->'report'->'figures' FROM `+s.ledger().String()+`
		WHERE CASE WHEN part <> '' THEN part`+as+` < `+literal(s.Partition.Value)+as+` END AND entry->'report'->'figures' IS NOT NULL
		ORDER BY part`+as+` DESC LIMIT 1`)
}

// countPublished stands in for the figures of rows that were written without any.
func (s *session) countPublished() (f Figures) {
	if !s.canRead() {
		return f
	}
	columns, counts := s.columnsOf(s.target()), "count(*)"
	for _, link := range s.Links {
		if typeOf(columns, link.ID) != "" {
			f.Links, counts = append(f.Links, LinkFigures{Name: link.Name}), counts+", count("+quote(link.ID)+")"
		}
	}
	into := []any{&f.Rows}
	for i := range f.Links {
		into = append(into, &f.Links[i].Linked)
	}
	s.scan("SELECT "+counts+" FROM "+s.target().String()+" WHERE "+s.slice(), nil, into...)
	return f
}

func (s *session) canRead() bool {
	return ask[bool](s, "SELECT has_table_privilege($1::text, 'SELECT')", s.target().String())
}

// Check returns the guard's reasons to hold a run that has these figures.
func (st Staging) Check(ctx context.Context, db DB, figures Figures) (reasons []string, err error) {
	if st.Guard == nil {
		return nil, nil
	}
	err = st.in(ctx, db, func(s *session) { reasons = s.Guard.Check(s.baseline(), figures) })
	return reasons, err
}

// Published reports whether the table's rows are this run's.
func (st Staging) Published(ctx context.Context, db DB) (published bool, err error) {
	err = st.in(ctx, db, func(s *session) { published = s.Run != "" && s.entry().Run == s.Run })
	return published, err
}

// Previous returns the table of the rows that Rollback would restore.
func (st Staging) Previous(ctx context.Context, db DB) (pgx.Identifier, error) {
	return pgx.Identifier{st.Schema, st.previous().name}, st.in(ctx, db, func(s *session) { s.needPrevious(s.entry()) })
}

func (s *session) needPrevious(e entry) {
	if e.Run != s.Run || e.Previous == nil || !s.exists(s.previous()) {
		s.fail(ErrNoPrevious)
	}
}
