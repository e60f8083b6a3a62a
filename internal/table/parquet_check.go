package table

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	annotation "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// checkFooter steps through the footer without keeping any of it. The library
// makes room for a list before reading it, so a damaged length could end the process.
func checkFooter(in *input) error {
	var tail [8]byte
	if _, err := in.ReadAt(tail[:], in.size-8); err != nil || string(tail[4:7]) != "PAR" {
		return errors.New("it does not end as one does")
	}
	if tail[7] == 'E' {
		return errors.New("it is encrypted")
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if size > in.size-8 {
		return io.ErrUnexpectedEOF
	}
	footer := make([]byte, size)
	if _, err := in.ReadAt(footer, in.size-8-size); err != nil {
		return err
	}
	return thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(footer)).Decode(new(struct{}))
}

// checkLZ4 unpacks each page of a column once ahead. The library takes any fault
// in LZ4 for a lack of room, and doubles its buffer until memory runs out.
func checkLZ4(in *input, column *annotation.ColumnMetaData) error {
	pages := bufio.NewReader(io.NewSectionReader(in, cmp.Or(column.DictionaryPageOffset, column.DataPageOffset), column.TotalCompressedSize))
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	var packed, plain []byte
	for {
		if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		var header annotation.PageHeader
		if err := decoder.Decode(&header); err != nil {
			return err
		}
		const mostGrowth = 255 // LZ4's own
		size, plainSize := int(header.CompressedPageSize), int(header.UncompressedPageSize)
		if int64(size) > in.size || plainSize > mostGrowth*size {
			return io.ErrUnexpectedEOF
		}
		packed, plain = slices.Grow(packed[:0], size)[:size], slices.Grow(plain[:0], plainSize)[:plainSize]
		if _, err := io.ReadFull(pages, packed); err != nil {
			return err
		}
		block := packed
		if v2 := header.DataPageHeaderV2; header.Type == annotation.DataPageV2 {
			if v2.V.IsCompressed.Valid && !v2.V.IsCompressed.V {
				continue
			}
			block = packed[v2.V.RepetitionLevelsByteLength+v2.V.DefinitionLevelsByteLength:]
		}
		if _, err := lz4.UncompressBlock(block, plain); err != nil {
			return err
		}
	}
}
