package linker

import (
	"fmt"

	"github.com/guiyi/guiyi/rows"
)

const (
	// maxRepeatedBytes keeps repeated rows well within what a rows.Batch can hold.
	maxRepeatedBytes = 512 << 20
	pieceBytes       = 1 << 20
)

// Output is what [Linker.Process] makes of a batch. The zero Output is ready,
// and one that is used again allocates nothing for a row.
type Output struct {
	Results rows.Batch
	// Origins gives the input row of each row of Results, in ascending order and
	// with none left out. It is empty unless the Linker extracts.
	Origins []int
	// Cleaned is for [identity.Load.Add], if there is a Config.Identity.
	Cleaned rows.Batch

	repeated, piece rows.Batch
}

// Repeat returns the input that was processed, with a row for each row of Results.
func (o *Output) Repeat(input *rows.Batch) (*rows.Batch, error) {
	if len(o.Origins) <= input.Len() {
		return input, nil
	}
	size := 0
	for _, row := range o.Origins {
		if size += len(input.Line(row)); size > maxRepeatedBytes {
			return nil, errRepeated(input, row)
		}
	}
	o.repeated.Reset(input.Width())
	for _, row := range o.Origins {
		o.repeated.AppendRow(input, row)
	}
	return &o.repeated, nil
}

// Each gives use what Repeat would return, beside the results, a few rows at a
// time. Long texts with many mentions then need little memory.
func (o *Output) Each(input *rows.Batch, use func(input, results *rows.Batch) error) error {
	if len(o.Origins) <= input.Len() {
		return use(input, &o.Results)
	}
	first := 0 // of the current text's results
	for i, row := range o.Origins {
		if row != o.Origins[first] {
			first = i
		}
		if (i-first+1)*len(input.Line(row)) > maxRepeatedBytes {
			return errRepeated(input, row)
		}
	}
	for next := 0; next < len(o.Origins); {
		o.repeated.Reset(input.Width())
		o.piece.Reset(o.Results.Width())
		for ; next < len(o.Origins) && len(o.repeated.Bytes()) < pieceBytes; next++ {
			o.repeated.AppendRow(input, o.Origins[next])
			o.piece.AppendRow(&o.Results, next)
		}
		if err := use(&o.repeated, &o.piece); err != nil {
			return err
		}
	}
	return nil
}

func errRepeated(input *rows.Batch, row int) error {
	return fmt.Errorf("a row of %d bytes, repeated for each of its mentions, is over the limit of %d MiB: split long texts into several rows",
		len(input.Line(row)), maxRepeatedBytes>>20)
}

// join puts the sections' results side by side. One that has a row for each
// input row is repeated to match the one that extracts.
func join(results *rows.Batch, parts []*rows.Batch, inputRows int, origins []int) {
	for row := range max(inputRows, len(origins)) {
		for _, part := range parts {
			if part.Len() < len(origins) {
				results.AppendRow(part, origins[row])
			} else {
				results.AppendRow(part, row)
			}
		}
	}
}

func appendNulls(results *rows.Batch, count int) {
	for range count {
		results.AppendNull()
	}
}
