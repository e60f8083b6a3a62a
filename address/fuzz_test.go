package address_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/guiyi/guiyi/address"
)

// pieces are what addresses are made of. Random bytes seldom spell them, so
// spell lets each byte of a fuzzed input stand for one.
var pieces = strings.Fields(`江苏省 南京市 南京 江宁区 鼓楼区 闸北区 上海 东莞市 东山街道 骆村社区 青杠村 天元路 云杉路 阳光花园 洋光花园
	翠竹雅苑 碧水云庭 幸福家园 鸿运大厦 电信宿舍 上湾村 小区 公司 0 1 2 3 7 88 97 101 501 1201 13800000000 一 二 三 十 百 零 第 A B F 甲 东
	号 栋 号楼 座 单元 楼 室 弄 巷 组 期 区 路 村 镇 # - 、 , ( ) 之 附 至 和 对面 米 交叉口 电话 宿舍 𠮷`)

func spell(choices []byte) string {
	var text strings.Builder
	for _, c := range choices {
		text.WriteString(pieces[int(c)%len(pieces)])
	}
	return text.String()
}

// checkResult checks what holds for the result of any text.
func checkResult(t *testing.T, text string, r *address.Result, hasLibrary bool) {
	t.Helper()
	isLinked := r.Status == address.Linked || r.Status == address.Partial
	for rule, holds := range map[string]bool{
		"the score is from 0 to 1":         r.Score >= 0 && r.Score <= 1,
		"a link has the least score":       !isLinked || r.Score >= address.DefaultMinScore,
		"a link has a place":               !isLinked || r.PlaceID != "",
		"only a link has a row":            isLinked || r.Status == address.Ambiguous || r.ID == "",
		"a partial link is above the text": r.Status != address.Partial || r.LinkLevel < r.AddressLevel,
		"the rest is UTF-8":                utf8.ValidString(r.Rest),
		"no field is below the link":       !hasLibrary || strings.Join(r.Fields[r.LinkLevel+1:], "") == "",
	} {
		if !holds {
			t.Errorf("%q breaks the rule that %s: %s", text, rule, describe(r))
		}
	}
}

func FuzzLink(f *testing.F) {
	f.Add("江苏省南京市江宁区天元路88号阳光花园3栋2单元501室", []byte{})
	f.Add("张三 13800000000 (闸北区云杉路九十七弄3-201、202对面", []byte{})
	f.Add("\xff第", []byte{1, 13, 26, 47, 25, 62, 31})
	mixed := &library{rows: func() []address.Row { return slices.Concat(estates.rows(), lanes.rows()) }}
	bare := withoutLibrary(f, defaults)
	matchers := []*address.Matcher{
		bare,
		newMatcher(f, mixed.index(f, allColumns), defaults),
		newMatcher(f, mixed.index(f, onlyAddress), address.Options{Region: "南京市", MinScore: address.DefaultMinScore}),
		newMatcher(f, levels.index(f, allColumns), defaults),
	}
	f.Fuzz(func(t *testing.T, text string, choices []byte) {
		for _, text := range []string{text, spell(choices)} {
			for _, matcher := range matchers {
				r := matcher.Link(text)
				checkResult(t, text, r, matcher != bare)
				want := describe(r)
				e := matcher.Explain(text)
				if checkResult(t, text, &e.Result, matcher != bare); e.Verdict == "" {
					t.Errorf("%q has no verdict", text)
				}
				matcher.Feed([]string{text})
				if got := describe(matcher.Next()); got != want {
					t.Errorf("%q gives\n%s, but in a batch\n%s", text, want, got)
				}
			}
		}
	})
}

// FuzzBuild takes a row a line: cells from the room upwards, or one address.
// Each build costs the divisions too, so one input holds many rows.
func FuzzBuild(f *testing.F) {
	f.Add("南京市阳光花园3栋\n501\t2\t3栋\t二期\t阳光花园\t88号\t天元路\n\t\t(\t第\t-", []byte("any bytes at all spell rows: 0123456789 ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	f.Fuzz(checkBuild)
}

func TestBuildOnRandomRows(t *testing.T) {
	for seed := range byte(4) {
		choices := make([]byte, 12_000)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(choices) // it never fails
		checkBuild(t, "", choices)
	}
}

func checkBuild(t *testing.T, table string, choices []byte) {
	t.Helper()
	lines := strings.Split(table, "\n")
	for chunk := range slices.Chunk(choices, 6) {
		lines = append(lines, spell(chunk), strings.Join([]string{spell(chunk[:1]), "", spell(chunk[1:min(3, len(chunk))]), "", spell(chunk[len(chunk)/2:])}, "\t"))
	}
	rows := make([]address.Row, len(lines))
	for i, line := range lines {
		rows[i] = address.Row{Line: i + 1, ID: strconv.Itoa(i)}
		cells := strings.Split(line, "\t")
		if len(cells) == 1 {
			rows[i].Address = line
			continue
		}
		for k, cell := range cells[:min(len(cells), int(address.Room))] {
			rows[i].Fields[int(address.Room)-k] = cell
		}
		rows[i].Aliases = cells[len(cells)-1]
	}
	data, report, err := builderOf(rows).Build()
	if report.Rows+len(report.Problems) < len(rows) {
		t.Errorf("of %d rows, some are neither kept nor reported: %+v", len(rows), report)
	}
	if err != nil {
		return
	}
	matcher := newMatcher(t, open(t, data), defaults)
	for _, r := range rows {
		text := r.Address + strings.Join(r.Fields[:], "")
		checkResult(t, text, matcher.Link(text), false)
		matcher.Explain(text)
	}
}
