package identity

import (
	"fmt"
	"slices"
	"strings"
)

// Explanation says why two references are one person, or why they are not.
type Explanation struct {
	// Same is true if they are one person.
	Same bool `json:"same"`
	// From and To are the rows at the two ends.
	From Record `json:"from"`
	To   Record `json:"to"`
	// Steps is a shortest chain between them. For two people it is one with the
	// fewest obstacles, and is empty if nothing even comes close to joining them.
	Steps []Step `json:"steps"`
}

// Step is two rows that share what a strategy matches on.
type Step struct {
	From     Record  `json:"from"`
	To       Record  `json:"to"`
	Strategy string  `json:"strategy"`
	Values   []Value `json:"values"`
	// Obstacle says what kept the two apart. It is empty if they are one person.
	Obstacle string `json:"obstacle,omitempty"`
}

// mostObstacles is the most that still tells a person something: two people
// with a row between them that could be either's.
const mostObstacles = 2

// hop is how a search came to a row.
type hop struct {
	from uint32
	by   *keyIndex // nil for a link decision
	key  uint32
}

// search walks from rows to those that share a key with them.
type search struct {
	*rules
	linked   map[uint32][]uint32
	hops     map[uint32]hop
	isGoal   map[uint32]bool
	ownsGoal map[uint32]bool // by serial
}

// Why explains two references, which are as Resolve takes them.
func (g *Graph) Why(a, b string) (Explanation, error) {
	from, err := g.resolve(a)
	if err != nil {
		return Explanation{}, fmt.Errorf("the first: %w", err)
	}
	to, err := g.resolve(b)
	if err != nil {
		return Explanation{}, fmt.Errorf("the second: %w", err)
	}
	s := search{g.rules(), g.rules().linkedRows(), map[uint32]hop{}, map[uint32]bool{}, map[uint32]bool{}}
	for _, row := range to.rows {
		s.isGoal[row], s.ownsGoal[g.identity[row]] = true, g.identity[row] != 0
	}
	starts := slices.SortedFunc(slices.Values(from.rows), g.compareRows)
	end, isReached := s.walk(starts)
	if !isReached {
		return Explanation{From: g.Record(int(starts[0])), To: g.Record(int(slices.MinFunc(to.rows, g.compareRows)))}, nil
	}

	e, row := Explanation{To: g.Record(int(end))}, end
	for ; s.hops[row].from != row; row = s.hops[row].from {
		e.Steps = append(e.Steps, s.step(row))
	}
	slices.Reverse(e.Steps)
	e.From, e.Same = g.Record(int(row)), g.isSame(row, end)
	for i := range e.Steps {
		if step := &e.Steps[i]; step.Obstacle == undecided {
			step.Obstacle = s.describe([]uint32{row, end}, "the chain of this strategy's values is implausibly long, or would break a limit or an unlink further on")
		}
	}
	return e, nil
}

func (g *Graph) isSame(a, b uint32) bool { return g.identity[a] == g.identity[b] && g.identity[a] != 0 }

// walk searches breadth first, and leaves an identity only once it has seen all of it.
func (s search) walk(starts []uint32) (end uint32, isReached bool) {
	type strategyKey struct {
		*keyIndex
		key uint32
	}
	type crossing struct {
		hop
		rows []uint32
	}
	// waiting has the rows of each key that was met, by identity, until that identity follows it.
	queue, waiting := starts, map[strategyKey]map[uint32][]uint32{}
	for _, row := range starts {
		s.hops[row] = hop{from: row}
	}
	for obstacles := 0; ; obstacles++ {
		var crossings []crossing
		for ; len(queue) > 0; queue = queue[1:] {
			row := queue[0]
			if s.isGoal[row] {
				return row, true
			}
			serial := s.g.identity[row]
			isOwn := func(other uint32) bool { return s.g.isSame(row, other) }
			if linked := s.linked[row]; len(linked) > 0 {
				crossings, queue = append(crossings, crossing{hop{from: row}, linked}), s.visit(queue, hop{from: row}, linked, isOwn)
			}
			for _, k := range s.indexes {
				for _, column := range k.columns {
					h := hop{row, k, column[row]}
					rows := k.of(h.key)
					if len(rows) < 2 {
						continue
					}
					joins := !k.Suspect && !k.standings[h.key].isBarred()
					if byOwner, isMet := waiting[strategyKey{k, h.key}]; isMet {
						rows = byOwner[serial]
						delete(byOwner, serial)
					} else if crossings = append(crossings, crossing{h, rows}); joins {
						waiting[strategyKey{k, h.key}] = s.byOtherOwner(rows, serial)
					} else {
						waiting[strategyKey{k, h.key}] = nil
					}
					if joins {
						queue = s.visit(queue, h, rows, isOwn)
					}
				}
			}
		}
		if obstacles == mostObstacles {
			return 0, false
		}
		for _, c := range crossings {
			// A junk value is worth naming only where it leads straight to the other person.
			isJunk := c.by != nil && c.by.standings[c.key].isBarred()
			queue = s.visit(queue, c.hop, c.rows, func(row uint32) bool { return !isJunk || s.isGoal[row] || s.ownsGoal[s.g.identity[row]] })
		}
	}
}

