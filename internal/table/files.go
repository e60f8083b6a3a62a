package table

import (
	"context"
	"fmt"
	"slices"

	"github.com/guiyi/guiyi/rows"
)

// filesSource reads the files of a folder or glob as one table.
type filesSource struct {
	opener
	parts       []part // the first is open
	current     source
	all         []Column
	own         int   // the columns past these are partitions
	order       []int // where the current file has each of its own
	raw         chunk
	done, total int64
}

func openFiles(ctx context.Context, spec Spec) (source, error) {
	path, sheet, err := spec.filePath()
	if err != nil {
		return nil, err
	}
	s := &filesSource{opener: opener{ctx: ctx, spec: spec, sheet: sheet}, raw: chunk{Batch: new(rows.Batch)}}
	if spec.isStandard() {
		return s.open(part{path: "-"})
	}
	if s.parts, err = listParts(path); err != nil {
		return nil, err
	}
	if spec.Steady {
		return s.openSteady(path)
	}
	return s.openParts(path)
}

func (s *filesSource) openParts(path string) (_ source, err error) {
	if s.parts[0].path == path {
		return s.open(s.parts[0])
	}
	// Hive and Spark leave empty files for tasks that had no rows.
	if slices.ContainsFunc(s.parts, func(p part) bool { return !p.isEmpty() }) {
		s.parts = slices.DeleteFunc(s.parts, part.isEmpty)
	}
	for _, p := range s.parts {
		s.total += p.size
	}
	s.siblings = s.parts[1:]
	if s.current, err = s.open(s.parts[0]); err != nil {
		return nil, s.inPart(err)
	}
	s.all = slices.Clone(s.current.columns())
	s.own = len(s.all)
	for _, p := range s.parts {
		for _, folder := range p.partitions {
			if !slices.ContainsFunc(s.all, func(c Column) bool { return c.Name == folder.key }) {
				s.all = append(s.all, Column{Name: folder.key})
			}
		}
	}
	return s, s.align()
}

func (s *filesSource) inPart(err error) error { return fmt.Errorf("%s: %w", s.parts[0].path, err) }

// align finds the first file's columns in the current one.
func (s *filesSource) align() error {
	want, have := s.all[:s.own], s.current.columns()
	names := ColumnNames(have)
	s.order = s.order[:0]
	taken := make([]bool, len(have))
	for i, column := range want {
		at := i
		if i >= len(names) || names[i] != column.Name {
			at, _ = rows.FindColumn(names, column.Name)
		}
		if at < 0 || len(have) != len(want) || taken[at] {
			return fmt.Errorf("its columns are %.64q, but those of the files before it are %.64q", names, ColumnNames(want))
		}
		if !column.Type.holds(have[at].Type) {
			return fmt.Errorf("column %q has another type than in the files before it", column.Name)
		}
		s.order, taken[at] = append(s.order, at), true
	}
	return nil
}

func (s *filesSource) columns() []Column { return s.all }

func (s *filesSource) fill(c *chunk) error {
	for s.current != nil {
		if err := s.fillFromCurrent(c); err != nil {
			return s.inPart(err)
		}
		if len(c.lines) > 0 {
			break
		}
		if err := s.next(); err != nil {
			return s.inPart(err)
		}
	}
	return nil
}

func (s *filesSource) fillFromCurrent(c *chunk) error {
	if len(s.all) == s.own && slices.IsSorted(s.order) {
		return s.current.fill(c)
	}
	s.raw.reset(s.own)
	if err := s.current.fill(&s.raw); err != nil {
		return err
	}
	partitions := s.parts[0].partitions
	for row, line := range s.raw.lines {
		for _, column := range s.order {
			c.AppendCell(s.raw.Batch, row, column)
		}
		for _, column := range s.all[s.own:] {
			i := slices.IndexFunc(partitions, func(p partition) bool { return p.key == column.Name })
			if i < 0 || partitions[i].value == "__HIVE_DEFAULT_PARTITION__" {
				c.AppendNull()
			} else {
				c.Append(partitions[i].value)
			}
		}
		c.endRow(line)
	}
	return nil
}

func (s *filesSource) next() error {
	s.done += s.parts[0].size
	if err := s.close(); err != nil || len(s.parts) == 1 {
		return err
	}
	s.parts = s.parts[1:]
	current, err := s.open(s.parts[0])
	if err != nil {
		return err
	}
	s.current = current
	return s.align()
}

func (s *filesSource) progress() (done, total int64) {
	if s.current != nil {
		if done, total := s.current.progress(); total > 0 {
			return s.done + int64(float64(s.parts[0].size)*float64(done)/float64(total)), s.total
		}
	}
	return s.done, s.total
}

func (s *filesSource) close() error {
	current := s.current
	if s.current = nil; current == nil {
		return nil
	}
	return current.close()
}
