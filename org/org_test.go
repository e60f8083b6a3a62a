package org_test

import (
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/internal/snapshot"
	"github.com/guiyi/guiyi/internal/snapshot/snapshottest"
	"github.com/guiyi/guiyi/org"
	"github.com/guiyi/guiyi/rule"
)

// TestMain seeds the property tests; -rapid.seed=0 draws a fresh seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var registry = []org.Entry{
	{ID: "engine", Name: "潍柴动力股份有限公司", CreditCode: "91370000000000001X"},
	{ID: "engine-yz", Name: "潍柴动力扬州柴油机有限责任公司"},
	{ID: "screen", Name: "天马微电子股份有限公司", Region: "广东省深圳市"},
	{ID: "net", Name: "深圳国华网安科技股份有限公司", FormerNames: []string{"深圳中国农大科技股份有限公司"}},
	{ID: "bank", Name: "中国工商银行股份有限公司"},
	{ID: "valve", Name: "浙江三花智能控制股份有限公司"},
	{ID: "school", Name: "北京航空航天大学"},
	{ID: "solar", Name: "中节能太阳能股份有限公司", Aliases: []string{"太阳能"}},
	{ID: "robot", Name: "沈阳新松机器人自动化股份有限公司", Aliases: []string{"机器人"}},
	{ID: "tea-nj", Name: "南京澄溪茶业有限公司"},
	{ID: "tea-hz", Name: "杭州澄溪茶业有限公司"},
	{ID: "paper", Name: "青檀纸业(苏州)有限公司"},
	{ID: "ink-ltd", Name: "安徽墨川文化有限公司"},
	{ID: "ink-stock", Name: "安徽墨川文化股份有限公司"},
	{ID: "build", Name: "江苏省第一建筑安装有限公司"},
	{ID: "shop", Name: "无锡市鸿霖商贸有限公司"},
	{ID: "shop-branch", Name: "无锡市鸿霖商贸有限公司宜兴分公司"},
	{ID: "tv", Name: "TCL科技集团股份有限公司"},
}

