package address_test

import (
	"testing"
)

// These tests are of the many ways to write a place that the library has.

func TestLevelsLeftOut(t *testing.T) {
	estates.check(t, links{
		{"江苏省南京市江宁区东山街道骆村社区天元路88号阳光花园3栋2单元501室", linked("yg3-2-501")},
		{"南京市江宁区天元路88号阳光花园3栋2单元501室", linked("yg3-2-501")},
		{"江苏南京江宁东山阳光花园3栋2单元501", linked("yg3-2-501")},
		{"中国江苏省南京市江宁区阳光花园3栋2单元501", linked("yg3-2-501")},
		{"江苏省阳光花园3栋2单元501", linked("yg3-2-501")},
		{"骆村社区阳光花园3栋2单元501", linked("yg3-2-501")},
		{"阳光花园3栋2单元501", linked("yg3-2-501")},
		{"阳光花园3栋2单元", linked("yg3-2")},
		{"阳光花园3栋", linked("yg3")},
		{"阳光花园", linked("yg")},
		{"阳光花园3栋402", linked("yg3-2-402")},
		{"阳光花园天元路88号3栋2单元501", linked("yg3-2-501")},
		{"阳光花园(天元路88号)3栋2单元501", linked("yg3-2-501")},
		{"阳光花园3栋2单元501 南京市江宁区", linked("yg3-2-501")},
		{"碧水云庭9栋101", linked("bgII-9-101")},
		{"碧水云庭2期2栋101", linked("bgII-2-101")},
		{"碧水云庭(二期)2栋101", linked("bgII-2-101")},
		{"碧水云庭II期2栋101", atMost("bgII-2-101", "bg")},
		{"鼓楼区幸福家园1栋101", linked("xfG1-101")},
		{"秣陵幸福家园1栋101", linked("xfJ1-101")},
		{"童家巷幸福家园1栋101", linked("xfG1-101")},
	})
}

func TestRoadAndNumberOnly(t *testing.T) {
	estates.check(t, links{
		{"天元路88号3栋2单元501", linked("yg3-2-501")},
		{"江宁区天元路88号3-2-501", linked("yg3-2-501")},
		{"天元路88-3-2-501", linked("yg3-2-501")},
		{"天元路八十八号3栋", linked("yg3")},
		{"天元路88#3栋", linked("yg3")},
		{"天元路88号院3号楼", linked("yg3")},
		{"南京市天元路88号", row("yg")},
		{"天元路188号A座1201", linked("hyA-1201")},
		{"山西北路16号1号楼601", linked("wt1-601")},
		{"北京西路30号4栋101", linked("sy4-101")},
		{"胜太西路6号1栋101", linked("jxW1-101")},
	})
}

