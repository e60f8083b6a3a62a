//go:build !linux

package transform

import "os"

func widenPipe(*os.File) {}
