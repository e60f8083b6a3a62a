package runner

import (
	"bytes"
	"context"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/guiyi/guiyi/internal/publish"
	"github.com/guiyi/guiyi/internal/shard"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/rows"
)

// maxShardBytes bounds the memory that a shard of wide rows takes.
const maxShardBytes = 32 << 20

// Plan is what, besides the job, every later stage of a run must agree on. It can be kept as JSON.
type Plan struct {
	// Run names the run to its output and its store.
	Run string `json:"run"`
	// Input is the columns of a shard, and Output those of the job's output.
	Input     []table.Column   `json:"input"`
	Output    []table.Column   `json:"output"`
	Addresses []PlannedAddress `json:"addresses,omitempty"`
	Orgs      []PlannedOrg     `json:"orgs,omitempty"`
	// Rules holds the text of each rule file, by its path.
	Rules map[string]string `json:"rules,omitempty"`
	// Graph is the hash of the identities to look up, in mode lookup.
	Graph string `json:"graph,omitempty"`
	// CleansAgain leaves the cleaned identifiers out of the results. The merge makes
	// them again from the shards, at a fraction of the cost of storing them.
	CleansAgain bool `json:"cleans_again,omitempty"`
	// Staging is where the rows of a Postgres output wait, and nil for a file.
	Staging *publish.Staging `json:"staging,omitempty"`
}

// PlannedAddress is one of the job's addresses.
type PlannedAddress struct {
	Columns []string `json:"columns"`
	// Library is the hash of the compiled library.
	Library     string `json:"library"`
	LibraryRows int64  `json:"library_rows"`
}

// PlannedOrg is one of the job's organisations.
type PlannedOrg struct {
	Column string `json:"column"`
	// Registry is the hash of the compiled registry.
	Registry     string `json:"registry"`
	RegistryRows int64  `json:"registry_rows"`
}

