package synth

import "strings"

var (
	// firstSyllables open a name. The second character of each pair sounds like the first,
	// and is what a careless typist picks in its place.
	firstSyllables = strings.Fields(`锦紧 翠脆 碧必 金今 银吟 紫子 青轻 绿律 丹单 玉遇 华滑 荣容 盛胜 嘉加 瑞锐 祥详 和合 泰太
		康慷 宁凝 安鞍 怡移 悦月 欣新 馨辛 雅哑 清轻 明名 晨辰 旭序 朝招 星腥 云匀 虹红 霞侠 雪血 春椿 秋丘 枫风 桂贵
		梅媒 兰蓝 竹烛 菊局 荷何 莲连 桃陶 柳绺 松嵩 柏摆 榕融 樟章 梧吴 桐同 杏幸 棠唐 樱英 芙扶 蔷墙 茗鸣 龙隆 凤奉
		麒其 鹤贺 鹭路 燕艳 鸿洪 骏俊 天添 宏弘 博搏 汇会 聚巨 景警 御玉 尚上 君军 贤闲 文闻 书舒 翰汉 墨莫 琴秦 诗师
		逸易 静净 澜兰 润闰 泽则 沁吣 溪西 湖胡 滨宾 浦普 洲州 港岗 峰锋 岭领 恒衡 永勇 长常 久九 富付 福扶 禄录 德得`)
	secondSyllables = strings.Split("绣景园湖山江海川泉林森岸湾溪桥亭台阁轩庭都邦域境源丰隆昌盛华光辉阳月辰云风雨露霖泽润安宁和乐福康泰祥瑞悦雅韵秀美佳馨香芳语澜岚峰谷坪塘", "")
	developers      = strings.Fields(`恒屹 远洲 中垣 华晟 保澜 绿屿 金岱 万璟 融泽 新曜 龙樾 招瑞 世嘉 朗拓 星寰 建邦 宏图 天朔 正晖 佳合
		鼎峰 东朔 合晟 首珩 雅德 海岳 广厦 银晖 国禾 嘉铂 瑞邦 阳光 时代 东方 城投 世纪 金色 中央 现代 幸福`)
	estateEndings = strings.Fields(`花园 花园 花园 小区 小区 小区 苑 家园 家园 公寓 新村 名苑 雅苑 佳苑 华庭 豪庭 名邸 公馆
		山庄 广场 大厦 城 府 湾 里 雅居 馨园 国际 新城 人家`)
	roadEndings    = strings.Fields("路 路 路 路 路 街 街 大道 东路 西路 南路 北路 中路 大街")
	villageEndings = strings.Fields("村 村 新村 老村 旧村 东村 西村 围 坊")
	parkEndings    = strings.Fields("工业区 工业园 科技园 产业园")
	notesBefore    = []string{"", "", "地址：", "收货地址:", "寄往 "}
	notesAfter     = []string{"（放门卫）", "(周末送)", " 放快递柜", "，到了打电话", " 电话13800000000", " 王先生 138****0000", " 李女士收"}

	// toTraditional covers the characters that are commonest in the generated text.
	toTraditional = strings.NewReplacer(strings.Split(
		"区區县縣镇鎮号號栋棟楼樓单單户戶园園苏蘇东東龙龍凤鳳华華锦錦银銀绿綠荣榮宁寧悦悅云雲枫楓兰蘭莲蓮鹤鶴鸿鴻汇匯书書"+
			"润潤泽澤滨濱长長绣繡湾灣桥橋阁閣轩軒丰豐辉輝阳陽风風乐樂韵韻语語馆館庄莊广廣场場厦廈国國际際门門马馬", "")...)
)

// stem is the distinctive part of a name: two characters.
func (d dice) stem() string {
	return string([]rune(pick(d, firstSyllables))[0]) + pick(d, secondSyllables)
}

func (d dice) estateName() string {
	return d.maybe(45, pick(d, developers)) + d.stem() + pick(d, estateEndings)
}

func (d dice) roadName() string { return d.stem() + pick(d, roadEndings) }

// names keeps invented names apart. 锦绣花园 and 锦绣花园小区 count as one.
type names map[string]bool

func (n names) has(name string) bool { return n[strings.TrimSuffix(name, "小区")] }

// unused invents names until one is new.
func (n names) unused(invent func() string) string {
	for {
		if name := invent(); !n.has(name) {
			return name
		}
	}
}

// claim is unused, and keeps the name.
func (n names) claim(invent func() string) string {
	name := n.unused(invent)
	n[strings.TrimSuffix(name, "小区")] = true
	return name
}

// misspell replaces one character with another of the same sound.
func (d dice) misspell(name string) string {
	for _, i := range d.Perm(len(firstSyllables)) {
		if pair := []rune(firstSyllables[i]); strings.ContainsRune(name, pair[0]) {
			return strings.Replace(name, string(pair[0]), string(pair[1]), 1)
		}
	}
	return name
}

func fullWidth(r rune) rune {
	if '!' <= r && r <= '~' {
		return r + '！' - '!'
	}
	return r
}
