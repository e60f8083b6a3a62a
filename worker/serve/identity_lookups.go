package serve

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
)

// identityPath starts the routes of the store. All are POST, since proxies and
// browsers keep URLs, and what is looked up is a personal ID.
const identityPath = "/v1/identity/"

func (d *describedAPI) routeIdentity(mux *http.ServeMux) {
	if d.server.config.storeLocation() == "" {
		d.routeAbsent(mux, identityPath, "this server has no store: start it with --job, and a job whose identity section names one")
		return
	}
	routeLookup(d, mux, "find", "List the rows of the graphs that have all these nodes", view.find)
	routeLookup(d, mux, "group", "List each combination of values that occurs, with its graphs", view.group)
	routeLookup(d, mux, "show", "List all the rows of an identity", view.show)
	routeLookup(d, mux, "why", "Tell what joins two rows, or what keeps them apart", view.why)
	routeLookup(d, mux, "quarantined", "List the values that join nothing, since they would join too much", view.quarantined)
	routeLookup(d, mux, "suspects", "List the groups of identities that may be one person", view.suspects)
	d.routeDecisions(mux)
	d.routeDrawing(mux)
}

// view is the one version of the store that a request sees.
type view struct {
	*store.Snapshot
	drawer  *identity.Drawer
	maxRows int
}

// routeLookup adds an operation that reads the store. Every error of look is a
// fault in the request.
func routeLookup[Request, Answer any](d *describedAPI, mux *http.ServeMux, name, summary string, look func(view, *Request) (*Answer, error)) {
	routeOperation(d, mux, name, summary, func(ctx context.Context, request *Request) (*Answer, *refusal) {
		return lookUp(ctx, d.server, func(v view) (*Answer, error) { return look(v, request) })
	})
}

func lookUp[Answer any](ctx context.Context, s *Server, look func(view) (*Answer, error)) (*Answer, *refusal) {
	leave, refused := s.batches.enter(ctx, unknownSize) // a small question can take memory for every row
	if refused != nil {
		return nil, refused
	}
	defer leave()
	e, refused := s.library.acquire(ctx)
	if refused != nil {
		return nil, refused
	}
	defer e.release()
	answer, err := look(view{e.store, e.drawer, s.config.MaxRows})
	if err != nil {
		return nil, refuseQuestion(err)
	}
	return answer, nil
}

func routeOperation[Request, Answer any](d *describedAPI, mux *http.ServeMux, name, summary string, do func(context.Context, *Request) (*Answer, *refusal)) {
	operation := huma.Operation{OperationID: "identity-" + name, Method: http.MethodPost, Path: identityPath + name, Summary: summary, Tags: []string{"identity"}}
	huma.Register(d.api, operation, func(ctx context.Context, request *struct{ Body Request }) (*struct{ Body *Answer }, error) {
		answer, refused := do(ctx, &request.Body)
		if refused != nil {
			return nil, refused
		}
		return &struct{ Body *Answer }{answer}, nil
	})
	mux.Handle("POST "+operation.Path, d.server.call("identity_"+name, d.handleOperation))
}

func refuseQuestion(err error) *refusal {
	if errors.Is(err, identity.ErrNotFound) {
		return refusef(http.StatusNotFound, "%v", err)
	}
	if errors.Is(err, errStale) {
		return refusef(http.StatusConflict, "%v", err)
	}
	return refusef(http.StatusBadRequest, "%v", err)
}

func (v view) find(request *Search) (*rowPage, error) {
	found, err := v.Find(request.query())
	return v.rowPage(found, request.Page), err
}

func (v view) show(request *showRequest) (*rowPage, error) {
	members, err := v.Show(request.Reference)
	return v.rowPage(members, request.Page), err
}

func (v view) rowPage(all []uint32, p Page) *rowPage {
	from, to, where := v.cut(p, len(all))
	return &rowPage{each(all[from:to], func(row uint32) identity.Record { return v.Record(int(row)) }), where}
}

func (v view) group(request *groupRequest) (*groupPage, error) {
	query := request.query()
	query.KeepMissing = request.KeepMissing
	groups, err := v.Group(query)
	if err != nil {
		return nil, err
	}
	return v.groupPage(groups, request.Page, request.MemberPage), nil
}

func (v view) suspects(request *suspectsRequest) (*groupPage, error) {
	return v.groupPage(v.drawer.Suspects(), request.Page, request.MemberPage), nil
}

func (v view) groupPage(groups *identity.Groups, p Page, m MemberPage) *groupPage {
	room, limit := membersPerRow*v.maxRows, defaultMembers
	if m.MemberLimit != nil {
		limit = *m.MemberLimit
	}
	limit = min(limit, room)
	from, to, where := v.cut(p, groups.Len())
	answer := &groupPage{Nodes: groups.Nodes, Groups: make([]graphGroup, 0, to-from), Missing: groups.Missing, Folded: groups.Folded}
	for i := from; i < to; i++ {
		members := groups.Members(i)
		listed := members[min(m.MemberOffset, len(members)):]
		listed = listed[:min(limit, len(listed))]
		if room -= len(listed); room < 0 {
			break
		}
		values := groups.AppendValues(make([]string, 0, len(groups.Nodes)), i)
		answer.Groups = append(answer.Groups, graphGroup{values, len(members), each(listed, groups.Name)})
	}
	answer.Position = where.endingAt(from + len(answer.Groups))
	return answer
}

func (v view) why(request *whyRequest) (*chainPage, error) {
	chain, err := v.Why(request.A, request.B)
	from, to, where := v.cut(request.Page, len(chain.Steps))
	chain.Steps = append([]identity.Step{}, chain.Steps[from:to]...) // never null
	return &chainPage{chain, where}, err
}

func (v view) quarantined(p *Page) (*quarantinePage, error) {
	all := v.Quarantined()
	from, to, where := v.cut(*p, len(all))
	return &quarantinePage{append([]identity.Quarantine{}, all[from:to]...), where}, nil
}

// each never returns nil, which would be null in JSON.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
