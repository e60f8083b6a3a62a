//go:build !linux

package runner

func preferHugePages([]byte) {}
