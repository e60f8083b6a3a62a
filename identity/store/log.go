package store

import (
	"context"
	"time"

	"github.com/guiyi/guiyi/identity"
)

// jobAction is the Action of a job's run.
const jobAction = "run"

// Run is an entry of the log. It holds no identifier, so forgetting one never
// has to rewrite the log. Its tags are the stored names, in both kinds of store.
type Run struct {
	Number int       `json:"run"`
	Time   time.Time `json:"time"`
	// Action is "run" for a job, "create", "rollback", or else the decision, such as "link".
	Action string `json:"action"`
	Job    string `json:"job"`

	Rows    int `json:"rows"`
	Added   int `json:"added"`
	Updated int `json:"updated"`
	Removed int `json:"removed"`

	Identities int `json:"identities"`
	Created    int `json:"created"`
	Adopted    int `json:"adopted"`
	Merged     int `json:"merged"`
	Split      int `json:"split"`
	Ended      int `json:"ended"`

	Quarantined int `json:"quarantined"`
}

func newRun(action string, r identity.Report) Run {
	return Run{
		Time: time.Now().UTC().Truncate(time.Second), Action: action, Job: r.Job,
		Rows: r.Rows, Added: r.Added, Updated: r.Updated, Removed: r.Removed,
		Identities: r.Identities, Created: r.Created, Adopted: r.Adopted, Merged: r.Merged, Split: r.Split, Ended: r.Ended,
		Quarantined: len(r.Quarantined),
	}
}

// Change is an [identity.Change] as the log spells it.
type Change struct{ Kind, OneID, Other string }

var changeColumns = []string{"change", "one_id", "other_id"}

// Runs returns the log, oldest first.
func Runs(ctx context.Context, location string) ([]Run, error) {
	return at(location, func(b backend) ([]Run, error) { return b.runs(ctx) })
}

// Changes calls each for every identity that a run made, merged, split or ended.
func Changes(ctx context.Context, location string, run int, each func(Change) error) error {
	_, err := at(location, func(b backend) (struct{}, error) { return struct{}{}, b.changes(ctx, run, each) })
	return err
}
