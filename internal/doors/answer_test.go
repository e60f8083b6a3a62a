//go:build linux

package doors

import (
	"cmp"
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/internal/meter"
	"github.com/guiyi/guiyi/internal/synth"
	"github.com/guiyi/guiyi/internal/testengine"
)

const twinArgument = "twin"

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != twinArgument {
		// Under -race, each twin would sleep for a second as it ends.
		_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
		m.Run()
	} else if err := Plain(context.Background(), os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

// TestOneAnswer holds every door of the built binary to the Go library's results, cell for cell.
func TestOneAnswer(t *testing.T) {
	type variant struct {
		job           Job
		flat, oneLine bool
	}
	trials, inputs, results := prepare(t), map[variant]Table{}, map[variant]Table{}
	for _, door := range All {
		var offered []variant
		for _, trial := range trials {
			v := variant{trial.job, door.flat, door.oneLine}
			if _, known := inputs[v]; !known {
				inputs[v], results[v] = trial.reference(t, door)
			}
			if door.Offers(v.job.Feature) {
				offered = append(offered, v)
			}
		}
		t.Run(door.Name, func(t *testing.T) {
			t.Parallel()
			site := siteFor(t, door)
			for _, v := range offered {
				t.Run(string(v.job.Feature), func(t *testing.T) { check(t, door, site, v.job, inputs[v], results[v]) })
			}
		})
	}
}

// trial is a job and its rows.
type trial struct {
	job   Job
	input Table
	// filled is a result column that a good part of the rows must have, or agreeing would be easy.
	filled string
}

func prepare(t *testing.T) []trial {
	dir := t.TempDir()
	estates, companies := synth.Estates(9, 5000), synth.Companies(9, 2000)
	library := index(t, "--library", estates.Columns(), slices.Collect(estates.Rows()))
	registry := index(t, "--registry", companies.Columns(), slices.Collect(companies.Rows()))

	var addresses, names []string
	for _, q := range slices.Concat(estates.QueriesOf(1, synth.Clean), estates.Queries(1100), estates.QueriesOf(40, synth.Elsewhere, synth.Gibberish, synth.LongNotes)) {
		addresses = append(addresses, q.Address)
	}
	for _, name := range slices.Concat(companies.FullNames(100), companies.ShortNames(200), companies.MisspeltNames(50), companies.CommonWords(50)) {
		names = append(names, name.Text)
	}

	devices := Table{synth.DeviceColumns, slices.Collect(synth.Devices(9, 1200, true))}
	// The store has never seen the last rows, though it knows many of their people.
	store := Job{Identities, filepath.Join(dir, "store")}
	must(t, formats["csv"].save(filepath.Join(dir, "devices.csv"), devices.Head(800).each))
	must(t, os.WriteFile(filepath.Join(dir, "job.yaml"), []byte("name: devices\ninput: devices.csv\noutput: merged.csv\n"+store.Section()), 0o600))
	must(t, meter.Execute(exec.CommandContext(t.Context(), testengine.Guiyi(t), "run", filepath.Join(dir, "job.yaml"))))
	known := devices.Rows[slices.IndexFunc(devices.Rows, func(row []string) bool { return len(row[1]) == 11 && row[2] != "" })]
	phones, installs := awkward(known[1]), awkward(known[2])
	for i := range phones {
		id := len(devices.Rows) + 1
		devices.Rows = append(devices.Rows, []string{strconv.Itoa(id), phones[i], "", Null, "", "x"}, []string{strconv.Itoa(id + 1), Null, installs[i], "", Null, "x"})
	}

	return []trial{
		{Job{Addresses, library}, numbered("address", addresses), "std_id"},
		{Job{Feature: Parsing}, numbered("address", addresses), "std_county"},
		{Job{Organisations, registry}, numbered("name", names), "org_id"},
		{Job{Feature: Identities}, devices, "one_id"},
		{Job{LookUps, store.Source}, devices, "one_id"},
	}
}

// awkward returns a good text spoilt in each way that some format treats specially.
func awkward(text string) []string {
	runes := []rune(text)
	head, tail := string(runes[:len(runes)/2]), string(runes[len(runes)/2:])
	cells := []string{"", Null, " ", "NULL", "007", "1e5", "=1+1", strings.Repeat(text, 1+1000/len(runes))}
	for _, mark := range []string{`"`, `""`, "'", ",", ";", "|", "\t", "\n", "\n\n", "\r", `\`, `\t`, `\\`, "😀", "=", "  ", "　", "<b>&amp;", "\u2028"} {
		cells = append(cells, mark+text, head+mark+tail, text+mark)
	}
	return append(cells, `"`+text+`"`, text+`\N`, text+`备注"甲",\乙`)
}

// numbered makes a table of the texts, and of the first one's awkward forms.
func numbered(column string, texts []string) Table {
	t := Table{Columns: []string{"id", column}}
	for i, text := range slices.Concat(texts, awkward(texts[0])) {
		t.Rows = append(t.Rows, []string{strconv.Itoa(i + 1), text})
	}
	return t
}

func index(t *testing.T, flag string, columns []string, rows [][]string) string {
	dir := t.TempDir()
	table, snapshot := filepath.Join(dir, "table.csv"), filepath.Join(dir, "std.guiyi")
	must(t, formats["csv"].save(table, Table{columns, rows}.each))
	must(t, meter.Execute(exec.CommandContext(t.Context(), testengine.Guiyi(t), "index", flag, table, "-o", snapshot)))
	return snapshot
}

func siteFor(t *testing.T, door Door) *Site {
	site := &Site{Guiyi: testengine.Guiyi(t), Dir: t.TempDir(), Plain: []string{os.Args[0], twinArgument}}
	switch door.Needs {
	case Postgres:
		testengine.Postgres(t) // skips, if there is none
		site.NewDatabase = func() (string, error) { return testengine.Postgres(t), nil }
	case JVM:
		site.JDK, site.HiveJars, site.Root = filepath.Dir(testengine.JDK(t, "javac")), testengine.HiveJars(t), testengine.Root(t)
	}
	return site
}

// reference returns the trial's rows as the door carries them, and the library's results for those.
func (trial trial) reference(t *testing.T, door Door) (input, results Table) {
	input.Columns = trial.input.Columns
	for _, row := range trial.input.Rows {
		carried := make([]string, len(row))
		for i, cell := range row {
			carried[i] = door.Carried(cell)
		}
		input.Rows = append(input.Rows, carried)
	}
	library, err := InMemory(t.Context(), trial.job, input)
	must(t, err)
	if filled := slices.DeleteFunc(library.Results.column(trial.filled), func(cell string) bool { return cell == Null }); len(filled) < len(input.Rows)/2 {
		t.Fatalf("only %d rows of %d have a %s", len(filled), len(input.Rows), trial.filled)
	}
	return input, library.Results
}

func check(t *testing.T, door Door, site *Site, job Job, input, want Table) {
	if door.Name == "udf" {
		want = asMaps(job, input, want)
	}

	session, err := door.Open(t.Context(), site, job)
	must(t, err)
	defer func() { must(t, session.Close()) }()
	must(t, session.Load(input))
	_, err = session.Link()
	must(t, err)
	compare(t, door, session, input, want)

	// A twin that did less would make the benchmark's budget too small.
	if job.Feature == Organisations {
		t.Run("twin", func(t *testing.T) {
			_, err := session.Copy(want)
			must(t, err)
			compare(t, door, session, input, want)
		})
	}
}

// compare checks each result column of the session's output, and each input column that came back.
func compare(t *testing.T, door Door, session Session, input, want Table) {
	got, err := session.Output()
	must(t, err)
	if len(got.Rows) != len(input.Rows) {
		t.Fatalf("%d rows went in, and %d came out", len(input.Rows), len(got.Rows))
	}
	for _, column := range want.Columns {
		if !slices.Contains(got.Columns, column) {
			t.Fatalf("no %s among %q", column, got.Columns)
		}
	}
	for _, column := range got.Columns {
		from := want
		if !slices.Contains(want.Columns, column) {
			if from = input; !slices.Contains(input.Columns, column) {
				t.Fatalf("%s is neither a result nor an input", column)
			}
		}
		wanted := from.column(column)
		for row, cell := range got.column(column) {
			if !same(column, cell, door.Carried(wanted[row])) {
				t.Errorf("%s is %.80q, want %.80q, for %.80q", column, cell, wanted[row], input.Rows[row])
				break
			}
		}
	}
}

func same(column, got, want string) bool {
	if got == want || !IsScore(column) {
		return got == want
	}
	a, aErr := strconv.ParseFloat(got, 64)
	b, bErr := strconv.ParseFloat(want, 64)
	return aErr == nil && bErr == nil && a == b
}

var levelNames = map[string]string{
	"province": "省", "city": "市", "county": "区县", "town": "街镇", "community": "社区", "road": "道路",
	"road_no": "门牌号", "aoi": "小区", "sub_aoi": "分区", "building": "楼栋", "unit": "单元", "room": "房间",
}

// asMaps turns results into the SQL functions' maps, as docs/udf.md says. Invented buildings, units and rooms are all numbered.
func asMaps(job Job, input, results Table) Table {
	counters := strings.NewReplacer("栋", "", "幢", "", "号楼", "", "单元", "", "室", "")
	maps := Table{Rows: make([][]string, len(results.Rows))}
	for _, column := range results.Columns {
		_, key, _ := strings.Cut(column, "_")
		rewrite := func(cell string) string { return cell }
		level := func(none string) func(string) string {
			return func(cell string) string { return cmp.Or(levelNames[cell], none) }
		}
		switch {
		case column == "address_level":
			key, rewrite = "addressLevel", level("未知")
		case column == "link_level":
			key, rewrite = "linkLevel", level("未关联")
		case key == "building" || key == "unit" || key == "room":
			rewrite = counters.Replace
		case job.Feature == Addresses && !strings.HasPrefix(column, "std_"):
			continue
		}
		maps.Columns = append(maps.Columns, key)
		for row, cell := range results.column(column) {
			if cell = rewrite(cell); input.Rows[row][1] == Null {
				cell = Null
			}
			maps.Rows[row] = append(maps.Rows[row], cell)
		}
	}
	return maps
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
