package runner

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/zeebo/xxh3"
)

// hashes remembers names by a checksum that is several times as quick as
// SHA-256, since a fleet sees the same libraries run after run.
var hashes = struct {
	sync.Mutex
	seed  uint64
	known map[xxh3.Uint128]string
}{seed: rand.Uint64(), known: map[xxh3.Uint128]string{}}

const rememberedHashes = 1000

// Hash returns the name of an artifact, which is its SHA-256.
func Hash(artifact []byte) string {
	checksum := xxh3.Hash128Seed(artifact, hashes.seed)
	hashes.Lock()
	hash, known := hashes.known[checksum]
	hashes.Unlock()
	if known {
		return hash
	}
	hash = fmt.Sprintf("%x", sha256.Sum256(artifact))
	hashes.Lock()
	defer hashes.Unlock()
	if len(hashes.known) == rememberedHashes {
		clear(hashes.known)
	}
	hashes.known[checksum] = hash
	return hash
}
