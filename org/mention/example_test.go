package mention_test

import (
	"fmt"

	"github.com/guiyi/guiyi/org/mention"
)

func ExampleJudge_Likelihood() {
	var judge mention.Judge
	for _, text := range []string{"太阳能3月5日晚间公告，拟回购股份。", "屋顶装了太阳能热水器，冬天也够用。"} {
		fmt.Println(judge.Likelihood("太阳能", "中节能太阳能股份有限公司", text) >= mention.Threshold)
	}
	// Output:
	// true
	// false
}