func TestSpellingsOfNumbers(t *testing.T) {
	estates.check(t, links{
		{"阳光花园3幢2单元501", linked("yg3-2-501")},
		{"阳光花园3号楼2单元501号", linked("yg3-2-501")},
		{"阳光花园3座2门501房", linked("yg3-2-501")},
		{"阳光花园3#2单元501", linked("yg3-2-501")},
		{"阳光花园3#楼2-501", linked("yg3-2-501")},
		{"阳光花园3号2单元501", linked("yg3-2-501")},
		{"阳光花园第3栋第2单元501", linked("yg3-2-501")},
		{"阳光花园03栋02单元0501室", linked("yg3-2-501")},
		{"阳光花园三栋二单元五零一室", linked("yg3-2-501")},
		{"阳光花园三栋二单元五〇一", linked("yg3-2-501")},
		{"阳光花园叁栋贰单元501", linked("yg3-2-501")},
		{"阳光花园十三栋二单元501", linked("yg13-2-501")},
		{"阳光花园3栋2单元5O1", atMost("yg3-2-501", "yg3-2")},
		{"阳光花园3-2-501", linked("yg3-2-501")},
		{"阳光花园3—2—501", linked("yg3-2-501")},
		{"阳光花园3--2--501", linked("yg3-2-501")},
		{"阳光花园3一2一501", linked("yg3-2-501")},
		{"阳光花园3_2_501", linked("yg3-2-501")},
		{"阳光花园3/2/501", linked("yg3-2-501")},
		{"阳光花园3.2.501", linked("yg3-2-501")},
		{"阳光花园 3 2 501", linked("yg3-2-501")},
		{"阳光花园3栋2-501", linked("yg3-2-501")},
		{"阳光花园3-402", linked("yg3-2-402")},
		{"陽光花園３棟２單元５０１室", linked("yg3-2-501")},
		{"阳 光 花 园\t3 栋 2 单元\u3000501 室\r\n", linked("yg3-2-501")},
		{"\ufeff阳光\u200b花园3栋2单元501", linked("yg3-2-501")},
		{"翠竹雅苑5栋201", linked("cz5-201")},
		{"翠竹雅苑5-201", linked("cz5-201")},
		{"梧桐公馆1栋601室", linked("wt1-601")},
		{"鸿运大厦a栋1201", linked("hyA-1201")},
		{"鸿运大厦Ｂ-1201", linked("hyB-1201")},
		{"鸿运大厦B1201", linked("hyB-1201")},
		{"书香门第3栋101", linked("sx3-101")},
		{"书香门第三栋101", linked("sx3-101")},
		{"三元里小区四栋101", linked("sy4-101")},
		{"虹波2村1栋", linked("hb2-1")},
	})
}

func TestRunTogetherDigits(t *testing.T) {
	estates.check(t, links{
		{"阳光花园32501", linked("yg3-2-501")},
		{"阳光花园132501", linked("yg13-2-501")},
		{"阳光花园3栋2501", linked("yg3-2-501")},
		{"翠竹雅苑5201", linked("cz5-201")},
		{"阳光花园111101", row("yg")}, // 1-1-1101 or 11-1-101
		{"阳光花园32601", atMost("yg", "yg3", "yg3-2")},
		{"阳光花园3栋1302室", atMost("yg3", "yg3-1-302")},
		{"阳光花园3栋2单元1501", partial("yg3-2")},
		{"阳光花园31栋", partial("yg")},
		{"阳光花园32栋501", partial("yg")},
		{"翠竹雅苑5栋1201", partial("cz5")},
	})
}

func TestPastedPrefixes(t *testing.T) {
	estates.check(t, links{
		{"江苏省南京市江宁区江苏省南京市江宁区阳光花园3栋2单元501", linked("yg3-2-501")},
		{"江苏省南京市江宁区东山街道南京江宁天元路88号阳光花园3-2-501", linked("yg3-2-501")},
		{"南京市南京市市辖区江宁区阳光花园3-2-501", linked("yg3-2-501")},
		{"天元路88号阳光花园天元路88号阳光花园3栋2单元501", linked("yg3-2-501")},
		{"阳光花园阳光花园3栋2单元501", linked("yg3-2-501")},
		{"阳光花园3栋阳光花园3栋2单元501", linked("yg3-2-501")},
		{"阳光花园3栋2单元501阳光花园3栋2单元501", linked("yg3-2-501")},
		{"阳光花园3栋3栋2单元501", linked("yg3-2-501")},
	})
}

func TestNotesNamesAndPhones(t *testing.T) {
	estates.check(t, links{
		{"阳光花园3栋2单元501 张三 13800000000", linked("yg3-2-501")},
		{"张三，13800000000，南京市江宁区阳光花园3栋2单元501", linked("yg3-2-501")},
		{"收货地址：阳光花园3栋2单元501（放门口，谢谢）", linked("yg3-2-501")},
		{"阳光花园3栋2单元501室13800000000", linked("yg3-2-501")},
		{"阳光花园3栋2单元50113800000000", row("yg3-2-501", "yg3-2")},
		{"阳光花园3栋2单元501 电话025-52100000", linked("yg3-2-501")},
		{"211100 南京市江宁区阳光花园3栋2单元501", linked("yg3-2-501")},
		{"阳光花园(东门进)3栋2单元501", linked("yg3-2-501")},
		{"阳光花园3栋2单元501，下午3点后送", linked("yg3-2-501")},
		{"阳光花园3栋2单元501(不在家放502)", row("yg3-2-501")},
		{"阳光花园3栋2单元501😀", linked("yg3-2-501")},
		{"阳光花园3栋2单元501 王海南收", linked("yg3-2-501")},
		{"李长春 阳光花园3栋2单元501", linked("yg3-2-501")},
		{"阳光花园3栋 138-0000-0402", row("yg3")},
		{"阳光花园3栋 电话 138 0000 0402", row("yg3")},
		{"阳光花园3栋 分机402", row("yg3")},
		{"阳光花园 张三", row("yg")},
		{"阳光花园 王一 13800000000", row("yg")},
		{"阳光花园3栋 李二收", row("yg3")},
		{"阳光花园，共3件", row("yg")},
		{"阳光花园3号门", row("yg")},
		{"阳光花园1号快递柜", row("yg")},
		{"阳光花园地铁3号线", atMost("yg")},
		{"阳光花园地下车库13号车位", row("yg")},
	})
}

func TestNearNames(t *testing.T) {
	estates.check(t, links{
		{"江宁区洋光花园3栋2单元501", linked("yg3-2-501")},
		{"江宁区阳光花苑3栋2单元501", linked("yg3-2-501")},
		{"南京市脆竹雅苑5幢201", linked("cz5-201")},
		{"江宁区翠雅竹苑5幢201", linked("cz5-201")},
		{"江宁区翠竹苑5幢201", linked("cz5-201")},
		{"江宁区碧水庭二期9栋101", linked("bgII-9-101")},
		{"江宁区天源路88号3栋2单元501", linked("yg3-2-501")},
		{"南京市江凝区阳光花园3栋2单元501", linked("yg3-2-501")},
		{"阳光花园小区3栋2单元501", linked("yg3-2-501")},
		{"鼓楼区三元里4栋101", linked("sy4-101")},
		{"阳光花园3东2单元501", atMost("yg", "yg3-2-501")},
	})
	shops.check(t, links{
		{"杭州市海荻威光电科技", row("firm")},
		{"西湖区海荻威光电", row("firm")},
		{"杭州海荻威光电科技公司", row("firm")},
		{"西湖区文澜第2小学", linked("school2")},
		{"云栖科技园b区1号楼", linked("parkB1")},
	})
}

func TestWrongOrFormerCounty(t *testing.T) {
	estates.check(t, links{
		{"南京市玄武区天元路88号阳光花园3栋2单元501", linked("yg3-2-501")},
		{"南京市雨花台区翠竹雅苑5幢201", linked("cz5-201")},
		{"南京市江宁县阳光花园3栋2单元501", linked("yg3-2-501")},
		{"南京市江宁区东山镇阳光花园3栋2单元501", linked("yg3-2-501")},
		{"南京市江宁区秣陵街道阳光花园3栋2单元501", linked("yg3-2-501")},
		{"南京市白下区书香门第3栋101", linked("sx3-101")},
		{"南京市下关区幸福家园1栋101", linked("xfG1-101")},
		{"苏州市沧浪区枕河人家3栋501", linked("sz3-501")},
	})
	lanes.check(t, links{
		{"上海市闸北区云杉路97弄3号201", linked("l97-3-201")},
	})
}

