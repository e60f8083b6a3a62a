package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/guiyi/guiyi/internal/access"
	"github.com/guiyi/guiyi/internal/console"
)

// routes returns every HTTP route, behind the checks of token and origin.
func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	described := s.describeAPI()
	mux.Handle("POST /v1/link", s.call("link", s.handleLink))
	mux.Handle("POST /v1/explain", s.call("explain", described.handleOperation))
	mux.Handle("POST /v1/explain-org", s.call("explain_org", described.handleOperation))
	described.routeIdentity(mux)
	described.routeRuns(mux)
	described.routeLatest(mux)
	described.routeService(mux)
	described.routeReview(mux)
	described.routeFiles(mux)
	console.Route(mux)
	mux.Handle("GET /metrics", s.call("metrics", succeeding(promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))))
	for _, path := range specPaths {
		mux.HandleFunc("GET "+path, described.handleSpec)
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.handleReady)
	return s.guardOrigin(mux)
}

// handler answers a request, and returns the status that it answered with.
type handler func(http.ResponseWriter, *http.Request) int

func succeeding(h http.Handler) handler {
	return func(w http.ResponseWriter, r *http.Request) int {
		h.ServeHTTP(w, r)
		return http.StatusOK
	}
}

// call puts a handler behind the token, and counts its requests.
func (s *Server) call(method string, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start, status := time.Now(), http.StatusInternalServerError // unless the handler returns
		defer func() { s.metrics.countRequest("http", method, status, start) }()
		if s.token.Accepts(access.Bearer(r)) {
			status = handle(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		status = s.refuse(w, r, refusef(http.StatusUnauthorized, "the token is missing or wrong: send the header Authorization: Bearer TOKEN"))
	}
}

func (s *Server) handleReady(w http.ResponseWriter, _ *http.Request) {
	switch {
	case s.draining.Load():
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
	case !s.library.isLoaded():
		http.Error(w, "loading the library", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}

func (s *Server) handleLink(w http.ResponseWriter, r *http.Request) int {
	if r.ContentLength > int64(s.config.MaxBytes) {
		return s.refuse(w, r, tooManyBytes(s.config.MaxBytes))
	}
	leave, refused := s.batches.enter(r.Context(), r.ContentLength)
	if refused != nil {
		return s.refuse(w, r, refused)
	}
	defer leave()
	space := borrowWorkspace()
	defer space.release()
	if refused = readBody(r, s.config.MaxBytes, &space.request); refused == nil {
		refused = s.linkJSON(r.Context(), space)
	}
	if refused != nil {
		return s.refuse(w, r, refused)
	}
	return send(w, http.StatusOK, "application/json", space.response.Bytes())
}

func readBody(r *http.Request, limit int, body *bytes.Buffer) *refusal {
	body.Grow(int(min(max(r.ContentLength, 0), int64(limit))) + bytes.MinRead)
	switch _, err := body.ReadFrom(io.LimitReader(r.Body, int64(limit)+1)); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refusef(http.StatusRequestTimeout, "the body did not arrive within the server's --timeout")
	case err != nil:
		return refusef(http.StatusBadRequest, "reading the body: %v", err)
	case body.Len() > limit:
		return tooManyBytes(limit)
	}
	return nil
}

func (s *Server) linkJSON(ctx context.Context, w *workspace) *refusal {
	e, refused := s.library.acquire(ctx)
	if refused != nil {
		return refused
	}
	defer e.release()
	if refused := readRows(w.request.Bytes(), e.Input, s.config.MaxRows, &w.input); refused != nil {
		return refused
	}
	if refused := s.link(ctx, e.Linker, &e.Config, w); refused != nil {
		return refused
	}
	w.response.Write(e.json.appendRows(w.response.AvailableBuffer(), &w.results))
	return nil
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) int {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if the caller has gone
	return status
}

// refuse answers at once, and then reads the body to its end: most clients
// write all of it before they read, and would see only a broken connection.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, why *refusal) int {
	body, _ := json.Marshal(why) // it holds only strings and a number
	if why.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Connection", "close")
	control := http.NewResponseController(w)
	canRead := control.EnableFullDuplex() == nil
	send(w, why.Status, "application/problem+json", append(body, '\n'))
	if canRead && control.Flush() == nil {
		_, _ = io.CopyN(io.Discard, r.Body, highestMaxBytes) // the connection closes either way
	}
	return why.Status
}
