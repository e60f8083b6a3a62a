package address_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/guiyi/guiyi/address"
)

var defaults = address.Options{MinScore: address.DefaultMinScore}

// library is an invented library, as rows with every column.
type library struct {
	rows    func() []address.Row
	indexes sync.Map // by the name of a shape, as compiling takes far longer than linking
}

var (
	estates = fromFile("estates.txt")
	lanes   = fromFile("lanes.txt")
	levels  = fromFile("levels.txt")
	shops   = fromFile("shops.txt")
)

func fromFile(name string) *library {
	return &library{rows: func() []address.Row {
		outline, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			panic(err)
		}
		return readOutline(string(outline))
	}}
}

// readOutline reads lines of an ID and column=value pairs. A line inherits the
// fields of the one that it is indented under, and the ID "-" makes no row.
func readOutline(outline string) (rows []address.Row) {
	var above []address.Fields
	for number, line := range strings.Split(outline, "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		row := address.Row{Line: number + 1, ID: words[0]}
		if above = above[:strings.Index(line, words[0])/2]; len(above) > 0 {
			row.Fields = above[len(above)-1]
		}
		for _, pair := range words[1:] {
			if column, value, _ := strings.Cut(pair, "="); column == "aliases" {
				row.Aliases = value
			} else {
				row.Fields[levelNamed(column)] = value
			}
		}
		above = append(above, row.Fields)
		if row.Address = strings.Join(slices.Compact(slices.Clone(row.Fields[:])), ""); row.ID != "-" {
			rows = append(rows, row)
		}
	}
	return rows
}

func levelNamed(column string) address.Level {
	for level := address.Province; level <= address.Room; level++ {
		if level.String() == column {
			return level
		}
	}
	panic("no level is named " + column)
}

// shape is a choice of the columns that a user's library has.
type shape struct {
	name string
	trim func(*address.Row)
}

var (
	allColumns  = shape{"all columns", func(*address.Row) {}}
	noAddress   = shape{"no address column", func(row *address.Row) { row.Address = "" }}
	onlyAddress = shape{"only addresses", func(row *address.Row) { row.Fields = address.Fields{} }}
	someColumns = shape{"some columns", func(row *address.Row) {
		for _, level := range []address.Level{address.Province, address.Town, address.Road, address.RoadNo, address.Unit} {
			row.Fields[level] = ""
		}
	}}
	shapes = []shape{allColumns, noAddress, someColumns, onlyAddress}
)

func (l *library) index(t testing.TB, s shape) *address.Index {
	t.Helper()
	if index, ok := l.indexes.Load(s.name); ok {
		return index.(*address.Index)
	}
	rows := l.rows()
	for i := range rows {
		s.trim(&rows[i])
	}
	index, report := compile(t, builderOf(rows))
	if len(report.Problems) > 0 {
		t.Errorf("with %s, a sound library has problems: %+v", s.name, report.Problems)
	}
	l.indexes.Store(s.name, index)
	return index
}

func builderOf(rows []address.Row) *address.Builder {
	builder := address.NewBuilder(nil)
	for i := range rows {
		builder.Add(&rows[i])
	}
	return builder
}

func compile(t testing.TB, builder *address.Builder) (*address.Index, address.Report) {
	t.Helper()
	data, report, err := builder.Build()
	if err != nil {
		t.Fatal(err)
	}
	return open(t, data), report
}

func open(t testing.TB, data []byte) *address.Index {
	t.Helper()
	index, err := address.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return index
}

func newMatcher(t testing.TB, index *address.Index, options address.Options) *address.Matcher {
	t.Helper()
	matcher, err := index.NewMatcher(options)
	if err != nil {
		t.Fatal(err)
	}
	return matcher
}

func matcherOf(t testing.TB, builder *address.Builder) *address.Matcher {
	t.Helper()
	index, _ := compile(t, builder)
	return newMatcher(t, index, defaults)
}

