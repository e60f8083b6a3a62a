package address

import (
	"slices"
	"strings"

	"github.com/guiyi/guiyi/segment"
)

// step is a part of a library row, on its way into the tree.
type step struct {
	key      key
	text     string
	level    Level
	minor    bool
	inColumn bool
}

// rowParser turns the heads and tails of library rows into steps.
type rowParser struct {
	parser
	filled levelSet // the columns that the library uses
	steps  []step
	parsed []step
}

// rowRegion is what a row says of its divisions.
type rowRegion struct {
	division divisionID
	unsure   bool
	stated   [Town + 1]string
}

// parseHead leaves a head's steps in p.steps. It reports whether the columns
// alone gave them, and so can be shown as they are.
func (p *rowParser) parseHead(fields *Fields, address string, tailHasColumns bool) (region rowRegion, fromColumns bool) {
	p.steps, p.parsed = p.steps[:0], p.parsed[:0]
	divisions := strings.Join(fields[Province:Community], " ")
	p.read(divisions + " " + address)
	region.division, region.unsure = p.region, p.unsure
	for _, m := range slices.Backward(p.mentions) {
		if m.leading && !m.short && m.level <= Town && !m.empty() {
			region.stated[m.level] = p.source(m.span)
		}
	}
	parts := p.parse(0, NoLevel)
	for len(parts) > 0 && slices.Contains(fields[Province:Community], p.source(parts[0].span)) {
		parts = parts[1:] // a division that only this library knows
	}
	if len(parts) > 0 && parts[0].level == Town && region.stated[Town] == "" {
		region.stated[Town], parts = p.source(parts[0].span), parts[1:]
	}
	for level := Province; level <= Town; level++ {
		if value := strings.TrimSpace(fields[level]); value != "" && !isPlaceholder(value) {
			region.stated[level] = value
		}
	}
	parts = slices.DeleteFunc(parts, func(x part) bool { return x.level >= Building && tailHasColumns })
	filled := p.filled
	if !hasColumns(fields[Community:SubAOI]) { // a sheet with merged cells gives them only on an estate's first row
		filled &^= 1<<SubAOI - 1<<Community
	}
	if !hasColumns(fields[Community:Building]) && (!tailHasColumns || len(parts) > 0) {
		p.steps = p.appendSteps(p.steps, parts, NoLevel)
		return region, false
	}
	p.parsed = p.appendSteps(p.parsed, parts, NoLevel)
	return region, p.merge(fields, Community, SubAOI, filled)
}

// parseTail is parseHead for the building, unit and room.
func (p *rowParser) parseTail(fields *Fields, address string) (fromColumns bool) {
	p.steps = p.steps[:0]
	p.readField(address)
	p.parsed = p.appendSteps(p.parsed[:0], p.parse(0, AOI), NoLevel)
	if !hasColumns(fields.tail()) {
		p.steps = append(p.steps, p.parsed...)
		return len(p.steps) == 0
	}
	return p.merge(fields, Building, Room, p.filled)
}

func hasColumns(fields []string) bool {
	return slices.ContainsFunc(fields, func(value string) bool { return value != "" })
}

// isPlaceholder reports whether a column holds the statistics bureau's stand-in for a missing level.
func isPlaceholder(value string) bool {
	return value == "市辖区" || value == "县" || strings.HasSuffix(value, "直辖县级行政区划")
}

// merge makes steps of the columns from first to last, and of what the parsed
// address says at levels that are not filled. It reports
// whether the columns sufficed.
func (p *rowParser) merge(fields *Fields, first, last Level, filled levelSet) bool {
	sufficed := true
	for level := first; level <= Room; level++ {
		if level <= last && fields[level] != "" {
			p.addColumn(fields[level], level)
			continue
		}
		for _, s := range p.parsed {
			if s.level == level && (level != RoadNo || lastLevel(p.steps) >= Road) && !filled.has(level) && !s.minor && !overlapsColumn(fields, s) {
				p.steps, sufficed = append(p.steps, s), false
			}
		}
	}
	return sufficed
}

func overlapsColumn(fields *Fields, s step) bool {
	return s.text != "" && slices.ContainsFunc(fields[:], func(value string) bool {
		return value != "" && (value == s.text || len(value) > 3 && s.key.isName() && strings.Contains(s.text, value) || s.level < Building && strings.Contains(value, s.text))
	})
}

