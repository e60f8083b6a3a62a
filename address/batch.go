package address

// A large library does not fit the processor's caches, and each step from an
// estate to a room waits for memory. So a batch is walked several addresses at
// a time, reading ahead what each is about to need: those waits then overlap.

const laneCount = 16

// batch is a Matcher's work on the texts given to Feed.
type batch struct {
	waiting  []string
	lanes    []*Matcher
	ready    []*Matcher // lanes that have only to finish
	touchSum uint32     // keeps the compiler from dropping the reads ahead
}

// Feed gives the Matcher many addresses at once, for Next to link in order.
// The results are those of Link, but come faster.
func (m *Matcher) Feed(texts []string) {
	m.waiting, m.ready = texts, nil
	for len(m.lanes) < min(laneCount, len(texts)) {
		lane := &Matcher{parser: parser{reading: reading{Index: m.Index}}, nearSearch: m.nearSearch, minScore: m.minScore}
		lane.setHome(m.home)
		m.lanes = append(m.lanes, lane)
	}
}

// Next returns the Result of the next text given to Feed, or nil after the
// last. The Result is valid until the next call.
func (m *Matcher) Next() *Result {
	if len(m.ready) == 0 {
		if len(m.waiting) == 0 {
			return nil
		}
		m.ready = m.lanes[:min(laneCount, len(m.waiting))]
		for i, lane := range m.ready {
			lane.begin(m.waiting[i])
		}
		m.waiting = m.waiting[len(m.ready):]
		m.readAnchorsAhead(m.ready)
		for _, lane := range m.ready {
			lane.startDirectly()
		}
		m.walkInStep(m.ready)
		m.readRowsAhead(m.ready)
	}
	lane := m.ready[0]
	m.ready = m.ready[1:]
	lane.finish()
	return &lane.result
}

func (m *Matcher) readAnchorsAhead(lanes []*Matcher) {
	var room [laneCount]placeID
	ahead := room[:0]
	for _, lane := range lanes {
		if len(lane.starts) > 0 {
			ahead = append(ahead, lane.starts[0].place)
		}
	}
	for range 4 { // the estate, its number, its road and its community
		for i, id := range ahead {
			ahead[i] = m.places[id].parent
		}
	}
	m.touchSum += uint32(room[0])
}

func (m *Matcher) walkInStep(lanes []*Matcher) {
	var room [laneCount]*Matcher
	for walking := lanes; len(walking) > 0; {
		next := room[:0]
		for _, lane := range walking {
			if lane.walksOn(&lane.direct) {
				next = append(next, lane)
			}
		}
		walking = next
		for _, lane := range walking {
			m.touchSum += uint32(m.hints[m.places[lane.direct.from].firstChild])
		}
		for _, lane := range walking {
			lane.aim(&lane.direct)
		}
		for _, lane := range walking {
			m.touchSum += m.places[lane.direct.firstChild].children
		}
		for _, lane := range walking {
			lane.stepDown(&lane.direct)
		}
	}
}

func (m *Matcher) readRowsAhead(lanes []*Matcher) {
	const cacheLine, usualHead = 64, 192
	var room [laneCount]rowID
	rows := room[:0]
	for _, lane := range lanes {
		if lane.direct.place != rootPlace && m.places[lane.direct.place].row != noRow {
			rows = append(rows, m.places[lane.direct.place].row)
		}
	}
	for _, id := range rows {
		m.touchSum += uint32(m.rows[id-1] + m.rows[min(int(id)+cacheLine/2, len(m.rows)-1)])
	}
	for _, id := range rows {
		head, tail := m.sharedOffsets(id)
		for at := int(head); at < min(int(head)+usualHead, len(m.shared)); at += cacheLine {
			m.touchSum += uint32(m.shared[at])
		}
		m.touchSum += uint32(m.shared[tail])
	}
}
