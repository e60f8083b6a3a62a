package address_test

import (
	"strings"
	"testing"

	"github.com/guiyi/guiyi/address"
)

// These tests tempt the Matcher into a wrong link, which is worse than none.

func TestMissingPartLinksToWhatHoldsIt(t *testing.T) {
	estates.check(t, links{
		{"阳光花园3栋2单元302", partial("yg3-2")},
		{"阳光花园3栋1单元402", partial("yg3-1")},
		{"阳光花园3-1-402", partial("yg3-1")},
		{"阳光花园3栋2单元50", partial("yg3-2")},
		{"阳光花园3栋2单元5011", partial("yg3-2")},
		{"阳光花园3栋2单元203", partial("yg3-2")},
		{"阳光花园3栋2单元501A", partial("yg3-2")},
		{"阳光花园3栋2单元A501", partial("yg3-2")},
		{"阳光花园3栋3单元402", partial("yg3")},
		{"阳光花园13栋1单元501", partial("yg13")},
		{"阳光花园13-1-501", partial("yg13")},
		{"阳光花园4栋2单元402", partial("yg")},
		{"阳光花园23栋2单元501", partial("yg")},
		{"阳光花园三十栋", partial("yg")},
		{"阳光花园3A栋2单元501", partial("yg")},
		{"阳光花园A3栋2单元501", partial("yg")},
		{"阳光花园甲3号楼2单元501", partial("yg")},
		{"阳光花园3-1栋501", atMost("yg", "yg3")},
		{"阳光花园2-3-501", partial("yg")},
		{"阳光花园5幢201", partial("yg")},
		{"翠竹雅苑7幢801", partial("cz")},
		{"鸿运大厦C座1201", partial("hy")},
		{"鸿运大厦B座301", partial("hyB")},
		{"碧水云庭三期2栋101", partial("bg")},
		{"碧水云庭三期9栋101", partial("bg")},
		{"碧水云庭一期9栋101", partial("bgI")},
		{"碧水云庭二期7栋101", partial("bgII")},
		{"江宁区幸福家园2栋101", partial("xfJ")},
		{"阳光花园3栋2单元501-1", row("yg3-2", "yg3-2-501")},
		{"阳光花园3栋2单元负501", row("yg3-2")},
		{"阳光花园3栋2单元6楼01室", row("yg3-2")},
		{"阳光花园3栋A单元402", partial("yg3")},
		{"阳光花园3栋东单元402", atMost("yg3", "yg3-2-402")},
		{"阳光花园东3栋2单元501", atMost("yg")},
		{"阳光花园附3栋2单元501", atMost("yg")},
		{"阳光花园新3栋2单元501", atMost("yg")},
		{"阳光花园3排2号", partial("yg")},
		{"阳光花园103栋", partial("yg")},
		{"阳光花园301", row("yg")},
		{"阳光花园302室", row("yg", "yg3-1-302")},
		{"阳光花园13室", row("yg")},
		{"鸿运大厦A1座201", partial("hy")},
		{"鸿运大厦A3座01", partial("hy")},
	})
	shops.check(t, links{
		{"云栖科技园C区1栋", partial("park")},
		{"云栖科技园A区2栋", partial("parkA")},
	})
}

func TestNoChildIsPickedByChance(t *testing.T) {
	estates.check(t, links{
		{"翠竹雅苑8幢", linked("cz8")},
		{"枕河人家", linked("sz")},
		{"阳光花园13栋", linked("yg13")},
		{"翠竹雅苑6幢", row("cz")},
		{"翠竹雅苑6幢303", partial("cz")},
		{"阳光花园501室", row("yg")},
		{"阳光花园2单元501", row("yg")},
		{"阳光花园3期", partial("yg")},
		{"阳光花园3区", partial("yg")},
		{"碧水云庭2栋", row("bg")},
		{"江宁区天元路", noRow},
		{"江宁区双龙大道", noRow},
		{"苏州市姑苏区", unlinked},
		{"苏州市姑苏区双塔街道钟楼社区", noRow},
		{"苏州市姑苏区3栋501", noRow},
		{"3栋2单元402", unlinked},
		{"江宁区88号", noRow},
		{"花园3栋2单元402", noRow},
		{"南京市某小区3栋2单元402", noRow},
	})
}

