package rule

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/guiyi/guiyi/rows"
)

// The names that an expression can use besides conditions; see scope.
var (
	lengthNames    = []string{"chars", "length"}
	verdictNames   = []string{"status", "rule", "result"}
	candidateNames = []string{"candidates", "best", "margin"}
	scopeNames     = slices.Concat([]string{"name", "raw", "row"}, lengthNames, verdictNames, candidateNames)
	answerNames    = []string{"pass", "reject", "ambiguous", "get"}
)

func checkConditionName(name string) error {
	if _, taken := builtin.Index[name]; taken || name == "number" || slices.Contains(scopeNames, name) || slices.Contains(answerNames, name) {
		return errors.New("expressions already use this name: choose another")
	}
	if !isWord(name, "_") || name[0] <= '9' {
		return errors.New("begin its name with a letter, and go on with letters, digits and underscores")
	}
	return nil
}

// usage is what an expression mentions.
type usage struct {
	canonical string // the same however the source is spaced
	names     []string
	columns   []string
	err       error
}

func inspect(source string) (usage, error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return usage{}, plainError(err)
	}
	u := usage{canonical: tree.Node.String()}
	ast.Walk(&tree.Node, &u)
	return u, u.err
}

func (u *usage) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if strings.HasPrefix(n.Value, "$") {
			u.err = fmt.Errorf(`%s is not available: write a column as row.city or row["省"]`, n.Value)
		}
		u.names = append(u.names, n.Value)
	case *ast.MemberNode:
		if column, ok := columnOf(n); ok {
			u.columns = append(u.columns, column)
		}
	case *ast.BinaryNode:
		u.checkWord(n.Left, n.Right, n.Operator)
		u.checkWord(n.Right, n.Left, n.Operator)
	}
}

// checkWord catches a misspelt class or status, which would silently never match.
func (u *usage) checkWord(variable, value ast.Node, operator string) {
	id, ok := variable.(*ast.IdentifierNode)
	if !ok || !slices.Contains([]string{"==", "!=", "in"}, operator) {
		return
	}
	words := map[string][]string{"length": lengthClasses, "status": statusNames}[id.Value]
	switch value := value.(type) {
	case *ast.StringNode:
		if words != nil && !slices.Contains(words, value.Value) {
			u.err = fmt.Errorf("%s is never %q: it is one of %s", id.Value, value.Value, strings.Join(words, ", "))
		}
	case *ast.ArrayNode:
		for _, element := range value.Nodes {
			u.checkWord(variable, element, operator)
		}
	}
}

func (u *usage) mentions(names []string) bool {
	return slices.ContainsFunc(u.names, func(name string) bool { return slices.Contains(names, name) })
}

func columnOf(n *ast.MemberNode) (string, bool) {
	row, isName := n.Node.(*ast.IdentifierNode)
	column, isText := n.Property.(*ast.StringNode)
	if !isName || !isText || row.Value != "row" {
		return "", false
	}
	return column.Value, true
}

// plainError drops the lines of source that expr adds to its message.
func plainError(err error) error {
	if fault, ok := errors.AsType[*file.Error](err); ok {
		err = fmt.Errorf("%s, at character %d", fault.Message, fault.From+1)
		if strings.HasPrefix(fault.Message, "unrecognized character") {
			err = fmt.Errorf("%w: quotes, brackets and commas must be the plain ones of an English keyboard", err)
		}
	}
	return err
}

// expression is compiled, and says what it needs in its scope.
type expression struct {
	program *vm.Program
	id      int // its place in compiler.all
	columns []int

	readsLength, readsVerdict, readsCandidates bool
	// byLength says that the value depends on the number of characters alone.
	byLength bool
	// volatile says that rules can change the value, here or in a condition that it uses.
	volatile bool
}

// compiler compiles the expressions of one waterfall, and equal ones only once.
type compiler struct {
	columns    []string
	conditions map[string]string // by name
	compiled   map[string]*expression
	pending    []string // the named conditions that are being compiled
	all        []*expression
}

func (c *compiler) named(name string) (*expression, error) {
	if slices.Contains(c.pending, name) {
		return nil, fmt.Errorf("condition %q depends on itself", name)
	}
	c.pending = append(c.pending, name)
	defer func() { c.pending = c.pending[:len(c.pending)-1] }()
	return c.compile(c.conditions[name], reflect.Bool)
}

