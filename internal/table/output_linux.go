package table

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteBack has the disk work while rows are linked, which leaves the
// final sync little to wait for. That sync reports any error.
func startWriteBack(file *os.File, offset, size int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, size, unix.SYNC_FILE_RANGE_WRITE)
}
