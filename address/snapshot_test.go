package address_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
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

// The source sections are spelt out here byte by byte, as users have stored
// them: a change to their form must fail this test.
func TestFirstFormatStillOpens(t *testing.T) {
	const (
		settings = "\x01\x04grid" + "\x02\x0f金陵晨曦苑\x02b3" + "\x00" + "\x00"
		head     = "\x00\x09南京市\x00\x00\x00\x00\x00\x0c阳光花园\x00" + "\x15南京市阳光花园"
		tail     = "\x043栋\x00\x00" + "\x043栋"
		rows     = "\x00\x00\x00\x00" + "\x34\x00\x00\x00" + "\x02b3" + "\x09专家楼" + "\x02G7"
	)
	file := snapshot.File{Kind: snapshot.Addresses, Sections: [][]byte{[]byte(settings), []byte(head + tail), []byte(rows)}}
	matcher := newMatcher(t, open(t, file.Encode()), defaults)
	for _, text := range []string{"阳光花园3号楼", "金陵晨曦苑", "阳光花园专家楼"} {
		if r := matcher.Link(text); r.ID != "b3" || r.Address != "南京市阳光花园3栋" || !slices.Equal(r.Extra, []string{"G7"}) {
			t.Errorf("%s gives %s", text, describe(r))
		}
	}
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
		t.Errorf("version %d now compiles to %s: raise formatVersion, and record the digest that it then gives", file.Version, got)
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
