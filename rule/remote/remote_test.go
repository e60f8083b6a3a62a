package remote_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/guiyi/guiyi/rule"
	"github.com/guiyi/guiyi/rule/remote"
)

func specOf(t *testing.T, url, keys string) rule.Spec {
	t.Helper()
	file, err := rule.Parse(fmt.Appendf(nil, "rules: [{name: mine, http: %q, %s}]", url, keys))
	if err != nil {
		t.Fatal(err)
	}
	return file.Rules[0]
}

func serve(t *testing.T, keys string, handler http.HandlerFunc) rule.Service {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	service, err := remote.Connect(specOf(t, server.URL+"/?key=secret", keys))
	if err != nil {
		t.Fatal(err)
	}
	return service
}

func ask(ctx context.Context, service rule.Service, questions ...rule.Question) ([]rule.Answer, error) {
	answers := make([]rule.Answer, len(questions))
	return answers, service.Ask(ctx, questions, answers)
}

func numbered(n int) (questions []rule.Question) {
	for i := range n {
		questions = append(questions, rule.Question{Name: fmt.Sprint(i)})
	}
	return questions
}

func TestOneCallAName(t *testing.T) {
	t.Setenv("RULE_TOKEN", "secret\n")
	replies := map[string]string{
		`{"some_ent":"远山","raw":"远山上涨"}`: `{"status": "get", "data": "远山科技", "more": 1}`,
		`{"some_ent":"沪市","raw":""}`:     `{"status": "reject", "data": null}`,
		`{"some_ent":"别的","raw":""}`:     `{"status": "pass", "data": {}}`,
		`{"some_ent":"编号","raw":""}`:     `{"status": "get", "data": 91320100123456789, "score": 0.5}`,
	}
	var calls atomic.Int32
	service := serve(t, "token_env: RULE_TOKEN", func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if r.Method != http.MethodPost || r.Header.Get("Authorization") != "Bearer secret" || r.Header.Get("Content-Type") != "application/json" {
			t.Error(r.Method, r.Header)
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, replies[string(body)])
	})
	got, err := ask(t.Context(), service, []rule.Question{{Name: "远山", Raw: "远山上涨"}, {Name: "沪市"}, {Name: "别的"}, {Name: "编号"}, {Name: "沪市"}}...)
	want := []rule.Answer{{Status: rule.Get, Data: "远山科技"}, {Status: rule.Reject}, {}, {Status: rule.Get, Data: "91320100123456789", Score: 0.5}, {Status: rule.Reject}}
	if err != nil || !slices.Equal(got, want) || calls.Load() != 4 {
		t.Errorf("%v, %v in %d calls", got, err, calls.Load())
	}
}

func TestBatchCallSendsEachDocumentOnce(t *testing.T) {
	var bodies []string
	service := serve(t, "batch: 3, concurrency: 1", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies = append(bodies, string(body))
		var request struct{ Items []map[string]any }
		if err := json.Unmarshal(body, &request); err != nil {
			t.Error(err)
		}
		for _, item := range request.Items {
			item["status"], item["data"] = "get", item["some_ent"]
		}
		_ = json.NewEncoder(w).Encode(request.Items)
	})
	questions := []rule.Question{{Name: "a", Raw: "甲文"}, {Name: "b", Raw: "乙文"}, {Name: "c", Raw: "甲文"}, {Name: "a", Raw: "乙文"}}
	got, err := ask(t.Context(), service, questions...)
	if err != nil || !slices.EqualFunc(got, questions, func(a rule.Answer, q rule.Question) bool { return a.Data == q.Name }) {
		t.Error(got, err)
	}
	if want := []string{
		`{"documents":["甲文","乙文"],"items":[{"some_ent":"a","document":0},{"some_ent":"b","document":1},{"some_ent":"c","document":0}]}`,
		`{"documents":["乙文"],"items":[{"some_ent":"a","document":0}]}`,
	}; !slices.Equal(bodies, want) {
		t.Errorf("sent %s", bodies)
	}
}

