package address_test

import (
	"strings"
	"testing"

	"github.com/guiyi/guiyi/address"
)

func TestShortDivisionNames(t *testing.T) {
	checkColumns(t, "no library", withoutLibrary(t, defaults), columns{
		{"江苏南京江宁", "province=江苏省 city=南京市 county=江宁区 code=320115 link_level=county status=unlinked id="},
		{"江宁区东山街道", "province=江苏省 city=南京市 town=东山街道 code=320115001"},
		{"内蒙呼市赛罕区", "province=内蒙古自治区 city=呼和浩特市 county=赛罕区"},
		{"恩施州利川", "province=湖北省 city=恩施土家族苗族自治州 county=利川市"},
		{"前郭县", "province=吉林省 city=松原市 county=前郭尔罗斯蒙古族自治县"},
		{"广西南宁青秀", "province=广西壮族自治区 city=南宁市 county=青秀区"},
		{"新疆伊犁伊宁市", "city=伊犁哈萨克自治州 county=伊宁市"},
		{"上海浦东", "province=上海市 city=上海市 county=浦东新区"},
		{"廣東省廣州市天河區", "province=广东省 city=广州市 county=天河区"},
		{"浙江省杭洲市西湖区", "city=杭州市 county=西湖区"},
		{"广东省深圳市保安区", "city=深圳市 county=宝安区"},
		{"安微省合肥市", "province=安徽省 city=合肥市"},
	})
}

func TestFormerDivisionsAndZones(t *testing.T) {
	checkColumns(t, "no library", withoutLibrary(t, defaults), columns{
		{"上海市闸北区", "county=静安区 code=310106"},
		{"天津塘沽区", "county=滨海新区 code=120116"},
		{"即墨市", "city=青岛市 county=即墨区 code=370215"},
		{"北京市崇文区", "county=东城区"},
		{"湖北省襄樊市樊城区", "city=襄阳市 county=樊城区"},
		{"山东省莱芜市", "city=济南市"},
		{"四川省郫县", "city=成都市 county=郫都区"},
		{"苏州工业园区星湖街1号", "province=江苏省 city=苏州市 road=星湖街"},
		{"成都高新区天府大道1号", "city=成都市 road=天府大道"},
		{"郑州市郑东新区金水东路1号", "city=郑州市 road=金水东路"},
		{"深圳市龙华新区", "county=龙华区"},
		{"高新区科技路1号", "province= city= county="},
	})
}

func TestIrregularHierarchies(t *testing.T) {
	checkColumns(t, "no library", withoutLibrary(t, defaults), columns{
		{"北京", "province=北京市 city=北京市 county="},
		{"北京市市辖区海淀区", "province=北京市 city=北京市 county=海淀区"},
		{"重庆市县奉节县", "province=重庆市 city=重庆市 county=奉节县"},
		{"东莞长安镇", "province=广东省 city=东莞市 county= town=长安镇"},
		{"广东省中山市小榄镇", "city=中山市 county= town=小榄镇"},
		{"仙桃市", "province=湖北省 city= county=仙桃市 code=429004"},
		{"河南省省直辖县级行政区划济源市", "province=河南省 city= county=济源市"},
		{"江苏省昆山市", "city=苏州市 county=昆山市"},
		{"香港九龙", "province=香港特别行政区"},
	})
	lanes.checkColumns(t, columns{
		{"东莞莲湖山庄2栋", "id=dg2 province=广东省 city=东莞市 county= town=长安镇"},
		{"仙桃荷塘丽景2栋", "id=xt2 province=湖北省 city= county=仙桃市 town=干河街道"},
		{"云杉路97弄", "id=l97 province=上海市 city=上海市 county=静安区"},
	})
}

func TestHomonymousDivisions(t *testing.T) {
	checkColumns(t, "no library", withoutLibrary(t, defaults), columns{
		{"鼓楼区", "province= city= code="},
		{"江苏省鼓楼区", "province=江苏省 city= code=320000"},
		{"鼓楼区湖南路街道", "city=南京市 county=鼓楼区"},
		{"长春朝阳区", "province=吉林省 county=朝阳区"},
		{"北京朝阳", "city=北京市 county=朝阳区"},
		{"辽宁朝阳", "city=朝阳市 county="},
		{"吉林省吉林市", "province=吉林省 city=吉林市"},
		{"吉林长春", "province=吉林省 city=长春市"},
		{"长沙县", "city=长沙市 county=长沙县"},
		{"青海海南州", "province=青海省 city=海南藏族自治州"},
		{"城关镇", "province= county="},
		{"南京路100号", "province= city= road=南京路"},
		{"山西北路16号", "province= road=山西北路"},
		{"上海市南京东路1号", "city=上海市 road=南京东路"},
		{"天津市河北区", "province=天津市 county=河北区"},
		{"中山大道西1号", "city="},
		{"南京大学", "county= town="},
		{"朝阳小区3栋", "province= city= aoi=朝阳小区"},
		{"和平路1号", "province= county= road=和平路"},
		{"东方花园3栋", "province= county= aoi=东方花园"},
		{"长安街1号", "county= town= road=长安街"},
		{"河南省南阳市", "province=河南省 city=南阳市"},
		{"湖南省会同县", "city=怀化市 county=会同县"},
		{"济南市市中区", "city=济南市 county=市中区"},
		{"济南市中区", "city=济南市 county=市中区"},
		{"江苏通州区", "city=南通市 county=通州区"},
		{"南京市北京烤鸭店", "city=南京市 county="},
	})
}

