package address

import "github.com/guiyi/guiyi/segment"

// part is a step of an address, as far as its own words tell.
type part struct {
	span
	label   label
	level   Level
	counter counter // noCounter for a name
	ending  class   // a name's suffix
	remark  bool    // a name that adds no level: a shop after the room, a note
	minor   bool    // a name that people leave out
	nearby  bool    // the address is only near it, or it is the word that says so
}

// parser splits text into parts without the library. It parses the library's
// own rows, addresses that have no library, and whatever a link leaves over.
type parser struct {
	reading
	parts  []part
	seen   levelSet
	last   part
	runEnd int32 // the next punctuation or number, which many names may come before
}

// parse returns the parts of Chars[from:], which follow a place at level `after`.
func (p *parser) parse(from int32, after Level) []part {
	p.parts, p.seen, p.last, p.runEnd = p.parts[:0], 1<<after, part{level: after}, 0
	if after >= Building {
		p.seen.add(AOI)
	}
	next := 0
	for at := from; at < p.length(); {
		for next < len(p.atoms) && p.atoms[next].start < at {
			next++
		}
		switch role := p.spots[at].role; {
		case next < len(p.atoms) && p.atoms[next].start == at:
			at = p.addChain(next)
		case role == relationRole:
			at = p.addRelation(at)
		case role >= numberRole:
			at++
		default:
			at = p.addName(at)
		}
	}
	return p.parts
}

func (p *parser) add(next part) {
	p.parts = append(p.parts, next)
	if !next.remark {
		p.seen.add(next.level)
		p.last = next
	}
}

// addRelation reads 对面 or 100米, which makes a landmark of what comes before it.
func (p *parser) addRelation(start int32) int32 {
	end, aside := start+1, p.text.Marks[start]&segment.Aside
	for p.spots[end].role == relationRole && p.text.Marks[end]&segment.Aside == aside {
		end++
	}
	for i := len(p.parts) - 1; i >= 0 && p.parts[i].level > Road && p.text.Marks[p.parts[i].start]&segment.Aside == aside; i-- {
		// A road number stays: it is the best clue to where the address is.
		if p.parts[i].nearby = p.parts[i].level > RoadNo; p.parts[i].remark && !p.parts[i].minor || p.gapBefore(p.parts[i].start) {
			break
		}
	}
	p.add(part{span: span{start, end}, label: noLabel, level: max(p.last.level, Road), remark: true, nearby: true})
	if aside == 0 && !p.seen.reaches(Building) {
		p.seen &= 1<<AOI - 1
	}
	return end
}

// addName reads a name up to its suffix, or else to punctuation or a number.
func (p *parser) addName(start int32) int32 {
	for p.runEnd = max(p.runEnd, start+1); p.spots[p.runEnd].role < numberRole && !p.gapBefore(p.runEnd); {
		p.runEnd++
	}
	limit := p.runEnd
	for limit < p.length() && p.spots[limit].role < numberRole && !p.breaksName(start, limit) {
		limit++
	}
	end, suffix := limit, class(0)
	for at := start; at < limit; {
		s := &p.spots[at]
		if s.role == coreRole || s.length == 0 {
			at, suffix = at+1, 0
			continue
		}
		stem, after := at-start, min(at+int32(s.length), limit)
		at, suffix = after, s.class
		if s.class&nameSuffix != 0 && p.endsName(stem, s, after, limit) || stem == 0 && p.isWholeFiller(start, after) {
			end = after
			break
		}
	}
	name := part{span: span{start, end}, label: noLabel, ending: suffix}
	name.minor = p.isAside(start) || name.length() == 1 || p.isGeneric(name)
	name.level = p.nameLevel(name, suffix)
	if name.level == NoLevel {
		name.level, name.remark = max(p.last.level, AOI), true
	}
	p.add(name)
	return end
}

// isWholeFiller reports whether a filler word is a part by itself: 宿舍, or 与 between two roads.
func (p *parser) isWholeFiller(start, end int32) bool {
	if end-start > 1 {
		return p.spots[start].role == fillerRole && p.spots[end].role != suffixRole
	}
	return p.spots[start].role == fillerRole && p.last.level == Road && p.text.Chars[start] != '和' // it opens many names
}

// isGeneric reports whether a name is only filler words, or only one suffix.
func (p *parser) isGeneric(name part) bool {
	isOneWord := int32(p.spots[name.start].length) == name.length()
	return p.coreLength(name.span) == 0 && name.ending&(roadSuffix|villageSuffix) == 0 && (isOneWord || name.ending&nameSuffix == 0)
}

// breaksName reports whether punctuation ends a name. A dot in 万科·城市花园 does
// not, nor do the brackets in 华为(深圳)有限公司.
func (p *parser) breaksName(start, at int32) bool {
	marks := p.text.Marks
	if marks[at]&segment.Gap == 0 {
		return false
	}
	return marks[at]&(segment.Open|segment.List) != 0 || marks[at]&segment.Aside != marks[start]&segment.Aside || p.spots[at].role == coreRole && at-start > 2
}

