package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/guiyi/guiyi/internal/division"
)

// succession works out what became of each unit between two editions.
type succession struct {
	old, next *edition
	// before maps a unit of the next edition to the old one that it continues.
	before map[*unit]*unit
}

// key is a name within a region.
type key struct {
	region *unit
	name   string
}

// trace fills in where each old unit's land is now. It must have been run on next.
// Known facts outrank what the editions suggest.
func trace(old, next *edition, known []*unit) error {
	s := succession{old, next, map[*unit]*unit{}}
	for level := division.Province; level <= division.Town; level++ {
		for region := max(level-1, division.Province); region >= division.Province; region-- {
			s.matchNames(level, region, func(u *unit) string { return u.name })
			s.matchNames(level, region, (*unit).stem)
		}
	}
	s.followVillages()
	// Finest first: a county is where its towns went, and a city where its counties went.
	for _, u := range slices.Backward(old.units) {
		if u.heirs == nil {
			u.heirs = s.inferHeirs(u)
		}
	}
	var lost []error
	for _, u := range old.units {
		for _, heir := range u.heirs {
			u.now = union(u.now, heir.now...)
		}
		if u.level == division.Town {
			if u.now == nil {
				u.now = u.parent.now
			}
			continue
		}
		if i := slices.IndexFunc(known, u.isToldBy); i >= 0 {
			u.now = known[i].now
		}
		if u.now == nil && !isZone(u.name) {
			lost = append(lost, fmt.Errorf("former.tsv must say what became of %s %s %s", u.code, u.parent.name, u.name))
		}
	}
	// A dissolved city is all its counties, those known only from facts included.
	for _, u := range old.units {
		if u.level == division.City && u.now != nil && u.now[0].level == division.County {
			for _, county := range u.children {
				u.now = union(u.now, county.now...)
			}
		}
	}
	return errors.Join(lost...)
}

// isToldBy reports whether a line of former.tsv is about this unit.
func (u *unit) isToldBy(fact *unit) bool {
	return fact.name == u.name && u.parent != nil &&
		slices.ContainsFunc(u.parent.now, func(n *unit) bool { return n.within(division.City) == fact.parent })
}

// regionAfter returns the unit of the next edition that continues the region around u, or nil.
func (s *succession) regionAfter(u *unit, level division.Level) *unit {
	region := u.within(level)
	if region.heirs != nil {
		return region.heirs[0]
	}
	return s.next.byCode[region.code]
}

// matchNames pairs the units of a level that are still unpaired and bear the same
// name, alone, in the same region.
func (s *succession) matchNames(level, region division.Level, name func(*unit) string) {
	unclaimed := map[key][]*unit{}
	for _, u := range s.next.units {
		if u.level == level && s.before[u] == nil {
			k := key{u.within(region), name(u)}
			unclaimed[k] = append(unclaimed[k], u)
		}
	}
	for _, u := range s.old.units {
		if u.level != level || u.heirs != nil {
			continue
		}
		found := unclaimed[key{s.regionAfter(u, region), name(u)}]
		if i := slices.IndexFunc(found, func(n *unit) bool { return n.code == u.code }); i >= 0 {
			found = found[i : i+1]
		}
		if len(found) != 1 || s.before[found[0]] != nil {
			continue
		}
		// Town names repeat, so a town that seems to have left its county must show its villages.
		if level == division.Town && region < division.County && !sameLand(u, found[0], region) {
			continue
		}
		u.heirs, s.before[found[0]] = found, u
	}
}

func sameLand(old, next *unit, region division.Level) bool {
	if old.villages == nil || next.villages == nil {
		return region == division.City
	}
	return slices.ContainsFunc(old.villages, func(v string) bool { return slices.Contains(next.villages, v) })
}

