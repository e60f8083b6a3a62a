package testengine

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// PostgresFrom is [Postgres] with a stored sample restored in it. The file is what
//
//	pg_dump --no-owner --no-privileges --rows-per-insert=100
//
// prints. Lines that start with a backslash are for psql, and are passed over.
func PostgresFrom(t testing.TB, dump string) string {
	t.Helper()
	url := Postgres(t)
	text, err := os.ReadFile(dump)
	if err != nil {
		t.Fatal(err)
	}
	var statements strings.Builder
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, `\`) {
			statements.WriteString(line)
		}
	}
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), statements.String()); err != nil {
		t.Fatalf("restoring %s: %v", dump, err)
	}
	return url
}
