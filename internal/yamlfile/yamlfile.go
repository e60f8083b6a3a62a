// Package yamlfile reads files of settings as people save them, and says on
// which line a fault is.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is far above any real file, and keeps a data file that was named by
// mistake away from the parser.
const MaxBytes = 64 << 10

const maxDepth = 100

var tidier = strings.NewReplacer("\ufeff", "", "\u200b", "", "\r\n", "\n", "\r", "\n", "\u00a0", " ")

// Text decodes a file of at most limit bytes. It drops the carriage returns of
// Windows, and the odd spaces of text pasted from a web page.
func Text(file []byte, limit int) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	switch {
	case max(len(file), len(text)) > limit:
		return nil, fmt.Errorf("the file is over the limit of %d KiB: is it the right one?", limit>>10)
	case err != nil || !utf8.Valid(text) || bytes.Contains(text, []byte{0}):
		return nil, errors.New("the text is not UTF-8: save the file as UTF-8")
	}
	return []byte(tidier.Replace(string(text))), nil
}

// Format is a sort of file.
type Format struct {
	// Name, MainKeys and AllKeys are for errors. Only an unknown key calls for AllKeys.
	Name, MainKeys string
	AllKeys        func() string
	// Rewrite, if set, replaces each piece of text. Key is the one that the
	// text stands under, or empty if the text is itself a key.
	Rewrite func(text, key string) (string, error)
}

// Decode fills a struct from the one mapping that a text holds. An error gives
// the line of the fault but never quotes it, since it may hold a password.
func (f Format) Decode(text []byte, into any) (Lines, error) {
	root, err := f.parse(string(text))
	if err != nil {
		return nil, f.explain(err, string(text))
	}
	s := simplifier{rewrite: f.Rewrite, lines: Lines{}, anchors: map[string]ast.Node{}}
	if root, err = s.simplify(root, place{}); err == nil {
		err = yaml.NodeToValue(root, into, yaml.DisallowUnknownField())
	}
	return s.lines, f.explain(err, string(text))
}

func (f Format) parse(text string) (ast.Node, error) {
	// The lexer drops a tag that no line break follows.
	tokens := lexer.Tokenize(strings.TrimSuffix(text, "\n") + "\n")
	if err := cmp.Or(checkDepth(tokens), checkEscapes(tokens, strings.Split(text, "\n"))); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, err
	}
	documents := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	switch {
	case len(documents) == 0:
		return nil, fmt.Errorf("the %s is empty: it needs the keys %s", f.Name, f.MainKeys)
	case len(documents) > 1:
		return nil, fmt.Errorf("a %s holds one YAML document, and this one holds %d: remove the --- between them, or give each its own file", f.Name, len(documents))
	case documents[0].Body.Type() != ast.MappingType:
		return nil, faultAt(documents[0].Body, fmt.Sprintf("this is not a %s, which has keys such as %s", f.Name, f.MainKeys))
	}
	return documents[0].Body, nil
}

// checkDepth spares the parser a nesting on which its memory would grow with the square.
func checkDepth(tokens token.Tokens) error {
	brackets, entries := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			entries++
		}
		if brackets+entries > maxDepth {
			return fmt.Errorf("line %d: values are nested more than %d deep", t.Position.Line, maxDepth)
		}
		if t.Next != nil && t.Next.Position.Line != t.Position.Line {
			entries = 0
		}
	}
	return nil
}

// falseEscape finds the \U of "C:\Users", of which the lexer would make some character.
var falseEscape = regexp.MustCompile(`^[^'#]*"[^"]*[^"\\]\\[xuU][[:xdigit:]]?[[:^xdigit:]]`)

func checkEscapes(tokens token.Tokens, lines []string) error {
	checked := 0
	for _, t := range tokens {
		if line := t.Position.Line; t.Type == token.DoubleQuoteType && checked < line && line <= len(lines) {
			if checked = line; falseEscape.MatchString(lines[line-1]) {
				return fmt.Errorf("line %d: %s", line, pathInQuotes)
			}
		}
	}
	return nil
}

// Lines knows where a file's keys and items are, by paths such as address[1].library.
type Lines map[string]int

// A list's only item need not be written in a list, so a path means the same with [0] as without.
func canonical(path string) string { return strings.ReplaceAll(path, "[0]", "") }

// Has reports whether the file has this key, if only with an empty value.
func (l Lines) Has(path string) bool { return l[canonical(path)] > 0 }

// Place begins an error with the line of a key, or else of the nearest key around it.
func (l Lines) Place(path string, err error) error {
	for path = canonical(path); path != ""; path = path[:max(0, strings.LastIndexAny(path, ".["))] {
		if line, ok := l[path]; ok {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	return err
}

// KeysOf lists the keys of a struct.
func KeysOf[Section any]() string {
	var keys []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Section]()) {
		if !field.Anonymous && field.IsExported() {
			keys = append(keys, field.Tag.Get(yaml.StructTagName))
		}
	}
	return strings.Join(keys, ", ")
}
