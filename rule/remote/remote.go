package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/guiyi/guiyi/rule"
)

// A reply may be as long as its request, which it may echo, and this much more.
const (
	spareReplyBytes   = 1 << 20
	spareBytesPerName = 4 << 10
)

// client is shared, so that connections outlive the jobs of a worker.
var client = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 1024,
		IdleConnTimeout:     30 * time.Second,
	},
	// A redirect would take the names and the token to a host that nobody allowed.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type service struct {
	spec  rule.Spec
	token string
	slots *semaphore.Weighted
}

// Connect returns the service of an HTTP rule. It reads the token, and makes no call.
func Connect(spec rule.Spec) (rule.Service, error) {
	s := &service{spec: spec, slots: spec.Slots()}
	if spec.TokenEnv != "" {
		// The name is not quoted: people paste the token itself there.
		if s.token = strings.TrimSpace(os.Getenv(spec.TokenEnv)); s.token == "" {
			return nil, errors.New("the environment variable that token_env names is not set: set it to the token")
		}
		if !httpguts.ValidHeaderFieldValue(s.token) {
			return nil, errors.New("the token holds a line break or another control character")
		}
	}
	return s, nil
}

// Ask implements [rule.Service]. Equal questions are asked once.
func (s *service) Ask(ctx context.Context, questions []rule.Question, answers []rule.Answer) error {
	distinct, places := withoutRepeats(questions)
	replies := make([]rule.Answer, len(distinct))
	calls, running := errgroup.WithContext(ctx)
	size := max(s.spec.Batch, 1)
	for start := 0; start < len(distinct) && running.Err() == nil; start += size {
		if s.slots.Acquire(running, 1) != nil {
			break
		}
		end := min(start+size, len(distinct))
		calls.Go(func() error {
			defer s.slots.Release(1)
			return s.call(running, distinct[start:end], replies[start:end])
		})
	}
	if err := calls.Wait(); err != nil {
		return err
	}
	// Questions that were never asked must not look as if they had passed.
	if err := context.Cause(ctx); err != nil {
		return err
	}
	for i, place := range places {
		answers[i] = replies[place]
	}
	return nil
}

func withoutRepeats(questions []rule.Question) (distinct []rule.Question, places []int) {
	_, places = rule.Documents(questions)
	known := make(map[batchItem]int, len(questions))
	for i, q := range questions {
		key := batchItem{Name: q.Name, Document: places[i]}
		place, ok := known[key]
		if !ok {
			place = len(distinct)
			known[key], distinct = place, append(distinct, q)
		}
		places[i] = place
	}
	return distinct, places
}

func (s *service) call(ctx context.Context, questions []rule.Question, answers []rule.Answer) error {
	batch := s.spec.Batch > 0
	request, err := encode(questions, batch)
	if err != nil {
		return err
	}
	return s.spec.Attempt(ctx, func(ctx context.Context) error {
		body, err := s.post(ctx, request, len(request)+spareReplyBytes+spareBytesPerName*len(questions))
		if err != nil {
			return err
		}
		return decode(bytes.TrimPrefix(body, []byte("\ufeff")), batch, answers)
	})
}

func (s *service) post(ctx context.Context, payload []byte, limit int) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.spec.HTTP, bytes.NewReader(payload))
	if err != nil {
		return nil, rule.Permanent(withoutURL(err))
	}
	request.Header.Set("Content-Type", "application/json")
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	if err := checkStatus(response.StatusCode); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if len(body) > limit {
		return nil, rule.Permanent(fmt.Errorf("the answer is over the limit of %d KiB", limit>>10))
	}
	return body, err
}

func checkStatus(code int) error {
	if code/100 == 2 {
		return nil
	}
	err := fmt.Errorf("the service answered %d %s", code, http.StatusText(code))
	switch {
	case code/100 == 3:
		return rule.Permanent(fmt.Errorf("%w, and redirects are not followed: name the final URL", err))
	case code/100 == 4 && code != http.StatusRequestTimeout && code != http.StatusTooManyRequests:
		return rule.Permanent(err)
	}
	return err
}

// withoutURL drops the URL from an error, since its query may hold a key.
func withoutURL(err error) error {
	if fault, ok := errors.AsType[*url.Error](err); ok {
		return fault.Err
	}
	return err
}
