package runner

import (
	"context"
	"io"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
)

// CreateStore makes the job's store, which must be at location, without running the job.
func (j *Job) CreateStore(ctx context.Context, location string, log io.Writer) error {
	if !j.merges() || j.Identity.store().absolute() != (Table{Location: location}).absolute() {
		return usagef("the job %s does not merge into that store: give --store as the job's identity.store has it", j.Name)
	}
	spec, err := j.identity()
	if err != nil {
		return UsageError{err}
	}
	return store.Create(ctx, location, log, identity.Job{Name: j.Name, Origin: j.origin, Config: spec.Config()})
}
