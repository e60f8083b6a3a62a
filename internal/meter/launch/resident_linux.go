package main

import (
	"os"
	"syscall"
)

func peakResident(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	return int64(usage.Maxrss) * 1024 //nolint:unconvert // Maxrss is int32 on 32-bit systems.
}
