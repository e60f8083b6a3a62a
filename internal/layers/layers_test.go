// Package layers checks that the module's imports point down.
package layers

import (
	"go/build"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/guiyi/guiyi/"

// layers go from the top down. A package may reach only those of lower layers,
// and those that are not listed, through which the check goes on.
var layers = [][]string{
	{"coordinator", "worker", "worker/serve", "worker/stream", "worker/transform", "worker/udf"},
	{"internal/fleet", "internal/diff"},
	{"internal/runner"},
	{"linker", "identity/store", "rule/plugin", "rule/remote"},
	{"address", "org", "identity"},
	{"segment", "rule", "identity/ids"},
	{"rows"},
}

// outside are the ways to a file or a socket, which the linker and all that it reaches do without.
var outside = []string{
	"os", "os/exec", "net", "net/http", "net/rpc", "database/sql", "github.com/jackc/pgx/v5", "github.com/edsrzf/mmap-go",
}

// reach returns all that a package imports, itself or through the module's
// other packages, each with the one that imports it.
func reach(t *testing.T, name string) map[string]string {
	importers := map[string]string{}
	for pending := []string{name}; len(pending) > 0; pending = pending[1:] {
		found, err := build.ImportDir(filepath.Join("../..", pending[0]), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range found.Imports {
			path, isOurs := strings.CutPrefix(path, module)
			if importers[path] == "" && isOurs {
				pending = append(pending, path)
			}
			importers[path] = pending[0]
		}
	}
	return importers
}

func TestImportsPointDown(t *testing.T) {
	for depth, layer := range layers {
		for _, name := range layer {
			importers := reach(t, name)
			for _, other := range slices.Concat(layers[:depth+1]...) {
				if importer := importers[other]; importer != "" {
					t.Errorf("%s reaches %s, which is not below it, through %s", name, other, importer)
				}
			}
		}
	}
}

func TestLinkerOpensNothing(t *testing.T) {
	importers := reach(t, "linker")
	for _, path := range outside {
		if importer := importers[path]; importer != "" {
			t.Errorf("%s imports %s, and the linker reaches it", importer, path)
		}
	}
}
