package table

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/guiyi/guiyi/rows"
)

// filteredSource keeps the rows for which an expression holds.
type filteredSource struct {
	source
	ctx     context.Context
	program *vm.Program
	machine vm.VM
	raw     chunk
	row     int
}

// reading is how an expression takes a cell.
type reading int

const (
	asText reading = iota
	asNumber
	asBoolean
	asNullable
)

func newFilter(ctx context.Context, src source, renamed []Column, where string) (*filteredSource, error) {
	if _, err := parser.Parse(where); err != nil {
		return nil, fmt.Errorf(`where: for a file write an expression such as city == "南京市" and age > 18: %w`, err)
	}
	f := &filteredSource{source: src, ctx: ctx, raw: chunk{Batch: new(rows.Batch)}}
	binder := &columnBinder{renamed: renamed, original: ColumnNames(src.columns()), bound: map[ast.Node]*ast.IntegerNode{}}
	var err error
	f.program, err = expr.Compile(where, expr.Patch(binder), expr.Function(cellFunction, f.cell), expr.AsBool())
	if binder.err != nil {
		err = binder.err
	}
	if err != nil {
		return nil, fmt.Errorf("where: %w", err)
	}
	return f, nil
}

const cellFunction = "$cell"

func (f *filteredSource) cell(args ...any) (any, error) {
	column, _ := args[0].(int)
	how, _ := args[1].(int)
	cell := f.raw.Cell(f.row, column)
	switch reading(how) {
	case asNumber:
		if cell = strings.TrimSpace(cell); cell == "" {
			return math.NaN(), nil // neither more nor less than anything
		}
		if n, err := strconv.Atoi(cell); err == nil {
			return n, nil
		}
		if x, err := strconv.ParseFloat(cell, 64); err == nil {
			return x, nil
		}
		return nil, fmt.Errorf("column %q is used as a number but holds text: to compare text, put the value in quotes", f.columns()[column].Name)
	case asBoolean:
		holds, _ := strconv.ParseBool(cell)
		return holds, nil
	case asNullable:
		if cell == "" {
			return nil, nil
		}
	case asText:
	}
	return cell, nil
}

func (f *filteredSource) fill(c *chunk) error {
	for len(c.lines) == 0 {
		if err := f.ctx.Err(); err != nil {
			return err
		}
		f.raw.reset(c.Width())
		if err := f.source.fill(&f.raw); err != nil || len(f.raw.lines) == 0 {
			return err
		}
		for row, line := range f.raw.lines {
			f.row = row
			keep, err := f.machine.Run(f.program, nil)
			if err != nil {
				return fmt.Errorf("line %d: where: %w", line, err)
			}
			if keep == true {
				c.AppendRow(f.raw.Batch, row)
				c.endRow(line)
			}
		}
	}
	return nil
}

// columnBinder turns column names into calls for the cell. A CSV has no types,
// so a cell is read as whatever it is compared with: otherwise status == 1
// would never hold.
type columnBinder struct {
	renamed  []Column
	original []string
	bound    map[ast.Node]*ast.IntegerNode // from each call to its reading
	err      error
}

// Visit sees a node after its children.
func (b *columnBinder) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if !strings.HasPrefix(n.Value, "$") {
			b.bind(node, n.Value)
		}
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok && n.Node.String() == "$env" {
			b.bind(node, name.Value)
		}
	case *ast.BinaryNode:
		b.readLike(n.Left, n.Right)
		b.readLike(n.Right, n.Left)
	}
}

func (b *columnBinder) bind(node *ast.Node, name string) {
	column, err := rows.FindColumn(ColumnNames(b.renamed), name)
	if err != nil {
		if column = slices.Index(b.original, name); column < 0 {
			b.err = err
			return
		}
	}
	how := &ast.IntegerNode{Value: int(asText)}
	if k := b.renamed[column].Type.kind; k.isNumber() {
		how.Value = int(asNumber)
	} else if k == kindBoolean {
		how.Value = int(asBoolean)
	}
	ast.Patch(node, &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: cellFunction},
		Arguments: []ast.Node{&ast.IntegerNode{Value: column}, how},
	})
	b.bound[*node] = how
}

func (b *columnBinder) readLike(column, other ast.Node) {
	how, ok := b.bound[column]
	if !ok {
		return
	}
	switch other := other.(type) {
	case *ast.StringNode:
		how.Value = int(asText)
	case *ast.IntegerNode, *ast.FloatNode:
		how.Value = int(asNumber)
	case *ast.BoolNode:
		how.Value = int(asBoolean)
	case *ast.NilNode:
		how.Value = int(asNullable)
	case *ast.UnaryNode:
		b.readLike(column, other.Node)
	case *ast.BinaryNode:
		if slices.Contains([]string{"..", "+", "-", "*", "/", "%"}, other.Operator) {
			b.readLike(column, other.Right)
		}
	case *ast.ArrayNode:
		if len(other.Nodes) > 0 {
			b.readLike(column, other.Nodes[0])
		}
	}
}