func TestConcurrencyIsBoundedOverAllThreads(t *testing.T) {
	var flying atomic.Int32
	full := make(chan struct{})
	fill := sync.OnceFunc(func() { close(full) })
	service := serve(t, "concurrency: 3", func(w http.ResponseWriter, _ *http.Request) {
		if n := flying.Add(1); n > 3 {
			t.Errorf("%d calls at once", n)
		} else if n == 3 {
			fill()
		}
		<-full
		time.Sleep(time.Millisecond)
		flying.Add(-1)
		fmt.Fprint(w, `{"status": "pass"}`)
	})
	var threads sync.WaitGroup
	for range 2 {
		threads.Go(func() {
			if _, err := ask(t.Context(), service, numbered(20)...); err != nil {
				t.Error(err)
			}
		})
	}
	threads.Wait()
}

func TestFailuresAreRetriedAndNeverPass(t *testing.T) {
	t.Setenv("RULE_TOKEN", "secret")
	says := func(code int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(code)
			fmt.Fprint(w, body)
		}
	}
	for _, c := range []struct {
		want, keys string
		calls      int32
		handler    http.HandlerFunc
	}{
		{"503 Service Unavailable (tried 2 times)", "", 2, says(503, "secret")},
		{"429", "", 2, says(429, "")},
		{"401 Unauthorized", "", 1, says(401, "secret")},
		{"redirects are not followed", "", 1, says(307, "")},
		{"not JSON", "", 2, says(200, "<html>secret")},
		{"not pass, reject or get", "", 2, says(200, `{"status": "secret"}`)},
		{"not pass, reject or get", "", 2, says(200, "null")},
		{"no name or ID", "", 2, says(200, `{"status": "get", "data": null}`)},
		{"from 0 to 1", "", 2, says(200, `{"status": "get", "data": "a", "score": 90}`)},
		{"0 answers for 1 names", "batch: 5", 2, says(200, "[]")},
		{"over the limit", "", 1, says(200, strings.Repeat(" ", 2<<20))},
		{"EOF", "", 2, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{"timeout of 500ms", "timeout: 500ms", 2, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}},
	} {
		var calls atomic.Int32
		service := serve(t, "retries: 1, token_env: RULE_TOKEN, "+c.keys, func(w http.ResponseWriter, r *http.Request) { calls.Add(1); c.handler(w, r) })
		_, err := ask(t.Context(), service, numbered(1)...)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") || calls.Load() != c.calls {
			t.Errorf("want %q after %d calls, got %v after %d", c.want, c.calls, err, calls.Load())
		}
	}
}

func TestRetryRecovers(t *testing.T) {
	var calls atomic.Int32
	service := serve(t, "", func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) < 3 {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, `{"status": "reject"}`)
	})
	if got, err := ask(t.Context(), service, numbered(1)...); err != nil || got[0].Status != rule.Reject || calls.Load() != 3 {
		t.Error(got, err, calls.Load())
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := ask(ctx, service, numbered(1)...); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}

// Connect makes no call, so these addresses are only compared.
func TestPolicy(t *testing.T) {
	t.Setenv("RULE_TOKEN", "secret")
	policy := remote.Policy{Hosts: []string{"Rules.test", "127.0.0.1:443"}, Variables: []string{"RULE_TOKEN", "UNSET_TOKEN"}}
	for _, c := range []struct{ url, keys, want string }{
		{"http://rules.test:8080/a", "token_env: RULE_TOKEN", ""},
		{"https://127.0.0.1/", "", ""},
		{"http://127.0.0.1/", "", "may not call 127.0.0.1:80"},
		{"http://rules.test.other.test/", "", "may not call"},
		{"http://rules.test/", "token_env: OTHER", "may not read"},
		{"http://rules.test/", "token_env: UNSET_TOKEN", "is not set"},
	} {
		if _, err := policy.Connect(specOf(t, c.url, c.keys)); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%v: %v", c, err)
		}
	}
	if _, err := (remote.Policy{}).Connect(specOf(t, "http://rules.test/", "")); err == nil {
		t.Error("the zero Policy allows a host")
	}
}
