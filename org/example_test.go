package org_test

import (
	"context"
	"fmt"
	"log"

	"github.com/guiyi/guiyi/org"
	"github.com/guiyi/guiyi/rule"
)

func exampleIndex() *org.Index {
	builder := org.NewBuilder(nil)
	builder.Add(1, org.Entry{ID: "C1", Name: "浙江砚舟智能控制股份有限公司"})
	builder.Add(2, org.Entry{ID: "C2", Name: "南京栖霖食品有限公司", Aliases: []string{"小栖"}})
	snapshot, _, err := builder.Build() // these bytes can be saved, and opened later
	if err != nil {
		log.Fatal(err)
	}
	index, err := org.Open(snapshot)
	if err != nil {
		log.Fatal(err)
	}
	return index
}

func Example() {
	index := exampleIndex()
	waterfall, err := index.NewWaterfall(org.Options{MinScore: org.DefaultMinScore})
	if err != nil {
		log.Fatal(err)
	}
	var batch rule.Batch
	for row, name := range []string{"砚舟智控", "小栖", "苏州栖霖食品有限公司"} {
		batch.Add(name, "", row)
	}
	if err := waterfall.Run(context.Background(), &batch); err != nil {
		log.Fatal(err)
	}
	for _, item := range batch.Items {
		if item.Verdict.Status == rule.Get {
			fmt.Println(item.Name, index.ID(item.Verdict.Result), item.Verdict.Rule)
		}
	}
	// Output:
	// 砚舟智控 C1 short-name
	// 小栖 C2 alias
}

func ExampleIndex_NewExtractor() {
	for _, found := range exampleIndex().NewExtractor().Append(nil, "砚舟智控公告，拟收购杭州岚屿贸易有限公司。") {
		fmt.Println(found.Start, found.Text)
	}
	// Output:
	// 0 砚舟智控
	// 10 杭州岚屿贸易有限公司
}
