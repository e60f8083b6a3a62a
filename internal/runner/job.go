package runner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/robfig/cron/v3"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/internal/table"
)

// Job is what a job file says. The link command fills one from its flags.
type Job struct {
	// Name names the job in reports, and its rows in a store. LoadJob's default is the file's name.
	Name string `yaml:"name"`
	// Input is the table to link.
	Input Table `yaml:"input"`
	// Output receives every input column, then the results. The default is
	// standard output.
	Output Table `yaml:"output"`
	// Overwrite allows replacing a Postgres table that guiyi did not make.
	Overwrite bool `yaml:"overwrite"`
	// Partition, if set, is the one column and value whose rows a Postgres output
	// replaces. Its other rows stay.
	Partition map[string]string `yaml:"partition"`
	// Guard holds back a run that falls far below the last.
	Guard Guard `yaml:"guard"`
	// Key is the input column that names a row. If given, it must exist.
	Key string `yaml:"key"`
	// Schedule is a cron expression. A run on one machine only checks it.
	Schedule string `yaml:"schedule"`
	// Addresses are the addresses in each row. In the file, one needs no list.
	Addresses List[Address] `yaml:"address"`
	// Orgs are the names of organisations in each row. In the file, one needs no list.
	Orgs List[Org] `yaml:"org"`
	// Identity, if set, gives each row the person whom it belongs to.
	Identity *Identity `yaml:"identity"`
	// Stream is for guiyi stream, and for serve if it has Latest. Other commands only check it.
	Stream *Stream `yaml:"stream"`

	// origin is the job file's absolute path, if the job is named after it.
	origin string
	// policy limits what the rule files of a stored job may name. It is nil for any other job.
	policy *Policy
}

// Address is one address in each input row, and how to link it.
type Address struct {
	// Columns hold the address, joined if there are several. The default is
	// the column called address or 地址, or else the only column.
	Columns List[string] `yaml:"column"`
	Library `yaml:",inline"`
	// Region fills in the divisions that a text leaves out.
	Region string `yaml:"region"`
	// MinScore is the lowest score that links. Nil means address.DefaultMinScore.
	MinScore *float64 `yaml:"min_score"`
	// Prefix goes before the name of each result column.
	Prefix string `yaml:"prefix"`
	// Carry names more library columns for the output.
	Carry List[string] `yaml:"carry"`
	Rules `yaml:",inline"`
}

// Library names the tables that an index is made from. All are optional.
type Library struct {
	// Places is the standard addresses, or a snapshot of them. Without it,
	// addresses are completed from the divisions alone.
	Places Table `yaml:"library"`
	// Aliases gives other names for rows of Places.
	Aliases Table `yaml:"aliases"`
	// Divisions adds to the built-in divisions.
	Divisions Table `yaml:"divisions"`
	// Words is the path of a text file of more suffixes and noise words.
	Words string `yaml:"words"`
	// Review is the file or Postgres table of reviewers' decisions. Runs leave their misses there.
	Review string `yaml:"review"`
	// Problems is written, not read: it receives all that loading reported.
	Problems Table `yaml:"problems"`

	// isRegistry says that Places holds organisations, and is the only table.
	isRegistry bool
}

// Table names a table. The zero Table means that none was given.
type Table table.Spec

// standardStream is the location of standard input or standard output.
const standardStream = "-"

func (t Table) given() bool { return t.Location != "" }

// IsPath reports whether the table is a file, a folder or a glob.
func (t Table) IsPath() bool {
	return t.given() && t.Location != standardStream && !strings.Contains(t.Location, "://")
}

// absolute returns the location, spelled the same from any folder.
func (t Table) absolute() string {
	if path, err := filepath.Abs(t.Location); t.IsPath() && err == nil {
		return path
	}
	return t.Location
}

// String returns the table's location, with no password in it.
func (t Table) String() string { return table.Spec(t).String() }

// UsageError marks a fault in the command line or the job file, as opposed to
// one in the data or the machine.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// keyError is a fault in the value of one key, which a job file can place on a line.
type keyError struct {
	path string // such as address[1].min_score
	err  error
}

func (e keyError) Error() string { return e.err.Error() }

const maxNameLength = 200

var errNothingToLink = errors.New("the job has nothing to do: add an address section, such as address: {column: 地址}, or an org or identity section")

// validateLinking is validate for the commands that have no use for a job with only a stream.
func (j *Job) validateLinking() error {
	if err := j.validate(); err != nil || j.Links() {
		return err
	}
	return fmt.Errorf("%w. Its stream section is for guiyi stream", errNothingToLink)
}

