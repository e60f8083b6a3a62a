package rule

// Status is what a rule answers for an item, and what becomes of the item.
type Status uint8

// The statuses. Each but Pass is a decision, which only a [Final] rule can change.
const (
	Pass      Status = iota // no opinion; as an outcome, no rule decided
	Reject                  // not a name at all
	Get                     // tied to a result
	Ambiguous               // several candidates fit
	Unknown                 // a rule answered get with something that the Target cannot resolve
)

var statusNames = []string{"pass", "reject", "get", "ambiguous", "unknown"}

func (s Status) String() string {
	return statusNames[s]
}

// Verdict is a rule's answer for an item.
type Verdict struct {
	Status Status
	Result int     // a row of the Target, if Status is Get
	Score  float64 // 0 to 1
	Rule   string  // empty if no rule decided
}

// Candidate is a result that a rule thinks possible.
type Candidate struct {
	Result int
	Score  float64
	Rule   string // the rule that gave it this score
}

// Step is what one rule made of one item, in a trace.
type Step struct {
	Verdict
	Tier Tier
	// Skipped says that the rule's condition did not hold.
	Skipped bool
	// Late says that an earlier rule had decided, so this answer changed nothing.
	Late bool
	// Proposed are the candidates that the rule added or raised.
	Proposed []Candidate
}

// Item is one name on its way down the waterfall. A rule answers by calling
// Get, Reject or Ambiguous, and passes by calling none of them.
type Item struct {
	Name string // the name or mention
	Raw  string // the document around it, if any
	Row  int    // its row, for Batch.Cell
	// Known is a result that the caller has found already, for its own built-in
	// rules to give. Batch.Add clears it.
	Known Verdict
	// Index is the item's place among those that Kit.Begin was given, by which
	// built-in rules find what they have noted about it.
	Index int
	// Verdict is the outcome so far. Rules read it and never set it.
	Verdict Verdict
	// Candidates are distinct, best first; of equal scores, the earlier comes first.
	Candidates []Candidate
	// Trace has a step for each rule, if Batch.Trace is set.
	Trace []Step

	answer  Verdict
	running *string // the name of the rule that has the item
	chars   int32   // of Name, or -1 until counted
	version uint32  // goes up when Verdict or Candidates change
}

// Get ties the item to a result.
func (it *Item) Get(result int, score float64) {
	it.answer = Verdict{Status: Get, Result: result, Score: score}
}

// Reject says that the item is not a name.
func (it *Item) Reject() { it.answer = Verdict{Status: Reject} }

// Ambiguous says that several of the item's candidates fit.
func (it *Item) Ambiguous() { it.answer = Verdict{Status: Ambiguous} }

// Credit follows an answer, and puts another name in Verdict.Rule: that of
// the rule that proposed the winner, for instance. The counts are not affected.
func (it *Item) Credit(rule string) { it.answer.Rule = rule }

// Propose adds a candidate, or raises its score. It is no answer: the item flows on.
func (it *Item) Propose(result int, score float64) {
	at := 0
	for at < len(it.Candidates) && it.Candidates[at].Result != result {
		at++
	}
	if at == len(it.Candidates) {
		it.Candidates = append(it.Candidates, Candidate{})
	} else if it.Candidates[at].Score >= score {
		return
	}
	for ; at > 0 && it.Candidates[at-1].Score < score; at-- {
		it.Candidates[at] = it.Candidates[at-1]
	}
	it.Candidates[at] = Candidate{Result: result, Score: score, Rule: *it.running}
	it.version++
}

// Batch is the items of one [Waterfall.Run]. Used again, it allocates nothing.
// The zero Batch is empty and ready.
type Batch struct {
	Items []Item
	// Cell gives expressions a cell of an item's row; column indexes Config.Columns.
	Cell func(row, column int) string
	// Trace runs every rule on every item, also after a decision, and fills
	// Item.Trace. The verdicts and candidates are the same as without it.
	Trace bool
	// Counts is set by Run, with an entry for each rule in order.
	Counts Counts
}

// Reset removes the items and keeps their memory.
func (b *Batch) Reset() { b.Items = b.Items[:0] }

// Add appends an item.
func (b *Batch) Add(name, raw string, row int) {
	n := len(b.Items)
	if n == cap(b.Items) {
		b.Items = append(b.Items, Item{})
	}
	b.Items = b.Items[:n+1]
	it := &b.Items[n]
	it.Name, it.Raw, it.Row, it.Known = name, raw, row, Verdict{}
}
