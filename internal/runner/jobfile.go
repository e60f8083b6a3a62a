package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"

	"github.com/guiyi/guiyi/internal/latest"
	"github.com/guiyi/guiyi/internal/yamlfile"
)

// LoadJob reads a job file. Its relative paths start at the file's folder.
func LoadJob(path string, variables map[string]string) (*Job, error) {
	source, err := readSmallFile(path, yamlfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	return Definition{Path: path, Text: string(source), Variables: variables}.parse()
}

func (d Definition) parse() (*Job, error) {
	path := d.Path
	job, err := parseJob([]byte(d.Text), d.Variables)
	if err != nil {
		return nil, usagef("%s: %w", path, err)
	}
	job.resolvePaths(filepath.Dir(path))
	if job.Name == "" {
		job.Name = cmp.Or(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), filepath.Base(path))
		job.origin = Table{Location: path}.absolute()
	}
	return job, nil
}

// readSmallFile returns the text of a file of settings.
func readSmallFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if text, err = yamlfile.Text(text, limit); err != nil {
		return nil, usagef("%s: %w", path, err)
	}
	return text, nil
}

func parseJob(source []byte, values map[string]string) (*Job, error) {
	source, variables := markVariables(source, values)
	format := yamlfile.Format{
		Name: "job file", MainKeys: "input, address and org. To link a table, use guiyi link", AllKeys: jobKeys, Rewrite: variables.expand,
	}
	var job Job
	lines, err := format.Decode(source, &job)
	if err != nil {
		return nil, variables.restore(err)
	}
	// An empty variable would otherwise run the job with no store, and renumber everyone.
	if lines.Has("identity.store") && job.Identity != nil && job.Identity.Store == "" {
		return nil, lines.Place("identity.store", errors.New("the store is empty: name a folder or a Postgres URL, or leave the key out"))
	}
	for _, location := range job.locations() {
		if (Table{Location: *location}).IsPath() && strings.ContainsFunc(*location, unicode.IsControl) {
			return nil, fmt.Errorf("the path %q has a control character: in double quotes a backslash begins an escape, so use single quotes", *location)
		}
	}
	if err := job.validate(); err != nil {
		fault, _ := errors.AsType[keyError](err)
		return nil, lines.Place(fault.path, err)
	}
	return &job, nil
}

func jobKeys() string {
	return fmt.Sprintf("a job has %s; an address has %s; an org has %s; a table has %s; identity has %s; a node has %s; a strategy has %s; guard has %s; stream has %s; latest has %s",
		yamlfile.KeysOf[Job](), yamlfile.KeysOf[Address](), yamlfile.KeysOf[Org](), yamlfile.KeysOf[tableMapping](), yamlfile.KeysOf[Identity](),
		yamlfile.KeysOf[Node](), yamlfile.KeysOf[Strategy](), yamlfile.KeysOf[Guard](), yamlfile.KeysOf[Stream](), yamlfile.KeysOf[latest.Config]())
}

// locations points to each value that may be a path.
func (j *Job) locations() []*string {
	locations := []*string{&j.Input.Location, &j.Output.Location}
	for i := range j.Addresses {
		l := &j.Addresses[i].Library
		locations = append(locations, &l.Places.Location, &l.Aliases.Location, &l.Divisions.Location, &l.Words, &l.Review, &l.Problems.Location, &j.Addresses[i].RuleFile)
	}
	for i := range j.Orgs {
		o := &j.Orgs[i]
		locations = append(locations, &o.Registry.Location, &o.Problems.Location, &o.RuleFile)
	}
	if i := j.Identity; i != nil {
		locations = append(locations, &i.Store, &i.Quarantine.Location, &i.Changes.Location)
	}
	if s := j.Stream; s != nil {
		if locations = append(locations, &s.DeadLetter.Location); s.Latest != nil {
			locations = append(locations, s.Latest.Locations()...)
		}
	}
	return locations
}

func (j *Job) resolvePaths(folder string) {
	for _, location := range j.locations() {
		if folder != "." && (Table{Location: *location}).IsPath() && !filepath.IsAbs(*location) {
			// filepath.Join would tidy away a final slash, and a sheet's name.
			*location = folder + string(filepath.Separator) + *location
		}
	}
}

// List is a list that a job file may also write as its only item.
type List[T any] []T

// UnmarshalYAML implements yaml.InterfaceUnmarshaler.
func (l *List[T]) UnmarshalYAML(decode func(any) error) error {
	if holds[[]any](decode) {
		return decode((*[]T)(l))
	}
	*l = make(List[T], 1)
	return decode(&(*l)[0])
}

// holds reports whether a YAML value has the shape of T, seeing through aliases.
func holds[T any](decode func(any) error) bool {
	var value any
	if decode(&value) != nil {
		return false // decoding it in earnest reports the fault
	}
	_, ok := value.(T)
	return ok
}

// tableMapping is the long form of a table in a job file.
type tableMapping struct {
	Location string       `yaml:"location"`
	Format   string       `yaml:"format"`
	Encoding string       `yaml:"encoding"`
	Where    string       `yaml:"where"`
	Columns  tableColumns `yaml:"columns"`
}

// UnmarshalYAML implements yaml.InterfaceUnmarshaler.
func (t *Table) UnmarshalYAML(decode func(any) error) error {
	var m tableMapping
	var err error
	if holds[map[string]any](decode) {
		err = decode(&m)
	} else {
		err = decode(&m.Location)
	}
	if err != nil {
		return err
	}
	if m.Location == "" {
		var node ast.Node
		if err := decode(&node); err != nil {
			return err
		}
		return yamlfile.ErrorAt(node, errors.New("this table has no location"))
	}
	*t = Table{
		Location: m.Location, Format: m.Format, Encoding: m.Encoding, Where: m.Where,
		Rename: m.Columns.rename, Names: m.Columns.names,
	}
	return nil
}

// tableColumns is either new names for some headers, or all the names of a
// file that has no header.
type tableColumns struct {
	rename map[string]string
	names  List[string]
}

// UnmarshalYAML implements yaml.InterfaceUnmarshaler.
func (c *tableColumns) UnmarshalYAML(decode func(any) error) error {
	if holds[map[string]any](decode) {
		return decode(&c.rename)
	}
	return decode(&c.names)
}
