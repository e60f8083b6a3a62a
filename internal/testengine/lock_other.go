//go:build !unix

package testengine

import "os"

// lockFile locks nothing here, so two packages' tests may build the same binary at once.
func lockFile(path string) (*os.File, error) { return os.Create(path) }