func compile(t testing.TB, entries []org.Entry) []byte {
	t.Helper()
	b := org.NewBuilder(nil)
	for i, e := range entries {
		b.Add(i+2, e)
	}
	data, _, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// linker returns a function that spells each name's outcome as "ID rule" or as its status.
func linker(t testing.TB, data []byte, region string) func(names ...string) []string {
	t.Helper()
	x, err := org.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	w, err := x.NewWaterfall(org.Options{MinScore: org.DefaultMinScore, Region: region})
	if err != nil {
		t.Fatal(err)
	}
	return func(names ...string) (outcomes []string) {
		var batch rule.Batch
		for i, name := range names {
			batch.Add(name, "", i)
		}
		if err := w.Run(t.Context(), &batch); err != nil {
			t.Fatal(err)
		}
		for _, it := range batch.Items {
			outcome := it.Verdict.Status.String()
			if it.Verdict.Status == rule.Get {
				outcome = x.ID(it.Verdict.Result) + " " + it.Verdict.Rule
			}
			outcomes = append(outcomes, outcome)
		}
		return outcomes
	}
}

func TestDefaultWaterfall(t *testing.T) {
	link := linker(t, compile(t, registry), "")
	for want, names := range map[string]string{
		"engine exact-name":      "潍柴动力股份有限公司 濰柴動力股份有限公司",
		"engine credit-code":     "91370000000000001x",
		"engine other-form":      "潍柴动力有限公司 潍柴动力公司 潍柴动力股份公司",
		"engine short-name":      "潍柴动力 潍柴股份 潍柴动力股份有 潍柴动力-U XD潍柴动",
		"engine typo":            "维柴动力股份有限公司 潍柴动力股份有线公司 维柴动力",
		"engine branch":          "潍柴动力股份有限公司上海分公司 潍柴动力股份有限公司铸造厂 潍柴动力上海分公司",
		"engine-yz short-name":   "潍柴动力扬州柴油",
		"screen short-name":      "深天马 深天马A 天马微电子 深圳天马",
		"screen typo":            "深圳天马微电子股份有限公司",
		"net short-name":         "*ST国华 国华网安",
		"net former-name":        "深圳中国农大科技股份有限公司",
		"bank short-name":        "工商银行 工行",
		"bank branch":            "工行南京分行 中国工商银行南京鼓楼支行 工商银行科技园支行 中国工商银行股份有限公司江苏省分行营业部",
		"valve short-name":       "三花智控 浙江三花",
		"valve typo":             "三花智能控制股份有限公司 浙江三花智能控治股份有限公司 浙江三花智能制股份有限公司",
		"school short-name":      "北航",
		"solar alias":            "太阳能 ST太阳能",
		"robot alias":            "机器人",
		"paper exact-name":       "青檀纸业（苏州）有限公司 青檀纸业【苏州】有限公司",
		"ink-ltd other-form":     "安徽墨川文化有限责任公司",
		"ink-stock other-form":   "安徽省墨川文化股份公司",
		"shop other-form":        "无锡鸿霖商贸有限公司",
		"shop short-name":        "鸿霖商贸",
		"shop-branch exact-name": "无锡市鸿霖商贸有限公司宜兴分公司",
		"tv short-name":          "tcl科技",
		"ambiguous":              "澄溪茶业 澄溪茶业有限公司 安徽墨川文化公司",
		"reject":                 "基金 沪市 共有3 南京市 科技有限公司 2019年 - 无 " + strings.Repeat("长", 200),
		"pass": "潍柴动力(北京)科技有限公司 潍柴动力西港新能源 苏州澄溪茶业有限公司 江苏省第二建筑安装有限公司 中国银行 沪天马 " +
			"无锡市鸿发商贸有限公司 无锡市宏霖商贸有限公司 鸿霖建材经营部 华为技术有限公司",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := link(name)[0]; got != want {
				t.Errorf("%.30s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestAbsentCompanyIsNotItsNamesake(t *testing.T) {
	link := linker(t, compile(t, []org.Entry{
		{ID: "child", Name: "宜昌栖霖生物科技有限公司"}, {ID: "broker", Name: "山西证券股份有限公司"},
	}), "")
	got := link("栖霖生物科技股份有限公司", "华西证券股份有限公司", "栖霖生物科技有限公司")
	if want := "[pass pass child typo]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNameOfManyGetsOneAnswerEachTime(t *testing.T) {
	entries := []org.Entry{{ID: "home", Name: "实验小学", Region: "南京"}}
	for i := range 200 {
		entries = append(entries,
			org.Entry{ID: fmt.Sprint("s", i), Name: "实验小学", Region: "杭州"}, org.Entry{ID: fmt.Sprint("t", i), Name: fmt.Sprintf("杭州澄溪第%d茶业有限公司", i)})
	}
	link := linker(t, compile(t, append(entries, org.Entry{ID: "listed", Name: "南京澄溪股份有限公司"})), "南京")
	got := link("实验小学", "澄溪", "实验中学", "澄溪", "实验小学")
	if want := "[home exact-name listed short-name pass listed short-name home exact-name]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A release wrote the sample, so it is never written again: a new format adds one.
func TestSnapshotOfFormat1Opens(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.guiyi")
	if err != nil {
		t.Fatal(err)
	}
	x, err := org.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	first := "{food 南京栖霖食品股份有限公司 [栖霖 小栖] [南京栖霖糕点厂] 91320100000000001X 江苏省南京市"
	if got := fmt.Sprint(x.Entry(0)); x.Rows() != 6 || !strings.HasPrefix(got, first) || x.Extra(1, slices.Index(x.ExtraColumns(), "owner")) != "二部" {
		t.Errorf("%d rows with the columns %v, and the first is %s", x.Rows(), x.ExtraColumns(), got)
	}
	link := linker(t, data, "")
	for name, want := range map[string]string{
		"南京栖霖食品股份有限公司": "food exact-name", "91320100000000001x": "food credit-code", "小栖": "food alias",
		"南京栖霖糕点厂": "food former-name", "南京栖霖食品有限公司": "food other-form", "澜江农商行南京分行": "bank branch",
		"砚舟智控": "valve short-name", "深岚屿": "screen short-name", "浙江砚舟智能控治股份有限公司": "valve typo",
		"澄溪茶业": "ambiguous", "苏州澄溪茶业有限公司": "pass",
	} {
		if got := link(name)[0]; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestRegionBreaksTies(t *testing.T) {
	twins := append([]org.Entry{{ID: "a", Name: "实验小学", Region: "320106"}, {ID: "b", Name: "实验小学", Region: "杭州"}}, registry...)
	got := linker(t, compile(t, twins), "南京市")("澄溪茶业", "杭州澄溪茶业", "实验小学")
	if want := "[tea-nj short-name tea-hz short-name a exact-name]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBuilderReportsRows(t *testing.T) {
	b := org.NewBuilder([]string{"city"})
	entry := org.Entry{ID: "1", Name: "甲乙公司", Aliases: []string{"甲", "乙"}, Extra: []string{"南京"}}
	for i, e := range []org.Entry{entry, entry, {Name: "丙"}, {ID: "3"}, {ID: "4", Name: "甲乙公司"}} {
		b.Add(i+2, e)
	}
	data, problems, err := b.Build()
	if err != nil || len(problems) != 4 || problems[3].Line != 6 {
		t.Fatalf("got %v, %v", problems, err)
	}
	x, err := org.Open(data)
	if err != nil || x.Rows() != 2 || !reflect.DeepEqual(x.Entry(0), entry) {
		t.Fatalf("got %+v, %v", x.Entry(0), err)
	}
	for text, want := range map[string]string{"4": "1 true", "甲": "0 true", "甲乙公司": "0 false", "丁": "0 false"} {
		if got := fmt.Sprint(x.Resolve(text)); got != want {
			t.Errorf("%s resolves to %s, want %s", text, got, want)
		}
	}
	b.Add(9, org.Entry{ID: "1", Name: "丁"})
	if _, _, err := b.Build(); err == nil || !strings.Contains(err.Error(), "lines 2 and 9") {
		t.Errorf("one ID with two names: %v", err)
	}
}

func TestLongestName(t *testing.T) {
	longest := strings.Repeat("栖", 120)
	b := org.NewBuilder(nil)
	b.Add(2, org.Entry{ID: "fits", Name: longest})
	b.Add(3, org.Entry{ID: "over", Name: longest + "霖"})
	data, problems, err := b.Build()
	if err != nil || len(problems) != 1 || problems[0].ID != "over" {
		t.Fatalf("got %v, %v", problems, err)
	}
	if got := fmt.Sprint(linker(t, data, "")(longest, longest+"霖")); got != "[fits exact-name reject]" {
		t.Errorf("got %s", got)
	}
}

func TestSnapshotOfAnotherVersionIsCompiledAgain(t *testing.T) {
	file, err := snapshot.Decode(compile(t, registry))
	if err != nil {
		t.Fatal(err)
	}
	file.Version, file.Sections = file.Version+1, file.Sections[:3]
	if got := linker(t, file.Encode(), "")("三花智控")[0]; got != "valve short-name" {
		t.Errorf("got %s", got)
	}
}

func TestEveryNameLinksToItselfInAnyBatch(t *testing.T) {
	words := rapid.SampledFrom(strings.Fields("南京 市 江苏省 中国 华 信 鑫 科技 集团 银行 (上海) 股份 有限公司 分公司 A 3 第一"))
	names := rapid.Map(rapid.SliceOfN(words, 1, 6), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(rt *rapid.T) {
		var entries []org.Entry
		queries := rapid.SliceOfNDistinct(names, 1, 20, strings.NewReplacer("(", "", ")", "").Replace).Draw(rt, "registry")
		for i, name := range queries {
			entries = append(entries, org.Entry{ID: fmt.Sprint(i), Name: name})
		}
		link := linker(t, compile(t, entries), "")
		queries = append(queries, rapid.SliceOfN(names, 0, 20).Draw(rt, "others")...)
		for i, got := range link(queries...) {
			if alone := link(queries[i])[0]; got != alone || i < len(entries) && got != fmt.Sprint(i, " exact-name") {
				rt.Fatalf("%s: %s in a batch, %s alone", queries[i], got, alone)
			}
		}
	})
}

func FuzzNames(f *testing.F) {
	f.Add("潍柴动力股份有限公司", "工行南京分行")
	f.Add(strings.Repeat("华", 100), strings.Repeat("华", 30)+"A")
	f.Add("ST", "*ST-U股")
	f.Fuzz(func(t *testing.T, registered, typed string) {
		link := linker(t, compile(t, append([]org.Entry{{ID: "x", Name: registered, Aliases: []string{typed + "别名"}}}, registry...)), "")
		if got := link(typed, registered, "浙江三花智能控制股份有限公司")[2]; got != "valve exact-name" && got != "ambiguous" {
			t.Errorf("another name gave %s", got)
		}
	})
}

func FuzzOpen(f *testing.F) {
	names := strings.Fields("潍柴动力 维柴动力股份有限公司 工行南京分行 深圳天马微电子股份有限公司 澄溪茶业有限公司 安徽墨川文化公司 太阳能 北航")
	for _, e := range registry {
		names = append(names, e.Name, strings.Replace(e.Name, "有限公司", "", 1), string([]rune(e.Name)[1:]))
	}
	snapshottest.Fuzz(f, compile(f, registry), func(t *testing.T, data []byte) {
		x, err := org.Open(data)
		if err != nil {
			if !errors.Is(err, snapshot.ErrDamaged) {
				t.Fatal(err)
			}
			return
		}
		linker(t, data, "南京")(names...)
		for row := range x.Rows() {
			if found, ok := x.Resolve(x.Entry(row).ID); ok && found >= x.Rows() {
				t.Errorf("row %d of %d", found, x.Rows())
			}
		}
	})
}

// A stored snapshot is matched by today's code, so whatever changes how names
// are split or keyed, the word lists included, needs a new FormatVersion.
func TestCompiledFormChangesOnlyWithItsVersion(t *testing.T) {
	data := compile(t, registry)
	file, err := snapshot.Decode(data)
	if got, want := fmt.Sprintf("%d %08x", file.Version, crc32.ChecksumIEEE(data)), "1 87deb588"; err != nil || got != want {
		t.Errorf("the version and checksum are %s, and were %s (%v): raise FormatVersion, then write them here", got, want, err)
	}
}
