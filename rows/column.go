package rows

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// FindColumn returns the index of the column named want: the one spelled
// exactly so, or else the one that differs only in case, character width and
// outer spaces. Two such columns are an error, as is none.
func FindColumn(names []string, want string) (int, error) {
	exact := func(a, b string) bool { return a == b }
	for _, same := range []func(a, b string) bool{exact, SameName} {
		found := -1
		for i, name := range names {
			if !same(name, want) {
				continue
			}
			if found >= 0 {
				return -1, fmt.Errorf("columns %d and %d are both named %q: rename one of them", found+1, i+1, want)
			}
			found = i
		}
		if found >= 0 {
			return found, nil
		}
	}
	return -1, fmt.Errorf("no column %q; the columns are %s", want, listNames(names))
}

// SameName reports whether two column names differ only in case, character
// width and outer spaces.
func SameName(a, b string) bool {
	return strings.EqualFold(width.Fold.String(strings.TrimSpace(a)), width.Fold.String(strings.TrimSpace(b)))
}

func listNames(names []string) string {
	const most = 100
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.64q", name))
	}
	if len(names) > most {
		quoted = append(quoted, "and "+strconv.Itoa(len(names)-most)+" more")
	}
	return strings.Join(quoted, ", ")
}
