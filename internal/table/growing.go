package table

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"

	"github.com/guiyi/guiyi/internal/postgres"
	"github.com/guiyi/guiyi/rows"
)

// Growing is a table that rows are added to for as long as a stream runs. Several processes may share one.
type Growing struct {
	name    string
	encoder encoder
	store   interface {
		add(ctx context.Context, encoded []byte) error
		sync() error
		close() error
	}
}

// JSONEncoder returns a Writer's Encode for JSON Lines.
func JSONEncoder(columns []Column) func(dst []byte, input, results *rows.Batch) []byte {
	e := newJSONEncoder(columns)
	return func(dst []byte, input, results *rows.Batch) []byte {
		dst, _ = e.encode(dst, sides{cmp.Or(input, &noColumns), cmp.Or(results, &noColumns)}) // JSON holds any cell
		return dst
	}
}

// IsJSON reports whether the table is JSON Lines.
func (s Spec) IsJSON() bool {
	l, _ := layoutOf(s.Location, s.Format)
	return !s.IsPostgres() && l.format == formatJSONL
}

// CanGrow reports whether [Grow] takes the table.
func (s Spec) CanGrow() bool {
	l, _ := layoutOf(s.Location, s.Format)
	return s.IsPostgres() || !l.gzip && (l.format == formatJSONL || l.format == formatCSV || l.format == formatTSV)
}

// Grow opens a table, or makes it, for adding rows. One that exists must have the columns.
func Grow(ctx context.Context, spec Spec, columns []Column, inputs []Spec) (*Growing, error) {
	g := &Growing{name: spec.describe("standard output")}
	err := uniqueNames(columns)
	if err == nil && spec.IsPostgres() {
		err = g.openPostgres(ctx, spec, columns, inputs)
	} else if err == nil {
		err = g.openFile(ctx, spec, columns, inputs)
	}
	if err != nil {
		return nil, g.named(err)
	}
	return g, nil
}

func (g *Growing) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", g.name, withoutPath(err))
}

// Encode is as a Writer's.
func (g *Growing) Encode(dst []byte, input, results *rows.Batch) ([]byte, error) {
	dst, err := g.encoder.encode(dst, sides{input, cmp.Or(results, &noColumns)})
	return dst, g.named(err)
}

// Add makes whole encoded rows visible.
func (g *Growing) Add(ctx context.Context, encoded []byte) error {
	return g.named(g.store.add(ctx, encoded))
}

// Sync makes the rows that were added durable.
func (g *Growing) Sync() error { return g.named(g.store.sync()) }

// Close releases the table.
func (g *Growing) Close() error { return g.named(g.store.close()) }

type growingFile struct {
	file   *os.File
	lock   *flock.Flock // nil for a pipe or a device
	header []byte       // nil in JSON Lines
}

func (g *Growing) openFile(ctx context.Context, spec Spec, columns []Column, inputs []Spec) error {
	path, _, err := spec.filePath()
	if err == nil {
		err = refuseInputFile(path, inputs)
	}
	if err != nil {
		return err
	}
	l, _ := layoutOf(path, spec.Format)
	f := &growingFile{file: os.Stdout}
	switch g.encoder, f.header = textFormat(l.format, columns, !isStream(path)); {
	case spec.isStandard():
	case isStream(path):
		f.file, err = openInterruptibly(ctx, path, os.O_WRONLY|os.O_APPEND)
	default:
		f.file, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
		f.lock = flock.New(lockPath(path))
	}
	if g.store = f; err != nil {
		return err
	}
	if f.lock == nil {
		err = f.add(ctx, f.header)
	} else {
		err = f.add(ctx, nil)
	}
	if err != nil {
		return errors.Join(err, f.close())
	}
	return nil
}

// lockPath is the file itself, but not on Windows, whose locks also bar our own writes.
func lockPath(path string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock")
	}
	return path
}