func TestNeighboursAreNotLinked(t *testing.T) {
	estates.check(t, links{
		{"江宁区天元路86号", noRow},
		{"江宁区天元路8号3栋2单元501", noRow},
		{"江宁区天元路888号3栋2单元501", noRow},
		{"江宁区天元路89号3栋2单元402", noRow},
		{"江宁区天元东路88号", noRow},
		{"江宁区胜太南路6号1栋101", noRow},
		{"鼓楼区北京东路30号4栋101", noRow},
		{"鼓楼区山西路16号", noRow},
		{"江宁区锦绣南苑1栋101", noRow},
		{"秦淮区虹波四村1栋", noRow},
		{"秦淮区虹波十二村1栋", noRow},
		{"鼓楼区五元里小区4栋101", noRow},
		{"江宁区月光花园3栋2单元501", noRow},
		{"江宁区阳光大厦3栋", noRow},
		{"江宁区阳光新城3栋2单元501", noRow},
		{"江宁区金色阳光花园3栋2单元501", noRow},
		{"江宁区鸿运花园A座1201", noRow},
		{"江宁区天元路紫金华府3栋2单元501", noRow},
		{"江宁区阳光花园路3号", noRow},
		{"阳光花园二期3栋2单元501", atMost("yg")},
		{"阳光花园北区3栋2单元501", atMost("yg")},
		{"阳光花园西苑3栋2单元501", atMost("yg")},
		{"天元路90号阳光花园5幢201", atMost("yg", "cz", "cz5-201")},
		{"阳光花园幼儿园3栋", atMost("yg")},
		{"江宁区天元西路88号3栋2单元501", noRow},
		{"江宁区天元二路88号3栋", noRow},
		{"江宁区天元路88弄3号", atMost("yg")},
		{"江宁区天元路88-1号", atMost("yg")},
		{"江宁区天元路88号附3号", atMost("yg")},
		{"江宁区天元路88号之三", atMost("yg")},
		{"江宁区天元路甲88号3栋", noRow},
		{"江宁区天元路东88号3栋", atMost("yg", "yg3")},
		{"江宁区新天元路88号", noRow},
		{"江宁区天印路88号3栋2单元501", noRow},
		{"江宁区天元路88号紫金华府3栋2单元501", atMost("yg")},
		{"江宁区将军大道500号幸福家园1栋101", atMost("xfJ", "xfJ1-101")},
		{"江宁区新阳光花园3栋2单元501", noRow},
		{"江宁区阳光家园3栋2单元501", noRow},
		{"江宁区阳明花园3栋2单元501", noRow},
		{"江宁区翠柏雅苑5幢201", noRow},
		{"江宁区幸运家园1栋101", noRow},
		{"阳光花园东区3栋2单元501", atMost("yg")},
		{"阳光花园B区3栋2单元501", atMost("yg")},
		{"阳光花园(南区)3栋2单元501", atMost("yg")},
		{"阳光花园(二期)3栋2单元501", atMost("yg")},
		{"阳光花园别墅3栋", atMost("yg")},
		{"阳光花园商铺3号", atMost("yg")},
		{"阳光花园门面房13号", atMost("yg")},
		{"阳光花园二村3栋", atMost("yg")},
		{"碧水云庭3期7栋", partial("bg")},
		{"鼓楼区梧桐公馆1号楼附楼601", atMost("wt", "wt1")},
	})
	shops.check(t, links{
		{"西湖区文澜第三小学", noRow},
		{"西湖区文澜第一中学", noRow},
		{"西湖区文澜小学", noRow},
		{"西湖区钱潮银行文萃路支行", noRow},
		{"西湖区瑞普森光电科技有限公司", noRow},
		{"西湖区科技有限公司", noRow},
		{"西湖区桂雨山庄南区1栋", noRow},
		{"滨江区仁泽宠物医院", noRow},
		{"滨江区仁爱医院", noRow},
		{"滨江区医院", noRow},
		{"西湖区文澜第一幼儿园", noRow},
		{"西湖区文澜第十一小学", noRow},
		{"西湖区文澜第一小学分校", noRow},
		{"西湖区海荻威生物科技有限公司", noRow},
		{"西湖区星澜公寓", noRow},
		{"西湖区星河广场", noRow},
		{"西湖区云栖工业园A区1栋", noRow},
		{"西湖区工商银行竞帆路支行", noRow},
		{"滨江区仁泽药房", noRow},
		{"滨江区仁泽学院", noRow},
	})
}

func TestAnotherCityIsNotLinked(t *testing.T) {
	estates.check(t, links{
		{"苏州市阳光花园3栋2单元501", unlinked},
		{"无锡阳光花园3栋2单元501", unlinked},
		{"浙江省阳光花园3栋2单元501", unlinked},
		{"昆山市阳光花园3栋2单元501", unlinked},
		{"海淀区阳光花园3栋2单元501", unlinked},
		{"北京阳光花园3栋2单元501", unlinked},
		{"安徽省合肥市天元路88号阳光花园3栋2单元501", unlinked},
		{"合肥天元路88号阳光花园3栋2单元501", unlinked},
		{"徐州市鼓楼区幸福家园2栋101", unlinked},
		{"福州鼓楼区童家巷20号幸福家园2栋101", unlinked},
		{"南京市枕河人家3栋501", unlinked},
		{"阳光花园3栋2单元501 浙江省杭州市", unlinked},
		{"阳光花园3栋2单元501(合肥市)", unlinked},
		{"张三 13800000000 成都市阳光花园3栋2单元501", unlinked},
		{"张三 13800000000 成都阳光花园3栋2单元501", unlinked},
		{"重庆阳光花园3栋2单元501", unlinked},
		{"天津翠竹雅苑5幢201", unlinked},
		{"上海 阳光花园3栋2单元501", unlinked},
		{"浙江阳光花园3栋2单元501", unlinked},
		{"江苏昆山阳光花园3栋2单元501", unlinked},
		{"昆山阳光花园3栋2单元501", unlinked},
		{"浦东阳光花园3栋2单元501", unlinked},
		{"苏州工业园区阳光花园3栋2单元501", unlinked},
		{"香港阳光花园3栋2单元501", unlinked},
		{"襄樊市阳光花园3栋2单元501", unlinked},
		{"杭洲市阳光花园3栋2单元501", unlinked},
		{"周庄镇阳光花园3栋2单元501", unlinked},
		{"阳光花园3栋2单元501 杭州", unlinked},
		{"北京市北京西路30号4栋101", unlinked},
		{"上海北京西路30号", unlinked},
	})
}

