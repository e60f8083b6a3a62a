// Package snapshot is the container of compiled libraries: numbered sections
// of flat, pointer-free arrays that are used in place, straight from a mapped
// file.
//
// All numbers are little-endian.
//
//	magic     8 bytes, "GUIYISNP"
//	checksum  uint64, XXH3 of everything after it
//	kind      uint32, what was compiled
//	version   uint32, of that kind's sections
//	count     uint64, of sections
//	lengths   count × uint64, in bytes
//	sections  each starting at a multiple of 64 bytes
package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Magic starts every snapshot.
const Magic = "GUIYISNP"

// Kind says what a snapshot was compiled from.
type Kind uint32

// Stored files carry these numbers, so they never change.
const (
	Addresses     Kind = 1 // a standard address library
	Identities    Kind = 2 // the graph of an identity store
	Organisations Kind = 3 // a registry of organisations
)

const (
	checksumAt = 8
	kindAt     = 16
	versionAt  = 20
	countAt    = 24
	lengthsAt  = 32
	alignment  = 64
)

// ErrDamaged is returned for bytes that are not a whole, unchanged snapshot.
var ErrDamaged = errors.New("the snapshot is damaged or cut short; copy it again, or rebuild it with `guiyi index`")

// File is a snapshot's content.
type File struct {
	Kind     Kind
	Version  uint32
	Sections [][]byte
}

// Encode returns the file's bytes.
func (f File) Encode() []byte { return bytes.Join(f.pieces(), nil) }

// WriteTo writes the file's bytes without copying its sections.
func (f File) WriteTo(w io.Writer) (written int64, err error) {
	for _, piece := range f.pieces() {
		n, err := w.Write(piece)
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

// pieces returns the header, then each section after its padding.
func (f File) pieces() [][]byte {
	header := append([]byte(Magic), make([]byte, kindAt-checksumAt)...)
	header = binary.LittleEndian.AppendUint32(header, uint32(f.Kind))
	header = binary.LittleEndian.AppendUint32(header, f.Version)
	header = binary.LittleEndian.AppendUint64(header, uint64(len(f.Sections)))
	for _, section := range f.Sections {
		header = binary.LittleEndian.AppendUint64(header, uint64(len(section)))
	}
	pieces, end := [][]byte{header}, len(header)
	for _, section := range f.Sections {
		pieces = append(pieces, make([]byte, aligned(end)-end), section)
		end = aligned(end) + len(section)
	}
	sum := xxh3.New()
	_, _ = sum.Write(header[kindAt:]) // a hash cannot fail
	for _, piece := range pieces[1:] {
		_, _ = sum.Write(piece)
	}
	binary.LittleEndian.PutUint64(header[checksumAt:], sum.Sum64())
	return pieces
}

// Decode checks data and returns sections that share its memory.
func Decode(data []byte) (File, error) {
	return Read(data, func(file File) (File, error) { return file, nil })
}

// Read returns what load makes of data's sections. It checks the checksum
// meanwhile, so load must bear any bytes; a wrong checksum outranks its error.
func Read[T any](data []byte, load func(File) (T, error)) (none T, err error) {
	file, err := split(data)
	if err != nil {
		return none, err
	}
	sum := make(chan uint64, 1)
	go func() { sum <- xxh3.Hash(data[kindAt:]) }()
	loaded, err := load(file)
	if <-sum != binary.LittleEndian.Uint64(data[checksumAt:]) {
		return none, ErrDamaged
	}
	return loaded, err
}

// Divides reports whether bounds cut an array of this length into consecutive parts.
func Divides[T uint32 | uint64](bounds []T, length int) bool {
	return len(bounds) > 0 && uint64(bounds[len(bounds)-1]) == uint64(length) && slices.IsSorted(bounds)
}

func split(data []byte) (File, error) {
	if len(data) < lengthsAt || string(data[:checksumAt]) != Magic {
		return File{}, ErrDamaged
	}
	file := File{Kind: Kind(binary.LittleEndian.Uint32(data[kindAt:])), Version: binary.LittleEndian.Uint32(data[versionAt:])}
	count := binary.LittleEndian.Uint64(data[countAt:])
	if count > uint64(len(data)-lengthsAt)/8 {
		return File{}, ErrDamaged
	}
	end := lengthsAt + 8*int(count)
	for i := range int(count) {
		start, length := aligned(end), binary.LittleEndian.Uint64(data[lengthsAt+8*i:])
		if start > len(data) || length > uint64(len(data)-start) {
			return File{}, ErrDamaged
		}
		end = start + int(length)
		file.Sections = append(file.Sections, data[start:end:end])
	}
	return file, nil
}

func aligned(n int) int { return (n + alignment - 1) &^ (alignment - 1) }

// Section binds an array of a pointer-free type to its place in a File, so
// that one list of them serves both writing and reading.
type Section interface {
	Bytes() []byte
	Load(section []byte)
}

// Array returns the Section that holds *items.
func Array[T any](items *[]T) Section { return array[T]{items} }

type array[T any] struct{ items *[]T }

func (a array[T]) Bytes() []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*a.items))), len(*a.items)*int(unsafe.Sizeof(item)))
}

func (a array[T]) Load(section []byte) {
	var item T
	if *a.items = nil; len(section) >= int(unsafe.Sizeof(item)) {
		*a.items = unsafe.Slice((*T)(unsafe.Pointer(&section[0])), len(section)/int(unsafe.Sizeof(item)))
	}
}
