package serve

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/danielgtaylor/huma/v2"

	"github.com/guiyi/guiyi/internal/fleet"
)

const runsPath = "/v1/runs/"

// fleetLink connects at its first use, so that linking does not depend on the fleet's database.
type fleetLink struct{ opened atomic.Pointer[fleet.Fleet] }

func (l *fleetLink) open(ctx context.Context, url string) (*fleet.Fleet, error) {
	if l.opened.Load() == nil {
		f, err := fleet.Open(ctx, url)
		if err != nil {
			return nil, err
		}
		if !l.opened.CompareAndSwap(nil, f) {
			f.Close()
		}
	}
	return l.opened.Load(), nil
}

func (l *fleetLink) close() {
	if f := l.opened.Load(); f != nil {
		f.Close()
	}
}

type runRequest struct {
	ID int64 `json:"id" minimum:"1" doc:"The run's number."`
}

func (d *describedAPI) routeRuns(mux *http.ServeMux) {
	if d.server.config.DB == "" {
		d.routeAbsent(mux, runsPath, "this server has no fleet: start it with --db")
		return
	}
	routeFleet(d, mux, "list", "List the newest runs, and the live coordinators and workers", listRuns)
	routeFleet(d, mux, "trend", "List a job's recent runs that have a report, oldest first", listTrend)
	routeFleet(d, mux, "show", "Give a run's progress and its change report", showRun)
	for _, action := range []struct {
		name, summary string
		do            func(*fleet.Fleet, context.Context, int64) error
	}{
		{"cancel", "Stop a run, or discard a held or failed one", (*fleet.Fleet).Cancel},
		{"retry", "Queue a failed or cancelled run again", (*fleet.Fleet).Retry},
		{"publish", "Have a held run published", (*fleet.Fleet).Publish},
		{"rollback", "Have what a published run replaced restored", (*fleet.Fleet).Rollback},
	} {
		routeFleet(d, mux, action.name, action.summary, func(ctx context.Context, f *fleet.Fleet, r *runRequest) (*runDetail, error) {
			if d.server.config.ReadOnly {
				return nil, refusef(http.StatusForbidden, "the server was started with --read-only: use guiyi job %s", action.name)
			}
			if err := action.do(f, ctx, r.ID); err != nil {
				return nil, err
			}
			d.server.log.Printf("run %d: asked to %s", r.ID, action.name)
			return showRun(ctx, f, r)
		})
	}
}

func routeFleet[Request, Answer any](d *describedAPI, mux *http.ServeMux, name, summary string, do func(context.Context, *fleet.Fleet, *Request) (*Answer, error)) {
	s := d.server
	operation := huma.Operation{OperationID: "runs-" + name, Method: http.MethodPost, Path: runsPath + name, Summary: summary, Tags: []string{"runs"}}
	route(d, mux, operation, func(ctx context.Context, request *struct{ Body Request }) (*struct{ Body *Answer }, error) {
		leave, refused := s.batches.enter(ctx, unknownSize) // each takes a connection that the fleet may need
		if refused != nil {
			return nil, refused
		}
		defer leave()
		ctx, cancel := context.WithTimeout(ctx, s.config.patience())
		defer cancel()
		f, err := s.fleet.open(ctx, s.config.DB)
		if err != nil {
			return nil, refuseFleet(err)
		}
		answer, err := do(ctx, f, &request.Body)
		if err != nil {
			return nil, refuseFleet(err)
		}
		return &struct{ Body *Answer }{answer}, nil
	})
}

func refuseFleet(err error) *refusal {
	switch refused, isRefusal := errors.AsType[*refusal](err); {
	case isRefusal:
		return refused
	case errors.Is(err, fleet.ErrNotFound):
		return refusef(http.StatusNotFound, "%v", err)
	case errors.Is(err, fleet.ErrRefused):
		return refusef(http.StatusConflict, "%v", err)
	}
	return refusef(http.StatusServiceUnavailable, "the fleet's database: %v", err)
}

const (
	listedRuns  = 20
	plottedRuns = 120
)

type runsRequest struct {
	Job    string `json:"job,omitempty" doc:"Only this job's runs."`
	Before int64  `json:"before,omitempty" minimum:"0" doc:"Only runs with a lower number."`
}

type runList struct {
	Runs      []fleet.Brief   `json:"runs" nullable:"false" doc:"The newest first, 20 at most."`
	More      bool            `json:"more" doc:"There are older ones."`
	Jobs      []string        `json:"jobs" nullable:"false"`
	Processes []fleet.Process `json:"processes" nullable:"false"`
}

func listRuns(ctx context.Context, f *fleet.Fleet, r *runsRequest) (*runList, error) {
	runs, runsErr := f.Briefs(ctx, r.Job, r.Before, listedRuns+1)
	jobs, jobsErr := f.JobNames(ctx)
	processes, processesErr := f.Processes(ctx)
	return &runList{runs[:min(len(runs), listedRuns)], len(runs) > listedRuns, jobs, processes}, cmp.Or(runsErr, jobsErr, processesErr)
}

type trendRequest struct {
	Job string `json:"job" minLength:"1"`
}

type runTrend struct {
	Runs []fleet.Brief `json:"runs" nullable:"false" doc:"From among the job's last 120."`
}

func listTrend(ctx context.Context, f *fleet.Fleet, r *trendRequest) (*runTrend, error) {
	runs, err := f.Briefs(ctx, r.Job, 0, plottedRuns)
	slices.Reverse(runs)
	return &runTrend{slices.DeleteFunc(runs, func(run fleet.Brief) bool {
		return run.State != fleet.Published && run.State != fleet.Held && run.State != fleet.RolledBack
	})}, err
}
