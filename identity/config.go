package identity

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/rows"
)

// The columns of a batch of cleaned rows. A cell that is missing or was
// rejected is NULL or empty.
const (
	// KeyColumn names the row.
	KeyColumn = iota
	// TimeColumn holds Unix seconds, or UnreadableTime.
	TimeColumn
	// ExistingColumn holds the ID to adopt, cleaned as text.
	ExistingColumn
	// FirstNodeColumn starts the clean values: Node.Columns of them for each
	// node, in the order of Config.Nodes.
	FirstNodeColumn
)

// UnreadableTime stands for a time that was given but not understood. Such a
// row joins nothing through a strategy with a MaxGap.
const UnreadableTime = "?"

// ExistingID names the node that holds adopted IDs, and the strategy that keeps
// the rows of each together.
const ExistingID = "existing_id"

// DefaultMaxLinks is the MaxLinks of a node that sets none.
const DefaultMaxLinks = 20

const (
	maxNodes        = 1000
	maxStrategies   = 256 // each one's values are judged by all the others
	maxCombinations = 256 // of columns, in one strategy
)

// Value is one node of one row, such as city=南京.
type Value struct {
	Node string `json:"node"`
	Text string `json:"text,omitempty"`
}

// String returns node=text.
func (v Value) String() string { return v.Node + "=" + v.Text }

// Node is a kind of value that rows have.
type Node struct {
	Name string   `json:"name"`
	Type ids.Type `json:"type"`
	// Columns is how many values of this node one row can have.
	Columns int `json:"columns"`
	// Hashed says that some values may be digests. An Unstored job must set it,
	// for them to join their plain forms.
	Hashed bool `json:"-"`
	// Limit is the most different values that one identity may hold. Zero
	// means any number.
	Limit int `json:"limit,omitempty"`
	// MaxGap is the MaxGap of every strategy that matches on this node.
	MaxGap time.Duration `json:"max_gap,omitempty"`
	// MaxLinks is how many different IDs of another kind one value may join
	// before it is quarantined. Zero means DefaultMaxLinks. Too low a number
	// splits people with many devices; too high a one lets a shared device through.
	MaxLinks int `json:"max_links,omitempty"`
}

// Strategy says which shared nodes make two rows one person.
type Strategy struct {
	Name string `json:"name"`
	// Match lists the nodes that two rows must share. One with a Text is
	// pinned: both rows must have that very value.
	Match []Value `json:"match"`
	// Suspect only groups identities for a person to judge.
	Suspect bool `json:"suspect,omitempty"`
	// MaxGap is the longest that a value may go unseen and still be the same
	// person's. Zero means for ever.
	MaxGap time.Duration `json:"max_gap,omitempty"`
}

// Config describes a table's rows, and how to merge them.
type Config struct {
	Nodes []Node `json:"nodes"`
	// Strategies come strongest first: where a limit keeps two joins from both
	// holding, the later one gives way.
	Strategies []Strategy `json:"strategies"`
}

// Width returns the number of columns in a batch of cleaned rows.
func (c Config) Width() int {
	width := FirstNodeColumn
	for _, node := range c.Nodes {
		width += node.Columns
	}
	return width
}

// ConfigError is a fault in one part of a Config.
type ConfigError struct {
	// Path is the part as a job file spells it, such as strategies[1].match.
	Path string
	Err  error
}

func (e *ConfigError) Error() string { return e.Err.Error() }
func (e *ConfigError) Unwrap() error { return e.Err }

// Validate returns the first fault, as a [*ConfigError].
func (c Config) Validate() error {
	if len(c.Nodes) == 0 || len(c.Nodes) > maxNodes {
		return &ConfigError{"nodes", fmt.Errorf("identities need from 1 to %d nodes, such as phone: {type: mobile}", maxNodes)}
	}
	for i, node := range c.Nodes {
		if err := node.validate(c.Nodes[:i]); err != nil {
			return &ConfigError{"nodes." + node.Name, fmt.Errorf("node %q: %w", node.Name, err)}
		}
	}
	if len(c.Strategies) > maxStrategies {
		return &ConfigError{"strategies", fmt.Errorf("a job has at most %d strategies: drop the weakest", maxStrategies)}
	}
	for i, s := range c.Strategies {
		if key, err := s.validate(c.Nodes, c.Strategies[:i]); err != nil {
			return &ConfigError{fmt.Sprintf("strategies[%d].%s", i, key), fmt.Errorf("strategy %q: %w", s.Name, err)}
		}
	}
	return nil
}

