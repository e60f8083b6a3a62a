// Package snapshottest lets fuzz targets reach the code behind a snapshot's checksum.
package snapshottest

import (
	"slices"
	"testing"

	"github.com/guiyi/guiyi/internal/snapshot"
)

// Fuzz calls try with changed copies of a snapshot, whose checksums are right.
// Each has some bytes of one section replaced, or that section cut short.
func Fuzz(f *testing.F, whole []byte, try func(t *testing.T, changed []byte)) {
	file, err := snapshot.Decode(whole)
	if err != nil {
		f.Fatal(err)
	}
	for i, section := range file.Sections {
		f.Add(uint8(i), uint32(len(section)/2), []byte{})
		f.Add(uint8(i), uint32(len(section)/32*16+4), []byte{0xff, 0xff, 0xff, 0x7f})
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint32, patch []byte) {
		changed := file
		changed.Sections = slices.Clone(file.Sections)
		section := &changed.Sections[int(which)%len(file.Sections)]
		if start := int(at) % (len(*section) + 1); len(patch) == 0 {
			*section = (*section)[:start]
		} else {
			*section = slices.Concat((*section)[:start], patch, (*section)[min(start+len(patch), len(*section)):])
		}
		try(t, changed.Encode())
	})
}
