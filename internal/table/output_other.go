//go:build !linux

package table

import "os"

func startWriteBack(*os.File, int64, int64) {}
