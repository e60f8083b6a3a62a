package meter

import (
	"fmt"
	"os"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// tick is the unit of the CPU times in /proc.
const tick = 10 * time.Millisecond

// CPU returns the time that a running process and its children, living or not, have used so far.
func CPU(pid int) (total time.Duration, _ error) {
	all, err := procfs.AllProcs()
	for _, process := range all {
		stat, err := process.Stat()
		if err != nil || stat.PID != pid && stat.PPID != pid { // an error means that it has just ended
			continue
		}
		// This is the clock that clock_getcpuclockid(3) gives. Unlike /proc, it counts nanoseconds.
		var own unix.Timespec
		if unix.ClockGettime(int32(^stat.PID<<3|2), &own) == nil {
			total += time.Duration(own.Nano()) + time.Duration(stat.CUTime+stat.CSTime)*tick
		}
	}
	return total, err
}

// TakePeak returns a running process's peak memory, and starts it afresh from what is resident now.
func TakePeak(pid int) (int64, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	if err != nil {
		return 0, err
	}
	const resetPeak = "5"
	return int64(status.VmHWM), os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte(resetPeak), 0)
}

// Parent returns the parent of a running process.
func Parent(pid int) (int, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	stat, err := process.Stat()
	return stat.PPID, err
}

// OwnCPU returns the time that this process has used so far.
func OwnCPU() time.Duration {
	var own unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &own) // every Linux has this clock
	return time.Duration(own.Nano())
}
