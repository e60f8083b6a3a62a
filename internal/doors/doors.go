// Package doors sends rows through each way of using the guiyi binary, as a user
// would, for the test that all give one answer and for the benchmark that times them.
//
// Each door has a plain twin, which moves the same rows with the format's ordinary
// library and links nothing. No door reads or writes with guiyi's own code.
package doors

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/internal/meter"
)

// Null stands for NULL in a row.
const Null = "\x00"

// Table is rows of text. The first column of an input names the row, and is never blank.
type Table struct {
	Columns []string
	Rows    [][]string
}

// Head returns up to n rows from the start.
func (t Table) Head(n int) Table { return Table{t.Columns, t.Rows[:min(n, len(t.Rows))]} }

// add takes the header and then each row, and keeps copies.
func (t *Table) add(row []string) error {
	if t.Columns == nil {
		t.Columns = slices.Clone(row)
	} else {
		t.Rows = append(t.Rows, slices.Clone(row))
	}
	return nil
}

// Engine is a program that a door needs besides guiyi.
type Engine int

// The engines.
const (
	NoEngine Engine = iota
	Postgres
	JVM
)

// Door is one way in and out.
type Door struct {
	Name  string
	Needs Engine
	// Standing says that the server has its library open before any row comes.
	Standing bool
	// MaxRows is the most that an input can hold, or 0 for any number.
	MaxRows int

	features []Feature
	// flat doors have no NULL, and oneLine doors no control characters.
	flat, oneLine bool
	open          func(*visit) (Session, error)
}

var (
	rowByRow = []Feature{Addresses, Parsing, Organisations, LookUps}
	// Features lists all that there are.
	Features = []Feature{Addresses, Parsing, Organisations, Identities, LookUps}
)

// All lists the doors.
var All = []Door{
	{Name: "csv", features: Features, flat: true, open: openFiles("csv")},
	{Name: "tsv", features: Features, flat: true, open: openFiles("tsv")},
	{Name: "gzip", features: Features, flat: true, open: openFiles("csv.gz")},
	{Name: "jsonl", features: Features, open: openFiles("jsonl")},
	{Name: "xlsx", features: Features, flat: true, MaxRows: 1<<20 - 1, open: openFiles("xlsx")},
	{Name: "parquet", features: Features, open: openFiles("parquet")},
	{Name: "hive", features: Features, oneLine: true, open: openFiles("hive")},
	{Name: "postgres", features: Features, Needs: Postgres, open: openPostgres},
	{Name: "transform", features: rowByRow, oneLine: true, open: openTransform("lines")},
	{Name: "transform-escaped", features: rowByRow, open: openTransform("escaped", "--escape")},
	{Name: "udf", features: []Feature{Addresses, Organisations}, Needs: JVM, open: openUDF},
	{Name: "thrift", features: rowByRow, flat: true, Standing: true, open: openService("thrift")},
	{Name: "thrift-table", features: rowByRow, flat: true, Standing: true, open: openService("thrift-table")},
	{Name: "http", features: rowByRow, Standing: true, open: openService("http")},
	{Name: "fleet", features: Features, Needs: Postgres, open: openFleet},
	{Name: "stream", features: rowByRow, open: openStream},
}

// Offers reports whether the door has a feature.
func (d Door) Offers(f Feature) bool { return slices.Contains(d.features, f) }

// Carried returns what becomes of a cell that the door cannot hold, and any other as it is.
func (d Door) Carried(cell string) string {
	switch {
	case cell == Null && d.flat:
		return ""
	case cell != Null && d.oneLine:
		return strings.Map(func(r rune) rune { return max(r, ' ') }, cell)
	}
	return cell
}

// Site is where doors are opened. Only one of its sessions may be used at a time.
type Site struct {
	// Guiyi is the binary, and Dir a folder for the sessions' files.
	Guiyi, Dir string
	// Launcher measures commands. Plain is a program, and its first arguments,
	// that hands the rest to [Plain]. Only benchmarks need these two.
	Launcher meter.Launcher
	Plain    []string
	// NewDatabase returns the URL of an empty database on this machine, for the doors that need [Postgres].
	NewDatabase func() (string, error)
	// JDK is the folder of java and javac, HiveJars that of Hive's and Hadoop's
	// jars, and Root the checkout, for the doors that need the [JVM].
	JDK, HiveJars, Root string

	hasJar bool
}

// Session is a door that is open for one job.
type Session interface {
	// Load puts rows where the door takes them from, in place of any earlier ones.
	// Every cell must be one that the door has [Door.Carried].
	Load(Table) error
	// Link sends the rows through guiyi. The cost is that of guiyi's processes,
	// with the CPU time of Postgres or the JVM, and without the caller's.
	Link() (meter.Cost, error)
	// Output returns what the last Link or Copy gave, for an input of up to 10,000 rows: the results,
	// and any input columns that the door sends back, in no particular order of columns.
	Output() (Table, error)
	// Copy sends the rows through the plain twin, which adds rows of results to them, in turn.
	Copy(results Table) (meter.Cost, error)
	Close() error
}

// Open starts any servers that the door has. They end with the context, if not before.
func (d Door) Open(ctx context.Context, site *Site, job Job) (Session, error) {
	dir, err := os.MkdirTemp(site.Dir, d.Name)
	if err != nil {
		return nil, err
	}
	v := &visit{Site: site, ctx: ctx, job: job, dir: dir}
	session, err := d.open(v)
	if err != nil {
		return nil, errors.Join(err, v.Close())
	}
	return session, nil
}
