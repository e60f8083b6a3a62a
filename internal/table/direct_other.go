//go:build !linux

package table

import "os"

func bypassCache(*os.File, bool) {}