func (n Node) validate(earlier []Node) error {
	switch {
	case n.Name == "" || strings.ContainsAny(n.Name, "=:") || strings.ContainsFunc(n.Name, unicode.IsControl):
		return errors.New("a name is one line, without = or a colon")
	case slices.Contains([]string{ExistingID, oneIDReference, keyReference}, strings.ToLower(n.Name)):
		return errors.New("this name has a meaning of its own: choose another, and give the column with columns")
	case slices.ContainsFunc(earlier, func(other Node) bool { return rows.SameName(other.Name, n.Name) }):
		return errors.New("there is another of this name")
	case n.Columns < 1 || n.Columns > maxCombinations:
		return fmt.Errorf("it needs from 1 to %d columns", maxCombinations)
	case n.Limit < 0 || n.MaxGap < 0 || n.MaxLinks < 0:
		return errors.New("limit, max_gap and max_links cannot be negative")
	}
	_, err := ids.ParseType(string(n.Type))
	return err
}

func (s Strategy) validate(nodes []Node, earlier []Strategy) (key string, err error) {
	switch {
	case s.Name == "" || s.Name == ExistingID || slices.ContainsFunc(earlier, func(other Strategy) bool { return other.Name == s.Name }):
		return "name", errors.New("each strategy needs a name of its own")
	case len(s.Match) == 0:
		return "match", errors.New("it needs the nodes to match on, such as match: [phone]")
	case s.MaxGap < 0:
		return "max_gap", errors.New("max_gap cannot be negative")
	}
	combinations := 1
	for i, part := range s.Match {
		at := slices.IndexFunc(nodes, func(n Node) bool { return n.Name == part.Node })
		if at < 0 {
			return "match", fmt.Errorf("there is no node %q: add it under nodes", part.Node)
		}
		if slices.ContainsFunc(s.Match[:i], func(other Value) bool { return other.Node == part.Node }) {
			return "match", fmt.Errorf("it names %s twice", part.Node)
		}
		if _, err := nodes[at].clean(part.Text); part.Text != "" && err != nil {
			return "match", err
		}
		if combinations *= nodes[at].Columns; combinations > maxCombinations {
			return "match", fmt.Errorf("its nodes' columns combine in more than %d ways: match on fewer", maxCombinations)
		}
	}
	return "", nil
}

// clean cleans a value that a person typed, which may be md5:HEX or sha256:HEX.
func (n Node) clean(raw string) (string, error) {
	clean, reason := n.Type.Clean(nil, raw)
	if hash := ids.HashOf(raw); hash != ids.Plain {
		_, digest, _ := strings.Cut(raw, ":")
		clean, reason = n.Type.CleanHashed(nil, digest, hash)
	}
	if reason != ids.Valid {
		return "", fmt.Errorf("the value for %s is not a valid %s (%s)", n.Name, n.Type, reason)
	}
	return string(clean), nil
}

// Job is one source of a graph's rows.
type Job struct {
	// Name says whose rows a load renews.
	Name string `json:"name"`
	// Origin, for a job whose name is only a default, tells it from another
	// with the same default. Begin refuses to let the two share their rows.
	Origin string `json:"origin,omitempty"`
	Config
	// Run, if set, names this load so that [Graph.Rollback] can undo it.
	Run string `json:"-"`
	// Append keeps the job's earlier rows, but for those whose key comes again.
	Append bool `json:"-"`
	// Unstored says that only the IDs and the Report are wanted, which is faster.
	// The Result then has no Graph.
	Unstored bool `json:"-"`
}