// byOtherOwner sorts rows by their identity, leaving out those of one.
func (s search) byOtherOwner(rows []uint32, serial uint32) (byOwner map[uint32][]uint32) {
	for _, row := range rows {
		if owner := s.g.identity[row]; owner != serial {
			if byOwner == nil {
				byOwner = map[uint32][]uint32{}
			}
			byOwner[owner] = append(byOwner[owner], row)
		}
	}
	return byOwner
}

func (s search) visit(queue []uint32, h hop, rows []uint32, wanted func(row uint32) bool) []uint32 {
	first := len(queue)
	for _, row := range rows {
		if _, isSeen := s.hops[row]; !isSeen && wanted(row) {
			s.hops[row], queue = h, append(queue, row)
		}
	}
	slices.SortFunc(queue[first:], s.g.compareRows)
	return queue
}

// undecided is the obstacle of a step that only the whole chain can explain.
const undecided = "?"

func (s search) step(to uint32) Step {
	h := s.hops[to]
	step := Step{From: s.g.Record(int(h.from)), To: s.g.Record(int(to)), Strategy: manualStrategy}
	if h.by != nil {
		step.Strategy, step.Values = h.by.Name, h.by.values(h.key)
	}
	switch k := h.by; {
	case s.g.isSame(h.from, to):
	case k != nil && k.standings[h.key] == blocked:
		step.Obstacle = "the value is blocked"
	case k != nil && k.standings[h.key] == quarantined:
		step.Obstacle = "the value is quarantined, as too many different IDs occur with it"
	case k != nil && k.MaxGap > 0 && !s.sharePeriod(h, to):
		step.Obstacle = fmt.Sprintf("their times are unknown, or the value went unseen for longer than max_gap (%g days)", k.MaxGap.Hours()/24)
	case k != nil && k.Suspect:
		step.Obstacle = "this strategy only suspects"
	default:
		step.Obstacle = s.describe([]uint32{h.from, to}, undecided)
		if k != nil && step.Obstacle == undecided {
			step.Obstacle = s.describe(k.of(h.key), undecided)
		}
	}
	return step
}

func (s search) sharePeriod(h hop, to uint32) bool {
	for period := range h.by.periods(h.key, s.g.time) {
		if slices.Contains(period, h.from) {
			return slices.Contains(period, to)
		}
	}
	return false
}

// describe says what keeps the identities of these rows from being one.
func (s search) describe(rows []uint32, otherwise string) string {
	serials := pick(s.g.identity, rows)
	slices.Sort(serials)
	var members []uint32
	for _, serial := range slices.Compact(serials) {
		members = append(members, s.g.members().of(serial)...)
	}
	switch n, u := s.objection(members); {
	case n != nil:
		return fmt.Sprintf("one identity would have more than %d of %s, which is that node's limit", n.Limit, n.Name)
	case u != nil:
		return fmt.Sprintf("a person decided: unlink %s %s", u.A, u.B)
	}
	return otherwise
}

// String returns the explanation as lines for a person to read.
func (e Explanation) String() string {
	var text strings.Builder
	switch {
	case e.Same:
		fmt.Fprintf(&text, "One person: %s\n", e.From.OneID)
	case len(e.Steps) == 0:
		fmt.Fprintf(&text, "Kept apart: %s and %s share nothing that a strategy matches on.\n", e.From.describe(), e.To.describe())
		return text.String()
	default:
		text.WriteString("Kept apart\n")
	}
	fmt.Fprintf(&text, "  %s\n", e.From.describe())
	for _, step := range e.Steps {
		fmt.Fprintf(&text, "    %s", step.Strategy)
		for _, value := range step.Values {
			fmt.Fprintf(&text, " %s", value)
		}
		if step.Obstacle != "" {
			fmt.Fprintf(&text, ": not joined, because %s", step.Obstacle)
		}
		fmt.Fprintf(&text, "\n  %s\n", step.To.describe())
	}
	return text.String()
}

func (r Record) describe() string {
	if r.OneID == "" {
		return fmt.Sprintf("%s/%s (no identity)", r.Job, r.Key)
	}
	return fmt.Sprintf("%s/%s (%s)", r.Job, r.Key, r.OneID)
}