// validate checks all that needs no table to be opened.
func (j *Job) validate() error {
	if utf8.RuneCountInString(j.Name) > maxNameLength || strings.ContainsFunc(j.Name, unicode.IsControl) {
		return keyError{"name", fmt.Errorf("a name is one line of at most %d characters", maxNameLength)}
	}
	if err := checkSchedule(j.Schedule); err != nil {
		return keyError{"schedule", fmt.Errorf("the schedule is not like %q: %w", "CRON_TZ=Asia/Shanghai 0 2 * * *", err)}
	}
	if err := checkOutput(j.Output); err != nil {
		return keyError{"output", err}
	}
	if err := j.validatePublishing(); err != nil {
		return err
	}
	if j.Stream != nil {
		if err := j.validateStream(); err != nil {
			return err
		}
	} else if !j.Links() {
		return keyError{"address", errNothingToLink}
	}
	streams := slices.DeleteFunc(j.sources(), func(s table.Spec) bool { return s.Location != standardStream })
	if len(streams) > 1 {
		return keyError{"input", errors.New("only one table can come from standard input")}
	}
	for i, a := range j.Addresses {
		if key, err := a.validate(); err != nil {
			return keyError{fmt.Sprintf("address[%d].%s", i, key), err}
		}
		if a.Review != "" && (a.review().IsSame(j.output()) || a.review().IsSame(a.Problems)) {
			return keyError{fmt.Sprintf("address[%d].review", i), errors.New("the review needs a place of its own, apart from the output and the problems")}
		}
		if err := j.checkProblems(a.Problems); err != nil {
			return keyError{fmt.Sprintf("address[%d].problems", i), err}
		}
	}
	if err := j.validateOrgs(); err != nil {
		return err
	}
	if j.Identity != nil {
		return j.validateIdentity()
	}
	return nil
}

func (j *Job) checkProblems(problems Table) error {
	if problems.given() && problems.absolute() == j.output().absolute() {
		return errors.New("the problems need a table of their own, apart from the output")
	}
	return checkOutput(problems)
}

func checkScore(score float64) error {
	if !(score >= 0 && score <= 1) { // NaN too
		return fmt.Errorf("the minimum score is %v, but scores run from 0 to 1", score)
	}
	return nil
}

func checkSchedule(schedule string) error {
	if schedule == "" {
		return nil
	}
	// The cron parser panics on a time zone with no space after it.
	if strings.Contains(schedule, "TZ=") && !strings.Contains(schedule, " ") {
		return errors.New("it has only a time zone")
	}
	_, err := cron.ParseStandard(schedule)
	return err
}

func checkOutput(t Table) error {
	if t.Where != "" || t.Encoding != "" || t.Rename != nil || t.Names != nil {
		return errors.New("a table that is written takes only location and format")
	}
	return nil
}

// validate returns the faulty key along with the fault.
func (a *Address) validate() (key string, err error) {
	switch {
	case a.Aliases.given() && !a.Places.given():
		return "aliases", errors.New("aliases name rows of a library, and no library is given")
	case a.Review != "" && !a.Places.given():
		return "review", errors.New("a review is of a library's misses, and no library is given")
	case a.Review != "" && !a.review().IsPath() && !table.Spec(a.review()).IsPostgres():
		return "review", errors.New("decisions are kept in a file, such as review.json, or a table, such as postgres:///gov#review")
	case len(a.Carry) > 0 && !a.Places.given():
		return "carry", errors.New("carried columns come from a library, and no library is given")
	}
	return "min_score", checkScore(a.minScore())
}

func (a *Address) minScore() float64 {
	if a.MinScore == nil {
		return address.DefaultMinScore
	}
	return *a.MinScore
}

func (j *Job) output() Table {
	output := j.Output
	if !output.given() {
		output.Location = standardStream
	}
	return output
}

// WritesToStdout reports whether the job's rows go to standard output.
func (j *Job) WritesToStdout() bool { return j.output().Location == standardStream }

// libraries lists those of the job's addresses, and then its registries.
func (j *Job) libraries() (libraries []Library) {
	for _, a := range j.Addresses {
		libraries = append(libraries, a.Library)
	}
	for _, o := range j.Orgs {
		libraries = append(libraries, o.library())
	}
	return libraries
}

// sources lists the tables that the job reads, which nothing may replace.
func (j *Job) sources() []table.Spec {
	tables := append(j.ruleFiles(), j.Input)
	for _, l := range j.libraries() {
		tables = append(tables, l.tables()...)
	}
	var specs []table.Spec
	for _, t := range tables {
		if t.given() {
			specs = append(specs, table.Spec(t))
		}
	}
	return specs
}

// clone returns a job whose sections can be changed apart.
func (j *Job) clone() *Job {
	job := *j
	job.Addresses, job.Orgs = slices.Clone(j.Addresses), slices.Clone(j.Orgs)
	return &job
}
