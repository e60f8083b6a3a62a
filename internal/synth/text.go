package synth

import "github.com/guiyi/guiyi/internal/division"

// FreeText returns n addresses from all over the country, in the styles of a company
// register: streets, offices, villages and directions. They belong to no library.
func FreeText(seed uint64, n int) []string {
	d, all := newDice(seed, textStream), cities()
	texts := make([]string, n)
	for i := range texts {
		texts[i] = d.freeText(pick(d, pick(d, all)))
	}
	return texts
}

func (d dice) freeText(r region) string {
	top := d.oneOf(r.top(), r.top(), r.city, r.city, short(r.city, division.City), "")
	street := d.roadName() + d.number(1, 999) + "号"
	return top + r.county + d.oneOf(
		street,
		d.maybe(40, r.town)+street+d.stem()+d.oneOf("大厦", "广场", "中心")+d.maybe(40, d.oneOf("A座", "B座"))+d.number(2, 30)+d.oneOf("楼", "层", "01室", "06号"),
		d.maybe(50, street)+d.estateName()+d.number(1, 40)+d.oneOf("栋", "幢", "号楼")+d.maybe(60, d.number(1, 4)+"单元")+d.number(1, 18)+"02"+d.maybe(50, "室"),
		d.estateName()+d.number(1, 20)+"-"+d.number(1, 4)+"-"+d.number(1, 9)+"01",
		r.town+d.stem()+"村"+d.maybe(60, chinese(d.between(1, 12))+"组")+d.maybe(40, d.number(1, 200)+"号"),
		d.maybe(50, r.town)+d.stem()+pick(d, parkEndings)+d.maybe(60, street)+d.maybe(50, d.number(1, 12)+"号厂房"),
		d.roadName()+"与"+d.roadName()+"交叉口"+d.oneOf("东", "南", "西", "北")+d.number(1, 9)+"00米",
		r.town+d.roadName()+"（"+d.estateName()+d.oneOf("对面", "旁", "附近")+"）",
	)
}
