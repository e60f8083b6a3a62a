package serve

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"strconv"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/guiyi/guiyi/linker"
)

// structFields counts the fields of LinkedAddress and LinkedOrg that are numbered as
// the result columns are, from 1. One more field holds all further columns.
var structFields = map[sectionKind]int{addressKind: 21, orgKind: 5}

// resultWriter writes a workspace's results to its response. The library
// writes all that surrounds the rows. The rows are appended here, since
// generated code allocates each cell and makes several calls to write it.
type resultWriter struct {
	*workspace
	compact bool
	columns []linker.Column
	fields  int // one of structFields, for writeLinkResponse
}

func (w *resultWriter) writeLinkResponse(ctx context.Context, out thrift.TProtocol) error {
	return errors.Join(
		beginSuccess(ctx, out),
		w.writeRows(ctx, out, 1, thrift.STRUCT, w.appendStruct),
		endSuccess(ctx, out),
	)
}

func (w *resultWriter) writeTableResponse(ctx context.Context, out thrift.TProtocol) error {
	err := errors.Join(
		beginSuccess(ctx, out),
		out.WriteFieldBegin(ctx, "columns", thrift.LIST, 1),
		out.WriteListBegin(ctx, thrift.STRING, len(w.columns)),
	)
	for _, column := range w.columns {
		w.response.Write(w.appendString(w.response.AvailableBuffer(), column.Name))
	}
	return errors.Join(err, w.writeRows(ctx, out, 2, thrift.LIST, w.appendCells), endSuccess(ctx, out))
}

// beginSuccess opens a call's result, and the response that is its field 0.
// Neither protocol marks the end of a field or of a list.
func beginSuccess(ctx context.Context, out thrift.TProtocol) error {
	return errors.Join(out.WriteStructBegin(ctx, "result"), out.WriteFieldBegin(ctx, "success", thrift.STRUCT, 0), out.WriteStructBegin(ctx, "response"))
}

func endSuccess(ctx context.Context, out thrift.TProtocol) error {
	return errors.Join(out.WriteFieldStop(ctx), out.WriteStructEnd(ctx), out.WriteFieldStop(ctx), out.WriteStructEnd(ctx))
}

func (w *resultWriter) writeRows(ctx context.Context, out thrift.TProtocol, field int16, kind thrift.TType, appendRow func([]byte, int) []byte) error {
	err := errors.Join(out.WriteFieldBegin(ctx, "rows", thrift.LIST, field), out.WriteListBegin(ctx, kind, w.results.Len()))
	dst := w.response.AvailableBuffer()
	for row := range w.results.Len() {
		dst = appendRow(dst, row)
	}
	w.response.Write(dst)
	return err
}

func (w *resultWriter) appendStruct(dst []byte, row int) []byte {
	last := 0
	for field := 1; field <= w.fields; field++ {
		switch cell := w.results.Cell(row, field-1); {
		case cell == "":
			continue
		case w.columns[field-1].Numeric:
			score, _ := strconv.ParseFloat(cell, 64) // the linker wrote it
			dst = w.appendDouble(w.appendField(dst, thrift.DOUBLE, thrift.COMPACT_DOUBLE, field, last), score)
		default:
			dst = w.appendString(w.appendField(dst, thrift.STRING, thrift.COMPACT_BINARY, field, last), cell)
		}
		last = field
	}
	if len(w.columns) > w.fields {
		dst = w.appendCarried(w.appendField(dst, thrift.MAP, thrift.COMPACT_MAP, w.fields+1, last), row)
	}
	return append(dst, thrift.STOP)
}

func (w *resultWriter) appendCarried(dst []byte, row int) []byte {
	count := 0
	for i := w.fields; i < len(w.columns); i++ {
		if !w.results.IsNull(row, i) {
			count++
		}
	}
	if !w.compact {
		dst = w.appendSize(append(dst, thrift.STRING, thrift.STRING), count)
	} else if dst = w.appendSize(dst, count); count > 0 {
		dst = append(dst, thrift.COMPACT_BINARY<<4|thrift.COMPACT_BINARY)
	}
	for i := w.fields; i < len(w.columns); i++ {
		if !w.results.IsNull(row, i) {
			dst = w.appendString(w.appendString(dst, w.columns[i].Name), w.results.Cell(row, i))
		}
	}
	return dst
}

func (w *resultWriter) appendCells(dst []byte, row int) []byte {
	if w.compact {
		dst = append(dst, 0xf0|thrift.COMPACT_BINARY) // the form whose size follows
	} else {
		dst = append(dst, thrift.STRING)
	}
	dst = w.appendSize(dst, len(w.columns))
	for i := range w.columns {
		dst = w.appendString(dst, w.results.Cell(row, i))
	}
	return dst
}

// appendField takes a type as each protocol numbers it. The id is below 64.
func (w *resultWriter) appendField(dst []byte, binaryType, compactType byte, id, lastID int) []byte {
	switch {
	case !w.compact:
		return append(dst, binaryType, 0, byte(id))
	case id-lastID <= 15:
		return append(dst, byte(id-lastID)<<4|compactType)
	}
	return append(dst, compactType, byte(id)<<1) // zigzag
}

func (w *resultWriter) appendSize(dst []byte, size int) []byte {
	if w.compact {
		return binary.AppendUvarint(dst, uint64(size))
	}
	return binary.BigEndian.AppendUint32(dst, uint32(size))
}

func (w *resultWriter) appendString(dst []byte, text string) []byte {
	return append(w.appendSize(dst, len(text)), text...)
}

func (w *resultWriter) appendDouble(dst []byte, value float64) []byte {
	if w.compact {
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
	}
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(value))
}
