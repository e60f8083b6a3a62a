package identity

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/guiyi/guiyi/internal/flat"
)

// people are the groups of rows that need an ID, numbered from 1. Each array is
// read at random, so it pays to keep them apart and small.
type people struct {
	// least is the lowest hash of each one's rows: an order that no shuffle changes.
	least  []uint64
	rows   []uint32
	serial []uint32
}

// election finds, for each earlier ID, the person who has most of its rows.
// People are numbered from 1.
type election struct {
	people people
	heir   []uint32 // of each serial; while counting, the first person to get a vote
	votes  []uint32 // of each serial, for that person
	rivals map[claim]uint32
}

type claim struct{ serial, person uint32 }

// assignIDs gives each group an ID, and writes it to the rows.
func (m *merger) assignIDs(p *grouping) {
	g, r := m.g, p.rules
	personOf, people := p.people()
	e := &election{people: people, rivals: map[claim]uint32{}}
	e.makeRoom(g.ids.size())
	if g.ids.size() > 1 {
		for row, who := range personOf {
			e.vote(g.identity[row], who)
		}
		for _, v := range m.secondVotes {
			e.vote(v.serial, personOf[v.row])
		}
		m.voteForDropped(r, e, personOf)
	}
	m.voteForExisting(r, e, personOf)
	losers := e.decide()
	m.handOver(e)

	isSplit := map[uint32]bool{}
	for _, loser := range losers {
		isSplit[loser.person] = true
	}
	fresh := p.links[:0]
	for who := 1; who < len(people.rows); who++ {
		m.report.Largest = max(m.report.Largest, int(people.rows[who]))
		if people.serial[who] == 0 {
			fresh = append(fresh, uint32(who))
		}
	}
	g.ids.reserve(len(fresh))
	m.changes = flat.Grow(m.changes, len(fresh))
	for _, item := range byHash(len(fresh), func(i uint32) uint64 { return people.least[fresh[i]] }) {
		who, serial := fresh[uint32(item)], g.ids.mint()
		people.serial[who], g.ids.fate[serial] = serial, serial
		if len(losers) == 0 || !isSplit[who] {
			m.changes = append(m.changes, change{Created, serial, 0})
			m.report.Created++
		}
	}
	for _, loser := range losers {
		m.log(Split, people.serial[loser.person], loser.serial)
	}
	if len(g.Undo) > 0 {
		m.markMoves(func(row int) uint32 { return people.serial[personOf[row]] })
	}
	inParts(len(personOf), func(from, to int) {
		for row, who := range personOf[from:to] {
			g.identity[from+row] = people.serial[who]
		}
	})
	m.report.Identities = len(people.rows) - 1
}

// people numbers the groups. A row with no usable value is nobody's.
// It borrows the trial's memory for personOf.
func (p *grouping) people() (personOf []uint32, all people) {
	personOf = p.trial
	isUsable := p.usableRows()
	for row, root := range p.group {
		isUsable[root] |= isUsable[row]
	}
	count := uint32(0)
	for row, root := range p.group {
		isFirst := bit(int(root) == row) & uint32(isUsable[row])
		count += isFirst
		personOf[row] = count & -isFirst
		personOf[row] = personOf[root]
	}
	var counting sync.WaitGroup
	counting.Go(func() {
		rows := flat.Make[uint32](int(count) + 1)
		for _, who := range personOf {
			rows[who]++
		}
		all.rows, all.serial = rows, flat.Make[uint32](len(rows))
	})
	least := flat.Make[uint64](int(count) + 1)
	for who := range least {
		least[who] = math.MaxUint64
	}
	for row, hash := range p.g.hash[:len(personOf)] {
		least[personOf[row]] = min(least[personOf[row]], hash)
	}
	counting.Wait()
	all.least = least
	return personOf, all
}

// usableRows has a 1 for each live row with a value that is not barred.
func (r *rules) usableRows() []uint8 {
	isUsable := flat.Make[uint8](r.live)
	for _, n := range r.g.nodes {
		standings := r.standings[n]
		if len(standings) == 1 {
			continue
		}
		inParts(r.live, func(from, to int) {
			part := isUsable[from:to]
			for _, column := range n.columns {
				for row, number := range column[from:to] {
					part[row] |= uint8(bit(number != 0) & bit(!standings[number].isBarred()))
				}
			}
		})
	}
	return isUsable
}

func (e *election) makeRoom(serials int) {
	e.heir, e.votes = flat.Extend(e.heir, serials), flat.Extend(e.votes, serials)
}

func (e *election) vote(serial, who uint32) {
	switch {
	case serial == 0 || who == 0:
	case e.heir[serial] == 0 || e.heir[serial] == who:
		e.heir[serial] = who
		e.votes[serial]++
	default:
		e.rivals[claim{serial, who}]++
	}
}

