//go:build !linux

package table

import (
	"errors"
	"os"
)

func bypassCache(*os.File, bool) {}

func exchange(_, _ string) error { return errors.ErrUnsupported }
