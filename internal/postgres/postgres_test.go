package postgres

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
)

// FuzzLocation holds that a name survives quoting, and that no spelling of a password reaches a message.
func FuzzLocation(f *testing.F) {
	for _, seed := range []string{"", "plain", "a.b", `q"uote`, "p@ss/w?rd#1", "%zz", "a&b=c", "名.字", ":", "a\nb", "password=", "x:y@z#"} {
		f.Add(seed, seed)
	}
	f.Add("", "password=")
	f.Fuzz(func(t *testing.T, first, second string) {
		if name := (pgx.Identifier{first, second}); utf8.ValidString(first) && utf8.ValidString(second) && !strings.Contains(first+second, "\x00") {
			if got := parseIdentifier(name.Sanitize()); !slices.Equal(got, name) {
				t.Errorf("%s was read as %q", name.Sanitize(), got)
			}
		}
		const secret = "S3CRET"
		password := first + secret + second
		for _, location := range []string{"postgres://me:" + password + "@db/gov#t", "postgres://me@db/gov?password=" + password + "#t"} {
			if shown := Redact(location); strings.Contains(shown, secret) {
				t.Errorf("%q is shown as %q", location, shown)
			}
			if _, _, err := Parse(location); err != nil && strings.Contains(err.Error(), secret) {
				t.Errorf("%q gave %v", location, err)
			}
		}
	})
}
