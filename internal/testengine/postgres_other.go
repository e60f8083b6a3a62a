//go:build !unix

package testengine

import "testing"

// Postgres skips the test: the throw-away server needs a Unix system.
func Postgres(t testing.TB) string {
	t.Helper()
	t.Skip("the throw-away Postgres needs a Unix system")
	return ""
}
