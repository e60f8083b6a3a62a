package serve

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/guiyi/guiyi/internal/latest"
	"github.com/guiyi/guiyi/internal/runner"
)

const latestPath = "/v1/latest"

type latestRequest struct {
	Owner  string   `json:"owner" minLength:"1" doc:"The value of the job's stream.latest.by, such as a user's name."`
	Where  string   `json:"where,omitempty" doc:"A condition on a record's fields, which must hold as well as the job's."`
	Allow  []string `json:"allow,omitempty" doc:"Only these items, if the job allows them too. An empty list allows none."`
	Deny   []string `json:"deny,omitempty" doc:"Not these items, nor those that the job denies."`
	Offset int      `json:"offset,omitempty" minimum:"0" doc:"How many records to skip."`
	Limit  int      `json:"limit,omitempty" minimum:"1" default:"100" doc:"The most records in the answer, up to the server's --max-rows."`
}

type latestPage struct {
	Records    []latest.Listed `json:"records" nullable:"false" doc:"The newest first."`
	Total      int             `json:"total" doc:"The records on all pages."`
	NextOffset int             `json:"next_offset,omitempty" doc:"Where the next page starts. The last has none."`
}

// openLatest returns nil if the job keeps no latest records. It does not connect, so that linking does not depend on their store.
func openLatest(job *runner.Job) (*latest.Store, error) {
	if job.Stream == nil || job.Stream.Latest == nil {
		return nil, nil
	}
	store, err := latest.New(job.Stream.Latest, job.Name, job.Stream.Key)
	if err != nil {
		return nil, runner.UsageError{Err: err}
	}
	if err := store.LoadLists(context.Background()); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return store, nil
}

// followLists reads the allow and deny lists again after each pause, and when asked to, until ctx ends.
func (s *Server) followLists(ctx context.Context) {
	complaint := ""
	for pause := s.config.Watch; ; {
		var due <-chan time.Time
		if s.config.Watch > 0 {
			due = time.After(pause)
		}
		select {
		case <-ctx.Done():
			return
		case <-s.listReloads:
		case <-due:
		}
		start := time.Now()
		switch err := s.latest.LoadLists(ctx); {
		case err == nil:
			complaint = ""
		case ctx.Err() == nil && err.Error() != complaint:
			complaint = err.Error()
			s.log.Printf("keeping the allow and deny lists in use, since the new ones cannot be loaded: %v", err)
		}
		pause = max(s.config.Watch, min(restFactor*time.Since(start), longestRest))
	}
}

func (d *describedAPI) routeLatest(mux *http.ServeMux) {
	if d.server.latest == nil {
		d.routeAbsent(mux, latestPath, "this server has no latest records: give it a --job with stream.latest")
		return
	}
	route(d, mux, huma.Operation{
		OperationID: "latest", Method: http.MethodPost, Path: latestPath, Tags: []string{"stream"},
		Summary: "List the latest records of one " + d.server.latest.By() + ", newest first",
	}, d.server.listLatest)
}

func (s *Server) listLatest(ctx context.Context, request *struct{ Body latestRequest }) (*struct{ Body latestPage }, error) {
	r := &request.Body
	where, err := latest.ParseCondition(r.Where)
	if err != nil {
		return nil, refusef(http.StatusUnprocessableEntity, "%v", err)
	}
	leave, refused := s.batches.enter(ctx, unknownSize) // an owner may have any number of records
	if refused != nil {
		return nil, refused
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, s.config.patience())
	defer cancel()
	records, err := s.latest.List(ctx, latest.Query{Owner: r.Owner, Where: where, Allow: r.Allow, Deny: r.Deny})
	switch misfit, isMisfit := errors.AsType[latest.MisfitError](err); {
	case isMisfit && where != nil && misfit.Condition == where:
		return nil, refusef(http.StatusUnprocessableEntity, "%v", err)
	case isMisfit:
		return nil, refusef(http.StatusInternalServerError, "the job's stream.latest.%v", err)
	case err != nil:
		return nil, refusef(http.StatusServiceUnavailable, "%v", err)
	}
	first := min(r.Offset, len(records))
	end := min(first+min(r.Limit, s.config.MaxRows), len(records))
	page := latestPage{Records: records[first:end], Total: len(records)}
	if end < len(records) {
		page.NextOffset = end
	}
	return &struct{ Body latestPage }{page}, nil
}
