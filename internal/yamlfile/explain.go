package yamlfile

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// ErrorAt begins an error with the line of a value, for types that decode themselves.
func ErrorAt(node ast.Node, err error) error {
	return fmt.Errorf("line %d: %w", node.GetToken().Position.Line, err)
}

// faultAt is for a fault that a slip on its line may explain better.
func faultAt(node ast.Node, message string) error {
	return &yaml.SyntaxError{Message: message, Token: node.GetToken()}
}

const (
	duplicateKey = "this key is here twice: keep one"
	pathInQuotes = `a backslash in double quotes begins an escape: put a path in single quotes, as in 'D:\data\a.csv'`
)

// wording is a message to give where a pattern matches.
type wording struct{ pattern, message string }

// slips are what people type on a line that YAML then refuses, in words of its own.
var slips = []wording{
	{`^ *\t`, "YAML is indented with spaces, and this line has a tab"},
	{`^[ -]*\x{3000}|^[ -]*\w+:\x{3000}`, "this line has a full-width space: type plain spaces"},
	{`^[ -]*[\pL\d_]+ *：`, "this line has a full-width colon: type a plain colon, and a space after it"},
	{`^[ -]*[a-z_]+:[^\s/]`, "put a space after the colon"},
	{"^```", "this line is Markdown, not YAML: remove it"},
	{`"([A-Za-z]:)?[\pL\d.]*\\[^"\\]`, pathInQuotes},
	{"^[ -]*\\w+: +(- *($|#)|[@`%]|\\*[^\\w])", "put this value in quotes: its first character means something to YAML"},
}

// jargon has the messages of the YAML package that name no remedy.
var jargon = []wording{
	{`already defined`, duplicateKey},
	{`where sequence is expected`, "this value should be a list: write [a, b], or begin each entry with a dash"},
	{`where mapping is expected`, "this value should be a mapping: write {key: value}, or indent its keys below"},
	{`value is not allowed|non-map value`, "this is no key and value: check the indentation, and put a value that holds a colon in quotes"},
}

func reword(wordings []wording, text, otherwise string) string {
	for _, w := range wordings {
		if regexp.MustCompile(w.pattern).MatchString(text) {
			return w.message
		}
	}
	return otherwise
}

// explain words an error of the YAML package.
func (f Format) explain(err error, text string) error {
	fault, ok := errors.AsType[yaml.Error](err)
	if !ok || fault.GetToken() == nil {
		return err
	}
	message := reword(jargon, fault.GetMessage(), fault.GetMessage())
	if _, ok := errors.AsType[*yaml.UnknownFieldError](err); ok {
		message = strings.Replace(fault.GetMessage(), "field", "key", 1) + "; " + f.AllKeys()
	} else if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = "this value should be " + describeKind(mismatch.DstType.Kind())
	}
	line := fault.GetToken().Position.Line
	if lines := strings.Split(text, "\n"); 0 < line && line <= len(lines) {
		message = reword(slips, lines[line-1], message)
	}
	return fmt.Errorf("line %d: %s", line, message)
}

func describeKind(kind reflect.Kind) string {
	switch kind {
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Int:
		return "a whole number"
	case reflect.String:
		return "a single piece of text"
	default:
		return "a mapping"
	}
}
