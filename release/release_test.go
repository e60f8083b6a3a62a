//go:build linux

package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// TestArchive releases the checked-out commit for this platform alone, and
// uses the archive with an empty home.
func TestArchive(t *testing.T) {
	commit, err := exec.Command("git", "rev-parse", "HEAD").Output()
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("a release needs a Git checkout:", err)
	}
	folder := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "sh", "build", folder, "", "linux/"+runtime.GOARCH).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	shell := func(script string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir, cmd.Env = folder, []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return string(output)
	}
	name := strings.TrimSpace(shell("sha256sum --quiet -c SHA256SUMS; tar xzf *.tar.gz; ls -d guiyi-*/"))
	folder = filepath.Join(folder, name)

	version := strings.TrimSuffix(strings.TrimPrefix(name, "guiyi-"), "-linux-"+runtime.GOARCH+"/")
	for script, want := range map[string]string{
		"./guiyi version": "guiyi " + version + "\ncommit    " + string(commit),
		"./guiyi link --library examples/st_address.csv examples/orders.csv": "NJ01-3-2-501",
		"cat completions/_guiyi":                      "#compdef guiyi",
		"ls README.zh-CN.md docs/install.md deploy/*": "daily.sql",
		"grep -A3 '^==== .*/opencc ' NOTICES.txt":     "Apache License",
		"grep -A3 '^==== .*/river ' NOTICES.txt":      "Mozilla Public License",
		// The linker keeps gse's 32 MB of dictionaries once a Segmenter can reach an interface.
		"grep -c 'Segmenter).LoadDictEmbed' guiyi || true": "0\n",
	} {
		if got := shell(script); !strings.Contains(got, want) {
			t.Errorf("%s gives\n%s\nwant %q in that", script, got, want)
		}
	}
}
