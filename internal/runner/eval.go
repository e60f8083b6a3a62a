package runner

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/guiyi/guiyi/internal/cell"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// verdict is how a link compares with its label.
type verdict int

const (
	right   verdict = iota // linked to a row of the truth, or to none where the truth is empty
	coarser                // linked to a place around a row of the truth
	wrong                  // linked to any other row
	missed                 // not linked, though the truth names a row
)

var verdictNames = [...]string{"right", "coarser", "wrong", "missed"}

// containment reports whether one library row's place holds another's.
type containment func(outerID, innerID string) bool

// judge fails for a truth that has lost digits.
func (holds containment) judge(id, truth string) (verdict, error) {
	hasTruth, isAround := false, false
	for listed := range strings.SplitSeq(truth, "|") {
		if strings.TrimSpace(listed) == id && id != "" { // even an ID that holds a comma
			return right, nil
		}
		if _, err := cell.ID(listed); err != nil { // before its decimal comma is taken for a separator
			return wrong, err
		}
		for candidate := range strings.FieldsFuncSeq(listed, func(r rune) bool { return strings.ContainsRune(",;、｜，；\n", r) }) {
			switch candidate, err := cell.ID(candidate); {
			case err != nil:
				return wrong, err
			case candidate == "":
			case candidate == id:
				return right, nil
			default:
				hasTruth, isAround = true, isAround || id != "" && holds(id, candidate)
			}
		}
	}
	switch {
	case isAround:
		return coarser, nil
	case id != "":
		return wrong, nil
	case hasTruth:
		return missed, nil
	default:
		return right, nil
	}
}

// tally counts rows by verdict.
type tally [len(verdictNames)]int64

func (t tally) total() int64 { return t[right] + t[coarser] + t[wrong] + t[missed] }

// evaluation compares links with labels.
type evaluation struct {
	minScores []float64 // ascending from 0
	chosen    int       // the position of the job's own in minScores
	counting  sync.Mutex
	byMin     []tally
	// byBand counts the links made at a minimum score of 0, by tenths of score.
	byBand [10]tally
}

// trial is the linker for one minimum score. A low score can make a link fall
// back to a wider place, so each minimum is tried rather than inferred.
type trial struct {
	linker    *linker.Linker
	id, score int // positions among the results
}

// Eval links the job's one address or organisation at several minimum scores, and
// compares each ID with the truth column. If the job has an output, it receives the rows
// as Run would write them, and a verdict for each. It returns a report for a
// person to read.
func (r *Runner) Eval(ctx context.Context, job *Job, truthColumn string) (string, error) {
	if libraries := job.libraries(); len(libraries) != 1 || !libraries[0].Places.given() {
		return "", usagef("eval needs a library to link to: give one with --library, or a registry with --registry")
	}
	if job.extracts() {
		return "", usagef("eval compares one link in each row with its truth, so it cannot extract: label a table of mentions, and give --context")
	}
	if job.Output.Location == standardStream {
		return "", usagef("eval prints its report on standard output: name a file or table for the verdicts")
	}
	t, err := r.prepare(ctx, job, truthColumn)
	if err != nil {
		return "", err
	}
	defer t.close()
	names := table.ColumnNames(t.input.Columns())
	truth, err := rows.FindColumn(names, truthColumn)
	if err != nil {
		return "", usagef("%s: truth: %w", job.Input, err)
	}
	subject := subjectOf(&t.config)
	e := newEvaluation(*subject.minScore)
	trials, err := e.trials(&t.config, subject)
	if err != nil {
		return "", err
	}
	output, err := createVerdicts(ctx, job, t, subject.prefix+"verdict")
	if err != nil {
		return "", err
	}
	defer output.Abort()

	err = r.pump(ctx, t.input, output.Write, func(earlyWriter) Step {
		x := &examiner{evaluation: e, subject: subject, trials: trials, truth: truth, keepsRows: job.Output.given()}
		return func(dst []byte, input *rows.Batch) ([]byte, error) {
			if err := x.try(ctx, input); err != nil {
				return dst, err
			}
			return output.Encode(dst, input, &x.judged), nil
		}
	})
	if err != nil {
		return "", err
	}
	return e.String(), output.Commit()
}

// subject is the one section of a linker.Config that is evaluated.
type subject struct {
	minScore          *float64 // within the Config
	prefix, id, score string
	holds             containment
	// isSteady says that a link stays as it is under any minimum up to its score.
	isSteady bool
}

func subjectOf(config *linker.Config) subject {
	if len(config.Orgs) > 0 {
		o := &config.Orgs[0]
		return subject{&o.Options.MinScore, o.Prefix, "org_id", "org_score", func(_, _ string) bool { return false }, o.Rules.File == nil && o.Context == ""}
	}
	a := &config.Addresses[0]
	return subject{&a.Options.MinScore, a.Prefix, "std_id", "link_score", a.Index.Containment(), a.Rules.File == nil}
}

func newEvaluation(minScore float64) *evaluation {
	e := &evaluation{minScores: []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95}}
	position, isListed := slices.BinarySearch(e.minScores, minScore)
	if !isListed {
		e.minScores = slices.Insert(e.minScores, position, minScore)
	}
	e.chosen, e.byMin = position, make([]tally, len(e.minScores))
	return e
}

