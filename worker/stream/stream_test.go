package stream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/guiyi/guiyi/internal/runner"
)

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := errors.Join(os.WriteFile(path+".new", []byte(text), 0o600), os.Rename(path+".new", path)); err != nil {
		t.Fatal(err)
	}
}

func loadJob(t testing.TB, folder, text string) *runner.Job {
	t.Helper()
	writeFile(t, filepath.Join(folder, "job.yaml"), text)
	job, err := runner.LoadJob(filepath.Join(folder, "job.yaml"), nil)
	if err != nil {
		t.Fatal(err)
	}
	return job
}

// channelSource is a topic of one partition that the test fills.
type channelSource struct {
	events    chan string
	committed Offsets
}

func (s *channelSource) Read(ctx context.Context, into Consumer) error {
	for offset := int64(0); ; offset++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case event := <-s.events:
			if err := into.Consume([]Record{{Offset: offset, Value: []byte(event)}}); err != nil {
				return err
			}
		}
	}
}

func (s *channelSource) Commit(_ context.Context, offsets Offsets) error {
	s.committed = offsets
	return nil
}

func (*channelSource) Close() error { return nil }

func (s *channelSource) options() Options {
	return Options{Watch: 10 * time.Millisecond, Topics: Topics{
		Is:         func(location string) bool { return location == "test://events" },
		OpenSource: func(context.Context, string, string) (Source, error) { return s, nil },
	}}
}

// start returns a function that stops the stream.
func (s *channelSource) start(t *testing.T, job *runner.Job) func() {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := Run(ctx, &runner.Runner{Threads: 1, Log: io.Discard}, job, s.options())
		done <- err
	}()
	return func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
}

func TestStoppingCommitsOnlyWhatIsWritten(t *testing.T) {
	folder := t.TempDir()
	output := filepath.Join(folder, "out.csv")
	writeFile(t, output, "\uFEFFk,ts\nold,1\nhalf a r")
	source := &channelSource{events: make(chan string)}
	stop := source.start(t, loadJob(t, folder, "input: test://events\noutput: out.csv\nstream: {time: ts, key: k, window: 1h, fields: {k: k}}"))
	for i, second := range []int{0, 1, 3600, 3601} {
		source.events <- fmt.Sprintf(`{"k":"%c","ts":%d}`, "aabc"[i], epoch+second)
	}
	stop()
	if got, _ := os.ReadFile(output); string(got) != "\uFEFFk,ts\nold,1\na,1700000001\n" || source.committed[0] != 2 {
		t.Errorf("committed %v, and wrote %q", source.committed, got)
	}
}

func TestAReplayOutlastsAStartInTheFarFuture(t *testing.T) {
	folder, events := t.TempDir(), `{"k":"x","ts":"2099-01-01"}`+"\n"+`{"k":"y","ts":"2099-01-02"}`+"\n"
	for i := range 100 {
		events += fmt.Sprintf(`{"k":%d,"ts":%d}`+"\n", i, epoch+i)
	}
	writeFile(t, filepath.Join(folder, "in.jsonl"), events)
	job := loadJob(t, folder, "{input: in.jsonl, output: out.jsonl, stream: {time: ts, key: k, window: 10s, dead_letter: dead.jsonl}}")
	summary, err := Run(t.Context(), &runner.Runner{Threads: 1, Log: io.Discard}, job, new(channelSource).options())
	if err != nil || summary.Written != 102 {
		t.Error(summary, err)
	}
}

func TestTheSummaryKnowsAJSONArray(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "in.jsonl"), "[\n"+strings.Join(eventsFrom(0, 3), ",\n")+"\n]\n")
	job := loadJob(t, folder, "{input: in.jsonl, output: out.jsonl, stream: {dead_letter: dead.jsonl}}")
	summary, err := Run(t.Context(), &runner.Runner{Threads: 1, Log: io.Discard}, job, new(channelSource).options())
	if err != nil || !strings.Contains(summary.String(), "for an array") {
		t.Error(summary, err)
	}
}

