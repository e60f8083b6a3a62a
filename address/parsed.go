package address

import "github.com/guiyi/guiyi/segment"

// fillParsed is for an index with no library: it adds what the text says to its divisions.
func (m *Matcher) fillParsed() {
	m.fillUnlinked()
	fields := &m.result.Fields
	for i := 0; i < len(m.parts); {
		first, start := m.parts[i], i
		last := first
		// One field takes a whole label, and the numbers that go on from it: 97弄12支弄, 二期A区.
		for i++; i < len(m.parts) && m.parts[i].level == first.level && !m.parts[i].remark && (last.counter == fragment ||
			m.parts[i].counter != noCounter && m.parts[i].start == last.end && (first.level == SubAOI || first.counter == lane && m.parts[i].counter == lane)); i++ {
			last = m.parts[i]
		}
		where := span{first.start, last.end}
		if first.remark || first.nearby || m.isInsideName(where, last) {
			continue
		}
		level := m.fieldOf(start, i)
		if level == Road && first.counter == noCounter {
			where.start = m.roadStart(where)
		}
		if level != NoLevel && fields[level] == "" {
			fields[level] = m.plain(where)
		}
	}
}

// isInsideName reports whether a label with no counter belongs to the name around it: 速8酒店, 4S店, KP服饰.
func (m *Matcher) isInsideName(where span, last part) bool {
	if last.counter != bare || last.level == RoadNo && last.label.isNumber() || m.gapBefore(where.end) || m.spots[where.end].role > suffixRole {
		return false
	}
	return !last.label.isNumber() || last.level != Room || m.spots[where.end].role == suffixRole
}

// fieldOf returns the field for parts[start:end], which may differ from their
// level on a path: a village's house number is a road number, wherever it stands.
func (m *Matcher) fieldOf(start, end int) Level {
	fields, last := &m.result.Fields, m.parts[end-1]
	digits := last.label.isNumber() && last.label > highestFloor
	switch {
	case last.level == Road && (fields[Building] != "" || fields[AOI] != "" && m.isNumberedAisle(start)):
		return NoLevel // an aisle in a market
	case last.level == RoadNo && fields[Road] == "" && fields[AOI] != "" && last.counter == bare:
		return Room
	case last.level == Room && last.counter == number && end < len(m.parts) && m.parts[end].level == Room && m.parts[end].start == last.end:
		return Unit // 9幢39号501室
	case last.level != Building || last.counter != number || start == 0:
		return last.level
	}
	name := start - 1
	for name > 0 && m.parts[name].counter != noCounter {
		name--
	}
	switch ending := m.parts[name].ending; {
	case m.parts[start-1].level == RoadNo:
		return Building
	case ending&businessSuffix != 0 && digits:
		return Room
	case fields[RoadNo] == "" && (ending&estateSuffix == 0 || m.text.Chars[m.parts[name].end-1] == '村' || m.text.Chars[m.parts[name].end-1] == '里'):
		return RoadNo
	case ending&estateSuffix == 0:
		return NoLevel
	}
	return Building
}

// isNumberedAisle reports whether a road is like 6街 in 商贸城4区6街.
func (m *Matcher) isNumberedAisle(part int) bool {
	before := &m.parts[max(part-1, 0)]
	return before.counter != noCounter && before.level != RoadNo && segment.IsDigit(m.text.Chars[m.parts[part].start])
}

// roadStart leaves off a locality that runs into a road's name, as in 下沙月雅路,
// where a division's name or a suffix shows that it is one.
func (m *Matcher) roadStart(road span) int32 {
	stemEnd := road.end - 1
	for stemEnd > road.start && (m.spots[stemEnd-1].class&roadSuffix != 0 || m.spots[stemEnd-1].class&directionWord != 0 && m.spots[stemEnd].class&directionWord == 0) {
		stemEnd--
	}
	start := road.start
	for at := road.start; at < stemEnd-2; at++ {
		if s := &m.spots[at]; s.role == suffixRole && s.class&(divisionSuffix|nameSuffix) != 0 && at > road.start && at+int32(s.length) <= stemEnd-2 {
			start = at + int32(s.length)
		}
	}
	for _, match := range m.matchesAt(road.start) {
		if len(m.meaningsOf(wordID(match.Value))) > 0 && match.End-match.Start > 1 {
			if match.End > stemEnd-2 {
				return road.start // 乌鲁木齐中路
			}
			start = max(start, match.End)
		}
	}
	return start
}
