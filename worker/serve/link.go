package serve

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"sync"

	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
	"github.com/guiyi/guiyi/rule"
	"github.com/guiyi/guiyi/worker/serve/rpc"
)

// workspace is the memory of one request, kept for the next.
type workspace struct {
	request, response bytes.Buffer
	input, results    rows.Batch
	mentions          linker.Output
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace {
	w := workspaces.Get().(*workspace)
	w.request.Reset()
	w.response.Reset()
	return w
}

func (w *workspace) release() { workspaces.Put(w) }

// link fills the workspace's results from its input. They share no memory with
// the library, so a slow reader of the answer does not hold an edition open.
// Config has the linker's sections.
func (s *Server) link(ctx context.Context, l *linker.Linker, config *linker.Config, w *workspace) *refusal {
	if refused := checkUTF8(&w.input); refused != nil {
		return refused
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	tally, err := w.link(ctx, l)
	if err != nil {
		return s.refuseFailure(ctx, err)
	}
	s.metrics.countLinks(config, tally)
	if config.Identity != nil && s.config.storeLocation() != "" {
		s.metrics.countLookups(tally)
	}
	return nil
}

// link starts each mention's results with the row that it came from.
func (w *workspace) link(ctx context.Context, l *linker.Linker) (linker.Tally, error) {
	if !l.Extracts() {
		return l.LinkContext(ctx, &w.input, &w.results)
	}
	tally, err := l.Process(ctx, &w.input, &w.mentions)
	if err != nil {
		return tally, err
	}
	w.results.Reset(1 + w.mentions.Results.Width())
	for row, origin := range w.mentions.Origins {
		w.results.Append(strconv.Itoa(origin))
		w.results.AppendRow(&w.mentions.Results, row)
	}
	return tally, nil
}

func checkUTF8(input *rows.Batch) *refusal {
	if table.ValidUTF8(input.Bytes()) {
		return nil
	}
	row := 0
	for table.ValidUTF8(input.Line(row)) {
		row++
	}
	return refusef(http.StatusBadRequest, "rows[%d] is not UTF-8: convert it, if it is GBK", row)
}

// refuseFailure logs only a failed rule's name, since its reason may quote the request.
func (s *Server) refuseFailure(ctx context.Context, err error) *refusal {
	if failure, ok := errors.AsType[*rule.Error](err); ok && !errors.Is(ctx.Err(), context.Canceled) {
		s.metrics.ruleFailures.WithLabelValues(failure.Rule).Inc()
		s.log.Printf("rule %q failed a request", failure.Rule)
	}
	return refusef(http.StatusBadGateway, "%v", err)
}

// firstResult returns the columns of the first result that have a value.
func (w *workspace) firstResult(columns []linker.Column) map[string]string {
	values := map[string]string{}
	for i, column := range columns {
		if !w.results.IsNull(0, i) {
			values[column.Name] = w.results.Cell(0, i)
		}
	}
	return values
}

// linkTexts links texts as one of the job's sections. Contexts is empty, or has one for each name of an organisation.
func (s *Server) linkTexts(ctx context.Context, section *section, w *workspace, texts, contexts []string) *refusal {
	w.input.Reset(len(section.config.Input))
	for i, text := range texts {
		w.input.Append(text)
		absent := w.input.Width() - 1
		if len(contexts) > 0 {
			w.input.AppendValues(contexts[i])
			absent--
		}
		for range absent {
			w.input.AppendNull()
		}
	}
	return s.link(ctx, section.Linker, &section.config, w)
}

// explain tells how a text is linked, and leaves the row of these columns in
// the workspace's results.
func (s *Server) explain(ctx context.Context, w *workspace, prefix, text string) (*rpc.Explanation, []linker.Column, *refusal) {
	e, refused := s.library.acquire(ctx)
	if refused != nil {
		return nil, nil, refused
	}
	defer e.release()
	section, refused := e.findSection(addressKind, prefix)
	if refused == nil {
		refused = s.linkTexts(ctx, section, w, []string{text}, nil)
	}
	if refused != nil {
		return nil, nil, refused
	}
	explanation := section.explain(text)
	explanation.Result_ = w.firstResult(section.columns)
	return explanation, section.columns, nil
}

func (s *section) explain(text string) *rpc.Explanation {
	spec := s.config.Addresses[0]
	matcher, err := spec.Index.NewMatcher(spec.Options)
	if err != nil {
		panic(err) // the section's linker made one from the same index and options
	}
	found := matcher.Explain(text)
	explanation := &rpc.Explanation{Normalised: found.Normalised, Verdict: found.Verdict, Parts: []*rpc.Part{}, Candidates: []*rpc.Candidate{}}
	for _, part := range found.Parts {
		explanation.Parts = append(explanation.Parts, &rpc.Part{Text: part.Text, Level: part.Level.String()})
	}
	for _, c := range found.Candidates {
		candidate := &rpc.Candidate{ID: c.ID, Address: c.Address, Level: c.Level.String(), Points: rounded(c.Points), Score: rounded(c.Score), Reasons: []*rpc.Reason{}}
		for _, reason := range c.Reasons {
			candidate.Reasons = append(candidate.Reasons, &rpc.Reason{Text: reason.Text, Points: rounded(reason.Points)})
		}
		explanation.Candidates = append(explanation.Candidates, candidate)
	}
	return explanation
}

// rounded drops the digits that come only from widening a float32.
func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }
