package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/internal/synth"
)

// registrySet is a registry, and the names to link to it.
type registrySet struct {
	name        string
	registry    source
	full, short source
}

func registrySets(o options) []registrySet {
	companies, n := synth.Companies(o.seed, o.registryRows), min(o.names, distinctQueries)
	sets := []registrySet{{"Invented", invented(companies.Columns(), companies.Rows()), labelled(companies.FullNames(n)), labelled(companies.ShortNames(n))}}
	if hasRegistry(o.data) {
		registry := tsvFile(filepath.Join(o.data, realRegistry))
		sets = append(sets, registrySet{"org", registry, ownNames(registry), tsvFile(filepath.Join(o.data, "org", "queries.tsv.gz"))})
	}
	return sets
}

const realRegistry = "org/registry.tsv.gz"

func hasRegistry(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, realRegistry))
	return dir != "" && err == nil
}

func labelled(names []synth.Name) source {
	return invented([]string{"name", "gold_id"}, func(yield func([]string) bool) {
		for _, name := range names {
			if !yield([]string{name.Text, name.GoldID}) {
				return
			}
		}
	})
}

// ownNames makes queries of a registry, in which each name should link to its own row.
func ownNames(registry source) source {
	return func(emit func([]string) error) error {
		isHeader := true
		return registry(func(row []string) error {
			if id := slices.Index(row, "id"); isHeader && id >= 0 {
				row[id] = "gold_id"
			}
			isHeader = false
			return emit(row)
		})
	}
}

// measureOrganisations times the linking of full and of short names, and returns a Markdown table.
func (p *program) measureOrganisations(dir string, o options) (string, error) {
	lines := []string{
		numbers.Sprintf("Organisations, whole process on one thread, TSV file to TSV file, %d names, best of %d.\n", o.names, o.runs),
		"| | Registry rows | Index time | Snapshot size | Names/s | Peak memory | Right | Wrong |",
		"|---|--:|--:|--:|--:|--:|--:|--:|",
	}
	for i, s := range registrySets(o) {
		var r result
		prefix := filepath.Join(dir, fmt.Sprintf("registry%d", i+1))
		if err := p.measureIndex(&r, "--registry", s.registry, prefix+".tsv", prefix+".guiyi", o); err != nil {
			return "", err
		}
		for j, kind := range []string{"full", "short"} {
			linking, a, err := p.measureNames([]source{s.full, s.short}[j], prefix+".guiyi", prefix+"."+kind, o)
			if err != nil {
				return "", fmt.Errorf("%s, %s names: %w", s.name, kind, err)
			}
			lines = append(lines, numbers.Sprintf("| %s, %s names | %d | %.2f s | %.1f MB | %.0f | %.0f MB | %.2f%% | %.2f%% |",
				s.name, kind, r.libraryRows, r.index.time.Seconds(), float64(r.snapshotBytes)/1e6,
				float64(o.names)/linking.time.Seconds(), float64(linking.peak)/1e6,
				100*float64(a.right)/float64(a.rows), 100*float64(a.wrong)/float64(a.rows)))
		}
	}
	return strings.Join(lines, "\n") + "\n", nil
}

// measureNames times the names, repeated as often as needed, and scores each once.
func (p *program) measureNames(names source, snapshot, prefix string, o options) (linking cost, _ accuracy, _ error) {
	input, output := prefix+".tsv", prefix+".out.tsv"
	link := func(c *cost, names source, runs int) error {
		_, err := names.save(input)
		for ; runs > 0 && err == nil; runs-- {
			if err = os.RemoveAll(output); err == nil {
				err = p.run(c, "org", "--registry", snapshot, "--threads", "1", input, "-o", output)
			}
		}
		return err
	}
	if err := link(&linking, names.cycled(o.names), o.runs); err != nil {
		return linking, accuracy{}, err
	}
	if err := link(new(cost), names, 1); err != nil {
		return linking, accuracy{}, err
	}
	a, err := score(tsvFile(output), "org_id")
	return linking, a, err
}
