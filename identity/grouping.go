package identity

import (
	"iter"

	"github.com/guiyi/guiyi/internal/flat"
	"github.com/guiyi/guiyi/internal/prefetch"
)

// linksPerChain is how many times MaxLinks of one strategy's keys may chain
// people together. Past that, each key is plausible but the whole is not: think
// of the computers of a school and its pupils.
const linksPerChain = 50

// grouping joins the live rows, one strategy after another.
type grouping struct {
	*rules
	// group has the first row of each row's group so far.
	group forest
	trial forest
	sets  int
	links []uint32 // a row for each key that joined something in the trial
	hubs  []uint32
}

func newGrouping(r *rules) *grouping {
	p := &grouping{rules: r, group: newForest(r.live), trial: flat.Make[uint32](r.live), sets: r.live}
	keys := 0
	for _, k := range r.indexes {
		keys = max(keys, int(k.size()))
	}
	p.hubs, p.links = flat.Make[uint32](keys), flat.Make[uint32](keys)
	return p
}

// applyStrategy joins the rows that share a key.
func (p *grouping) applyStrategy(k *keyIndex, limited []*nodeTable) StrategyReport {
	sets := k.groups(p.g.time)
	if k.MaxGap > 0 {
		return p.apply(sets, limited, k.maxLinks())
	}
	p.tryKeys(k)
	return p.review(sets, limited, k.maxLinks())
}

// apply joins each of the sets of rows.
func (p *grouping) apply(sets iter.Seq[[]uint32], limited []*nodeTable, maxLinks int) StrategyReport {
	copy(p.trial, p.group)
	p.links = p.links[:0]
	for rows := range sets {
		first, joins := p.group[rows[0]], false
		for _, row := range rows[1:] {
			if other := p.group[row]; other != first {
				p.trial.join(first, other)
				joins = true
			}
		}
		if joins {
			p.links = append(p.links, first)
		}
	}
	return p.review(sets, limited, maxLinks)
}

// tryKeys makes the same trial as apply, straight from the columns. Its loops
// have no branch on the data, so that many cache misses are under way at once.
func (p *grouping) tryKeys(k *keyIndex) {
	// A key's hub is one more than the group of its first row, and has this bit once it has joined something.
	// The bit alone marks a key that may join nothing, which spares a look at its standing.
	const hasJoined, barred = 1 << 31, 1 << 31
	type edge struct{ hub, other uint32 }
	var edges [1024]edge
	var loads prefetch.List
	hubs, trial := p.hubs[:k.size()], p.trial
	inParts(len(hubs), func(from, to int) {
		for key, s := range k.standings[from:to] {
			hubs[from+key] = barred * bit(s.isBarred())
		}
	})
	hubs[0] = barred
	inParts(len(trial), func(from, to int) { copy(trial[from:to], p.group[from:to]) })
	for _, column := range k.columns {
		for start := 0; start < p.live; start += len(edges) {
			end, found := min(start+len(edges), p.live), uint32(0)
			groups := p.group[start:end]
			for i, key := range column[start:end] {
				own, hub := groups[i]+1, hubs[key]
				hub |= own & -bit(hub == 0)
				joins := bit(hub&^hasJoined != own) & bit(hub != barred)
				hubs[key] = hub | joins*hasJoined
				edges[found] = edge{hub&^hasJoined - 1, own - 1}
				found += joins
			}
			for _, e := range edges[:found] {
				prefetch.Add(&loads, &trial[e.hub])
				prefetch.Add(&loads, &trial[e.other])
			}
			loads.Start()
			for _, e := range edges[:found] {
				trial.join(e.hub, e.other)
			}
		}
	}
	links, count := p.links[:len(hubs)], uint32(0)
	for _, hub := range hubs {
		links[count] = hub&^hasJoined - 1
		count += bit(hub > barred)
	}
	p.links = links[:count]
}

// review keeps the trial, which joined all the sets at once so that no order
// had a say, and goes back only over the groups that came out wrong.
func (p *grouping) review(sets iter.Seq[[]uint32], limited []*nodeTable, maxLinks int) (report StrategyReport) {
	left := p.trial.flatten()

	runaway, conflicted := p.runaways(maxLinks), p.conflicts(limited)
	report.Runaways = len(runaway)
	if len(runaway)+len(conflicted) > 0 {
		var disputed [][]uint32
		for rows := range sets {
			if root := p.trial[rows[0]]; conflicted[root] && !runaway[root] {
				disputed = append(disputed, rows)
			}
		}
		c := newConflict(p.rules, p.trial, limited)
		for row, root := range p.trial {
			if runaway[root] || conflicted[root] {
				p.trial[row] = p.group[row]
			}
			if !conflicted[root] {
				continue
			}
			if all := c.appendMarks(c.marks[p.group[row]], uint32(row)); len(all) > 0 {
				c.marks[p.group[row]] = all
			}
		}
		for root, all := range c.marks {
			c.marks[root] = all.inOrder()
		}
		report.Conflicts = c.settle(disputed)
		left = p.trial.flatten()
	}
	report.Joined = p.sets - left
	p.group, p.trial, p.sets = p.trial, p.group, left
	return report
}

// runaways returns the roots of the trial's groups that too many keys went into.
func (p *grouping) runaways(maxLinks int) map[uint32]bool {
	most := linksPerChain * maxLinks
	if len(p.links) <= most {
		return nil
	}
	// Counting in a small table first spares most runs a table of all the rows.
	var shared [1 << 16]uint32
	for i, row := range p.links {
		p.links[i] = p.trial[row]
		shared[uint16(p.links[i])]++
	}
	counts, roots := map[uint32]int{}, map[uint32]bool{}
	for _, root := range p.links {
		if int(shared[uint16(root)]) > most {
			if counts[root]++; counts[root] > most {
				roots[root] = true
			}
		}
	}
	return roots
}

// conflicts returns the roots of the trial's groups that break a limit or an unlink.
func (p *grouping) conflicts(limited []*nodeTable) map[uint32]bool {
	roots := map[uint32]bool{}
	for _, n := range limited {
		type tally struct{ last, count uint32 }
		tallies, rowsOf := flat.Make[tally](p.live), n.postings()
		for number := range rowsOf.size() {
			if p.standings[n][number] == blocked {
				continue
			}
			for _, row := range rowsOf.of(number) {
				if int(row) >= p.live {
					break
				}
				if t := &tallies[p.trial[row]]; t.last != number {
					if t.last, t.count = number, t.count+1; int(t.count) > n.Limit {
						roots[p.trial[row]] = true
					}
				}
			}
		}
	}
	for _, u := range p.unlinks {
		leaving := map[uint32]bool{}
		for _, row := range u.leaving {
			leaving[p.trial[row]] = true
		}
		for _, row := range u.staying {
			if leaving[p.trial[row]] {
				roots[p.trial[row]] = true
			}
		}
	}
	return roots
}

// limited returns the nodes that have a limit.
func (g *Graph) limited() (nodes []*nodeTable) {
	for _, n := range g.nodes {
		if n.Limit > 0 {
			nodes = append(nodes, n)
		}
	}
	return nodes
}
