package main

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/guiyi/guiyi/internal/doors"
	"github.com/guiyi/guiyi/internal/synth"
)

// workload is a job and its rows.
type workload struct {
	job   doors.Job
	input doors.Table
}

// mostDistinct is how many texts a matrix's input has before it repeats them.
const mostDistinct = 500_000

// ordinary returns a feature's usual mix of clean and dirty rows.
func (m *matrix) ordinary(feature doors.Feature) (w workload, err error) {
	w.job.Feature = feature
	distinct := min(m.matrixRows, mostDistinct)
	switch feature {
	case doors.Addresses:
		estates := synth.Estates(m.matrixSeed, m.rows)
		w.input = numbered("address", addressesOf(estates.Queries(distinct)), m.matrixRows)
		w.job.Source, err = m.index("estates", "--library", estates)
	case doors.Parsing:
		w.input = numbered("address", synth.FreeText(m.matrixSeed, distinct), m.matrixRows)
	case doors.Organisations:
		companies := synth.Companies(m.matrixSeed, m.registryRows)
		full, short := namesOf(companies.FullNames(distinct)), namesOf(companies.ShortNames(distinct))
		for i := 0; i < len(full); i += 2 {
			full[i] = short[i]
		}
		w.input = numbered("name", full, m.matrixRows)
		w.job.Source, err = m.index("companies", "--registry", companies)
	case doors.Identities, doors.LookUps:
		w.input = deviceTable(synth.Devices(m.matrixSeed, m.matrixRows, true))
		if feature == doors.LookUps {
			w.job.Source, err = m.store(w.input)
		}
	}
	return w, err
}

func (m *matrix) wide() (w workload, err error) {
	estates, n := synth.Estates(m.matrixSeed, m.rows), m.matrixRows/wideShare
	w.input = numbered("address", addressesOf(estates.Queries(n)), n)
	for column := len(w.input.Columns); column < wideColumns; column++ {
		w.input.Columns = append(w.input.Columns, fmt.Sprint("column", column))
	}
	for i, row := range w.input.Rows {
		for row = slices.Grow(row, wideColumns); len(row) < wideColumns; {
			row = append(row, synth.Filler(i, len(row)))
		}
		w.input.Rows[i] = row
	}
	w.job.Feature = doors.Addresses
	w.job.Source, err = m.index("estates", "--library", estates)
	return w, err
}

// standard is a library or a registry.
type standard interface {
	Columns() []string
	Rows() iter.Seq[[]string]
}

// index returns the path of a snapshot, which it makes once for each name.
func (m *matrix) index(name, flag string, s standard) (string, error) {
	table, snapshot := filepath.Join(m.site.Dir, name+".tsv"), filepath.Join(m.site.Dir, name+".guiyi")
	if m.indexed[name] {
		return snapshot, nil
	}
	m.indexed[name] = true
	if _, err := invented(s.Columns(), s.Rows()).save(table); err != nil {
		return "", err
	}
	return snapshot, errors.Join(m.guiyi.run(new(cost), "index", flag, table, "-o", snapshot), os.Remove(table))
}

// store returns the path of a folder store of the rows.
func (m *matrix) store(input doors.Table) (string, error) {
	job := doors.Job{Feature: doors.Identities, Source: filepath.Join(m.site.Dir, "look-ups.store")}
	if err := os.RemoveAll(job.Source); err != nil {
		return "", err
	}
	return job.Source, m.inTSV(job, func(session doors.Session) error {
		if err := session.Load(input); err != nil {
			return err
		}
		_, err := session.Link()
		return err
	})
}

// inTSV opens the door of TSV files for some work.
func (m *matrix) inTSV(job doors.Job, work func(doors.Session) error) error {
	door := doors.All[slices.IndexFunc(doors.All, func(d doors.Door) bool { return d.Name == "tsv" })]
	session, err := door.Open(m.ctx, &m.site, job)
	if err != nil {
		return err
	}
	return errors.Join(work(session), session.Close())
}

// numbered makes n rows of an id and a text, starting the texts over as often as that takes.
func numbered(column string, texts []string, n int) doors.Table {
	t := doors.Table{Columns: []string{"id", column}, Rows: make([][]string, n)}
	for i := range t.Rows {
		t.Rows[i] = []string{strconv.Itoa(i + 1), texts[i%len(texts)]}
	}
	return t
}

func deviceTable(rows iter.Seq[[]string]) doors.Table {
	return doors.Table{Columns: synth.DeviceColumns, Rows: slices.Collect(rows)}
}

func addressesOf(queries []synth.Query) (texts []string) {
	for _, q := range queries {
		texts = append(texts, q.Address)
	}
	return texts
}

func namesOf(names []synth.Name) (texts []string) {
	for _, name := range names {
		texts = append(texts, name.Text)
	}
	return texts
}
