package address_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/address"
)

// crowdedLibrary has 600 estates of one name in two towns, and a few that something singles out.
func crowdedLibrary(t *testing.T, columns bool) *address.Matcher {
	t.Helper()
	builder := address.NewBuilder(nil)
	add := func(id string, fields ...string) {
		for _, building := range []string{"", "1栋", "9栋"} {
			if building == "9栋" && id != "first0" {
				continue
			}
			row := address.Row{ID: id + strings.TrimSuffix("-"+building, "-"), Address: strings.Join(fields, "") + "阳光花园" + building}
			if columns {
				copy(row.Fields[address.City:], append(fields, "阳光花园", "", building))
			}
			builder.Add(&row)
		}
	}
	for i := range 300 {
		add(fmt.Sprint("first", i), "南京市", "江宁区", "东山街道", "骆村社区", "天元路", fmt.Sprint(i+1, "号"))
		add(fmt.Sprint("second", i), "南京市", "江宁区", "秣陵街道", "殷巷社区", "诚信大道", fmt.Sprint(i+1, "号"))
	}
	add("city", "苏州市", "姑苏区", "双塔街道", "定慧社区", "云杉路", "1号")
	add("county", "南京市", "鼓楼区", "宁海路街道", "青桐社区", "青桐路", "1号")
	add("town", "南京市", "江宁区", "汤山街道", "汤泉社区", "温泉路", "1号")
	add("community", "南京市", "江宁区", "东山街道", "翠屏社区", "翠竹路", "1号")
	return matcherOf(t, builder)
}

func TestOneNameInManyPlaces(t *testing.T) {
	for _, columns := range []bool{true, false} {
		matcher := crowdedLibrary(t, columns)
		checkLinks(t, fmt.Sprint("columns: ", columns), matcher, links{
			{"苏州阳光花园1栋", linked("city-1栋")},
			{"南京市鼓楼区阳光花园1栋", linked("county-1栋")},
			{"南京市鼓楼区杨光花园1栋", linked("county-1栋")},
			{"江宁区汤山街道阳光花园1栋", linked("town-1栋")},
			{"南京市翠屏社区阳光花园1栋", linked("community-1栋")},
			{"翠竹路阳光花园1栋", linked("community-1栋")},
			{"天元路277号阳光花园1栋", linked("first276-1栋")},
			{"阳光花园1栋", ambiguous("")},
			{"南京市阳光花园", ambiguous("")},
			{"江宁区东山街道阳光花园1栋", ambiguous("")},
			{"天元路阳光花园1栋", atMost()},
			{"江宁区东山街道阳光花园9栋", ambiguous("")}, // only one has it, and that one stands for the crowd
			{"南京市玄武区阳光花园1栋", atMost()},
			{"上海市阳光花园1栋", atMost()},
		})
		for _, text := range []string{"阳光花园1栋", "南京市江宁区东山街道阳光花园1栋"} {
			if e := matcher.Explain(text); len(e.Candidates) > 4 || !strings.Contains(e.Verdict, "many places of this name") {
				t.Errorf("%s has %d candidates, and the verdict %q", text, len(e.Candidates), e.Verdict)
			}
		}
	}
}

func TestListOfPlacesIsNotLinked(t *testing.T) {
	matcher := crowdedLibrary(t, true)
	const one = "江苏省南京市鼓楼区宁海路街道青桐路1号阳光花园1栋"
	for _, text := range []string{
		one + strings.Repeat(";江苏省苏州市姑苏区双塔街道云杉路1号阳光花园1栋", 6),
		one + strings.Repeat(" 开发区", 200),
		strings.Repeat("青桐路云杉路温泉路翠竹路", 20) + "1号",
	} {
		if e := matcher.Explain(text); e.Result.Status != address.Unlinked || !strings.Contains(e.Verdict, "too many places") {
			t.Errorf("%.40s… gives %s: %s", text, describe(&e.Result), e.Verdict)
		}
	}
	checkLinks(t, "pasted again", matcher, links{{strings.Repeat(one, 3), row("county-1栋")}})
}
