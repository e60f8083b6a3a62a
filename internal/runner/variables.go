package runner

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// A ${name} is replaced in two steps. Before parsing it becomes a marker that
// YAML takes for plain text wherever it stands, even within braces. After
// parsing, the marker becomes the value, which the parser therefore never sees.
// The markers' brackets are Unicode noncharacters.
const markerFormat = "\ufdd0%d\ufdd1"

var (
	referencePattern = regexp.MustCompile(`\$\{[^{}\n]*\}`)
	markerPattern    = regexp.MustCompile("\ufdd0[0-9]+\ufdd1")
	numberPattern    = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
)

// references maps each marker to the name of its variable.
type references map[string]string

func markReferences(source []byte) ([]byte, references) {
	names := references{}
	marked := referencePattern.ReplaceAllFunc(source, func(reference []byte) []byte {
		marker := fmt.Sprintf(markerFormat, len(names))
		names[marker] = strings.TrimSpace(string(reference[2 : len(reference)-1]))
		return []byte(marker)
	})
	return marked, names
}

// restore spells the markers in a parser's message as the user wrote them.
func (r references) restore(err error) error {
	return errors.New(markerPattern.ReplaceAllStringFunc(err.Error(), func(marker string) string {
		return "${" + r[marker] + "}"
	}))
}

// substitute puts the values into every string under root.
func (r references) substitute(root ast.Node, values map[string]string) error {
	var err error
	ast.Walk(substitution{references: r, values: values, err: &err}, root)
	return err
}

// role is what a piece of YAML is for, which limits the values that it takes.
type role int

const (
	plainValue role = iota
	mappingKey
	condition
)

// substitution is an ast.Visitor that stops at the first fault.
type substitution struct {
	references references
	values     map[string]string
	role       role
	err        *error
}

func (s substitution) Visit(node ast.Node) ast.Visitor {
	if *s.err != nil {
		return nil
	}
	var err error
	switch node := node.(type) {
	case *ast.MappingValueNode:
		s.visitPair(node)
		return nil
	case *ast.StringNode:
		node.Value, err = s.expand(node.Value)
	case *ast.AnchorNode:
		ast.Walk(s.as(mappingKey), node.Name)
	case *ast.AliasNode:
		ast.Walk(s.as(mappingKey), node.Value)
		// What it points to was expanded under the rules of another role.
		if s.role != plainValue && len(s.references) > 0 {
			err = errors.New("a file with variables cannot use an alias as a key or a where condition: write it out")
		}
	}
	if err != nil {
		*s.err = errorAt(node, err)
	}
	return s
}

func (s substitution) visitPair(pair *ast.MappingValueNode) {
	ast.Walk(s.as(mappingKey), pair.Key)
	var key string
	if yaml.NodeToValue(pair.Key, &key) == nil && key == "where" {
		ast.Walk(s.as(condition), pair.Value)
	} else {
		ast.Walk(s.as(plainValue), pair.Value)
	}
}

func (s substitution) as(r role) substitution {
	s.role = r
	return s
}

func (s substitution) expand(text string) (string, error) {
	var expanded strings.Builder
	copied := 0
	for _, span := range markerPattern.FindAllStringIndex(text, -1) {
		name := s.references[text[span[0]:span[1]]]
		value, isSet := s.values[name]
		switch {
		case s.role == mappingKey:
			return "", fmt.Errorf("${%s} stands in a key or an anchor, and only values take variables", name)
		case !isSet:
			return "", fmt.Errorf("${%s} has no value: give it one with --set %[1]s=VALUE", name)
		case s.role == condition:
			if err := checkLiteral(name, value, text[:span[0]]); err != nil {
				return "", err
			}
		}
		expanded.WriteString(text[copied:span[0]])
		expanded.WriteString(value)
		copied = span[1]
	}
	return expanded.String() + text[copied:], nil
}

// checkLiteral makes sure that a value, put after the start of a condition, is
// only ever data. SQL and the expressions for files escape differently, so a
// value that would need escaping is refused.
func checkLiteral(name, value, start string) error {
	switch {
	case numberPattern.MatchString(value):
		return nil
	case !endsInQuotes(start):
		return fmt.Errorf("in a where condition, ${%s} must be a number or stand in plain quotes, as in dt = '${%[1]s}'", name)
	case strings.ContainsAny(value, `'"\`) || strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("in a where condition, the value of ${%s} cannot hold a quote, a backslash or a control character", name)
	}
	return nil
}

// endsInQuotes reports whether the start of a condition surely ends inside a
// quoted literal. Escapes, comments and other ways to quote make it unsure.
func endsInQuotes(start string) bool {
	var open rune
	for i, r := range start {
		switch rest := start[i:]; {
		case r == '\\':
			return false
		case open != 0:
			if r == open {
				open = 0
			}
		case r == '\'' || r == '"':
			open = r
		case r == '$' || r == '`' || strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "/*") || strings.HasPrefix(rest, "//"):
			return false
		}
	}
	return open != 0
}
