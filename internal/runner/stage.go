package runner

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/internal/publish"
	"github.com/guiyi/guiyi/internal/shard"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/org"
	"github.com/guiyi/guiyi/rows"
)

// Counts says how some rows came out. It can be kept as JSON, and the zero Counts is ready for Add.
type Counts struct {
	Tally   linker.Tally    `json:"tally"`
	Figures publish.Figures `json:"figures"`
}

// Add adds the counts of another shard of the same run.
func (c *Counts) Add(other Counts) {
	if other.Tally.Rows > 0 {
		c.Tally.Add(other.Tally)
		c.Figures.Add(other.Figures)
	}
}

// Direct reports whether a shard's rows can go straight to the output's
// database, with [Stage.Load]. Other jobs need [Stage.Process].
func (j *Job) Direct() bool { return !j.merges() && table.Spec(j.Output).IsPostgres() }

// Stage links the shards of one run. It is safe for concurrent use, and each
// call works on one core.
type Stage struct {
	linker *linker.Linker
	job    *Job
	plan   Plan
	owner  Runner // of the plugins
}

// OpenStage gets each of the plan's artifacts from fetch. Their bytes must
// stay as they are for as long as the Stage is used. The caller closes it.
func (r *Runner) OpenStage(job *Job, plan Plan, fetch func(hash string) ([]byte, error)) (*Stage, error) {
	config, err := plan.config(job)
	if err != nil {
		return nil, err
	}
	for i, a := range plan.Addresses {
		if config.Addresses[i].Index, err = openArtifact(a.Library, fetch, address.Open); err != nil {
			return nil, err
		}
	}
	for i, o := range plan.Orgs {
		if config.Orgs[i].Index, err = openArtifact(o.Registry, fetch, org.Open); err != nil {
			return nil, err
		}
	}
	if plan.Graph != "" {
		if config.Identity.Graph, err = openArtifact(plan.Graph, fetch, identity.Open); err != nil {
			return nil, err
		}
	}
	s := &Stage{job: job, plan: plan, owner: r.apart()}
	rules, err := s.owner.bindRules(job, plan.Rules)
	if err == nil {
		s.linker, err = s.owner.assemble(job, &config, rules)
	}
	if err == nil && !slices.Equal(table.ColumnNames(outputColumns(plan.Input, s.linker, config)), table.ColumnNames(plan.Output)) {
		err = errOtherPlan
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the Stage's plugins.
func (s *Stage) Close() { _ = s.owner.Close() } // it has no library to fail on

var errOtherPlan = errors.New("the run was planned for another job, or by another release of guiyi: submit it again")

func openArtifact[T any](hash string, fetch func(string) ([]byte, error), open func([]byte) (*T, error)) (opened *T, err error) {
	artifact, err := fetch(hash)
	if err == nil {
		opened, err = open(artifact)
	}
	if err != nil {
		return nil, fmt.Errorf("artifact %.12s: %w", hash, err)
	}
	return opened, nil
}

// config returns the job's linker.Config, less its indexes, its rules and its graph.
func (p Plan) config(job *Job) (config linker.Config, err error) {
	if len(p.Addresses) != len(job.Addresses) || len(p.Orgs) != len(job.Orgs) || (p.Graph != "") != (job.Identity != nil && !job.merges()) {
		return config, errOtherPlan
	}
	config.Input = table.ColumnNames(p.Input)
	for i, a := range job.Addresses {
		config.Addresses = append(config.Addresses, a.configure(nil, p.Addresses[i].Columns))
	}
	for i, o := range job.Orgs {
		config.Orgs = append(config.Orgs, o.configure(nil, p.Orgs[i].Column))
	}
	if job.merges() {
		config.Identity, err = job.identity()
	} else if job.Identity != nil {
		config.Identity, err = job.lookupIdentity(config.Input)
	}
	return config, err
}

// Load links a shard of a [Job.Direct] job into the output's database. However
// often it is called for one shard, the rows arrive once.
func (s *Stage) Load(ctx context.Context, number int, data []byte) (counts Counts, _ error) {
	produce := func(to rowSink) (err error) {
		counts, err = s.write(ctx, data, to)
		return err
	}
	err := withOutput(ctx, s.job, func(conn *pgx.Conn) error {
		return loadShard(ctx, conn, s.plan.Staging, s.plan.Output, number, produce, func() publish.Figures { return counts.Figures })
	})
	return counts, err
}

func (s *Stage) write(ctx context.Context, data []byte, to rowSink) (Counts, error) {
	const writeBytes = 256 << 10
	var encoded []byte
	counts, err := s.each(ctx, data, func(input, results, _ *rows.Batch) error {
		if encoded = to.Encode(encoded, input, results); len(encoded) < writeBytes {
			return nil
		}
		full := encoded
		encoded = encoded[:0]
		return to.Write(full)
	})
	if err != nil {
		return counts, err
	}
	return counts, to.Write(encoded)
}

// Process links a shard and cleans its identifiers. The results are for [Runner.Finish].
func (s *Stage) Process(ctx context.Context, data []byte) (results []byte, _ Counts, _ error) {
	var answers, identifiers shard.Writer
	counts, err := s.each(ctx, data, func(input, results, cleaned *rows.Batch) error {
		if answers.Add(results); s.job.merges() && !s.plan.CleansAgain {
			identifiers.Add(cleaned)
		} else if s.job.extracts() { // which no job that merges does
			identifiers.Add(input)
		}
		return nil
	})
	if err != nil {
		return nil, counts, err
	}
	// Each pass of a merge needs one of the two, so they are kept apart.
	first := identifiers.End()
	return slices.Concat(binary.AppendUvarint(nil, uint64(len(first))), first, answers.End()), counts, nil
}

// splitResults takes apart what Process returned. For a job that extracts, the
// repeated input rows take the place of the identifiers. Damage shows when the parts are read.
func splitResults(results []byte) (identifiers, answers []byte) {
	size, n := binary.Uvarint(results)
	if n <= 0 || size > uint64(len(results)-n) {
		return nil, nil
	}
	return results[n:][:size], results[n:][size:]
}

func (s *Stage) each(ctx context.Context, data []byte, use func(input, results, cleaned *rows.Batch) error) (counts Counts, err error) {
	defer catchPanic(&err)
	reader := shard.NewReader(data, len(s.plan.Input))
	counter := newCounter(s.job.publishing(s.plan).Links, s.linker, s.job.exampleColumns(s.plan))
	var input rows.Batch
	var out linker.Output
	for ctx.Err() == nil {
		if err := reader.Read(&input); err != nil {
			counts.Figures = counter.Figures()
			counts.Figures.Rows = counts.Tally.Rows
			return counts, unlessEnd(err)
		}
		tally, err := s.linker.Process(ctx, &input, &out)
		if err != nil {
			return counts, err
		}
		counts.Tally.Add(tally)
		err = out.Each(&input, func(input, results *rows.Batch) error {
			counter.CountWith(input, results)
			return use(input, results, &out.Cleaned)
		})
		if err != nil {
			return counts, err
		}
	}
	return counts, ctx.Err()
}
