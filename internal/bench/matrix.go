package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/guiyi/guiyi/internal/doors"
	"github.com/guiyi/guiyi/internal/localpg"
	"github.com/guiyi/guiyi/internal/meter"
)

const (
	smallRows = 100
	// fewestLargeRows leaves the smallest share of the large input, that of the longest addresses, above smallRows.
	fewestLargeRows = 50_000
	wideColumns     = 200
	// wideShare keeps the wide input to a size like that of the others.
	wideShare = 20
)

// matrix times features through doors, each beside its budget.
type matrix struct {
	options
	ctx   context.Context
	guiyi *program
	site  doors.Site
	// postgres is started when a door first needs it.
	postgres  *localpg.Server
	databases int
	indexed   map[string]bool
}

func newMatrix(ctx context.Context, guiyi *program, dir string, o options) *matrix {
	m := &matrix{options: o, ctx: ctx, guiyi: guiyi, indexed: map[string]bool{}}
	m.site = doors.Site{Guiyi: guiyi.path, Dir: dir, Launcher: guiyi.launcher, Plain: []string{os.Args[0], plainChild}}
	m.site.NewDatabase = func() (string, error) {
		m.databases++
		return m.postgres.CreateDatabase(ctx, fmt.Sprint("bench", m.databases))
	}
	return m
}

func (m *matrix) close() error {
	if m.postgres == nil {
		return nil
	}
	return m.postgres.Close()
}

// provide finds or starts an engine, or says why it cannot.
func (m *matrix) provide(engine doors.Engine) (err error) {
	switch {
	case runtime.GOOS != "linux":
		return errors.New("the CPU time of running processes is measured only on Linux")
	case engine == doors.Postgres && m.postgres == nil:
		m.postgres, err = localpg.Start(m.ctx, "autovacuum=off")
	case engine == doors.JVM:
		root, rootErr := os.Getwd()
		javac, javacErr := exec.LookPath("javac")
		m.site.Root, m.site.JDK, m.site.HiveJars = root, filepath.Dir(javac), filepath.Join(root, ".tools", "spark", "pyspark", "jars")
		_, jarsErr := os.Stat(m.site.HiveJars)
		if err = cmp.Or(rootErr, javacErr, jarsErr); err != nil {
			err = fmt.Errorf("%w; `make engines` installs the JDK and Hive's jars", err)
		}
	}
	return err
}

// cell is a feature through a door, at one size.
type cell struct {
	rows int
	meter.Cost
	// copying and linking are the CPU times that make the budget.
	copying, linking time.Duration
}

func (c cell) ratio() float64 { return float64(c.CPU) / float64(c.copying+c.linking) }

// line is a door's cells, or else why it has none.
type line struct {
	feature, door string
	small, large  cell
	skipped       error
}

func (m *matrix) measureDoors() (string, error) {
	var lines []line
	for _, feature := range doors.Features {
		if !m.features.has(string(feature)) {
			continue
		}
		w, err := m.ordinary(feature)
		if err != nil {
			return "", err
		}
		measured, err := m.throughDoors(w, doors.All, m.copyRows)
		if err != nil {
			return "", err
		}
		lines = append(lines, measured...)
	}
	return "Each feature through each door.\n\n" + reportLines(lines) + m.method(), nil
}

func (m *matrix) measureWide() (string, error) {
	w, err := m.wide()
	if err != nil {
		return "", err
	}
	tables := slices.DeleteFunc(slices.Clone(doors.All), func(d doors.Door) bool { return !d.Offers(doors.Identities) })
	lines, err := m.throughDoors(w, tables, m.copyRows/wideShare)
	return fmt.Sprintf("Addresses in a table of %d columns, through each door that takes whole tables, measured as the matrix is.\n\n", wideColumns) + reportLines(lines), err
}

