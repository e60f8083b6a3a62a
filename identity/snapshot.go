package identity

// A graph is stored in the container of internal/snapshot. Version 1 has these
// sections, where a dictionary is three: its bytes, its ends and its slots.
//
//	manifest  JSON: the jobs, nodes, decisions and quarantined values
//	hash, time
//	keys      a dictionary
//	fate, suspect, adopted, serialOf, and the dictionary of adopted IDs
//	job, key, copy, identity, then each column of each node
//	values    a dictionary for each node
//	marks, previous, if the manifest has a load to undo
//
// The types in graph.go, registry.go and dictionary.go say what each array holds.

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/guiyi/guiyi/internal/snapshot"
)

// FormatVersion is that of the snapshots that this release writes.
const FormatVersion = 1

var errDamaged = errors.New("the identity graph is damaged or cut short: restore the store from a backup")

type storedManifest struct {
	manifest
	Nodes []Node `json:"nodes"`
}

func (d *dictionary) sections() []snapshot.Section {
	return []snapshot.Section{snapshot.Array(&d.bytes), snapshot.Array(&d.ends), snapshot.Array(&d.slots)}
}

func (g *Graph) sections() []snapshot.Section {
	sections := slices.Concat(
		[]snapshot.Section{snapshot.Array(&g.hash), snapshot.Array(&g.time)},
		g.keys.sections(),
		[]snapshot.Section{snapshot.Array(&g.ids.fate), snapshot.Array(&g.ids.suspect), snapshot.Array(&g.ids.adopted), snapshot.Array(&g.ids.serialOf)},
		g.ids.names.sections(),
	)
	for _, column := range g.numberColumns() {
		sections = append(sections, snapshot.Array(column))
	}
	for _, n := range g.nodes {
		sections = append(sections, n.values.sections()...)
	}
	if len(g.Undo) > 0 {
		sections = append(sections, snapshot.Array(&g.marks), snapshot.Array(&g.previous))
	}
	return sections
}

func (g *Graph) encodeManifest() []byte {
	encoded, err := json.Marshal(storedManifest{g.manifest, g.Nodes()})
	if err != nil {
		panic(err) // it holds only text and whole numbers
	}
	return encoded
}

// WriteTo writes the snapshot that Open takes.
func (g *Graph) WriteTo(w io.Writer) (int64, error) {
	file := snapshot.File{Kind: snapshot.Identities, Version: FormatVersion, Sections: [][]byte{g.encodeManifest()}}
	for _, section := range g.withPast().sections() {
		file.Sections = append(file.Sections, section.Bytes())
	}
	return file.WriteTo(w)
}

// Open uses a snapshot in place. Its bytes, which may be a mapped file, must
// start at a multiple of 8 and outlive the Graph.
func Open(data []byte) (*Graph, error) {
	g, err := snapshot.Read(data, readGraph)
	if errors.Is(err, snapshot.ErrDamaged) {
		err = errDamaged
	}
	return g, err
}

func readGraph(file snapshot.File) (*Graph, error) {
	switch {
	case len(file.Sections) == 0:
		return nil, errDamaged
	case file.Kind != snapshot.Identities:
		return nil, errors.New("this is a compiled library, not an identity graph")
	case file.Version > FormatVersion:
		return nil, fmt.Errorf("the identity graph has format %d, from a later release: upgrade guiyi", file.Version)
	}
	var stored storedManifest
	if json.Unmarshal(file.Sections[0], &stored) != nil {
		return nil, errDamaged
	}
	g := &Graph{manifest: stored.manifest}
	for _, node := range stored.Nodes {
		if node.Columns < 1 || node.Columns > len(file.Sections) {
			return nil, errDamaged
		}
		g.nodes = append(g.nodes, &nodeTable{Node: node, columns: make([][]uint32, node.Columns)})
	}
	sections := g.sections()
	if len(sections) != len(file.Sections)-1 {
		return nil, errDamaged
	}
	for i, section := range sections {
		section.Load(file.Sections[i+1])
	}
	if !g.isSound() {
		return nil, errDamaged
	}
	g.setLength(g.Rows() - g.PastRows)
	g.resetIndexes()
	return g, nil
}
