package latest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/guiyi/guiyi/internal/event"
	"github.com/guiyi/guiyi/internal/jsonscan"
)

var errDamaged = errors.New("a record is not as guiyi wrote it")

// Query asks for one owner's records. It can only narrow what the job's own condition and lists let through.
type Query struct {
	Owner string
	Where *Condition
	// Allow is nil to allow every item. An empty list allows none.
	Allow, Deny []string
}

// Listed is a record in an answer.
type Listed struct {
	Item   string          `json:"item" doc:"The value that the allow and deny lists are compared with."`
	Time   time.Time       `json:"time" doc:"The event's time, in UTC."`
	Record json.RawMessage `json:"record" doc:"The stream's result: its fields, and any result columns."`
}

type lists struct{ allow, deny set }

func (l *lists) admit(item string) bool { return (l.allow == nil || l.allow[item]) && !l.deny[item] }

// LoadLists reads the job's allow and deny lists, which List needs. After a failure the last ones stay in use.
func (s *Store) LoadLists(ctx context.Context) error {
	allow, err := s.config.Allow.load(ctx, s.item)
	if err != nil {
		return fmt.Errorf("stream.latest.allow: %w", err)
	}
	deny, err := s.config.Deny.load(ctx, s.item)
	if err != nil {
		return fmt.Errorf("stream.latest.deny: %w", err)
	}
	s.lists.Store(&lists{allow, deny})
	return nil
}

// By names the field whose value is a Query's Owner.
func (s *Store) By() string { return s.key[s.by] }

// List returns the owner's records that pass, newest first.
func (s *Store) List(ctx context.Context, q Query) ([]Listed, error) {
	own, asked := s.lists.Load(), lists{newSet(q.Allow), newSet(q.Deny)}
	if own == nil {
		return nil, errors.New("the allow and deny lists are not loaded yet")
	}
	entries, err := s.backend.get(ctx, storable(q.Owner))
	if err != nil {
		return nil, s.explain(err)
	}
	cutoff := s.cutoff()
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.version < cutoff })
	slices.SortFunc(entries, func(a, b entry) int {
		if order := strings.Compare(b.version, a.version); order != 0 {
			return order
		}
		return strings.Compare(a.json, b.json)
	})
	return s.sift(entries, q.Where, func(item string) bool { return own.admit(item) && asked.admit(item) })
}

func (s *Store) sift(entries []entry, where *Condition, admit func(item string) bool) ([]Listed, error) {
	listed := []Listed{}
	if len(entries) == 0 {
		return listed, nil
	}
	var reader event.Reader
	var trials []trial
	for _, condition := range []*Condition{s.where, where} {
		if condition != nil {
			t, err := condition.newTrial(&reader)
			if err != nil {
				return nil, err
			}
			trials = append(trials, t)
		}
	}
	// A key such as request.app is one name among a job's fields, and a path in a whole event.
	itemField, err := reader.Compile(fmt.Sprintf("$env[%q]", s.item))
	if err != nil {
		return nil, err
	}
	itemPath := reader.Field(s.item)
	for _, e := range entries {
		record := []byte(e.json)
		stamp, _, _ := strings.Cut(e.version, "/")
		at, err := time.Parse(time.RFC3339Nano, stamp)
		if err != nil || reader.Read(record) != nil {
			return nil, s.explain(errDamaged)
		}
		spelled, _ := itemField.JSON() // only an expression can fail
		if spelled == "" {
			spelled, _ = itemPath.JSON()
		}
		item := jsonscan.Text(spelled)
		// A condition sees only what has passed so far, so that not even its errors tell of a hidden record's values.
		passes := admit(item)
		for i := 0; passes && i < len(trials); i++ {
			if passes, err = trials[i].holds(); err != nil {
				return nil, err
			}
		}
		if passes {
			listed = append(listed, Listed{item, at, record})
		}
	}
	if itemField.NeverSeen() && itemPath.NeverSeen() { // a deny list would deny nothing
		return nil, MisfitError{problem: s.item + " is a field that none of the records has"}
	}
	for _, t := range trials {
		if err := t.checkFields(); err != nil {
			return nil, err
		}
	}
	return listed, nil
}
