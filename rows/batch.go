// Package rows holds the batch of text cells that travels between table
// readers, the linker and table writers.
package rows

import "unsafe"

// nullBit marks a NULL cell in Batch.ends, which limits a batch to 2 GiB.
const nullBit = 1 << 31

// Batch is a rectangle of cells, filled left to right and top to bottom.
//
// All cells share one buffer, each followed by a tab. A batch therefore costs
// the collector nothing, and a row without special characters is already a
// line of TSV. The zero Batch is ready for Reset.
type Batch struct {
	width int
	data  []byte
	ends  []uint32 // ends[i] is where cell i starts; ends[i+1] is past its tab
}

// Reset empties the batch, keeps its memory and sets the cells in each row.
func (b *Batch) Reset(width int) {
	b.width, b.data, b.ends = width, b.data[:0], append(b.ends[:0], 0)
}

// Width returns the number of cells in each row.
func (b *Batch) Width() int { return b.width }

// Len returns the number of complete rows.
func (b *Batch) Len() int {
	if b.width == 0 {
		return 0
	}
	return (len(b.ends) - 1) / b.width
}

// Append adds a copy of cell.
func (b *Batch) Append(cell string) {
	b.data = append(append(b.data, cell...), '\t')
	b.ends = append(b.ends, uint32(len(b.data)))
}

// AppendBytes adds a copy of cell.
func (b *Batch) AppendBytes(cell []byte) {
	b.Append(unsafe.String(unsafe.SliceData(cell), len(cell)))
}

// AppendNull adds a NULL cell.
func (b *Batch) AppendNull() {
	b.data = append(b.data, '\t')
	b.ends = append(b.ends, uint32(len(b.data))|nullBit)
}

// Cell returns a cell's text, which is empty for NULL. The string shares the
// batch's memory: clone it to keep it past the next Reset.
func (b *Batch) Cell(row, column int) string {
	cell := b.span(row*b.width+column, 1)
	return unsafe.String(unsafe.SliceData(cell), len(cell))
}

// IsNull reports whether a cell is NULL.
func (b *Batch) IsNull(row, column int) bool {
	return b.ends[row*b.width+column+1]&nullBit != 0
}

// Line returns a row's cells joined by tabs, with nothing quoted.
func (b *Batch) Line(row int) []byte { return b.span(row*b.width, b.width) }

// Bytes returns every cell, each followed by a tab, so that one search can
// tell whether any of them needs quoting.
func (b *Batch) Bytes() []byte { return b.data }

func (b *Batch) span(first, cells int) []byte {
	return b.data[b.ends[first]&^nullBit : b.ends[first+cells]&^nullBit-1]
}
