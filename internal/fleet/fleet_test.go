package fleet

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/internal/testengine"
)

func TestManyProcessesMigrateAtOnce(t *testing.T) {
	url := testengine.Postgres(t)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			f, err := Open(t.Context(), url)
			if err == nil {
				f.Close()
			}
			return err
		})
	}
	check(t, group.Wait())
}

func TestTablesStayInTheirSchemaAndRefuseAnOlderRelease(t *testing.T) {
	r := newRig(t)
	if n := r.exec("SELECT FROM pg_class WHERE relnamespace = 'public'::regnamespace"); n != 0 {
		t.Errorf("%d relations are in public", n)
	}
	r.exec("INSERT INTO versions (version_id, is_applied) VALUES (1000, true)")
	if _, err := Open(t.Context(), r.url); !errors.Is(err, errNewer) {
		t.Errorf("got %v, want errNewer", err)
	}
}

func TestFaultyURLsQuoteNoPassword(t *testing.T) {
	for _, url := range []string{"host=db password=hunter2", "postgres://me:hunter2#x@db/gov", "postgres://me:hunter2@db:port/gov"} {
		_, err := Open(t.Context(), url)
		if _, isUsage := errors.AsType[runner.UsageError](err); !isUsage || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestAJobWithAPasswordIsNotStored(t *testing.T) {
	r := newRig(t)
	_, err := r.Submit(t.Context(), define(strings.Replace(jobText, "in.csv", "postgres://me:hunter2@db/gov#t", 1)), false)
	if err == nil || strings.Contains(err.Error(), "hunter2") || r.exec("SELECT FROM jobs") > 0 {
		t.Errorf("got %v", err)
	}
}

func TestRunsOfAJobTakeTurns(t *testing.T) {
	r := newRig(t)
	first, second, third := r.submit(), r.submit(), r.submit()
	check(t, r.Cancel(t.Context(), second))
	r.join(Coordinator, coordinate(false))
	r.join(Worker, echo)
	before, after := r.expect(first, Published), r.expect(third, Published)
	if after.StartedAt.Before(*before.EndedAt) || after.RowsDone != 30 || after.ShardsDone != 3 {
		t.Errorf("got %+v after %+v", after, before)
	}
	for action, err := range map[string]error{
		"retrying a run that was overtaken": r.Retry(t.Context(), second),
		"rolling back an earlier run":       r.Rollback(t.Context(), first),
		"cancelling a published run":        r.Cancel(t.Context(), third),
		"publishing a run that is not held": r.Publish(t.Context(), third),
	} {
		if !errors.Is(err, ErrRefused) {
			t.Errorf("%s: %v", action, err)
		}
	}
	check(t, r.Rollback(t.Context(), third))
	r.expect(third, RolledBack)
	if found, err := r.Find(t.Context(), "orders", Published); err != nil || found.ID != first {
		t.Errorf("found run %d, %v", found.ID, err)
	}
	if n := r.exec("SELECT FROM river_job"); n != 0 {
		t.Errorf("%d tasks are left", n)
	}
}

func TestRetryRedoesOnlyTheFailedShard(t *testing.T) {
	r := newRig(t)
	var mended atomic.Bool
	r.join(Coordinator, coordinate(false))
	r.join(Worker, func(ctx context.Context, a *Attempt) error {
		if a.Shard == 1 && !mended.Load() {
			panic("bad \x00\xff byte")
		}
		return echo(ctx, a)
	})
	id := r.submit()
	if run := r.expect(id, Failed); !strings.Contains(run.Reason, "shard 1: a fault in guiyi: bad") || run.ShardsDone != 2 {
		t.Errorf("got %+v", run)
	}
	mended.Store(true)
	check(t, r.Retry(t.Context(), id))
	r.expect(id, Published)
	if n := r.exec("SELECT FROM shards WHERE attempts = 1"); n != 3 {
		t.Errorf("%d shards were read exactly once, want 3", n)
	}
}

func TestHeldRunsWaitUntilPublishedOrReplaced(t *testing.T) {
	r := newRig(t)
	r.join(Coordinator, coordinate(true))
	r.join(Worker, echo)
	first, second := r.submit(), r.submit()
	if run := r.expect(second, Held); run.Reason != "the input shrank" {
		t.Errorf("the reason is %q", run.Reason)
	}
	keep := Retention{Data: time.Hour, History: 2 * time.Hour}
	withData := func(want int64) {
		t.Helper()
		check(t, r.Sweep(t.Context(), keep))
		if n := r.exec("SELECT DISTINCT run FROM shards WHERE input IS NOT NULL"); n != want {
			t.Fatalf("%d runs have data, want %d", n, want)
		}
	}
	withData(2)
	check(t, r.Publish(t.Context(), second))
	r.expect(second, Published)
	withData(1)
	abandoned := r.expect(first, Cancelled)
	var discarded []string
	for range 2 {
		check(t, r.DiscardLeftovers(t.Context(), func(_ context.Context, l Leftover) error {
			discarded = append(discarded, l.Generation)
			return nil
		}))
	}
	if len(discarded) != 1 || discarded[0] != abandoned.Generation {
		t.Errorf("discarded %q", discarded)
	}

	r.exec("UPDATE runs SET ended_at = now() - interval '1 day'")
	withData(0)
	if runs, err := r.Runs(t.Context(), "", 10); err != nil || len(runs) != 1 || runs[0].ID != second {
		t.Errorf("got %+v, %v, want only the published run", runs, err)
	}
}

func TestACancelledFinishIsFencedOut(t *testing.T) {
	r := newRig(t)
	fence := make(chan error, 1)
	r.join(Worker, echo)
	r.join(Coordinator, func(ctx context.Context, a *Attempt) error {
		if a.Step != StepFinish {
			return coordinate(false)(ctx, a)
		}
		err := r.Cancel(t.Context(), a.Run.ID)
		<-ctx.Done()
		fence <- errors.Join(err, a.BeginPublishing(t.Context()))
		return ctx.Err()
	})
	id := r.submit()
	if err := <-fence; !errors.Is(err, errRevoked) {
		t.Errorf("the fence said %v", err)
	}
	r.expect(id, Cancelled)
}

func TestASlowStepKeepsItsLeaseAndIsHandedBackAtShutdown(t *testing.T) {
	r := newRig(t)
	outlasted := make(chan error)
	stop := r.join(Coordinator, func(ctx context.Context, a *Attempt) error {
		outlasted <- errors.Join(sleep(ctx, 2*a.member.Lease), a.NewGeneration(ctx))
		<-ctx.Done()
		return ctx.Err()
	})
	id := r.submit()
	check(t, <-outlasted)
	stop()
	if r.exec("SELECT FROM river_job WHERE state = 'available' AND attempt = 0") != 1 || r.exec("SELECT FROM processes") != 0 {
		t.Error("the task was not handed back")
	}
	r.join(Coordinator, coordinate(false))
	r.join(Worker, echo)
	r.expect(id, Published)
}

func TestDesertedStepsAreRescuedButNotForever(t *testing.T) {
	for desertions, want := range map[int]State{0: Published, maxDesertions - 1: Failed} {
		t.Run(string(want), func(t *testing.T) {
			r := newRig(t)
			id := r.submit()
			r.exec(`UPDATE river_job SET state = 'running', attempt = 1, attempted_by = '{dead}', attempted_at = now() - interval '1 minute',
				args = args || jsonb_build_object('desertions', $1::int)`, desertions)
			r.join(Coordinator, coordinate(false))
			r.join(Worker, echo)
			r.expect(id, want)
		})
	}
}

func TestArtifactsAreStoredOnceAndChecked(t *testing.T) {
	r := newRig(t)
	data := make([]byte, partBytes+1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	hash := runner.Hash(data)
	for range 2 {
		check(t, r.putArtifact(t.Context(), hash, data))
	}
	var copied bytes.Buffer
	if check(t, r.CopyArtifact(t.Context(), &copied, hash)); !bytes.Equal(copied.Bytes(), data) {
		t.Error("the copy differs")
	}
	r.exec("DELETE FROM artifact_parts WHERE number = 1")
	if r.CopyArtifact(t.Context(), io.Discard, hash) == nil {
		t.Error("a missing part went unnoticed")
	}
	r.exec("UPDATE artifacts SET used_at = now() - interval '2 days'")
	if check(t, r.Sweep(t.Context(), Retention{})); r.exec("SELECT FROM artifact_parts") > 0 {
		t.Error("an unused artifact was kept")
	}
}
