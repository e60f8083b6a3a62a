package event

import (
	"errors"
	"fmt"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// getter is the function that stands for a name or a path in a compiled expression.
const getter = "$field"

// Compile returns the field that an expression computes.
func (r *Reader) Compile(expression string) (*Field, error) {
	tree, err := parser.Parse(expression)
	if err != nil {
		return nil, withoutSnippet(err)
	}
	b := &binder{reader: r, local: map[string]bool{getter: true, "fromJSON": true}, bound: map[ast.Node]*Field{}}
	ast.Find(tree.Node, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.VariableDeclaratorNode:
			b.local[n.Name] = true
		case *ast.CallNode:
			err = fmt.Errorf("there is no function %s", n.Callee)
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	// A bare path needs no program, and keeps the event's own spelling.
	if ast.Walk(&tree.Node, b); b.bound[tree.Node] != nil {
		return b.bound[tree.Node], nil
	}
	get := func(args ...any) (any, error) {
		index, _ := args[0].(int)
		return r.fields[index].evaluate()
	}
	program, err := expr.Compile(expression, expr.Function(getter, get), expr.Function("fromJSON", fromJSON), expr.Patch(b))
	if err != nil {
		return nil, withoutSnippet(err)
	}
	return &Field{reader: r, program: program}, nil
}

// binder replaces each path in an expression by a call of the getter, so that only those paths are decoded.
type binder struct {
	reader *Reader
	local  map[string]bool // names that are not the event's
	bound  map[ast.Node]*Field
}

// Visit implements ast.Visitor. It meets a node after its children.
func (b *binder) Visit(node *ast.Node) {
	r := b.reader
	var field *Field
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if n.Value == "$env" {
			field = r.Whole()
		} else if !b.local[n.Value] {
			field = r.Field(n.Value)
		}
	case *ast.MemberNode:
		name, isName := n.Property.(*ast.StringNode)
		if parent := b.bound[n.Node]; isName && parent != nil && parent.path != nil {
			field = &Field{reader: r, path: parent.path.Child(name.Value)}
		}
	case *ast.ChainNode:
		field = b.bound[n.Node]
	}
	if field != nil {
		ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: getter}, Arguments: []ast.Node{&ast.IntegerNode{Value: len(r.fields)}}})
		r.fields, b.bound[*node] = append(r.fields, field), field
	}
}

func withoutSnippet(err error) error {
	if fault, ok := errors.AsType[*file.Error](err); ok {
		return errors.New(fault.Message)
	}
	return err
}
