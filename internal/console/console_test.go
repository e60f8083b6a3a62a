package console

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// A message that is reworded in Go would silently turn English on Chinese pages.
func TestEveryTranslatedFaultIsStillWorded(t *testing.T) {
	var source strings.Builder
	root := os.DirFS("../..")
	for _, folder := range []string{"worker/serve", "internal/fleet", "internal/table", "identity", "rows"} {
		names, _ := fs.Glob(root, folder+"/*.go") // the pattern is valid
		for _, name := range names {
			text, err := fs.ReadFile(root, name)
			if err != nil {
				t.Fatal(err)
			}
			if !strings.HasSuffix(name, "_test.go") {
				source.Write(text)
			}
		}
	}
	script, err := files.ReadFile("web/faults.js")
	patterns := regexp.MustCompile(`(?m)^  \[['"](.*?)['"], '`).FindAllStringSubmatch(string(script), -1)
	if err != nil || len(patterns) == 0 {
		t.Fatalf("found no patterns: %v", err)
	}
	for _, pattern := range patterns {
		for words := range strings.SplitSeq(pattern[1], "{}") {
			if !strings.Contains(source.String(), words) {
				t.Errorf("no message has the words %q of %q: bring faults.js up to date", words, pattern[1])
			}
		}
	}
}
