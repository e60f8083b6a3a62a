package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// input is one open file, pipe or standard input.
type input struct {
	ctx    context.Context // checked at each read, since a small file can unpack to hours of empty rows
	file   *os.File
	stream io.ReadCloser // set unless the file is a regular one
	size   int64
	done   int64
	spool  bool // the file is our own temporary copy
}

func openInput(ctx context.Context, path string) (*input, error) {
	in := &input{ctx: ctx, file: os.Stdin}
	if path != "-" {
		var err error
		if in.file, err = openInterruptibly(ctx, path, os.O_RDONLY); err != nil {
			return nil, err
		}
	}
	info, err := in.file.Stat()
	if err != nil {
		return nil, errors.Join(err, in.close())
	}
	if info.Mode().IsRegular() {
		in.size = info.Size()
		return in, nil
	}
	// A read of a terminal or a quiet pipe cannot be cancelled, so it waits elsewhere.
	r, w := io.Pipe()
	in.stream = r
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.CopyBuffer(w, struct{ io.Reader }{in.file}, make([]byte, windowBytes))
		w.CloseWithError(err)
	}()
	return in, nil
}

// openInterruptibly opens a file that may be a named pipe, which waits for its other end.
func openInterruptibly(ctx context.Context, path string, flag int) (*os.File, error) {
	type result struct {
		file *os.File
		err  error
	}
	opened := make(chan result)
	go func() {
		file, err := os.OpenFile(path, flag, 0)
		select {
		case opened <- result{file, withoutPath(err)}:
		case <-ctx.Done():
			_ = file.Close()
		}
	}()
	select {
	case r := <-opened:
		return r.file, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// withoutPath drops a path that the message already has, or that is temporary.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (in *input) Read(p []byte) (n int, err error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	if in.stream != nil {
		n, err = in.stream.Read(p)
	} else {
		n, err = in.file.Read(p)
	}
	in.done += int64(n)
	return n, err
}

func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	return in.file.ReadAt(p, offset)
}

// makeSeekable copies a stream to a temporary file that has no name.
func (in *input) makeSeekable() error {
	if in.stream == nil {
		return nil
	}
	spool, err := os.CreateTemp("", "guiyi-")
	if err != nil {
		return err
	}
	_ = os.Remove(spool.Name()) // Windows refuses, until close
	size, err := io.Copy(spool, in.stream)
	if err == nil {
		_, err = spool.Seek(0, io.SeekStart)
	}
	err = errors.Join(err, in.close())
	if *in = (input{ctx: in.ctx, file: spool, size: size, spool: true}); err != nil {
		return fmt.Errorf("keeping a temporary copy: %w", err)
	}
	return nil
}

func (in *input) progress() (done, total int64) { return in.done, in.size }

func (in *input) close() error {
	if in.stream != nil {
		_ = in.stream.Close()
	}
	if in.file == os.Stdin {
		return nil
	}
	if in.spool {
		defer os.Remove(in.file.Name())
	}
	return in.file.Close()
}
