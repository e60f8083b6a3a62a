package rule_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/rule"
)

const oneRule = "rules:\n  - name: mine\n    "

var faultyFiles = map[string][2]string{
	"rules: " + strings.Repeat("[", 30000):                {"line 1:", "nested more than"},
	"rules:\n" + strings.Repeat("- ", 30000):              {"line 2:", "nested more than"},
	"disable: prefix":                                     {"line 1:", "should be a list"},
	oneRule + "expr: get(000001)":                         {"line 3:", "in quotes"},
	"# nothing":                                           {"the rule file is empty", ""},
	"- builtin: exact":                                    {"line 1: this is not a rule file", ""},
	"rules: [\xb9\xe6]":                                   {"the text is not UTF-8", ""},
	strings.Repeat("#", rule.MaxFileBytes+1):              {"the file is over the limit", ""},
	"\nmode: fast":                                        {"line 2:", "one-at-a-time"},
	"replace: true":                                       {"line 1:", "replaced with none"},
	"disable:\n- check\n- chekc":                          {"line 3:", "there are exact, prefix, best"},
	"\nlengths: {short: 70}":                              {"line 2:", "must rise"},
	"conditions:\n  a: b\n  b: a":                         {"line 2:", "depends on itself"},
	"conditions:\n  a: 'true'\n  name: 'true'":            {"line 3:", "already use this name"},
	"conditions:\n  a: chars":                             {"line 2:", "expected bool"},
	"rules:\n  - expr: pass":                              {"line 2:", "needs a name"},
	"rules:\n  -\n":                                       {"line 2:", "exactly one of"},
	"rules:\n  - builtin: best\n  - builtin: best":        {"line 3:", "an earlier rule"},
	oneRule + "exp: pass":                                 {"line 3:", `unknown key "exp"`},
	oneRule + "expr: pass\n    builtin: exact":            {"line 2:", "exactly one of"},
	oneRule + "builtin: exakt":                            {"line 3:", "there are check, exact"},
	oneRule + "expr: pass\n    tier: first":               {"line 4:", "the tiers are precheck"},
	oneRule + "expr: pass\n    before: nothing":           {"line 4:", "no rule so far"},
	oneRule + "expr: pass\n    score: 90":                 {"line 4:", "from 0 to 1"},
	oneRule + "expr: pass\n    timeout: 1s":               {"line 4:", "for http and plugin"},
	oneRule + "expr: pass\n    when: ! (chars > 1)":       {"line 4:", "put it in quotes"},
	oneRule + "expr: pass\n    when: length=='tiny'":      {"line 4:", "too_short, short"},
	oneRule + "expr: pass\n    when: city == 'x'":         {"line 4:", "row.city"},
	oneRule + "expr: pass\n    when: row.town == ''":      {"line 4:", `no column "town"`},
	oneRule + "expr: pass\n    when: row.city > 1":        {"line 4:", "mismatched types"},
	oneRule + "expr: pass\n    when: $holds(9)":           {"line 4:", "not available"},
	oneRule + "expr: get(“远山”)":                           {"line 3:", "English keyboard"},
	oneRule + "expr: chars >":                             {"line 3:", "at character"},
	oneRule + "expr: chars > 1":                           {"line 3:", "it must give pass"},
	oneRule + "expr: chars > 1 ? pass : reject":           {"line 3:", "in quotes"},
	oneRule + "plugin: ../bin/sh":                         {"line 3:", "never by a path"},
	oneRule + "plugin: house":                             {"line 3:", "cannot be used here"},
	oneRule + "http: ftp://h/":                            {"line 3:", "begins with http"},
	oneRule + "http: http://u:secret@h/":                  {"line 3:", "token_env"},
	oneRule + "http: http://h/\n    timeout: 5":           {"line 4:", "with a unit"},
	oneRule + "http: http://h/\n    batch: true":          {"line 4:", "a whole number"},
	oneRule + "expr: pass\n    tier: weak\nreplace: true": {"line 4:", "no rule follows"},
}

func TestFaultsArePlaced(t *testing.T) {
	for text, want := range faultyFiles {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			_, err := compile(saved, nil)
			if err == nil || !strings.HasPrefix(err.Error(), want[0]) || !strings.Contains(err.Error(), want[1]) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%.80q: got %v, want %q", saved, err, want)
				break
			}
		}
	}
}

func TestFileListsItsColumns(t *testing.T) {
	f, err := rule.Parse([]byte("conditions: {a: row.x == row.y}\nrules: [{name: r, when: row.x == '', expr: 'get(row[\"省 份\"])'}]"))
	if err != nil || !slices.Equal(f.Columns(), []string{"x", "y", "省 份"}) {
		t.Fatal(f, err)
	}
}

func TestOptionsStayAsWritten(t *testing.T) {
	for _, options := range []string{" {平安: 000001, 007: 1.50}", "\n    平安: 000001\n    007: 1.50"} {
		f, err := rule.Parse([]byte("rules:\n- plugin: p\n  options:" + options))
		if err != nil || !maps.Equal(f.Rules[0].Options, map[string]string{"平安": "000001", "007": "1.50"}) {
			t.Error(f, err)
		}
	}
}

func FuzzFile(f *testing.F) {
	for text := range faultyFiles {
		f.Add(text[:min(len(text), 200)])
	}
	f.Add(defaultRules)
	f.Add("conditions: {a: &c chars > 1, b: *c}\nrules: [{name: r, tier: weak, when: a and b, expr: 'get(best.id, 0.5)'}]")
	f.Fuzz(func(t *testing.T, text string) {
		w, err := compile(text, nil)
		if err != nil {
			return
		}
		plain, traced := batchOf("", "远山", "青禾食品"), batchOf("", "远山", "青禾食品")
		traced.Trace = true
		if w.Run(t.Context(), plain) == nil && w.Run(t.Context(), traced) == nil && !reflect.DeepEqual(results(plain), results(traced)) {
			t.Errorf("%s, but traced %s", outcomes(plain), outcomes(traced))
		}
	})
}
