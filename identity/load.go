package identity

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/internal/flat"
	"github.com/guiyi/guiyi/internal/spin"
	"github.com/guiyi/guiyi/rows"
)

// maxValues keeps every position within 32 bits.
const maxValues = 1<<31 - 1

// Load gathers one job's rows for a merge.
type Load struct {
	before *Graph
	// next holds the added rows, at their positions in the input. It starts with
	// the dictionaries of before, so that a value has one number in both.
	next     *Graph
	job      Job
	jobIndex uint32

	expected atomic.Int64
	feeds    []*feed
	perRow   spin.Mutex // guards next.hash and next.time
	idle     sync.Pool  // of *loadScratch
}

// feed carries some columns of cleaned rows into one dictionary.
type feed struct {
	spin.Mutex
	first   int // of the cleaned columns
	seed    uint64
	values  numbering // nil where only the hash is wanted
	columns []*[]uint32
}

// numbering is a dictionary or a census.
type numbering interface {
	take(texts *pending, numbers []uint32, outlook float64)
}

type loadScratch struct {
	texts   []pending // of each feed
	numbers []uint32
	hashes  []uint64
}

// A row's hash is a sum of terms, so that neither the order of its columns
// counts nor a node that it lacks, and an erased value can be taken out again.
func term(seed, textHash uint64) uint64 {
	high, low := bits.Mul64(textHash^seed, 0x9e37_79b9_7f4a_7c15)
	return high ^ low
}

func seedOf(node string) uint64 { return xxh3.HashString(node) }

var timeSeed, loadSeed = seedOf("=time"), seedOf("=load") // no node has such a name

// Begin starts a load of the job's rows. It leaves g as it is.
func (g *Graph) Begin(job Job) (*Load, error) {
	if err := job.Validate(); err != nil {
		return nil, err
	}
	l := &Load{before: g, next: g.withoutRows(), job: job}
	if err := l.register(); err != nil {
		return nil, err
	}
	keys := &feed{first: KeyColumn, seed: seedOf(keyReference), values: &l.next.keys, columns: []*[]uint32{&l.next.key}}
	if job.Unstored {
		keys.values = nil
	}
	l.feeds = []*feed{keys}
	first := ExistingColumn
	for _, node := range append([]Node{existingNode}, job.Nodes...) {
		n := l.next.node(node.Name)
		f := &feed{first: first, seed: seedOf(node.Name), values: &n.values}
		if job.Unstored && g.Rows() == 0 && !job.needsTexts(node) {
			n.census = newCensus(job.leastLinks() + 1)
			f.values = n.census
		}
		for i := range node.Columns {
			f.columns = append(f.columns, &n.columns[i])
		}
		l.feeds, first = append(l.feeds, f), first+node.Columns
	}
	return l, nil
}

// needsTexts reports whether merging looks into a node's values, rather than only comparing them.
func (j Job) needsTexts(node Node) bool {
	isPin := func(part Value) bool { return part.Node == node.Name && part.Text != "" }
	return node.Hashed || node.Name == ExistingID || slices.ContainsFunc(j.Strategies, func(s Strategy) bool { return slices.ContainsFunc(s.Match, isPin) })
}

func (j Job) leastLinks() int {
	least := DefaultMaxLinks
	for _, node := range j.Nodes {
		least = stricter(least, node.MaxLinks)
	}
	return least
}

var existingNode = Node{Name: ExistingID, Type: ids.Text, Columns: 1}

// withoutRows returns a copy of everything but the rows.
func (g *Graph) withoutRows() *Graph {
	next := &Graph{keys: g.keys.clone(), ids: g.ids.clone()}
	next.JobList, next.DecisionList, next.Salt = g.Jobs(), g.Decisions(), g.Salt
	next.Undo, next.PastRows = map[string]undo{}, g.PastRows
	maps.Copy(next.Undo, g.Undo)
	for _, n := range g.nodes {
		next.nodes = append(next.nodes, &nodeTable{Node: n.Node, values: n.values.clone(), columns: make([][]uint32, n.Columns)})
	}
	return next
}

