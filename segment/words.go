package segment

import (
	_ "embed"
	"iter"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-ego/gse"
)

//go:embed data/everyday.txt
var everydayTable string

// everyday holds only gse's commonest words. They load in milliseconds, where
// its whole dictionary takes a second and 128 MB. As a type argument, the
// Segmenter itself would make the linker keep that dictionary: 32 MB.
var everyday = sync.OnceValue(func() func(text []byte) []gse.Segment {
	segmenter := &gse.Segmenter{SkipLog: true}
	_, words, _ := strings.Cut(everydayTable, "\n")
	if err := segmenter.LoadDictStr(words); err != nil {
		panic(err) // the table is embedded
	}
	return segmenter.Segment
})

// Words yields the start and end of each everyday word in a folded name: 纺织
// and 科技 in 慧龙纺织科技. What lies between them is the name's core. It is
// meant for building an index, being far slower than a Dictionary.
func Words(name []Char) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		var text []byte
		for _, c := range name {
			text = utf8.AppendRune(text, rune(c))
		}
		start := 0
		for _, word := range everyday()(text) {
			chars := text[word.Start():word.End()]
			end := start + utf8.RuneCount(chars)
			if end-start > 1 && chars[0] >= utf8.RuneSelf && !yield(start, end) {
				return
			}
			start = end
		}
	}
}
