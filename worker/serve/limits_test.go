package serve

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/guiyi/guiyi/worker/serve/rpc"
)

// largeBatch is too large to pass the gate without a place.
var largeBatch = slices.Repeat([]string{exampleAddress}, 1000)

func TestSizeLimits(t *testing.T) {
	config := testConfig(libraryJob(exampleLibrary))
	config.MaxRows, config.MaxBytes = 3, 100_000
	s := start(t, config)
	huge := strings.Repeat("长", 2_000_000) // more than the sockets can buffer
	callers := s.callers(t)
	for name, call := range callers {
		_, err := call(largeBatch[:3]...)
		check(t, err)
		for _, c := range []struct {
			addresses []string
			want      string
		}{{largeBatch[:4], "--max-rows"}, {make([]string, 2000), "--max-rows"}, {[]string{huge}, "--max-bytes"}} {
			_, err = call(c.addresses...)
			contains(t, fmt.Sprint(err), c.want)
			if name == "http" {
				contains(t, err.Error(), "status 413")
			} else {
				refusedWith(t, err, rpc.Fault_TOO_LARGE, c.want)
			}
		}
	}
	linksExample(t, callers) // on the same connections
	wide := make([]string, 2*cellsPerRow)
	_, err := s.thriftClient(t, true).LinkTable(t.Context(), &rpc.TableRequest{Columns: wide, Rows: [][]string{wide, wide}})
	refusedWith(t, err, rpc.Fault_TOO_LARGE, "3 rows of 100 cells")

	status, _, err := s.do(http.MethodPost, "/v1/link", io.MultiReader(strings.NewReader(linkBody(huge))))
	check(t, err)
	equal(t, "a body of unknown length", status, http.StatusRequestEntityTooLarge)
	s.expect(t, http.StatusRequestEntityTooLarge, "/v1/explain", `{"address":"`+huge[:30_000]+`"}`)
}

func TestMistakesAreNamed(t *testing.T) {
	s := start(t, testConfig(libraryJob(exampleLibrary)))
	for body, want := range map[string]string{
		`[]`:                                       "at byte 0, expected {",
		`{"address":"南京"}`:                         `the key \"rows\"`,
		`{"rows":["南京"]}`:                          "at byte 9, expected {",
		`{"rows":[{},{"addr":"南京"}]}`:              "rows[1] has none of the keys",
		`{"rows":[{"address":[1]}]}`:               "a string, a number or null",
		`{"rows":[{"address":"a","Address":"b"}]}`: "twice",
		"{\"rows\":[{},{\"address\":\"\xc4\xcf\xbe\xa9\"}]}": "rows[1] is not UTF-8",
	} {
		contains(t, s.expect(t, http.StatusBadRequest, "/v1/link", body), want)
	}
	s.expect(t, http.StatusMethodNotAllowed, "/v1/link", "")

	for _, compact := range []bool{false, true} {
		client := s.thriftClient(t, compact)
		_, err := client.Link(t.Context(), &rpc.LinkRequest{Addresses: []string{"\xc4\xcf\xbe\xa9"}})
		refusedWith(t, err, rpc.Fault_BAD_REQUEST, "rows[0] is not UTF-8")
		_, err = client.Client_().Call(t.Context(), "ping", &rpc.GuiyiLinkArgs{Request: &rpc.LinkRequest{}}, &rpc.GuiyiLinkResult{})
		contains(t, fmt.Sprint(err), "the methods are")
		var result rpc.GuiyiLinkResult
		_, err = client.Client_().Call(t.Context(), methodLink, &rpc.GuiyiLinkResult{}, &result) // an empty struct
		check(t, err)
		refusedWith(t, result.Refused, rpc.Fault_BAD_REQUEST, "no request")

		unframed := clientOver(thrift.NewStreamTransportRW(s.dial(t, s.thrift)), compact)
		_, err = unframed.Link(t.Context(), &rpc.LinkRequest{Addresses: []string{exampleAddress}})
		contains(t, fmt.Sprint(err), "TFramedTransport")
	}
}

// halfSent is a large request that its sender has paused in the middle of.
type halfSent struct {
	socket net.Conn
	rest   []byte
	isHTTP bool
}

