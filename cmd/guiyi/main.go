// Command guiyi links hand-typed Chinese addresses to a standard library and
// organisations' names to a registry, and merges rows into identities.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"time"
	_ "time/tzdata" // a schedule's CRON_TZ must work on hosts with no zone files

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/internal/diff"
	"github.com/guiyi/guiyi/internal/runner"
)

const (
	exitFailure   = 1
	exitWrongCall = 2
	exitDiffers   = 3
)

func main() { os.Exit(run()) }

func run() int {
	args := os.Args[1:]
	if len(args) == 0 {
		parser := newParser(new(cli), "")
		parser.Stdout, parser.Exit = os.Stderr, func(int) {}
		_, _ = parser.Parse([]string{"--help"})
		return exitWrongCall
	}
	if isCompletionRequest(args[0]) {
		return complete(args)
	}
	if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	var flags cli
	command, err := newParser(&flags, args[0]).Parse(args)
	if err == nil {
		err = refuseEmptyTables(command)
	} else if faulty, ok := errors.AsType[*kong.ParseError](err); ok {
		command = faulty.Context
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "guiyi: %v\nRun \"%s --help\" for the usage.\n", withoutIdentifiers(withoutPasswords(err.Error(), args), args), nameOf(command))
		return exitWrongCall
	}
	threads := runtime.GOMAXPROCS(0)
	if flags.Threads > 0 {
		threads = int(min(flags.Threads, uint(runtime.NumCPU())))
	}
	// The spare is for the goroutine that waits on the disk, which would
	// otherwise hold up a linking thread until the runtime noticed.
	runtime.GOMAXPROCS(threads + 1)

	ctx := interruptible()
	r := &runner.Runner{Threads: threads, Plugins: flags.Plugins, Log: os.Stderr, Progress: !flags.Quiet && isTerminal(os.Stderr)}
	command.BindTo(ctx, (*context.Context)(nil))
	err = errors.Join(profiled(flags.CPUProfile, func() error { return command.Run(r, &flags) }), r.Close())
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return reportInterruption()
	}
	fmt.Fprintln(os.Stderr, "guiyi:", err)
	if _, isUsage := errors.AsType[runner.UsageError](err); isUsage {
		return exitWrongCall
	}
	if errors.Is(err, diff.ErrCheckFailed) {
		return exitDiffers
	}
	return exitFailure
}

// nameOf returns as much of a command's name as was understood.
func nameOf(command *kong.Context) string {
	if command == nil || command.Selected() == nil {
		return "guiyi"
	}
	return command.Selected().FullPath()
}

// withoutPasswords cleans a message that may quote the arguments, or their values after an =.
func withoutPasswords(message string, args []string) string {
	for _, arg := range args {
		_, value, _ := strings.Cut(arg, "=")
		for _, text := range []string{arg, value} {
			message = strings.ReplaceAll(message, text, runner.Table{Location: text}.String())
		}
	}
	return message
}

// withoutIdentifiers masks what a message quotes of the identity command's
// arguments, where that could be a personal ID.
func withoutIdentifiers(message string, args []string) string {
	for _, arg := range args[slices.Index(args, "identity")+1:] {
		value := arg[strings.IndexByte(arg, '=')+1:]
		if slices.Contains(args, "identity") && len(value) > 5 && strings.ContainsAny(value, "0123456789@") {
			message = strings.ReplaceAll(message, value, ids.Mask(value))
		}
	}
	return message
}

// profiled does the work, and writes its CPU profile to path unless that is empty.
func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

// cleanUpTime is how long an interrupted command has to remove what it began.
const cleanUpTime = 2 * time.Second

// interruptible returns a context that Ctrl-C or SIGTERM cancels. A command
// that cannot notice, because it is waiting on a pipe, say, is ended anyway.
func interruptible() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop() // a second signal kills at once
		time.Sleep(cleanUpTime)
		os.Exit(reportInterruption())
	})
	return ctx
}

// untilStopped is for servers. Other commands are ended soon after a signal, but
// for a server one is the usual way to stop, and it takes as long as its work does.
func untilStopped() (context.Context, context.CancelFunc) {
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	return ctx, stop
}

func reportInterruption() int {
	fmt.Fprintln(os.Stderr, "guiyi: interrupted")
	return exitFailure
}

func (c *cli) report(summary fmt.Stringer) {
	if !c.Quiet {
		fmt.Fprint(os.Stderr, summary)
	}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
