package linker

import (
	"strings"
	"testing"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/rows"
)

var peopleColumns = []string{"id", "seen", "old", "Phone", "phone2"}

func phones() *Identity {
	return &Identity{
		Key: "id", Time: "seen", ExistingID: "old",
		Nodes: []Node{{
			Node:    identity.Node{Name: "phone", Type: ids.Mobile},
			Sources: []Source{{Column: "phone"}, {Column: "phone2"}},
		}},
		Strategies: []identity.Strategy{{Name: "phone", Match: []identity.Value{{Node: "phone"}}}},
	}
}

func peopleLinker(t testing.TB, spec *Identity) *Linker {
	t.Helper()
	l, err := New(Config{Input: peopleColumns, Identity: spec})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func people() *rows.Batch {
	return batchOf(len(peopleColumns),
		"a ", "2027-01-31", " U7", "+86 139 5170 2468", "13800138000",
		"b", "NULL", "null", null, "186-5190-4417",
		"c", "soon", "", "139****2468", "")
}

func TestCleanedRows(t *testing.T) {
	var results, cleaned rows.Batch
	var tally Tally
	l := peopleLinker(t, phones())
	for range 2 {
		tally.Add(l.Clean(people(), &results, &cleaned))
	}
	for row, want := range []string{"a|1801353600|U7|13951702468|", "b||||18651904417", "c|" + identity.UnreadableTime + "|||"} {
		if got := strings.ReplaceAll(string(cleaned.Line(row)), "\t", "|"); got != want {
			t.Errorf("row %d is %s, want %s", row, got, want)
		}
	}
	counts := tally.Identity
	want := [ids.ReasonCount]int64{ids.Valid: 4, ids.Empty: 4, ids.Placeholder: 2, ids.Masked: 2}
	if tally.Rows != 6 || counts.Bare != 2 || counts.Times != 2 || counts.UnreadableTimes != 2 || counts.Nodes[0].ByReason != want {
		t.Errorf("the tally is %+v", tally)
	}
}

func TestLookUpGivesWhatTheMergeGave(t *testing.T) {
	spec := phones()
	var results, cleaned, merged rows.Batch
	peopleLinker(t, spec).Clean(people(), &results, &cleaned)
	load, err := identity.New().Begin(identity.Job{Name: "people", Config: spec.Config()})
	if err != nil {
		t.Fatal(err)
	}
	load.Add(0, &cleaned)
	result, err := load.Merge()
	if err != nil {
		t.Fatal(err)
	}
	merged.Reset(4)
	for row, clean := range []string{"13951702468", "18651904417", ""} {
		merged.AppendValues(clean, "")
		result.AppendIDs(&merged, row)
	}

	spec.Graph, spec.CleanValues = result.Graph(), true
	tally := peopleLinker(t, spec).Clean(people(), &results, new(rows.Batch))
	if got, want := string(results.Bytes()), string(merged.Bytes()); got != want || tally.Identity.Found != 2 {
		t.Errorf("found %d rows, %q; want 2, %q", tally.Identity.Found, got, want)
	}
}

func TestIdentityColumnsAreChecked(t *testing.T) {
	for want, input := range map[string][]string{
		`node phone: no column "phone2"`:         peopleColumns[:4],
		`key: no column "id"`:                    peopleColumns[1:],
		`"One_ID" is named like a result column`: append([]string{"One_ID"}, peopleColumns...),
	} {
		if _, err := New(Config{Input: input, Identity: phones()}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCleaningAllocatesNothingForARow(t *testing.T) {
	const size = 1000
	l, some := peopleLinker(t, phones()), people()
	var input, results, cleaned rows.Batch
	input.Reset(some.Width())
	for row := range size {
		input.AppendRow(some, row%2)
	}
	if allocations := testing.AllocsPerRun(3, func() { l.Clean(&input, &results, &cleaned) }); allocations > size/100 {
		t.Errorf("%v allocations for %d rows", allocations, size)
	}
}
