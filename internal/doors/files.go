package doors

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/internal/meter"
)

// files is a command that reads one file and writes another.
type files struct {
	*visit
	format        string
	command, keys string
	input, output string
	columns       []string
}

func newFiles(v *visit, format string) *files {
	return &files{visit: v, format: format, command: "run", input: v.path("input." + format), output: v.path("output." + format)}
}

func openFiles(format string) func(*visit) (Session, error) {
	return func(v *visit) (Session, error) { return newFiles(v, format), nil }
}

// openStream replays a file of events.
func openStream(v *visit) (Session, error) {
	f := newFiles(v, "jsonl")
	f.command, f.keys = "stream", "stream: {}\n"
	return f, nil
}

func (f *files) Load(t Table) error {
	f.columns = t.Columns
	return formats[f.format].save(f.input, t.each)
}

func (f *files) Link() (meter.Cost, error) {
	tables := fmt.Sprintf("input: %q\noutput: %q\n", f.input, f.output)
	if formats[f.format].headless {
		tables = fmt.Sprintf("input: {location: %q, format: hive, columns: [%s]}\noutput: {location: %q, format: hive}\n", f.input, strings.Join(f.columns, ", "), f.output)
	}
	job, err := f.saveJob(tables + f.keys)
	// Freeing the last run's large file is no part of this run.
	if err := errors.Join(err, os.RemoveAll(f.output)); err != nil {
		return meter.Cost{}, err
	}
	return f.Launcher.Run(f.guiyi(f.command, job))
}

func (f *files) fields() []string { return slices.Concat(f.columns, f.job.resultColumns()) }

func (f *files) Output() (Table, error) {
	path := f.output
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "part-00000-guiyi")
	}
	return formats[f.format].load(path, f.fields())
}

func (f *files) Copy(results Table) (meter.Cost, error) {
	twin, err := f.plain(results, "file", f.format, f.input, f.output)
	if err := errors.Join(err, os.RemoveAll(f.output)); err != nil {
		return meter.Cost{}, err
	}
	return f.Launcher.Run(twin)
}

// transform is `guiyi transform` between two pipes, asked for every column.
type transform struct {
	*files
	flags []string
}

func openTransform(format string, flags ...string) func(*visit) (Session, error) {
	return func(v *visit) (Session, error) { return transform{newFiles(v, format), flags}, nil }
}

func (t transform) Link() (meter.Cost, error) {
	job, err := t.saveJob("")
	if err != nil {
		return meter.Cost{}, err
	}
	args := []string{"transform", "--job", job, "--threads", "1", "--columns", strings.Join(t.columns, ","), "--fields", strings.Join(t.fields(), ",")}
	return t.pipe(t.guiyi(append(args, t.flags...)...))
}

func (t transform) Copy(results Table) (meter.Cost, error) {
	twin, err := t.plain(results, "file", t.format, standard, standard)
	if err != nil {
		return meter.Cost{}, err
	}
	return t.pipe(twin)
}

func (t transform) pipe(cmd *exec.Cmd) (meter.Cost, error) {
	in, err := os.Open(t.input)
	if err != nil {
		return meter.Cost{}, err
	}
	defer in.Close()
	out, err := os.Create(t.output)
	if err != nil {
		return meter.Cost{}, err
	}
	// exec makes pipes only for what is not a file.
	cmd.Stdin, cmd.Stdout = bufio.NewReader(in), struct{ io.Writer }{out}
	cost, err := t.Launcher.Run(cmd)
	return cost, errors.Join(err, out.Close())
}