func (f *growingFile) add(_ context.Context, encoded []byte) (err error) {
	if f.lock != nil {
		if err := f.lock.Lock(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, f.lock.Unlock()) }()
		if err := f.mend(); err != nil {
			return err
		}
	}
	_, err = f.file.Write(encoded)
	return err
}

// mend makes sure of the header, and removes the half row of a process that was killed.
// That row was never reported durable, so it comes again.
func (f *growingFile) mend() error {
	size, err := f.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size == 0 {
		_, err := f.file.Write(f.header)
		return err
	}
	start := make([]byte, len(f.header))
	if n, _ := f.file.ReadAt(start, 0); !bytes.Equal(start[:n], f.header) {
		return errors.New("the file has other columns than this job writes: move it away, or name another")
	}
	var last [1]byte
	if _, err := f.file.ReadAt(last[:], size-1); err != nil || last[0] == '\n' {
		return err
	}
	tail := make([]byte, min(size, maxRowBytes))
	if _, err := f.file.ReadAt(tail, size-int64(len(tail))); err != nil {
		return err
	}
	tail = tail[bytes.LastIndexByte(tail, '\n')+1:]
	if len(f.header) == 0 && (tail[0] != '{' || json.Valid(tail)) {
		_, err := f.file.WriteString("\n") // not half a row of ours
		return err
	}
	return f.truncate(size - int64(len(tail)))
}

func (f *growingFile) truncate(size int64) error {
	if runtime.GOOS == "windows" { // which refuses it to a handle that appends
		return os.Truncate(f.file.Name(), size)
	}
	return f.file.Truncate(size)
}

func (f *growingFile) sync() error {
	if f.lock == nil {
		return nil
	}
	return f.file.Sync()
}

func (f *growingFile) close() error {
	if f.file == os.Stdout {
		return nil
	}
	return f.file.Close()
}

type growingPostgres struct {
	*postgresTable
	spec Spec
	copy string
}

func (g *Growing) openPostgres(ctx context.Context, spec Spec, columns []Column, inputs []Spec) error {
	t, err := connectPostgres(ctx, spec, "BEGIN")
	if err != nil {
		return err
	}
	var names, declared []string
	for _, column := range columns {
		names = append(names, quoteName(column.Name))
		declared = append(declared, quoteName(column.Name)+" "+column.Type.kind.postgresName())
	}
	name, list := t.name.Sanitize(), strings.Join(names, ", ")
	// Members of a group start together, and only one may create the table.
	_, err = t.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtext($1))", name)
	var oid uint32
	if err == nil {
		oid, err = t.oid(ctx)
	}
	if err == nil && oid == 0 {
		err = t.run(ctx, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s)", name, strings.Join(declared, ", ")))
	} else if err == nil {
		err = refuseInputTable(ctx, t, oid, inputs)
	}
	p := &growingPostgres{t, spec, fmt.Sprintf("COPY %s (%s) FROM STDIN", name, list)}
	if err == nil {
		err = t.run(ctx, "COMMIT")
	}
	if err == nil {
		err = p.add(ctx, nil) // a missing column or privilege shows now
	}
	if err != nil {
		return errors.Join(err, t.close())
	}
	g.encoder, g.store = newCopyEncoder(columns), p
	return nil
}

func (p *growingPostgres) add(ctx context.Context, encoded []byte) error {
	_, err := p.PgConn().CopyFrom(ctx, bytes.NewReader(encoded), p.copy)
	if err == nil || !p.IsClosed() {
		return err
	}
	// Servers and proxies drop a connection that a quiet stream has left idle.
	fresh, err := connectPostgres(ctx, p.spec, "BEGIN")
	if err != nil {
		return err
	}
	_ = postgres.Close(p.Conn) // it is lost already
	p.postgresTable = fresh
	if err = p.run(ctx, "COMMIT"); err == nil {
		_, err = p.PgConn().CopyFrom(ctx, bytes.NewReader(encoded), p.copy)
	}
	return err
}

func (*growingPostgres) sync() error { return nil } // each COPY commits
