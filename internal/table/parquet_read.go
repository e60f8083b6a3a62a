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
	group  parquet.Rows

	buffer, waiting []parquet.Row
	leaves          [][]parquet.Value // what is left of the current row, by column
	scratch         []byte
	row, total      int64
}

// parquetField is a node of the schema.
type parquetField struct {
	parquet.Field
	codec
	children               []*parquetField
	definition, repetition int  // the levels of a value at this node
	first, end             int  // its leaves
	wrapper                bool // a list's or map's scaffolding, which JSON leaves out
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
	file, err := parquet.OpenFile(in.file, in.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, fmt.Errorf("not a whole Parquet file: %w", err)
	}
	s := &parquetSource{input: in, groups: file.RowGroups(), total: file.NumRows(), buffer: make([]parquet.Row, 64)}
	root := new(parquetField)
	root.addChildren(file.Schema(), false)
	if s.fields, s.leaves = root.children, make([][]parquet.Value, root.end); len(s.fields) == 0 {
		return nil, errors.New("the file has no columns")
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

func (f *parquetField) isFlat() bool { return f.Leaf() && !f.Repeated() }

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
		if len(s.waiting) == 0 {
			if err := s.readRows(); err != nil || len(s.waiting) == 0 {
				return err
			}
		}
		start := len(c.Bytes())
		s.appendRow(c, s.waiting[0])
		s.waiting, s.row = s.waiting[1:], s.row+1
		c.endRow(int(s.row))
		if added := c.Bytes()[start:]; len(added) > maxRowBytes {
			return fmt.Errorf("row %d: %w", s.row, errRowTooLong)
		} else if !ValidUTF8(added) {
			return fmt.Errorf("row %d has a string that is not UTF-8, as Parquet requires", s.row)
		}
	}
	return nil
}

func (s *parquetSource) readRows() error {
	for s.group != nil || len(s.groups) > 0 {
		if s.group == nil {
			s.group, s.groups = s.groups[0].Rows(), s.groups[1:]
		}
		n, err := s.group.ReadRows(s.buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("after row %d: %w", s.row, err)
		}
		if s.waiting = s.buffer[:n]; n > 0 {
			return nil
		}
		if err, s.group = s.group.Close(), nil; err != nil {
			return err
		}
	}
	if s.row != s.total {
		return fmt.Errorf("the Parquet file is damaged: it has %d of its %d rows", s.row, s.total)
	}
	return nil
}

func (s *parquetSource) appendRow(c *chunk, row parquet.Row) {
	row.Range(func(leaf int, values []parquet.Value) bool {
		s.leaves[leaf] = values
		return true
	})
	for _, f := range s.fields {
		switch value := s.leaves[f.first][0]; {
		case f.Optional() && value.DefinitionLevel() == 0:
			c.AppendNull()
			continue
		case f.isFlat():
			s.scratch = f.format(s.scratch[:0], value)
		default:
			s.scratch = s.appendJSON(s.scratch[:0], f)
		}
		c.AppendBytes(s.scratch)
	}
}

// appendJSON takes one value of a field, null or a list as its levels say.
func (s *parquetSource) appendJSON(dst []byte, f *parquetField) []byte {
	if s.leaves[f.first][0].DefinitionLevel() < f.definition {
		for leaf := f.first; leaf < f.end; leaf++ {
			s.leaves[leaf] = s.leaves[leaf][1:]
		}
		if f.Repeated() {
			return append(dst, "[]"...)
		}
		return append(dst, "null"...)
	}
	if !f.Repeated() {
		return s.appendElement(dst, f)
	}
	dst = s.appendElement(append(dst, '['), f)
	for len(s.leaves[f.first]) > 0 && s.leaves[f.first][0].RepetitionLevel() == f.repetition {
		dst = s.appendElement(append(dst, ','), f)
	}
	return append(dst, ']')
}

func (s *parquetSource) appendElement(dst []byte, f *parquetField) []byte {
	if f.Leaf() {
		value := s.leaves[f.first][0]
		s.leaves[f.first] = s.leaves[f.first][1:]
		return appendJSONValue(dst, string(f.format(nil, value)), f.kind)
	}
	if f.wrapper {
		return s.appendJSON(dst, f.children[0])
	}
	opening := byte('{')
	for _, child := range f.children {
		dst = s.appendJSON(append(AppendJSONString(append(dst, opening), child.Name()), ':'), child)
		opening = ','
	}
	return append(dst, '}')
}

func (s *parquetSource) progress() (done, total int64) { return s.row, s.total }

func (s *parquetSource) close() error {
	if s.group != nil {
		_ = s.group.Close()
	}
	return s.input.close()
}
