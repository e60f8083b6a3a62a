package address

import "github.com/guiyi/guiyi/internal/prefetch"

// A large library does not fit the processor's caches, and each step from an
// estate to a room waits for memory. So addresses go through the direct path in
// groups, a stage at a time, and each stage asks for the memory that the next
// will read. One group's stages run between the results of the group before,
// which leaves that memory time to arrive.

const laneCount = 16

// batch is a Matcher's work on the texts given to Feed.
type batch struct {
	waiting []string
	lanes   [2][]*Matcher // for the group being finished and the group being prepared, by turns
	ready   []*Matcher    // lanes that have only to finish
	coming  []*Matcher
	walking []*Matcher // of those coming, the ones that are still on their way down
	stage   stage
	wanted  prefetch.List
}

type stage uint8

const (
	readTexts stage = iota
	findAnchors
	findPaths
	startWalks
	aimWalks
	stepWalks
	findRows
	prepared
)

// Feed gives the Matcher many addresses at once, for Next to link in order.
// The results are those of Link, but come faster.
func (m *Matcher) Feed(texts []string) {
	m.waiting, m.ready = texts, nil
	m.takeGroup()
}

// Next returns the Result of the next text given to Feed, or nil after the
// last. The Result is valid until the next call.
func (m *Matcher) Next() *Result {
	if len(m.ready) == 0 {
		if len(m.coming) == 0 {
			return nil
		}
		for m.stage != prepared {
			m.advance()
		}
		m.ready = m.coming
		m.takeGroup()
	}
	m.advance()
	lane := m.ready[0]
	m.ready = m.ready[1:]
	lane.finish()
	m.row = lane.row
	return &lane.result
}

func (m *Matcher) takeGroup() {
	m.lanes[0], m.lanes[1] = m.lanes[1], m.lanes[0]
	size := min(laneCount, len(m.waiting))
	for len(m.lanes[0]) < size {
		lane := &Matcher{parser: parser{reading: reading{Index: m.Index}}, nearSearch: m.nearSearch, minScore: m.minScore}
		lane.setHome(m.home)
		m.lanes[0] = append(m.lanes[0], lane)
	}
	m.coming, m.stage = m.lanes[0][:size], readTexts
}

// advance runs one stage for the coming group.
func (m *Matcher) advance() {
	switch m.stage {
	case readTexts:
		m.walking = m.walking[:0]
		for i, lane := range m.coming {
			lane.direct = directWalk{}
			if lane.begin(m.waiting[i]); len(lane.starts) > 0 {
				m.walking = append(m.walking, lane)
				prefetch.Add(&m.wanted, &lane.starts[0])
			}
		}
		m.waiting = m.waiting[len(m.coming):]
	case findAnchors:
		m.wantAnchors()
	case findPaths:
		m.wantPaths()
	case startWalks:
		for _, lane := range m.walking {
			lane.startDirectly()
		}
		m.stage = aimWalks
		fallthrough
	case aimWalks:
		m.aimAll()
	case stepWalks:
		m.stepAll()
	case findRows:
		m.wantFields()
	case prepared:
		return
	}
	m.stage++
	m.wanted.Start()
}

func (m *Matcher) wantAnchors() {
	const mostWanted = 8
	for _, lane := range m.walking {
		for _, start := range lane.starts[:min(len(lane.starts), mostWanted)] {
			prefetch.Add(&m.wanted, &m.places[start.place])
		}
	}
}

func (m *Matcher) wantPaths() {
	for _, lane := range m.walking {
		anchor := &m.places[lane.starts[0].place]
		prefetch.Add(&m.wanted, &m.hints[anchor.firstChild])
		// An estate's road number and road are laid out just before it.
		prefetch.Add(&m.wanted, &m.places[anchor.parent])
		prefetch.Add(&m.wanted, &m.places[max(anchor.parent, 2)-2])
	}
}

func (m *Matcher) aimAll() {
	for _, lane := range m.walking {
		if lane.walksOn(&lane.direct) {
			lane.aim(&lane.direct)
			prefetch.Add(&m.wanted, &m.places[lane.direct.firstChild])
		}
	}
}

// stepAll sets the stage back while any walk goes on.
func (m *Matcher) stepAll() {
	walking := m.walking[:0]
	for _, lane := range m.walking {
		w := &lane.direct
		if lane.walksOn(w) {
			lane.stepDown(w)
		}
		if lane.walksOn(w) {
			walking = append(walking, lane)
			prefetch.Add(&m.wanted, &m.hints[m.places[w.from].firstChild])
		} else if row := m.places[w.place].row; row != noRow {
			prefetch.Add(&m.wanted, &m.rows[row-1])
			prefetch.Add(&m.wanted, &m.rows[min(int(row)+usualRow, len(m.rows)-1)])
		}
	}
	if m.walking = walking; len(walking) > 0 {
		m.stage = aimWalks - 1
	}
}

// The usual sizes in bytes of a row and of its head.
const usualRow, usualHead, cacheLine = 28, 256, 64

func (m *Matcher) wantFields() {
	for _, lane := range m.coming {
		p := &m.places[lane.direct.place]
		if p.row == noRow {
			continue
		}
		head, tail := m.sharedOffsets(p.row)
		for at := int(head); at < min(int(head)+usualHead, len(m.shared)); at += cacheLine {
			prefetch.Add(&m.wanted, &m.shared[at])
		}
		prefetch.Add(&m.wanted, &m.shared[tail])
		prefetch.Add(&m.wanted, &m.texts[p.text])
	}
}
