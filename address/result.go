package address

import (
	"slices"
	"strings"
)

// Status says how far an address was linked.
type Status uint8

// The statuses.
const (
	Linked    Status = iota // down to the finest level that the text states
	Partial                 // the library ends above what the text states
	Ambiguous               // several places fit; the result is what they share
	Unlinked                // no more than its divisions are known
	Invalid                 // empty, or longer than MaxLength
)

var statusNames = [...]string{"linked", "partial", "ambiguous", "unlinked", "invalid"}

// String returns the status as it is written in output, such as "partial".
func (s Status) String() string { return statusNames[s] }

// MaxLength is the most characters that an address may have.
const MaxLength = 1000

// Result is what a Matcher found for one address.
type Result struct {
	// ID and Address are those of the deepest library row that the address
	// is, or lies inside. They are empty if there is none.
	ID, Address string
	// Extra holds that row's other columns, in the order of
	// Index.ExtraColumns. It is empty if there is no row.
	Extra []string
	// Fields are the library's values down to LinkLevel. Without a library
	// they are the completed divisions, then what the text says.
	Fields Fields
	// Rest is the normalised text below LinkLevel.
	Rest string
	// DivisionCode is the code of the deepest current division.
	DivisionCode string
	// PlaceID names the linked place, whether or not it has a row. It depends
	// only on the place's path, so it survives new library versions.
	PlaceID string
	// AddressLevel is the finest level stated, and LinkLevel the finest linked.
	AddressLevel, LinkLevel Level
	Status                  Status
	// Score estimates the chance, from 0 to 1, that the link is right.
	Score float64
}

// Clone returns a copy that shares no memory with the Matcher, the text or the snapshot, and so can be kept.
func (r *Result) Clone() Result {
	c := *r
	c.Extra = slices.Clone(r.Extra)
	for _, list := range [][]string{c.Extra, c.Fields[:]} {
		for i, s := range list {
			list[i] = strings.Clone(s)
		}
	}
	for _, s := range []*string{&c.ID, &c.Address, &c.Rest, &c.DivisionCode, &c.PlaceID} {
		*s = strings.Clone(*s)
	}
	return c
}
