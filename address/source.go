package address

import (
	"encoding/binary"
	"iter"
	"unsafe"
)

// This file reads and writes the sections that hold the user's own data, which
// layout.go describes.

type userData struct{ settings, shared, rows []byte }

func appendString(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// readString returns a string that shares data's memory, and what follows it.
func readString(data []byte) (string, []byte) {
	start, end := stringAt(data, 0)
	return viewOf(data[start:end]), data[end:]
}

// stringAt is small enough to be inlined, unlike binary.Uvarint.
func stringAt(data []byte, at int) (start, end int) {
	for shift := 0; ; shift += 7 {
		b := data[at]
		at++
		if end |= int(b&0x7F) << (shift & 31); b < 0x80 {
			return at, at + end
		}
	}
}

// skipStrings returns the size of the strings that data starts with, or -1 if it ends before they do.
func skipStrings(data []byte, count uint64) (size int) {
	for range count {
		length, prefix := binary.Uvarint(data[size:])
		if prefix <= 0 || prefix > binary.MaxVarintLen32 || length > uint64(len(data)-size-prefix) {
			return -1
		}
		size += prefix + int(length)
	}
	return size
}

func viewOf(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

const rowHeaderSize = 8

// storedRow is a row of the rows section.
type storedRow struct {
	head, tail  uint32
	id, aliases string
	rest        []byte // starts with the extra columns
}

func (s *userData) rowAt(id rowID) (row storedRow) {
	row.head, row.tail = s.sharedOffsets(id)
	start, end := stringAt(s.rows, int(id)-1+rowHeaderSize)
	row.id = viewOf(s.rows[start:end])
	start, end = stringAt(s.rows, end)
	row.aliases, row.rest = viewOf(s.rows[start:end]), s.rows[end:]
	return row
}

func (s *userData) sharedOffsets(id rowID) (head, tail uint32) {
	return binary.LittleEndian.Uint32(s.rows[id-1:]), binary.LittleEndian.Uint32(s.rows[id+3:])
}

// readShared reads a head or a tail into fields, and returns its piece of the address.
func (s *userData) readShared(offset uint32, fields []string) string {
	data := viewOf(s.shared)
	at := int(offset)
	for i := range fields {
		start, end := at+1, at+1+int(data[at])
		if data[at] >= 0x80 {
			start, end = stringAt(s.shared, at)
		}
		fields[i], at = data[start:end], end
	}
	start, end := stringAt(s.shared, at)
	return data[start:end]
}

func (f *Fields) head() []string { return f[Province:Building] }
func (f *Fields) tail() []string { return f[Building:] }

// hasWholeRows reports whether sourceRows can read the rows.
func (s *userData) hasWholeRows(extraColumns int) bool {
	var f Fields
	isShared := func(offset uint32, fields []string) bool {
		return int(offset) < len(s.shared) && skipStrings(s.shared[offset:], uint64(len(fields))+1) > 0
	}
	for at := 0; at < len(s.rows); {
		if len(s.rows)-at < rowHeaderSize {
			return false
		}
		head, tail := s.sharedOffsets(rowID(at + 1))
		size := skipStrings(s.rows[at+rowHeaderSize:], uint64(2+extraColumns))
		if size < 0 || !isShared(head, f.head()) || !isShared(tail, f.tail()) {
			return false
		}
		at += rowHeaderSize + size
	}
	return true
}

// sourceRows yields the stored rows in their first order, reusing one Row.
func (s *userData) sourceRows(extraColumns int) iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		row := Row{Extra: make([]string, extraColumns)}
		for data := s.rows; len(data) > 0; {
			stored := s.rowAt(rowID(len(s.rows) - len(data) + 1))
			row.Line++
			row.ID, row.Aliases, data = stored.id, stored.aliases, stored.rest
			row.Address = s.readShared(stored.head, row.Fields.head()) + s.readShared(stored.tail, row.Fields.tail())
			for i := range row.Extra {
				row.Extra[i], data = readString(data)
			}
			if !yield(&row) {
				return
			}
		}
	}
}

// settings is what a library has beside its rows.
type settings struct {
	extraColumns []string
	aliases      []Alias
	divisions    []Division
	wordTables   []string
	reviewed     []ReviewedAlias
}

func (s *settings) encode() (data []byte) {
	var aliases, divisions []string
	for _, alias := range s.aliases {
		aliases = append(aliases, alias.Name, alias.ID)
	}
	for _, d := range s.divisions {
		divisions = append(divisions, d.Code, d.Name, d.Parent, d.Aliases)
	}
	lists := [][]string{s.extraColumns, aliases, divisions, s.wordTables}
	if len(s.reviewed) > 0 { // most snapshots end without this list
		var reviewed []string
		for _, alias := range s.reviewed {
			reviewed = append(reviewed, alias.Place, alias.Address, alias.PlaceID)
		}
		lists = append(lists, reviewed)
	}
	for _, list := range lists {
		data = binary.AppendUvarint(data, uint64(len(list)))
		for _, item := range list {
			data = appendString(data, item)
		}
	}
	return data
}

// decodeSettings also reports whether the data is whole.
func decodeSettings(data []byte) (s settings, whole bool) {
	whole = true
	next := func(group uint64) (list []string) {
		count, size := binary.Uvarint(data)
		if data = data[max(size, 0):]; size < 0 || count%group != 0 || skipStrings(data, count) < 0 {
			whole = false
			return nil
		}
		for range count {
			var item string
			item, data = readString(data)
			list = append(list, item)
		}
		return list
	}
	s.extraColumns = next(1)
	for list := next(2); len(list) > 0; list = list[2:] {
		s.aliases = append(s.aliases, Alias{Line: len(s.aliases) + 1, Name: list[0], ID: list[1]})
	}
	for list := next(4); len(list) > 0; list = list[4:] {
		s.divisions = append(s.divisions, Division{Code: list[0], Name: list[1], Parent: list[2], Aliases: list[3]})
	}
	s.wordTables = next(1)
	for list := next(3); len(list) > 0; list = list[3:] {
		s.reviewed = append(s.reviewed, ReviewedAlias{Place: list[0], Address: list[1], PlaceID: list[2]})
	}
	return s, whole
}

func (r storedRow) appendExtra(dst []string, count int) []string {
	for data := r.rest; count > 0; count-- {
		var value string
		value, data = readString(data)
		dst = append(dst, value)
	}
	return dst
}
