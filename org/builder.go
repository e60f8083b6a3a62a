package org

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Problem is a row of a registry that was left out, or whose name cannot link.
type Problem struct {
	Line     int
	ID, Text string
}

// Builder compiles a registry.
type Builder struct {
	source
	lines    []int
	rowOfID  map[string]int
	problems []Problem
	err      error
}

// NewBuilder starts a registry whose entries have these extra columns.
func NewBuilder(extraColumns []string) *Builder {
	return &Builder{source: source{extraColumns: slices.Clone(extraColumns), ends: []uint64{0}}, rowOfID: map[string]int{}}
}

// Add copies an entry. The line is for messages.
func (b *Builder) Add(line int, e Entry) {
	skip := func(why string) { b.problems = append(b.problems, Problem{line, strings.Clone(e.ID), why}) }
	cells := append([]string{e.ID, e.Name, strings.Join(e.Aliases, listSeparator), strings.Join(e.FormerNames, listSeparator), e.CreditCode, e.Region}, e.Extra...)
	cells = append(cells, make([]string, max(0, b.width()-len(cells)))...)[:b.width()]
	switch earlier, isRepeated := b.rowOfID[e.ID]; {
	case e.ID == "":
		skip("the row has no ID, and is left out")
	case strings.TrimSpace(e.Name) == "":
		skip("the row has no name, and is left out")
	case isRepeated && b.Name(earlier) != e.Name:
		if b.err == nil {
			b.err = fmt.Errorf("lines %d and %d have one ID and different names: give each organisation one row, with its other names under aliases", b.lines[earlier], line)
		}
	case isRepeated:
		skip(fmt.Sprintf("the row repeats line %d, and is left out", b.lines[earlier]))
	default:
		b.rowOfID[strings.Clone(e.ID)], b.lines = len(b.lines), append(b.lines, line)
		for _, cell := range cells {
			b.texts = append(b.texts, cell...)
			b.ends = append(b.ends, uint64(len(b.texts)))
		}
	}
}

// Build returns the snapshot that Open takes.
func (b *Builder) Build() (snapshot []byte, problems []Problem, err error) {
	if b.err == nil && b.Rows() == 0 {
		b.err = errors.New("the registry has no row with an ID and a name")
	}
	if b.err != nil {
		return nil, b.problems, b.err
	}
	x := &Index{source: b.source}
	x.compile()
	var folded []char
	for row := range x.Rows() {
		if folded = appendName(folded[:0], x.Name(row)); len(folded) > maxName {
			b.problems = append(b.problems, Problem{b.lines[row], x.ID(row), fmt.Sprintf("the name has over %d characters, and links nothing: give it an alias", maxName)})
		} else if first, ok := x.spellings.firstRow(nameKey.of(folded...)); ok && int(first) != row {
			b.problems = append(b.problems, Problem{b.lines[row], x.ID(row), fmt.Sprintf("line %d has the same name, which will be ambiguous", b.lines[first])})
		}
	}
	slices.SortStableFunc(b.problems, func(a, b Problem) int { return a.Line - b.Line })
	return x.encode(), b.problems, nil
}
