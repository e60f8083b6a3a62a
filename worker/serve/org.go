package serve

import (
	"context"
	"encoding/json"

	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/org"
	"github.com/guiyi/guiyi/rule"
	"github.com/guiyi/guiyi/worker/serve/rpc"
)

type explainOrgRequest struct {
	Name    string `json:"name" doc:"The name, as it was written."`
	Context string `json:"context,omitempty" doc:"The text around it."`
	Prefix  string `json:"prefix,omitempty" doc:"Picks an org section, if the job has several."`
}

type orgExplanation struct {
	Candidates []*rpc.OrgCandidate `json:"candidates" nullable:"false" doc:"The registry rows that the name might mean, the best first."`
	Trace      []*rpc.RuleStep     `json:"trace" nullable:"false" doc:"Every rule, in order, also after the one that decided."`
	Result     json.RawMessage     `json:"result" doc:"The name's result columns, as /v1/link gives them."`
}

func (d *describedAPI) explainOrg(ctx context.Context, request *struct{ Body explainOrgRequest }) (*struct{ Body orgExplanation }, error) {
	w := borrowWorkspace()
	defer w.release()
	e, columns, refused := d.server.explainOrg(ctx, w, request.Body)
	if refused != nil {
		return nil, refused
	}
	return &struct{ Body orgExplanation }{orgExplanation{e.Candidates, e.Trace, newRowWriter(columns)(nil, nil, &w.results)}}, nil
}

// explainOrg traces a name, and leaves the row of these columns in the workspace's results.
func (s *Server) explainOrg(ctx context.Context, w *workspace, request explainOrgRequest) (*rpc.OrgExplanation, []linker.Column, *refusal) {
	w.input.Reset(2)
	w.input.AppendValues(request.Name, request.Context)
	if refused := checkUTF8(&w.input); refused != nil {
		return nil, nil, refused
	}
	e, refused := s.library.acquire(ctx)
	if refused != nil {
		return nil, nil, refused
	}
	defer e.release()
	section, refused := e.findSection(orgKind, request.Prefix)
	if refused != nil {
		return nil, nil, refused
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	found, err := section.ExplainOrg(ctx, 0, request.Name, request.Context)
	if err != nil {
		return nil, nil, s.refuseFailure(ctx, err)
	}
	w.results.Reset(len(section.columns))
	w.results.AppendValues(found.Cells...)
	index := section.config.Orgs[0].Index
	return &rpc.OrgExplanation{
		Candidates: orgCandidates(index, found.Item.Candidates),
		Trace:      each(found.Item.Trace, func(step rule.Step) *rpc.RuleStep { return ruleStep(index, step) }),
		Result_:    w.firstResult(section.columns),
	}, section.columns, nil
}

func ruleStep(index *org.Index, step rule.Step) *rpc.RuleStep {
	status, candidates := step.Status.String(), step.Proposed
	if step.Skipped {
		status = "skipped"
	} else if step.Status == rule.Get {
		candidates = []rule.Candidate{{Result: step.Result, Score: step.Score, Rule: step.Rule}}
	}
	return &rpc.RuleStep{Rule: step.Rule, Tier: step.Tier.String(), Status: status, Late: step.Late, Candidates: orgCandidates(index, candidates)}
}

func orgCandidates(index *org.Index, candidates []rule.Candidate) []*rpc.OrgCandidate {
	return each(candidates, func(c rule.Candidate) *rpc.OrgCandidate {
		return &rpc.OrgCandidate{ID: index.ID(c.Result), Name: index.Name(c.Result), Score: rounded(c.Score), Rule: c.Rule}
	})
}
