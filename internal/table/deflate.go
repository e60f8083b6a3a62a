package table

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

// Compressing costs as much as linking, so it is done where rows are encoded,
// on many threads. Each batch becomes a piece: deflate blocks that refer to
// nothing before them and end on a byte. Pieces in order are one stream, which
// any reader of gzip or zip takes.
const (
	pieceHeader = 16
	// Fewer bytes compress badly alone, and travel as they are.
	smallPiece = 16 << 10
)

type piece struct {
	rows, size int // before compression
	checksum   uint32
	data       []byte
}

func (p piece) isPacked() bool { return p.size >= smallPiece }

// nextPiece cuts the first piece from what a pieceEncoder made.
func nextPiece(encoded []byte) (p piece, rest []byte) {
	le := binary.LittleEndian
	end := pieceHeader + le.Uint32(encoded[12:])
	return piece{int(le.Uint32(encoded)), int(le.Uint32(encoded[4:])), le.Uint32(encoded[8:]), encoded[pieceHeader:end]}, encoded[end:]
}

func (p piece) unpack() ([]byte, error) {
	if !p.isPacked() {
		return p.data, nil
	}
	plain := make([]byte, p.size)
	_, err := io.ReadFull(flate.NewReader(bytes.NewReader(p.data)), plain)
	return plain, err
}

// isDamage reports whether reading gzip or zip failed because of its bytes.
func isDamage(err error) bool {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	return corrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) || errors.Is(err, zip.ErrChecksum) || errors.Is(err, zip.ErrFormat)
}

// pieceEncoder makes a piece of what another encoder makes.
type pieceEncoder struct{ encoder }

type packer struct {
	plain  []byte
	packed bytes.Buffer
	flate  *flate.Writer
}

var packers = sync.Pool{New: func() any { return new(packer) }}

func newFlate(to io.Writer) *flate.Writer {
	w, _ := flate.NewWriter(to, flate.BestSpeed) // only a level can be wrong
	return w
}

func (e pieceEncoder) encode(dst []byte, s sides) (_ []byte, err error) {
	p, _ := packers.Get().(*packer)
	defer packers.Put(p)
	if p.plain, err = e.encoder.encode(p.plain[:0], s); err != nil {
		return nil, err
	}
	data := p.plain
	if len(data) >= smallPiece {
		if p.packed.Reset(); p.flate == nil {
			p.flate = newFlate(nil)
		}
		p.flate.Reset(&p.packed)
		_, _ = p.flate.Write(data) // memory takes anything
		_ = p.flate.Flush()
		data = p.packed.Bytes()
	}
	for _, field := range [...]uint32{uint32(s.len()), uint32(len(p.plain)), crc32.ChecksumIEEE(p.plain), uint32(len(data))} {
		dst = binary.LittleEndian.AppendUint32(dst, field)
	}
	return append(dst, data...), nil
}

// deflateStream joins pieces and plain bytes into one deflate stream.
type deflateStream struct {
	out      countingWriter
	flate    *flate.Writer // for the plain bytes
	holding  bool          // flate has had bytes since the last piece
	size     uint64
	checksum uint32
}

type countingWriter struct {
	io.Writer
	size uint64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.size += uint64(len(p))
	return w.Writer.Write(p)
}

func newDeflateStream(out io.Writer) *deflateStream {
	d := &deflateStream{out: countingWriter{Writer: out}}
	d.flate = newFlate(&d.out)
	return d
}

func (d *deflateStream) writePlain(plain []byte) error {
	d.size, d.checksum, d.holding = d.size+uint64(len(plain)), crc32.Update(d.checksum, crc32.IEEETable, plain), true
	_, err := d.flate.Write(plain)
	return err
}

var zeros [32 << 10]byte

func (d *deflateStream) writePiece(p piece) error {
	if !p.isPacked() {
		return d.writePlain(p.data)
	}
	if d.holding {
		if err := d.flate.Flush(); err != nil {
			return err
		}
		d.flate.Reset(&d.out)
		d.holding = false
	}
	// A CRC is linear: that of two texts is the first's, run on through zeros, plus the second's.
	shifted := ^d.checksum
	for left := p.size; left > 0; left -= len(zeros) {
		shifted = crc32.Update(shifted, crc32.IEEETable, zeros[:min(left, len(zeros))])
	}
	d.size, d.checksum = d.size+uint64(p.size), ^shifted^p.checksum
	_, err := d.out.Write(p.data)
	return err
}

// gzipWriter makes a gzip file of one member from pieces.
type gzipWriter struct{ *deflateStream }

// newGzipWriter starts a file whose text starts with header.
func newGzipWriter(out io.Writer, header []byte) (gzipWriter, error) {
	w := gzipWriter{newDeflateStream(out)}
	if _, err := io.WriteString(out, "\x1f\x8b\x08\x00\x00\x00\x00\x00\x04\xff"); err != nil { // RFC 1952: no name or time, fastest
		return w, err
	}
	return w, w.writePlain(header)
}

func (w gzipWriter) Write(encoded []byte) (int, error) {
	for rest := encoded; len(rest) > 0; {
		var p piece
		p, rest = nextPiece(rest)
		if err := w.writePiece(p); err != nil {
			return 0, err
		}
	}
	return len(encoded), nil
}

func (w gzipWriter) Close() error {
	if err := w.flate.Close(); err != nil {
		return err
	}
	return binary.Write(&w.out, binary.LittleEndian, [...]uint32{w.checksum, uint32(w.size)})
}
