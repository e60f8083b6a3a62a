package identity

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/internal/flat"
)

// Graph is merged rows and their identities. It never changes, and is safe for
// concurrent use. What its methods return does not share the snapshot's memory.
type Graph struct {
	manifest
	nodes []*nodeTable
	keys  dictionary
	ids   registry

	rowTable

	members func() *postings // the rows of each serial
	keyRows func() *postings // the rows of each key
	rules   func() *rules

	decidedRows func() map[uint64][]uint32
}

// rowTable has an item for each row in each array.
type rowTable struct {
	job      []uint32 // a position in manifest.JobList
	key      []uint32 // in keys
	hash     []uint64 // the sum of the terms of the key, the time and each value
	copy     []uint32 // how many rows of the job with this hash come before it
	time     []int64  // Unix seconds, noTime or badTime
	identity []uint32 // a serial in ids; 0 for a row with no usable value

	// These may be nil where there is nothing to undo.
	marks    []uint32
	previous []uint32 // the identity of a row before it was moved
}

const (
	noTime  = 0
	badTime = -1
)

// manifest is the part of a graph that does not grow with its rows.
type manifest struct {
	JobList        []Job        `json:"jobs"`
	DecisionList   []Decision   `json:"decisions"`
	QuarantineList []Quarantine `json:"quarantined"`
	// Salt goes into the digests of forgotten values.
	Salt     uint64          `json:"salt,string"`
	Undo     map[string]undo `json:"undo,omitempty"` // by the job's name
	PastRows int             `json:"past_rows,omitempty"`
}

// nodeTable holds one node's values.
type nodeTable struct {
	Node
	values dictionary
	census *census // in place of values, where a load is not stored
	// columns[i][row] is a number in values. A row has no number twice, and may
	// have a 0 in any column.
	columns [][]uint32

	postings func() *postings  // the rows of each value
	held     func() []ids.Hash // the kinds of digest among the values
	// plainOf maps the digests of the plain values back to them.
	plainOf map[ids.Hash]func() *digestIndex
}

// New returns a graph with no rows.
func New() *Graph {
	g := &Graph{}
	g.resetIndexes()
	return g
}

// resetIndexes has each index built at its next use.
func (g *Graph) resetIndexes() {
	lazily := func(size func() int, columns func() [][]uint32) func() *postings {
		return sync.OnceValue(func() *postings { return new(newPostings(size(), g.Rows(), columns()...)) })
	}
	g.members = lazily(g.ids.size, func() [][]uint32 { return [][]uint32{g.identity} })
	g.keyRows = lazily(g.keys.size, func() [][]uint32 { return [][]uint32{g.key} })
	g.decidedRows = sync.OnceValue(g.findDecidedRows)
	g.rules = sync.OnceValue(func() *rules { return newRules(g, g.Rows()) })
	for _, n := range g.nodes {
		n.postings = lazily(n.size, func() [][]uint32 { return n.columns })
		n.held = sync.OnceValue(n.hashesHeld)
		n.plainOf = map[ids.Hash]func() *digestIndex{}
		for _, hash := range hashes {
			n.plainOf[hash] = sync.OnceValue(func() *digestIndex { return n.indexDigests(hash) })
		}
	}
}

// Rows returns the number of rows.
func (g *Graph) Rows() int { return len(g.hash) }

// Nodes returns the nodes of all the graph's jobs.
func (g *Graph) Nodes() []Node {
	nodes := make([]Node, len(g.nodes))
	for i, n := range g.nodes {
		nodes[i] = n.Node
	}
	return nodes
}

// Jobs returns the jobs that have loaded rows.
func (g *Graph) Jobs() []Job { return slices.Clone(g.JobList) }

// Decisions returns the manual decisions, oldest first.
func (g *Graph) Decisions() []Decision { return slices.Clone(g.DecisionList) }

// Quarantined returns the values that join nothing, the most shared first.
func (g *Graph) Quarantined() []Quarantine { return slices.Clone(g.QuarantineList) }

