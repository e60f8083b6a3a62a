package main

import (
	"os"
	"syscall"
)

// peakResident is never less than this process's own peak, which Linux hands down to a child.
// So the benchmark streams its data, and loads gse only in a process of its own.
func peakResident(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	return int64(usage.Maxrss) * 1024 //nolint:unconvert // Maxrss is int32 on 32-bit systems.
}
