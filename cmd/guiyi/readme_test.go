//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestReadmeCommands runs each call of guiyi in the READMEs, in order. Those
// that need a database or go on serving only have their flags checked.
func TestReadmeCommands(t *testing.T) {
	t.Parallel()
	call := regexp.MustCompile(`(?m)^(?:guiyi|\./guiyi|go run \./cmd/guiyi) ([a-z].*?)(?: +#.*)?$`)
	onlyChecked := regexp.MustCompile(`^(serve|demo)\b|postgres://`)
	folder := t.TempDir()
	must(t, os.CopyFS(folder+"/examples", os.DirFS("../../examples")))
	done := map[string]bool{}
	for _, readme := range []string{"README.md", "README.zh-CN.md"} {
		text, err := os.ReadFile("../../" + readme)
		must(t, err)
		calls := call.FindAllStringSubmatch(string(text), -1)
		if len(calls) < 10 {
			t.Errorf("found only %d calls in %s", len(calls), readme)
		}
		for _, match := range calls {
			args := match[1]
			if onlyChecked.MatchString(args) {
				args += " --help"
			}
			if done[args] {
				continue
			}
			done[args] = true
			shell := exec.CommandContext(t.Context(), "sh", "-c", "guiyi "+args)
			shell.Dir = folder
			if output, err := shell.CombinedOutput(); err != nil || len(output) == 0 {
				t.Errorf("%s: guiyi %s: %v\n%s", readme, args, err, output)
			}
		}
	}
}

// TestReadmeTable links the addresses in the table that opens each README.
func TestReadmeTable(t *testing.T) {
	t.Parallel()
	row := regexp.MustCompile(`(?m)^\| (\p{Han}[^ （]+)[^|]*\| *(\S*) \| (\w+) \| (\w+) \|$`)
	for _, readme := range []string{"README.md", "README.zh-CN.md"} {
		text, err := os.ReadFile("../../" + readme)
		must(t, err)
		input, want := "", ""
		for _, cells := range row.FindAllStringSubmatch(string(text), -1) {
			input += cells[1] + "\n"
			want += strings.Join(cells[2:], "\t") + "\n"
		}
		link := exec.CommandContext(t.Context(), "guiyi", "transform", "--library=../../examples/st_address.csv", "--columns=address", "--fields=std_id,link_level,link_status")
		link.Stdin = strings.NewReader(input)
		output, err := link.Output()
		must(t, err)
		if got := strings.ReplaceAll(string(output), `\N`, ""); got != want || strings.Count(want, "\n") < 4 {
			t.Errorf("%s shows\n%s\nbut guiyi gives\n%s", readme, want, got)
		}
	}
}
