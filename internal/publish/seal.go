package publish

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// seal is kept in the table of shards, as shard -1.
type seal struct {
	Report  Report `json:"report"`
	Against string `json:"against"` // the Version of the rows that it was compared with
}

// Seal checks that all of a run's shards are in, builds its indexes, and compares
// it with the published rows. Readers of the output see nothing of it.
func (st Staging) Seal(ctx context.Context, db DB, shards int) (report Report, err error) {
	err = st.in(ctx, db, func(s *session) {
		s.lockOutput()
		if s.Run != "" {
			if e := s.entry(); e.Run == s.Run && e.Report != nil {
				report = *e.Report
				return
			}
		}
		s.needStaging()
		parts, all := s.figuresOf(shards)
		if len(parts) != shards || all != shards {
			s.fail(fmt.Errorf("the run has %d shards, but %d are staged", shards, all))
		}
		var figures Figures
		for _, part := range parts {
			figures.Add(part)
		}
		figures.Trim()
		if s.alone == nil {
			s.try(func() { s.evict(everyShard) })
			s.hide(s.staged())
			s.hide(s.shards())
		}
		report = s.seal(figures)
	})
	return report, err
}

// figuresOf returns the figures of the first shards, and how many are in.
func (s *session) figuresOf(shards int) (parts []Figures, all int) {
	if s.alone != nil {
		return s.alone.figures, len(s.alone.figures)
	}
	parts = list(s, pgx.RowTo[Figures], "SELECT figures FROM "+s.shards().String()+" WHERE shard BETWEEN 0 AND $1 ORDER BY shard", shards-1)
	return parts, ask[int](s, "SELECT count(*) FROM "+s.shards().String()+" WHERE shard >= 0")
}

// seal does its work again only if other rows were published since.
func (s *session) seal(figures Figures) Report {
	against := s.entry().Version
	if old := s.sealed(); old != nil && old.Against == against {
		return old.Report
	}
	s.indexLike(s.staged(), s.model())
	report := Report{Figures: figures}
	if s.Guard != nil {
		report.Before = s.baseline()
		report.Held = s.Guard.Check(report.Before, figures)
		// A first run is never held, and has nothing to be compared with.
		if s.drop(s.pending()); s.isOurs() {
			if report.Changes = s.compare(); !s.temporary {
				report.Table = s.pending().String()
			}
		}
	}
	if s.alone != nil {
		s.alone.seal = &seal{report, against}
	} else {
		s.exec("INSERT INTO "+s.shards().String()+" VALUES (-1, $1) ON CONFLICT (shard) DO UPDATE SET figures = excluded.figures", seal{report, against})
	}
	return report
}

func (s *session) sealed() *seal {
	if s.alone != nil {
		return s.alone.seal
	}
	return ask[*seal](s, "SELECT figures FROM "+s.shards().String()+" WHERE shard = -1")
}
