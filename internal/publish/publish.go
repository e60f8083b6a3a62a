// Package publish replaces the rows of a Postgres table so that readers see all
// of the old rows or all of the new. See docs/publishing.md.
//
// [Stage] makes a private table, any number of processes [Staging.Load] shards
// into it, [Staging.Seal] indexes it and compares it with the published rows,
// and [Staging.Publish] puts it in their place. Every step may be repeated.
// Transactions must be READ COMMITTED.
package publish

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/address"
)

// ownMark, in a table's comment, says that it may be replaced. Users' tables
// carry it, so it can never change.
const ownMark = "Written by guiyi."

var (
	// ErrGone means that a run's staging was published, discarded or has expired.
	ErrGone = errors.New("the run's rows are no longer staged")
	// ErrNoPrevious means that there is nothing to roll back to.
	ErrNoPrevious = errors.New("no earlier rows are kept: only the last published run can be rolled back, once, and only if it replaced something")
)

// DB is a connection, a pool or a transaction on the output's database.
type DB interface {
	Begin(context.Context) (pgx.Tx, error)
}

// Column is a column of the output.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"` // as format_type spells it
}

// Link names the columns of one thing that a job links. Only Name and ID are required.
type Link struct {
	Name        string   `json:"name"` // unique in the job, and the same from run to run
	LibraryRows int64    `json:"library_rows"`
	Text        []string `json:"text"` // the input columns that decide the result
	ID          string   `json:"id"`
	Label       string   `json:"label"`
	Status      string   `json:"status"`
	Level       string   `json:"level"`
	Rest        string   `json:"rest"`   // the text that was not linked
	Region      []string `json:"region"` // where Rest is: a column for each level, from the province down
}

// AddressLink returns the Link of an address that is read from these input columns.
func AddressLink(prefix string, text []string, libraryRows int64) Link {
	var region []string
	for level := address.Province; level <= address.Room; level++ {
		region = append(region, prefix+"std_"+level.String())
	}
	return Link{
		Name: prefix + "address", LibraryRows: libraryRows, Text: text,
		ID: prefix + "std_id", Label: prefix + "std_address", Status: prefix + "link_status", Level: prefix + "link_level", Rest: prefix + "address_rest",
		Region: region,
	}
}

// OrgLink returns the Link of an organisation whose result these columns decide.
func OrgLink(prefix string, text []string, registryRows int64) Link {
	return Link{Name: prefix + "org", LibraryRows: registryRows, Text: text, ID: prefix + "org_id", Label: prefix + "org_name", Status: prefix + "org_status"}
}

// Partition is the rows that have one value in one column. The zero Partition is the whole table.
type Partition struct {
	Column string `json:"column"` // added to the output if it has none of this name
	Value  string `json:"value"`
}

// Plan is what a job asks of its output. Names of columns are exact.
type Plan struct {
	// Run names a run of the fleet, and is never used twice. Such a run is loaded in
	// shards and can be rolled back. Without it, all steps share one transaction.
	Run       string    `json:"run"`
	Key       string    `json:"key"`
	Links     []Link    `json:"links"`
	Partition Partition `json:"partition"`
	// Guard, if not nil, has the run checked against the last, and its figures kept for the next.
	Guard *Guard `json:"guard"`
}

// Staging is a run's rows on their way to a table. As JSON it can be stored, and sent to workers.
type Staging struct {
	Plan
	Schema    string   `json:"schema"`
	Table     string   `json:"table"`
	Columns   []Column `json:"columns"`
	Overwrite bool     `json:"overwrite"`

	temporary bool      // no table may be made in Schema
	alone     *progress // nil for a run of the fleet
}

// progress stands in for the table of shards while all steps share one
// transaction. Making a table costs a small run more than its rows do.
type progress struct {
	figures []Figures // of each shard
	seal    *seal
}

// Report is what a run would change, or has changed.
type Report struct {
	Figures Figures   `json:"figures"`
	Before  *Figures  `json:"before,omitempty"`  // what the guard compared with
	Held    []string  `json:"held,omitempty"`    // the guard's reasons not to publish
	Changes []Changes `json:"changes,omitempty"` // of each link that had earlier rows
	Table   string    `json:"table,omitempty"`   // lists the changed rows; quoted for SQL
}

// Changes counts the rows of one link whose ID differs from the published one.
type Changes struct {
	Link           string `json:"link"`
	NewlyLinked    int64  `json:"newly_linked"`
	Moved          int64  `json:"moved"`
	NoLongerLinked int64  `json:"no_longer_linked"`
}
