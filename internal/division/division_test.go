package division

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func path(all []Division, i int32) string {
	if all[i].Parent < 0 {
		return all[i].Name
	}
	return path(all, all[i].Parent) + "/" + all[i].Name
}

func byPath(all []Division) map[string]Division {
	paths := make(map[string]Division, len(all))
	for i, d := range all {
		paths[path(all, int32(i))] = d
	}
	return paths
}

func TestCurrentDivisions(t *testing.T) {
	paths := byPath(Builtin())
	for _, want := range []struct {
		path, code string
		level      Level
		alias      string
	}{
		{"内蒙古自治区", "150000", Province, "内蒙"},
		{"江苏省/南京市/鼓楼区", "320106", County, ""},
		{"北京市/北京市", "110100", City, ""},
		{"北京市/北京市/东城区/东华门街道", "110101001", Town, ""},
		{"重庆市/重庆市/城口县", "500229", County, ""},
		{"湖北省/仙桃市", "429004", County, ""},
		{"海南省/琼海市", "469002", County, ""},
		{"广东省/东莞市/虎门镇", "441900121", Town, ""},
		{"甘肃省/嘉峪关市/新城镇", "620201100", Town, ""},
		{"吉林省/松原市/前郭尔罗斯蒙古族自治县", "220721", County, "前郭县"},
		{"新疆维吾尔自治区/巴音郭楞蒙古自治州", "652800", City, "巴州"},
		{"河南省/郑州市/郑州高新技术产业开发区", "410172", County, "高新区"},
		{"江苏省/苏州市/苏州工业园区", "320576", County, "工业园区"},
		{"香港特别行政区", "810000", Province, ""},
		{"香港特别行政区/香港特别行政区/沙田区", "", County, ""},
		{"台湾省/台北市/中山区", "", County, ""},
	} {
		got := paths[want.path]
		if got.Code != want.code || got.Level != want.level || got.Now != nil || want.alias != "" && !slices.Contains(got.Aliases, want.alias) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestSuccessors(t *testing.T) {
	all := Builtin()
	paths := byPath(all)
	for former, want := range map[string]string{
		"上海市/上海市/闸北区":         "静安区",
		"天津市/天津市/塘沽区":         "滨海新区",
		"山东省/青岛市/即墨市":         "即墨区",
		"湖北省/襄樊市":             "襄阳市",
		"山东省/莱芜市":             "莱芜区 钢城区",
		"山西省/大同市/南郊区":         "云冈区 平城区",
		"浙江省/杭州市/江干区":         "上城区 钱塘区",
		"四川省/资阳市/简阳市":         "简阳市",
		"浙江省/杭州市/余杭区/乔司街道":    "乔司街道",
		"江苏省/淮安市/淮安区/泾口镇":     "车桥镇",
		"湖南省/长沙市/浏阳市/七宝山乡":    "浏阳市",
		"广东省/深圳市/大鹏新区":        "龙岗区",
		"四川省/成都市/成都高新技术产业开发区": "双流区 武侯区 郫都区",
	} {
		var got []string
		for _, i := range paths[former].Now {
			got = append(got, all[i].Name)
		}
		slices.Sort(got)
		if strings.Join(got, " ") != want {
			t.Errorf("%s is now %v, want %s", former, got, want)
		}
	}
}

func TestTableIsWellFormed(t *testing.T) {
	all := Builtin()
	seen := map[string]bool{}
	var counts [Community]int
	for i, d := range all {
		name := path(all, int32(i))
		if seen[name] || seen[d.Code] {
			t.Errorf("%s %s is listed twice", d.Code, name)
		}
		seen[name], seen[d.Code] = true, d.Code != ""
		if d.Parent >= int32(i) || (d.Parent < 0) != (d.Level == Province) {
			t.Fatalf("%s has parent %d", name, d.Parent)
		}
		if d.Parent >= 0 && (all[d.Parent].Now != nil || all[d.Parent].Level >= d.Level) {
			t.Errorf("%s is not under a wider, current division", name)
		}
		if strings.Contains(d.Name, "市辖区") || strings.Contains(d.Name, "直辖") || strings.HasSuffix(d.Name, "街道办事处") {
			t.Errorf("%s is a placeholder or an office", name)
		}
		if d.Now != nil && d.Code != "" || slices.ContainsFunc(d.Now, func(n int32) bool { return all[n].Now != nil }) {
			t.Errorf("%s has a code, or a successor that is not current", name)
		}
		names := slices.Concat(ShortNames(d.Name, d.Level), d.Aliases, []string{d.Name})
		for j, other := range names {
			if utf8.RuneCountInString(other) < 2 || slices.Contains(names[:j], other) {
				t.Errorf("%s has a short or repeated name in %q", name, names)
			}
		}
		if d.Code != "" {
			counts[d.Level]++
		}
	}
	// 333 prefectures and 4 municipalities.
	if counts[Province] != 34 || counts[City] != 337 || counts[County] != 2974 || counts[Town] < 41000 {
		t.Errorf("coded divisions by level: %v", counts[Province:])
	}
}

func TestShortNames(t *testing.T) {
	for level, names := range map[Level]map[string]string{
		Province: {"江苏省": "江苏", "广西壮族自治区": "广西 广西省 广西自治区", "内蒙古自治区": "内蒙古 内蒙古省", "香港特别行政区": "香港 香港特区"},
		City: {
			"恩施土家族苗族自治州": "恩施 恩施州 恩施自治州", "伊犁哈萨克自治州": "伊犁 伊犁州 伊犁自治州",
			"大兴安岭地区": "大兴安岭", "兴安盟": "兴安",
		},
		County: {
			"梅里斯达斡尔族区": "梅里斯 梅里斯区", "浦东新区": "浦东 浦东区", "清新区": "清新", "万柏林区": "万柏林",
			"东乡族自治县": "东乡 东乡县 东乡自治县", "三都水族自治县": "三都 三都县 三都自治县", "鄂伦春自治旗": "鄂伦春 鄂伦春旗",
			"绿园区": "绿园", "和县": "", "土默特左旗": "", "郑州经济技术开发区": "",
		},
		Town:      {"亚曼苏柯尔克孜族乡": "亚曼苏 亚曼苏乡", "柯岩街道": "柯岩", "真如镇街道": "真如 真如镇 真如街道", "彭镇": ""},
		Community: {"胜和社区": "胜和", "银闸社区居委会": "银闸 银闸社区"},
	} {
		for name, want := range names {
			if got := strings.Join(ShortNames(name, level), " "); got != want {
				t.Errorf("ShortNames(%s) = %q, want %q", name, got, want)
			}
		}
	}
}

func BenchmarkBuiltin(b *testing.B) {
	for b.Loop() {
		Builtin()
	}
}

func BenchmarkShortNamesOfAll(b *testing.B) {
	all := Builtin()
	for b.Loop() {
		for _, d := range all {
			ShortNames(d.Name, d.Level)
		}
	}
}