// endsName reports whether a suffix closes its name, rather than standing inside
// one: 村 does not in 中关村大街, nor 花园 in 花园东路.
func (p *parser) endsName(stem int32, suffix *spot, after, limit int32) bool {
	if after == limit {
		return true
	}
	isRoad := suffix.class&roadSuffix != 0
	leavesOneCharacter := limit-after == 1 && p.spots[after].class&directionWord == 0 && p.spots[after].role == coreRole
	if stem == 0 || !isRoad && (leavesOneCharacter || stem == 1 && suffix.length == 1) {
		return false
	}
	next := &p.spots[after]
	if next.class&communitySuffix != 0 {
		return false
	}
	if next.role == suffixRole && next.class&nameSuffix != 0 {
		// After a road or a town, 花园 and 新村 more often open the next name.
		return suffix.class&(roadSuffix|townSuffix|communitySuffix) != 0 && after+int32(next.length) < limit && next.class&roadSuffix == 0
	}
	if (next.class&directionWord != 0 || segment.IsDigit(p.text.Chars[after])) && after+1 < limit && p.spots[after+1].class&roadSuffix != 0 {
		return isRoad
	}
	// 园, 城 and 里 alone are too common inside names to end one early.
	return suffix.length > 1 || suffix.class&estateSuffix == 0 && suffix.class&businessSuffix == 0 || stem > 1 && limit-after > 2
}

func (p *parser) coreLength(s span) (length int) {
	for _, spot := range p.spots[s.start:s.end] {
		if spot.role == coreRole {
			length++
		}
	}
	return length
}

// nameLevel returns NoLevel for a remark.
func (p *parser) nameLevel(name part, suffix class) Level {
	switch {
	case name.minor, p.seen.reaches(Building) && suffix&roadSuffix == 0:
		return NoLevel
	case suffix&roadSuffix != 0:
		return Road
	case suffix&townSuffix != 0 && !p.seen.reaches(Community):
		return Town
	case suffix&communitySuffix != 0 && !p.seen.reaches(Road), suffix&villageSuffix != 0 && !p.seen.reaches(Community):
		return Community
	case !p.seen.has(AOI):
		return AOI
	case suffix&nameSuffix != 0:
		return SubAOI
	}
	return NoLevel
}

// addChain adds the chain that starts at an atom as one part or as several, and returns its end.
func (p *parser) addChain(first int) int32 {
	last := first
	for last+1 < len(p.atoms) && (p.atoms[last].joined || p.atoms[last].listed && p.atoms[last+1].start <= p.atoms[last].end+1) {
		last++
	}
	chain := p.atoms[first : last+1]
	// Dashes part the labels of 3-2-501, as does the turn from letter to number in C1215.
	var starts [4]int
	labels := 1
	for i := 1; i < len(chain) && labels < len(starts); i++ {
		dashed := p.dashBefore(chain[i].start) && (chain[i-1].label.isNumber() || chain[i].digits() >= 3 || i+1 < len(chain) && !chain[i].label.isNumber())
		lettered := len(chain) == 2 && !chain[0].label.isNumber() && chain[1].digits() >= 3 && chain[1].counter == bare &&
			p.last.level == AOI && p.last.counter == noCounter && (first == 0 || p.atoms[first-1].counter != floor)
		if !chain[i-1].listed && (dashed || lettered) {
			starts[labels] = i
			labels++
		}
	}
	levels := p.chainLevels(chain, labels)
	for i, level := range levels {
		end := len(chain)
		if i+1 < len(levels) {
			end = starts[i+1]
		}
		p.addLabel(chain[starts[i]:end], level)
	}
	return chain[len(chain)-1].end
}

func (p *parser) addLabel(atoms []atom, level Level) {
	for i := range atoms {
		a := &atoms[i]
		next := part{span: a.span, label: a.label, level: level, counter: a.counter}
		if i+1 < len(atoms) {
			next.counter = fragment
		}
		next.remark = level == NoLevel
		p.add(next)
	}
}

var (
	threeLevels = []Level{Building, Unit, Room}
	twoLevels   = []Level{Building, Room}
	roadAndRoom = []Level{RoadNo, Room}
	oneLevel    = func() (levels [Room + 1]Level) {
		for level := range levels {
			levels[level] = Level(level)
		}
		return levels
	}()
)

// chainLevels gives a level to each label of a chain, or one level to all of it.
func (p *parser) chainLevels(chain []atom, labels int) []Level {
	end := &chain[len(chain)-1]
	level := p.numberLevel(end)
	loose := end.counter == bare || end.counter == room || end.counter == number && level != RoadNo && end.digits() >= 3
	switch {
	case labels == 1 || !loose || p.seen.reaches(Unit):
	case p.seen.has(Building):
		if labels == 2 && chain[0].label.isNumber() && chain[0].digits() < 3 {
			return threeLevels[1:]
		}
	case labels > 2:
		return threeLevels
	case level == RoadNo && end.digits() < 3:
	case level == RoadNo && p.last.level == Road:
		return roadAndRoom
	default:
		return twoLevels
	}
	return oneLevel[level : level+1]
}

// numberLevel tells what a numbered part is from its counter and from what it follows.
func (p *parser) numberLevel(a *atom) Level {
	switch a.counter {
	case building:
		return Building
	case unit:
		return Unit
	case room:
		return Room
	case floor:
		return NoLevel
	case lane:
		if p.last.level == Road || p.last.level == RoadNo {
			return RoadNo
		}
		return Road
	case alley, group, section:
		if p.seen.reaches(AOI) && p.last.level != Road {
			return SubAOI
		}
		return Road
	case phase, zone, block, rowOfHouses:
		return SubAOI
	}
	afterFloor := len(p.parts) > 0 && p.parts[len(p.parts)-1].counter == floor
	switch {
	case p.last.level <= Road && !afterFloor && (a.counter == number || p.last.level > Town):
		return RoadNo
	case afterFloor || p.seen.reaches(Building):
		return Room
	case a.counter == bare && a.digits() >= 3, a.digits() >= 4 && (p.seen.has(RoadNo) || p.last.ending&estateSuffix != 0 && p.text.Chars[p.last.end-1] != '村'):
		return Room
	}
	return Building
}
