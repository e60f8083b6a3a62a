package table

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	annotation "github.com/parquet-go/parquet-go/format"
)

// parquetSource reads a Parquet file. Lists, maps and structs become JSON.
type parquetSource struct {
	*input
	fields []*parquetField
	groups []parquet.RowGroup // those not yet opened
	leaves []leafReader

	row, groupEnd, total int64
	limit                int // the size at which the batch's last row is too long
	scratch              []byte
}

// leafReader steps through one column of a row group. Reading by column spares
// the library's making of rows, which holds a list whole however long it is.
type leafReader struct {
	chunk  parquet.ColumnChunkValueReader
	values []parquet.Value
	at     int
	err    error // io.EOF after the last value
}

// peek returns the next value, which is valid until the one after it is asked
// for. At the end or after a fault it is null.
func (l *leafReader) peek() *parquet.Value {
	if l.at == len(l.values) {
		l.refill()
	}
	return &l.values[l.at]
}

func (l *leafReader) refill() {
	n := 0
	if l.err == nil {
		n, l.err = l.chunk.ReadValues(l.values[:cap(l.values)])
	}
	if l.values, l.at = l.values[:n], 0; n == 0 {
		l.values = append(l.values, parquet.Value{})
	}
}

// take is peek, and moves on. Every row has a value in every column.
func (l *leafReader) take() *parquet.Value {
	value := l.peek()
	if l.at++; l.err == io.EOF { //nolint:errorlint // the library's own end, not one that it met
		l.err = io.ErrUnexpectedEOF
	}
	return value
}

// parquetField is a node of the schema.
type parquetField struct {
	parquet.Field
	codec
	optional, repeated, leaf bool // as Field says, without its calls
	children                 []*parquetField
	definition, repetition   int  // the levels of a value at this node
	first, end               int  // its leaves
	wrapper                  bool // a list's or map's scaffolding, which JSON leaves out
}

// recoverDamage turns the library's panics on damaged files into errors.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

func openParquet(in *input, expect []string) (_ source, err error) {
	defer recoverDamage(&err)
	if err := in.makeSeekable(); err != nil {
		return nil, err
	}
	if err := checkFooter(in); err != nil {
		return nil, fmt.Errorf("not a whole Parquet file: %w", err)
	}
	file, err := parquet.OpenFile(in, in.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(8<<10))
	if err != nil {
		return nil, fmt.Errorf("not a whole Parquet file: %w", err)
	}
	for _, group := range file.Metadata().RowGroups {
		for i := range group.Columns {
			// The library takes a column's codec from the first group.
			codec := file.Metadata().RowGroups[0].Columns[i].MetaData.Codec
			if codec == annotation.Lz4Raw && group.NumRows > 0 {
				if err := checkLZ4(in, &group.Columns[i].MetaData); err != nil {
					return nil, fmt.Errorf("the Parquet file is damaged: %w", err)
				}
			}
			if codec == annotation.LZO || codec == annotation.Lz4 {
				return nil, fmt.Errorf("cannot read Hadoop's %v compression: write the file with Snappy, zstd or gzip", codec)
			}
		}
	}
	s := &parquetSource{input: in, groups: file.RowGroups(), total: file.NumRows()}
	root := new(parquetField)
	root.addChildren(file.Schema(), false)
	if s.fields, s.leaves = root.children, make([]leafReader, root.end); len(s.fields) == 0 {
		return nil, errors.New("the file has no columns")
	}
	for i := range s.leaves {
		s.leaves[i].values = make([]parquet.Value, 0, 64)
	}
	// Impala and early Hive do not mark strings as such, but an address is never binary.
	for _, f := range s.fields {
		if f.kind == kindBytes && isAmong(f.Name(), expect) {
			f.codec = textCodec(kindText)
		}
	}
	return s, nil
}

func (f *parquetField) addChildren(node parquet.Node, isList bool) {
	for _, field := range node.Fields() {
		child := &parquetField{Field: field, definition: f.definition, repetition: f.repetition, first: f.end, end: f.end}
		child.optional, child.repeated, child.leaf = field.Optional(), field.Repeated(), field.Leaf()
		if !field.Required() {
			child.definition++
		}
		if field.Repeated() {
			child.repetition++
		}
		if field.Leaf() {
			child.codec = codecFor(field.Type())
			child.end++
		} else {
			list := false
			if logical := field.Type().LogicalType(); logical != nil {
				_, list = logical.Value.(*annotation.ListType)
				_, isMap := logical.Value.(*annotation.MapType)
				child.wrapper = list || isMap
			}
			child.addChildren(field, list)
			child.wrapper = (child.wrapper || isList && field.Name() != "array") && len(child.children) == 1
		}
		f.children, f.end = append(f.children, child), child.end
	}
}

func (f *parquetField) isFlat() bool { return f.leaf && !f.repeated }