// decide settles the contested IDs, and returns the claims that lost.
func (e *election) decide() (losers []claim) {
	order := func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.serial, b.serial), cmp.Compare(e.people.least[a.person], e.people.least[b.person]), cmp.Compare(a.person, b.person))
	}
	for _, rival := range slices.Collect(maps.Keys(e.rivals)) {
		holder, votes := claim{rival.serial, e.heir[rival.serial]}, e.rivals[rival]
		if cmp.Or(cmp.Compare(e.votes[rival.serial], votes), cmp.Compare(e.people.rows[holder.person], e.people.rows[rival.person]), order(rival, holder)) < 0 {
			e.heir[rival.serial], e.votes[rival.serial], rival = rival.person, votes, holder
		}
		losers = append(losers, rival)
	}
	slices.SortFunc(losers, order)
	return losers
}

// handOver gives each person the oldest ID that they won, and retires the others.
func (m *merger) handOver(e *election) {
	ids := &m.g.ids
	for serial, who := range e.heir {
		if held := &e.people.serial[who]; who != 0 && (*held == 0 || ids.compareAge(uint32(serial), *held) < 0) {
			*held = uint32(serial)
		}
	}
	for serial := uint32(1); int(serial) < ids.size(); serial++ {
		wasLive, fate := ids.fate[serial] == serial, e.people.serial[e.heir[serial]]
		switch {
		case fate == 0 && !wasLive:
			continue
		case fate == 0:
			m.log(Ended, serial, 0)
		case fate != serial:
			m.log(Merged, serial, fate)
		case !wasLive && m.isRollback:
			m.log(Restored, serial, 0)
		case !wasLive:
			m.log(Adopted, serial, 0)
		}
		ids.fate[serial] = fate
	}
}

// voteForDropped lets each dropped row speak for the person whom it would
// have joined, or else for the row that now has its key. So a person keeps
// their ID even if every one of their rows is another.
func (m *merger) voteForDropped(r *rules, e *election, personOf []uint32) {
	g := m.g
	if len(m.successors) == 0 {
		return
	}
	var strategies []*ownership
	for _, k := range r.indexes {
		if !k.Suspect {
			strategies = append(strategies, k.ownedBy(personOf, g.time))
		}
	}
	isOther := m.strangers(r, personOf, len(e.people.rows))
	for row := m.live; row < m.live+len(m.successors); row++ {
		serial, who := g.identity[row], uint32(0)
		for _, o := range strategies {
			// Of two owners neither is chosen: the order of columns must have no say.
			for _, column := range o.columns {
				if owner := o.owner(column[row], g.time[row]); owner != 0 && owner != who && (owner == several || !isOther(serial, owner)) {
					if who != 0 {
						owner = several
					}
					who = owner
				}
			}
			if who != 0 {
				break
			}
		}
		if successor := m.successors[row-m.live]; (who == 0 || who == several) && successor != 0 && !isOther(serial, personOf[successor-1]) {
			who = personOf[successor-1]
		}
		if who != several {
			e.vote(serial, who)
		}
	}
}

// strangers returns a test of whether an earlier identity and a person differ
// in a node that each has at most one of.
func (m *merger) strangers(r *rules, personOf []uint32, people int) func(serial, who uint32) bool {
	type holdings struct{ ofSerial, ofPerson []uint32 }
	var nodes []holdings
	for _, n := range m.g.limited() {
		if n.Limit > 1 {
			continue
		}
		h := holdings{flat.Make[uint32](m.g.ids.size()), flat.Make[uint32](people)}
		for _, column := range n.columns {
			for row, number := range column[:m.live+len(m.successors)] {
				if number != 0 && r.standings[n][number] != blocked {
					if h.ofSerial[m.g.identity[row]] = number; row < m.live {
						h.ofPerson[personOf[row]] = number
					}
				}
			}
		}
		nodes = append(nodes, h)
	}
	return func(serial, who uint32) bool {
		return slices.ContainsFunc(nodes, func(h holdings) bool {
			return h.ofSerial[serial] != 0 && h.ofPerson[who] != 0 && h.ofSerial[serial] != h.ofPerson[who]
		})
	}
}

// voteForExisting lets rows claim their existing IDs, unless those are held
// already or were merged away. Of IDs adopted together, the lower is the older.
func (m *merger) voteForExisting(r *rules, e *election, personOf []uint32) {
	n, ids := m.g.node(ExistingID), &m.g.ids
	if n == nil || n.values.size() == 1 {
		return
	}
	liveRows := func(number uint32) []uint32 {
		rows := n.postings().of(number)
		end, _ := slices.BinarySearch(rows, uint32(m.live))
		return rows[:end]
	}
	claimAll := func(serial, number uint32) {
		for _, row := range liveRows(number) {
			e.vote(serial, personOf[row])
		}
	}
	var unknown []uint32
	for number := uint32(1); int(number) < n.values.size(); number++ {
		switch serial := ids.find(n.values.text(number)); {
		case r.standings[n][number].isBarred() || len(liveRows(number)) == 0:
		case serial == 0:
			unknown = append(unknown, number)
		case e.heir[serial] == 0 && (ids.fate[serial] == 0 || ids.fate[serial] == serial):
			claimAll(serial, number)
		}
	}
	slices.SortFunc(unknown, func(a, b uint32) int {
		x, y := n.values.text(a), n.values.text(b)
		return cmp.Or(len(x)-len(y), strings.Compare(x, y))
	})
	e.makeRoom(ids.size() + len(unknown))
	for _, number := range unknown {
		claimAll(ids.adopt(n.values.text(number)), number)
	}
}
