package doors

import (
	"fmt"
	"strings"

	"github.com/guiyi/guiyi/linker"
)

// Feature is something that guiyi does to rows.
type Feature string

// The features. Addresses and Parsing read the column address, Organisations
// the column name, and the others phone, install_id, oaid and imei.
const (
	Addresses     Feature = "addresses"
	Parsing       Feature = "no-library"
	Organisations Feature = "organisations"
	Identities    Feature = "identities"
	LookUps       Feature = "look-ups"
)

// Job is a feature, with default settings.
type Job struct {
	Feature Feature
	// Source is the full path of the library's or the registry's snapshot, or of the folder
	// store. Parsing has none, and Identities needs none.
	Source string
}

const jobName = "doors"

// nodes each have a column and a strategy of their own name.
var nodes = []struct{ name, kind string }{{"phone", "mobile"}, {"install_id", "text"}, {"oaid", "oaid"}, {"imei", "imei"}}

// Section returns the job as a section of a job file.
func (j Job) Section() string {
	switch j.Feature {
	case Addresses:
		return fmt.Sprintf("address: {library: %q}\n", j.Source)
	case Parsing:
		return "address: {column: address}\n"
	case Organisations:
		return fmt.Sprintf("org: {column: name, registry: %q}\n", j.Source)
	}
	var types, strategies []string
	for _, node := range nodes {
		types = append(types, fmt.Sprintf("%s: {type: %s}", node.name, node.kind))
		strategies = append(strategies, fmt.Sprintf("{name: %[1]s, match: %[1]s}", node.name))
	}
	section := fmt.Sprintf("identity:\n  nodes: {%s}\n  strategies: [%s]\n", strings.Join(types, ", "), strings.Join(strategies, ", "))
	if j.Source != "" {
		section += fmt.Sprintf("  store: %q\n", j.Source)
	}
	if j.Feature == LookUps {
		section += "  mode: lookup\n"
	}
	return section
}

func (j Job) resultColumns() (names []string) {
	columns := linker.IDColumns("")
	switch j.Feature {
	case Addresses, Parsing:
		columns = linker.AddressColumns("", nil)
	case Organisations:
		columns = linker.OrgColumns("", nil, false)
	}
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

// IsScore reports whether a column holds numbers, which doors spell in their own ways.
func IsScore(column string) bool { return strings.HasSuffix(column, "_score") }
