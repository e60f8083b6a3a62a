package runner

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/guiyi/guiyi/internal/policy"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/internal/yamlfile"
)

// Policy limits the folders and hosts that a stored job may name.
type Policy = policy.Policy

// Definition is a job in the form in which a fleet stores it.
type Definition struct {
	// Path is the job file's absolute path. It is never opened: it gives the job
	// its default name, and the folder where relative paths start.
	Path      string            `json:"path"`
	Text      string            `json:"text"`
	Variables map[string]string `json:"variables,omitempty"`
}

// ReadDefinition reads a job file. Call [Definition.Job] before storing the result.
func ReadDefinition(path string, variables map[string]string) (Definition, error) {
	text, err := readSmallFile(path, yamlfile.MaxBytes)
	return Definition{Path: Table{Location: path}.absolute(), Text: string(text), Variables: variables}, err
}

// With returns the definition with one variable set.
func (d Definition) With(name, value string) Definition {
	variables := map[string]string{}
	maps.Copy(variables, d.Variables)
	variables[name], d.Variables = value, variables
	return d
}

// Job parses the definition. It refuses, with a [UsageError], one that holds a
// password anywhere, or names a standard stream or what the policy forbids.
// Links can be changed, so call it just before each use.
func (d Definition) Job(p Policy) (*Job, error) {
	if policy.HoldsPassword(d.Text) || slices.ContainsFunc(slices.Collect(maps.Values(d.Variables)), policy.HoldsPassword) {
		return nil, usagef("%s: %w", d.Path, policy.ErrPassword)
	}
	if !filepath.IsAbs(d.Path) {
		return nil, UsageError{errors.New("a stored job needs the absolute path of its file")}
	}
	job, err := d.parse()
	if err != nil {
		return nil, err
	}
	if !job.Input.given() || !job.Output.given() {
		return nil, usagef("%s: a job for the fleet needs the keys input and output", d.Path)
	}
	for _, t := range job.tables() {
		if t.given() {
			err = cmp.Or(err, p.Check(table.Spec(t)))
		}
	}
	if err != nil {
		return nil, usagef("%s: %w", d.Path, err)
	}
	job.policy = &p
	return job, nil
}

// tables lists every place that the job reads or writes, whether given or not.
func (j *Job) tables() []Table {
	tables := append([]Table{j.Input, j.Output}, j.ruleFiles()...)
	for _, l := range j.libraries() {
		tables = append(append(tables, l.tables()...), l.Problems, l.review())
	}
	if i := j.Identity; i != nil {
		tables = append(tables, i.store(), i.Quarantine, i.Changes)
	}
	return tables
}
