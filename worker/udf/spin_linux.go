package udf

import (
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	spinLimit   = 50 * time.Microsecond
	longestRest = 100 * time.Millisecond
	// After a wait in vain it rests this many times as long, which bounds the loss on a busy host.
	restFactor = 10
)

// spinner waits briefly for a request without sleeping, since waking an idle
// core takes many times longer than answering a row. It yields meanwhile, as
// the JVM may need this very core. The jar's Spinner does the same for replies.
type spinner struct {
	pipe      *os.File
	polled    []unix.PollFd
	restUntil time.Time
}

func spinning(pipe *os.File) io.Reader {
	return &spinner{pipe: pipe, polled: []unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLIN}}}
}

func (s *spinner) Read(p []byte) (int, error) {
	if start := time.Now(); start.After(s.restUntil) {
		s.await(start)
	}
	return s.pipe.Read(p)
}

func (s *spinner) await(start time.Time) {
	for {
		unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0)
		if spent := time.Since(start); spent > spinLimit {
			s.restUntil = start.Add(spent + min(restFactor*spent, longestRest))
			return
		}
		if ready, _ := unix.Poll(s.polled, 0); ready != 0 {
			return // Read reports a fault, if that is what it was
		}
	}
}
