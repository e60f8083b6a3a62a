package sdk

import (
	"fmt"
	"os"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"github.com/guiyi/guiyi/rule/plugin/internal/wire"
)

// Item is a name to judge.
type Item struct {
	Name string // the name, mention or address
	Raw  string // the document around it, if any
	// Options are those of the rule in its file. All items of a call share them.
	Options map[string]string
}

// Answer is a rule's answer for an item. The zero Answer passes.
type Answer struct {
	status byte
	data   string
	score  float64
}

// Pass leaves the item to the rules that follow.
func Pass() Answer { return Answer{} }

// Reject says that the item is not a name.
func Reject() Answer { return Answer{status: wire.Reject} }

// Get ties the item to the entry with this name or ID.
func Get(nameOrID string) Answer { return Answer{status: wire.Get, data: nameOrID} }

// GetScored is Get with a score up to 1 in place of the rule's own. A score of 0 passes.
func GetScored(nameOrID string, score float64) Answer {
	if score == 0 {
		return Pass()
	}
	return Answer{status: wire.Get, data: nameOrID, score: score}
}

// Rule gives an answer for each item, in order. After an error the call is
// retried, and then fails the batch.
type Rule func(items []Item) ([]Answer, error)

// Each makes a Rule of a function that judges one item.
func Each(judge func(Item) Answer) Rule {
	return func(items []Item) ([]Answer, error) {
		answers := make([]Answer, len(items))
		for i, item := range items {
			answers[i] = judge(item)
		}
		return answers, nil
	}
}

// Plugin is what a program offers. Either part may be nil.
type Plugin struct {
	Rule Rule
	// Cleaner returns the one standard form of an identifier, or "" if it is
	// not valid. Stores keep that form, so it must never change.
	Cleaner func(value string) string
}

// Serve answers guiyi's calls, and ends the process when guiyi ends.
func Serve(p Plugin) {
	if os.Getenv(wire.Handshake.MagicCookieKey) == wire.Handshake.MagicCookieValue {
		go func() {
			awaitHostEnd()
			// A killed guiyi could not remove the socket's folder.
			_ = os.RemoveAll(os.Getenv(goplugin.EnvUnixSocketDir))
			exit()
		}()
	}
	stdout, stderr := os.Stdout, os.Stderr
	connected := func() any {
		// go-plugin has replaced these with streams that lose the last lines before a crash.
		os.Stdout, os.Stderr = stdout, stderr
		return &server{p}
	}
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: wire.Handshake,
		Plugins:         wire.Plugins(connected),
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
	})
}

type server struct{ Plugin }

func (s *server) Describe(_ bool, reply *wire.Abilities) error {
	*reply = wire.Abilities{Rule: s.Rule != nil, Cleaner: s.Cleaner != nil}
	return nil
}

func (s *server) Judge(questions wire.Questions, reply *wire.Answers) error {
	items := make([]Item, len(questions.Names))
	for i, name := range questions.Names {
		items[i] = Item{Name: name, Raw: questions.Documents[questions.Places[i]], Options: questions.Options}
	}
	answers, err := s.Rule(items)
	if err != nil {
		// net/rpc takes an error without text for success.
		return fmt.Errorf("the plugin reports: %w", err)
	}
	n := len(answers)
	*reply = wire.Answers{Statuses: make([]byte, n), Data: make([]string, n), Scores: make([]float64, n)}
	for i, a := range answers {
		reply.Statuses[i], reply.Data[i], reply.Scores[i] = a.status, a.data, a.score
	}
	return nil
}

func (s *server) Clean(values []string, reply *[]string) error {
	for i, value := range values {
		values[i] = s.Cleaner(value)
	}
	*reply = values
	return nil
}