var divisionsSnapshot = sync.OnceValues(address.NewBuilder(nil).BuildDivisions)

// withoutLibrary returns a Matcher that knows only the built-in divisions.
func withoutLibrary(t testing.TB, options address.Options) *address.Matcher {
	t.Helper()
	data, err := divisionsSnapshot()
	if err != nil {
		t.Fatal(err)
	}
	return newMatcher(t, open(t, data), options)
}

// outcome is the rows that an address may link to, and its status if that is certain.
type outcome struct {
	ids    []string
	status string
}

func linked(id string) outcome    { return outcome{[]string{id}, "linked"} }
func partial(id string) outcome   { return outcome{[]string{id}, "partial"} }
func ambiguous(id string) outcome { return outcome{[]string{id}, "ambiguous"} }

// row demands one of these rows, with any status.
func row(ids ...string) outcome { return outcome{ids: ids} }

// atMost allows these rows or none: it is for texts where only a wrong link is a fault.
func atMost(ids ...string) outcome { return outcome{ids: append(ids, "")} }

var (
	unlinked = outcome{[]string{""}, "unlinked"}
	invalid  = outcome{[]string{""}, "invalid"}
	noRow    = row("")
)

func (o outcome) admits(r *address.Result) bool {
	return slices.Contains(o.ids, r.ID) && (o.status == "" || o.status == r.Status.String())
}

type links []struct {
	text string
	want outcome
}

// check links each text to the library in every shape.
func (l *library) check(t *testing.T, cases links) {
	t.Helper()
	l.checkWith(t, defaults, cases)
}

func (l *library) checkWith(t *testing.T, options address.Options, cases links) {
	t.Helper()
	for _, s := range shapes {
		checkLinks(t, s.name, newMatcher(t, l.index(t, s), options), cases)
	}
}

// checkLinks tries both the direct path and the search.
func checkLinks(t *testing.T, label string, matcher *address.Matcher, cases links) {
	t.Helper()
	for _, c := range cases {
		if got := matcher.Link(c.text); !c.want.admits(got) {
			t.Errorf("%q [%s]: got %q %s %.2f, want %q %s", c.text, label, got.ID, got.Status, got.Score, c.want.ids, c.want.status)
		} else if got := matcher.LinkThoroughly(c.text); !c.want.admits(got) {
			t.Errorf("%q [%s, searched]: got %q %s %.2f, want %q %s", c.text, label, got.ID, got.Status, got.Score, c.want.ids, c.want.status)
		}
	}
}

// columns pairs texts with the results that they must give, as column=value words.
type columns []struct{ text, want string }

func checkColumns(t *testing.T, label string, matcher *address.Matcher, cases columns) {
	t.Helper()
	for _, c := range cases {
		result := matcher.Link(c.text)
		for pair := range strings.FieldsSeq(c.want) {
			if name, want, _ := strings.Cut(pair, "="); column(result, name) != want {
				t.Errorf("%q [%s]: got %s=%s, want %s", c.text, label, name, column(result, name), pair)
			}
		}
	}
}

func (l *library) checkColumns(t *testing.T, cases columns) {
	t.Helper()
	for _, s := range shapes {
		checkColumns(t, s.name, newMatcher(t, l.index(t, s), defaults), cases)
	}
}

func column(r *address.Result, name string) string {
	switch name {
	case "id":
		return r.ID
	case "address":
		return r.Address
	case "rest":
		return r.Rest
	case "code":
		return r.DivisionCode
	case "place_id":
		return r.PlaceID
	case "status":
		return r.Status.String()
	case "address_level":
		return r.AddressLevel.String()
	case "link_level":
		return r.LinkLevel.String()
	}
	return r.Fields[levelNamed(name)]
}

// describe copies a whole Result into a string that outlives it.
func describe(r *address.Result) string { return fmt.Sprintf("%+v", *r) }
