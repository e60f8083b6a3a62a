package coordinator

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/guiyi/guiyi/internal/runner"
)

func TestSpoolFallsBackOnTheDatabase(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	stored := func(context.Context, int) ([]byte, error) { return []byte("stored"), nil }
	want := func(read shardReader, number int, want string) {
		t.Helper()
		if got, err := read(t.Context(), number); err != nil || string(got) != want {
			t.Errorf("shard %d is %q, %v; want %q", number, got, err, want)
		}
	}
	var s spools
	keep := s.start("a")
	keep(runner.Shard{Number: 0, Data: []byte("first")})
	keep(runner.Shard{Number: 1, Data: []byte("second")})
	read := s.before("a", stored)
	want(read, 1, "second")
	want(read, 0, "first")
	want(read, 2, "stored")
	want(s.before("another generation", stored), 0, "stored")

	s.drop("a")
	keep(runner.Shard{Number: 2, Data: []byte("late")})
	want(read, 0, "stored")
	want(s.before("a", stored), 2, "stored")
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}

	t.Setenv("TMPDIR", filepath.Join(folder, "missing"))
	s.start("b")(runner.Shard{Data: []byte("first")})
	want(s.before("b", stored), 0, "stored")
}
