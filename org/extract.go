package org

import (
	"context"
	"sync"

	"github.com/guiyi/guiyi/org/mention"
	"github.com/guiyi/guiyi/rule"
)

// extraction holds what only extraction needs of a registry, so that it is made
// on first use and costs other jobs nothing.
type extraction struct {
	once  sync.Once
	names *mention.Names
	// waterfall has the default rules, so that what counts as a mention does not depend on the user's.
	waterfall *rule.Waterfall
}

func (x *Index) prepareExtraction() {
	names := mention.NewNames(x.Rows())
	for row := range x.Rows() {
		names.Add(x.Name(row), x.Name(row))
	}
	for row := range x.Rows() {
		for _, cell := range [...]int{formerCell, aliasesCell} {
			for _, spelling := range x.list(row, cell) {
				names.Add(spelling, x.Name(row))
			}
		}
	}
	waterfall, err := x.NewWaterfall(Options{MinScore: DefaultMinScore})
	if err != nil {
		panic(err) // the rules are constant
	}
	x.extraction.names, x.extraction.waterfall = names, waterfall
}

// NewExtractor returns a finder of the registry's organisations in documents,
// and of any others whose names are written in full. It serves one goroutine.
func (x *Index) NewExtractor() *mention.Finder {
	x.extraction.once.Do(x.prepareExtraction)
	var batch rule.Batch
	var folded []char
	return mention.NewFinder(x.extraction.names, func(short string) (fullName string, ok bool) {
		// Even as an alias, a generic word is no guess.
		if folded = appendName(folded[:0], short); isGeneric(folded) {
			return "", false
		}
		batch.Reset()
		batch.Add(short, "", 0)
		if x.extraction.waterfall.Run(context.Background(), &batch) != nil || batch.Items[0].Verdict.Status != rule.Get {
			return "", false
		}
		return x.Name(batch.Items[0].Verdict.Result), true
	})
}
