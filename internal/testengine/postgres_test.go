package testengine_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/guiyi/guiyi/internal/testengine"
)

func TestEachDatabaseIsFresh(t *testing.T) {
	for range 2 {
		conn, err := pgconn.Connect(t.Context(), testengine.Postgres(t))
		if err != nil {
			t.Fatal(err)
		}
		if err := conn.Exec(t.Context(), "CREATE TABLE t (id int)").Close(); err != nil {
			t.Error(err)
		}
		if err := conn.Close(t.Context()); err != nil {
			t.Error(err)
		}
	}
}