func (m *matrix) throughDoors(w workload, all []doors.Door, copyRows int) (lines []line, _ error) {
	inMemory := map[int]doors.Linked{}
	for _, door := range all {
		if !m.doors.has(door.Name) || !door.Offers(w.job.Feature) {
			continue
		}
		l := line{feature: string(w.job.Feature), door: door.Name, skipped: m.provide(door.Needs)}
		if l.skipped == nil {
			l.small.rows, l.large.rows = smallRows, min(len(w.input.Rows), cmp.Or(door.MaxRows, len(w.input.Rows)))
			if err := m.throughDoor(&l, door, w, min(copyRows, l.large.rows), inMemory); err != nil {
				return nil, fmt.Errorf("%s through %s: %w", l.feature, l.door, err)
			}
		}
		log.Print(l.report())
		lines = append(lines, l)
	}
	return lines, nil
}

// throughDoor fills in the line's cells. inMemory keeps the library's work on each number of rows for other doors.
func (m *matrix) throughDoor(l *line, door doors.Door, w workload, copyRows int, inMemory map[int]doors.Linked) (err error) {
	for _, c := range []*cell{&l.small, &l.large} {
		if _, done := inMemory[c.rows]; !done {
			if inMemory[c.rows], err = m.inMemory(w.job, w.input.Head(c.rows)); err != nil {
				return err
			}
		}
		c.linking = inMemory[c.rows].Opening + inMemory[c.rows].Linking
	}
	if door.Standing { // it opens nothing, and none of its rows is the first that it links
		l.large.linking = inMemory[l.large.rows].Linking
		l.small.linking = l.large.linking * smallRows / time.Duration(l.large.rows)
	}
	session, err := door.Open(m.ctx, &m.site, w.job)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	copyOf := func(c cell) func() (meter.Cost, error) {
		return func() (meter.Cost, error) { return session.Copy(inMemory[c.rows].Results) }
	}
	if err := warmUp(session, w.input.Head(smallRows)); err != nil {
		return err
	}
	var small, sample meter.Cost
	loaded := smallRows
	for _, step := range []struct {
		rows int
		cost *meter.Cost
		work func() (meter.Cost, error)
	}{
		{smallRows, &l.small.Cost, session.Link},
		{smallRows, &small, copyOf(l.small)},
		{copyRows, &sample, copyOf(l.large)},
		{l.large.rows, &l.large.Cost, session.Link},
	} {
		if step.rows != loaded {
			if err := session.Load(w.input.Head(step.rows)); err != nil {
				return err
			}
			loaded = step.rows
		}
		if *step.cost, err = mean(step.work); err != nil {
			return err
		}
	}
	l.small.copying, l.large.copying = small.CPU, extrapolate(small.CPU, sample.CPU, copyRows, l.large.rows)
	return nil
}

// warmUp makes a first run, which fills caches and shows that the door answers every row.
func warmUp(session doors.Session, input doors.Table) error {
	if err := session.Load(input); err != nil {
		return err
	}
	if _, err := session.Link(); err != nil {
		return err
	}
	output, err := session.Output()
	if err == nil && len(output.Rows) != len(input.Rows) {
		err = fmt.Errorf("%d rows went in, and %d came out", len(input.Rows), len(output.Rows))
	}
	return err
}

// extrapolate continues the line through the costs of smallRows and of sampleRows.
func extrapolate(small, sample time.Duration, sampleRows, rows int) time.Duration {
	return small + time.Duration(float64(sample-small)*float64(rows-smallRows)/float64(sampleRows-smallRows))
}

// mean repeats short work, and gives its mean times and its highest peak.
func mean(work func() (meter.Cost, error)) (total meter.Cost, _ error) {
	const mostRuns, enough = 50, 250 * time.Millisecond
	runs := time.Duration(0)
	for ; runs < mostRuns && total.CPU < enough; runs++ {
		cost, err := work()
		if err != nil {
			return cost, err
		}
		total = meter.Cost{Wall: total.Wall + cost.Wall, CPU: total.CPU + cost.CPU, Peak: max(total.Peak, cost.Peak)}
	}
	return meter.Cost{Wall: total.Wall / runs, CPU: total.CPU / runs, Peak: total.Peak}, nil
}
