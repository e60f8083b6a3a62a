package serve

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/linker"
)

// edition is one version of the job's libraries. A request sees only one, and
// all have the same input and result columns.
type edition struct {
	*runner.Opened
	columns  []linker.Column
	json     rowWriter
	sections []section
	users    sync.WaitGroup
}

// section links one of the job's addresses alone, from a single text.
type section struct {
	*linker.Linker
	spec    linker.Address
	columns []linker.Column
}

func openEdition(ctx context.Context, r *runner.Runner, job *runner.Job) (*edition, error) {
	opened, err := r.Open(ctx, job, nil)
	if err != nil {
		return nil, err
	}
	e := &edition{Opened: opened, columns: opened.Columns(), json: newRowWriter(opened.Columns())}
	for _, spec := range opened.Addresses {
		spec.Columns = spec.Columns[:1]
		l, err := linker.New(linker.Config{Input: spec.Columns, Addresses: []linker.Address{spec}})
		if err != nil {
			return nil, errors.Join(err, opened.Close())
		}
		e.sections = append(e.sections, section{l, spec, l.Columns()})
	}
	return e, nil
}

func (e *edition) release() { e.users.Done() }

// section finds an address by its prefix, which a job's only address does not need.
func (e *edition) section(prefix string) (*section, *refusal) {
	var prefixes []string
	for i := range e.sections {
		s := &e.sections[i]
		if s.spec.Prefix == prefix || prefix == "" && len(e.sections) == 1 {
			return s, nil
		}
		prefixes = append(prefixes, s.spec.Prefix)
	}
	return nil, refusef(http.StatusBadRequest, "set prefix to that of one of the job's addresses: %q", prefixes)
}

func (e *edition) rows() (total int) {
	for _, a := range e.Addresses {
		total += a.Index.Rows()
	}
	return total
}
