package runner

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
)

// Identity says which rows are one person, and where that is kept.
type Identity struct {
	// Store is a folder or a Postgres URL. Without one nothing is kept, and IDs
	// hold only within a run.
	Store string `yaml:"store"`
	// Mode is what a run does to the store. The default is replace.
	Mode Mode `yaml:"mode"`
	// ExistingID is the column of IDs that the warehouse already uses, to adopt.
	ExistingID string `yaml:"existing_id"`
	// Time is the column that says when a row was seen.
	Time string `yaml:"time"`
	// Prefix goes before the name of each result column.
	Prefix string `yaml:"prefix"`
	// Clean adds each node's clean values to the results.
	Clean bool `yaml:"clean"`
	// Quarantine and Changes are written, not read. They receive every
	// quarantined value, unmasked, and every change to an identity.
	Quarantine Table `yaml:"quarantine"`
	Changes    Table `yaml:"changes"`
	Nodes      Nodes `yaml:"nodes"`
	// Strategies come strongest first.
	Strategies List[Strategy] `yaml:"strategies"`
}

// Mode is what a run does to a store.
type Mode string

const (
	modeReplace Mode = "replace"
	modeAppend  Mode = "append"
	modeLookup  Mode = "lookup"
)

// Node is a kind of identifier.
type Node struct {
	// Type says how values are cleaned. The default is the node's name.
	Type string `yaml:"type"`
	// Columns hold its values, and MD5 and SHA256 their hashes. With none of the
	// three, the column is named like the node, or is place_id for a place.
	Columns List[string] `yaml:"columns"`
	MD5     List[string] `yaml:"md5"`
	SHA256  List[string] `yaml:"sha256"`
	// Hash says that Columns hold hashes too.
	Hash string `yaml:"hash"`
	// Limit is the most values that one identity may have, or 0 for any number.
	// Nil means 1 for a resident ID, and otherwise 0.
	Limit *int `yaml:"limit"`
	// MaxGap, such as 180d, is the longest silence across which a value joins rows.
	MaxGap string `yaml:"max_gap"`
	// MaxLinks is how many different other IDs a value may join before it is quarantined.
	MaxLinks *int `yaml:"max_links"`
	// Level is how finely a place must be linked, or any. The default is room.
	Level string `yaml:"level"`
	// Cleaner names a plugin that cleans each value before Type does, which then defaults to text.
	Cleaner string `yaml:"cleaner"`

	name string
}

// Nodes is a mapping from names to nodes that keeps its order.
type Nodes []Node

// UnmarshalYAML implements yaml.InterfaceUnmarshaler.
func (n *Nodes) UnmarshalYAML(decode func(any) error) error {
	var nodes map[string]Node
	var order yaml.MapSlice
	if err := cmp.Or(decode(&nodes), decode(&order)); err != nil {
		return err
	}
	for _, item := range order {
		name := fmt.Sprint(item.Key)
		node := nodes[name]
		node.name = name
		*n = append(*n, node)
	}
	return nil
}

// Strategy is one reason to take two rows for one person.
type Strategy struct {
	// Name is for reports. The default is the items of Match, joined by +.
	Name string `yaml:"name"`
	// Match lists what two rows must share: a node, or node=value.
	Match List[string] `yaml:"match"`
	// Verdict is merge, the default, or suspect.
	Verdict string `yaml:"verdict"`
	// MaxGap is as a node's, for this strategy alone.
	MaxGap string `yaml:"max_gap"`
}

func (i *Identity) mode() Mode { return cmp.Or(i.Mode, modeReplace) }

// store is no table, but is spelled like one.
func (i *Identity) store() Table { return Table{Location: i.Store} }

// merges reports whether a run needs all its rows before it can answer one.
func (j *Job) merges() bool { return j.Identity != nil && j.Identity.mode() != modeLookup }

func identityFault(key, format string, args ...any) error {
	return keyError{"identity." + key, fmt.Errorf(format, args...)}
}

func (j *Job) validateIdentity() error {
	i := j.Identity
	switch {
	case !slices.Contains([]Mode{modeReplace, modeAppend, modeLookup}, i.mode()):
		return identityFault("mode", "the mode is replace, append or lookup, not %q", i.Mode)
	case i.Store == "" && i.mode() != modeReplace:
		return identityFault("mode", "mode %s needs a store: name a folder or a Postgres URL with the key store", i.Mode)
	case i.Store == standardStream:
		return identityFault("store", "a store is a folder or a Postgres URL")
	}
	written := []string{j.output().absolute()}
	for _, report := range i.reports() {
		switch err := checkOutput(report.Table); {
		case err != nil:
			return keyError{"identity." + report.key, err}
		case !j.merges():
			return identityFault(report.key, "mode lookup merges nothing, so it has no %s to write", report.key)
		case slices.Contains(written, report.absolute()):
			return identityFault(report.key, "%s needs a table of its own", report.key)
		}
		written = append(written, report.absolute())
	}
	_, err := j.identity()
	return err
}

// identity translates the section for the linker. Its errors are keyErrors.
func (j *Job) identity() (*linker.Identity, error) {
	i := j.Identity
	spec := &linker.Identity{Key: j.Key, Time: i.Time, ExistingID: i.ExistingID, Prefix: i.Prefix, CleanValues: i.Clean}
	for _, n := range i.Nodes {
		node, key, err := n.configure(j)
		if err != nil {
			return nil, identityFault("nodes."+n.name+"."+key, "node %s: %w", n.name, err)
		}
		spec.Nodes = append(spec.Nodes, node)
	}
	for number, s := range i.Strategies {
		strategy, key, err := s.configure(i)
		if err != nil {
			return nil, identityFault(fmt.Sprintf("strategies[%d].%s", number, key), "strategy %s: %w", strategy.Name, err)
		}
		spec.Strategies = append(spec.Strategies, strategy)
	}
	err := spec.Config().Validate()
	if fault, ok := errors.AsType[*identity.ConfigError](err); ok {
		return nil, keyError{"identity." + fault.Path, err}
	}
	return spec, err
}

