//go:build !linux

package main

import "os"

// peakResident is measured only on Linux.
func peakResident(*os.ProcessState) int64 { return 0 }
