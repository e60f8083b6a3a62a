package serve

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

// route adds an operation behind the token, and to the OpenAPI description.
func route[Input, Output any](d *describedAPI, mux *http.ServeMux, operation huma.Operation, handle func(context.Context, *Input) (*Output, error)) {
	huma.Register(d.api, operation, handle)
	mux.Handle(operation.Method+" "+operation.Path, d.server.call(operation.OperationID, d.handleOperation))
}

// routeAbsent answers for a feature that the server was not started with.
func (d *describedAPI) routeAbsent(mux *http.ServeMux, path, why string) {
	mux.Handle("POST "+path, d.server.call("unknown", func(w http.ResponseWriter, r *http.Request) int {
		return d.server.refuse(w, r, refusef(http.StatusNotFound, "%s", why))
	}))
}

// serviceInfo tells the console which of its pages have something to show.
type serviceInfo struct {
	Addresses    []sectionInfo `json:"addresses" nullable:"false" doc:"The job's address sections."`
	Orgs         []sectionInfo `json:"orgs" nullable:"false" doc:"The job's org sections."`
	Store        bool          `json:"store" doc:"Whether there is an identity store."`
	Latest       bool          `json:"latest" doc:"Whether the job keeps a stream's latest records."`
	Fleet        bool          `json:"fleet" doc:"Whether the server was given --db."`
	Review       bool          `json:"review" doc:"Whether an address section has a review."`
	ReadOnly     bool          `json:"read_only"`
	MaxFileBytes int64         `json:"max_file_bytes" doc:"The largest file that may be uploaded."`
}

type sectionInfo struct {
	Prefix string `json:"prefix"`
	Rows   int    `json:"rows" doc:"The rows of its library or registry."`
}

func (d *describedAPI) routeService(mux *http.ServeMux) {
	route(d, mux, huma.Operation{OperationID: "service", Method: http.MethodGet, Path: "/v1/service", Summary: "Tell what this server has"}, d.server.describe)
}

func (s *Server) describe(ctx context.Context, _ *struct{}) (*struct{ Body serviceInfo }, error) {
	info := serviceInfo{
		Addresses: []sectionInfo{}, Orgs: []sectionInfo{},
		Latest: s.latest != nil, Fleet: s.config.DB != "", ReadOnly: s.config.ReadOnly, MaxFileBytes: s.config.MaxFileBytes,
	}
	if s.config.onlyLists() {
		return &struct{ Body serviceInfo }{info}, nil
	}
	e, refused := s.library.acquire(ctx)
	if refused != nil {
		return nil, refused
	}
	defer e.release()
	info.Store = e.store != nil
	for i, a := range e.Addresses {
		info.Review = info.Review || s.config.Job.Addresses[i].Review != ""
		info.Addresses = append(info.Addresses, sectionInfo{a.Prefix, a.Index.Rows()})
	}
	for _, o := range e.Orgs {
		info.Orgs = append(info.Orgs, sectionInfo{o.Prefix, o.Index.Rows()})
	}
	return &struct{ Body serviceInfo }{info}, nil
}
