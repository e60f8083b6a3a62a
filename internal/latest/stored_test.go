package latest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/guiyi/guiyi/internal/testengine"
)

// The samples are what the first release stored. Never write them again: a new format gets samples of its own.
func TestFormat1StillOpens(t *testing.T) {
	t.Run("postgres", func(t *testing.T) { checkFormat1(t, testengine.PostgresFrom(t, "testdata/format1.sql")+"#latest") })
	t.Run("valkey", func(t *testing.T) {
		socket := testengine.Valkey(t)
		client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket})
		defer client.Close()
		commands, err := os.ReadFile("testdata/format1.redis.jsonl")
		check(t, err)
		for line := range bytes.Lines(commands) {
			var command []any
			check(t, json.Unmarshal(line, &command))
			check(t, client.Do(t.Context(), command...).Err())
		}
		checkFormat1(t, "unix://"+socket)
	})
}

func checkFormat1(t *testing.T, location string) {
	s, err := Open(t.Context(), &Config{Store: location}, "access log", []string{"app", "region", "user"})
	check(t, err)
	defer s.Close()
	check(t, s.LoadLists(t.Context()))
	expect := func(owner, want string) {
		t.Helper()
		listed, err := s.List(t.Context(), Query{Owner: owner})
		check(t, err)
		got := ""
		for _, l := range listed {
			got += fmt.Sprintf("%s %s %s\n", l.Item, l.Time.Sub(noon), l.Record)
		}
		if got != want {
			t.Errorf("%s has\n%swant\n%s", owner, got, want)
		}
	}
	const crm = `crm 0s {"ts":"2026-06-01T12:00:00Z","app":"crm","region":"东区","user":"chen"}` + "\n"
	expect("chen", `wiki 5.5s {"ts":"2026-06-01T12:00:05.5Z","app":"wiki","region":"a\"b","user":"chen"}`+"\n"+crm)
	expect("sha256:odd", `crm 0s {"ts":"2026-06-01T12:00:00Z","app":"crm","region":"东区","user":"sha256:odd"}`+"\n")

	// Today's keys and versions must meet the stored ones: the first is from a line earlier, and the second is newer.
	check(t, s.Put(t.Context(), []Record{
		{Key: []string{"crm", "东区", "chen"}, Time: noon, JSON: []byte(`{"app":"crm"}`)},
		{Key: []string{"wiki", `a"b`, "chen"}, Time: noon.Add(time.Minute), JSON: []byte(`{"app":"wiki"}`)},
	}))
	expect("chen", `wiki 1m0s {"app":"wiki"}`+"\n"+crm)
}
