package serve

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
	"github.com/guiyi/guiyi/worker/serve/rpc"
)

// The methods of the IDL's service.
const (
	methodLink       = "link"
	methodLinkTable  = "linkTable"
	methodExplain    = "explain"
	methodLinkOrgs   = "linkOrgs"
	methodExplainOrg = "explainOrg"
)

// label keeps a caller from making up labels of metrics.
func (e envelope) label() string {
	if e.kind == thrift.CALL && slices.Contains([]string{methodLink, methodLinkTable, methodExplain, methodLinkOrgs, methodExplainOrg}, e.method) {
		return e.method
	}
	return "unknown"
}

// answer is the message that a call gets back.
type answer struct {
	kind   thrift.TMessageType
	status int // as HTTP would put it
	write  func(context.Context, thrift.TProtocol) error
}

func success(write func(context.Context, thrift.TProtocol) error) answer {
	return answer{thrift.REPLY, http.StatusOK, write}
}

// refusedAnswer suits every method, since all of them throw the same field.
func refusedAnswer(why *refusal) answer {
	result := rpc.GuiyiLinkResult{Refused: &rpc.Refused{Fault: rpc.Fault(why.Status), Reason: why.Detail}}
	return answer{thrift.REPLY, why.Status, result.Write}
}

// dispatch carries out the call whose arguments are the workspace's request.
func (c *thriftConnection) dispatch(ctx context.Context, w *workspace, call envelope) answer {
	var a answer
	var refused *refusal
	switch call.label() {
	case methodLink:
		a, refused = c.link(ctx, w, call)
	case methodLinkTable:
		a, refused = c.linkTable(ctx, w, call)
	case methodExplain:
		a, refused = c.explain(ctx, w, call)
	case methodLinkOrgs:
		a, refused = c.linkOrgs(ctx, w, call)
	case methodExplainOrg:
		a, refused = c.explainOrg(ctx, w, call)
	default:
		why := thrift.NewTApplicationException(thrift.UNKNOWN_METHOD, "the methods are link, linkTable, explain, linkOrgs and explainOrg, and none is oneway")
		return answer{thrift.EXCEPTION, http.StatusNotFound, why.Write}
	}
	if refused != nil {
		return refusedAnswer(refused)
	}
	return a
}

// cellsPerRow sets how many cells a request may have, with --max-rows.
const cellsPerRow = 100

// rationedLists fails at the header of the list that takes a request past its
// items, before that list is allocated: an empty string is one byte in a frame,
// and sixteen in memory.
type rationedLists struct {
	thrift.TProtocol
	left int
}

func (p *rationedLists) ReadListBegin(ctx context.Context) (thrift.TType, int, error) {
	kind, size, err := p.TProtocol.ReadListBegin(ctx)
	if err != nil {
		return kind, 0, err
	}
	if p.left -= size; p.left < 0 {
		return kind, 0, errors.New("too many items")
	}
	return kind, size, nil
}

// readRequest reads the one argument of a call, and checks its token.
func readRequest[Request any, Pointer interface {
	*Request
	GetToken() string
}](ctx context.Context, c *thriftConnection, w *workspace, call envelope, arguments interface {
	thrift.TStruct
	GetRequest() Pointer
}) (Pointer, *refusal) {
	maxRows := c.server.config.MaxRows
	in := rationedLists{call.protocol(&w.request), (maxRows + 1) * (cellsPerRow + 1)} // with the column names, and the rows themselves
	err := arguments.Read(ctx, &in)
	switch request := arguments.GetRequest(); {
	case in.left < 0:
		return nil, refusef(http.StatusRequestEntityTooLarge, "a request may have %d rows of %d cells: send less, or raise the server's --max-rows", maxRows, cellsPerRow)
	case err != nil:
		return nil, refusef(http.StatusBadRequest, "the arguments do not fit guiyi.thrift: %v", err)
	case request == nil:
		return nil, refusef(http.StatusBadRequest, "the call has no request")
	case !c.server.token.Accepts(request.GetToken()):
		return nil, refusef(http.StatusUnauthorized, "the token is missing or wrong: set the request's token field")
	default:
		c.trusted = true
		return request, nil
	}
}

// admit returns the edition that is to link so many rows. The caller releases it.
func (s *Server) admit(ctx context.Context, rowCount int) (*edition, *refusal) {
	if rowCount > s.config.MaxRows {
		return nil, tooManyRows(s.config.MaxRows)
	}
	return s.library.acquire(ctx)
}

