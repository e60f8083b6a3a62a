package table

import (
	"os"

	"golang.org/x/sys/unix"
)

// bypassCache turns direct I/O on or off, where the file system has it.
func bypassCache(file *os.File, on bool) {
	flags := 0
	if on {
		flags = unix.O_DIRECT
	}
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETFL, flags)
}
