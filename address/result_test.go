package address_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/address"
)

func TestFieldsGoDownToTheLinkLevel(t *testing.T) {
	estates.checkColumns(t, columns{
		{"阳光花园三号楼2-501", "address=江苏省南京市江宁区东山街道骆村社区天元路88号阳光花园3栋2单元501室 code=320115001 rest= address_level=room link_level=room"},
		{"阳光花园3-2-501", "province=江苏省 city=南京市 county=江宁区 town=东山街道 community=骆村社区 road=天元路 road_no=88号 aoi=阳光花园 sub_aoi= building=3栋 unit=2单元 room=501室"},
		{"阳光花园3栋", "building=3栋 unit= room= rest= address_level=building link_level=building"},
		{"阳光花园3栋2单元９０９室", "unit=2单元 room= rest=909室 address_level=room link_level=unit"},
		{"阳光花园9棟 1單元 101", "aoi=阳光花园 building= unit= room= rest=9栋1单元101 address_level=room link_level=aoi"},
		{"碧水云庭9栋", "sub_aoi=二期 building=9栋"},
		{"玄武区天元路88号阳光花园", "county=江宁区 code=320115001"},
		{"南京市玄武区无名路5号紫金华府1栋", "id= address= county=玄武区 road= aoi= building= code=320102 place_id= rest=无名路5号紫金华府1栋 address_level=building link_level=county status=unlinked"},
		{"", "id= province= code= rest= place_id= address_level= link_level= status=invalid"},
	})
}

func TestBuildingKnownOnlyThroughItsRooms(t *testing.T) {
	estates.checkColumns(t, columns{
		{"翠竹雅苑6栋", "id=cz building=6幢 room= link_level=building status=linked"},
		{"翠竹雅苑6栋909", "id=cz building=6幢 room= rest=909 link_level=building status=partial"},
	})
	onlyRooms := slices.DeleteFunc(estates.rows(), func(r address.Row) bool { return r.Fields[address.Room] == "" })
	checkColumns(t, "only rooms", matcherOf(t, builderOf(onlyRooms)), columns{
		{"翠竹雅苑8栋801", "id=cz8-801"},
		{"翠竹雅苑8栋", "id= address= aoi=翠竹雅苑 building=8幢 room= link_level=building status=linked"},
		{"翠竹雅苑8栋802", "id= building=8幢 room= status=partial"},
		{"枕河人家", "id= aoi=枕河人家 building= link_level=aoi"},
	})
}

func TestPlaceIDNamesThePlace(t *testing.T) {
	matcher := newMatcher(t, estates.index(t, allColumns), defaults)
	seen := map[string]string{}
	for _, r := range estates.rows() {
		id := strings.Clone(matcher.Link(r.Address).PlaceID)
		if id == "" || seen[id] != "" {
			t.Errorf("%s has place ID %q, as has %q", r.ID, id, seen[id])
		}
		seen[id] = r.ID
	}
	building := strings.Clone(matcher.Link("翠竹雅苑6幢").PlaceID)
	if building == "" || seen[building] != "" {
		t.Errorf("a building with no row has place ID %q, as has %q", building, seen[building])
	}
	checkColumns(t, "other spellings", matcher, columns{
		{"天元路90号六号楼", "place_id=" + building},
		{"电信宿舍6-909", "place_id=" + building},
	})
}

func TestPlaceIDSurvivesLibraryVersions(t *testing.T) {
	const room, building = "江宁区翠竹雅苑6幢301", "江宁区翠竹雅苑6幢"
	before := newMatcher(t, estates.index(t, allColumns), defaults)
	want := columns{{room, "place_id=" + before.Link(room).PlaceID}}
	want = append(want, columns{{building, "place_id=" + before.Link(building).PlaceID}}...)
	for change, edit := range map[string]func([]address.Row) []address.Row{
		"reversed":   func(rows []address.Row) []address.Row { slices.Reverse(rows); return rows },
		"rows added": func(rows []address.Row) []address.Row { return append(lanes.rows(), rows...) },
		"rows removed": func(rows []address.Row) []address.Row {
			return slices.DeleteFunc(rows, func(r address.Row) bool { return r.ID != "cz6-301" })
		},
		"new IDs, and 栋 for 幢": func(rows []address.Row) []address.Row {
			for i := range rows {
				r := &rows[i]
				r.ID, r.Address = "new-"+r.ID, ""
				r.Fields[address.Building] = strings.ReplaceAll(r.Fields[address.Building], "幢", "栋")
			}
			return rows
		},
	} {
		checkColumns(t, change, matcherOf(t, builderOf(edit(estates.rows()))), want)
	}
}

func TestExtraColumnsAreCarried(t *testing.T) {
	builder := address.NewBuilder([]string{"lon", "grid"})
	long := strings.Repeat("格", 200)
	builder.Add(&address.Row{ID: "1", Address: "南京市江宁区阳光花园", Extra: []string{"118.8", long}})
	builder.Add(&address.Row{ID: "2", Address: "南京市江宁区阳光花园3栋", Extra: []string{"", "G7"}})
	index, _ := compile(t, builder)
	if got := index.ExtraColumns(); !slices.Equal(got, []string{"lon", "grid"}) {
		t.Errorf("the extra columns are %q", got)
	}
	matcher := newMatcher(t, index, defaults)
	for text, want := range map[string][]string{"阳光花园3栋": {"", "G7"}, "阳光花园9栋": {"118.8", long}, "南京市": nil, "": nil} {
		if got := matcher.Link(text).Extra; !slices.Equal(got, want) {
			t.Errorf("%q carries %q, want %q", text, got, want)
		}
	}
}
