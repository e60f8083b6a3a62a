package runner

import (
	"context"

	"github.com/guiyi/guiyi/internal/publish"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
)

// OpenInput opens a table of addresses or names whose column is yet to be chosen.
func OpenInput(ctx context.Context, t Table) (table.Reader, error) {
	input, _, err := openTable(ctx, t, inputHeader, addressHeader, orgInputHeader)
	return input, err
}

// LinkLoaded links a table with libraries that the caller has loaded. It gives
// the counts of each batch to linked, from several goroutines. Job has
// the output, the run's name, and for each of config.Addresses its section.
func (r *Runner) LinkLoaded(ctx context.Context, config linker.Config, input table.Reader, job *Job, linked func(linker.Tally)) error {
	l, err := linker.New(config)
	if err != nil {
		return err
	}
	output, err := table.Create(ctx, table.Spec(job.Output), outputColumns(input.Columns(), l, config), table.CreateOptions{})
	if err != nil {
		return err
	}
	defer output.Abort()
	plan := Plan{Input: input.Columns()}
	var links []publish.Link
	for i, a := range config.Addresses {
		if plan.Addresses = append(plan.Addresses, PlannedAddress{Columns: a.Columns}); job.Addresses[i].Review != "" {
			links = append(links, publish.AddressLink(a.Prefix, nil, 0))
		} else {
			links = append(links, publish.Link{})
		}
	}
	passes := inputPasses{Runner: r, task: &task{input: input, linker: l}, summary: new(Summary), links: links, examples: job.exampleColumns(plan), linked: linked}
	if err = passes.write(ctx, nil, output); err == nil {
		err = output.Commit()
	}
	if err == nil {
		r.recordMisses(ctx, job, passes.counted())
	}
	return err
}