func (p *rowParser) addColumn(value string, level Level) {
	p.readField(value)
	if level != Community && level != AOI && level != SubAOI {
		p.steps = p.appendSteps(p.steps, p.parse(0, level-1), level)
		return
	}
	// An estate's name stays whole, but for the 二期 or A区 that may end it.
	end := p.length()
	for _, a := range slices.Backward(p.atoms) {
		if a.end == end && (a.counter != bare || a.joined || a.start == 0) {
			end = a.start
		}
	}
	parts := p.parse(end, level)
	if end > 0 {
		p.steps = append(p.steps, step{key: nameKey(p.text.Chars[:end]), text: p.text.Source(0, int(end)), level: level, inColumn: true})
	}
	p.steps = p.appendSteps(p.steps, parts, level)
}

// appendSteps makes steps of parts, all at the level of their column if they have one.
func (p *rowParser) appendSteps(steps []step, parts []part, column Level) []step {
	first, labelStart := len(steps), int32(-1)
	for i, x := range parts {
		s := step{level: x.level, minor: x.minor && column == NoLevel, inColumn: column != NoLevel}
		if column != NoLevel {
			s.level = column
		}
		if labelStart < 0 {
			labelStart = x.start
		}
		if x.counter == noCounter {
			s.key = nameKey(p.text.Chars[x.start:x.end])
		} else {
			s.key = numberKey(x.label, libraryCounter(x.counter, s.level, column != NoLevel && i == len(parts)-1))
			if x.counter == bare && column == NoLevel && p.isSpelled(x.start) {
				s.key = numberKey(x.label, bare) // 厂房四 may be a building or a floor
			}
		}
		if x.counter != fragment {
			s.text, labelStart = p.text.Source(int(labelStart), int(x.end)), -1
		}
		if column == NoLevel && p.isAside(x.start) && !p.isNumberedAside(parts, i) {
			// Brackets hold landmarks and branch names. Those that end a row may tell it from another.
			if end := p.length(); p.endsAside(x.start) {
				return append(steps, step{key: nameKey(p.text.Chars[x.start:end]), text: "(" + p.text.Source(int(x.start), int(end)) + ")", level: max(lastLevel(steps), Road), minor: true})
			}
			continue
		}
		steps = append(steps[:first], withoutRepeats(steps[first:], s, i+1 < len(parts))...)
	}
	return steps
}

// withoutRepeats adds a step, unless the row is saying it a second time.
func withoutRepeats(steps []step, s step, moreFollow bool) []step {
	if last := len(steps) - 1; last >= 0 && repeatsBuilding(steps[last].key, s.key) && steps[last].text == s.text {
		return steps
	}
	earlier := slices.IndexFunc(steps, func(e step) bool { return e.key == s.key })
	if earlier < 0 || !s.key.isName() || s.minor || s.level <= RoadNo && earlier < len(steps)-1 {
		return append(steps, s)
	}
	between := steps[earlier+1:]
	onlyNumbers := !slices.ContainsFunc(between, func(e step) bool { return e.key.isName() && !e.minor })
	if onlyNumbers && (moreFollow || slices.ContainsFunc(between, func(e step) bool { return e.key.counter() == fragment })) {
		return steps[:earlier+1] // it starts again: 清荷园四栋清荷园4号楼, 曹杨九村1-11号曹杨九村
	}
	return steps
}

// isNumberedAside reports whether brackets hold only numbered parts, which belong on the path: (二期).
func (p *rowParser) isNumberedAside(parts []part, i int) bool {
	inBrackets := func(x part) bool { return p.isAside(x.start) }
	for i > 0 && inBrackets(parts[i-1]) {
		i--
	}
	for ; i < len(parts) && inBrackets(parts[i]); i++ {
		if parts[i].counter == noCounter || parts[i].counter == unit {
			return false
		}
	}
	return true
}

func (p *rowParser) endsAside(from int32) bool {
	return !slices.ContainsFunc(p.text.Marks[from:p.length()], func(m segment.Mark) bool { return m&segment.Aside == 0 })
}

func lastLevel(steps []step) Level {
	if len(steps) == 0 {
		return NoLevel
	}
	return steps[len(steps)-1].level
}

func repeatsBuilding(before, next key) bool { return before == next && next.counter() == building }

// libraryCounter settles what a number counts, so that 3, 3号 and 3栋 in a building column are one place.
func libraryCounter(c counter, level Level, endsColumn bool) counter {
	byLevel := [Room + 1]counter{RoadNo: number, Building: building, Unit: unit, Room: room}[level]
	if byLevel != noCounter && (c == bare || c == number && level > Building || endsColumn && level >= Building && (c == number || c >= building)) {
		return byLevel
	}
	return c
}
