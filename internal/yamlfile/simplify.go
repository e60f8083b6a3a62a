package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// A few lines of aliases can stand for billions of values, so the copy has a
// size limit. Each value counts as its text and a little more.
const (
	maxExpandedBytes = 1 << 20
	bytesPerValue    = 8
)

// simplifier copies a tree into one of only mappings, lists and values as they
// were written. Left to itself, the YAML package reads 007 as 7, drops the ! of
// a negation, ignores a whole mapping that has a number among its keys, and
// refuses to override a merged key.
type simplifier struct {
	rewrite func(text, key string) (string, error)
	lines   Lines
	anchors map[string]ast.Node
	size    int
}

// place is where a node stands. A key has the zero place, but for its depth.
type place struct {
	path, key string
	depth     int
}

func (s *simplifier) simplify(node ast.Node, at place) (ast.Node, error) {
	s.size += bytesPerValue + len(node.GetToken().Value)
	if at.depth++; at.depth > maxDepth {
		return nil, faultAt(node, fmt.Sprintf("values are nested more than %d deep, or an alias stands inside its own anchor", maxDepth))
	}
	if s.size > maxExpandedBytes {
		return nil, faultAt(node, fmt.Sprintf("with its aliases written out, the file is over the limit of %d KiB", maxExpandedBytes>>10))
	}
	switch node := node.(type) {
	case *ast.MappingNode:
		return s.mapping(node, node.Values, at)
	case *ast.MappingValueNode:
		return s.mapping(node, []*ast.MappingValueNode{node}, at)
	case *ast.SequenceNode:
		return s.list(node, at)
	case *ast.MappingKeyNode:
		return s.simplify(node.Value, at)
	case *ast.AnchorNode:
		s.anchors[node.Name.GetToken().Value] = node.Value
		return s.simplify(node.Value, at)
	case *ast.AliasNode:
		if target, ok := s.anchors[node.Value.GetToken().Value]; ok {
			return s.simplify(target, at)
		}
		return nil, faultAt(node, "this alias has no anchor before it")
	case *ast.TagNode:
		if !strings.HasPrefix(node.Start.Value, "!!") || node.Value == nil {
			return nil, faultAt(node, "YAML takes a value that begins with ! for a tag: put it in quotes, or write not")
		}
		return s.simplify(node.Value, at)
	case *ast.LiteralNode:
		s.size += len(node.Value.Value)
		return s.text(node, node.Value.Value, at)
	case *ast.StringNode:
		if node.Token.Type == token.StringType {
			return s.text(node, unwrap(node.Value), at)
		}
		return s.text(node, node.Value, at)
	case *ast.IntegerNode, *ast.FloatNode:
		// Where a number is wanted, the text is read as a decimal one.
		if written := node.GetToken().Value; fmt.Sprint(node.(ast.ScalarNode).GetValue()) != written {
			return s.text(node, written, at)
		}
	}
	return node, nil
}

// unwrap undoes what a Chinese input method makes of the quotes and spaces around a value.
func unwrap(text string) string {
	text = strings.TrimRight(text, "\u3000")
	for _, quotes := range [][2]string{{"“", "”"}, {"‘", "’"}} {
		rest, opens := strings.CutPrefix(text, quotes[0])
		if inner, closes := strings.CutSuffix(rest, quotes[1]); opens && closes && !strings.Contains(inner, quotes[1]) {
			return inner
		}
	}
	return text
}

func (s *simplifier) text(node ast.Node, text string, at place) (_ ast.Node, err error) {
	if s.rewrite != nil {
		if text, err = s.rewrite(text, at.key); err != nil {
			return nil, ErrorAt(node, err)
		}
	}
	return textAt(node, text), nil
}

func textAt(node ast.Node, text string) *ast.StringNode {
	copied := ast.String(node.GetToken())
	copied.Value = text
	return copied
}

func (s *simplifier) list(node *ast.SequenceNode, at place) (ast.Node, error) {
	list := ast.Sequence(node.Start, node.IsFlowStyle)
	for i, item := range node.Values {
		if t := item.GetToken(); node.IsFlowStyle && t.Type == token.StringType && strings.Contains(t.Value, "，") && !strings.ContainsAny(t.Value, "(（") {
			return nil, faultAt(item, "this list has a full-width comma: type a plain one between items, or put the item in quotes")
		}
		item, err := s.enter(item, item, place{fmt.Sprintf("%s[%d]", at.path, i), at.key, at.depth})
		if err != nil {
			return nil, err
		}
		list.Values = append(list.Values, item)
	}
	return list, nil
}

// enter notes the line on which a key or an item starts, and simplifies its value.
func (s *simplifier) enter(start, value ast.Node, at place) (ast.Node, error) {
	s.size += len(at.path) / bytesPerValue // a long key is in the path of all below it
	s.lines[canonical(at.path)] = start.GetToken().Position.Line
	return s.simplify(value, at)
}

// mapping gives its own keys the place of those that it merges with <<.
func (s *simplifier) mapping(node ast.Node, pairs []*ast.MappingValueNode, at place) (ast.Node, error) {
	own, seen := ast.Mapping(node.GetToken(), false), map[string]bool{}
	var merged []*ast.MappingValueNode
	for _, pair := range pairs {
		if pair.Key.IsMergeKey() {
			more, err := s.merged(pair.Value, at)
			if err != nil {
				return nil, err
			}
			merged = append(merged, more...)
			continue
		}
		key, err := s.key(pair.Key, at.depth)
		if err != nil {
			return nil, err
		}
		if seen[key.Value] {
			return nil, faultAt(key, duplicateKey)
		}
		seen[key.Value] = true
		value, err := s.enter(key, pair.Value, place{strings.TrimPrefix(at.path+"."+key.Value, "."), key.Value, at.depth})
		if err != nil {
			return nil, err
		}
		own.Values = append(own.Values, ast.MappingValue(pair.Start, key, value))
	}
	var inherited []*ast.MappingValueNode
	for _, pair := range merged {
		if name := pair.Key.(*ast.StringNode).Value; !seen[name] {
			seen[name], inherited = true, append(inherited, pair)
		}
	}
	own.Values = slices.Concat(inherited, own.Values)
	return own, nil
}

func (s *simplifier) key(node ast.Node, depth int) (*ast.StringNode, error) {
	simple, err := s.simplify(node, place{depth: depth})
	if err != nil {
		return nil, err
	}
	switch simple := simple.(type) {
	case *ast.StringNode:
		return simple, nil
	case ast.ScalarNode:
		return textAt(simple, simple.GetToken().Value), nil
	}
	return nil, faultAt(node, "a key is a single piece of text")
}

// merged returns the pairs of a mapping, or of a list of them.
func (s *simplifier) merged(node ast.Node, at place) (pairs []*ast.MappingValueNode, _ error) {
	simple, err := s.simplify(node, at)
	if err != nil {
		return nil, err
	}
	sources := []ast.Node{simple}
	if list, ok := simple.(*ast.SequenceNode); ok {
		sources = list.Values
	}
	for _, source := range sources {
		mapping, ok := source.(*ast.MappingNode)
		if !ok {
			return nil, faultAt(node, "<< takes the alias of a mapping, or a list of them")
		}
		pairs = append(pairs, mapping.Values...)
	}
	return pairs, nil
}