// node returns nil if there is none of this name.
func (g *Graph) node(name string) *nodeTable {
	if i := slices.IndexFunc(g.nodes, func(n *nodeTable) bool { return n.Name == name }); i >= 0 {
		return g.nodes[i]
	}
	return nil
}

// Record is one row of a graph.
type Record struct {
	Job string `json:"job"`
	// Key is the row's key, or else a hash of its cleaned nodes. The second of
	// two identical rows has ~2 after it, and so on.
	Key       string    `json:"key"`
	OneID     string    `json:"one_id"`
	SuspectID string    `json:"suspect_id"`
	Time      time.Time `json:"time,omitzero"`
	Nodes     []Value   `json:"nodes"`
}

// Record returns a row, from 0 up to Rows.
func (g *Graph) Record(row int) Record {
	serial := g.identity[row]
	r := Record{Job: g.JobList[g.job[row]].Name, Key: g.rowName(uint32(row)), OneID: g.ids.name(serial), SuspectID: g.ids.name(g.ids.suspectOf(serial))}
	if g.time[row] > noTime {
		r.Time = time.Unix(g.time[row], 0).UTC()
	}
	for _, n := range g.nodes {
		first := len(r.Nodes)
		for _, column := range n.columns {
			if column[row] != 0 {
				r.Nodes = append(r.Nodes, n.value(column[row]))
			}
		}
		slices.SortFunc(r.Nodes[first:], func(a, b Value) int { return strings.Compare(a.Text, b.Text) })
	}
	return r
}

// size is one more than the highest number of a value.
func (n *nodeTable) size() int {
	if n.census != nil {
		return int(n.census.count) + 1
	}
	return n.values.size()
}

func (n *nodeTable) value(number uint32) Value {
	if n.census != nil {
		return Value{n.Name, n.census.frequent[number]}
	}
	return Value{n.Name, strings.Clone(n.values.text(number))}
}

const (
	hashMark = "r"
	copyMark = "~"
)

func (g *Graph) rowName(row uint32) string {
	name := strings.Clone(g.keys.text(g.key[row]))
	if name == "" {
		name = fmt.Sprintf("%s%016x", hashMark, g.hash[row])
	}
	if g.copy[row] > 0 {
		name += copyMark + strconv.Itoa(int(g.copy[row])+1)
	}
	return name
}

// numberColumns lists the arrays of 32 bits that every snapshot has for each row.
func (g *Graph) numberColumns() []*[]uint32 {
	columns := []*[]uint32{&g.job, &g.key, &g.copy, &g.identity}
	for _, n := range g.nodes {
		for i := range n.columns {
			columns = append(columns, &n.columns[i])
		}
	}
	return columns
}

func (g *Graph) allColumns() []*[]uint32 { return append(g.numberColumns(), &g.marks, &g.previous) }

// extend gives every array at least this many rows.
func (g *Graph) extend(count int) {
	g.hash, g.time = flat.Extend(g.hash, count), flat.Extend(g.time, count)
	for _, column := range g.allColumns() {
		*column = flat.Extend(*column, count)
	}
}

// keep leaves only these rows, in this order.
func (g *Graph) keep(rows []uint32) {
	isInOrder := slices.IsSorted(rows)
	g.hash, g.time = keep(g.hash, rows, isInOrder), keep(g.time, rows, isInOrder)
	for _, column := range g.allColumns() {
		*column = keep(*column, rows, isInOrder)
	}
}

// keep is pick that spares fresh memory: it works in place where it can, and
// does not touch a column that nothing was ever written to.
func keep[T comparable](items []T, positions []uint32, isInOrder bool) []T {
	var zero T
	switch {
	case !slices.ContainsFunc(items, func(item T) bool { return item != zero }):
	case !isInOrder:
		return pick(items, positions)
	default:
		for i, position := range positions {
			items[i] = items[position]
		}
	}
	return items[:len(positions):len(positions)]
}

func pick[T any](items []T, positions []uint32) []T {
	picked := flat.Make[T](len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}
