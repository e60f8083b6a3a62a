package org

import "slices"

// branchOf returns a branch's name less its last word, such as 分行.
func branchOf(chars []char) (rest []char, isBranch bool) {
	kind, length := ending(&known().branches, chars)
	return chars[:len(chars)-length], kind == branchWord && len(chars)-length >= 2
}

// branch returns the companies that chars may be a branch of. The head office's
// name ends at a legal form, or before a place, or with a word such as 银行.
func (m *matcher) branch(chars []char) []candidate {
	v := known()
	rest, isBranch := branchOf(chars)
	if len(rest) == len(chars) {
		return nil
	}
	for end := len(rest); end > 3; end-- {
		// 分公司 ends in a form too, in a branch of a branch.
		if _, isNested := branchOf(rest[:end]); rest[end-1] == '司' && !isNested {
			if form, _ := ending(&v.forms, rest[:end]); form != 0 {
				return m.headOffice(rest[:end])
			}
		}
	}
	if !isBranch {
		return nil
	}
	isBank := chars[len(chars)-1] == '行'
	var best [mostCandidates]candidate
	count := 0
	for end := 2; end <= len(rest); end++ {
		isPlace := v.placeAt(rest[end:]).length > 0
		kind := v.words.Lookup(rest[end-2 : end])
		if !isPlace && end < len(rest) && kind&tradeWord == 0 && rest[end-1] != '行' {
			continue
		}
		found := m.headOffice(rest[:end])
		if isBank {
			found = m.onlyBanks(found)
		}
		if len(found) > 0 && (count == 0 || found[0].score > best[0].score) {
			count = copy(best[:], found)
		}
		if isPlace && count > 0 && best[0].score > 0.5 {
			break
		}
	}
	return append(m.found[:0], best[:count]...)
}

// onlyBanks gives the banks the chances that the others had, and more: that the
// name fits a bank at all is no accident.
func (m *matcher) onlyBanks(found []candidate) []candidate {
	const evidence = 20
	absent := 1.0
	for _, c := range found {
		absent -= c.score
	}
	var buffer [maxName + 1]char
	found = slices.DeleteFunc(found, func(c candidate) bool { return !slices.Contains(appendName(buffer[:0], m.Name(int(c.row))), '行') })
	total := max(absent, 0) / evidence
	for _, c := range found {
		total += c.score
	}
	for i := range found {
		found[i].score /= total
	}
	return found
}

// headOffice links a name that is no branch.
func (m *matcher) headOffice(chars []char) []candidate {
	rows := m.known(chars)
	if len(rows) == 0 {
		rows = m.otherForm(chars)
	}
	if len(rows) > 0 {
		return m.evenly(rows)
	}
	if isGeneric(chars) {
		return nil
	}
	if found := m.shortName(chars); len(found) > 0 {
		return found
	}
	return m.typo(chars)
}