func (c *compiler) compile(source string, result reflect.Kind) (*expression, error) {
	uses, err := inspect(source)
	if err != nil {
		return nil, err
	}
	if _, ok := c.conditions[uses.canonical]; ok && result == reflect.Bool {
		return c.named(uses.canonical)
	}
	key := result.String() + uses.canonical
	if e, ok := c.compiled[key]; ok {
		return e, nil
	}
	e := &expression{readsLength: uses.mentions(lengthNames), readsVerdict: uses.mentions(verdictNames), readsCandidates: uses.mentions(candidateNames)}
	e.volatile = e.readsVerdict || e.readsCandidates
	e.byLength = !e.volatile && !uses.mentions([]string{"name", "raw", "row"})
	b := &binder{columns: map[string]int{}, conditions: map[string]int{}}
	for _, name := range uses.columns {
		column, err := rows.FindColumn(c.columns, name)
		if err != nil {
			return nil, err
		}
		b.columns[name] = len(e.columns)
		e.columns = append(e.columns, column)
	}
	for _, name := range uses.names {
		if _, ok := c.conditions[name]; ok {
			used, err := c.named(name)
			if err != nil {
				return nil, err
			}
			b.conditions[name] = used.id
			e.volatile, e.byLength = e.volatile || used.volatile, e.byLength && used.byLength
		}
	}
	if e.program, err = compileProgram(source, b, result); err != nil {
		return nil, err
	}
	e.id = len(c.all)
	c.all, c.compiled[key] = append(c.all, e), e
	return e, nil
}

var errNoAnswer = errors.New(`it must give pass, reject, ambiguous or get("name or ID"), as in: chars < 2 ? reject : pass`)

func compileProgram(source string, b *binder, result reflect.Kind) (*vm.Program, error) {
	program, err := expr.Compile(source, expr.Env(&scope{}), expr.Patch(b), expr.AsKind(result),
		expr.DisableBuiltin("get"), expr.Function("get", get, new(func(string) Answer), new(func(string, float64) Answer)),
		expr.Function("number", number, new(func(string) float64)),
		// The same row must always get the same answer.
		expr.DisableBuiltin("now"))
	switch {
	case err == nil:
		return program, nil
	case strings.HasPrefix(err.Error(), "unknown name"):
		return nil, fmt.Errorf("%w; there are the file's conditions and %s; write a column as row.city", plainError(err), strings.Join(scopeNames, ", "))
	case strings.Contains(err.Error(), "to call get"):
		return nil, errors.New(`get takes a name or ID in quotes, and then perhaps a score: get("000001", 0.8)`)
	case strings.HasPrefix(err.Error(), "expected struct"):
		return nil, errNoAnswer
	}
	return nil, plainError(err)
}

func get(args ...any) (any, error) {
	data, ok := args[0].(string)
	if !ok {
		return nil, errors.New("get takes a name or ID as text")
	}
	answer := Answer{Status: Get, Data: data}
	if len(args) > 1 {
		switch score := args[1].(type) {
		case float64:
			answer.Score = score
		case int:
			answer.Score = float64(score)
		}
		// A zero in an Answer would stand for the rule's own score.
		if answer.Score == 0 {
			return Answer{}, nil
		}
	}
	return answer, nil
}

// number reads a cell. What is no number is neither more nor less than anything.
func number(args ...any) (any, error) {
	text, _ := args[0].(string)
	if x, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
		return x, nil
	}
	return math.NaN(), nil
}

// binder turns columns and named conditions into their places in the scope.
type binder struct{ columns, conditions map[string]int }

func (b *binder) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if id, ok := b.conditions[n.Value]; ok {
			ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: "$holds"}, Arguments: []ast.Node{&ast.IntegerNode{Value: id}}})
		}
	case *ast.MemberNode:
		if column, ok := columnOf(n); ok {
			ast.Patch(node, &ast.MemberNode{Node: &ast.IdentifierNode{Value: "$cells"}, Property: &ast.IntegerNode{Value: b.columns[column]}})
		}
	}
}