func (s *parquetSource) columns() []Column {
	columns := make([]Column, len(s.fields))
	for i, f := range s.fields {
		if columns[i] = (Column{f.Name(), Type{kind: kindJSON}}); f.isFlat() {
			columns[i].Type = f.codec.Type
		}
	}
	return columns
}

func (s *parquetSource) fill(c *chunk) (err error) {
	defer recoverDamage(&err)
	for !c.full() {
		if s.row == s.groupEnd {
			if err := s.nextGroup(); err != nil || s.row == s.groupEnd {
				return err
			}
		}
		s.row++
		if err := s.appendRow(c); err != nil {
			return fmt.Errorf("row %d: %w", s.row, err)
		}
		c.endRow(int(s.row))
	}
	return nil
}

// nextGroup opens the next row group that has rows, if there is one.
func (s *parquetSource) nextGroup() error {
	for i := range s.leaves {
		if l := &s.leaves[i]; l.chunk != nil {
			if l.peek(); l.err != io.EOF { //nolint:errorlint // as in take
				return errors.Join(fmt.Errorf("the Parquet file is damaged: a column does not end at row %d", s.row), l.err)
			}
		}
	}
	s.closeGroup()
	for len(s.groups) > 0 {
		group := s.groups[0]
		if s.groups = s.groups[1:]; group.NumRows() <= 0 {
			continue
		}
		for i := range s.leaves {
			s.leaves[i] = leafReader{chunk: parquet.NewColumnChunkValueReader(group.ColumnChunks()[i]), values: s.leaves[i].values[:0]}
		}
		s.groupEnd += group.NumRows()
		return nil
	}
	if s.row != s.total {
		return fmt.Errorf("the Parquet file is damaged: it has %d of its %d rows", s.row, s.total)
	}
	return nil
}

func (s *parquetSource) closeGroup() {
	for i := range s.leaves {
		if l := &s.leaves[i]; l.chunk != nil {
			_, l.chunk = l.chunk.Close(), nil
		}
	}
}

func (s *parquetSource) appendRow(c *chunk) error {
	start := len(c.Bytes())
	s.limit = start + maxRowBytes
	for _, f := range s.fields {
		switch first := &s.leaves[f.first]; {
		case f.isFlat():
			if value := first.take(); value.IsNull() {
				c.AppendNull()
			} else {
				c.EndCell(f.format(c.Bytes(), *value))
			}
		case f.optional && first.peek().DefinitionLevel() == 0:
			s.skip(f)
			c.AppendNull()
		default:
			c.EndCell(s.appendJSON(c.Bytes(), f))
		}
		for i := f.first; i < f.end; i++ {
			if err := s.leaves[i].err; err != nil && err != io.EOF { //nolint:errorlint // as in take
				return fmt.Errorf("column %q cannot be read, and may be damaged: %w", f.Name(), err)
			}
		}
		if len(c.Bytes()) > s.limit {
			return errRowTooLong
		}
	}
	if !ValidUTF8(c.Bytes()[start:]) {
		return errors.New("a string is not UTF-8, as Parquet requires")
	}
	return nil
}

// skip takes what stands for a field that is null or an empty list.
func (s *parquetSource) skip(f *parquetField) {
	for i := f.first; i < f.end; i++ {
		s.leaves[i].take()
	}
}

// appendJSON takes one value of a field, null or a list as its levels say.
func (s *parquetSource) appendJSON(dst []byte, f *parquetField) []byte {
	first := &s.leaves[f.first]
	if first.peek().DefinitionLevel() < f.definition {
		if s.skip(f); f.repeated {
			return append(dst, "[]"...)
		}
		return append(dst, "null"...)
	}
	if !f.repeated {
		return s.appendElement(dst, f)
	}
	dst = s.appendElement(append(dst, '['), f)
	for first.peek().RepetitionLevel() == f.repetition && len(dst) <= s.limit {
		dst = s.appendElement(append(dst, ','), f)
	}
	return append(dst, ']')
}

func (s *parquetSource) appendElement(dst []byte, f *parquetField) []byte {
	if f.leaf {
		if value := s.leaves[f.first].take(); !value.IsNull() {
			s.scratch = f.format(s.scratch[:0], *value)
			return appendJSONValue(dst, string(s.scratch), f.kind)
		}
		return append(dst, "null"...)
	}
	if f.wrapper {
		return s.appendJSON(dst, f.children[0])
	}
	dst = append(dst, '{')
	for i, child := range f.children {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = s.appendJSON(append(AppendJSONString(dst, child.Name()), ':'), child)
	}
	return append(dst, '}')
}

func (s *parquetSource) progress() (done, total int64) { return s.row, s.total }

func (s *parquetSource) close() error {
	s.closeGroup()
	return s.input.close()
}
