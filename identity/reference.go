package identity

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/rows"
)

// These stand before the = of a reference that is not a node's.
const (
	oneIDReference = "one_id"
	keyReference   = "key"
)

// ErrNotFound is returned for a reference that fits no row.
var ErrNotFound = errors.New("the store has no such ID, row or identifier")

// Reference names the rows that have a value, or else one row of a job.
type Reference struct {
	Value Value  `json:"value,omitzero"`
	Job   string `json:"job,omitempty"`
	Key   string `json:"key,omitempty"`
}

// String returns the reference as Resolve takes it.
func (r Reference) String() string {
	switch {
	case r.Key != "":
		return keyReference + "=" + r.Job + "/" + r.Key
	case r.Value.Node != "":
		return r.Value.String()
	}
	return ""
}

// target is what a person's reference turned out to mean.
type target struct {
	Reference // zero for an identity
	rows      []uint32
}

// Resolve returns the rows that a reference names, in order. It is one of
//
//	phone=138 1234 5678   a node's value, as typed or as md5:HEX or sha256:HEX
//	one_id=G0000000001    an identity, also by a retired ID
//	key=1001              a row; key=orders/1001 where several jobs have that key
//
// or one of these without what precedes the =, if that leaves no doubt. No
// error quotes a value.
func (g *Graph) Resolve(reference string) ([]uint32, error) {
	t, err := g.resolve(reference)
	return slices.Clone(t.rows), err
}

func (g *Graph) resolve(reference string) (target, error) {
	reference = strings.TrimSpace(reference)
	kind, text, hasKind := strings.Cut(reference, "=")
	var found []target
	switch n := g.nodeNamed(kind); {
	case hasKind && n != nil:
		clean, err := n.clean(text)
		if err != nil {
			return target{}, err
		}
		found = append(found, g.target(Reference{Value: Value{n.Name, clean}}))
	case hasKind && rows.SameName(kind, oneIDReference):
		found = append(found, g.identityTarget(text))
	case hasKind && rows.SameName(kind, keyReference):
		found = g.rowTargets(text)
	default:
		found = append(g.rowTargets(reference), g.identityTarget(reference))
		found = append(found, g.identifierTargets(reference)...)
	}
	found = slices.DeleteFunc(found, func(t target) bool { return len(t.rows) == 0 })
	switch {
	case len(found) == 0 && hasKind && g.nodeNamed(kind) == nil && kind != oneIDReference && kind != keyReference:
		return target{}, fmt.Errorf("%w; before an = it takes one_id, key or one of its nodes: %s", ErrNotFound, strings.Join(g.nodeNames(), ", "))
	case len(found) == 0:
		return target{}, ErrNotFound
	case slices.ContainsFunc(found[1:], func(t target) bool {
		owner := soleOwner(t.rows, g.identity)
		return owner == several || owner != soleOwner(found[0].rows, g.identity)
	}):
		return target{}, fmt.Errorf("that fits different people: write it as %s", describeForms(found))
	}
	return found[0], nil
}

func describeForms(found []target) string {
	forms := make([]string, len(found))
	for i, t := range found {
		t.Value.Text = "…"
		if t.Key != "" {
			t.Key = "…"
		}
		if forms[i] = t.String(); forms[i] == "" {
			forms[i] = oneIDReference + "=…"
		}
	}
	return strings.Join(forms, " or ")
}

func (g *Graph) nodeNames() []string {
	names := make([]string, len(g.nodes))
	for i, n := range g.nodes {
		names[i] = n.Name
	}
	return names
}

// nodeNamed is node for a name that a person typed.
func (g *Graph) nodeNamed(name string) *nodeTable {
	if i, err := rows.FindColumn(g.nodeNames(), name); err == nil {
		return g.nodes[i]
	}
	return nil
}

// numbersOf returns the node of a clean value, and the numbers that it has there.
func (g *Graph) numbersOf(v Value) (*nodeTable, []uint32) {
	n := g.node(v.Node)
	if n == nil {
		return nil, nil
	}
	return n, n.appendNumbers(nil, v.Text)
}

func (g *Graph) identityTarget(id string) target {
	if serial := g.ids.current(g.ids.find(id)); serial != 0 {
		return target{rows: g.members().of(serial)}
	}
	return target{}
}

// identifierTargets tries the text as a value of each node that names a person or a device.
func (g *Graph) identifierTargets(text string) (found []target) {
	strategies := g.strategies()
	for _, n := range g.nodes {
		isMatchedAlone := func(s Strategy) bool { return !s.Suspect && len(s.Match) == 1 && s.Match[0].Node == n.Name }
		if clean, err := n.clean(text); err == nil && n.Name != ExistingID && (n.Type != ids.Text || slices.ContainsFunc(strategies, isMatchedAlone)) {
			found = append(found, g.target(Reference{Value: Value{n.Name, clean}}))
		}
	}
	return found
}

func (g *Graph) rowTargets(text string) (found []target) {
	for _, job := range g.JobList {
		found = append(found, g.target(Reference{Job: job.Name, Key: text}))
		if key, hasJob := strings.CutPrefix(text, job.Name+"/"); hasJob {
			found = append(found, g.target(Reference{Job: job.Name, Key: key}))
		}
	}
	return found
}

func (g *Graph) rowReference(row uint32) Reference {
	return Reference{Job: g.JobList[g.job[row]].Name, Key: g.rowName(row)}
}

func (g *Graph) target(r Reference) target {
	t := target{Reference: r}
	if r.Key == "" {
		n, numbers := g.numbersOf(r.Value)
		for _, number := range numbers {
			t.rows = append(t.rows, n.postings().of(number)...)
		}
		slices.Sort(t.rows)
		t.rows = slices.Compact(t.rows)
		return t
	}
	names := []string{r.Key}
	if mark := strings.LastIndex(r.Key, copyMark); mark > 0 {
		names = append(names, r.Key[:mark])
	}
	for _, name := range names {
		for _, row := range g.rowsNamed(name) {
			if g.rowReference(row) == r {
				t.rows = append(t.rows, row)
			}
		}
	}
	return t
}

// rowsNamed returns the rows of any job that have this key, or this hash.
func (g *Graph) rowsNamed(name string) []uint32 {
	if key := g.keys.find(name); key != 0 {
		return g.keyRows().of(key)
	}
	hash, isHash := parseRowName(name)
	if !isHash {
		return nil
	}
	if found, isDecided := g.decidedRows()[hash]; isDecided {
		return found
	}
	var found []uint32
	for row, other := range g.hash {
		if other == hash {
			found = append(found, uint32(row))
		}
	}
	return found
}

func parseRowName(name string) (hash uint64, isHash bool) {
	digits, hasMark := strings.CutPrefix(name, hashMark)
	hash, err := strconv.ParseUint(digits, 16, 64)
	return hash, hasMark && len(digits) == 16 && err == nil
}

// findDecidedRows finds in one pass all the rows that decisions name by their hashes.
func (g *Graph) findDecidedRows() map[uint64][]uint32 {
	found := map[uint64][]uint32{}
	for _, d := range g.DecisionList {
		for _, key := range []string{d.A.Key, d.B.Key} {
			name, _, _ := strings.Cut(key, copyMark)
			if hash, isHash := parseRowName(name); isHash {
				found[hash] = nil
			}
		}
	}
	for row, hash := range g.hash {
		if rows, isDecided := found[hash]; isDecided {
			found[hash] = append(rows, uint32(row))
		}
	}
	return found
}
