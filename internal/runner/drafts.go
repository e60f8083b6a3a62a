package runner

import (
	"errors"

	"github.com/guiyi/guiyi/internal/table"
)

// discardDrafts comes before a fleet writes a job's files. An attempt makes its files before it passes its
// fence, so one that froze after that finds nothing to rename when it wakes, and cannot replace a later run's.
func (j *Job) discardDrafts() error {
	err := table.DiscardDrafts(table.Spec(j.Output))
	if j.merges() {
		for _, report := range j.Identity.reports() {
			err = errors.Join(err, table.DiscardDrafts(table.Spec(report.Table)))
		}
	}
	return err
}
