package runner

import (
	"context"
	"testing"
)

func TestAttemptFrozenPastItsFenceLeavesALaterFileAlone(t *testing.T) {
	for _, step := range []string{"publish", "roll back"} {
		s := newSite(t)
		job := s.job("out.csv", linking)
		first := s.publish(job)
		s.sql("DELETE FROM orders WHERE id = 8")
		frozen := s.stage(job)
		if step == "roll back" {
			s.finish(frozen)
		}
		var later string
		frozen.Fence = func(context.Context) error {
			s.sql("DELETE FROM orders WHERE id = 9")
			s.publish(job)
			later = s.content("out.csv")
			return nil
		}
		var err error
		if step == "publish" {
			_, err = s.runner.Finish(t.Context(), frozen)
		} else {
			err = s.runner.Rollback(t.Context(), frozen.Staged, &first)
		}
		if err == nil {
			t.Errorf("the attempt to %s went on", step)
		}
		same(t, "the file after a late attempt to "+step, s.content("out.csv"), later)
	}
}
