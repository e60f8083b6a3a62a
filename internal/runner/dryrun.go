package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// DryRun checks all that Run would meet before its first write, and describes
// the job. It links the first batch, or else merges the whole input to show how
// identities would change. It changes no table and no store.
func (r *Runner) DryRun(ctx context.Context, job *Job) (string, error) {
	job = job.WithoutReports()
	t, err := r.prepare(ctx, job)
	if err != nil {
		return "", err
	}
	defer t.close()
	if !job.WritesToStdout() {
		output, err := job.createOutput(ctx, t.plan())
		if err != nil {
			return "", err
		}
		output.Abort()
	}
	summary := newSummary(t.config)
	if job.merges() {
		err = r.tryMerge(ctx, job, t, &summary)
	} else {
		var input rows.Batch
		if err = unlessEnd(t.input.Read(&input)); err == nil {
			summary.Tally, err = t.linker.Process(ctx, &input, new(linker.Output))
		}
	}
	if err != nil {
		return "", err
	}
	return describe(job, t, summary), nil
}

func describe(job *Job, t *task, summary Summary) string {
	var text strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%-10s%s\n", label, value)
		}
	}
	line("name", job.Name)
	line("schedule", job.Schedule)
	line("input", job.Input.String())
	line("where", job.Input.Where)
	line("key", job.Key)
	line("output", job.output().String())
	for column, value := range job.Partition {
		line("partition", column+" = "+value)
	}
	line("columns", strings.Join(table.ColumnNames(t.outputColumns()), ", "))
	sample := "the first " + rowCount(summary.Rows)
	if job.merges() {
		sample = "all " + rowCount(summary.Rows)
	}
	for i, a := range job.Addresses {
		line("address", strings.Join(t.config.Addresses[i].Columns, " + "))
		if a.Places.given() {
			line("library", fmt.Sprintf("%s (%s)", a.Places, rowCount(int64(t.config.Addresses[i].Index.Rows()))))
		}
		line("region", a.Region)
		line("min_score", fmt.Sprint(a.minScore()))
		line("rules", a.RuleFile)
		line("sample", sample)
		summary.writeAddress(&text, i)
	}
	for i, o := range job.Orgs {
		line("org", t.config.Orgs[i].Column)
		line("context", o.Context)
		line("registry", fmt.Sprintf("%s (%s)", o.Registry, rowCount(int64(t.config.Orgs[i].Index.Rows()))))
		line("region", o.Region)
		line("min_score", fmt.Sprint(o.minScore()))
		line("rules", o.RuleFile)
		line("sample", sample)
		summary.writeOrg(&text, i)
	}
	if job.Identity != nil {
		line("store", job.Identity.store().String())
		line("mode", string(job.Identity.mode()))
		line("sample", sample)
		summary.writeIdentity(&text)
	}
	text.WriteString("This was a dry run: nothing was written.\n")
	return text.String()
}