func TestParsingWithoutLibrary(t *testing.T) {
	checkColumns(t, "no library", withoutLibrary(t, defaults), columns{
		{"南京市江宁区东山街道骆村社区天元路88号阳光花园二期3栋2单元501室", "community=骆村社区 road=天元路 road_no=88号 aoi=阳光花园 sub_aoi=二期 building=3栋 unit=2单元 room=501室 address_level=room link_level=town id= place_id="},
		{"南京市阳光花园3-2-501", "aoi=阳光花园 building=3 unit=2 room=501 rest=阳光花园3-2-501"},
		{"南京市阳光花园3-501", "building=3 unit= room=501"},
		{"南京市阳光花园３號樓５０１", "building=3号楼 room=501"},
		{"南京市鸿运大厦a座1201", "aoi=鸿运大厦 building=A座 room=1201"},
		{"南京市鸿运大厦3楼", "aoi=鸿运大厦 building="},
		{"南京市书香门第3栋", "aoi=书香门第 building=3栋"},
		{"南京市三元里小区4栋", "aoi=三元里小区 building=4栋"},
		{"上海市云杉路97弄3号201室", "road=云杉路 room=201室"},
		{"西安市高新四路15号", "road=高新四路 road_no=15号"},
		{"成都市一环路南三段22号", "road_no=22号"},
		{"南京市阳光花园三栋二单元五〇一室", "aoi=阳光花园 address_level=room"},
		{"南京市阳光花园3栋2单元5楼501", "building=3栋 unit=2单元 room=501"},
		{"南京市天元路88号3-2-501", "road_no=88号 building=3 unit=2 room=501"},
		{"南京市阳光花园3栋501（放门口）", "building=3栋 room=501"},
		{"南京市天元路88号阳光花园对面", "road=天元路 aoi="},
		{"南京市天元路15-1号", "road=天元路 road_no=15-1号 address_level=road_no"},
		{"金堂县竹篙镇青杠村3组12号", "town=竹篙镇 community=青杠村"},
		{"张三 13800000000 南京市天元路88号", "city=南京市 road=天元路 road_no=88号 room= address_level=road_no"},
		{"南京市天元路88号 13800000000", "road_no=88号 building= room="},
		{"南京市江宁区南京市江宁区天元路", "county=江宁区 road=天元路 rest=天元路"},
	})
}

func TestUsersDivisions(t *testing.T) {
	builder := address.NewBuilder(nil)
	for _, d := range []address.Division{
		{Code: "320115900", Name: "云湖街道", Parent: "320115", Aliases: "云湖新镇"},
		{Code: "320115900001", Name: "芦湾社区", Parent: "320115900"},
		{Name: "星港新区", Parent: "江苏省南京市"},
		{Code: "320106", Aliases: "老城北"},
	} {
		if err := builder.AddDivision(d); err != nil {
			t.Fatalf("%+v: %v", d, err)
		}
	}
	data, err := builder.BuildDivisions()
	if err != nil {
		t.Fatal(err)
	}
	checkColumns(t, "user's divisions", newMatcher(t, open(t, data), defaults), columns{
		{"江宁区云湖新镇", "town=云湖街道"},
		{"云湖街道芦湾社区", "community=芦湾社区 code=320115900001"},
		{"星港新区", "city=南京市 county=星港新区 code=320100"},
		{"南京市老城北", "county=鼓楼区"},
		{"江宁区东山街道", "code=320115001"},
	})
}

func TestUnusableDivisionsAreRefused(t *testing.T) {
	builder := address.NewBuilder(nil)
	for cause, d := range map[string]address.Division{
		"no name":        {Code: "320115900", Parent: "320115"},
		"needs a parent": {Name: "云湖街道"},
		"无此区":            {Name: "云湖街道", Parent: "无此区"},
		"several":        {Name: "云湖街道", Parent: "鼓楼区"},
	} {
		if err := builder.AddDivision(d); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: got error %v, want one with %q", d, err, cause)
		}
	}
}

func TestUsersWords(t *testing.T) {
	builder := builderOf(estates.rows())
	if err := builder.AddWords("# ours\nbuilding: 号馆\nrelation: 斜后方\n"); err != nil {
		t.Fatal(err)
	}
	for _, table := range []string{"colour: 红", "no colon"} {
		if err := builder.AddWords(table); err == nil {
			t.Errorf("the word table %q was accepted", table)
		}
	}
	checkLinks(t, "user's words", matcherOf(t, builder), links{
		{"阳光花园3号馆2单元501", linked("yg3-2-501")},
		{"阳光花园斜后方", noRow},
	})
}
