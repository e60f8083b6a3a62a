package division

import (
	"strings"
	"unicode/utf8"
)

// suffix is a generic ending, and what people write in its place.
type suffix struct {
	text    string
	instead []string
}

// suffixes lists each level's endings, a longer one before any that it ends with.
var suffixes = [...][]suffix{
	Province: {{"自治区", []string{"省", "自治区"}}, {"特别行政区", []string{"特区"}}, {"省", nil}, {"市", nil}},
	City:     {{"自治州", []string{"州", "自治州"}}, {"地区", nil}, {"市", nil}, {"盟", nil}, {"县", nil}},
	County: {
		{"自治县", []string{"县", "自治县"}}, {"自治旗", []string{"旗", "自治旗"}},
		{"新区", []string{"区"}}, {"矿区", []string{"区"}}, {"特区", []string{"区"}},
		{"区", nil}, {"县", nil}, {"市", nil}, {"旗", nil},
	},
	Town: {
		{"街道办事处", nil}, {"镇街道", []string{"镇", "街道"}}, {"街道", nil}, {"镇", nil}, {"民族乡", []string{"乡"}}, {"乡", nil},
		{"民族苏木", []string{"苏木"}}, {"苏木", nil}, {"办事处", nil}, {"地区", nil},
	},
	Community: {
		{"社区居民委员会", []string{"社区"}}, {"社区居委会", []string{"社区"}}, {"社区", nil},
		{"居民委员会", nil}, {"居委会", nil}, {"村民委员会", []string{"村"}}, {"村委会", []string{"村"}},
		{"村", nil}, {"嘎查", nil},
	},
}

// unshortened are the endings of counties whose stem names nothing: 郑州经济技术开发, 土默特左.
var unshortened = []string{
	"开发区", "高新区", "园区", "管理区", "示范区", "实验区", "试验区", "名胜区", "聚集区", "食品区", "合作区", "旅游区", "风景区",
	"工业区", "保税区", "度假区", "经济区",
	"左旗", "右旗", "中旗", "前旗", "后旗", "联合旗",
}

// peoples are the ethnic groups as names of divisions spell them, a longer one
// before any that it ends with. 各 stands for 各族, "of all groups".
var peoples = strings.Fields(`柯尔克孜 乌孜别克 维吾尔 哈萨克 达斡尔 塔吉克 俄罗斯 鄂温克 鄂伦春 塔塔尔
	蒙古 布依 朝鲜 土家 哈尼 傈僳 高山 拉祜 东乡 纳西 景颇 仫佬 布朗 撒拉 毛南 仡佬 锡伯 阿昌 普米
	德昂 保安 裕固 独龙 赫哲 门巴 珞巴 基诺 回 藏 苗 彝 壮 满 侗 瑶 白 傣 黎 佤 畲 水 土 羌 怒 京 各`)

// ShortNames returns the shorter forms of a name that follow by rule, the bare stem
// first: 恩施, 恩施州 and 恩施自治州 for 恩施土家族苗族自治州. Each has at least two characters.
func ShortNames(name string, level Level) []string {
	if int(level) >= len(suffixes) || level == County && isUnshortened(name) {
		return nil
	}
	for _, s := range suffixes[level] {
		full, ok := cutEnding(name, s.text)
		if !ok {
			continue
		}
		stem, instead := withoutPeoples(full, s.text), s.instead
		if stem != full && instead == nil {
			instead = []string{s.text}
		}
		names := append(make([]string, 0, 1+len(instead)), stem)
		for _, ending := range instead {
			if short := stem + ending; short != name {
				names = append(names, short)
			}
		}
		return names
	}
	return nil
}

func isUnshortened(name string) bool {
	for _, ending := range unshortened {
		// Two characters before the ending tell 张家口经济开发区 from 绿园区.
		if _, ok := cutEnding(name, ending); ok {
			return true
		}
	}
	return false
}

// withoutPeoples drops the ethnic groups from the end of a stem.
func withoutPeoples(stem, ending string) string {
	// Only where the ending announces a group may its 族 be missing: 伊犁哈萨克自治州.
	announced := strings.HasPrefix(ending, "自治") || strings.HasPrefix(ending, "民族")
	for {
		rest, marked := strings.CutSuffix(stem, "族")
		if !marked && !announced {
			return stem
		}
		shorter, ok := cutPeople(rest, marked)
		if !ok {
			if bare, ok := cutEnding(stem, "族"); ok && announced {
				return bare // the group is the whole name: 东乡族自治县
			}
			return stem
		}
		stem = shorter
	}
}

func cutPeople(stem string, marked bool) (string, bool) {
	for _, people := range peoples {
		if rest, ok := cutEnding(stem, people); ok && (marked || utf8.RuneCountInString(people) > 1) {
			return rest, true
		}
	}
	return stem, false
}

// cutEnding removes an ending if at least two characters remain.
func cutEnding(name, ending string) (string, bool) {
	stem, ok := strings.CutSuffix(name, ending)
	if !ok {
		return name, false
	}
	if _, first := utf8.DecodeRuneInString(stem); first == len(stem) {
		return name, false
	}
	return stem, true
}