func TestListsLinkToWhatTheyShare(t *testing.T) {
	estates.check(t, links{
		{"阳光花园3栋2单元501、502", row("yg3-2")},
		{"阳光花园3栋2单元501室、502室", row("yg3-2")},
		{"阳光花园3栋2单元501,502室", row("yg3-2")},
		{"阳光花园3栋2单元501/502", row("yg3-2")},
		{"阳光花园3栋2单元501 502", row("yg3-2")},
		{"阳光花园3栋2单元501和502", row("yg3-2")},
		{"阳光花园3栋2单元501或502", row("yg3-2")},
		{"阳光花园3栋2单元501至502室", row("yg3-2")},
		{"阳光花园3栋2单元501-502室", row("yg3-2")},
		{"阳光花园3栋2单元501~503", row("yg3-2")},
		{"阳光花园3栋2单元501室502室", row("yg3-2")},
		{"阳光花园3栋1单元302、2单元402", row("yg3")},
		{"阳光花园3栋1、2单元", row("yg3")},
		{"阳光花园1栋、3栋", row("yg")},
		{"阳光花园1、3栋", row("yg")},
		{"阳光花园1-3栋", row("yg")},
		{"阳光花园1栋和3栋之间", row("yg")},
		{"阳光花园3-2-501、13-2-501", row("yg")},
		{"阳光花园3栋2单元501，13栋2单元501", row("yg")},
		{"鸿运大厦A、B座", row("hy")},
		{"鸿运大厦AB座", row("hy")},
		{"碧水云庭一、二期", row("bg")},
		{"天元路88、90号", noRow},
		{"天元路88号-90号", noRow},
		{"阳光花园、翠竹雅苑", noRow},
		{"阳光花园3栋2单元501、503", row("yg3-2")},
		{"阳光花园3栋2单元501、02室", row("yg3-2")},
		{"阳光花园3栋2单元501到502", row("yg3-2")},
		{"阳光花园3栋2单元501与502", row("yg3-2")},
		{"阳光花园3栋2单元501；502", row("yg3-2")},
		{"阳光花园3栋2单元501.502", row("yg3-2")},
		{"阳光花园3栋2单元501\\502", row("yg3-2")},
		{"阳光花园3栋2单元(501、502)", row("yg3-2")},
		{"阳光花园3-2-501/502", row("yg3-2")},
		{"阳光花园3-2-501-502", row("yg3-2")},
		{"阳光花园3栋1单元、2单元", row("yg3")},
		{"阳光花园1栋3栋", row("yg")},
		{"阳光花园1号楼至3号楼", row("yg")},
		{"碧水云庭一期、二期", row("bg")},
		{"阳光花园3栋2单元501；翠竹雅苑5幢201", noRow},
	})
}

func TestLandmarksDoNotHoldTheAddress(t *testing.T) {
	estates.check(t, links{
		{"江宁区阳光花园对面", noRow},
		{"江宁区阳光花园旁", noRow},
		{"江宁区阳光花园附近", noRow},
		{"阳光花园小区斜对面的超市", noRow},
		{"阳光花园东门对面", noRow},
		{"阳光花园马路对面", noRow},
		{"阳光花园(对面)", noRow},
		{"阳光花园隔壁3栋2单元501", noRow},
		{"阳光花园往东200米", noRow},
		{"阳光花园东200米", noRow},
		{"阳光花园南侧", noRow},
		{"天元路88号对面", noRow},
		{"天元路88号阳光花园对面", noRow},
		{"江宁区靠近阳光花园", noRow},
		{"江宁区无名路5号(近阳光花园)", noRow},
		{"阳光花园3栋对面", atMost("yg")},
		{"阳光花园3栋旁边的车棚", atMost("yg")},
		{"阳光花园3栋2单元501对门", atMost("yg3-2", "yg3", "yg")},
		{"阳光花园3栋2单元501楼下", atMost("yg3-2", "yg3", "yg")},
		{"阳光花园对面翠竹雅苑5幢201", linked("cz5-201")},
		{"翠竹雅苑5幢201(阳光花园对面)", linked("cz5-201")},
		{"翠竹雅苑5幢201，阳光花园旁", linked("cz5-201")},
		{"阳光花园内", linked("yg")},
		{"江宁区紧邻阳光花园", noRow},
		{"距阳光花园500米", noRow},
		{"阳光花园北面", noRow},
		{"阳光花园前面", noRow},
		{"阳光花园后", noRow},
		{"阳光花园左手边", noRow},
		{"阳光花园对街", noRow},
		{"阳光花园路口", noRow},
		{"阳光花园 对面", noRow},
		{"阳光花园南门向南50米路东", noRow},
		{"阳光花园公交站", noRow},
		{"阳光花园与翠竹雅苑之间", noRow},
		{"阳光花园旁紫金华府3栋2单元501", noRow},
		{"紫金华府3栋2单元501(阳光花园旁)", noRow},
		{"紫金华府(阳光花园对面)3栋2单元501", noRow},
		{"阳光花园3栋2单元501隔壁", atMost("yg3-2", "yg3", "yg")},
		{"阳光花园3栋2单元501楼上", atMost("yg3-2", "yg3", "yg")},
	})
}