func httpLinkRequest(body string) []byte {
	return fmt.Appendf(nil, "POST /v1/link HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}

func (d *doors) sendHalf(t *testing.T, isHTTP bool) *halfSent {
	t.Helper()
	address, request := d.thrift, linkFrame(t, false, largeBatch...)
	if isHTTP {
		address, request = d.http, httpLinkRequest(linkBody(largeBatch...))
	}
	h := &halfSent{d.dial(t, address), request[1000:], isHTTP}
	_, err := h.socket.Write(request[:1000])
	check(t, err)
	return h
}

func (h *halfSent) finish(t *testing.T) {
	t.Helper()
	_, err := h.socket.Write(h.rest)
	check(t, err)
	var answer strings.Builder
	check(t, readAnswer(&answer, bufio.NewReader(h.socket), h.isHTTP))
	equal(t, "rows answered", strings.Count(answer.String(), exampleID), len(largeBatch))
}

// readAnswer copies one HTTP body or Thrift frame.
func readAnswer(to io.Writer, from *bufio.Reader, isHTTP bool) error {
	if isHTTP {
		response, err := http.ReadResponse(from, nil)
		if err == nil {
			_, err = io.Copy(to, response.Body)
		}
		return err
	}
	var size uint32
	err := binary.Read(from, binary.BigEndian, &size)
	if err == nil {
		_, err = io.CopyN(to, from, int64(size))
	}
	return err
}

func awaitClose(t *testing.T, socket net.Conn) {
	t.Helper()
	if _, err := io.Copy(io.Discard, socket); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the server left the connection open")
	}
}

func TestBatchesWaitTheirTurn(t *testing.T) {
	config := testConfig(libraryJob(exampleLibrary))
	config.MaxBatches = 1
	s := start(t, config)
	first := s.sendHalf(t, true)
	s.awaitMetric(t, "guiyi_batches_in_hand 1")
	second := s.sendHalf(t, false)
	s.awaitMetric(t, "guiyi_batches_waiting 1")
	linksExample(t, s.callers(t)) // one address does not queue
	first.finish(t)
	second.finish(t)
	s.awaitMetric(t, "guiyi_batches_in_hand 0")
}

func TestBusyServerSaysSo(t *testing.T) {
	t.Parallel()
	config := testConfig(libraryJob(exampleLibrary))
	config.MaxBatches, config.Timeout = 1, 3*time.Second
	s := start(t, config)
	leave, _ := s.batches.enter(t.Context(), -1)
	client, request := s.thriftClient(t, true), &rpc.LinkRequest{Addresses: largeBatch}
	contains(t, s.expect(t, http.StatusServiceUnavailable, "/v1/link", linkBody(largeBatch...)), "busy")
	_, err := client.Link(t.Context(), request)
	refusedWith(t, err, rpc.Fault_UNAVAILABLE, "busy")
	leave()
	_, err = client.Link(t.Context(), request)
	check(t, err)
}

func TestStrangersDoNotHoldUpCallersWithTheToken(t *testing.T) {
	config := testConfig(libraryJob(exampleLibrary))
	config.MaxBatches, config.Token = 1, secret
	s := start(t, config)
	callers := s.callers(t)
	linksExample(t, callers)
	s.sendHalf(t, false)
	s.awaitMetric(t, "guiyi_batches_in_hand 1")
	for _, call := range callers {
		_, err := call(largeBatch...)
		check(t, err)
	}
}

func TestStalledAndIdleConnectionsAreClosed(t *testing.T) {
	t.Parallel()
	config := testConfig(libraryJob(exampleLibrary))
	config.Timeout, config.IdleTimeout = time.Second, time.Second
	s := start(t, config)
	for _, socket := range []net.Conn{s.sendHalf(t, true).socket, s.sendHalf(t, false).socket, s.dial(t, s.http), s.dial(t, s.thrift)} {
		awaitClose(t, socket)
	}
	s.awaitMetric(t, "guiyi_batches_in_hand 0")
}

func TestConnectionsWaitAtTheLimit(t *testing.T) {
	config := testConfig(libraryJob(exampleLibrary))
	config.MaxConnections = 1
	s := start(t, config)
	first, second := s.dial(t, s.thrift), s.dial(t, s.thrift)
	_, err := second.Write(linkFrame(t, true, exampleAddress))
	check(t, err)
	check(t, second.SetReadDeadline(time.Now().Add(200*time.Millisecond)))
	answers := bufio.NewReader(second)
	equal(t, "kept waiting", errors.Is(readAnswer(io.Discard, answers, false), os.ErrDeadlineExceeded), true)
	check(t, errors.Join(first.Close(), second.SetReadDeadline(time.Now().Add(time.Minute))))
	check(t, readAnswer(io.Discard, answers, false))
}

func TestShutdownFinishesRequestsInHand(t *testing.T) {
	t.Parallel()
	config := testConfig(libraryJob(exampleLibrary))
	config.DrainDelay = 2 * time.Second
	s := start(t, config)
	idle, requests := s.dial(t, s.thrift), []*halfSent{s.sendHalf(t, true), s.sendHalf(t, false)}
	s.awaitMetric(t, "guiyi_batches_in_hand 2")
	stopped := make(chan error, 1)
	go func() { stopped <- s.stop() }()
	eventually(t, "draining", s.draining.Load)
	contains(t, s.expect(t, http.StatusServiceUnavailable, "/readyz", ""), "shutting down")
	s.expect(t, http.StatusOK, "/v1/link", linkBody(exampleAddress))
	awaitClose(t, idle)
	for _, request := range requests {
		request.finish(t)
	}
	check(t, <-stopped)
}

func TestShutdownGivesUpInTheEnd(t *testing.T) {
	t.Parallel()
	config := testConfig(libraryJob(exampleLibrary))
	config.Timeout = 2 * time.Second
	s := start(t, config)
	// This caller keeps the next request always half sent.
	socket, frame := s.dial(t, s.thrift), linkFrame(t, false, exampleAddress)
	client := bufio.NewReader(socket)
	_, err := socket.Write(frame[:1])
	check(t, err)
	next := func() error {
		_, err := socket.Write(slices.Concat(frame[1:], frame[:1]))
		return errors.Join(err, readAnswer(io.Discard, client, false))
	}
	check(t, next())
	go func() {
		for next() == nil {
			time.Sleep(50 * time.Millisecond)
		}
	}()
	equal(t, "cut off", errors.Is(s.stop(), errCutOff), true)
}

// FuzzThriftConnection checks that no bytes crash the server, and that all it answers is whole messages.
func FuzzThriftConnection(f *testing.F) {
	for _, compact := range []bool{false, true} {
		frame := linkFrame(f, compact, exampleAddress, "")
		f.Add(frame)
		f.Add(frame[frameHeaderSize:])
		f.Add(slices.Concat(frame, frame[:len(frame)-3]))
	}
	f.Add([]byte("\x00\x00\x00\x1b\x82\x21\x01\x09linkTable\x1c\x19\x18\x01a\x19\x19\x18\x01b\x00\x00\x00\x00"))
	f.Add([]byte("\x00\x00\x00\x11\x82\x21\x01\x07explain\x1c\x18\x01a\x00\x00"))
	f.Add([]byte("\x00\x00\x00\x00"))
	s := start(f, testConfig(libraryJob(exampleLibrary)))
	f.Fuzz(func(t *testing.T, sent []byte) {
		socket := new(recordingSocket)
		c := &thriftConnection{server: s.Server, socket: socket, reader: bufio.NewReader(strings.NewReader(string(sent)))}
		for c.answerFrame(t.Context()) == nil {
			call, used, err := parseEnvelope(socket.Bytes()[frameHeaderSize:])
			check(t, err)
			equal(t, "frame size", int(binary.BigEndian.Uint32(socket.Bytes())), socket.Len()-frameHeaderSize)
			socket.Next(frameHeaderSize + used)
			check(t, call.protocol(&socket.Buffer).Skip(t.Context(), thrift.STRUCT))
			equal(t, "bytes after the answer", socket.Len(), 0)
		}
	})
}

// recordingSocket keeps what is written to it.
type recordingSocket struct {
	net.Conn
	bytes.Buffer
}

func (s *recordingSocket) Read([]byte) (int, error)    { return 0, io.EOF }
func (s *recordingSocket) Write(p []byte) (int, error) { return s.Buffer.Write(p) }
func (s *recordingSocket) SetDeadline(time.Time) error { return nil }
