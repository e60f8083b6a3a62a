package doors

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"github.com/guiyi/guiyi/internal/meter"
)

const (
	requestRows = 1000
	keptReplies = 10
	anyPort     = "127.0.0.1:0"
)

// protocol is a way to call `guiyi serve`.
type protocol interface {
	// flag is that of the port.
	flag() string
	encode(ctx context.Context, batch Table) ([]byte, error)
	// call sends each request in turn over one connection, and copies its reply to the writer for its number.
	call(ctx context.Context, address string, requests [][]byte, reply func(int) io.Writer) error
	decode(ctx context.Context, reply []byte) (Table, error)
	// echo is the twin's server.
	echo(listener net.Listener, results *cycle) error
}

var protocols = map[string]func(Feature) protocol{
	"http":         func(Feature) protocol { return httpProtocol{} },
	"thrift":       func(f Feature) protocol { return thriftProtocol{f} },
	"thrift-table": func(Feature) protocol { return thriftProtocol{} },
}

var serviceReady = regexp.MustCompile(`(?s) on (127\.0\.0\.1:\d+).*serving`)

// server is guiyi or its twin.
type server struct {
	process *exec.Cmd
	address string
}

// service is a server that is sent batches. The caller's work is kept small: it encodes before the timing, and decodes after.
type service struct {
	*visit
	name     string
	protocol protocol
	guiyi    server
	requests [][]byte
	replies  []bytes.Buffer
}

func openService(name string) func(*visit) (Session, error) {
	return func(v *visit) (Session, error) {
		s := &service{visit: v, name: name, protocol: protocols[name](v.job.Feature)}
		job, err := v.saveJob("")
		if err == nil {
			s.guiyi, err = s.startServer(v.guiyi("serve", "--job", job, s.protocol.flag(), anyPort))
		}
		return s, err
	}
}

func (s *service) startServer(process *exec.Cmd) (server, error) {
	match, err := s.start(process, serviceReady)
	if err != nil {
		return server{}, err
	}
	return server{process, match[1]}, nil
}

func (s *service) Load(t Table) error {
	s.requests = nil
	for batch := range slices.Chunk(t.Rows, requestRows) {
		request, err := s.protocol.encode(s.ctx, Table{t.Columns, batch})
		if err != nil {
			return err
		}
		s.requests = append(s.requests, request)
	}
	return nil
}

func (s *service) Link() (meter.Cost, error) { return s.send(s.guiyi, s.requests) }

func (s *service) Copy(results Table) (meter.Cost, error) {
	process, err := s.plain(results, "service", s.name, string(s.job.Feature))
	if err != nil {
		return meter.Cost{}, err
	}
	twin, err := s.startServer(process)
	if err != nil {
		return meter.Cost{}, err
	}
	// Like guiyi, it has answered before.
	if _, err := s.send(twin, s.requests[:1]); err != nil {
		return meter.Cost{}, err
	}
	return s.send(twin, s.requests)
}

func (s *service) send(to server, requests [][]byte) (meter.Cost, error) {
	s.replies = make([]bytes.Buffer, min(len(requests), keptReplies))
	return withServers([]*exec.Cmd{to.process}, func() (meter.Cost, error) {
		start := time.Now()
		err := s.protocol.call(s.ctx, to.address, requests, func(n int) io.Writer {
			if n < len(s.replies) {
				return &s.replies[n]
			}
			return io.Discard
		})
		return meter.Cost{Wall: time.Since(start)}, err
	})
}

func (s *service) Output() (output Table, _ error) {
	for _, reply := range s.replies {
		batch, err := s.protocol.decode(s.ctx, reply.Bytes())
		if err != nil {
			return output, fmt.Errorf("decoding a reply: %w", err)
		}
		output.Columns, output.Rows = batch.Columns, append(output.Rows, batch.Rows...)
	}
	return output, nil
}

func serveEcho(p protocol, results *cycle) error {
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		return err
	}
	log.Printf("an echo on %s, serving", listener.Addr())
	return p.echo(listener, results)
}
