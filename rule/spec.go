package rule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/semaphore"
)

// Spec is one rule in a file. Get one from [Parse].
type Spec struct {
	// Name is what results and errors call the rule. Default: Builtin or Plugin.
	Name string `yaml:"name"`
	// Tier defaults to that of the rule named in Before, or of a built-in rule, or else to strong.
	Tier string `yaml:"tier"`
	// Before names the rule that this one precedes. Without it, a rule goes last in its tier.
	Before string `yaml:"before"`
	// When is a condition. The rule does not see items for which it is false.
	When string `yaml:"when"`

	// Exactly one of these four gives the rule's kind.
	Builtin string `yaml:"builtin"`
	Expr    string `yaml:"expr"`
	HTTP    string `yaml:"http"`
	Plugin  string `yaml:"plugin"`

	// Score is that of a get that states none. Default 1.
	Score float64 `yaml:"score"`
	// Timeout bounds each call to a service or plugin. Default 30s.
	Timeout string `yaml:"timeout"`
	// Retries is how often a failed call is made again. Default 2.
	Retries *int `yaml:"retries"`
	// Batch is the most names in one HTTP call of the batch form. Zero means one call a name.
	Batch int `yaml:"batch"`
	// Concurrency is the most HTTP calls in flight, or plugin processes, over all threads. Default 8.
	Concurrency int `yaml:"concurrency"`
	// TokenEnv names the environment variable that holds an HTTP bearer token.
	TokenEnv string `yaml:"token_env"`
	// Options are handed to a plugin with each batch.
	Options map[string]string `yaml:"options"`

	file    *File
	path    string
	timeout time.Duration
}

const (
	defaultTimeout     = 30 * time.Second
	defaultRetries     = 2
	defaultConcurrency = 8
	firstPause         = 100 * time.Millisecond
)

// isRuleName is strict because the name ends up in a column, in metrics and in logs.
func isRuleName(name string) bool { return isWord(name, "_.-") && utf8.RuneCountInString(name) <= 64 }

// isWord reports whether text is letters, digits and, after the first character, marks.
func isWord(text, marks string) bool {
	for i, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !strings.ContainsRune(marks, r)) {
			return false
		}
	}
	return text != ""
}

func (s *Spec) errorf(key, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if s.Name != "" {
		err = fmt.Errorf("rule %.64q: %w", s.Name, err)
	}
	return s.file.lines.Place(s.path+"."+key, err)
}

func (s *Spec) complete() error {
	s.Name = cmp.Or(s.Name, s.Builtin, s.Plugin)
	kinds := slices.DeleteFunc([]string{s.Builtin, s.Expr, s.HTTP, s.Plugin}, func(kind string) bool { return kind == "" })
	isHTTP, isService := s.HTTP != "", s.HTTP != "" || s.Plugin != ""
	var timeoutErr error
	if s.Timeout != "" {
		s.timeout, timeoutErr = time.ParseDuration(s.Timeout)
	}
	const onlyHTTP, onlyServices = "this key is for http rules", "this key is for http and plugin rules"
	for _, check := range []struct {
		wrong        bool
		key, message string
	}{
		{len(kinds) != 1, "name", "a rule needs exactly one of the keys builtin, expr, http and plugin"},
		{s.Plugin != "" && !isRuleName(s.Plugin), "plugin", "a plugin is named by its file name in the folder of --plugins, never by a path"},
		{!isRuleName(s.Name), "name", "a rule needs a name of up to 64 letters, digits, dots, hyphens and underscores"},
		{!slices.Contains(tierNames, s.Tier), "tier", "the tiers are " + strings.Join(tierNames[1:], ", ")},
		{!(s.Score >= 0 && s.Score <= 1), "score", "a score is from 0 to 1"},
		{s.Score != 0 && s.Builtin != "", "score", "a built-in rule gives its own scores"},
		{s.Timeout != "" && !isService, "timeout", onlyServices},
		{s.Timeout != "" && (timeoutErr != nil || s.timeout <= 0), "timeout", "write the timeout with a unit, such as 500ms or 30s"},
		{s.Retries != nil && !isService, "retries", onlyServices},
		{s.Retries != nil && (*s.Retries < 0 || *s.Retries > 20), "retries", "retries is from 0 to 20"},
		{s.Batch != 0 && !isHTTP, "batch", onlyHTTP},
		{s.Batch < 0, "batch", "batch is the most names in one call, such as 500"},
		{s.Concurrency != 0 && !isService, "concurrency", onlyServices},
		{s.Concurrency < 0 || s.Concurrency > 1024, "concurrency", "concurrency is from 1 to 1024"},
		{s.TokenEnv != "" && !isHTTP, "token_env", onlyHTTP},
		{s.Options != nil && s.Plugin == "", "options", "this key is for plugin rules"},
	} {
		if check.wrong {
			return s.errorf(check.key, "%s", check.message)
		}
	}
	s.Score = cmp.Or(s.Score, 1)
	for _, field := range [][2]string{{"when", s.When}, {"expr", s.Expr}} {
		if key, source := field[0], field[1]; source != "" {
			if err := s.file.noteColumns(source); err != nil {
				return s.errorf(key, "%s: %w", key, err)
			}
		}
	}
	if isHTTP {
		return s.checkURL()
	}
	return nil
}

func (s *Spec) checkURL() error {
	address, err := url.Parse(s.HTTP)
	switch {
	case err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return s.errorf("http", "http needs a URL that begins with http:// or https://")
	case address.User != nil:
		return s.errorf("http", "the URL holds a user or password: put a token in an environment variable, and name that under token_env")
	}
	return nil
}

// Slots returns a semaphore with a slot for each call that may be in flight.
func (s *Spec) Slots() *semaphore.Weighted {
	return semaphore.NewWeighted(int64(cmp.Or(s.Concurrency, defaultConcurrency)))
}

// Attempt calls a service within the rule's timeout, and again after a pause
// while it fails and the rule has retries left. The zero Spec has the defaults.
func (s *Spec) Attempt(ctx context.Context, call func(context.Context) error) error {
	timeout, retries := cmp.Or(s.timeout, defaultTimeout), defaultRetries
	if s.Retries != nil {
		retries = *s.Retries
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier, pauses.MaxInterval = firstPause, 3, 10*time.Second
	tries := 0
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		tries++
		bounded, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		err := call(bounded)
		if err != nil && errors.Is(bounded.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("no answer within the timeout of %s", timeout)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(uint(retries)+1), backoff.WithMaxElapsedTime(0))
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && tries > 1:
		return fmt.Errorf("%w (tried %d times)", err, tries)
	}
	return err
}

// Permanent marks an error on which Attempt gives up at once.
func Permanent(err error) error { return backoff.Permanent(err) }
