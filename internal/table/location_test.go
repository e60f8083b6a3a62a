package table

import (
	"slices"
	"strings"
	"testing"
)

// FuzzSpec tries what a job file says of a table: a location is only ever cut
// at a #, and a filter only ever leaves rows out.
func FuzzSpec(f *testing.F) {
	f.Add("a#1.xlsx#Sheet#2", "", `age > 18 and $env["home type"] in ["a", "b"]`)
	f.Add("dt=1%2F2/a.CSV.gz", "tsv-strict.gz", `id == nil or -id < 1..2`)
	path := save(f, f.TempDir(), "in.csv", "id,城市,home type,age\n1,南京市,a,9\n2,上海市,b,30\n3,南京市,b,\n")
	all := read(f, Spec{Location: path})
	f.Fuzz(func(t *testing.T, location, format, where string) {
		file, sheet, err := Spec{Location: location, Format: format}.filePath()
		if err == nil && file != location {
			equal(t, file+"#"+sheet, location)
		}
		if l, err := layoutOf(location, format); err == nil && format != "" {
			equal(t, strings.Contains(formatList, string(l.format)) && l.format != "", true)
		}
		for _, p := range partitionsIn(location, "") {
			equal(t, strings.Contains(location, p.key+"="), true)
		}
		kept, lines, err := tryRead(t, Spec{Location: path, Where: where})
		if err != nil {
			return
		}
		equal(t, slices.IsSorted(lines), true)
		for i, line := range lines {
			equal(t, kept[i+1], all[line-1])
		}
	})
}
