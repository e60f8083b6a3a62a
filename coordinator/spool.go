package coordinator

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/guiyi/guiyi/internal/fleet"
	"github.com/guiyi/guiyi/internal/runner"
)

// spools keeps on disk the shards that this process has frozen, since reading
// them back from Postgres costs several times as much. They are only copies: on
// any fault, and on any other coordinator, the database is read instead.
type spools struct {
	mutex sync.Mutex
	all   map[string]*spool // by generation
}

type spool struct {
	file *os.File
	ends []int64 // of each shard, after a 0
}

// start returns the function that keeps a generation's shards, which come in order.
func (s *spools) start(generation string) (keep func(runner.Shard)) {
	file, err := os.CreateTemp("", "guiyi-rows-")
	if err != nil {
		return func(runner.Shard) {}
	}
	_ = os.Remove(file.Name()) // so that not even a kill leaves rows behind; Windows refuses, until drop
	kept := &spool{file: file, ends: []int64{0}}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.all == nil {
		s.all = map[string]*spool{}
	}
	s.all[generation] = kept
	return func(shard runner.Shard) {
		if _, err := file.Write(shard.Data); err != nil {
			s.drop(generation)
			return
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		kept.ends = append(kept.ends, kept.ends[shard.Number]+int64(len(shard.Data)))
	}
}

// shardReader returns the data of one of a run's shards.
type shardReader = func(ctx context.Context, number int) ([]byte, error)

// before returns a reader that turns to stored only for what the generation's spool lacks.
func (s *spools) before(generation string, stored shardReader) shardReader {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	kept := s.all[generation]
	if kept == nil {
		return stored
	}
	ends := kept.ends
	return func(ctx context.Context, number int) ([]byte, error) {
		if number+1 < len(ends) {
			data := make([]byte, ends[number+1]-ends[number])
			if _, err := kept.file.ReadAt(data, ends[number]); err == nil {
				return data, nil
			}
		}
		return stored(ctx, number)
	}
}

func (s *spools) drop(generation string) {
	s.mutex.Lock()
	kept := s.all[generation]
	delete(s.all, generation)
	s.mutex.Unlock()
	if kept != nil {
		_ = kept.file.Close()
		_ = os.Remove(kept.file.Name())
	}
}

// sweep drops the spools of runs that have ended, or were frozen again.
func (s *spools) sweep(ctx context.Context, f *fleet.Fleet) error {
	s.mutex.Lock()
	generations := slices.Collect(maps.Keys(s.all))
	s.mutex.Unlock()
	if len(generations) == 0 {
		return nil
	}
	ended, err := f.Ended(ctx, generations)
	for _, generation := range ended {
		s.drop(generation)
	}
	return err
}
