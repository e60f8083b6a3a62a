package address_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/address"
)

// addresses makes rows of "ID address" lines.
func addresses(lines ...string) (rows []address.Row) {
	for i, line := range lines {
		id, text, _ := strings.Cut(line, " ")
		rows = append(rows, address.Row{Line: i + 1, ID: id, Address: text})
	}
	return rows
}

func TestLibrarySpellingsAreAlike(t *testing.T) {
	for _, building := range []string{"3栋", "3幢", "3号楼", "3", "3号", "3#", "三栋", "03", "３棟", " 3栋 "} {
		rows := readOutline("yg city=南京市 aoi=阳光花园\n  room unit=2 room=0501")
		rows[1].Fields[address.Building], rows[1].Address = building, ""
		checkLinks(t, "building "+building, matcherOf(t, builderOf(rows)), links{
			{"阳光花园3栋2单元501室", linked("room")},
			{"阳光花园三号楼二单元501", linked("room")},
			{"阳光花园3-2-501", linked("room")},
			{"阳光花园2-3-501", partial("yg")},
		})
	}
}

func TestLibraryOfUntidyAddresses(t *testing.T) {
	checkLinks(t, "untidy", matcherOf(t, builderOf(addresses(
		"dashes 南京市江宁区阳光花园3-2-501",
		"traditional 南京市江寧區陽光花園３棟２單元５０２室",
		"spaced 江苏 南京 江宁 翠竹雅苑 5幢 201",
		"former 南京市白下区书香门第3栋",
		"bare 枕河人家3栋",
		"floor3 南京市鸿运大厦3楼",
		"tower3 南京市鸿运大厦3号楼",
		"lettered 南京市鸿运大厦A1栋",
		"annex 南京市长乐路12号附1号",
		"main 南京市长乐路12号",
	))), links{
		{"阳光花园3栋2单元501室", linked("dashes")},
		{"阳光花园3-2-502", linked("traditional")},
		{"阳光花园3栋2单元503", noRow},
		{"阳光花园3栋", noRow},
		{"南京市江宁区翠竹雅苑5号楼201室", linked("spaced")},
		{"秦淮区书香门第3幢", linked("former")},
		{"枕河人家三栋", linked("bare")},
		{"鸿运大厦3层", linked("floor3")},
		{"鸿运大厦3栋", linked("tower3")},
		{"鸿运大厦3栋3楼", row("tower3")},
		{"鸿运大厦5栋3楼", noRow},
		{"鸿运大厦a1座", linked("lettered")},
		{"鸿运大厦1栋", noRow},
		{"鸿运大厦A栋", noRow},
		{"鸿运大厦A栋1楼", noRow},
		{"鸿运大厦A栋1单元", noRow},
		{"长乐路12号附1号", linked("annex")},
		{"长乐路12号附2号", atMost("main")},
		{"长乐路12号1栋", partial("main")},
		{"长乐路1号", noRow},
	})
}

func TestLabelsThatAreNotPlainNumbers(t *testing.T) {
	labels := &library{rows: func() []address.Row {
		return readOutline(`yg city=南京市 county=江宁区 aoi=阳光花园
  b3 building=3栋
    east unit=东单元
      east101 room=101室
    west unit=西单元
      west102 room=102室
  b3-1 building=3-1栋
    b3-1-201 room=201室
  b5A building=5A栋
    b5A-12B room=12B
  jia building=甲6号楼
  north building=北楼
    north101 room=101室
  orchid building=兰花阁
    orchid101 room=101室`)
	}}
	labels.check(t, links{
		{"阳光花园3栋东单元101", linked("east101")},
		{"阳光花园3栋西单元101", partial("west")},
		{"阳光花园3栋中单元101", partial("b3")},
		{"阳光花园3栋1单元101", partial("b3")},
		{"阳光花园3-1栋201", linked("b3-1-201")},
		{"阳光花园3栋1单元201", partial("b3")},
		{"阳光花园31栋201", partial("yg")},
		{"阳光花园5a幢12b室", linked("b5A-12B")},
		{"阳光花园5A栋12C", partial("b5A")},
		{"阳光花园5A栋12楼", row("b5A")},
		{"阳光花园5栋", partial("yg")},
		{"阳光花园5B栋", partial("yg")},
		{"阳光花园甲6号楼", linked("jia")},
		{"阳光花园乙6号楼", partial("yg")},
		{"阳光花园6号楼", partial("yg")},
		{"阳光花园北楼101", linked("north101")},
		{"阳光花园南楼101", partial("yg")},
		{"阳光花园兰花阁101", linked("orchid101")},
		{"阳光花园梅花阁101", atMost("yg")},
		{"阳光花园荷花阁101", atMost("yg")},
	})
}

func TestAliasColumn(t *testing.T) {
	estates.check(t, links{
		{"江宁区电信宿舍5幢201", linked("cz5-201")},
		{"竹苑新寓", linked("cz")},
		{"竹苑新寓9幢", partial("cz")},
		{"竹苑新寓对面", noRow},
		{"苏州市电信宿舍5幢201", unlinked},
		{"江宁区电力宿舍5幢201", noRow},
	})
}

func TestAliasTable(t *testing.T) {
	builder := builderOf(estates.rows())
	for id, name := range map[string]string{"yg": "金陵晨曦苑", "yg13": "专家楼", "bgII": "云庭悦府", "wt": "老街坊", "sx": "老街坊"} {
		builder.AddAlias(address.Alias{Name: name, ID: id})
	}
	checkLinks(t, "alias table", matcherOf(t, builder), links{
		{"金陵晨曦苑3-2-501", linked("yg3-2-501")},
		{"江宁区金陵晨希苑3-2-501", linked("yg3-2-501")},
		{"阳光花园专家楼2单元501", linked("yg13-2-501")},
		{"翠竹雅苑专家楼2单元501", atMost("cz")},
		{"云庭悦府2栋101", linked("bgII-2-101")},
		{"南京市老街坊", ambiguous("")},
		{"秦淮区老街坊", linked("sx")},
	})
}

