package linker

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/rows"
)

// null stands for a NULL cell in these tests.
const null = `\N`

func testIndex(t testing.TB) *address.Index {
	t.Helper()
	builder := address.NewBuilder([]string{"lon", "grid"})
	for _, place := range [][4]string{{"E"}, {"B3", "3栋"}, {"R501", "3栋", "2单元", "501室"}, {"R502", "3栋", "2单元", "502室"}} {
		row := address.Row{ID: place[0], Extra: []string{"118.8", ""}, Fields: address.Fields{
			address.Province: "江苏省", address.City: "南京市", address.County: "玄武区",
			address.Road: "青石路", address.RoadNo: "18号", address.AOI: "翠湖花园",
			address.Building: place[1], address.Unit: place[2], address.Room: place[3],
		}}
		row.Address = strings.Join(row.Fields[:], "")
		builder.Add(&row)
	}
	snapshot, _, err := builder.Build()
	if err != nil {
		t.Fatal(err)
	}
	index, err := address.Open(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	return index
}

func newLinker(t testing.TB, input []string, addresses ...Address) *Linker {
	t.Helper()
	index := testIndex(t)
	for i := range addresses {
		addresses[i].Index, addresses[i].Options.MinScore = index, address.DefaultMinScore
	}
	l, err := New(Config{Input: input, Addresses: addresses})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func batchOf(width int, cells ...string) *rows.Batch {
	var batch rows.Batch
	batch.Reset(width)
	for _, cell := range cells {
		if cell == null {
			batch.AppendNull()
		} else {
			batch.Append(cell)
		}
	}
	return &batch
}

// linkRow returns a row's results by name, without those that are NULL.
func linkRow(l *Linker, cells ...string) map[string]string {
	var results rows.Batch
	l.Link(batchOf(len(cells), cells...), &results)
	named := map[string]string{}
	for i, column := range l.Columns() {
		if !results.IsNull(0, i) {
			named[column.Name] = results.Cell(0, i)
		}
	}
	return named
}

func TestColumns(t *testing.T) {
	l := newLinker(t, []string{"a"}, Address{Columns: []string{"a"}, Prefix: "x_", Carry: []string{"grid", "LON"}})
	var want []Column
	for name := range strings.FieldsSeq(`std_id std_address std_province std_city std_county std_town std_community
		std_road std_road_no std_aoi std_sub_aoi std_building std_unit std_room address_rest division_code place_id
		address_level link_level link_status link_score grid LON`) {
		want = append(want, Column{Name: "x_" + name, Numeric: name == "link_score"})
	}
	if got := l.Columns(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachValueIsInItsColumn(t *testing.T) {
	l := newLinker(t, []string{"a"}, Address{Columns: []string{"a"}, Carry: []string{"grid", "lon"}})
	got := linkRow(l, "南京市翠湖花园3栋2单元501室")
	if score, _ := strconv.ParseFloat(got["link_score"], 64); score < address.DefaultMinScore || got["place_id"] == "" {
		t.Errorf("link_score is %q and place_id %q", got["link_score"], got["place_id"])
	}
	delete(got, "link_score")
	delete(got, "place_id")
	want := map[string]string{
		"std_id": "R501", "std_address": "江苏省南京市玄武区青石路18号翠湖花园3栋2单元501室",
		"std_province": "江苏省", "std_city": "南京市", "std_county": "玄武区", "std_road": "青石路", "std_road_no": "18号",
		"std_aoi": "翠湖花园", "std_building": "3栋", "std_unit": "2单元", "std_room": "501室", "division_code": "320102",
		"address_level": "room", "link_level": "room", "link_status": "linked", "lon": "118.8",
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestJoinedColumns(t *testing.T) {
	columns := []string{"city", "estate", "building", "unit", "room"}
	l := newLinker(t, columns, Address{Columns: columns, Carry: []string{"lon"}})
	for _, test := range []struct {
		cells      []string
		id, status string
	}{
		{[]string{"南京市", "翠湖花园", "3栋", "2单元", "501室"}, "R501", "linked"},
		{[]string{"南京市", "翠湖花园", "3", "2", "502"}, "R502", "linked"},
		{[]string{null, "翠湖花园", "3栋", "", null}, "B3", "linked"},
		{[]string{null, "", null, null, null}, "", "invalid"},
	} {
		if got := linkRow(l, test.cells...); got["std_id"] != test.id || got["link_status"] != test.status {
			t.Errorf("%q: got %v, want %q and %s", test.cells, got, test.id, test.status)
		}
	}
	if got := linkRow(l, null, null, null, null, null); len(got) > 0 {
		t.Errorf("a NULL address has the results %v", got)
	}
}

func TestAppendPart(t *testing.T) {
	for want, parts := range map[string][]string{
		"南京市玄武区":  {"南京市", "", "玄武区"},
		"3 2 501": {"3", "2", "", "501"},
		"3栋501":   {"3栋", "501"},
		"A １０１":   {"A", "１０１"},
		"十 二单元":   {"十", "二单元"},
	} {
		var joined []byte
		for _, part := range parts {
			joined = appendPart(joined, 0, part)
		}
		if string(joined) != want {
			t.Errorf("%q joins to %q, want %q", parts, joined, want)
		}
	}
}

func TestTwoAddressesAreCountedApart(t *testing.T) {
	l := newLinker(t, []string{"home", "work"},
		Address{Columns: []string{"home"}, Prefix: "home_"}, Address{Columns: []string{"work"}, Prefix: "work_"})
	if got := linkRow(l, "翠湖花园3栋", "翠湖花园"); got["home_std_id"] != "B3" || got["work_std_id"] != "E" {
		t.Errorf("got %v", got)
	}
	counts := l.Link(batchOf(2, "翠湖花园3栋", null, "翠湖花园3栋2单元909室", ""), new(rows.Batch))
	var home, work Counts
	home.ByStatus[address.Linked], home.ByStatus[address.Partial] = 1, 1
	home.ByLevel[address.Building], home.ByLevel[address.Unit] = 1, 1
	work.Null, work.ByStatus[address.Invalid], work.ByLevel[address.NoLevel] = 1, 1, 1
	if !slices.Equal(counts, []Counts{home, work}) {
		t.Errorf("got %v, want %v and %v", counts, home, work)
	}
	if home.Add(work); home.Rows() != 4 {
		t.Errorf("the sum has %d rows, want 4", home.Rows())
	}
}

func TestFaultyConfig(t *testing.T) {
	index := testIndex(t)
	plain := Address{Columns: []string{"address"}, Index: index}
	with := func(change func(*Address)) []Address {
		a := plain
		change(&a)
		return []Address{a}
	}
	for _, test := range []struct {
		input     string
		addresses []Address
		want      string
	}{
		{"address", nil, "nothing to link"},
		{"address", []Address{{Columns: []string{"address"}}}, "needs an index"},
		{"id,addr", []Address{plain}, `the columns are "id", "addr"`},
		{"address,STD_ID", []Address{plain}, `"STD_ID" is named like a result column: set a prefix`},
		{"address,lon", with(func(a *Address) { a.Carry = []string{"lon"} }), "set a prefix"},
		{"address", with(func(a *Address) { a.Carry = []string{"lat"} }), `the columns are "lon", "grid"`},
		{"address", []Address{plain, plain}, "its own prefix"},
		{"address", with(func(a *Address) { a.Options.Region = "没有这个市" }), "没有这个市"},
	} {
		_, err := New(Config{Input: strings.Split(test.input, ","), Addresses: test.addresses})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want an error with %q", test.input, err, test.want)
		}
	}
}

func TestScoreHasTwoDecimals(t *testing.T) {
	for score, want := range map[float64]string{0: "0.00", 0.07: "0.07", 0.5: "0.50", 0.994: "0.99", 0.996: "1.00", 1: "1.00"} {
		if got := formatScore(score); string(got[:]) != want {
			t.Errorf("%v is written %s, want %s", score, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		score := rapid.Float64Range(0, 1).Draw(t, "score")
		text := formatScore(score)
		if read, err := strconv.ParseFloat(string(text[:]), 64); err != nil || math.Abs(read-score) > 0.0050001 {
			t.Fatalf("%v is written %s", score, text)
		}
	})
}

func mixedBatch(size int) *rows.Batch {
	texts := []string{"翠湖花园3-2-501", "青石路18号3幢", null, "", "玄武区翠湖花园3栋2单元909", "杭州市西湖区文三路1号"}
	var cells []string
	for i := range size {
		cells = append(cells, "", texts[i%len(texts)])
	}
	return batchOf(2, cells...)
}

func mixedLinker(t testing.TB) *Linker {
	t.Helper()
	columns := []string{"city", "detail"}
	return newLinker(t, columns, Address{Columns: columns, Carry: []string{"lon"}})
}

func TestConcurrentUse(t *testing.T) {
	l, input := mixedLinker(t), mixedBatch(300)
	var want rows.Batch
	l.Link(input, &want)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			var got rows.Batch
			if l.Link(input, &got); !bytes.Equal(got.Bytes(), want.Bytes()) {
				t.Error("the results differ from those of one goroutine")
			}
		})
	}
	group.Wait()
}

func TestNoAllocationPerRow(t *testing.T) {
	const size = 3000
	l, input := mixedLinker(t), mixedBatch(size)
	var results rows.Batch
	// The race detector makes a sync.Pool lose matchers at random, so one clean run in many is enough.
	var allocations float64
	for range 50 {
		if allocations = testing.AllocsPerRun(1, func() { l.Link(input, &results) }); allocations <= size/100 {
			return
		}
	}
	t.Errorf("%v allocations for %d rows", allocations, size)
}

func BenchmarkLink(b *testing.B) {
	l, input := mixedLinker(b), mixedBatch(1024)
	var results rows.Batch
	b.ReportAllocs()
	for b.Loop() {
		l.Link(input, &results)
	}
	b.ReportMetric(float64(b.N*input.Len())/b.Elapsed().Seconds(), "rows/s")
}