// register records the job, and gives its nodes their tables.
func (l *Load) register() error {
	g, job := l.next, l.job
	at := slices.IndexFunc(g.JobList, func(other Job) bool { return other.Name == job.Name })
	if at < 0 {
		at, g.JobList = len(g.JobList), append(g.JobList, job)
	}
	if origin := g.JobList[at].Origin; origin != "" && job.Origin != "" && origin != job.Origin {
		return fmt.Errorf("the store has the rows of a job %q from %s. If this is that job, add name: %[1]s to it; if not, give it a name of its own", job.Name, origin)
	}
	g.JobList[at], l.jobIndex = job, uint32(at)

	for _, node := range append(slices.Clone(job.Nodes), existingNode) {
		n := g.node(node.Name)
		if n == nil {
			n = &nodeTable{Node: node}
			g.nodes = append(g.nodes, n)
		}
		others := slices.DeleteFunc(g.declarations(node.Name), func(other Node) bool { return other.Type == node.Type })
		if len(others) > 0 || n.Type != node.Type && job.Append {
			return fmt.Errorf("the store holds the node %s as %s, not as %s: use that type, or another name", node.Name, n.Type, node.Type)
		}
		for len(n.columns) < node.Columns {
			n.columns = append(n.columns, nil)
		}
	}
	g.settleNodes()
	return nil
}