// followVillages gives each vanished town the towns of its city that gained its villages.
func (s *succession) followVillages() {
	gained := map[key][]*unit{}
	for _, town := range s.next.units {
		for _, village := range town.villages {
			if old := s.before[town]; old == nil || !slices.Contains(old.villages, village) {
				k := key{town.within(division.City), village}
				gained[k] = union(gained[k], town)
			}
		}
	}
	for _, town := range s.old.units {
		if town.heirs != nil {
			continue
		}
		county := s.regionAfter(town, division.County)
		city := s.regionAfter(town, division.City)
		if county != nil {
			city = county.within(division.City)
		}
		var votes []*unit
		for _, village := range town.villages {
			found := gained[key{city, village}]
			if near := inCounty(found, county); len(near) > 0 {
				found = near
			}
			if len(found) == 1 {
				votes = append(votes, found[0])
			}
		}
		// Village names repeat, so a town crosses a county line only if most of it does.
		if near := inCounty(votes, county); 2*len(near) >= len(votes) {
			votes = near
		}
		// With most villages unaccounted for, the few that match may be namesakes.
		if 2*len(votes) >= len(town.villages) && (len(votes) > 1 || len(inCounty(votes, county)) > 0) {
			town.heirs = mainShares(votes)
		}
	}
}

func inCounty(towns []*unit, county *unit) []*unit {
	return slices.DeleteFunc(slices.Clone(towns), func(town *unit) bool { return town.parent != county })
}

// inferHeirs finds the heirs of a unit whose name has gone.
func (s *succession) inferHeirs(u *unit) []*unit {
	renamed := s.next.byCode[u.code]
	if s.before[renamed] != nil {
		renamed = nil
	}
	var votes []*unit
	for _, child := range u.children {
		for _, heir := range child.heirs {
			votes = append(votes, heir.within(division.County))
		}
	}
	if renamed != nil && (votes == nil || u.level == division.City) {
		return []*unit{renamed}
	}
	if u.level == division.City {
		return union(nil, votes...)
	}
	return mainShares(votes)
}

// mainShares returns the units voted for, less those with one vote among many: a
// boundary adjustment does not make a merger a split.
func mainShares(votes []*unit) []*unit {
	const many = 8
	count := map[*unit]int{}
	for _, u := range votes {
		count[u]++
	}
	return slices.DeleteFunc(union(nil, votes...), func(u *unit) bool { return count[u] == 1 && len(votes) >= many })
}

func union(set []*unit, more ...*unit) []*unit {
	for _, u := range more {
		if !slices.Contains(set, u) {
			set = append(set, u)
		}
	}
	return set
}

var ordinaryTown = regexp.MustCompile(`(街道|镇|乡|苏木)$`)

// formerRows returns a row for each name that no longer stands under its parent.
func formerRows(editions []*edition, zones, known []*unit) []*unit {
	taken := map[key]bool{}
	claim := func(u *unit) bool {
		k := key{u.parent, u.name}
		if u.level == division.Town {
			k.name = u.stem()
		}
		free := !taken[k]
		taken[k] = true
		return free
	}
	for _, u := range slices.Concat(editions[len(editions)-1].units, zones) {
		claim(u)
	}
	var rows []*unit
	for _, e := range slices.Backward(editions[:len(editions)-1]) {
		for _, u := range e.units {
			if u.now == nil || u.parent == nil || u.level == division.Town && !ordinaryTown.MatchString(u.name) {
				continue
			}
			// A county that gave its name to its city, as 铜仁市 did, is left to the city.
			row := &unit{name: u.name, level: u.level, parent: parentNow(u), now: u.now}
			if row.name != row.parent.name && claim(row) {
				rows = append(rows, row)
			}
		}
	}
	for _, row := range known {
		if row.name != row.parent.name && claim(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// parentNow is the current division under which people would write a former one: the heir
// of its old parent or, if that was split, whatever holds its own first successor.
func parentNow(u *unit) *unit {
	if now := u.parent.now; len(now) == 1 && now[0].level < u.level {
		return now[0]
	}
	return u.now[0].within(u.level - 1)
}