func TestEqualCandidatesAreAmbiguous(t *testing.T) {
	estates.check(t, links{
		{"阳光花园3栋501", ambiguous("yg3")},
		{"碧水云庭2栋101", ambiguous("bg")},
		{"鸿运大厦1201", row("hy")},
		{"南京市幸福家园", ambiguous("")},
		{"南京市幸福家园1栋101", ambiguous("")},
		{"南京市幸福家园2栋101", ambiguous("")},
		{"南京市玄武区幸福家园1栋101", noRow},
		{"江宁区锦绣苑1栋101", noRow},
		{"江宁区胜太路6号1栋101", noRow},
		{"秦淮区虹波村1栋", noRow},
	})
	estates.checkColumns(t, columns{
		{"幸福家园1栋101", "province=江苏省 city=南京市 county= aoi= building= room= link_level=city code=320100"},
		{"碧水云庭2栋101", "aoi=碧水云庭 sub_aoi= building= link_level=aoi rest=2栋101"},
	})
}

func TestRegionOnlyFillsGaps(t *testing.T) {
	in := func(region string) address.Options {
		return address.Options{Region: region, MinScore: address.DefaultMinScore}
	}
	estates.checkWith(t, in("南京市江宁区"), links{
		{"幸福家园1栋101", linked("xfJ1-101")},
		{"鼓楼区幸福家园1栋101", linked("xfG1-101")},
		{"童家巷20号幸福家园1栋101", atMost("xfG1-101")},
	})
	estates.checkWith(t, in("南京"), links{
		{"阳光花园3-2-501", linked("yg3-2-501")},
		{"北京西路30号4栋101", linked("sy4-101")},
		{"苏州市枕河人家3栋501", linked("sz3-501")},
		{"枕河人家3栋501", unlinked},
		{"苏州市阳光花园3栋2单元501", unlinked},
		{"杭州阳光花园3栋2单元501", unlinked},
		{"上海天元路88号阳光花园3栋2单元501", unlinked},
		{"余杭区阳光花园3栋2单元501", unlinked},
		{"徐州市鼓楼区幸福家园2栋101", unlinked},
		{"", invalid},
	})
	checkColumns(t, "in 南京市", withoutLibrary(t, in("南京市")), columns{
		{"鼓楼区中山路1号", "province=江苏省 city=南京市 county=鼓楼区 code=320106"},
		{"中山路1号", "city=南京市 county= road=中山路"},
		{"福州市鼓楼区", "province=福建省 code=350102"},
		{"杭州文三路1号", "province=浙江省 city=杭州市"},
	})
}

func TestUnclearRegionIsRefused(t *testing.T) {
	for _, region := range []string{"鼓楼区", "无此市", "南京市无此区", "!"} {
		_, err := estates.index(t, allColumns).NewMatcher(address.Options{Region: region})
		if err == nil || !strings.Contains(err.Error(), region) {
			t.Errorf("%q [region]: got error %v, want one that names it", region, err)
		}
	}
}