// declarations returns each job's node of this name.
func (g *Graph) declarations(name string) (nodes []Node) {
	for _, job := range g.JobList {
		for _, node := range job.Nodes {
			if node.Name == name {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}

// settleNodes takes the strictest of what the jobs set.
func (g *Graph) settleNodes() {
	for _, n := range g.nodes {
		n.Node = Node{Name: n.Name, Type: n.Type, Columns: len(n.columns)}
		for _, node := range g.declarations(n.Name) {
			n.Type = node.Type
			n.Limit, n.MaxGap, n.MaxLinks = stricter(n.Limit, node.Limit), stricter(n.MaxGap, node.MaxGap), stricter(n.MaxLinks, node.MaxLinks)
		}
	}
}

// stricter returns the lower of two bounds, where zero is no bound.
func stricter[T ~int | ~int64](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// Expect says about how many rows will be added in all, which makes adding them faster.
func (l *Load) Expect(rows int) { l.expected.Store(int64(min(rows+rows/20, maxValues))) }

// room lengthens a column. Once the expected length is in sight, it moves only once more.
func room[T any](column []T, length, expected int) []T {
	if length > cap(column) && length > expected/64 {
		column = flat.Grow(column, expected-len(column))
	}
	return flat.Extend(column, length)
}

// Add adds cleaned rows, whose first has this position in the input. Batches
// may come in any order and from several goroutines, but must leave no gap.
func (l *Load) Add(first int, cleaned *rows.Batch) {
	s, _ := l.idle.Get().(*loadScratch)
	if s == nil {
		s = &loadScratch{texts: make([]pending, len(l.feeds))}
	}
	defer l.idle.Put(s)
	for start := 0; start < cleaned.Len(); start += pendingBatch {
		l.add(s, first+start, cleaned, start, min(pendingBatch, cleaned.Len()-start))
	}
}

func (l *Load) add(s *loadScratch, position int, cleaned *rows.Batch, start, count int) {
	s.hashes = append(s.hashes[:0], make([]uint64, count)...)
	for i, f := range l.feeds {
		f.gather(&s.texts[i], s.hashes, cleaned, start)
	}
	end, expected := position+count, int(l.expected.Load())
	// A dictionary that another goroutine has is left for the second round.
	for round := range 2 {
		for i, f := range l.feeds {
			switch {
			case len(s.texts[i].entries) == 0:
				continue
			case round > 0:
				f.Lock()
			case !f.TryLock():
				continue
			}
			s.numbers = append(s.numbers[:0], make([]uint32, count*len(f.columns))...)
			f.values.take(&s.texts[i], s.numbers, float64(expected+l.before.Rows())/float64(end+l.before.Rows()))
			for c, column := range f.columns {
				*column = room(*column, end, expected)
				copy((*column)[position:], s.numbers[c*count:(c+1)*count])
			}
			f.Unlock()
		}
	}

	g := l.next
	l.perRow.Lock()
	defer l.perRow.Unlock()
	for i := range count {
		if cell := cleaned.Cell(start+i, TimeColumn); cell != "" {
			g.time = room(g.time, end, expected)
			g.time[position+i] = parseTime(cell)
			s.hashes[i] += term(timeSeed, uint64(g.time[position+i]))
		}
	}
	g.hash = room(g.hash, end, expected)
	copy(g.hash[position:], s.hashes)
}

func (f *feed) gather(texts *pending, hashes []uint64, cleaned *rows.Batch, start int) {
	for c := range f.columns {
		for i := range hashes {
			switch cell := cleaned.Cell(start+i, f.first+c); {
			case cell == "" || c > 0 && repeats(cleaned, start+i, f.first, c):
			case f.values == nil:
				hashes[i] += term(f.seed, xxh3.HashString(cell))
			default:
				hashes[i] += term(f.seed, texts.add(cell, c*len(hashes)+i))
			}
		}
	}
}

// repeats reports whether a node's column c has the same value as an earlier one.
func repeats(cleaned *rows.Batch, row, first, c int) bool {
	for earlier := range c {
		if cleaned.Cell(row, first+earlier) == cleaned.Cell(row, first+c) {
			return true
		}
	}
	return false
}

func parseTime(cell string) int64 {
	seconds, err := strconv.ParseInt(cell, 10, 64)
	if err != nil || seconds <= noTime {
		return badTime
	}
	return seconds
}

// Merge works out the identities of the added rows and of those that stay in
// the graph. The Load cannot be used again.
func (l *Load) Merge() (*Result, error) {
	g, added := l.next, l.next.Rows()
	for _, n := range g.nodes {
		if (added+l.before.Rows()+g.PastRows)*n.Columns > maxValues {
			return nil, errors.New("a graph holds at most 2,147,483,647 rows, divided by the most columns of one node: split the table")
		}
	}
	g.extend(added)
	if l.jobIndex != 0 {
		for row := range g.job {
			g.job[row] = l.jobIndex
		}
	}
	g.appendRows(l.before)
	m := &merger{g: g, before: l.before, added: added, job: l.jobIndex, report: Report{Job: l.job.Name, Rows: added}}
	g.eraseForgotten(added)
	var unhashing sync.WaitGroup
	for _, n := range g.nodes {
		unhashing.Go(n.unhash)
	}
	unhashing.Wait()
	m.live = g.Rows() - g.PastRows
	if !l.job.Unstored {
		if err := m.reconcile(l.job); err != nil {
			return nil, err
		}
	}
	l.releaseScratch()
	result := m.merge()
	if l.job.Unstored {
		result.Graph = nil
	}
	return result, nil
}

// releaseScratch lets the merge reuse what loading needed, which is cheaper than fresh memory.
func (l *Load) releaseScratch() {
	const worthACollection = 1 << 20
	for _, n := range l.next.nodes {
		if n.census != nil {
			n.census.slots = nil
		}
	}
	if l.next.Rows() > worthACollection {
		runtime.GC()
	}
}

// appendRows adds the rows of a graph that g was made from, and then its past rows.
func (g *Graph) appendRows(from *Graph) {
	start := g.Rows()
	from = from.withPast()
	g.extend(start + from.Rows())
	copy(g.hash[start:], from.hash)
	copy(g.time[start:], from.time)
	copy(g.job[start:], from.job)
	copy(g.key[start:], from.key)
	copy(g.copy[start:], from.copy)
	copy(g.identity[start:], from.identity)
	copy(g.marks[start:], from.marks)
	copy(g.previous[start:], from.previous)
	for i, n := range from.nodes {
		for c, column := range n.columns {
			copy(g.nodes[i].columns[c][start:], column)
		}
	}
}
