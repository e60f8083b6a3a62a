package doors

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/edsrzf/mmap-go"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/identity/store"
	"github.com/guiyi/guiyi/internal/meter"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/org"
	"github.com/guiyi/guiyi/rows"
)

// Linked is the work of the Go library on rows in memory.
type Linked struct {
	// Results has those of the first few thousand rows.
	Results Table
	// Opening is the CPU time of opening and closing the source, and Linking that of the rows.
	Opening, Linking time.Duration
}

const (
	batchRows = 256
	// keptRows of results are too many for a compressor to notice that a twin repeats them.
	keptRows = 16 * batchRows
)

// InMemory links rows with the Go library, in this process.
func InMemory(ctx context.Context, job Job, input Table) (linked Linked, err error) {
	config, batches := linker.Config{Input: input.Columns}, inBatches(input)
	debug.FreeOSMemory() // or linking would find its memory ready

	start := meter.OwnCPU()
	release, err := job.configure(ctx, &config)
	if err != nil {
		return Linked{}, err
	}
	defer func() {
		done := meter.OwnCPU()
		err = errors.Join(err, release())
		linked.Opening += meter.OwnCPU() - done
	}()
	l, err := linker.New(config)
	if err != nil {
		return Linked{}, err
	}
	opened := meter.OwnCPU()
	fill := func(batch int, results *rows.Batch) { l.Link(&batches[batch], results) }
	if job.Feature == Identities {
		if fill, err = merge(l, config.Identity, batches); err != nil {
			return Linked{}, err
		}
	}
	kept := make([]rows.Batch, min(len(batches), keptRows/batchRows))
	var discarded rows.Batch
	for i := range batches {
		if i < len(kept) {
			fill(i, &kept[i])
		} else {
			fill(i, &discarded)
		}
	}
	linked = Linked{Opening: opened - start, Linking: meter.OwnCPU() - opened}
	linked.Results = Table{job.resultColumns(), fromBatches(kept)}
	return linked, nil
}

// configure opens the job's source. It must not be used after release.
func (j Job) configure(ctx context.Context, config *linker.Config) (release func() error, err error) {
	release = func() error { return nil }
	if j.Feature == Identities || j.Feature == LookUps {
		if config.Identity, err = identitySpec(); err != nil || j.Feature == Identities {
			return release, err
		}
		snapshot, err := store.Read(ctx, j.Source)
		if err != nil {
			return nil, err
		}
		config.Identity.Graph = snapshot.Graph
		return snapshot.Close, nil
	}
	var snapshot mmap.MMap
	if j.Feature == Parsing {
		snapshot, err = address.NewBuilder(nil).BuildDivisions()
	} else {
		snapshot, err = mapFile(j.Source)
		release = snapshot.Unmap
	}
	if err != nil {
		return nil, err
	}
	if j.Feature == Organisations {
		index, err := org.Open(snapshot)
		config.Orgs = []linker.Org{{Column: "name", Index: index, Options: org.Options{MinScore: org.DefaultMinScore}}}
		return release, err
	}
	index, err := address.Open(snapshot)
	config.Addresses = []linker.Address{{Columns: []string{"address"}, Index: index, Options: address.Options{MinScore: address.DefaultMinScore}}}
	return release, err
}

func mapFile(path string) (mmap.MMap, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mmap.Map(file, mmap.RDONLY, 0)
}

func identitySpec() (*linker.Identity, error) {
	var spec linker.Identity
	for _, node := range nodes {
		kind, err := ids.ParseType(node.kind)
		if err != nil {
			return nil, err
		}
		spec.Nodes = append(spec.Nodes, linker.Node{Node: identity.Node{Name: node.name, Type: kind}, Sources: []linker.Source{{Column: node.name}}})
		spec.Strategies = append(spec.Strategies, identity.Strategy{Name: node.name, Match: []identity.Value{{Node: node.name}}})
	}
	return &spec, nil
}

// merge returns what gives each batch its IDs.
func merge(l *linker.Linker, spec *linker.Identity, batches []rows.Batch) (func(batch int, results *rows.Batch), error) {
	load, err := identity.New().Begin(identity.Job{Name: jobName, Config: spec.Config(), Unstored: true})
	if err != nil {
		return nil, err
	}
	load.Expect(len(batches) * batchRows)
	var none, cleaned rows.Batch
	for i := range batches {
		l.Clean(&batches[i], &none, &cleaned)
		load.Add(i*batchRows, &cleaned)
	}
	merged, err := load.Merge()
	return func(batch int, results *rows.Batch) {
		results.Reset(len(linker.IDColumns("")))
		for row := range batches[batch].Len() {
			merged.AppendIDs(results, batch*batchRows+row)
		}
	}, err
}

func inBatches(t Table) (batches []rows.Batch) {
	for some := range slices.Chunk(t.Rows, batchRows) {
		var batch rows.Batch
		batch.Reset(len(t.Columns))
		for _, cell := range slices.Concat(some...) {
			if cell == Null {
				batch.AppendNull()
			} else {
				batch.Append(cell)
			}
		}
		batches = append(batches, batch)
	}
	return batches
}

func fromBatches(batches []rows.Batch) (table [][]string) {
	for _, batch := range batches {
		for row := range batch.Len() {
			cells := make([]string, batch.Width())
			for i := range cells {
				if cells[i] = strings.Clone(batch.Cell(row, i)); batch.IsNull(row, i) {
					cells[i] = Null
				}
			}
			table = append(table, cells)
		}
	}
	return table
}
