package transform

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets both ends of a pipe work for longer between waits. It asks for
// no more than a window, since all of a user's pipes share 64 MiB by default.
func widenPipe(file *os.File) {
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETPIPE_SZ, windowBytes) // it may be no pipe
}
