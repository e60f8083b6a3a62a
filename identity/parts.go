package identity

import (
	"runtime"
	"sync"
)

// inParts cuts the positions below count into a part for each core, and works on all at once.
func inParts(count int, work func(from, to int)) {
	const worthACore = 1 << 16
	parts := min(runtime.GOMAXPROCS(0), count/worthACore+1)
	var working sync.WaitGroup
	for part := 1; part < parts; part++ {
		working.Go(func() { work(count*part/parts, count*(part+1)/parts) })
	}
	work(0, count/parts)
	working.Wait()
}