func TestMinScore(t *testing.T) {
	const clean, dirty = "南京市江宁区天元路90号翠竹雅苑", "南京市玄武区脆竹雅苑5幢201"
	index := estates.index(t, allColumns)
	lenient := newMatcher(t, index, address.Options{})
	high := lenient.Link(clean).Score
	low := lenient.Link(dirty).Score
	if high < 0.95 || low <= 0 || low >= high {
		t.Fatalf("a clean address scores %.3f and a dirty one %.3f", high, low)
	}
	checkColumns(t, "at its score", newMatcher(t, index, address.Options{MinScore: low}), columns{
		{dirty, "id=cz5-201"},
	})
	checkColumns(t, "above its score", newMatcher(t, index, address.Options{MinScore: (low + high) / 2}), columns{
		{dirty, "id= status=unlinked place_id= city=南京市 aoi= building= room= address_level=room"},
	})
}

func TestInvalidText(t *testing.T) {
	const room = "阳光花园3栋2单元501室"
	padded := func(length int) string { return room + strings.Repeat("。", length-len([]rune(room))) }
	estates.check(t, links{
		{"", invalid},
		{" \t\u3000\n", invalid},
		{"---", noRow},
		{"\xff\xfe\x00", noRow},
		{"无", unlinked},
		{"NULL", unlinked},
		{"13800000000", unlinked},
		{padded(address.MaxLength), linked("yg3-2-501")},
		{padded(address.MaxLength + 1), invalid},
		{strings.Repeat("a", address.MaxLength+1), invalid},
	})
}

// With one candidate and no rival to cast doubt, only the text can refuse a link.
func TestLibraryOfOneRow(t *testing.T) {
	only := &library{rows: func() []address.Row {
		return readOutline("room province=江苏省 city=南京市 county=江宁区 town=东山街道 road=天元路 road_no=88号 aoi=阳光花园 sub_aoi=二期 building=3栋 unit=2单元 room=501室")
	}}
	only.check(t, links{
		{"阳光花园二期3栋2单元501", linked("room")},
		{"阳光花园3栋501", linked("room")},
		{"阳光花园", noRow},
		{"天元路88号", noRow},
		{"阳光花园二期3栋", noRow},
		{"阳光花园二期3栋2单元", noRow},
		{"阳光花园二期3栋2单元5楼", noRow},
		{"阳光花园一期3栋2单元501", noRow},
		{"阳光花园二区3栋2单元501", noRow},
		{"阳光花园2栋501", noRow},
		{"阳光花园2-3-501室", atMost("room")},
		{"阳光花园3单元501", noRow},
		{"阳光花园二期3栋1单元501", noRow},
		{"阳光花园二期4栋2单元501", noRow},
		{"阳光花园二期2栋3单元501", noRow},
		{"阳光花园二期13栋2单元501", noRow},
		{"阳光花园二期3楼501", noRow},
		{"阳光花园二期501", noRow},
		{"阳光花园二期2单元501", noRow},
		{"天元路501号", noRow},
		{"天元路3号501", noRow},
		{"天元路3栋2单元501", noRow},
		{"东山街道二期3栋2单元501", noRow},
		{"天元路88号翠竹雅苑3栋2单元501", noRow},
		{"鼓楼区中山路1号阳光花园3栋2单元501", noRow},
		{"六合区雄州街道阳光花园3栋2单元501", noRow},
	})
}

func TestNamesakeVillages(t *testing.T) {
	villages := &library{rows: func() []address.Row {
		return readOutline(`- province=四川省 city=成都市 county=金堂县
  - town=竹篙镇
    east community=东王村
      east3 aoi=3组
    - community=红旗村
      hq3 aoi=3组
  - town=淮口街道
    - community=团结村
      tj3 aoi=3组`)
	}}
	villages.check(t, links{
		{"竹篙镇红旗村三组", linked("hq3")},
		{"金堂县团结村3组", linked("tj3")},
		{"竹篙镇西王村3组", noRow},
		{"竹篙镇王村3组", atMost("east3")},
		{"竹篙镇东李村3组", noRow},
		{"竹篙镇红星村3组", noRow},
		{"竹篙镇红旗二村3组", noRow},
		{"竹篙镇3组", noRow},
		{"大邑县安仁镇红旗村3组", noRow},
		{"绵阳市红旗村3组", unlinked},
	})
}