func TestLoadingReportsEveryProblem(t *testing.T) {
	builder := builderOf(addresses(
		"1 南京市江宁区阳光花园3栋",
		"2 南京市江宁区阳光花园三幢",
		"3 南京市江宁区翠竹雅苑",
		"3 南京市江宁区鸿运大厦",
		" 南京市江宁区碧水云庭",
		"6 ",
		"7 ---",
		"8 南京市江宁区梧桐公馆",
	))
	builder.AddAlias(address.Alias{Line: 20, Name: "旧名苑", ID: "gone"})
	builder.AddAlias(address.Alias{Line: 21, Name: "空名苑", ID: "6"})
	index, report := compile(t, builder)
	want := map[address.ProblemKind][]int{
		address.DuplicatePlace: {1, 2},
		address.DuplicateID:    {3, 4},
		address.UnusableRow:    {5, 6, 7},
		address.OrphanAlias:    {20, 21},
	}
	got := map[address.ProblemKind][]int{}
	for _, p := range report.Problems {
		if got[p.Kind] = append(got[p.Kind], p.Line); p.Detail == "" || !slices.Contains(want[p.Kind], p.Line) {
			t.Errorf("unexpected %s: %+v", p.Kind, p)
		}
	}
	for kind, lines := range want {
		least := len(lines)
		if kind == address.DuplicateID || kind == address.DuplicatePlace {
			least = 1 // either of the pair
		}
		if len(got[kind]) < least {
			t.Errorf("%s is reported for lines %v, want %v", kind, got[kind], lines)
		}
	}
	if report.Rows != index.Rows() || report.Rows+len(report.Problems) < 8 || report.Places < report.Rows {
		t.Errorf("the index has %d rows, and the report is %+v", index.Rows(), report)
	}
	checkLinks(t, "flawed library", newMatcher(t, index, defaults), links{
		{"梧桐公馆", linked("8")},
		{"阳光花园3号楼", row("1", "2")},
		{"碧水云庭", noRow},
		{"旧名苑", noRow},
	})
}

func TestDuplicatesResolveAlikeInAnyOrder(t *testing.T) {
	rows := addresses("b 南京市阳光花园3栋", "a 南京市阳光花园3幢", "c 南京市阳光花园3栋", "d 南京市翠竹雅苑", "d 南京市鸿运大厦")
	forward := matcherOf(t, builderOf(rows))
	slices.Reverse(rows)
	backward := matcherOf(t, builderOf(rows))
	for _, text := range []string{"阳光花园3号楼", "阳光花园3栋", "阳光花园3幢501", "翠竹雅苑", "鸿运大厦"} {
		if got, want := describe(backward.Link(text)), describe(forward.Link(text)); got != want {
			t.Errorf("%s gives\n%s, but in reverse\n%s", text, want, got)
		}
	}
}

func TestEmptyLibraryIsRefused(t *testing.T) {
	for _, rows := range [][]address.Row{nil, addresses("1 ", " 南京市阳光花园")} {
		_, report, err := builderOf(rows).Build()
		if err == nil || len(report.Problems) != len(rows) {
			t.Errorf("%d unusable rows give error %v and %+v", len(rows), err, report)
		}
	}
}

func TestLibrarySavedFromMergedCells(t *testing.T) {
	builder := address.NewBuilder([]string{"grid"}) // which no row has a value for
	for i, estate := range []string{"阳光花园", "翠竹雅苑"} {
		id, head := strconv.Itoa(i), "南京市江宁区天元路"+strconv.Itoa(i+1)+"号"+estate
		builder.Add(&address.Row{ID: id, Address: head, Fields: address.Fields{
			address.City: "南京市", address.County: "江宁区", address.Road: "天元路", address.RoadNo: strconv.Itoa(i+1) + "号", address.AOI: estate,
		}})
		builder.Add(&address.Row{ID: id + "-501", Address: head + "3栋501室", Fields: address.Fields{address.Building: "3栋", address.Room: "501室"}})
		builder.Add(&address.Row{ID: id + "-later", Address: head + "二期8栋", Fields: address.Fields{address.SubAOI: "二期", address.Building: "8栋"}})
	}
	checkLinks(t, "merged", matcherOf(t, builder), links{{"阳光花园二期8栋", linked("0-later")}, {"阳光花园3-501", linked("0-501")}, {"翠竹雅苑3-501", linked("1-501")}, {"翠竹雅苑", linked("1")}})
}

func TestListsInAliasesAndWords(t *testing.T) {
	builder := builderOf(estates.rows())
	builder.AddAlias(address.Alias{Name: "金陵晨曦苑|金陵朝霞苑", ID: "yg"})
	if err := builder.AddWords("building: 号馆、号舍，号阁"); err != nil {
		t.Fatal(err)
	}
	checkLinks(t, "lists", matcherOf(t, builder), links{
		{"金陵晨曦苑3号舍2单元501", linked("yg3-2-501")},
		{"金陵朝霞苑3号阁2单元501", linked("yg3-2-501")},
	})
}

func TestMinScoreIsAChance(t *testing.T) {
	for _, score := range []float64{-1, 80, math.NaN()} {
		if _, err := estates.index(t, allColumns).NewMatcher(address.Options{MinScore: score}); err == nil {
			t.Errorf("%v was accepted", score)
		}
	}
}
