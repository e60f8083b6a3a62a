package udf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/guiyi/guiyi/rows"
)

const (
	numberSize = 4
	nullLength = math.MaxUint32 // -1
)

var errMalformed = errors.New("malformed request: this command is only for guiyi-udf.jar to run")

// message is a reply being built, whole, so that it takes one write.
type message []byte

func (m *message) reset() { *m = binary.BigEndian.AppendUint32((*m)[:0], 0) }

// append adds a cell, which is NULL if it is empty.
func (m *message) append(cell string) {
	length := uint32(len(cell))
	if length == 0 {
		length = nullLength
	}
	*m = append(binary.BigEndian.AppendUint32(*m, length), cell...)
}

func (m *message) finish() []byte {
	binary.BigEndian.PutUint32(*m, uint32(len(*m)-numberSize))
	return *m
}

// reader reads requests.
type reader struct {
	source io.LimitedReader
	body   bytes.Buffer
	cells  [][]byte // nil for NULL
}

func newReader(requests io.Reader) *reader {
	return &reader{source: io.LimitedReader{R: bufio.NewReader(requests)}}
}

// take reads size bytes. Memory grows with what arrives, not with what was announced.
func (r *reader) take(size uint32) ([]byte, error) {
	r.body.Reset()
	r.source.N = int64(size)
	if _, err := r.body.ReadFrom(&r.source); err != nil {
		return nil, err
	}
	if r.source.N > 0 {
		return nil, errMalformed
	}
	return r.body.Bytes(), nil
}

// read fills r.cells, or returns io.EOF if there are no more requests.
func (r *reader) read() error {
	size, err := r.take(numberSize)
	if errors.Is(err, errMalformed) && r.body.Len() == 0 {
		return io.EOF
	} else if err != nil {
		return err
	}
	rest, err := r.take(binary.BigEndian.Uint32(size))
	if err != nil {
		return err
	}
	r.cells = r.cells[:0]
	for len(rest) >= numberSize {
		length := binary.BigEndian.Uint32(rest)
		switch rest = rest[numberSize:]; {
		case length == nullLength:
			r.cells = append(r.cells, nil)
		case length > uint32(len(rest)):
			return errMalformed
		default:
			r.cells, rest = append(r.cells, rest[:length]), rest[length:]
		}
	}
	if len(rest) > 0 {
		return errMalformed
	}
	return nil
}

func (r *reader) readTexts() ([]string, error) {
	if err := r.read(); err != nil {
		return nil, err
	}
	var texts []string
	for _, cell := range r.cells {
		texts = append(texts, string(cell))
	}
	return texts, nil
}

func (r *reader) readRow(batch *rows.Batch) error {
	if err := r.read(); err != nil {
		return err
	}
	if len(r.cells) != batch.Width() {
		return errMalformed
	}
	for _, cell := range r.cells {
		if cell == nil {
			batch.AppendNull()
		} else {
			batch.AppendBytes(cell)
		}
	}
	return nil
}
