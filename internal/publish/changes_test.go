package publish

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/rows"
)

func TestChanges(t *testing.T) {
	const changed = "SELECT key, input, change, old_id, new_id FROM "
	for name, test := range map[string]struct{ key, old, now, want string }{
		"key": {"id", "1,a,- 2,b,X 3,c,X 4,d,X 5,e,X 6,f,X", "1,a,X 2,b,Y 3,c,- 4,d,X 5,edited,Y 7,g,X",
			"(1,a,newly_linked,,X) (2,b,moved,X,Y) (3,c,no_longer_linked,X,) (5,edited,moved,X,Y)"},
		"no key":    {"", "1,a,X 2,a,X 3,b,X", "4,a,Y 5,a,Y 6,a,Y 7,b,X 8,c,X", "(,a,moved,X,Y) (,a,moved,X,Y) (,a,moved,X,Y)"},
		"NULL keys": {"id", "-,a,X -,b,Y 1,c,X", "-,a,X -,b,Z 1,c,X", "(,b,moved,Y,Z)"},
		"duplicates": {"id", "1,a,X 1,b,Y 1,b,Y 2,c,X 3,e,X -,g,-", "1,a,X 1,b,Z 2,d,Y 3,e,X 3,f,Y -,g,X",
			"(,g,newly_linked,,X) (1,b,moved,Y,Z) (2,d,moved,X,Y)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t, "")
			db.plan.Key = test.key
			db.refresh(test.old)
			st, report := db.stage(test.now)
			db.want(changed+report.Table, test.want)
			db.want("TABLE out_changes", "")
			count := func(change string) int64 { return int64(strings.Count(test.want, change)) }
			equal(t, report.Changes, []Changes{{"address", count("newly"), count("moved"), count("no_longer")}})
			db.want(changed+db.publish(st).Table, test.want)
			db.refresh(test.now)
			db.want("TABLE out_changes", "")
		})
	}
}

func TestChangesOfSeveralAddresses(t *testing.T) {
	db := newDatabase(t, "CREATE TABLE out_changes AS SELECT 'mine'")
	db.columns = append(db.columns, Column{"work_std_id", "text"})
	db.plan.Links = append(db.plan.Links, AddressLink("work_", []string{"id", "address"}, 1))
	db.refresh("1,a,X,X 2,b,X,X")
	st, _ := db.stage("1,a,Y,X 2,b,X,-")
	db.want("SELECT link, key, input, change FROM "+db.publish(st).Table, `(address,1,a,moved) (work_address,2,"2 b",no_longer_linked)`)
	db.want("TABLE out_changes", "(mine)")
}

func TestHeldRunIsReportedAgainstWhatItReplaces(t *testing.T) {
	db := newDatabase(t, outTable+"INSERT INTO out SELECT generate_series(1, 3), 'a', 'X'")
	held, report := db.stage("1,a,- 2,a,- 3,a,-")
	equal(t, report.Held, []string{"the link rate of address fell from 100.0% to 0.0%"})
	db.want("SELECT count(*) FROM "+report.Table, "(3)")

	db.refresh("1,a,Y 2,a,- 3,a,-")
	db.want("SELECT key, old_id FROM "+db.publish(held).Table, "(1,Y)")
	reasons, err := held.Check(t.Context(), db, Figures{Rows: 3, Links: []LinkFigures{{Name: "address", LibraryRows: 50}}})
	must(t, err)
	equal(t, reasons, []string{"the library of address shrank from 100 rows to 50"})

	db.run("DROP TABLE out")
	_, report = db.stage("")
	equal(t, report.Held, nil)
}

func figuresOf(rows, library, linked int64) Figures {
	return Figures{Rows: rows, Links: []LinkFigures{{Name: "address", LibraryRows: library, Linked: linked}}}
}

func TestGuard(t *testing.T) {
	for _, test := range []struct {
		before, now Figures
		want        string
	}{
		{figuresOf(1000, 1000, 900), figuresOf(750, 850, 600), ""},
		{figuresOf(1000, 1000, 900), figuresOf(500, 1000, 450), "input"},
		{figuresOf(1000, 1000, 900), figuresOf(1000, 500, 900), "library"},
		{figuresOf(1000, 1000, 900), figuresOf(1000, 1000, 600), "link rate"},
		{figuresOf(1000, 1000, 900), figuresOf(9000, 1000, 900), "link rate"},
		{figuresOf(1000, 1000, 900), figuresOf(0, 1000, 0), "input"},
		{figuresOf(5, 4, 5), figuresOf(2, 2, 1), ""},
		{figuresOf(1, 4, 1), figuresOf(1, 4, 0), ""},
		{figuresOf(5, 4, 5), figuresOf(5, 4, 0), "link rate"},
		{figuresOf(0, 0, 0), figuresOf(0, 0, 0), ""},
	} {
		reasons := DefaultGuard.Check(&test.before, test.now)
		if len(reasons) != min(1, len(test.want)) || !strings.Contains(strings.Join(reasons, ""), test.want) {
			t.Errorf("%v to %v: got %q, want %q", test.before, test.now, reasons, test.want)
		}
		equal(t, Guard{1, 1, 1}.Check(&test.before, test.now), nil)
	}
}

func TestGuardPassesGrowth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(limit int64) int64 { return rapid.Int64Range(0, limit).Draw(t, "") }
		rows, library, times := draw(1e7), draw(1e7), 1+draw(9)
		linked := draw(rows)
		if reasons := DefaultGuard.Check(new(figuresOf(rows, library, linked)), figuresOf(rows*times, library+draw(99), linked*times)); reasons != nil {
			t.Fatal(reasons)
		}
	})
}

func TestCounter(t *testing.T) {
	columns := []string{"std_id", "std_aoi", "std_province", "std_city", "address_rest", "link_status", "link_level"}
	var results rows.Batch
	results.Reset(len(columns))
	for _, row := range []string{
		"1,甲苑,北京市,北京市,,linked,building",
		"2,甲苑,北京市,北京市,9栋101室,partial,aoi",
		",,北京市,北京市,乙苑3号楼302,unlinked,city",
		",,北京市,北京市,乙苑13900000000,unlinked,city",
		",,,,丙路5号2栋,unlinked,",
		",,,,,,",
	} {
		results.AppendValues(strings.Split(row, ",")...)
	}
	counter := NewCounter([]Link{AddressLink("", nil, 7)}, columns)
	counter.CountWith(nil, &results)
	total := counter.Figures()
	total.Add(counter.Figures())
	equal(t, total, Figures{12, []LinkFigures{{
		Name: "address", LibraryRows: 7, Linked: 4,
		ByStatus: map[string]int64{"linked": 2, "partial": 2, "unlinked": 6, "none": 2},
		ByLevel:  map[string]int64{"building": 2, "aoi": 2, "city": 4, "none": 4},
		Unlinked: []Place{{Name: "北京市 乙苑", Rows: 4}, {Name: "丙路5号", Rows: 2}, {Name: "北京市甲苑 9栋", Rows: 2}},
	}}})
}
