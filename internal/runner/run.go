package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/identity/store"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// Runner runs jobs. It keeps each library that it loads until Close. Its
// methods are for one goroutine at a time.
type Runner struct {
	// Log receives progress, and the problems found in libraries.
	Log io.Writer
	// Progress draws progress bars on Log, which must be a terminal.
	Progress bool
	// Threads is how many goroutines link rows. Zero means GOMAXPROCS.
	Threads int
	// CopySnapshots reads snapshots into memory instead of mapping them, so that
	// a long-lived process survives its file being overwritten in place.
	CopySnapshots bool
	// CacheDir, if set, is where this user's processes share their builds of
	// libraries that are read from Postgres.
	CacheDir string
	// AllowEmpty lets an input with no identifiers replace a job's rows in a store.
	AllowEmpty bool
	// Force has Run publish what the guard would hold.
	Force bool
	// Plugins is the folder that plugins run from. Without it, a job that names one is refused.
	Plugins string

	resources
}

// Run links the job's input and writes its output, which appears whole or not
// at all. The summary also comes with a [HeldError].
func (r *Runner) Run(ctx context.Context, job *Job) (Summary, error) {
	t, err := r.prepare(ctx, job)
	if err != nil {
		return Summary{}, err
	}
	defer t.close()
	start, summary, plan := time.Now(), newSummary(t.config), t.plan()
	output, err := job.createOutput(ctx, plan)
	if err != nil {
		return summary, err
	}
	defer output.Abort()
	rows := &inputPasses{Runner: r, task: t, summary: &summary}
	if rows.examples = job.exampleColumns(plan); table.Spec(job.Output).IsPostgres() || len(rows.examples) > 0 {
		rows.links = job.publishing(plan).Links
	}
	if job.merges() {
		if rows.kept, err = newSpool(); err != nil {
			return summary, err
		}
		defer rows.kept.file.Close()
	}
	c := conclusion{Runner: r, job: job, rows: rows, output: output, summary: &summary, force: r.Force}
	err = c.conclude(ctx)
	if summary.Elapsed = time.Since(start); err == nil {
		r.recordMisses(ctx, job, rows.counted())
	}
	if held := summary.report.Held; err == nil && len(held) > 0 {
		err = HeldError{held}
	}
	return summary, err
}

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

// task is a job whose input is open and whose libraries are loaded.
type task struct {
	input  table.Reader
	config linker.Config
	linker *linker.Linker
	rules  map[string]string // the text of each rule file
	store  *store.Snapshot   // open for a look-up
}

func (t *task) close() {
	// Nothing was written to either.
	_ = t.input.Close()
	if t.store != nil {
		_ = t.store.Close()
	}
}

// openInput looks for a header row that has one of the job's columns, or of those expected.
func (j *Job) openInput(ctx context.Context, input Table, expect []string) (table.Reader, *headerFinder, error) {
	if input.namesSnapshot() {
		return nil, nil, usagef("%s is a snapshot, not a table of addresses or names: give it to --library or --registry", input)
	}
	for _, a := range j.Addresses {
		if len(a.Columns) == 0 {
			expect = append(expect, inputHeader...)
		}
		expect = append(expect, a.Columns...)
	}
	for _, o := range j.Orgs {
		if named, usual := o.column(); named == "" {
			expect = append(expect, usual.header...)
		} else {
			expect = append(expect, named)
		}
	}
	return openTable(ctx, input, expect, j.identityColumns())
}

// prepare opens the job's input, and makes its linker. The caller closes the task.
func (r *Runner) prepare(ctx context.Context, job *Job, expect ...string) (_ *task, err error) {
	if err := job.validateLinking(); err != nil {
		return nil, UsageError{err}
	}
	if !job.Input.given() {
		return nil, usagef("the job has no input: name a table with the key input")
	}
	if err := job.refuseOverlaps(); err != nil {
		return nil, err
	}
	input, headers, err := job.openInput(ctx, job.Input, expect)
	if err != nil {
		return nil, err
	}
	t := &task{input: input}
	defer func() {
		if err != nil {
			t.close()
		}
	}()

	if _, err := rows.FindColumn(headers.names, job.Key); job.Key != "" && err != nil {
		return nil, usagef("%s: key: %w", job.Input, err)
	}
	var spec *linker.Identity
	if job.merges() {
		spec, err = job.identity()
	} else if job.Identity != nil {
		spec, t.store, err = job.lookUp(ctx, headers.names)
	}
	if err == nil {
		err = r.newLinker(ctx, job, t, spec, job.Input, headers.names)
	}
	return t, err
}

