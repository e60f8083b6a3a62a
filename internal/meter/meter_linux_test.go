package meter

import (
	"bytes"
	"os/exec"
	"runtime"
	"testing"
)

func TestPeakIsTheCommandsOwn(t *testing.T) {
	const large = 200 << 20
	launcher, err := NewLauncher(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	ballast := bytes.Repeat([]byte{1}, large)
	small, err := launcher.Run(exec.CommandContext(t.Context(), "true"))
	if runtime.KeepAlive(ballast); err != nil || small.Peak <= 0 || small.Peak > large/10 {
		t.Errorf("true peaked at %d bytes, %v", small.Peak, err)
	}
	big, err := launcher.Run(exec.CommandContext(t.Context(), "dd", "if=/dev/zero", "of=/dev/null", "bs=52428800", "count=1"))
	if err != nil || big.Peak < large/4 || big.CPU <= 0 {
		t.Errorf("dd with a buffer of 50 MiB cost %+v, %v", big, err)
	}
	if _, err := launcher.Run(exec.CommandContext(t.Context(), "false")); err == nil {
		t.Error("a command's failure was lost")
	}
}
