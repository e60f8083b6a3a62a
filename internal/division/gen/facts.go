package main

import (
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/internal/division"
)

// factFiles hold what the sources cannot show. Each opens with a comment on its columns.
//
//go:embed *.tsv
var factFiles embed.FS

// eachFact calls use with the current division that each line's first column names, and its other columns.
func (e *edition) eachFact(file string, columns int, use func(subject *unit, fields []string) error) error {
	text, err := factFiles.ReadFile(file)
	if err != nil {
		return err
	}
	var faults []error
	for i, line := range strings.Split(string(text), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		fields := append(strings.Split(line, "\t"), make([]string, columns)...)
		subject, err := find(e.units, fields[0])
		if err == nil {
			err = use(subject, fields[1:columns])
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s:%d: %w", file, i+1, err))
		}
	}
	return errors.Join(faults...)
}

// find resolves a name, or a path such as 南京市/鼓楼区. Of a municipality it returns the city.
func find(among []*unit, path string) (*unit, error) {
	name, below, nested := strings.Cut(path, "/")
	var found *unit
	for _, u := range among {
		switch {
		case u.name != name:
		case found == nil || u.level < found.level || u.parent == found && u.level == division.City:
			found = u
		case u.level == found.level:
			return nil, fmt.Errorf("%s names several divisions: put its parent and a slash first", name)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("no current division is named %s there", name)
	}
	if nested {
		return find(found.descendants(), below)
	}
	return found, nil
}

// readRows reads lines of parent, name, the divisions that hold the land, and aliases.
func (e *edition) readRows(file string) ([]*unit, error) {
	var rows []*unit
	err := e.eachFact(file, 4, func(parent *unit, fields []string) error {
		row := &unit{name: fields[0], level: division.County, parent: parent, aliases: strings.Fields(fields[2])}
		for name := range strings.FieldsSeq(fields[1]) {
			holder, err := find(append(parent.descendants(), parent), name)
			if err != nil {
				if holder, err = find(parent.within(division.Province).descendants(), name); err != nil {
					return err
				}
			}
			row.now = append(row.now, holder)
		}
		if parent.level == division.Province && row.now[0].level == division.City {
			row.level = division.City
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func (e *edition) readFormer() ([]*unit, error) { return e.readRows("former.tsv") }

// readZones refuses a zone that the source already lists, so that no name means two rows.
func (e *edition) readZones() ([]*unit, error) {
	zones, err := e.readRows("zones.tsv")
	for _, zone := range zones {
		names := append(zoneAliases(zone), zone.name)
		if i := slices.IndexFunc(zone.parent.descendants(), func(u *unit) bool {
			return slices.Contains(names, u.name) && strings.Contains(u.name, zone.parent.stem())
		}); i >= 0 {
			err = errors.Join(err, fmt.Errorf("zones.tsv: %s is already listed, as %s", zone.name, zone.parent.descendants()[i].name))
		}
	}
	return zones, err
}
