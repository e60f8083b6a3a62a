package address

import (
	"cmp"
	"slices"
)

// tree gathers places in any order, and lays them out in one that depends only on their keys.
type tree struct {
	drafts []draft
	wide   map[childKey]placeID // the children of places that have too many to walk
	texts  []string             // by draft.text
	textOf map[string]textID
}

// draft is a place whose children form a linked list from firstChild.
type draft struct {
	place
	sibling placeID
}

type childKey struct {
	parent placeID
	key    key
}

const mostWalkedChildren = 24

func newTree(places int) *tree {
	return &tree{drafts: make([]draft, 1, places+1), wide: map[childKey]placeID{}, texts: []string{""}, textOf: map[string]textID{"": 0}}
}

// edge is a step whose text is numbered, so that a tail can be hung from many heads cheaply.
type edge struct {
	key    key
	text   textID
	traits traits
}

func (t *tree) edgeOf(s step) edge {
	text, ok := t.textOf[s.text]
	if !ok {
		text = textID(len(t.texts))
		t.texts, t.textOf[s.text] = append(t.texts, s.text), text
	}
	e := edge{key: s.key, text: text, traits: traits(s.level)}
	if s.minor {
		e.traits |= minor
	}
	if s.inColumn {
		e.traits |= inColumn
	}
	return e
}

// child returns the place that an edge leads to, adding it if it is new.
func (t *tree) child(parent placeID, e edge) placeID {
	if id := t.find(parent, e.key); id != rootPlace {
		t.drafts[id].traits |= e.traits & inColumn
		// Rows may spell one place differently; choose without regard to their order.
		if d := &t.drafts[id]; d.text != e.text || d.traits&(levelMask|minor) != e.traits&(levelMask|minor) {
			if cmp.Or(cmp.Compare(e.traits&(levelMask|minor), d.traits&(levelMask|minor)), cmp.Compare(t.texts[e.text], t.texts[d.text])) < 0 {
				d.text, d.traits = e.text, d.traits&^(levelMask|minor)|e.traits
			}
		}
		return id
	}
	id, above := placeID(len(t.drafts)), &t.drafts[parent]
	if e.traits>>divisionShift == 0 {
		e.traits |= traits(above.division()) << divisionShift
	}
	added := draft{place{key: e.key, parent: parent, text: e.text, traits: e.traits}, above.firstChild}
	above.firstChild = id
	above.children++
	children := above.children
	t.drafts = append(roomFor(t.drafts, 1), added)
	if children == mostWalkedChildren+1 {
		for sibling := id; sibling != rootPlace; sibling = t.drafts[sibling].sibling {
			t.wide[childKey{parent, t.drafts[sibling].key}] = sibling
		}
	} else if children > mostWalkedChildren {
		t.wide[childKey{parent, e.key}] = id
	}
	return id
}

func (t *tree) find(parent placeID, k key) placeID {
	id := t.drafts[parent].firstChild
	if t.drafts[parent].children > mostWalkedChildren && t.drafts[id].key != k {
		return t.wide[childKey{parent, k}]
	}
	for id != rootPlace && t.drafts[id].key != k {
		id = t.drafts[id].sibling
	}
	return id
}

// layOut returns the places in their final order, and each draft's new ID.
// store gives a text its final ID.
func (t *tree) layOut(store func(string) textID) (places []place, moved []placeID) {
	places, moved = make([]place, 1, len(t.drafts)), make([]placeID, len(t.drafts))
	places[rootPlace].traits = isDivision
	stored := make([]textID, len(t.texts))
	var order []placeID // a stack of sibling lists
	var layChildren func(parent placeID)
	layChildren = func(parent placeID) {
		start := len(order)
		for id := t.drafts[parent].firstChild; id != rootPlace; id = t.drafts[id].sibling {
			order = append(order, id)
		}
		end := len(order)
		slices.Reverse(order[start:]) // they often came in order
		slices.SortFunc(order[start:], func(a, b placeID) int { return cmp.Compare(t.drafts[a].key, t.drafts[b].key) })
		above := &places[moved[parent]]
		above.firstChild, above.children = placeID(len(places)), uint32(end-start)
		for _, id := range order[start:] {
			p := t.drafts[id].place
			if p.text != 0 && stored[p.text] == 0 {
				stored[p.text] = store(t.texts[p.text])
			}
			p.parent, p.firstChild, p.text = moved[parent], rootPlace, stored[p.text]
			if mayBeLeftOut(above, &p) {
				above.traits |= hasOptional
			}
			moved[id], places = placeID(len(places)), append(places, p)
		}
		for i := start; i < end; i++ {
			if t.drafts[order[i]].children > 0 {
				layChildren(order[i])
			}
		}
		order = order[:start]
	}
	layChildren(rootPlace)
	return places, moved
}

// mayBeLeftOut reports whether an address can go from parent to what lies in child without naming child.
func mayBeLeftOut(parent, child *place) bool {
	switch child.key.counter() {
	case noCounter:
		return child.is(minor) || parent.level() >= RoadNo
	case zone, block:
		return child.is(inColumn) || child.row != noRow
	case phase, section:
		// Unless the library lists them all, that one zone has a 12号 does not mean that the others lack one.
		return parent.children == 1 || child.is(inColumn) || child.row != noRow
	case unit, floor:
		return true
	}
	return child.level() == AOI
}
