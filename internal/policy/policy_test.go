package policy

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/internal/table"
)

func expect(t *testing.T, p Policy, spec table.Spec, refusal string) {
	t.Helper()
	if err := p.Check(spec); (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
		t.Errorf("%s %s: got %v, want %q", spec.Location, spec.Where, err, refusal)
	}
}

func TestFolders(t *testing.T) {
	root := t.TempDir() + "/"
	for _, file := range []string{"data/a.csv", "data/clean/a.csv", "data/mixed/a.csv", "data2/a.csv", "other/deep/b.csv"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(root+file), 0o700), os.WriteFile(root+file, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		"alias": "data", "data/in.csv": "a.csv", "data/out": "../other/deep", "data/mixed/b.csv": root + "other/deep/b.csv",
		"data/dangling.csv": "../other/new.csv", "data/loop": "loop", "data/gone": "../other/gone",
	} {
		if err := os.Symlink(target, root+link); err != nil {
			t.Fatal(err)
		}
	}
	p := Policy{Folders: []string{root + "alias"}}
	for _, path := range []string{"data/a.csv", "alias/a.csv", "data/in.csv", "data/clean", "data/clean/*.csv", "data/new/out.csv", "data/b.xlsx#一", "data/clean/../a.csv"} {
		expect(t, p, table.Spec{Location: root + path}, "")
	}
	for _, path := range []string{
		"data2/a.csv", "data/../other/x.csv", "data/out/b.csv", "data/out/new.csv", "data/out/../x.csv", "data/mixed", "data/mixed/*.csv",
		"data/o*/b.csv", "dat*/a.csv", "data/*/../../data2/a.csv", "data/dangling.csv", "data/loop", "data/gone/x.csv", "data/new/../../x.csv",
		"other/b.xlsx#/../../data/a.csv",
	} {
		expect(t, p, table.Spec{Location: root + path}, "outside the folders")
		expect(t, Policy{}, table.Spec{Location: root + path}, "")
	}
	expect(t, Policy{Hosts: []string{"db"}}, table.Spec{Location: root + "data/a.csv"}, "(none)")
	expect(t, Policy{}, table.Spec{Location: "-"}, "no standard input")
	expect(t, Policy{}, table.Spec{Location: os.DevNull}, "a pipe or a device")
}

// Checking connects to nothing.
func TestHosts(t *testing.T) {
	t.Setenv("PGHOST", "default.invalid")
	t.Setenv("PGPORT", "5432")
	p := Policy{Hosts: []string{"a.invalid", "b.invalid:6432", "/sockets"}}
	for url, refusal := range map[string]string{
		"me@A.invalid:1/db":                  "",
		"a.invalid:1,b.invalid:6432/db":      "",
		"/db?host=/sockets&sslmode=disable":  "",
		"a.invalid:5432/db?user=me@example":  "",
		"b.invalid/db":                       "host b.invalid:5432",
		"/db":                                "host default.invalid",
		"a.invalid,c.invalid/db":             "host c.invalid",
		"a.invalid/db?host=c.invalid":        "host c.invalid",
		"b.invalid:6432/db?port=1":           "host b.invalid:1",
		"a.invalid@c.invalid/db":             "host c.invalid",
		"a.invalid/db?service=x":             "only the parameters",
		"a.invalid/db?user=x&passfile=/none": "only the parameters",
		"a.invalid/db?%73slkey=/none":        "only the parameters",
		"me:secret@a.invalid/db":             "password",
		"a.invalid/db?pass%77ord=secret":     "password",
		"me:se/cret@a.invalid/db":            "password",
	} {
		spec := table.Spec{Location: "postgres://" + url + "#t"}
		expect(t, p, spec, refusal)
		if refusal == "password" {
			expect(t, Policy{}, spec, refusal)
		}
	}
}

func TestConditions(t *testing.T) {
	for where, allowed := range map[string]bool{
		"dt = '2027-01-01'::date AND (id > 1.5 OR 城市 IN ('a--b', 'it''s'))": true,
		`"select" IS NOT NULL AND lower(name) LIKE 'a%'`:                    true,
		"dt >= now() - interval '1 day'":                                    true,
		"f('x') = ''":                                                       false,
		`"f" ('x')`:                                                         false,
		`U&"f" UESCAPE '!' ('x')`:                                           false,
		"('x'::text).f = ''":                                                false,
		"other.lower(a) = ''":                                               false,
		"id IN (SELECT 1)":                                                  false,
		"id IN (TABLE t)":                                                   false,
		"f/**/(1)":                                                          false,
		"a = 1 --'\n AND f(1) --'":                                          false,
		`a = E'\'' AND f(1) AND '' = '`:                                     false,
		"a = $$'$$ AND f(1) AND $$'$$ = ''":                                 false,
	} {
		spec, refusal := table.Spec{Location: "postgres://a.invalid/db#t", Where: where}, "only plain comparisons"
		if allowed {
			refusal = ""
		}
		expect(t, Policy{Hosts: []string{"a.invalid"}}, spec, refusal)
		expect(t, Policy{Hosts: []string{"a.invalid"}, AnySQL: true}, spec, "")
	}
}

// Outside quotes, a condition that passes has nothing that could start a query, a comment or another statement.
func FuzzCondition(f *testing.F) {
	f.Add("dt = '2027-01-01'::date AND (id > 1.5 OR 城市 IN ('a--b', 'it''s'))")
	f.Add(`"select" IS NOT NULL AND lower(name) LIKE 'a%'`)
	quoted := regexp.MustCompile(`'[^']*'|"[^"]*"`)
	forbidden := regexp.MustCompile(`[;$\\'"]|--|/\*|[^\d]\.|(?i:(^|[\s(,])(select|table|values|union)($|[\s(]))`)
	f.Fuzz(func(t *testing.T, where string) {
		if bare := quoted.ReplaceAllString(where, " "); checkCondition(where) == nil && forbidden.MatchString(bare) {
			t.Errorf("%q passes, with %q", where, forbidden.FindString(bare))
		}
	})
}