// configure returns the faulty key along with any fault.
func (n *Node) configure(j *Job) (node linker.Node, key string, err error) {
	node.Name = n.name
	usualType := n.name
	if n.Cleaner != "" {
		usualType = string(ids.Text)
	}
	if node.Type, err = ids.ParseType(cmp.Or(n.Type, usualType)); err != nil {
		if n.Type == "" {
			err = fmt.Errorf("it needs a type, as in %s: {type: text}: %w", n.name, err)
		}
		return node, "type", err
	}
	switch {
	case n.Limit != nil:
		node.Limit = *n.Limit
	case node.Type == ids.ResidentID:
		node.Limit = 1
	}
	if n.MaxLinks != nil {
		if node.MaxLinks = *n.MaxLinks; node.MaxLinks < 1 {
			return node, "max_links", errors.New("max_links is at least 1")
		}
	}
	if node.MaxGap, err = j.Identity.parseGap(n.MaxGap); err != nil {
		return node, "max_gap", err
	}
	if node.Sources, err = n.sources(j, node.Type); err != nil {
		return node, "hash", err
	}
	node.Level, err = n.level(node)
	return node, "level", err
}

func (n *Node) sources(j *Job, kind ids.Type) (sources []linker.Source, err error) {
	hash := ids.Plain
	if n.Hash != "" {
		if hash, err = ids.ParseHash(n.Hash); err != nil {
			return nil, err
		}
	}
	add := func(hash ids.Hash, columns ...string) {
		for _, column := range columns {
			sources = append(sources, linker.Source{Column: column, Hash: hash})
		}
	}
	add(hash, n.Columns...)
	add(ids.MD5, n.MD5...)
	add(ids.SHA256, n.SHA256...)
	switch {
	case len(sources) > 0:
	case kind != ids.Place:
		add(hash, n.name)
	case len(j.Addresses) == 1:
		add(hash, j.Addresses[0].Prefix+"place_id")
	default:
		add(hash, "place_id")
	}
	return sources, nil
}

func (n *Node) level(node linker.Node) (address.Level, error) {
	isPlaceID := func(s linker.Source) bool { return linker.LevelColumn(s.Column) != "" }
	switch {
	case node.Type != ids.Place && n.Level != "":
		return address.NoLevel, errors.New("only a node of type place has a level")
	case node.Type != ids.Place || n.Level == "any" || n.Level == "" && !slices.ContainsFunc(node.Sources, isPlaceID):
		return address.NoLevel, nil
	}
	var names []string
	for level := address.Province; level <= address.Room; level++ {
		if names = append(names, level.String()); level.String() == cmp.Or(n.Level, address.Room.String()) {
			return level, nil
		}
	}
	return address.NoLevel, fmt.Errorf("the level is one of %s, or any", strings.Join(names, ", "))
}

func (s *Strategy) configure(i *Identity) (strategy identity.Strategy, key string, err error) {
	var items []string
	for _, item := range s.Match {
		node, text, pinned := strings.Cut(item, "=")
		value := identity.Value{Node: strings.TrimSpace(node), Text: strings.TrimSpace(text)}
		if pinned && value.Text == "" {
			key, err = "match", fmt.Errorf("%s= needs a value after it", value.Node)
		}
		strategy.Match, items = append(strategy.Match, value), append(items, strings.TrimSpace(item))
	}
	strategy.Name, strategy.Suspect = cmp.Or(s.Name, strings.Join(items, "+")), s.Verdict == "suspect"
	if err != nil {
		return strategy, key, err
	}
	if !strategy.Suspect && cmp.Or(s.Verdict, "merge") != "merge" {
		return strategy, "verdict", fmt.Errorf("the verdict is merge or suspect, not %q", s.Verdict)
	}
	strategy.MaxGap, err = i.parseGap(s.MaxGap)
	return strategy, "max_gap", err
}

// parseGap reads what time.ParseDuration does, and a number of days.
func (i *Identity) parseGap(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	if i.Time == "" {
		return 0, errors.New("max_gap needs to know when each row was seen: name that column with the key time")
	}
	const day = 24 * time.Hour
	gap, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days float64
		if days, err = strconv.ParseFloat(number, 64); days > 0 && days < float64(math.MaxInt64/day) {
			gap = time.Duration(days * float64(day))
		}
	}
	if err != nil || gap < time.Second {
		return 0, fmt.Errorf("max_gap is a second or more, with its unit, such as 180d, 12h or 30m, not %q", text)
	}
	return gap, nil
}

// refuseOverlaps keeps the store apart from every table that the job reads or writes.
func (j *Job) refuseOverlaps() error {
	if j.Identity == nil || !j.Identity.store().IsPath() {
		return nil
	}
	tables := []Table{j.Input, j.output(), j.Identity.Quarantine, j.Identity.Changes}
	for _, l := range j.libraries() {
		tables = append(tables, l.Problems)
	}
	for _, t := range tables {
		if table.Overlaps(j.Identity.Store, table.Spec(t)) {
			return usagef("%s and the store %s are in each other's way: give the store a place of its own", t, j.Identity.store())
		}
	}
	return nil
}
