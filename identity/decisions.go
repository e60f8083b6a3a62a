package identity

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Action is a kind of manual decision.
type Action string

// Stores hold these words, so they never change.
const (
	// Link makes A and B one person.
	Link Action = "link"
	// Unlink takes A out of B's identity. Rows that could go either way stay with B.
	Unlink Action = "unlink"
	// Forget erases the value A from every row, now and in later loads.
	Forget Action = "forget"
	// Block keeps the value A from joining rows.
	Block Action = "block"
	// Allow keeps the value A out of quarantine.
	Allow Action = "allow"
	// Revoke removes the decisions on A, or with a B those on the pair. It
	// cannot undo Forget.
	Revoke Action = "revoke"
)

// Request asks for a decision. A and B are references as Resolve takes them.
type Request struct {
	Action Action
	A, B   string
}

// Decision is a request as the graph keeps it.
type Decision struct {
	Action Action    `json:"action"`
	A      Reference `json:"a"`
	B      Reference `json:"b,omitzero"`
	// Digests recognise a forgotten value, of which A has only the node.
	Digests []string `json:"digests,omitempty"`
}

// Decide records decisions and merges again. It leaves g as it is, and any
// error is a fault of a request.
func (g *Graph) Decide(requests ...Request) (*Result, error) {
	next := g.withoutRows()
	next.appendRows(g)
	for i, request := range requests {
		d, err := g.decision(request)
		if err != nil {
			if len(requests) > 1 {
				err = fmt.Errorf("%s number %d: %w", request.Action, i+1, err)
			}
			return nil, err
		}
		switch {
		case d.Action == Forget:
			next.forget(d.A.Value, g)
		case d.Action != Revoke:
			next.DecisionList = append(next.DecisionList, d)
		case !next.revoke(d):
			return nil, errors.New("there is no such decision to revoke: name it as `identity decisions` shows it")
		}
	}
	if slices.ContainsFunc(requests, func(r Request) bool { return r.Action == Forget }) {
		next.eraseForgotten(next.Rows())
		next.restateDecisions(g)
	}
	next.dropReplaced()
	m := &merger{g: next, before: g, live: g.Rows()}
	return m.merge(), nil
}

// subject is what a decision is about, whichever way round.
type subject [2]string

func (d Decision) subject() subject {
	a, b := d.A.String()+strings.Join(d.Digests, ""), d.B.String()
	return subject{max(a, b), min(a, b)}
}

// dropReplaced keeps only the last decision on each subject, in the place of the first.
func (g *Graph) dropReplaced() {
	places := map[subject]int{}
	var kept []Decision
	for _, d := range g.DecisionList {
		if at, isKnown := places[d.subject()]; isKnown {
			kept[at] = d
		} else {
			places[d.subject()], kept = len(kept), append(kept, d)
		}
	}
	g.DecisionList = kept
}

func (g *Graph) revoke(request Decision) (found bool) {
	count := len(g.DecisionList)
	g.DecisionList = slices.DeleteFunc(g.DecisionList, func(d Decision) bool {
		isAlone := request.B == Reference{}
		return d.Action != Forget && (d.subject() == request.subject() || isAlone && (d.A == request.A || d.B == request.A))
	})
	return len(g.DecisionList) < count
}

func (g *Graph) decision(r Request) (d Decision, err error) {
	d.Action = r.Action
	switch r.Action {
	case Forget, Block, Allow:
		d.A.Value, err = g.parseValue(r.A)
	case Link, Unlink:
		d.A, d.B, err = g.pair(r)
	case Revoke:
		if d.A, err = g.decided(r.A); err == nil && r.B != "" {
			d.B, err = g.decided(r.B)
		}
	default:
		err = fmt.Errorf("there is no decision %q", r.Action)
	}
	return d, err
}

// parseValue reads node=value, which no row need have yet.
func (g *Graph) parseValue(reference string) (Value, error) {
	name, text, _ := strings.Cut(reference, "=")
	n := g.nodeNamed(name)
	if n == nil {
		return Value{}, fmt.Errorf("write the value as NODE=VALUE, where the store's nodes are %s", strings.Join(g.nodeNames(), ", "))
	}
	clean, err := n.clean(text)
	return Value{n.Name, clean}, err
}

// decided reads a reference that a decision has, though its rows may be gone.
func (g *Graph) decided(reference string) (Reference, error) {
	if value, err := g.parseValue(reference); err == nil {
		return Reference{Value: value}, nil
	}
	for _, d := range g.DecisionList {
		for _, r := range []Reference{d.A, d.B} {
			if r.String() == reference {
				return r, nil
			}
		}
	}
	t, err := g.resolve(reference)
	return g.lasting(t), err
}

