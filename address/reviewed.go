package address

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// ReviewedAlias says what one missed place means. Unlike an [Alias], it applies
// only to addresses that fail at exactly that place: it never changes one that
// links, nor one that has the same name in another region.
type ReviewedAlias struct {
	// Place is as [MissedPlace] gives it.
	Place string
	// Address is the library's place, which must still have this PlaceID.
	Address, PlaceID string
}

// WithReviewed returns an Index of the same memory that has these aliases in place of its own.
func (x *Index) WithReviewed(aliases []ReviewedAlias) *Index {
	with := *x
	with.stored.reviewed, with.reviewed = aliases, make(map[string]ReviewedAlias, len(aliases))
	for _, alias := range aliases {
		with.reviewed[alias.Place] = alias
	}
	return &with
}

// Snapshot returns a snapshot of the Index, with its reviewed aliases.
func (x *Index) Snapshot() []byte {
	with := *x
	with.settings = x.stored.encode()
	return with.encode()
}

// reviewState links the addresses that reviewed aliases rewrite.
type reviewState struct {
	options Options
	plain   *Matcher           // has no reviewed aliases; made on first use
	targets map[string]placeID // by ReviewedAlias.Place; rootPlace if it has vanished
	applied string             // the Address that gave the last result, if any did
}

func (m *Matcher) applyReviewed(missed verdict) {
	r := &m.review
	if r.applied = ""; m.result.Status == Linked || m.result.Status == Invalid {
		return
	}
	place, below := MissedPlace(&m.result.Fields, m.result.Rest)
	alias, ok := m.reviewed[place]
	if !ok {
		return
	}
	if r.plain == nil {
		r.plain, _ = m.WithReviewed(nil).NewMatcher(r.options) // m was made with the same options
		r.targets = map[string]placeID{}
	}
	target, ok := r.targets[place]
	if !ok {
		target = r.plain.target(alias)
		r.targets[place] = target
	}
	if r.plain.linkUnder(alias, target, m.reached(missed), below) == nil {
		extra := m.result.Extra[:0]
		m.result, m.row, r.applied = r.plain.result, r.plain.row, alias.Address
		extra = append(extra, r.plain.result.Extra...) // the two results must not share it
		m.result.Extra = extra
	}
}

// reached returns the place of the last result, which for an unlinked one may be above its verdict's.
func (m *Matcher) reached(v verdict) placeID {
	if m.result.Status == Unlinked && m.places[v.place].level() > m.result.LinkLevel {
		return rootPlace
	}
	return v.place
}

func (m *Matcher) target(alias ReviewedAlias) placeID {
	if v := m.link(alias.Address); m.result.Status == Linked && m.result.PlaceID == alias.PlaceID && m.result.LinkLevel > Town {
		return v.place
	}
	return rootPlace
}

// These say why a ReviewedAlias does not link an address.
var (
	ErrVanished   = errors.New("the library has no such place")
	ErrOtherPlace = errors.New("the address is not read as this place with this library and region")
	ErrNoFiner    = errors.New("the address is already known to lie there")
	ErrOutside    = errors.New("the rest of the address does not fit there")
)

// linkUnder links what an address says below its missed place, as if it followed the alias's target.
func (m *Matcher) linkUnder(alias ReviewedAlias, target, reached placeID, below string) error {
	if target == rootPlace {
		return ErrVanished
	}
	if m.commonPlace(target, reached) == target {
		return ErrNoFiner // dropping 9栋 would give its rooms to another building
	}
	v := m.link(alias.Address + " " + below)
	if m.result.Status > Ambiguous || m.commonPlace(target, v.place) != target {
		return ErrOutside
	}
	return nil
}

// Has reports whether the library still has an alias's place.
func (m *Matcher) Has(alias ReviewedAlias) bool { return m.target(alias) != rootPlace }

// Try returns what an address would link to with an alias, or why the alias would
// not link it. The Matcher's Index should have no reviewed aliases.
func (m *Matcher) Try(alias ReviewedAlias, text string) (Result, error) {
	target := m.target(alias)
	reached := m.reached(m.link(text))
	place, below := MissedPlace(&m.result.Fields, m.result.Rest)
	if m.result.Status == Linked || place != alias.Place {
		return Result{}, ErrOtherPlace
	}
	err := m.linkUnder(alias, target, reached, below)
	return m.result.Clone(), err
}

// Search returns the addresses of the places that have text as their ID, or a name
// like it, the best first. Among equals, those that start most like near come first.
func (m *Matcher) Search(text, near string, limit int) (addresses []string) {
	type hit struct {
		place    placeID
		likeness int
		address  string
	}
	const exact, weighed = 1000, 500
	var core []rune
	described := (&reading{Index: m.Index}).describe(text)
	for i, c := range described.chars {
		if described.weights[i] > suffixWeight && !slices.Contains(core, rune(c)) {
			core = append(core, rune(c))
		}
	}
	couldBeID := !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
	var hits []hit
	for id := range m.places {
		p := &m.places[id]
		if couldBeID && p.row != noRow && strings.EqualFold(m.rowAt(p.row).id, text) {
			hits = append(hits, hit{place: placeID(id), likeness: 2 * exact})
		} else if p.key.isName() && !p.is(isDivision) {
			name, shared := m.textAt(p.text), 0
			for _, r := range core {
				if strings.ContainsRune(name, r) {
					shared++
				}
			}
			if strings.Contains(name, text) {
				hits = append(hits, hit{place: placeID(id), likeness: exact})
			} else if shared > 0 && 2*shared >= len(core) {
				hits = append(hits, hit{place: placeID(id), likeness: exact * shared / (len(core) + 1)})
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.likeness, a.likeness) })
	hits = hits[:min(len(hits), weighed)]
	for i := range hits {
		m.link("")
		_, hits[i].address = m.describePlace(hits[i].place)
	}
	nearness := func(h hit) (n int) {
		for n < min(len(near), len(h.address)) && near[n] == h.address[n] {
			n++
		}
		return n
	}
	slices.SortStableFunc(hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(nearness(b), nearness(a)))
	})
	for _, h := range hits[:min(len(hits), limit)] {
		addresses = append(addresses, h.address)
	}
	return addresses
}
