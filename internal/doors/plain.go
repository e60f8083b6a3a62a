package doors

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Plain is the whole of a twin's process. Its arguments are those that followed [Site.Plain].
func Plain(ctx context.Context, args []string) error {
	results, err := loadResults(args[0])
	if err != nil {
		return err
	}
	switch twin, args := args[1], args[2:]; twin {
	case "file":
		f := formats[args[0]]
		return f.save(args[2], results.after(f.source(args[1])))
	case "postgres":
		return copyTable(ctx, args[0], args[1:], results)
	case "service":
		return serveEcho(protocols[args[0]](Feature(args[1])), results)
	case "udf":
		return answerCalls(results)
	default:
		return fmt.Errorf("there is no twin %q", twin)
	}
}

// cycle hands out rows of results, and starts again after the last.
type cycle struct {
	Table
	taken int
}

func (c *cycle) next() []string { return c.Rows[c.nextIndex()] }

func (c *cycle) nextIndex() int {
	c.taken++
	return (c.taken - 1) % len(c.Rows)
}

// after returns the input with results after its columns.
func (c *cycle) after(input source) source {
	return func(emit func([]string) error) error {
		var joined []string
		return input.split(
			func(header []string) error { return emit(slices.Concat(header, c.Columns)) },
			func(row []string) error {
				joined = append(append(joined[:0], row...), c.next()...)
				return emit(joined)
			})
	}
}

// Results reach a twin in a form that costs it next to nothing to read.
const cellSeparator, rowSeparator = "\x1f", "\x1e"

func saveResults(path string, results Table) error {
	lines := []string{strings.Join(results.Columns, cellSeparator)}
	for _, row := range results.Rows {
		lines = append(lines, strings.Join(row, cellSeparator))
	}
	return os.WriteFile(path, []byte(strings.Join(lines, rowSeparator)), 0o600)
}

func loadResults(path string) (*cycle, error) {
	text, err := os.ReadFile(path)
	var table [][]string
	for line := range strings.SplitSeq(string(text), rowSeparator) {
		table = append(table, strings.Split(line, cellSeparator))
	}
	return &cycle{Table: Table{table[0], table[1:]}}, err
}
