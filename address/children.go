package address

// childrenLabelled returns the children with k's name, or with its label and any counter.
func (a *arrays) childrenLabelled(p *place, k key) (from, to placeID) {
	from, to = a.childrenHinted(p, k)
	for from < to && a.places[from].key.label() != k.label() {
		from++
	}
	for to > from && a.places[to-1].key.label() != k.label() {
		to--
	}
	return from, to
}

// childrenHinted is childrenLabelled with a few false matches, and reads no place.
func (a *arrays) childrenHinted(p *place, k key) (from, to placeID) {
	hints, hint := a.hints[p.firstChild:][:p.children], k.hint()
	var low int
	if guess := int(hint) - 1; uint(guess) < uint(len(hints)) && hints[guess] == hint && (guess == 0 || hints[guess-1] < hint) {
		low = guess // buildings and units are mostly numbered from 1
	} else {
		low = firstAtLeast(hints, hint)
	}
	high := low
	for high < len(hints) && hints[high] == hint {
		high++
	}
	return p.firstChild + placeID(low), p.firstChild + placeID(high)
}

// firstAtLeast returns the index of the first hint that is not less, or of the last.
func firstAtLeast(hints []uint16, hint uint16) (low int) {
	for size := len(hints); size > 1; size -= size / 2 {
		// Written without a branch, which the processor would guess wrong half the time.
		low += size / 2 & ((int(hints[low+size/2-1]) - int(hint)) >> 31)
	}
	return low
}