// pair checks that a link or an unlink can hold.
func (g *Graph) pair(r Request) (a, b Reference, err error) {
	var sides [2]target
	for i, reference := range []string{r.A, r.B} {
		side := [...]string{"the first", "the second"}[i]
		if sides[i], err = g.resolve(reference); err != nil {
			return a, b, fmt.Errorf("%s: %w", side, err)
		}
		switch owner := soleOwner(sides[i].rows, g.identity); {
		case owner == 0:
			return a, b, fmt.Errorf("%s has no identity, as its values are all blocked or quarantined", side)
		case owner == several && r.Action == Link:
			return a, b, fmt.Errorf("%s belongs to several identities: name one by its ID, or a row by its key", side)
		}
	}
	a, b = g.lasting(sides[0]), g.lasting(sides[1])
	if row, isShared := firstShared(sides[0].rows, sides[1].rows); isShared && r.Action == Unlink {
		return a, b, fmt.Errorf("a row of %s has both, and a row is one person: unlink that row by its key, or block one of the values", g.JobList[g.job[row]].Name)
	}
	if a == b {
		return a, b, errors.New("both name the same rows")
	}
	if r.Action == Link {
		one, other := g.identity[sides[0].rows[0]], g.identity[sides[1].rows[0]]
		switch n, u := g.rules().objection(slices.Concat(g.members().of(one), g.members().of(other))); {
		case one == other:
		case n != nil:
			err = fmt.Errorf("together they would have more than %d of %s, which is that node's limit: block or forget the wrong value first", n.Limit, n.Name)
		case u != nil && u.subject() != (Decision{A: a, B: b}).subject():
			err = errors.New("an earlier unlink keeps them apart: find it with `identity why`, and revoke it first")
		}
	}
	return a, b, err
}

func firstShared(a, b []uint32) (row uint32, found bool) {
	for _, row := range a {
		if _, found := slices.BinarySearch(b, row); found {
			return row, true
		}
	}
	return 0, false
}

// lasting returns a reference that outlives the IDs and, if it can, the rows.
// For an identity that is its strongest identifier.
func (g *Graph) lasting(t target) Reference {
	if t.Reference != (Reference{}) || len(t.rows) == 0 {
		return t.Reference
	}
	rows := slices.SortedFunc(slices.Values(t.rows), g.compareRows)
	for _, k := range g.rules().indexes {
		if !k.isSingle() || k.Suspect || k.MaxGap > 0 {
			continue
		}
		isTried := map[uint32]bool{0: true}
		for _, row := range rows {
			for _, column := range k.columns {
				if key := column[row]; !isTried[key] && soleOwner(k.near(key, noTime, g.time), g.identity) == g.identity[row] {
					return Reference{Value: k.nodes[0].value(key)}
				}
				isTried[column[row]] = true
			}
		}
	}
	return g.rowReference(rows[0])
}

// compareRows is an order of rows that their positions have no say in.
func (g *Graph) compareRows(a, b uint32) int {
	return cmp.Or(cmp.Compare(g.time[a], g.time[b]), cmp.Compare(g.hash[a], g.hash[b]),
		strings.Compare(g.JobList[g.job[a]].Name, g.JobList[g.job[b]].Name), cmp.Compare(g.copy[a], g.copy[b]))
}

// unlink is an Unlink decision's rows.
type unlink struct {
	Decision
	leaving, staying []uint32
}

func (r *rules) liveRows(reference Reference) []uint32 {
	return slices.DeleteFunc(r.g.target(reference).rows, func(row uint32) bool { return int(row) >= r.live })
}

func (r *rules) findUnlinks() {
	for _, d := range r.g.DecisionList {
		if d.Action != Unlink {
			continue
		}
		u := unlink{d, r.liveRows(d.A), r.liveRows(d.B)}
		// A row that has come to hold both must not be at odds with itself.
		u.staying = slices.DeleteFunc(u.staying, func(row uint32) bool {
			_, leaves := slices.BinarySearch(u.leaving, row)
			return leaves
		})
		r.unlinks = append(r.unlinks, u)
	}
}

// links returns the pairs of rows that decisions join. A value stands for its
// earliest row, which is not that of a stranger who got the number later.
func (r *rules) links() (pairs [][]uint32) {
	for _, d := range r.g.DecisionList {
		if d.Action != Link {
			continue
		}
		if a, b := r.liveRows(d.A), r.liveRows(d.B); len(a) > 0 && len(b) > 0 {
			pairs = append(pairs, []uint32{slices.MinFunc(a, r.g.compareRows), slices.MinFunc(b, r.g.compareRows)})
		}
	}
	return pairs
}

// objection returns the limited node or the unlink that keeps these rows from being one person.
func (r *rules) objection(rows []uint32) (*nodeTable, *unlink) {
	c := newConflict(r, nil, r.g.limited())
	var all marks
	for _, row := range rows {
		all = c.appendMarks(all, row)
	}
	switch constraint, isBroken := c.broken(all.inOrder()); {
	case !isBroken:
		return nil, nil
	case constraint < len(c.limited):
		return c.limited[constraint], nil
	default:
		return nil, &r.unlinks[constraint-len(c.limited)]
	}
}
