// Bench times a night's run of the fleet, from a table to a published table, beside
// the least that Postgres must do for it. It starts its own Postgres, with fsync on,
// invents its data and prints Markdown. It reads CPU times from /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/guiyi/guiyi/internal/demo"
	"github.com/guiyi/guiyi/internal/localpg"
	"github.com/guiyi/guiyi/internal/meter"
	"github.com/guiyi/guiyi/internal/synth"
)

const smallRows = 1000

type options struct {
	rows, libraryRows, workers, runs int
	seed                             uint64
	binary, settings                 string
	verbose                          bool
}

// bench is a Postgres with the invented tables, and a fleet on it.
type bench struct {
	options
	dir, url string
	conn     *pgx.Conn
	nodes    []node
	log      io.Writer // of the nodes
}

func main() {
	log.SetFlags(log.Ltime)
	var o options
	flag.IntVar(&o.rows, "rows", 10_000_000, "rows in the input")
	flag.IntVar(&o.libraryRows, "library-rows", 1_000_000, "rows in the library")
	flag.IntVar(&o.workers, "workers", 2, "worker processes")
	flag.IntVar(&o.runs, "runs", 1, "nights to measure, after a first that only makes a yesterday")
	flag.Uint64Var(&o.seed, "seed", 1, "seed of the invented data")
	flag.StringVar(&o.binary, "guiyi", "", "the `binary` to measure (default: build it)")
	flag.StringVar(&o.settings, "postgres", "", "`settings` in place of Postgres's defaults, such as \"max_wal_size=8GB shared_buffers=1GB\"")
	flag.BoolVar(&o.verbose, "v", false, "show the logs of the coordinator and the workers")
	flag.Parse()
	if err := run(o); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(o options) (err error) {
	if min(o.rows, o.libraryRows, o.workers, o.runs) < 1 {
		return errors.New("-rows, -library-rows, -workers and -runs must be at least 1")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := &bench{options: o}
	if o.verbose {
		b.log = os.Stderr
	}
	if b.dir, err = os.MkdirTemp("", "guiyi-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.binary == "" {
		if b.binary, err = meter.Build(ctx, b.dir, "cmd/guiyi"); err != nil {
			return err
		}
	}
	server, err := localpg.Start(ctx, strings.Fields(o.settings)...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	b.url = server.URL("postgres")
	if b.conn, err = pgx.Connect(ctx, b.url); err != nil {
		return err
	}
	defer b.conn.Close(ctx)
	log.Print("inventing the tables")
	if err := errors.Join(b.invent(ctx, "small", smallRows, smallRows), b.invent(ctx, "large", o.libraryRows, o.rows)); err != nil {
		return err
	}
	defer b.stopFleet()
	if err := b.startFleet(ctx); err != nil {
		return err
	}
	return b.measure(ctx)
}

// invent makes the job NAME.yaml, from the tables NAME and NAME_library to NAME_linked.
func (b *bench) invent(ctx context.Context, name string, libraryRows, rows int) error {
	library := synth.Estates(b.seed, libraryRows)
	job := fmt.Sprintf("name: %[1]s\ninput: %[2]s\noutput: %[2]s_linked\nkey: id\naddress:\n  library: %[2]s_library\n", name, b.url+"#"+name)
	return errors.Join(
		demo.LoadLibrary(ctx, b.conn, name+"_library", library),
		demo.LoadAddresses(ctx, b.conn, name, library, rows),
		b.sql(ctx, "ALTER TABLE "+name+" ADD PRIMARY KEY (id)", "VACUUM ANALYZE "+name+", "+name+"_library"),
		os.WriteFile(filepath.Join(b.dir, name+".yaml"), []byte(job), 0o600))
}

func (b *bench) measure(ctx context.Context) error {
	log.Print("the first night")
	first, err := b.night(ctx, "large", 0)
	if err != nil {
		return err
	}
	fmt.Printf("%d rows, a library of %d, workers: %d. The first night, with no yesterday, took %.1f s.\n", b.rows, b.libraryRows, b.workers, first.wall.Seconds())
	for night := 1; night <= b.runs; night++ {
		log.Print("the next night")
		fleet, err := b.night(ctx, "large", night)
		if err != nil {
			return err
		}
		log.Print("Postgres alone")
		alone, err := b.postgresAlone(ctx)
		if err != nil {
			return err
		}
		b.printNight(fleet, alone)
	}
	if err := b.printMemory(); err != nil {
		return err
	}
	fmt.Printf("\n%d rows and a library of as many, from submission to exit:", smallRows)
	for night := range 3 {
		small, err := b.night(ctx, "small", night)
		if err != nil {
			return err
		}
		fmt.Printf(" %.2f s", small.wall.Seconds())
	}
	fmt.Println()
	return nil
}

// night gives a hundredth of the library's rows new IDs, so that the library has
// to be compiled and the change report has rows, and then times the job.
func (b *bench) night(ctx context.Context, name string, number int) (step, error) {
	edit := fmt.Sprintf("UPDATE %s_library SET id = id || 'n' WHERE abs(hashtext(address) %% 100) = %d", name, number%100)
	if err := b.sql(ctx, edit, "CHECKPOINT"); err != nil {
		return step{}, err
	}
	took, err := b.time("The fleet", func() error {
		return meter.Execute(demo.Command(ctx, b.binary, b.url, b.dir, "job", "submit", "--wait", filepath.Join(b.dir, name+".yaml")))
	})
	if err != nil {
		return step{}, err
	}
	var complete bool
	err = b.conn.QueryRow(ctx, fmt.Sprintf("SELECT (SELECT count(*) FROM %[1]s) = count(*) AND count(std_id) > count(*) / 2 FROM %[1]s_linked", name)).Scan(&complete)
	if err == nil && !complete {
		err = errors.New("the output lacks rows or links")
	}
	return took, err
}

func (b *bench) sql(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := b.conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}
