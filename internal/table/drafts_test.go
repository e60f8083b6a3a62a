package table

import (
	"path/filepath"
	"testing"
)

func TestDiscardedDraftsCannotCommit(t *testing.T) {
	folder := t.TempDir()
	at := func(name, format string) Spec { return Spec{Location: filepath.Join(folder, name), Format: format} }
	specs := []Spec{at("a.csv", ""), at("b.csv.gz", ""), at("c.xlsx#Sheet", ""), at("d", "hive"), at("kept.csv", "")}
	var writers []Writer
	for _, spec := range specs {
		w, err := Create(t.Context(), spec, []Column{{Name: "id"}}, CreateOptions{})
		if err != nil {
			t.Fatal(err)
		}
		defer w.Abort()
		writers = append(writers, w)
	}
	kept := len(specs) - 1
	for _, spec := range specs[:kept] {
		if err := DiscardDrafts(spec); err != nil {
			t.Fatal(err)
		}
	}
	for i, w := range writers {
		if err := w.Commit(); (err == nil) != (i == kept) {
			t.Errorf("committing %s gave %v", specs[i], err)
		}
	}
}
