package main

import (
	"fmt"
	"iter"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/guiyi/guiyi/internal/doors"
	"github.com/guiyi/guiyi/internal/meter"
	"github.com/guiyi/guiyi/internal/synth"
)

// kindOfRow is an input in which every row is clean, or ugly in one way.
type kindOfRow struct {
	feature doors.Feature
	name    string
	make    func() (workload, error)
}

// kindsOfRow has each feature's clean rows first.
func (m *matrix) kindsOfRow() []kindOfRow {
	// Slow kinds get fewer rows.
	usual, fewer, fewest := m.matrixRows/10, m.matrixRows/100, m.matrixRows/200
	estates := sync.OnceValue(func() *synth.EstateLibrary { return synth.Estates(m.matrixSeed, m.rows) })
	namesakes := sync.OnceValue(func() *synth.EstateLibrary { return synth.Namesakes(m.matrixSeed, 5000) })
	huge := func() *synth.EstateLibrary { return synth.Estates(m.matrixSeed, m.hugeRows) }
	companies := sync.OnceValue(func() *synth.Registry { return synth.Companies(m.matrixSeed, m.registryRows) })

	addresses := func(name, snapshot string, library func() *synth.EstateLibrary, n int, kinds ...synth.Kind) kindOfRow {
		return kindOfRow{doors.Addresses, name, func() (workload, error) {
			l := library()
			path, err := m.index(snapshot, "--library", l)
			return workload{doors.Job{Feature: doors.Addresses, Source: path}, numbered("address", addressesOf(l.QueriesOf(n, kinds...)), n)}, err
		}}
	}
	parsed := func(name string, n int, kinds ...synth.Kind) kindOfRow {
		return kindOfRow{doors.Parsing, name, func() (workload, error) {
			return workload{doors.Job{Feature: doors.Parsing}, numbered("address", addressesOf(estates().QueriesOf(n, kinds...)), n)}, nil
		}}
	}
	names := func(name string, draw func(*synth.Registry, int) []synth.Name) kindOfRow {
		return kindOfRow{doors.Organisations, name, func() (workload, error) {
			path, err := m.index("companies", "--registry", companies())
			return workload{doors.Job{Feature: doors.Organisations, Source: path}, numbered("name", namesOf(draw(companies(), usual)), usual)}, err
		}}
	}
	merged := func(name string, rows iter.Seq[[]string]) kindOfRow {
		return kindOfRow{doors.Identities, name, func() (workload, error) {
			return workload{doors.Job{Feature: doors.Identities}, deviceTable(rows)}, nil
		}}
	}
	return []kindOfRow{
		addresses("clean", "estates", estates, usual, synth.Clean),
		addresses("nothing links: an absent estate", "estates", estates, usual, synth.EstateAbsent),
		addresses("nothing links: other cities", "estates", estates, usual, synth.Elsewhere),
		addresses("nothing links: gibberish", "estates", estates, usual, synth.Gibberish),
		addresses("a typo in every row", "estates", estates, usual, synth.Homophone, synth.CharactersSwapped, synth.CharacterDropped),
		addresses("long notes after the address", "estates", estates, fewest, synth.LongNotes),
		addresses("many addresses in one cell", "estates", estates, fewest, synth.ManyAddresses),
		addresses("one name in 5,000 places: full address", "namesakes", namesakes, fewer, synth.Clean),
		addresses("one name in 5,000 places: with the city", "namesakes", namesakes, fewer, synth.NameInCity),
		addresses("one name in 5,000 places: alone", "namesakes", namesakes, fewest, synth.NameAlone),
		addresses(numbers.Sprintf("clean, with %d library rows", m.hugeRows), "huge", huge, usual, synth.Clean),
		addresses(numbers.Sprintf("typos, with %d library rows", m.hugeRows), "huge", huge, usual, synth.Homophone, synth.CharactersSwapped, synth.CharacterDropped),
		parsed("clean", usual, synth.Clean),
		parsed("gibberish", usual, synth.Gibberish),
		parsed("many addresses in one cell", fewest, synth.ManyAddresses),
		names("clean", (*synth.Registry).FullNames),
		names("nothing links", (*synth.Registry).AbsentNames),
		names("a typo in every row", (*synth.Registry).MisspeltNames),
		names("only common words", (*synth.Registry).CommonWords),
		merged("clean", synth.Devices(m.matrixSeed, m.matrixRows/2, false)),
		merged("one identity: a shared phone", synth.OnePerson(m.matrixRows/2, false)),
		merged("one identity: a chain of IDs", synth.OnePerson(m.matrixRows/2, true)),
	}
}

func (m *matrix) measureUgly() (string, error) {
	lines := []string{
		fmt.Sprintf("Ugly rows, TSV file to TSV file. A row's cost is the CPU time of the whole process, less that of one with %d rows. The target is %d times a clean row.\n", smallRows, uglyTarget),
		"| Feature | Every row is | Rows | Characters in a row | Time | Peak memory | CPU for a row | Over clean |",
		"|---|---|--:|--:|--:|--:|--:|--:|",
	}
	clean := map[doors.Feature]float64{}
	for i, kind := range m.kindsOfRow() {
		if !m.features.has(string(kind.feature)) {
			continue
		}
		w, err := kind.make()
		if err == nil && m.keep != "" {
			_, err = invented(w.input.Columns, slices.Values(w.input.Rows)).save(filepath.Join(m.site.Dir, fmt.Sprintf("ugly%d.tsv", i+1)))
		}
		if err != nil {
			return "", err
		}
		small, large, err := m.smallAndLarge(w)
		if err != nil {
			return "", fmt.Errorf("%s, %s: %w", kind.feature, kind.name, err)
		}
		rows := len(w.input.Rows)
		micros := float64(large.CPU-small.CPU) / float64(time.Microsecond) / float64(rows-smallRows)
		if _, known := clean[kind.feature]; !known {
			clean[kind.feature] = micros
		}
		lines = append(lines, numbers.Sprintf("| %s | %s | %d | %d | %s | %.0f MB | %.2f µs | %s |",
			kind.feature, kind.name, rows, characters(w.input)/rows, duration(large.Wall), float64(large.Peak)/1e6, micros, ratio(micros/clean[kind.feature], uglyTarget)))
		log.Print(lines[len(lines)-1])
	}
	return strings.Join(lines, "\n") + "\n", nil
}

func (m *matrix) smallAndLarge(w workload) (small, large meter.Cost, err error) {
	err = m.inTSV(w.job, func(session doors.Session) (err error) {
		if err := warmUp(session, w.input.Head(smallRows)); err != nil {
			return err
		}
		if small, err = mean(session.Link); err != nil {
			return err
		}
		if err := session.Load(w.input); err != nil {
			return err
		}
		large, err = mean(session.Link)
		return err
	})
	return small, large, err
}

// characters leaves out the column that names the row.
func characters(t doors.Table) (n int) {
	for _, row := range t.Rows {
		for _, cell := range row[1:] {
			n += utf8.RuneCountInString(cell)
		}
	}
	return n
}
