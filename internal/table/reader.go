package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/guiyi/guiyi/rows"
)

// source is the part of a Reader that differs between formats.
type source interface {
	columns() []Column
	// fill adds rows to an empty chunk, and none at the end of the table.
	fill(*chunk) error
	progress() (done, total int64)
	close() error
}

// chunk is a batch being filled, with the line number of each row.
type chunk struct {
	*rows.Batch
	lines []int
}

func (c *chunk) reset(width int) {
	c.Reset(width)
	c.lines = c.lines[:0]
}

func (c *chunk) endRow(line int) { c.lines = append(c.lines, line) }

func (c *chunk) full() bool { return len(c.lines) >= batchRows || len(c.Bytes()) >= batchBytes }

// reader adds to a source what all formats share: renaming, the filter,
// cancellation and the table's name in errors.
type reader struct {
	ctx     context.Context
	name    string
	source  source
	renamed []Column
	last    chunk
}

func openReader(ctx context.Context, spec Spec) (*reader, error) {
	open := openFiles
	if spec.IsPostgres() {
		open = openPostgres
	}
	src, err := open(ctx, spec)
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx, name: spec.describe("standard input"), source: src}
	r.renamed, err = rename(src.columns(), spec.Rename)
	if err == nil && spec.Where != "" && !spec.IsPostgres() {
		r.source, err = newFilter(ctx, src, r.renamed, spec.Where)
	}
	if err != nil {
		return nil, errors.Join(err, src.close())
	}
	return r, nil
}

func rename(columns []Column, mapping map[string]string) ([]Column, error) {
	if len(columns) > maxColumns {
		return nil, errTooManyColumns
	}
	names, renamed := ColumnNames(columns), slices.Clone(columns)
	for _, from := range slices.Sorted(maps.Keys(mapping)) {
		i, err := rows.FindColumn(names, from)
		if err != nil {
			return nil, fmt.Errorf("columns: %w", err)
		}
		renamed[i].Name = mapping[from]
	}
	for _, to := range mapping {
		if _, err := rows.FindColumn(ColumnNames(renamed), to); err != nil {
			return nil, fmt.Errorf("columns: %w", err)
		}
	}
	return renamed, nil
}

func (r *reader) Columns() []Column             { return slices.Clone(r.renamed) }
func (r *reader) Line(row int) int              { return r.last.lines[row] }
func (r *reader) Progress() (done, total int64) { return r.source.progress() }
func (r *reader) Close() error                  { return r.source.close() }

func (r *reader) Read(batch *rows.Batch) error {
	r.last.Batch = batch
	r.last.reset(len(r.renamed))
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if err := r.source.fill(&r.last); err != nil {
		r.last.reset(len(r.renamed))
		return fmt.Errorf("%s: %w", r.name, err)
	}
	if len(r.last.lines) == 0 {
		return io.EOF
	}
	return nil
}
