package runner

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestHashIsSHA256WhetherRememberedOrNot(t *testing.T) {
	for i := range 3 * rememberedHashes {
		artifact := fmt.Append(nil, i/2)
		same(t, "the hash", Hash(artifact), fmt.Sprintf("%x", sha256.Sum256(artifact)))
	}
}
