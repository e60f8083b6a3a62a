package table

import (
	"errors"
	"os"
	"syscall"
)

const (
	diskBlock = 4096
	// The runtime puts allocations of this size at the start of a page, as direct I/O needs.
	directBytes   = 2 << 20
	directBuffers = 4
)

// directWriter appends to a file in the background, past the page cache.
// Filling fresh cache pages can cost more than linking the rows does, and would
// leave the final sync with everything still to do.
type directWriter struct {
	file    *os.File
	filling []byte
	full    chan []byte
	written chan written
}

type written struct {
	buffer []byte
	err    error
}

// newDirectWriter takes a file whose size is a multiple of diskBlock.
func newDirectWriter(file *os.File) *directWriter {
	w := &directWriter{
		file: file, filling: make([]byte, 0, directBytes),
		full: make(chan []byte, directBuffers), written: make(chan written, directBuffers),
	}
	for range directBuffers - 1 {
		w.written <- written{buffer: make([]byte, 0, directBytes)}
	}
	bypassCache(file, true)
	go w.drain()
	return w
}

func (w *directWriter) drain() {
	defer close(w.written)
	for buffer := range w.full {
		n, err := w.file.Write(buffer)
		if errors.Is(err, syscall.EINVAL) { // this file system wants another alignment
			bypassCache(w.file, false)
			_, err = w.file.Write(buffer[n:])
		}
		w.written <- written{buffer[:0], err}
	}
}

func (w *directWriter) Write(p []byte) (int, error) {
	for done := 0; ; {
		n := min(len(p)-done, directBytes-len(w.filling))
		if w.filling, done = append(w.filling, p[done:done+n]...), done+n; len(w.filling) < directBytes {
			return done, nil
		}
		w.full <- w.filling
		earlier := <-w.written
		if w.filling = earlier.buffer; earlier.err != nil {
			return done, earlier.err
		}
	}
}

// finish waits for the background, and writes the last, partial buffer.
func (w *directWriter) finish() (err error) {
	close(w.full)
	for earlier := range w.written {
		if err == nil {
			err = earlier.err
		}
	}
	if err == nil {
		bypassCache(w.file, false)
		_, err = w.file.Write(w.filling)
	}
	return err
}
