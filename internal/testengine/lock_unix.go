//go:build unix

package testengine

import (
	"errors"
	"os"
	"syscall"
)

// lockFile waits until no other process holds the lock. Closing the file releases it.
func lockFile(path string) (*os.File, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
