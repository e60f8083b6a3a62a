package runner

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"
)

const fullJob = `# ${unset} in a comment means nothing
name: orders
input:
  location: postgres:///gov#orders
  where: >-
    dt = '${dt}'
    and id > ${from}
  columns: {收货地址: address}
output: {location: out/${dt}.txt, format: csv}
overwrite: true
key: id
schedule: "CRON_TZ=Asia/Shanghai 0 2 * * *"
address:
  - &home
    column: [省, 市, "${column}"]
    library: &library {location: std, format: hive, encoding: gb18030, columns: [id, address]}
    aliases: /data/aliases.csv
    divisions: ../divisions.csv
    problems: problems.csv
    region: 南京市
    min_score: ${score}
    prefix: home_
    carry: [lon, lat]
  - {column: work, library: *library, min_score: 0, carry: lon}
`

var fullJobVariables = map[string]string{"dt": "2027-01-01", "from": "7", "column": "详细地址", "score": "0.8"}

func TestLoadJob(t *testing.T) {
	folder := t.TempDir()
	in := func(name string) string { return folder + string(filepath.Separator) + name }
	library := Table{Location: in("std"), Format: "hive", Encoding: "gb18030", Names: []string{"id", "address"}}
	want := &Job{
		Name: "orders", Overwrite: true, Key: "id", Schedule: "CRON_TZ=Asia/Shanghai 0 2 * * *",
		Input:  Table{Location: "postgres:///gov#orders", Where: "dt = '2027-01-01' and id > 7", Rename: map[string]string{"收货地址": "address"}},
		Output: Table{Location: in("out/2027-01-01.txt"), Format: "csv"},
		Addresses: []Address{
			{
				Columns: []string{"省", "市", "详细地址"}, Region: "南京市", MinScore: new(0.8), Prefix: "home_", Carry: []string{"lon", "lat"},
				Library: Library{
					Places: library, Aliases: Table{Location: "/data/aliases.csv"},
					Divisions: Table{Location: in("../divisions.csv")}, Problems: Table{Location: in("problems.csv")},
				},
			},
			{Columns: []string{"work"}, Library: Library{Places: library}, MinScore: new(0.0), Carry: []string{"lon"}},
		},
	}
	for name, source := range map[string]string{
		"plain":    fullJob,
		"Windows":  "\ufeff" + strings.ReplaceAll(fullJob, "\n", "\r\n"),
		"pasted":   strings.ReplaceAll(fullJob, ": ", ":\u00a0"),
		"document": "%YAML 1.2\n---\n" + fullJob + "...\n",
	} {
		if err := os.WriteFile(in("job.yaml"), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := LoadJob(in("job.yaml"), fullJobVariables); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v\nwant %#v", name, got, err, want)
		}
	}
}

