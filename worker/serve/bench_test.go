//go:build unix

package serve

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guiyi/guiyi/internal/synth"
)

const benchBatchRows = 1000

// benchDoor is one way to call the server, with its requests as they travel.
type benchDoor struct {
	name   string
	isHTTP bool
	encode func(b *testing.B, addresses []string) []byte
}

var benchDoors = []benchDoor{
	{"http", true, func(_ *testing.B, addresses []string) []byte { return httpLinkRequest(linkBody(addresses...)) }},
	{"http-escaped", true, func(_ *testing.B, addresses []string) []byte {
		return httpLinkRequest(escapeAll(linkBody(addresses...)))
	}},
	{"thrift-binary", false, func(b *testing.B, addresses []string) []byte { return linkFrame(b, false, addresses...) }},
	{"thrift-compact", false, func(b *testing.B, addresses []string) []byte { return linkFrame(b, true, addresses...) }},
}

// benchData invents a library of a million rows, and addresses for it.
// GUIYI_BENCH_LIBRARY and GUIYI_BENCH_ADDRESSES (one a line) name others.
func benchData(b *testing.B) (snapshot string, addresses []string) {
	library := os.Getenv("GUIYI_BENCH_LIBRARY")
	if library == "" {
		estates := synth.Estates(1, 1_000_000)
		var table [][]string
		for row := range estates.Rows() {
			table = append(table, slices.Clone(row))
		}
		library = saveCSV(b, "library.csv", estates.Columns(), table)
		for _, query := range estates.Queries(100_000) {
			addresses = append(addresses, query.Address)
		}
	} else {
		text, err := os.ReadFile(os.Getenv("GUIYI_BENCH_ADDRESSES"))
		check(b, err)
		addresses = strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	}
	snapshot = filepath.Join(b.TempDir(), "std.guiyi")
	runGuiyi(b, "index", "--library", library, "-o", snapshot)
	return snapshot, addresses
}

// BenchmarkServer measures the real binary over loopback. In batches, it gives
// rows per CPU second of the server, and that as a share of the same figure for
// `guiyi link` from file to file, which runs in turn with it.
func BenchmarkServer(b *testing.B) {
	const passes = 5 // so that starting is a small part of link's time
	snapshot, addresses := benchData(b)
	input, output := filepath.Join(b.TempDir(), "input.txt"), filepath.Join(b.TempDir(), "output.tsv")
	check(b, os.WriteFile(input, []byte(strings.Repeat(strings.Join(addresses, "\n")+"\n", passes)), 0o600))
	p := startProcess(b, "", "--library", snapshot)

	for _, door := range benchDoors {
		b.Run("batch/"+door.name, func(b *testing.B) {
			call, requests := door.connect(b, p), door.requests(b, addresses, benchBatchRows)
			var linking, serving float64
			for b.Loop() {
				check(b, os.RemoveAll(output))
				_, state := runGuiyi(b, "link", "--library", snapshot, input, "-o", output)
				linking += (state.UserTime() + state.SystemTime()).Seconds()
				serving -= p.cpuSeconds(b)
				for _, request := range slices.Repeat(requests, passes) {
					call(request)
				}
				serving += p.cpuSeconds(b)
			}
			rows := float64(b.N * passes * len(addresses))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rows/serving, "rows/cpu-s")
			b.ReportMetric(rows/linking, "link-rows/cpu-s")
			b.ReportMetric(100*linking/serving, "%-of-link")
		})
		b.Run("one/"+door.name, func(b *testing.B) {
			call, requests := door.connect(b, p), door.requests(b, addresses[:min(len(addresses), 20_000)], 1)
			var times []time.Duration
			for b.Loop() {
				for _, request := range requests {
					start := time.Now()
					call(request)
					times = append(times, time.Since(start))
				}
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(times[len(times)/2].Microseconds()), "p50-µs")
			b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
		})
	}
	if refused := refusedRequests.FindString(p.expect(b, http.StatusOK, "/metrics", "")); refused != "" {
		b.Fatalf("not every request was linked: %s", refused)
	}
	check(b, p.command.Process.Signal(syscall.SIGTERM))
	check(b, p.command.Wait())
}

func (d benchDoor) requests(b *testing.B, addresses []string, size int) (requests [][]byte) {
	for batch := range slices.Chunk(addresses, size) {
		requests = append(requests, d.encode(b, batch))
	}
	return requests
}

// connect returns a call that reads each answer to its end, and decodes none.
func (d benchDoor) connect(b *testing.B, p *process) func(request []byte) {
	var socket net.Conn
	if d.isHTTP {
		socket = p.dial(b, p.http)
	} else {
		socket = p.dial(b, p.thrift)
	}
	answers := bufio.NewReaderSize(socket, 1<<20)
	return func(request []byte) {
		_, err := socket.Write(request)
		if err == nil {
			err = readAnswer(io.Discard, answers, d.isHTTP)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

var (
	cpuMetric       = regexp.MustCompile(`\nprocess_cpu_seconds_total (\S+)`)
	refusedRequests = regexp.MustCompile(`guiyi_requests_total\{code="[^2].*`)
)

func (p *process) cpuSeconds(b *testing.B) float64 {
	found := cpuMetric.FindStringSubmatch(p.expect(b, http.StatusOK, "/metrics", ""))
	if found == nil {
		b.Skip("this system does not report a process's CPU time")
	}
	seconds, err := strconv.ParseFloat(found[1], 64)
	check(b, err)
	return seconds
}
