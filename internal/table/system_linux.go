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

// exchange swaps two folders in one step, where the file system can.
func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