func TestFaultyJob(t *testing.T) {
	const address = "address: {column: a}\n"
	variables := map[string]string{"dt": "2027-01-01", "quote": "x' or '1'='1", "slash": `x\`, "empty": ""}
	for source, want := range map[string]string{
		"":                                          "is empty",
		address + "---\n" + address:                 "holds 2",
		"- a":                                       "not a job file",
		"input: a.csv":                              "nothing to do",
		address + "inptu: a.csv":                    `line 2: unknown key "inptu"; a job has name, input,`,
		"address:\n  column: a\n  min-score: 1":     `line 3: unknown key "min-score"`,
		"address:\n- column: a\n- colum: b":         `line 3: unknown key "colum"`,
		address + "input:\n  path: a.csv":           `line 3: unknown key "path"`,
		address + "input: {format: csv}":            "line 2: this table has no location",
		address + "input: ${empty}":                 "line 2: this table has no location",
		address + "input: [a.csv, b.csv]":           "line 2: this value should be a single piece of text",
		address + "name: a\nname: b":                "line 3",
		address + "name: \"a\\nb\"":                 "line 2: a name is one line",
		address + "overwrite: perhaps":              "line 2: this value should be true or false",
		address + "schedule: daily":                 "line 2: the schedule is not like",
		address + "schedule: CRON_TZ=UTC":           "only a time zone",
		address + "schedule: TZ=Mars/X 0 2 * * *":   "Mars/X",
		address + "output: {location: a, where: b}": "line 2: a table that is written takes only",
		"address:\n  min_score: high":               "line 2: this value should be a number",
		"address:\n  min_score: 80":                 "line 2: the minimum score is 80",
		"address:\n- {}\n- min_score: .nan":         "line 3: the minimum score is NaN",
		"address:\n  aliases: a.csv":                "line 2: aliases name rows of a library",
		"address:\n  carry: lon":                    "line 2: carried columns come from a library",
		"address:\n  problems: '-'":                 "line 2: the problems need a table of their own",
		"input: '-'\naddress: {library: '-'}":       "only one table",

		address + "input: ${day}.csv":                                  "line 2: ${day} has no value: give it one with --set day=VALUE",
		address + "${dt}: a":                                           "line 2: ${dt} stands in a key",
		address + "input: {location: a, where: d = ${dt}}":             "must be a number or stand in plain quotes",
		address + "input: {location: a, where: d = '${quote}'}":        "cannot hold a quote",
		address + "input: {location: a, 'where': d = '${slash}'}":      "cannot hold a quote",
		address + "input: {location: a, where: a /* ' */ = ${dt}}":     "plain quotes",
		address + "input: {location: a, where: a = $$'${dt}'$$}":       "plain quotes",
		address + `input: {location: a, where: a = '\'' + ${dt}}`:      "plain quotes",
		address + "name: &w ${quote}\ninput: {location: a, where: *w}": "plain quotes",
		address + "input: {location: a, where: ! (a > 1)}":             "line 2: YAML takes a value that begins with ! for a tag",
		address + `input: "D:\new\table.csv"`:                          `the path "D:\new\table.csv" has a control character`,
		"identity:\n  store:\n  nodes: {imei: {}}":                     "line 2: the store is empty",
		"identity:\n  nodes:\n    a.b:\n      type: x":                 "line 4: node a.b",
	} {
		if _, err := parseJob([]byte(source), variables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want an error with %q", source, err, want)
		}
	}
}

func TestJobErrorsHoldNoPassword(t *testing.T) {
	for _, rest := range []string{"\noops: 1", "\n  oops: 1", "\naddress: [", "\naddress: {min_score: x}", "\ninput: b"} {
		_, err := parseJob([]byte("input: postgres://me:secret@/gov#t"+rest), nil)
		if err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", rest, err)
		}
	}
}

func TestFileThatIsNoJob(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.yaml")
	for content, want := range map[string]string{"address: \xb5\xd8": "not UTF-8", strings.Repeat("a,b\n", 1<<15): "limit of 64 KiB"} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadJob(path, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

var awkwardValue = rapid.StringOfN(rapid.SampledFrom([]rune("'\"\\`${}[]#&*:,-/|=! \n\tor1京\ufdd0\ufdd1")), 0, 12, -1)

func TestValueNeverChangesTheStructure(t *testing.T) {
	const source = "address: {prefix: ${v}, column: [\"${v}\", '${v}', x${v}y]}\nkey: ${v}\n"
	rapid.Check(t, func(t *rapid.T) {
		v := awkwardValue.Draw(t, "value")
		want := &Job{Key: v, Addresses: []Address{{Prefix: v, Columns: []string{v, v, "x" + v + "y"}}}}
		if got, err := parseJob([]byte(source), map[string]string{"v": v}); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, %v", got, err)
		}
	})
}

func TestValueInAConditionIsOnlyData(t *testing.T) {
	const source = "address: {column: a}\ninput:\n  location: a\n  where: c == '${v}' && c == \"${v}\"\n"
	rapid.Check(t, func(t *rapid.T) {
		v := awkwardValue.Draw(t, "value")
		job, err := parseJob([]byte(source), map[string]string{"v": v})
		if mustRefuse := strings.ContainsAny(v, "'\"\\\n\t"); mustRefuse != (err != nil) {
			t.Fatalf("got %v", err)
		} else if mustRefuse {
			return
		}
		for cell, want := range map[string]bool{v: true, v + "x": false} {
			if got, err := expr.Eval(job.Input.Where, map[string]string{"c": cell}); err != nil || got != want {
				t.Fatalf("%s gives %v, %v for %q", job.Input.Where, got, err, cell)
			}
		}
	})
}

// A variable's value must never change what a job is made of.
func FuzzParseJob(f *testing.F) {
	f.Add(fullJob)
	f.Add("address: &a {<<: *a, column: !!str ${dt}}\n? input\n: |\n  a\n")
	f.Add("org: {registry: r, rules: a}\nidentity:\n  time: t\n  nodes: {imei: {max_gap: 1d}, 007: {type: place}}\n  strategies: [{match: [imei=1]}]")
	f.Add("partition: {d: '${dt}'}\noutput: postgres:///a#b\nguard: {input_drop: 1}\nstream: {time: t, key: k, window: 1s, fields: {a: b.c}, latest: {store: s, deny: [007]}}")
	other := maps.Clone(fullJobVariables)
	other["column"] = "a], prefix: {'\"#"
	f.Fuzz(func(t *testing.T, source string) {
		job, err := parseJob([]byte(source), fullJobVariables)
		if err != nil {
			return
		}
		if job.validate() != nil {
			t.Error("a faulty job was accepted")
		}
		twin, err := parseJob([]byte(source), other)
		if err == nil && !slices.EqualFunc(job.Addresses, twin.Addresses, func(a, b Address) bool {
			return len(a.Columns) == len(b.Columns) && (a.Prefix == "") == (b.Prefix == "")
		}) {
			t.Errorf("a variable made %+v of %+v", twin, job)
		}
	})
}
