package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/internal/cell"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/rows"
)

// openTable opens a table in which any of these headers marks the header row.
func openTable(ctx context.Context, t Table, expect ...header) (table.Reader, *headerFinder, error) {
	spec := table.Spec(t)
	spec.Expect = slices.Concat(expect...)
	reader, err := table.Open(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	return reader, &headerFinder{names: table.ColumnNames(reader.Columns())}, nil
}

// openLibraryTable is openTable for the tables that --encoding does not reach.
func openLibraryTable(ctx context.Context, t Table, expect ...header) (table.Reader, *headerFinder, error) {
	t.EncodingFlag = "--library-encoding"
	return openTable(ctx, t, expect...)
}

// readPlaces returns a Builder that holds the rows of a library table, but for
// those that a spreadsheet has spoilt.
func (r *Runner) readPlaces(ctx context.Context, t Table) (_ *address.Builder, spoilt []address.Problem, _ error) {
	reader, headers, err := openLibraryTable(ctx, t, append([]header{idHeader, addressHeader}, levelHeaders[:]...)...)
	if err != nil {
		return nil, nil, err
	}
	defer reader.Close()

	headers.loosenWithout(idHeader)
	headers.loosenWithout(addressHeader)
	id, text := headers.required(idHeader), headers.optional(addressHeader)
	var levels [len(levelHeaders)]int
	for level, h := range levelHeaders {
		levels[level] = headers.optional(h)
	}
	if text == absent && slices.Max(levels[:]) == absent {
		headers.missing("address column, nor any of province to room")
	}
	aliases := headers.optional(aliasesHeader)
	if headers.err != nil {
		return nil, nil, usagef("%s: %w. Map its headers with --library-columns THEIRS=OURS, or with columns in a job file", t, headers.err)
	}

	extra, extraNames := headers.others()
	builder := address.NewBuilder(extraNames)
	place := address.Row{Extra: make([]string, len(extra))}
	err = r.eachRow(ctx, reader, "reading the library", func(row record) (err error) {
		if given := row.at(id); given == headers.names[id] || slices.Contains(idHeader, given) {
			return nil // a header again, as in files that were joined, or in a second language
		}
		place.Line, place.Address, place.Aliases = row.line, cell.Value(row.at(text)), cell.Value(row.at(aliases))
		for level, column := range levels {
			place.Fields[level] = cell.Part(row.at(column))
		}
		for i, column := range extra {
			place.Extra[i] = strings.TrimSpace(row.at(column)) // char(n) pads its values
		}
		if place.ID, err = cell.ID(row.at(id)); err == nil {
			err = checkNumbers(&place.Fields)
		}
		if err != nil {
			spoilt = append(spoilt, address.Problem{Kind: address.UnusableRow, Line: row.line, ID: strings.Clone(cell.Value(row.at(id))), Detail: "it was left out, since " + err.Error()})
		} else {
			builder.Add(&place)
		}
		return nil
	})
	return builder, spoilt, err
}

func checkNumbers(fields *address.Fields) error {
	for _, level := range [...]address.Level{address.RoadNo, address.Building, address.Unit, address.Room} {
		if cell.IsDate(fields[level]) {
			return fmt.Errorf("its %s %s is a number that a spreadsheet took for a date: export the column again, as text", level, fields[level])
		}
	}
	return nil
}

func (r *Runner) readAliases(ctx context.Context, t Table, builder *address.Builder) error {
	reader, headers, err := openLibraryTable(ctx, t, aliasNameHeader, idHeader)
	if err != nil {
		return err
	}
	defer reader.Close()
	headers.loose = true
	name, id := headers.required(aliasNameHeader), headers.required(idHeader)
	if headers.err != nil {
		return usagef("%s: %w", t, headers.err)
	}
	return r.eachRow(ctx, reader, "reading the aliases", func(row record) error {
		id, err := cell.ID(row.at(id))
		if name := cell.Value(row.at(name)); name != "" && err == nil {
			builder.AddAlias(address.Alias{Line: row.line, Name: name, ID: id})
		}
		return row.fault(t, err)
	})
}

func (r *Runner) readDivisions(ctx context.Context, t Table, builder *address.Builder) error {
	reader, headers, err := openLibraryTable(ctx, t, divisionCodeHeader, divisionNameHeader, divisionParentHeader)
	if err != nil {
		return err
	}
	defer reader.Close()
	headers.loose = true
	code, name := headers.required(divisionCodeHeader), headers.optional(divisionNameHeader)
	parent, aliases := headers.optional(divisionParentHeader), headers.optional(aliasesHeader)
	if name == absent && aliases == absent {
		headers.missing("name or aliases column")
	}
	if headers.err != nil {
		return usagef("%s: %w", t, headers.err)
	}
	return r.eachRow(ctx, reader, "reading the divisions", func(row record) error {
		code, codeErr := cell.ID(row.at(code))
		parent, parentErr := cell.ID(row.at(parent))
		if err := cmp.Or(codeErr, parentErr); err != nil {
			return row.fault(t, err)
		}
		return row.fault(t, builder.AddDivision(address.Division{Code: code, Name: cell.Value(row.at(name)), Parent: parent, Aliases: cell.Value(row.at(aliases))}))
	})
}

const maxWordsBytes = 1 << 20

func readWords(path string, builder *address.Builder) error {
	words, err := readSmallFile(path, maxWordsBytes)
	if err != nil {
		return err
	}
	if err := builder.AddWords(string(words)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// record is one row of a table, valid while it is visited.
type record struct {
	batch     *rows.Batch
	row, line int
}

// at returns a cell, which is empty if its column is absent.
func (r record) at(column int) string {
	if column == absent {
		return ""
	}
	return r.batch.Cell(r.row, column)
}

// fault adds the place to an error, if there is one.
func (r record) fault(t Table, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s, line %d: %w", t, r.line, err)
}

// numberedBatch keeps a batch's line numbers past the reader's next Read.
type numberedBatch struct {
	rows.Batch
	lines []int
}

// eachRow visits a table's rows in order, while another goroutine reads ahead.
func (r *Runner) eachRow(ctx context.Context, reader table.Reader, activity string, visit func(record) error) error {
	const batches = 3
	empty, full := make(chan *numberedBatch, batches), make(chan *numberedBatch, batches)
	for range batches {
		empty <- new(numberedBatch)
	}
	read, finish := withProgress(r, reader, activity)
	defer finish()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(full)
		for batch := range empty {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := read(&batch.Batch); err != nil {
				return unlessEnd(err)
			}
			batch.lines = batch.lines[:0]
			for row := range batch.Len() {
				batch.lines = append(batch.lines, reader.Line(row))
			}
			full <- batch
		}
		return nil
	})
	group.Go(func() error {
		defer close(empty)
		for batch := range full {
			for row, line := range batch.lines {
				if err := visit(record{&batch.Batch, row, line}); err != nil {
					return err
				}
			}
			empty <- batch
		}
		return nil
	})
	return group.Wait()
}