func (e *evaluation) trials(config *linker.Config, s subject) ([]trial, error) {
	var trials []trial
	for _, minScore := range e.minScores {
		*s.minScore = minScore
		l, err := linker.New(*config)
		if err != nil {
			return nil, err
		}
		position := func(name string) int {
			return slices.IndexFunc(l.Columns(), func(c linker.Column) bool { return c.Name == s.prefix+name })
		}
		trials = append(trials, trial{l, position(s.id), position(s.score)})
	}
	return trials, nil
}

// examiner is what one goroutine needs to evaluate batches.
type examiner struct {
	*evaluation
	subject
	trials    []trial
	truth     int  // its position in the input
	keepsRows bool // in judged, with the results of the chosen minimum and their verdicts

	rulings                []ruling
	open                   []int // the rows that a trial has to link
	asked, results, judged rows.Batch
}

// ruling is a row's verdict under the latest minimum that it was linked with.
type ruling struct {
	verdict
	score    float64 // 0 unless it is linked
	isLinked bool
}

// try links a batch under each minimum, but for the rows whose links are sure to stand.
func (x *examiner) try(ctx context.Context, input *rows.Batch) error {
	const rounding = 0.005 // of a written score
	x.rulings = append(x.rulings[:0], make([]ruling, input.Len())...)
	for i, t := range x.trials {
		keeps := x.keepsRows && i == x.chosen
		x.open = x.open[:0]
		x.asked.Reset(input.Width())
		for row, r := range x.rulings {
			if keeps || !x.isSteady || r.score-rounding < x.minScores[i] {
				x.open = append(x.open, row)
				x.asked.AppendRow(input, row)
			}
		}
		if err := x.link(ctx, t); err != nil {
			return err
		}
		if x.count(i, x.rulings); keeps {
			x.judged.Reset(x.results.Width() + 1)
			for row, r := range x.rulings {
				x.judged.AppendRow(&x.results, row)
				x.judged.Append(verdictNames[r.verdict])
			}
		}
	}
	return nil
}

func (x *examiner) link(ctx context.Context, t trial) error {
	if _, err := t.linker.LinkContext(ctx, &x.asked, &x.results); err != nil {
		return err
	}
	for i, row := range x.open {
		id := x.results.Cell(i, t.id)
		v, err := x.holds.judge(id, x.asked.Cell(i, x.truth))
		if err != nil {
			return fmt.Errorf("truth: %w", err)
		}
		if x.rulings[row] = (ruling{verdict: v, isLinked: id != ""}); id != "" {
			x.rulings[row].score, _ = strconv.ParseFloat(x.results.Cell(i, t.score), 64) // the linker wrote it
		}
	}
	return nil
}

func (e *evaluation) count(minimum int, rulings []ruling) {
	e.counting.Lock()
	defer e.counting.Unlock()
	for _, r := range rulings {
		if e.byMin[minimum][r.verdict]++; minimum == 0 && r.isLinked {
			e.byBand[min(int(r.score*10), len(e.byBand)-1)][r.verdict]++
		}
	}
}

func createVerdicts(ctx context.Context, job *Job, t *task, name string) (table.Writer, error) {
	if !job.Output.given() {
		return discard{}, nil
	}
	columns := t.outputColumns()
	if hasColumn(table.ColumnNames(columns), name) {
		return nil, usagef("there is already a column named %q: set a prefix for the results, such as new_", name)
	}
	return job.create(ctx, job.Output, append(columns, table.Column{Name: name}))
}

// discard is a table.Writer that keeps nothing.
type discard struct{}

func (discard) Encode(dst []byte, _, _ *rows.Batch) []byte { return dst }
func (discard) Write([]byte) error                         { return nil }
func (discard) Finish() error                              { return nil }
func (discard) Commit() error                              { return nil }
func (discard) Abort()                                     {}

// String returns the evaluation as tables for a person to read.
func (e *evaluation) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	chosen := e.byMin[e.chosen]
	fmt.Fprintf(w, "%s at --min-score %v\n", rowCount(chosen.total()), e.minScores[e.chosen])
	for v, n := range chosen {
		fmt.Fprintf(w, "%-7s\t%s\t%s\t\n", verdictNames[v], thousands(n), percent(n, chosen.total()))
	}

	fmt.Fprint(w, "\nLinks by score, with no minimum\nscore\tlinks\tright\tcoarser\twrong\tshare right\t\n")
	for band, t := range slices.Backward(e.byBand[:]) {
		if t.total() > 0 {
			fmt.Fprintf(w, "%.1f-%.1f\t%s\t%s\t%s\t%s\t%s\t\n", float64(band)/10, float64(band+1)/10,
				thousands(t.total()), thousands(t[right]), thousands(t[coarser]), thousands(t[wrong]), percent(t[right], t[right]+t[wrong]))
		}
	}

	fmt.Fprint(w, "\nWhat each minimum would give\n--min-score\tright\t\tcoarser\t\twrong\t\tmissed\t\t\n")
	for i, t := range e.byMin {
		fmt.Fprintf(w, "%v\t", e.minScores[i])
		for _, n := range t {
			fmt.Fprintf(w, "%s\t%s\t", thousands(n), percent(n, t.total()))
		}
		if i == e.chosen {
			fmt.Fprint(w, "  in use")
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // a strings.Builder cannot fail
	return text.String()
}
