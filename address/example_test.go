package address_test

import (
	"fmt"
	"log"

	"github.com/guiyi/guiyi/address"
)

func Example() {
	builder := address.NewBuilder(nil)
	builder.Add(&address.Row{ID: "estate", Address: "南京市江宁区天元路88号阳光花园"})
	builder.Add(&address.Row{ID: "building", Address: "南京市江宁区天元路88号阳光花园3栋"})
	builder.Add(&address.Row{ID: "room", Address: "南京市江宁区天元路88号阳光花园3栋2单元501室"})
	snapshot, _, err := builder.Build()
	if err != nil {
		log.Fatal(err)
	}
	index, err := address.Open(snapshot)
	if err != nil {
		log.Fatal(err)
	}
	matcher, err := index.NewMatcher(address.Options{MinScore: address.DefaultMinScore})
	if err != nil {
		log.Fatal(err)
	}
	for _, text := range []string{"陽光花園3-2-501", "天元路88号三号楼1单元101", "苏州市阳光花园3栋"} {
		result := matcher.Link(text)
		fmt.Printf("%s %q %q\n", result.Status, result.ID, result.Rest)
	}
	// Output:
	// linked "room" ""
	// partial "building" "1单元101"
	// unlinked "" "阳光花园3栋"
}

func ExampleBuilder_BuildDivisions() {
	snapshot, err := address.NewBuilder(nil).BuildDivisions()
	if err != nil {
		log.Fatal(err)
	}
	index, err := address.Open(snapshot)
	if err != nil {
		log.Fatal(err)
	}
	matcher, err := index.NewMatcher(address.Options{})
	if err != nil {
		log.Fatal(err)
	}
	matcher.Feed([]string{"闸北区云杉路15号", "内蒙呼市赛罕区文萃路8号"})
	for result := matcher.Next(); result != nil; result = matcher.Next() {
		fmt.Println(result.DivisionCode, result.Fields[address.Province:address.Town], result.Fields[address.Road])
	}
	// Output:
	// 310106 [上海市 上海市 静安区] 云杉路
	// 150105 [内蒙古自治区 呼和浩特市 赛罕区] 文萃路
}

func ExampleBuilder_Build() {
	builder := address.NewBuilder(nil)
	builder.Add(&address.Row{Line: 2, ID: "1", Address: "南京市阳光花园"})
	builder.Add(&address.Row{Line: 3, ID: "2"})
	_, report, err := builder.Build()
	if err != nil {
		log.Fatal(err)
	}
	for _, problem := range report.Problems {
		fmt.Printf("line %d: %s\n", problem.Line, problem.Kind)
	}
	// Output: line 3: unusable row
}