func TestLanesAndVillages(t *testing.T) {
	lanes.check(t, links{
		{"上海市静安区云杉路97弄3号201室", linked("l97-3-201")},
		{"上海云杉路九十七弄十二号201", linked("l97-12-201")},
		{"云杉路99弄3号楼201", linked("l99-3-201")},
		{"云杉路97弄3-202", linked("l97-3-202")},
		{"云杉路97弄", linked("l97")},
		{"云杉路97号", linked("n97")},
		{"云杉路15号", linked("n15")},
		{"云杉路15-1号", linked("n15-1")},
		{"云杉路15号-1", linked("n15-1")},
		{"云杉路15号之一", linked("n15-1")},
		{"云杉路21号甲", linked("n21a")},
		{"云杉路97弄5号201", partial("l97")},
		{"云杉路98弄3号201", noRow},
		{"云杉路99号", noRow},
		{"云杉路15弄", noRow},
		{"云杉路15-2号", atMost("n15")},
		{"云杉路21号乙", noRow},
		{"云杉路21号", noRow},
		{"云杉路151号", noRow},
		{"云杉路3号201", noRow},
		{"云杉路12号201", noRow},
		{"云杉路97弄12支弄3号201", partial("l97")},
		{"云杉支路97弄3号201", noRow},
		{"福田区上湾村7巷4号", linked("ss7-4")},
		{"深圳上湾村十七巷四号", linked("ss17-4")},
		{"上湾村七巷14号302房", partial("ss7-14")},
		{"上湾村七巷5号", partial("ss7")},
		{"上湾村八巷4号", partial("ss")},
		{"上湾村4巷7号", partial("ss")},
		{"上湾村东七巷4号", atMost("ss")},
		{"下湾村七巷4号", partial("xs7")},
		{"上湾村7号", partial("ss")},
		{"金堂县竹篙镇青杠村三组12号", linked("qg3-12")},
		{"金堂县青杠村十三组12号", linked("qg13-12")},
		{"竹篙镇青杠村3社12号", linked("qg3-12")},
		{"竹篙镇青杠村村委会3组", linked("qg3")},
		{"竹篙镇青杠村3组20号", partial("qg3")},
		{"竹篙镇青杠村4组12号", partial("qg")},
		{"竹篙镇青杠村12号", row("qg")},
		{"竹篙镇青杠村3号", partial("qg")},
		{"竹篙镇白果村3组12号", noRow},
	})
}

func TestFloors(t *testing.T) {
	estates.check(t, links{
		{"阳光花园3楼", row("yg")},
		{"阳光花园三层", row("yg")},
		{"阳光花园3F", row("yg")},
		{"阳光花园3栋2楼", row("yg3")},
		{"阳光花园3栋2单元5楼", row("yg3-2")},
		{"阳光花园3栋2单元4楼", row("yg3-2")},
		{"阳光花园3栋2单元5楼501", linked("yg3-2-501")},
		{"阳光花园3栋2单元5层01室", row("yg3-2-501", "yg3-2")},
		{"阳光花园3栋2单元12楼1203", linked("yg3-2-1203")},
		{"阳光花园3栋1楼501", atMost("yg3")},
		{"鸿运大厦A座12F1201", linked("hyA-1201")},
		{"鸿运大厦B1层", row("hy")},
		{"鸿运大厦12楼1201", row("hy")},
		{"阳光花园负1层", row("yg")},
	})
}

func TestRowsAtAnyLevel(t *testing.T) {
	levels.check(t, links{
		{"江苏省", linked("js")},
		{"南京", linked("nj")},
		{"南京市江宁区", linked("jn")},
		{"江宁区东山街道", linked("ds")},
		{"东山街道骆村社区", linked("lc")},
		{"江宁区天元路", linked("ty")},
		{"江宁区天元路88号", linked("ty88")},
		{"江宁区天元路88号阳光花园", linked("yg")},
		{"江宁区天元路88号3栋501", linked("yg3-501")},
		{"江宁区天元路90号5栋", partial("ty90")},
		{"江宁区天元路92号", partial("ty")},
		{"江宁区秣陵街道无名路1号", partial("ml")},
		{"南京市鼓楼区无名路1号", partial("gl")},
		{"南京市玄武区", partial("nj")},
		{"苏州市姑苏区", partial("js")},
		{"徐州市鼓楼区", partial("js")},
		{"福州市鼓楼区", unlinked},
		{"鼓楼区", noRow},
		{"浙江省杭州市天元路88号", unlinked},
	})
}

func TestEveryRowLinksToItself(t *testing.T) {
	for _, l := range []*library{estates, lanes, levels, shops} {
		var cases links
		for _, r := range l.rows() {
			cases = append(cases, links{{r.Address, linked(r.ID)}}...)
		}
		l.check(t, cases)
	}
}
