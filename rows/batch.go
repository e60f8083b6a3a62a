package rows

import "unsafe"

// The top bits of Batch.ends describe a cell, which limits a batch to 1 GiB.
const (
	nullBit    = 1 << 31
	literalBit = 1 << 30
	offsetMask = literalBit - 1
)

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

// AppendValues adds a copy of each cell, or NULL for an empty one.
func (b *Batch) AppendValues(cells ...string) {
	data, ends := b.data, b.ends
	for _, cell := range cells {
		null := uint32(nullBit)
		if cell != "" {
			data, null = append(data, cell...), 0
		}
		data = append(data, '\t')
		ends = append(ends, uint32(len(data))|null)
	}
	b.data, b.ends = data, ends
}

// AppendNull adds a NULL cell.
func (b *Batch) AppendNull() {
	b.data = append(b.data, '\t')
	b.ends = append(b.ends, uint32(len(b.data))|nullBit)
}

// MarkLiteral says that the last cell added is not a string: in a format that
// types each cell, such as JSON, it was the number 1 rather than the text "1".
// On a NULL it says that the cell was left out rather than written as null.
func (b *Batch) MarkLiteral() { b.ends[len(b.ends)-1] |= literalBit }

// AppendCell adds a copy of another batch's cell, NULL or literal as it is there.
func (b *Batch) AppendCell(from *Batch, row, column int) {
	b.Append(from.Cell(row, column))
	b.ends[len(b.ends)-1] |= from.ends[row*from.width+column+1] &^ offsetMask
}

// AppendRow adds a copy of each cell in a row of another batch.
func (b *Batch) AppendRow(from *Batch, row int) {
	ends := from.ends[row*from.width : (row+1)*from.width+1]
	start := ends[0] & offsetMask
	shift := uint32(len(b.data)) - start
	b.data = append(b.data, from.data[start:ends[from.width]&offsetMask]...)
	for _, end := range ends[1:] {
		b.ends = append(b.ends, end+shift)
	}
}

// EndCell takes Bytes with some text appended, and makes that text the next
// cell. It saves a copy where a cell is computed.
func (b *Batch) EndCell(extended []byte) {
	b.data = append(extended, '\t') //nolint:gocritic // extended is b.data
	b.ends = append(b.ends, uint32(len(b.data)))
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

// IsLiteral reports whether a cell was marked by MarkLiteral.
func (b *Batch) IsLiteral(row, column int) bool {
	return b.ends[row*b.width+column+1]&literalBit != 0
}

// Line returns a row's cells joined by tabs, with nothing quoted.
func (b *Batch) Line(row int) []byte { return b.span(row*b.width, b.width) }

// Bytes returns every cell, each followed by a tab, so that one search can
// tell whether any of them needs quoting.
func (b *Batch) Bytes() []byte { return b.data }

func (b *Batch) span(first, cells int) []byte {
	return b.data[b.ends[first]&offsetMask : b.ends[first+cells]&offsetMask-1]
}
