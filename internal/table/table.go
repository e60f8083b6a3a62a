// Package table streams rows from and to files, folders, standard streams and
// Postgres. Every cell travels as text in a [rows.Batch]; a column's [Type]
// lets a typed output give it back its form. See docs/tables.md.
package table

import (
	"cmp"
	"context"
	"fmt"

	"github.com/guiyi/guiyi/internal/postgres"
	"github.com/guiyi/guiyi/rows"
)

const (
	maxRowBytes = 16 << 20
	maxColumns  = 16384 // as many as a spreadsheet has

	// A batch and what is made of it should stay in a core's cache.
	batchRows  = 256
	batchBytes = 1 << 20
)

var (
	errRowTooLong     = fmt.Errorf("the row is longer than the limit of %d MiB: check the format and the line ends", maxRowBytes>>20)
	errTooManyColumns = fmt.Errorf("there are more than the limit of %d columns", maxColumns)
)

// Spec is a table as the job file or the flags name it.
type Spec struct {
	Location string // a file, folder, glob, postgres:// URL, or "-"
	Format   string // by default, from the file's extension
	Encoding string // of text input; by default UTF-8
	Where    string // SQL for Postgres, an expr-lang expression for files

	Rename map[string]string // from the user's header to ours
	Names  []string          // the headers of a file that has none
	Expect []string          // any of these marks the header below a title

	EncodingFlag string // what messages call the flag for Encoding; by default --encoding

	// Version, if not nil, is where Open puts the [Version] of the very rows
	// that it reads from Postgres.
	Version *string
	// Steady makes reading fail with [ErrChanged] if one of the files changes meanwhile.
	Steady bool

	held      *heldTable // set by AtOneMoment
	unchecked bool       // set by ReadEvents, whose caller sets bad lines aside
}

func (s Spec) adviseEncoding(fault, encoding string) error {
	return fmt.Errorf("%s, add %s %s (in a job file, encoding: %[3]s)", fault, cmp.Or(s.EncodingFlag, "--encoding"), encoding)
}

// String returns the location without any password.
func (s Spec) String() string { return postgres.Redact(s.Location) }

// Column is a column's header and the type that it has in typed formats.
type Column struct {
	Name string
	Type Type
}

// Reader reads a table in order. Its errors name the table.
type Reader interface {
	Columns() []Column
	// Read resets and fills the batch. At the end it returns io.EOF and no rows.
	Read(*rows.Batch) error
	// Line returns the line or row number, in the user's file, of a row of the last batch.
	Line(row int) int
	// Progress returns work done and to do, in any unit. Total is 0 if unknown.
	Progress() (done, total int64)
	Close() error
}

// Writer writes a table that appears whole or not at all. Its errors name the table.
type Writer interface {
	Output
	// Encode appends to dst the rows of input and results side by side; either
	// may be nil. An empty result is NULL. Encode is safe for concurrent use.
	// A value that the format cannot hold fails the next Write or Commit.
	Encode(dst []byte, input, results *rows.Batch) []byte
}

// Output takes bytes that appear whole or not at all.
type Output interface {
	// Write does not keep the bytes. For a table they are what Encode made, in order.
	Write(encoded []byte) error
	// Finish ends the writing and meets what faults it can, so that little is left
	// for Commit to do. Calling it is optional.
	Finish() error
	Commit() error
	// Abort leaves any earlier output intact. After Commit it does nothing.
	Abort()
}

// CreateOptions says what an output may replace.
type CreateOptions struct {
	// Overwrite allows replacing a Postgres table, a Hive folder or a
	// workbook's other sheets that guiyi did not write.
	Overwrite bool
	// Inputs are never replaced, whatever path or URL spells them.
	Inputs []Spec
}

// Open opens a table for reading. Cancelling ctx fails any later Read.
func Open(ctx context.Context, spec Spec) (Reader, error) {
	r, err := openReader(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec.describe("standard input"), err)
	}
	return r, nil
}

// Create starts an output. Cancelling ctx fails any later Write or Commit.
func Create(ctx context.Context, spec Spec, columns []Column, options CreateOptions) (Writer, error) {
	w, err := createWriter(ctx, spec, columns, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec.describe("standard output"), err)
	}
	return w, nil
}

// CreateFile starts a file that is not a table, with a table's safety: it
// appears whole or not at all, and never in place of one of the inputs.
func CreateFile(ctx context.Context, path string, inputs []Spec) (Output, error) {
	w := &writer{ctx: ctx, name: path}
	err := refuseInputFile(path, inputs)
	if err == nil {
		w.sink, err = createOutput(ctx, path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}

// NamesTable reports whether path has the extension of a table or of gzip.
func NamesTable(path string) bool {
	l, _ := layoutOf(path, "")
	return l != layout{}
}

func (s Spec) isStandard() bool { return s.Location == "-" || s.Location == "" }

// IsStream reports whether what is written to the table is seen at once, and cannot be taken back.
func (s Spec) IsStream() bool { return s.isStandard() || !s.IsPostgres() && isStream(s.Location) }

// IsPostgres reports whether the table is in a database.
func (s Spec) IsPostgres() bool { return postgres.IsURL(s.Location) }

func (s Spec) describe(standard string) string {
	if s.isStandard() {
		return standard
	}
	return s.String()
}

// ColumnNames returns the name of each column.
func ColumnNames(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// TextColumns returns a column of text for each name.
func TextColumns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}
