package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/guiyi/guiyi/internal/event"
	"github.com/guiyi/guiyi/internal/latest"
	"github.com/guiyi/guiyi/internal/table"
)

// Stream says how guiyi stream makes rows of events.
type Stream struct {
	// Time is the field or path of an event's time.
	Time string `yaml:"time"`
	// Key names the fields or paths for which the newest event is kept.
	Key List[string] `yaml:"key"`
	// Window is the length of the tumbling windows. Without one, every event is written at once.
	Window string `yaml:"window"`
	// Lateness is how long a window stays open past its end, in event time. The default is 5s.
	Lateness string `yaml:"lateness"`
	// Idle is how long a silent partition holds windows open. The default is 3s.
	Idle string `yaml:"idle"`
	// Filter is a condition that the events to keep meet.
	Filter string `yaml:"filter"`
	// Fields are the columns of a result. Without any, it is the whole event.
	Fields Fields `yaml:"fields"`
	// DeadLetter receives late and malformed events. The default is NAME.dead.jsonl beside the job file.
	DeadLetter Table `yaml:"dead_letter"`
	// Latest, if set, is where the latest result for each key is kept.
	Latest *latest.Config `yaml:"latest"`
}

// Field is a name for a path or an expression.
type Field struct{ Name, Expression string }

// Fields is a mapping from names to expressions that keeps its order.
type Fields []Field

// UnmarshalYAML implements yaml.InterfaceUnmarshaler.
func (f *Fields) UnmarshalYAML(decode func(any) error) error {
	var expressions map[string]string
	var order yaml.MapSlice
	if err := cmp.Or(decode(&expressions), decode(&order)); err != nil {
		return err
	}
	for _, item := range order {
		name := fmt.Sprint(item.Key)
		*f = append(*f, Field{name, cmp.Or(expressions[name], name)})
	}
	return nil
}

// Timing is the durations of a Stream, with their defaults.
type Timing struct{ Window, Lateness, Idle time.Duration }

// Timing reads the stream's durations.
func (s *Stream) Timing() (Timing, error) {
	const longest = 366 * 24 * time.Hour
	var fault error
	parse := func(key, text string) time.Duration {
		d, err := time.ParseDuration(text)
		if fault == nil && (err != nil || d < 0 || d > longest || d%time.Millisecond != 0) {
			fault = keyError{"stream." + key, fmt.Errorf("%s is %q: write whole milliseconds up to a year with a unit, such as 500ms, 10s, 5m or 24h", key, text)}
		}
		return d
	}
	t := Timing{parse("window", cmp.Or(s.Window, "0")), parse("lateness", cmp.Or(s.Lateness, "5s")), parse("idle", cmp.Or(s.Idle, "3s"))}
	return t, fault
}

// Reader compiles the stream's fields, and its filter, which is nil if it has none.
func (s *Stream) Reader() (reader *event.Reader, filter *event.Field, err error) {
	reader = new(event.Reader)
	for _, field := range s.Fields {
		if err := reader.Define(field.Name, field.Expression); err != nil {
			return nil, nil, keyError{"stream.fields." + field.Name, fmt.Errorf("the field %s: %w", field.Name, err)}
		}
	}
	if s.Filter != "" {
		if filter, err = reader.Compile(s.Filter); err != nil {
			return nil, nil, keyError{"stream.filter", fmt.Errorf("the filter: %w", err)}
		}
	}
	return reader, filter, nil
}

func (j *Job) validateStream() error {
	s := j.Stream
	timing, err := s.Timing()
	if err != nil {
		return err
	}
	switch {
	case timing.Window > 0 && (s.Time == "" || len(s.Key) == 0):
		return keyError{"stream.window", errors.New("a window keeps the newest event for each key: add time and key, such as time: ts and key: [app, user]")}
	case timing.Window == 0 && s.Lateness != "":
		return keyError{"stream.lateness", errors.New("without a window no event is late: add window, or remove lateness")}
	case slices.Contains(s.Key, ""):
		return keyError{"stream.key", errors.New("a part of the key is empty")}
	case s.Latest != nil && s.Time == "":
		return keyError{"stream.latest", errors.New("the latest record is known by its time: add one, such as time: ts")}
	case s.DeadLetter.given() && slices.ContainsFunc([]Table{j.Input, j.Output}, s.DeadLetter.IsSame):
		return keyError{"stream.dead_letter", errors.New("dead letters need a place of their own, apart from the input and the output")}
	}
	if err := checkOutput(s.DeadLetter); err != nil {
		return keyError{"stream.dead_letter", err}
	}
	if s.Latest != nil {
		if err := s.Latest.Validate(s.Key); err != nil {
			return keyError{"stream.latest", err}
		}
	}
	_, _, err = s.Reader()
	return err
}

// Links reports whether the job has an address, an org or an identity section.
func (j *Job) Links() bool { return len(j.Addresses)+len(j.Orgs) > 0 || j.Identity != nil }

// OutputOptions says what the job's outputs may replace.
func (j *Job) OutputOptions() table.CreateOptions { return j.createOptions() }

// ResultColumns returns the types of the columns that the linker adds.
func (o *Opened) ResultColumns() []table.Column { return TypedColumns(o.Columns()) }
