package review

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/guiyi/guiyi/internal/publish"
	"github.com/guiyi/guiyi/internal/testengine"
)

// The samples are what the first release stored. Never write them again: a new format gets samples of its own.
func TestFormat1StillOpens(t *testing.T) {
	t.Run("file", func(t *testing.T) {
		folder := t.TempDir()
		check(t, os.CopyFS(folder, os.DirFS("testdata")))
		checkFormat1(t, Store(filepath.Join(folder, "format1.json")))
	})
	t.Run("postgres", func(t *testing.T) {
		checkFormat1(t, Store(testengine.PostgresFrom(t, "testdata/format1.sql")+"#review"))
	})
}

func checkFormat1(t *testing.T, s Store) {
	const lacking, renamed = "江苏省南京市鼓楼区 听雪小筑", "江苏省南京市鼓楼区 老棉纺厂大院"
	decided, err := s.Decisions(t.Context())
	check(t, err)
	runs, err := s.Runs(t.Context())
	check(t, err)
	if len(decided) != 2 || len(runs) != 1 {
		t.Fatalf("got %+v and %+v", decided, runs)
	}
	for _, at := range []time.Time{decided[0].Time, decided[1].Time, runs[0].Time} {
		if at.Format(time.DateOnly) != "2027-01-02" {
			t.Errorf("a time is %v", at)
		}
	}
	wantDecided := []Decision{
		{Place: lacking, Kind: Gap, Rows: 1, Time: decided[0].Time},
		{Place: renamed, Kind: Alias, Address: "江苏省南京市鼓楼区湖南路街道云栖社区青檀路18号梧桐雅苑", PlaceID: "fbb8c3fdc5dd5e42", Rows: 1, Time: decided[1].Time},
	}
	wantRun := Run{Name: "orders.csv", Time: runs[0].Time, Rows: 3, Places: []publish.Place{
		{Name: lacking, Rows: 1, Status: "unlinked", Examples: []string{"南京市鼓楼区听雪小筑2栋"}},
		{Name: renamed, Rows: 1, Status: "unlinked", Examples: []string{"南京市鼓楼区老棉纺厂大院3-2-501"}},
		{Name: "老棉纺厂大院", Rows: 1, Status: "unlinked", Examples: []string{"鼓楼区老棉纺厂大院1栋"}},
	}}
	if !reflect.DeepEqual(decided, wantDecided) || !reflect.DeepEqual(runs[0], wantRun) {
		t.Errorf("got %+v and %+v", decided, runs)
	}

	check(t, s.Undo(t.Context(), lacking, decided[0].Time))
	if left, err := s.Decisions(t.Context()); err != nil || !reflect.DeepEqual(left, wantDecided[1:]) {
		t.Errorf("an undo left %+v: %v", left, err)
	}
}
