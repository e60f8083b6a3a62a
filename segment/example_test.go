package segment_test

import (
	"fmt"

	"github.com/guiyi/guiyi/segment"
)

func ExampleText_Fold() {
	var text segment.Text
	for _, source := range []string{"陽光花園 十三棟", "阳光花园第１３栋"} {
		text.Fold(source)
		fmt.Printf("%c\n", text.Chars)
	}
	// Output:
	// [阳 光 花 园 1 3 栋]
	// [阳 光 花 园 1 3 栋]
}

func ExampleDictionary_Scan() {
	var text segment.Text
	dictionary := segment.NewDictionary(0)
	for i, word := range []string{"山西", "山西北路", "6号"} {
		text.Fold(word)
		dictionary.Add(text.Chars, uint32(i+1))
	}
	text.Fold("山西北路16号六號")
	for _, match := range dictionary.Scan(nil, &text, 0, len(text.Chars)) {
		fmt.Println(match.Value, text.Source(int(match.Start), int(match.End)))
	}
	// Output:
	// 1 山西
	// 2 山西北路
	// 3 六號
}
