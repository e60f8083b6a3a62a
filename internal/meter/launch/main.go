// Launch REPORT COMMAND... runs the command, and writes its wall time and
// CPU time in nanoseconds, and its peak memory in bytes, to the file REPORT.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"
)

func main() {
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	state := cmd.ProcessState
	report := fmt.Appendf(nil, "%d %d %d", time.Since(start), state.UserTime()+state.SystemTime(), peakResident(state))
	if err := os.WriteFile(os.Args[1], report, 0o600); err != nil {
		log.Fatal(err)
	}
}