func (c *thriftConnection) link(ctx context.Context, w *workspace, call envelope) (answer, *refusal) {
	request, refused := readRequest(ctx, c, w, call, new(rpc.GuiyiLinkArgs))
	if refused != nil {
		return answer{}, refused
	}
	return c.linkTexts(ctx, w, call, addressKind, request.GetPrefix(), request.Addresses, nil)
}

func (c *thriftConnection) linkOrgs(ctx context.Context, w *workspace, call envelope) (answer, *refusal) {
	request, refused := readRequest(ctx, c, w, call, new(rpc.GuiyiLinkOrgsArgs))
	if refused != nil {
		return answer{}, refused
	}
	if len(request.Contexts) > 0 && len(request.Contexts) != len(request.Names) {
		return answer{}, refusef(http.StatusBadRequest, "there are %d names and %d contexts: give one for each name, or none", len(request.Names), len(request.Contexts))
	}
	return c.linkTexts(ctx, w, call, orgKind, request.GetPrefix(), request.Names, request.Contexts)
}

// linkTexts answers with a struct for each text.
func (c *thriftConnection) linkTexts(ctx context.Context, w *workspace, call envelope, kind sectionKind, prefix string, texts, contexts []string) (answer, *refusal) {
	e, refused := c.server.admit(ctx, len(texts))
	if refused != nil {
		return answer{}, refused
	}
	defer e.release()
	section, refused := e.findSection(kind, prefix)
	if refused == nil {
		refused = section.refuseBareTexts()
	}
	if refused != nil {
		return answer{}, refused
	}
	writer := &resultWriter{w, call.compact, section.columns, structFields[kind]}
	return success(writer.writeLinkResponse), c.server.linkTexts(ctx, section, w, texts, contexts)
}

func (c *thriftConnection) linkTable(ctx context.Context, w *workspace, call envelope) (answer, *refusal) {
	request, refused := readRequest(ctx, c, w, call, new(rpc.GuiyiLinkTableArgs))
	if refused != nil {
		return answer{}, refused
	}
	e, refused := c.server.admit(ctx, len(request.Rows))
	if refused != nil {
		return answer{}, refused
	}
	defer e.release()
	if refused := pickColumns(request, &e.Config, &w.input); refused != nil {
		return answer{}, refused
	}
	return success((&resultWriter{workspace: w, compact: call.compact, columns: e.columns}).writeTableResponse), c.server.link(ctx, e.Linker, &e.Config, w)
}

// pickColumns fills batch with the linker's input columns of the request's rows.
func pickColumns(request *rpc.TableRequest, config *linker.Config, batch *rows.Batch) *refusal {
	columns := config.Input
	positions := make([]int, len(columns))
	for i, name := range columns {
		var err error
		isGiven := func(given string) bool { return rows.SameName(given, name) }
		if config.Identity != nil && name == config.Identity.ExistingID && !slices.ContainsFunc(request.Columns, isGiven) {
			positions[i] = noColumn // new rows have no old ID
		} else if positions[i], err = rows.FindColumn(request.Columns, name); err != nil {
			return refusef(http.StatusBadRequest, "%v", err)
		}
	}
	batch.Reset(len(columns))
	for row, cells := range request.Rows {
		if len(cells) != len(request.Columns) {
			return refusef(http.StatusBadRequest, "rows[%d] has %d cells, but there are %d columns", row, len(cells), len(request.Columns))
		}
		for _, position := range positions {
			if position == noColumn {
				batch.AppendNull()
			} else {
				batch.Append(cells[position])
			}
		}
	}
	return nil
}

func (c *thriftConnection) explain(ctx context.Context, w *workspace, call envelope) (answer, *refusal) {
	request, refused := readRequest(ctx, c, w, call, new(rpc.GuiyiExplainArgs))
	if refused != nil {
		return answer{}, refused
	}
	explanation, _, refused := c.server.explain(ctx, w, request.GetPrefix(), request.Address)
	return success((&rpc.GuiyiExplainResult{Success: explanation}).Write), refused
}

func (c *thriftConnection) explainOrg(ctx context.Context, w *workspace, call envelope) (answer, *refusal) {
	request, refused := readRequest(ctx, c, w, call, new(rpc.GuiyiExplainOrgArgs))
	if refused != nil {
		return answer{}, refused
	}
	explanation, _, refused := c.server.explainOrg(ctx, w, explainOrgRequest{request.Name, request.GetContext(), request.GetPrefix()})
	return success((&rpc.GuiyiExplainOrgResult{Success: explanation}).Write), refused
}
