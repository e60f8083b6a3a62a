package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fenced    = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan  = regexp.MustCompile("`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.+)`)
	notInSlug = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestLinksResolve(t *testing.T) {
	for _, page := range slices.Concat(pages(t, "."), pages(t, "..")) {
		for _, target := range links(t, page) {
			path, anchor, _ := strings.Cut(target, "#")
			if path == "" {
				path = filepath.Base(page)
			}
			path = filepath.Join(filepath.Dir(page), path)
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s links to %s: %v", page, target, err)
			} else if anchor != "" && !slices.Contains(anchors(t, path), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, target)
			}
		}
	}
}

func TestReadmesListEveryPage(t *testing.T) {
	for _, readme := range []string{"../README.md", "../README.zh-CN.md"} {
		listed := links(t, readme)
		for _, page := range pages(t, ".") {
			if !slices.Contains(listed, "docs/"+page) {
				t.Errorf("%s has no link to docs/%s", readme, page)
			}
		}
	}
}

func pages(t *testing.T, folder string) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(folder, "*.md"))
	if len(found) == 0 {
		t.Fatalf("no pages in %s: %v", folder, err)
	}
	return found
}

// links returns the targets that lie in the repository.
func links(t *testing.T, page string) (targets []string) {
	t.Helper()
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
		if !strings.Contains(match[1], "://") {
			targets = append(targets, match[1])
		}
	}
	return targets
}

// anchors names the headings as GitHub does.
func anchors(t *testing.T, page string) (names []string) {
	t.Helper()
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return fenced.ReplaceAllString(string(text), "")
}
