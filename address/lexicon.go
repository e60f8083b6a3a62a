package address

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed words.txt
var builtinWords string

// class is the set of jobs that a word can do in an address.
type class uint32

const (
	divisionSuffix class = 1 << iota
	townSuffix
	communitySuffix
	villageSuffix
	roadSuffix
	estateSuffix
	businessSuffix
	firmSuffix // a businessSuffix that people swap for another: 厂, 店, 有限公司
	optionalSuffix
	fillerWord
	directionWord
	ordinalWord
	relationWord
	nearbyWord
	distanceWord
	measureWord
	crossingWord
	noiseWord
	localityEnding

	// The rest describe the library's own names.
	listedEstate // an estate that a column names
	tradeName    // a shop's or a firm's, whose last words people leave off
	businessName // a library name that ends like a firm's or an institution's
	libraryName  // the name of a place in the library

	lexical     = listedEstate - 1
	placeSuffix = villageSuffix | estateSuffix | businessSuffix
	nameSuffix  = townSuffix | communitySuffix | roadSuffix | placeSuffix
)

var classNames = map[string]class{
	"division": divisionSuffix, "town": townSuffix, "community": communitySuffix, "village": villageSuffix,
	"road": roadSuffix, "estate": estateSuffix, "business": businessSuffix, "optional": optionalSuffix,
	"filler": fillerWord, "direction": directionWord, "relation": relationWord, "distance": distanceWord,
	"crossing": crossingWord, "locality": localityEnding,
	"firm": businessSuffix | firmSuffix, "nearby": nearbyWord, "measure": measureWord, "ordinal": ordinalWord, "noise": noiseWord,
}

// counter is what a numbered part counts. Its values are part of every
// place_id, so new ones go at the end.
type counter uint8

const (
	noCounter   counter = iota
	bare                // a number with no counter word
	fragment            // the start of a longer label: B of B7栋, 14 of 14-1号
	number              // 号
	lane                // 弄
	alley               // 巷
	group               // 组
	rowOfHouses         // 排
	block               // 坊
	section             // 段
	phase               // 期
	zone                // 区
	building
	unit
	floor
	room
	counterCount
)

var counterNames = map[string]counter{
	"number": number, "lane": lane, "alley": alley, "group": group, "row": rowOfHouses, "block": block,
	"section": section, "phase": phase, "zone": zone, "building": building, "unit": unit, "floor": floor, "room": room,
}

// addLexicon adds a table in the form of words.txt.
func (v *vocabulary) addLexicon(table string) error {
	for i, line := range strings.Split(table, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, words, _ := strings.Cut(strings.Replace(line, "：", ":", 1), ":")
		name = strings.ToLower(strings.TrimSpace(name))
		class, counter := classNames[name], counterNames[name]
		if class == 0 && counter == noCounter {
			return fmt.Errorf("line %d: %q is not a class of words; write a line as \"noise: 整套 电联\"", i+1, name)
		}
		for text := range strings.FieldsSeq(strings.Join(splitNames(words), " ")) {
			if id := v.intern(v.fold(text)); id != noWord {
				w := &v.words[id]
				w.class, w.counter = w.class|class, max(w.counter, counter)
			}
		}
	}
	return nil
}
