package runner

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/rows"
)

// counting returns a pipeline that writes the numbers below limit, a batch for each.
func counting(limit int, output io.Writer, delay func(batch int)) *pipeline[rows.Batch] {
	next := 0
	return &pipeline[rows.Batch]{
		read: func(batch *rows.Batch) error {
			batch.Reset(1)
			if next == limit {
				return io.EOF
			}
			batch.Append(strconv.Itoa(next))
			next++
			return nil
		},
		newStep: func(earlyWriter) Step {
			return func(dst []byte, input *rows.Batch) ([]byte, error) {
				number, _ := strconv.Atoi(input.Cell(0, 0))
				delay(number)
				return append(dst, input.Bytes()...), nil
			}
		},
		write: func(encoded []byte) error {
			_, err := output.Write(encoded)
			return err
		},
	}
}

func TestPipelineKeepsOrderAndBoundsMemory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		delays := rapid.SliceOfN(rapid.IntRange(0, 50), 0, 100).Draw(t, "delays")
		threads := rapid.IntRange(1, 9).Draw(t, "threads")
		var got, want strings.Builder
		var pending atomic.Int64
		var overrun atomic.Bool
		p := counting(len(delays), &got, func(batch int) {
			if pending.Add(1) > 2*int64(threads) {
				overrun.Store(true)
			}
			for range delays[batch] {
				runtime.Gosched()
			}
		})
		write := p.write
		p.write = func(encoded []byte) error {
			runtime.Gosched()
			pending.Add(-1)
			return write(encoded)
		}
		for i := range delays {
			want.WriteString(strconv.Itoa(i) + "\t")
		}
		if err := p.run(t.Context(), threads); err != nil || got.String() != want.String() || overrun.Load() {
			t.Fatalf("wrote %q, error %v, too far ahead: %v", got.String(), err, overrun.Load())
		}
	})
}

func TestPipelineStopsAtTheFirstFault(t *testing.T) {
	fault := errors.New("fault")
	const endless = -1
	for _, threads := range []int{1, 2, 7} {
		for _, part := range []string{"read", "write", "context"} {
			ctx, cancel := context.WithCancelCause(t.Context())
			p := counting(endless, io.Discard, func(batch int) {
				if part == "context" && batch == 20 {
					cancel(fault)
				}
			})
			calls, read := 0, p.read
			failLater := func() error {
				if calls++; calls >= 20 {
					return fault
				}
				return nil
			}
			switch part {
			case "read":
				p.read = func(batch *rows.Batch) error { return errors.Join(read(batch), failLater()) }
			case "write":
				p.write = func([]byte) error { return failLater() }
			}
			if err := p.run(ctx, threads); !errors.Is(err, fault) || calls > 20 {
				t.Errorf("%s on %d threads: got %v after %d calls", part, threads, err, calls)
			}
			cancel(nil)
		}
	}
}

// A lost connection can be reported as an error that wraps io.EOF.
func TestPipelineDoesNotMistakeAFaultForTheEnd(t *testing.T) {
	lost := errors.Join(errors.New("connection lost"), io.EOF)
	reading, writing := counting(3, io.Discard, func(int) {}), counting(3, io.Discard, func(int) {})
	reading.read = func(*rows.Batch) error { return lost }
	writing.write = func([]byte) error { return io.EOF }
	for _, p := range []*pipeline[rows.Batch]{reading, writing} {
		if err := p.run(t.Context(), 2); err == nil {
			t.Error("the run succeeded")
		}
	}
}

func TestPipelineReportsAPanic(t *testing.T) {
	p := counting(3, io.Discard, func(int) { panic("oops") })
	if err := p.run(t.Context(), 2); err == nil || !strings.Contains(err.Error(), "internal error: oops") {
		t.Errorf("got %v", err)
	}
}

func TestPipelineWritesEarlyPartsInOrder(t *testing.T) {
	fault := errors.New("fault")
	for _, failing := range []string{"none", "3"} {
		var got strings.Builder
		p := counting(10, &got, nil)
		p.newStep = func(writeEarly earlyWriter) Step {
			return func(dst []byte, input *rows.Batch) ([]byte, error) {
				if runtime.Gosched(); input.Cell(0, 0) == failing {
					return nil, fault
				}
				return append(dst, '.'), writeEarly([]byte(input.Cell(0, 0)))
			}
		}
		err := p.run(t.Context(), 4)
		if failing == "none" && (err != nil || got.String() != "0.1.2.3.4.5.6.7.8.9.") || failing == "3" && (!errors.Is(err, fault) || strings.Contains(got.String(), "4")) {
			t.Errorf("wrote %q, with the error %v", got.String(), err)
		}
	}
}
