package doors

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/meter"
)

// tables is a command that reads the table input and makes the table output.
type tables struct {
	*visit
	conn       *pgx.Conn
	postmaster int
	command    []string
	columns    []string
}

var copyText = hiveText{separator: "\t", escaped: true}

func openPostgres(v *visit) (Session, error) { return openTables(v, "run") }

// nodeReady is in the first line that a coordinator or a worker logs once it has connected.
var nodeReady = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// openFleet starts a coordinator, and one worker that uses all the cores.
func openFleet(v *visit) (Session, error) {
	t, err := openTables(v, "job", "submit", "--wait")
	if err != nil {
		return nil, err
	}
	for _, role := range []string{"coordinator", "worker"} {
		if _, err := v.start(v.guiyi(role), nodeReady); err != nil {
			return nil, errors.Join(err, t.conn.Close(v.ctx))
		}
	}
	return t, nil
}

func openTables(v *visit, command ...string) (_ *tables, err error) {
	if v.url, err = v.NewDatabase(); err != nil {
		return nil, err
	}
	t := &tables{visit: v, command: command}
	if t.conn, err = pgx.Connect(v.ctx, v.url); err != nil {
		return nil, err
	}
	if t.postmaster, err = meter.Parent(int(t.conn.PgConn().PID())); err != nil {
		return nil, errors.Join(err, t.conn.Close(v.ctx))
	}
	return t, nil
}

func (t *tables) Close() error {
	return errors.Join(t.visit.Close(), t.sql("DROP TABLE IF EXISTS input, output"), t.conn.Close(t.ctx))
}

func (t *tables) sql(statements string) error {
	_, err := t.conn.Exec(t.ctx, statements)
	return err
}

func createTable(name string, columns []string) string {
	var definitions []string
	for _, column := range columns {
		kind := " text"
		if IsScore(column) {
			kind = " double precision"
		}
		definitions = append(definitions, pgx.Identifier{column}.Sanitize()+kind)
	}
	return "CREATE TABLE " + name + " (" + strings.Join(definitions, ", ") + ")"
}

func (t *tables) Load(input Table) error {
	t.columns = input.Columns
	if err := t.sql("DROP TABLE IF EXISTS input; " + createTable("input", input.Columns)); err != nil {
		return err
	}
	if err := copyIn(t.ctx, t.conn, "input", func(out io.Writer) error { return copyText.write(out, input.each) }); err != nil {
		return err
	}
	// Or the first run would pay for marking the rows as committed, and for writing them to disk.
	return errors.Join(t.sql("VACUUM ANALYZE input"), t.sql("CHECKPOINT"))
}

func copyIn(ctx context.Context, conn *pgx.Conn, table string, write func(io.Writer) error) error {
	text, out := io.Pipe()
	defer text.Close()
	go func() {
		buffered := bufio.NewWriterSize(out, bufferSize)
		out.CloseWithError(errors.Join(write(buffered), buffered.Flush()))
	}()
	_, err := conn.PgConn().CopyFrom(ctx, text, "COPY "+table+" FROM STDIN")
	return err
}

func (t *tables) Link() (meter.Cost, error) {
	job, err := t.saveJob(fmt.Sprintf("input: %q\noutput: %q\n", t.url+"#input", t.url+"#output"))
	if err != nil {
		return meter.Cost{}, err
	}
	return withServers(t.servers, func() (meter.Cost, error) { return t.run(t.guiyi(append(t.command, job)...)) })
}

func (t *tables) Copy(results Table) (meter.Cost, error) {
	twin, err := t.plain(results, append([]string{"postgres", t.url}, t.columns...)...)
	if err != nil {
		return meter.Cost{}, err
	}
	return t.run(twin)
}

func (t *tables) run(cmd *exec.Cmd) (meter.Cost, error) {
	if err := t.sql("DROP TABLE IF EXISTS output"); err != nil {
		return meter.Cost{}, err
	}
	return withCPU(t.postmaster, func() (meter.Cost, error) {
		// A backend that ends just as the processes are read would be counted twice or not at all.
		defer time.Sleep(20 * time.Millisecond)
		return t.Launcher.Run(cmd)
	})
}

// Output puts the rows in the order of their first column's numbers, since a table has none.
func (t *tables) Output() (Table, error) {
	path, columns := t.path("output"), slices.Concat(t.columns, t.job.resultColumns())
	file, err := os.Create(path)
	if err != nil {
		return Table{}, err
	}
	_, err = t.conn.PgConn().CopyTo(t.ctx, file, fmt.Sprintf("COPY (SELECT %s FROM output ORDER BY %s::int) TO STDOUT", strings.Join(columns, ", "), columns[0]))
	if err := errors.Join(err, file.Close()); err != nil {
		return Table{}, err
	}
	return copyText.format().load(path, columns)
}

// copyTable is the twin. It passes the lines of COPY on without reading them, each with results at its end.
func copyTable(ctx context.Context, url string, columns []string, results *cycle) error {
	var from, to *pgx.Conn
	for _, conn := range []**pgx.Conn{&from, &to} {
		var err error
		if *conn, err = pgx.Connect(ctx, url); err != nil {
			return err
		}
		defer (*conn).Close(ctx)
	}
	if _, err := to.Exec(ctx, createTable("output", slices.Concat(columns, results.Columns))); err != nil {
		return err
	}
	return copyIn(ctx, to, "output", func(out io.Writer) error {
		_, err := from.PgConn().CopyTo(ctx, &lineExtender{out: out, results: results}, "COPY input TO STDOUT")
		return err
	})
}

// lineExtender relies on getting one row in each Write, which is how Postgres sends them.
type lineExtender struct {
	out     io.Writer
	results *cycle
	line    []byte
}

func (e *lineExtender) Write(row []byte) (int, error) {
	e.line = append(append(e.line[:0], row[:len(row)-1]...), '\t')
	e.line = copyText.appendLine(e.line, e.results.next())
	_, err := e.out.Write(e.line)
	return len(row), err
}
