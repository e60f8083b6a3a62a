package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/worker/serve/rpc"
)

// specPaths are where huma serves the description of the API.
var specPaths = []string{"/openapi.json", "/openapi.yaml", "/openapi-3.0.json", "/openapi-3.0.yaml"}

// describedAPI is the OpenAPI description, and the operations that huma runs.
// Linking is only described here: reflection on each row would cost more than linking it.
type describedAPI struct {
	server *Server
	mux    *http.ServeMux
	api    huma.API

	describing sync.Mutex // huma fills its cache of the description without a lock
}

type explainRequest struct {
	Address string `json:"address" doc:"The address, as it was typed."`
	Prefix  string `json:"prefix,omitempty" doc:"Picks an address section, if the job has several."`
}

type explanation struct {
	Normalised string           `json:"normalised" doc:"The text after folding."`
	Parts      []*rpc.Part      `json:"parts" nullable:"false" doc:"The pieces of the text, in order. Notes and noise have an empty level."`
	Candidates []*rpc.Candidate `json:"candidates" nullable:"false" doc:"The best few places, the winner first."`
	Verdict    string           `json:"verdict" doc:"Why the winner won, or why nothing did."`
	Result     json.RawMessage  `json:"result" doc:"The address's result columns, as /v1/link gives them."`
}

// schemaName starts the name of an internal package's type with the package's, since huma panics if two are the same.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if folder, pkg := path.Split(t.PkgPath()); strings.HasSuffix(folder, "/internal/") {
		return strings.ToUpper(pkg[:1]) + pkg[1:] + name
	}
	return name
}

func (s *Server) describeAPI() *describedAPI {
	config := huma.DefaultConfig("guiyi", "1")
	config.Info.Description = "Links hand-typed Chinese addresses to a standard library and organisations to a registry, and looks identities up."
	// The page of docs would load scripts from another site, and the hook would add $schema to answers.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	if s.token.Required {
		config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
		config.Security = []map[string][]string{{"token": {}}}
	}
	d := &describedAPI{server: s, mux: http.NewServeMux()}
	d.api = humago.New(d.mux, config)
	huma.Register(d.api, huma.Operation{
		OperationID: "explain", Method: http.MethodPost, Path: "/v1/explain",
		Summary: "Tell how one address is read and linked",
	}, d.explain)
	huma.Register(d.api, huma.Operation{
		OperationID: "explain-org", Method: http.MethodPost, Path: "/v1/explain-org",
		Summary: "Tell what each rule makes of one organisation's name",
	}, d.explainOrg)
	return d
}

func (d *describedAPI) explain(ctx context.Context, request *struct{ Body explainRequest }) (*struct{ Body explanation }, error) {
	w := borrowWorkspace()
	defer w.release()
	e, columns, refused := d.server.explain(ctx, w, request.Body.Prefix, request.Body.Address)
	if refused != nil {
		return nil, refused
	}
	result := newRowWriter(columns)(nil, nil, &w.results)
	return &struct{ Body explanation }{explanation{e.Normalised, e.Parts, e.Candidates, e.Verdict, result}}, nil
}

// statusRecorder notes the status that huma answers with.
type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	if status == http.StatusServiceUnavailable {
		r.Header().Set("Retry-After", "1")
	}
	r.ResponseWriter.WriteHeader(status)
}

// handleOperation hands a request to huma.
func (d *describedAPI) handleOperation(w http.ResponseWriter, r *http.Request) int {
	// huma would turn each byte of GBK into U+FFFD, and answer for that.
	var body bytes.Buffer
	refused := readBody(r, smallRequest, &body)
	switch {
	case body.Len() > smallRequest:
		refused = refusef(http.StatusRequestEntityTooLarge, "a request to %s may have %d bytes", path.Base(r.URL.Path), smallRequest)
	case refused == nil && !table.ValidUTF8(body.Bytes()):
		refused = refusef(http.StatusBadRequest, "the body is not UTF-8: convert it, if it is GBK")
	}
	if refused != nil {
		return d.server.refuse(w, r, refused)
	}
	// As for /v1/link, the body is JSON whatever `curl -d` calls it.
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(&body)
	r.Header.Set("Content-Type", "application/json")
	recorder := &statusRecorder{w, http.StatusOK}
	d.mux.ServeHTTP(recorder, r)
	return recorder.status
}

// handleSpec waits for the library, since the columns of a row come from its linker.
func (d *describedAPI) handleSpec(w http.ResponseWriter, r *http.Request) {
	var e *edition
	if !d.server.config.onlyLists() {
		var refused *refusal
		if e, refused = d.server.library.acquire(r.Context()); refused != nil {
			d.server.refuse(w, r, refused)
			return
		}
		e.release() // the names of its columns outlive it
	}
	d.describing.Lock()
	defer d.describing.Unlock()
	if spec := d.api.OpenAPI(); e != nil && spec.Paths["/v1/link"] == nil {
		d.describeLink(spec, e)
	}
	d.mux.ServeHTTP(w, r)
}

func (d *describedAPI) describeLink(spec *huma.OpenAPI, e *edition) {
	input := &huma.Schema{
		Type: huma.TypeObject, Properties: map[string]*huma.Schema{},
		Description: "A column that is left out is NULL. Other keys are ignored, but a row may not have only those.",
	}
	for _, name := range e.Input {
		input.Properties[name] = &huma.Schema{Type: huma.TypeString, Nullable: true}
	}
	result := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}, Description: "A column with no value is null."}
	for _, column := range e.columns {
		property := &huma.Schema{Type: huma.TypeString, Nullable: true}
		if column.Whole {
			property.Type = huma.TypeInteger
		} else if column.Numeric {
			property.Type = huma.TypeNumber
		}
		result.Properties[column.Name], result.Required = property, append(result.Required, column.Name)
	}
	schemas := spec.Components.Schemas.Map()
	named := func(name string, schema *huma.Schema) *huma.Schema {
		schemas[name] = schema
		return &huma.Schema{Ref: "#/components/schemas/" + name}
	}
	batch := func(name string, row *huma.Schema) map[string]*huma.MediaType {
		list := &huma.Schema{Type: huma.TypeArray, Items: row, MaxItems: &d.server.config.MaxRows}
		body := &huma.Schema{Type: huma.TypeObject, Required: []string{"rows"}, Properties: map[string]*huma.Schema{"rows": list}}
		return map[string]*huma.MediaType{"application/json": {Schema: named(name, body)}}
	}
	answered, answer := "One row for each row sent, in the same order.", batch("LinkResponse", named("ResultRow", result))
	if e.Extracts() {
		answered = "One row for each mention, and at least one for each row sent, in the same order."
		schemas["LinkResponse"].Properties["rows"].MaxItems = nil
	}
	spec.AddOperation(&huma.Operation{
		OperationID: "link", Method: http.MethodPost, Path: "/v1/link", Summary: "Add the result columns to a batch of rows",
		Description: fmt.Sprintf("The body may have %d bytes.", d.server.config.MaxBytes),
		RequestBody: &huma.RequestBody{Required: true, Content: batch("LinkRequest", named("InputRow", input))},
		Responses: map[string]*huma.Response{
			"200":     {Description: answered, Content: answer},
			"default": spec.Paths["/v1/explain"].Post.Responses["default"],
		},
	})
}
