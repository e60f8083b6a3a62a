package serve

import (
	"net/http"
	"slices"

	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// section links one of the job's addresses alone, from a single text, or one
// of its organisations, from a name and its context.
type section struct {
	*linker.Linker
	config  linker.Config
	prefix  string
	columns []linker.Column
	// others are further input columns that its rules read. They end config.Input.
	others []string
}

type sectionKind string

const (
	addressKind sectionKind = "address"
	orgKind     sectionKind = "org"
)

// These name a text that is no single column of the job's rows.
const (
	bareText    = "(text)"
	bareContext = "(context)"
)

func newSections(job *linker.Config) (addresses, orgs []section, _ error) {
	for _, spec := range job.Addresses {
		if len(spec.Columns) > 1 {
			spec.Columns = []string{bareText}
		}
		s, err := newSection(linker.Config{Input: spec.Columns, Addresses: []linker.Address{spec}}, spec.Prefix, spec.Rules, job.Input)
		if err != nil {
			return nil, nil, err
		}
		addresses = append(addresses, s)
	}
	for _, spec := range job.Orgs {
		if spec.Extract {
			spec.Column, spec.Context, spec.Extract = bareText, spec.Column, false
		} else if spec.Context == "" || rows.SameName(spec.Context, spec.Column) {
			spec.Context = bareContext
		}
		s, err := newSection(linker.Config{Input: []string{spec.Column, spec.Context}, Orgs: []linker.Org{spec}}, spec.Prefix, spec.Rules, job.Input)
		if err != nil {
			return nil, nil, err
		}
		orgs = append(orgs, s)
	}
	return addresses, orgs, nil
}

func newSection(config linker.Config, prefix string, rules linker.Rules, jobInput []string) (s section, err error) {
	s = section{config: config, prefix: prefix}
	for _, name := range jobInput {
		isIt := func(other string) bool { return rows.SameName(other, name) }
		if rules.File != nil && slices.ContainsFunc(rules.File.Columns(), isIt) && !slices.ContainsFunc(config.Input, isIt) {
			s.others = append(s.others, name)
		}
	}
	s.config.Input = slices.Concat(config.Input, s.others)
	if s.Linker, err = linker.New(s.config); err == nil {
		s.columns = s.Columns()
	}
	return s, err
}

// refuseBareTexts keeps a text from getting another answer than its whole row would.
func (s *section) refuseBareTexts() *refusal {
	if len(s.others) == 0 {
		return nil
	}
	return refusef(http.StatusBadRequest, "the job's rules also read the columns %q: send whole rows to linkTable", s.others)
}

// findSection finds one by its prefix, which a job's only section of a kind does not need.
func (l *libraries) findSection(kind sectionKind, prefix string) (*section, *refusal) {
	sections := l.sections
	if kind == orgKind {
		sections = l.orgSections
	}
	if len(sections) == 0 {
		return nil, refusef(http.StatusBadRequest, "the server's job has no %s section: send its rows to /v1/link or linkTable", kind)
	}
	var prefixes []string
	for i := range sections {
		s := &sections[i]
		if s.prefix == prefix || prefix == "" && len(sections) == 1 {
			return s, nil
		}
		prefixes = append(prefixes, s.prefix)
	}
	return nil, refusef(http.StatusBadRequest, "set prefix to that of one of the job's %s sections: %q", kind, prefixes)
}
