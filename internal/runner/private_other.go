//go:build !unix

package runner

import "io/fs"

// isPrivate cannot tell where files have no Unix owner, so nothing is cached there.
func isPrivate(fs.FileInfo) bool { return false }