// newLinker gives a task its linker, for rows of the input that have these columns.
func (r *Runner) newLinker(ctx context.Context, job *Job, t *task, spec *linker.Identity, input Table, names []string) (err error) {
	// Columns and rules come first, so that a typing mistake does not wait for a library.
	t.config = linker.Config{Input: names, Identity: spec}
	for _, a := range job.Addresses {
		columns, fault := inputColumn{inputHeader, couldBeAddress}.find(a.Columns, input, names)
		t.config.Addresses, err = append(t.config.Addresses, a.configure(nil, columns)), cmp.Or(err, fault)
	}
	for _, o := range job.Orgs {
		column, fault := o.findColumn(input, names)
		t.config.Orgs, err = append(t.config.Orgs, o.configure(nil, column)), cmp.Or(err, fault)
	}
	if err != nil {
		return usagef("%s: %w", cmp.Or(input.String(), "the input"), err)
	}
	if t.rules, err = job.readRules(); err != nil {
		return err
	}
	rules, err := r.bindRules(job, t.rules)
	if err != nil {
		return err
	}
	for i, source := range job.libraries() {
		switch library, err := r.load(ctx, job, source); {
		case err != nil:
			return err
		case source.isRegistry:
			t.config.Orgs[i-len(job.Addresses)].Index = library.registry
		default:
			t.config.Addresses[i].Index = library.index
		}
	}
	t.linker, err = r.assemble(job, &t.config, rules)
	return err
}

// inputColumn is the column to link when none is named.
type inputColumn struct {
	header header
	// couldBeValue reports whether a lone header may really be the first row.
	couldBeValue func(string) bool
}

// find checks the columns that were named, or finds the default one.
func (c inputColumn) find(named []string, input Table, names []string) ([]string, error) {
	for _, name := range named {
		if _, err := rows.FindColumn(names, name); err != nil {
			return nil, err
		}
	}
	if len(named) > 0 {
		return named, nil
	}
	if len(names) == 1 {
		isFile := input.IsPath() || input.Location == standardStream
		if isFile && input.Names == nil && input.Rename == nil && c.couldBeValue(names[0]) {
			return nil, fmt.Errorf("the header %.100q could be the first %s. If there is no header, add --columns %[2]s; "+
				"if this is one, name it with --column (in a job file, the keys columns and column)", names[0], c.header[0])
		}
		return names, nil
	}
	headers := headerFinder{names: names}
	headers.loosenWithout(c.header)
	position := headers.required(c.header)
	if headers.err != nil {
		return nil, fmt.Errorf("%w. Name the one to link with --column, or with column in a job file", headers.err)
	}
	return []string{names[position]}, nil
}

func (a *Address) configure(index *address.Index, columns []string) linker.Address {
	return linker.Address{
		Columns: columns, Index: index, Prefix: a.Prefix, Carry: a.Carry,
		Options: address.Options{Region: a.Region, MinScore: a.minScore()},
	}
}

func (t *task) outputColumns() []table.Column {
	return outputColumns(t.input.Columns(), t.linker, t.config)
}

func outputColumns(input []table.Column, l *linker.Linker, config linker.Config) []table.Column {
	columns, results := slices.Clone(input), l.Columns()
	if spec := config.Identity; spec != nil && spec.Graph == nil {
		results = append(results, linker.IDColumns(spec.Prefix)...)
	}
	return append(columns, TypedColumns(results)...)
}

// TypedColumns returns the columns of a table that holds these results.
func TypedColumns(results []linker.Column) (columns []table.Column) {
	for _, result := range results {
		column := table.Column{Name: result.Name}
		if result.Whole {
			column.Type = table.Integer
		} else if result.Numeric {
			column.Type = table.Float
		}
		columns = append(columns, column)
	}
	return columns
}

// create starts a table that replaces none of those that the job reads.
func (j *Job) create(ctx context.Context, t Table, columns []table.Column) (table.Writer, error) {
	return table.Create(ctx, table.Spec(t), columns, j.createOptions())
}

func (j *Job) createOptions() table.CreateOptions {
	return table.CreateOptions{Overwrite: j.Overwrite, Inputs: j.sources()}
}

// pump is Pump for a table, with its progress.
func (r *Runner) pump(ctx context.Context, input table.Reader, write func([]byte) error, newStep func(earlyWriter) Step) error {
	read, finish := withProgress(r, input, "linking")
	defer finish()
	p := pipeline[rows.Batch]{read: read, write: write, newStep: newStep}
	return p.run(ctx, r.threads())
}

// Pump passes every batch that read gives, until io.EOF, through a Step on one
// of the Runner's threads. It writes each output as soon as those before it are written.
func (r *Runner) Pump(ctx context.Context, read func(*rows.Batch) error, write func([]byte) error, newStep func() Step) error {
	p := pipeline[rows.Batch]{read: read, write: write, newStep: func(earlyWriter) Step { return newStep() }}
	return p.run(ctx, r.threads())
}

func (r *Runner) threads() int { return cmp.Or(r.Threads, runtime.GOMAXPROCS(0)) }
