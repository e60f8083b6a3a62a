package snapshot_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/internal/snapshot"
)

// TestMain seeds the property tests; -rapid.seed=0 draws a fresh seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var sample = snapshot.File{Kind: snapshot.Addresses, Version: 7, Sections: [][]byte{[]byte("abc"), nil, []byte("de")}}

// sealed puts the magic and a right checksum before a body.
func sealed(body []byte) []byte {
	return append(binary.LittleEndian.AppendUint64([]byte(snapshot.Magic), xxh3.Hash(body)), body...)
}

func equal(a, b snapshot.File) bool {
	return a.Kind == b.Kind && a.Version == b.Version && slices.EqualFunc(a.Sections, b.Sections, bytes.Equal)
}

// Users keep their snapshots, so the container's bytes may never change.
func TestLayout(t *testing.T) {
	body := make([]byte, 130-16)
	body[0], body[4], body[8] = 1, 7, 3 // kind, version, count
	body[16], body[24], body[32] = 3, 0, 2
	copy(body[64-16:], "abc")
	copy(body[128-16:], "de")
	if got, want := sample.Encode(), sealed(body); !bytes.Equal(got, want) || string(got[:8]) != "GUIYISNP" {
		t.Errorf("got  %x\nwant %x", got, want)
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := snapshot.File{
			Kind:     snapshot.Kind(rapid.Uint32().Draw(t, "kind")),
			Version:  rapid.Uint32().Draw(t, "version"),
			Sections: rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 200)).Draw(t, "sections"),
		}
		data := want.Encode()
		got, err := snapshot.Decode(data)
		if err != nil || !equal(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
		for i, section := range got.Sections {
			if len(section) == 0 {
				continue
			}
			offset := uintptr(unsafe.Pointer(&section[0])) - uintptr(unsafe.Pointer(&data[0]))
			if offset%64 != 0 || offset >= uintptr(len(data)) || cap(section) != len(section) {
				t.Fatalf("section %d is not an aligned, closed view of the data: offset %d", i, offset)
			}
		}
	})
}

func TestAnyDamageIsRefused(t *testing.T) {
	data := sample.Encode()
	damaged := [][]byte{append(slices.Clone(data), 0)}
	for i := range data {
		damaged = append(damaged, data[:i])
		for bit := range 8 {
			flipped := slices.Clone(data)
			flipped[i] ^= 1 << bit
			damaged = append(damaged, flipped)
		}
	}
	const countAt, firstLengthAt = 24, 32
	for _, at := range []int{countAt, firstLengthAt} {
		for _, size := range []uint64{uint64(len(data)), math.MaxInt64, math.MaxUint64} {
			oversized := slices.Clone(data)
			binary.LittleEndian.PutUint64(oversized[at:], size)
			damaged = append(damaged, sealed(oversized[16:]))
		}
	}
	for _, bad := range damaged {
		if _, err := snapshot.Decode(bad); !errors.Is(err, snapshot.ErrDamaged) {
			t.Fatalf("%x gives error %v", bad, err)
		}
	}
}

func TestArrayRoundTrip(t *testing.T) {
	type item struct {
		Key   uint64
		Value uint32
	}
	for _, want := range [][]item{nil, {{1, 2}, {math.MaxUint64, 4}}} {
		file, err := snapshot.Decode(snapshot.File{Sections: [][]byte{snapshot.Array(&want).Bytes()}}.Encode())
		if err != nil {
			t.Fatal(err)
		}
		got := []item{{9, 9}}
		if snapshot.Array(&got).Load(file.Sections[0]); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample.Encode()[16:])
	f.Add(sample.Encode())
	f.Fuzz(func(t *testing.T, body []byte) {
		// Sealing gets the input past the checksum, to the code that reads lengths.
		for _, data := range [][]byte{body, sealed(body)} {
			file, err := snapshot.Decode(data)
			if err != nil {
				continue
			}
			if again, err := snapshot.Decode(file.Encode()); err != nil || !equal(again, file) {
				t.Errorf("%v comes back as %v, %v", file, again, err)
			}
		}
	})
}
