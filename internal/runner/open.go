package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
)

// Opened is a job's linker, for rows that come from elsewhere than its input.
// It owns its libraries, so that one version can be closed while another is in use.
type Opened struct {
	*linker.Linker
	// Input names the columns of the batches that Link takes.
	Input []string
	// Addresses holds the columns, index and options of each of the job's addresses.
	Addresses []linker.Address

	owner Runner
}

// Open loads the job's libraries for rows with these columns. If there are none,
// the columns are those that the job links. The job's input, output and key are
// not used. Open is safe for concurrent use.
func (r *Runner) Open(ctx context.Context, job *Job, input []string) (_ *Opened, err error) {
	if err := job.validate(); err != nil {
		return nil, UsageError{err}
	}
	if len(input) == 0 {
		input = job.LinkedColumns()
	}
	o := &Opened{Input: input, owner: *r}
	o.owner.libraries = nil
	if o.Linker, o.Addresses, err = o.owner.newLinker(ctx, job, job.Addresses, Table{}, input); err != nil {
		return nil, errors.Join(err, o.Close())
	}
	return o, nil
}

// Close releases the libraries. No Link may be running, or follow.
func (o *Opened) Close() error { return o.owner.Close() }

// LinkedColumns lists the input columns that hold the job's addresses, each once.
func (j *Job) LinkedColumns() []string {
	var columns []string
	for _, a := range j.Addresses {
		names := a.Columns
		if len(names) == 0 {
			names = []string{inputHeader[0]}
		}
		for _, name := range names {
			if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	return columns
}

// Version returns a short text that changes whenever one of the job's
// libraries, aliases, divisions or words does. It builds nothing. Take it
// before Open, so that a change between the two is noticed the next time.
func (j *Job) Version(ctx context.Context) (string, error) {
	var all []string
	for _, a := range j.Addresses {
		versions, err := a.versions(ctx)
		if err != nil {
			return "", err
		}
		all = append(all, versions...)
	}
	return digest(all), nil
}

// tables lists what the library is read from, whether given or not.
func (l Library) tables() []Table {
	return []Table{l.Places, l.Aliases, l.Divisions, {Location: l.Words}}
}

// versions returns the version of each of the library's tables.
func (l Library) versions(ctx context.Context) (versions []string, err error) {
	versions = make([]string, len(l.tables()))
	for i, t := range l.tables() {
		if versions[i], err = table.Version(ctx, table.Spec(t)); err != nil {
			return nil, err
		}
	}
	return versions, nil
}

func digest(parts []string) string {
	return fmt.Sprintf("%x", xxh3.HashString128(fmt.Sprintf("%q", parts)).Bytes())
}
