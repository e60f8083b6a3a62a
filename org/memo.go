package org

import "slices"

// memo keeps the candidates of the names that were costly to match. A name
// that fits thousands of companies is short and common, so it comes again.
type memo map[uint64][]candidate

const (
	// costly is how many rows make a name worth keeping.
	costly   = 64
	memoSize = 1 << 14
)

// remembering returns find with a memo of its own. Callers must not change the candidates.
func (m *matcher) remembering(find func([]char) []candidate) func([]char) []candidate {
	kept := memo{}
	return func(chars []char) []candidate {
		if len(kept) > 0 {
			if found, isKept := kept[nameKey.of(chars...)]; isKept {
				return found
			}
		}
		m.rowsSeen = 0
		found := find(chars)
		if m.rowsSeen > costly {
			if len(kept) == memoSize {
				clear(kept)
			}
			kept[nameKey.of(chars...)] = slices.Clone(found)
		}
		return found
	}
}
