//go:build !linux

package meter

import "time"

// CPU is measured only on Linux.
func CPU(int) (time.Duration, error) { return 0, nil }

// TakePeak is measured only on Linux.
func TakePeak(int) (int64, error) { return 0, nil }

// Parent is known only on Linux.
func Parent(int) (int, error) { return 0, nil }

// OwnCPU is measured only on Linux.
func OwnCPU() time.Duration { return 0 }