// Artifacts returns the hashes of all that a Stage needs, each once.
func (p Plan) Artifacts() (hashes []string) {
	for _, a := range p.Addresses {
		hashes = append(hashes, a.Library)
	}
	for _, o := range p.Orgs {
		hashes = append(hashes, o.Registry)
	}
	if p.Graph != "" {
		hashes = append(hashes, p.Graph)
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// Frozen is a job whose libraries are compiled and whose input is held as of one moment.
type Frozen struct {
	Plan Plan
	// Artifacts holds the bytes of each of Plan.Artifacts, until Close.
	Artifacts map[string][]byte

	job   *Job
	owner Runner
	task  *task
	ended bool // the input
}

// Shard is some consecutive rows of the input.
type Shard struct {
	// Number counts from 0, in the order of the input.
	Number, Rows int
	Data         []byte
}

// Freeze starts a run in stages. It reads the libraries afresh, and is safe for
// concurrent use. Cancelling ctx also ends [Frozen.Shards].
func (r *Runner) Freeze(ctx context.Context, job *Job) (_ *Frozen, err error) {
	f := &Frozen{job: job, owner: r.apart(), Artifacts: map[string][]byte{}}
	f.owner.CopySnapshots = true
	defer func() {
		if err != nil {
			f.Close()
		}
	}()
	job = job.steady()
	if f.task, err = f.owner.prepare(ctx, job); err != nil {
		return nil, err
	}
	f.Plan = f.task.plan()
	f.Plan.CleansAgain = job.merges() && job.cleansFrom(table.ColumnNames(f.Plan.Input))
	for i, source := range job.libraries() {
		switch library, err := f.owner.load(ctx, job, source); {
		case err != nil:
			return nil, err
		case source.isRegistry:
			f.Plan.Orgs[i-len(job.Addresses)].Registry = f.keep(library.snapshot)
		default:
			f.Plan.Addresses[i].Library = f.keep(library.reviewedSnapshot())
		}
	}
	if f.task.store != nil {
		size, _ := f.task.store.WriteTo(io.Discard) // a buffer that grew would copy the graph several times
		graph := bytes.NewBuffer(make([]byte, 0, size))
		if _, err := f.task.store.WriteTo(graph); err != nil {
			return nil, err
		}
		f.Plan.Graph = f.keep(graph.Bytes())
	}
	return f, nil
}

// cleansFrom reports whether the job's identifiers need only these columns, and no plugin.
func (j *Job) cleansFrom(input []string) bool {
	for _, node := range j.Identity.Nodes {
		if node.Cleaner != "" {
			return false
		}
	}
	return !slices.ContainsFunc(j.identityColumns(), func(name string) bool { return !hasColumn(input, name) })
}

// Begin completes the Plan with a name that is never used twice, and checks that
// the output may be written. From then on the run needs [Runner.Finish] or [Discard].
func (f *Frozen) Begin(ctx context.Context, run string) (err error) {
	if f.Plan.Run = run; table.Spec(f.job.Output).IsPostgres() {
		f.Plan.Staging, err = f.job.stage(ctx, f.Plan.Output, f.job.publishing(f.Plan))
		return err
	}
	output, err := f.job.create(ctx, f.job.Output, f.Plan.Output)
	if err == nil {
		output.Abort()
	}
	return err
}

func (j *Job) stage(ctx context.Context, columns []table.Column, plan publish.Plan) (*publish.Staging, error) {
	staging, err := table.StagePostgres(ctx, table.Spec(j.Output), columns, j.createOptions(), plan)
	return &staging, err
}

// steady returns the job with files that must not change while they are read.
func (j *Job) steady() *Job {
	job := j.clone()
	job.Input.Steady = true
	for i := range job.Orgs {
		job.Orgs[i].Registry.Steady = true
	}
	for i := range job.Addresses {
		a := &job.Addresses[i]
		for _, t := range []*Table{&a.Places, &a.Aliases, &a.Divisions} {
			t.Steady = t.given()
		}
	}
	return job
}

// plan leaves out the hashes, which a run in one process does not need.
func (t *task) plan() Plan {
	plan := Plan{Input: t.input.Columns(), Output: t.outputColumns(), Rules: t.rules}
	for _, a := range t.config.Addresses {
		plan.Addresses = append(plan.Addresses, PlannedAddress{Columns: a.Columns, LibraryRows: int64(a.Index.Rows())})
	}
	for _, o := range t.config.Orgs {
		plan.Orgs = append(plan.Orgs, PlannedOrg{Column: o.Column, RegistryRows: int64(o.Index.Rows())})
	}
	return plan
}

func (f *Frozen) keep(artifact []byte) string {
	hash := Hash(artifact)
	f.Artifacts[hash] = artifact
	return hash
}

// Progress returns how much of the input has been read and its size, in any
// unit. Total is 0 if unknown. Call it before Shards.
func (f *Frozen) Progress() (done, total int64) { return f.task.input.Progress() }

// Shards reads the whole input once, and gives it to put in order, in shards of
// about this many rows. An empty input has no shard. It reads on while put
// runs, and put may keep the bytes.
func (f *Frozen) Shards(ctx context.Context, rowsEach int, put func(Shard) error) error {
	ready := make(chan Shard)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for s := range ready {
			if err := put(s); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		defer close(ready)
		var writer shard.Writer
		for number := 0; ; number++ {
			count, err := f.fill(&writer, rowsEach)
			if err != nil || count == 0 {
				return err
			}
			select {
			case ready <- Shard{Number: number, Rows: count, Data: writer.End()}:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
	return group.Wait()
}

func (f *Frozen) fill(writer *shard.Writer, most int) (count int, err error) {
	var batch rows.Batch
	for count < max(most, 1) && writer.Size() < maxShardBytes && !f.ended {
		if err := f.task.input.Read(&batch); err != nil {
			f.ended = true
			return count, unlessEnd(err)
		}
		writer.Add(&batch)
		count += batch.Len()
	}
	return count, nil
}

// Close releases the input and the artifacts.
func (f *Frozen) Close() {
	if f.task != nil {
		f.task.close()
	}
	_ = f.owner.Close() // unmapping fails only for what is not mapped
	f.task, f.Artifacts = nil, nil
}