func TestAReplayOfNothingButMalformedEventsKeepsTheOldOutput(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "in.jsonl"), "id,address\n1,南京市\n")
	writeFile(t, filepath.Join(folder, "out.jsonl"), "yesterday's\n")
	job := loadJob(t, folder, "{input: in.jsonl, output: out.jsonl, stream: {dead_letter: dead.jsonl}}")
	_, err := Run(t.Context(), &runner.Runner{Threads: 1, Log: io.Discard}, job, new(channelSource).options())
	output, _ := os.ReadFile(filepath.Join(folder, "out.jsonl"))
	letters, _ := os.ReadFile(filepath.Join(folder, "dead.jsonl"))
	if err == nil || string(output) != "yesterday's\n" || bytes.Count(letters, []byte("\n")) != 2 {
		t.Errorf("error %v, output %q, dead letters %q", err, output, letters)
	}
}

func TestAChangedLibraryIsPickedUp(t *testing.T) {
	const address = "江苏省南京市鼓楼区青石路18号"
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "std.csv"), "id,address\nfirst,"+address+"\n")
	source := &channelSource{events: make(chan string)}
	defer source.start(t, loadJob(t, folder, "input: test://events\noutput: out.jsonl\nstream: {}\naddress: {library: std.csv}"))()
	for _, id := range []string{"first", "second"} {
		writeFile(t, filepath.Join(folder, "std.csv"), "id,address\n"+id+","+address+"\n")
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			source.events <- `{"address":"` + address + `"}`
			if got, _ := os.ReadFile(filepath.Join(folder, "out.jsonl")); bytes.Contains(got, []byte(`"std_id":"`+id+`"`)) {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("no result has the ID %s", id)
			}
		}
	}
}

// accessLog invents events of about 1 KB, 1,400 to a second, of which half are responses.
func accessLog(events int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var log strings.Builder
	for i := range events {
		fmt.Fprintf(&log, `{"ts":%d,"kind":%q,"app":"app-%d","user":"u%06d","trace":"%032x","host":"gateway-%d.example.com",`+
			`"request":{"method":"GET","path":"/api/v2/permissions/check","query":{"resource":"report/%d","action":"read","page":1},"headers":{`+
			`"accept":"application/json, text/plain, */*","accept-language":"zh-CN,zh;q=0.9,en;q=0.8","accept-encoding":"gzip, deflate, br",`+
			`"user-agent":"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0 Safari/537.36",`+
			`"referer":"https://portal.example.com/workspace/reports?tab=recent","x-forwarded-for":"192.0.2.%d"}},`+
			`"response":{"status":200,"bytes":%d,"millis":12.5,"body":{"allowed":%t,"roles":["viewer","auditor"],"message":"权限校验完成，详情请联系系统管理员"}},`+
			`"labels":{"zone":"east-1","cluster":"production","pod":"gateway-7d9f8b6c5d-x2k4q","version":"2.14.3","canary":false},`+
			`"log":"level=info msg=\"permission checked\" cache=miss upstream=authz retries=0 policy=default"}`+"\n",
			epoch*1000+i*5/7-random.IntN(500), []string{"request", "response"}[i%2], random.IntN(50), random.IntN(200_000),
			random.Uint64(), random.IntN(9), random.IntN(9999), random.IntN(255), random.IntN(9999), random.IntN(4) > 0)
	}
	return log.String()
}

// BenchmarkReplay goes from a file to a file. Hardly any key repeats within a window, so nearly every response is written.
func BenchmarkReplay(b *testing.B) {
	const events = 200_000
	folder, log := b.TempDir(), accessLog(events)
	writeFile(b, filepath.Join(folder, "log.jsonl"), log)
	for _, c := range [][2]string{{"whole", ""}, {"fields", `fields: {path: request.path, refused: 'response.body.allowed == false'}`}} {
		job := loadJob(b, folder, `{input: log.jsonl, output: out.jsonl, stream: {time: ts, key: [app, user], window: 10s, filter: 'kind == "response"', `+c[1]+`}}`)
		b.Run(c[0], func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				summary, err := Run(b.Context(), &runner.Runner{Threads: 1, Log: io.Discard}, job, new(channelSource).options())
				if err != nil || summary.Written+summary.Superseded != events/2 {
					b.Fatal(summary, err)
				}
			}
			b.ReportMetric(float64(b.N*events)/b.Elapsed().Seconds(), "events/s")
		})
	}
}

func TestAStreamMayNotReadWhatItWrites(t *testing.T) {
	for _, text := range []string{"output: test://events\nstream: {}", "stream: {dead_letter: test://events}"} {
		job := loadJob(t, t.TempDir(), "input: test://events?group=g\n"+text)
		err := check(job, Topics{Is: func(location string) bool { return strings.HasPrefix(location, "test://") }})
		if err == nil || !strings.Contains(err.Error(), "read again") {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
