package address_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/internal/snapshot"
)

// richSnapshot has some of everything that a snapshot carries.
func richSnapshot(t *testing.T) []byte {
	t.Helper()
	builder := address.NewBuilder([]string{"grid"})
	for _, r := range estates.rows() {
		r.Extra = []string{"grid of " + r.ID}
		builder.Add(&r)
	}
	builder.AddAlias(address.Alias{Name: "金陵晨曦苑", ID: "yg"})
	err := errors.Join(builder.AddWords("building: 号馆"), builder.AddDivision(address.Division{Code: "320115900", Name: "云湖街道", Parent: "320115"}))
	if err != nil {
		t.Fatal(err)
	}
	data, _, err := builder.Build()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func reencoded(t *testing.T, data []byte, edit func(*snapshot.File)) []byte {
	t.Helper()
	file, err := snapshot.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	edit(&file)
	return file.Encode()
}

func TestDamagedSnapshotIsRefused(t *testing.T) {
	data := richSnapshot(t)
	flipped := slices.Clone(data)
	flipped[len(data)/2] ^= 1
	for damage, bad := range map[string][]byte{
		"empty":            nil,
		"a table":          []byte("id,address\n1,南京市江宁区天元路88号阳光花园\n"),
		"cut short":        data[:len(data)-1],
		"extended":         append(slices.Clone(data), 0),
		"one bit flipped":  flipped,
		"sections missing": reencoded(t, data, func(f *snapshot.File) { f.Sections = f.Sections[:5] }),
		"an array emptied": reencoded(t, data, func(f *snapshot.File) { f.Sections[3] = nil }),
		"settings cut":     reencoded(t, data, func(f *snapshot.File) { f.Sections[0] = f.Sections[0][:4] }),
		"old, rows cut":    reencoded(t, data, func(f *snapshot.File) { f.Version, f.Sections[2] = 0, f.Sections[2][:len(f.Sections[2])-1] }),
		"old, heads cut":   reencoded(t, data, func(f *snapshot.File) { f.Version, f.Sections[1] = 0, f.Sections[1][:9] }),
		"old, and no rows": reencoded(t, data, func(f *snapshot.File) { f.Version, f.Sections = 0, f.Sections[:2] }),
	} {
		if _, err := address.Open(bad); !errors.Is(err, snapshot.ErrDamaged) {
			t.Errorf("%s: got error %v", damage, err)
		}
	}
	if _, err := address.Open(reencoded(t, data, func(f *snapshot.File) { f.Kind++ })); err == nil {
		t.Error("a snapshot of another kind was opened")
	}
}

func TestOtherFormatVersionsAreRebuilt(t *testing.T) {
	data := richSnapshot(t)
	texts := []string{"金陵晨曦苑3号馆2单元501", "电信宿舍5-201", "江宁区云湖街道", "幸福家园"}
	for _, r := range estates.rows() {
		texts = append(texts, r.Address)
	}
	current := newMatcher(t, open(t, data), defaults)
	for version, edit := range map[string]func(*snapshot.File){
		"older": func(f *snapshot.File) { f.Version, f.Sections = f.Version-1, f.Sections[:3] },
		"newer": func(f *snapshot.File) { f.Version, f.Sections = f.Version+1, append(f.Sections[:3], []byte("unknown")) },
	} {
		rebuilt := newMatcher(t, open(t, reencoded(t, data, edit)), defaults)
		for _, text := range texts {
			if got, want := describe(rebuilt.Link(text)), describe(current.Link(text)); got != want {
				t.Errorf("%s: %s gives\n%s, want\n%s", version, text, got, want)
			}
		}
	}
}

// storedSample returns the source sections of a snapshot that version 1 wrote.
// The others are left out of the file, as the divisions in them take 14 MB.
func storedSample(t testing.TB) [][]byte {
	t.Helper()
	data, err := os.ReadFile("testdata/format1.source")
	if err != nil {
		t.Fatal(err)
	}
	file, err := snapshot.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return file.Sections
}

func TestFirstFormatStillOpens(t *testing.T) {
	index := open(t, snapshot.File{Kind: snapshot.Addresses, Sections: storedSample(t)}.Encode())
	matcher := newMatcher(t, index, defaults)
	for _, text := range []string{"阳光花园3号楼", "金陵晨曦苑", "阳光花园专家楼", "江宁区云湖街道阳光花园3号馆"} {
		r := matcher.Link(text)
		if r.ID != "b3" || r.Address != "南京市江宁区云湖街道阳光花园3栋" || r.DivisionCode != "320115900" || r.PlaceID != "71e91e00a56a1eec" || !slices.Equal(r.Extra, []string{"G7"}) {
			t.Errorf("%s gives %s", text, describe(r))
		}
	}
	// While the version stands, that snapshot is used as it is, so it must be what a build gives now.
	data, _, err := index.Source().Build()
	if got := fmt.Sprintf("%.8x", sha256.Sum256(data)); err != nil || address.FormatVersion == 1 && got != "659381cbac4356a1" {
		t.Errorf("the sample compiles to %s, error %v", got, err)
	}
}

// FuzzOpen gives its sections a good checksum, as any other is refused before they are read.
func FuzzOpen(f *testing.F) {
	sample := storedSample(f)
	f.Add(sample[0], sample[1], sample[2])
	f.Fuzz(func(t *testing.T, settings, shared, rows []byte) {
		index, err := address.Open(snapshot.File{Kind: snapshot.Addresses, Sections: [][]byte{settings, shared, rows}}.Encode())
		if err != nil {
			return
		}
		const text = "南京市江宁区阳光花园3栋"
		checkResult(t, text, newMatcher(t, index, defaults).Link(text), false)
	})
}

// A stored snapshot of the current version is used as it stands, so whatever
// changes the compiled bytes must also raise the version.
func TestCompiledFormChangesOnlyWithItsVersion(t *testing.T) {
	digests := map[int]string{1: "4b1138076729b378"}
	data := richSnapshot(t)
	file, err := snapshot.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%.8x", sha256.Sum256(data)); got != digests[int(file.Version)] {
		t.Errorf("version %d now compiles to %s: raise FormatVersion, and record the digest that it then gives", file.Version, got)
	}
}

func TestSourceCanBeExtended(t *testing.T) {
	builder := open(t, richSnapshot(t)).Source()
	builder.Add(&address.Row{ID: "new", Address: "南京市江宁区紫金华府", Extra: []string{""}})
	checkLinks(t, "extended", matcherOf(t, builder), links{
		{"紫金华府", linked("new")},
		{"金陵晨曦苑3号馆2单元501", linked("yg3-2-501")},
	})
}
