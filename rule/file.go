package rule

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/guiyi/guiyi/internal/yamlfile"
)

// MaxFileBytes is the size of the largest rule file.
const MaxFileBytes = yamlfile.MaxBytes

const (
	modeBatch      = "batch"
	modeOneAtATime = "one-at-a-time"
)

// File is a parsed rule file.
type File struct {
	// Replace leaves the default waterfall out. Otherwise Rules are added to it.
	Replace bool `yaml:"replace"`
	// Disable names default rules to leave out.
	Disable []string `yaml:"disable"`
	// Mode is batch, the default, or one-at-a-time.
	Mode    string  `yaml:"mode"`
	Lengths Lengths `yaml:"lengths"`
	// Conditions are expressions that others can use by name.
	Conditions map[string]string `yaml:"conditions"`
	Rules      []Spec            `yaml:"rules"`

	lines   yamlfile.Lines
	columns []string
}

// Lengths divides names into classes by their number of characters. A zero keeps the default.
type Lengths struct {
	Min   int `yaml:"min"`   // below it, too_short; default 2
	Short int `yaml:"short"` // up to it, short; default 4
	Max   int `yaml:"max"`   // up to it, normal, and above it too_long; default 64
}

var lengthClasses = []string{"too_short", "short", "normal", "too_long"}

func (l Lengths) class(chars int) string {
	class := 0
	for _, limit := range [...]int{l.Min - 1, l.Short, l.Max} {
		if chars > limit {
			class++
		}
	}
	return lengthClasses[class]
}

// Parse reads a rule file. An error begins with the line of the fault. What
// depends on the built-in rules or on the columns is checked by [New].
func Parse(text []byte) (*File, error) {
	text, err := yamlfile.Text(text, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	f := new(File)
	format := yamlfile.Format{Name: "rule file", MainKeys: "rules and conditions", AllKeys: fileKeys}
	if f.lines, err = format.Decode(text, f); err != nil {
		return nil, err
	}
	if err := f.validate(); err != nil {
		return nil, err
	}
	return f, nil
}

func fileKeys() string {
	return fmt.Sprintf("a rule file has %s; a rule has %s; lengths has %s", yamlfile.KeysOf[File](), yamlfile.KeysOf[Spec](), yamlfile.KeysOf[Lengths]())
}

func (f *File) validate() error {
	if !slices.Contains([]string{"", modeBatch, modeOneAtATime}, f.Mode) {
		return f.lines.Place("mode", fmt.Errorf("mode is %s or %s", modeBatch, modeOneAtATime))
	}
	if f.Replace && len(f.Rules) == 0 {
		return f.lines.Place("replace", errors.New("the default rules are replaced with none: list some under rules"))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Conditions)) {
		if err := errors.Join(checkConditionName(name), f.noteColumns(f.Conditions[name])); err != nil {
			return f.lines.Place("conditions."+name, fmt.Errorf("condition %q: %w", name, err))
		}
	}
	for i := range f.Rules {
		spec := &f.Rules[i]
		spec.file, spec.path = f, fmt.Sprintf("rules[%d]", i)
		if err := spec.complete(); err != nil {
			return err
		}
		if slices.ContainsFunc(f.Rules[:i], func(earlier Spec) bool { return earlier.Name == spec.Name }) {
			return spec.errorf("name", "an earlier rule has this name: give each its own")
		}
	}
	return nil
}

// noteColumns checks an expression's syntax, and notes the columns that it reads.
func (f *File) noteColumns(source string) error {
	uses, err := inspect(source)
	for _, column := range uses.columns {
		if !slices.Contains(f.columns, column) {
			f.columns = append(f.columns, column)
		}
	}
	return err
}

// Columns returns the columns that the file's expressions read, as it spells them.
func (f *File) Columns() []string { return slices.Clone(f.columns) }
