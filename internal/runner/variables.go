package runner

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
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

// variables are those that a job file uses.
type variables struct {
	names  map[string]string // by marker
	values map[string]string // by name
}

func markVariables(source []byte, values map[string]string) ([]byte, variables) {
	v := variables{names: map[string]string{}, values: values}
	marked := referencePattern.ReplaceAllFunc(source, func(reference []byte) []byte {
		marker := fmt.Sprintf(markerFormat, len(v.names))
		v.names[marker] = strings.TrimSpace(string(reference[2 : len(reference)-1]))
		return []byte(marker)
	})
	return marked, v
}

// restore spells the markers in a parser's message as the user wrote them.
func (v variables) restore(err error) error {
	return errors.New(markerPattern.ReplaceAllStringFunc(err.Error(), func(marker string) string {
		return "${" + v.names[marker] + "}"
	}))
}

// expand is a yamlfile.Format's Rewrite.
func (v variables) expand(text, key string) (string, error) {
	var expanded strings.Builder
	copied := 0
	for _, span := range markerPattern.FindAllStringIndex(text, -1) {
		name := v.names[text[span[0]:span[1]]]
		value, isSet := v.values[name]
		switch {
		case key == "":
			return "", fmt.Errorf("${%s} stands in a key, and only values take variables", name)
		case !isSet:
			return "", fmt.Errorf("${%s} has no value: give it one with --set %[1]s=VALUE", name)
		case key == "where":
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
