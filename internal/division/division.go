// Package division holds China's administrative divisions down to towns, with
// their codes, their everyday names and the names they used to have.
package division

import (
	_ "embed"
	"strconv"
	"strings"
)

//go:generate go run ./gen -o divisions.tsv

// Level is a division's rank in the hierarchy.
type Level uint8

// The levels, widest first. No community is built in; a user's table may add them.
const (
	Province Level = iota + 1
	City
	County
	Town
	Community
)

// Division is a current division, a former one or a development zone.
type Division struct {
	// Code has 6 digits down to counties and 9 for towns. It is empty for a former
	// name, an informal zone, and everything below Hong Kong, Macao and Taiwan.
	Code  string
	Name  string
	Level Level
	// Parent is the index of a current division earlier in the slice, or -1 for a
	// province. It may skip a level: 仙桃市 has no city, and 东莞市 no counties.
	Parent int32
	// Aliases are the names that ShortNames cannot derive.
	Aliases []string
	// Now is empty for a current division. Otherwise it indexes the current divisions,
	// of any level, that hold the land: one if renamed or merged, several if split.
	Now []int32
}

// table has a header, then one line a division: level, code, name, parent, aliases
// and now. Lists are separated by "|", and indexes count lines from 0 after the header.
//
//go:embed divisions.tsv
var table string

// Builtin returns the built-in divisions, current ones first. The caller owns the slice.
func Builtin() []Division {
	_, rows, _ := strings.Cut(table, "\n")
	all := make([]Division, strings.Count(rows, "\n"))
	// Fields are a few bytes long, so a plain loop beats strings.Cut.
	field := func() string {
		end := 0
		for rows[end] > '\n' {
			end++
		}
		text := rows[:end]
		rows = rows[end+1:]
		return text
	}
	for i := range all {
		d := &all[i]
		d.Level = Level(field()[0] - '0')
		d.Code = field()
		d.Name = field()
		d.Parent = index(field())
		if aliases := field(); aliases != "" {
			d.Aliases = strings.Split(aliases, "|")
		}
		if now := field(); now != "" {
			for successor := range strings.SplitSeq(now, "|") {
				d.Now = append(d.Now, index(successor))
			}
		}
	}
	return all
}

func index(text string) int32 {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic("division: the embedded table is damaged: " + err.Error())
	}
	return int32(n)
}
