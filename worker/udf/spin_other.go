//go:build !linux

package udf

import (
	"io"
	"os"
)

// spinning does nothing here: the jar carries only Linux binaries.
func spinning(pipe *os.File) io.Reader { return pipe }
