package stream

import (
	"fmt"
	"strings"
)

// Counts says what became of the events. Those that are in no count but Read were left in open windows.
type Counts struct {
	Read, Filtered, Superseded, Written int64
	Late, Malformed, Future             int64
}

func (c Counts) dead() int64 { return c.Late + c.Malformed + c.Future }

func (c Counts) String() string {
	return fmt.Sprintf("%d events: %d written, %d superseded, %d filtered out, %d late, %d malformed, %d in the future",
		c.Read, c.Written, c.Superseded, c.Filtered, c.Late, c.Malformed, c.Future)
}

// Summary says what a stream did. It holds nothing from an event.
type Summary struct {
	Counts
	deadLetters string
	// absent names the paths that no event had, which are likely misspelled.
	absent     []string
	unreadable int64
}

func (s Summary) String() string {
	text := s.Counts.String() + "\n"
	if open := s.Read - s.Written - s.Superseded - s.Filtered - s.dead(); open > 0 {
		text += fmt.Sprintf("%d in open windows were not committed, and will be read again\n", open)
	}
	if s.dead() > 0 {
		text += fmt.Sprintf("%d dead letters are in %s\n", s.dead(), s.deadLetters)
	}
	if s.unreadable > s.Read/2 {
		text += "most events were not a JSON object in UTF-8: give each one line of its own, as jq -c '.[]' does for an array\n"
	} else if s.Read > 0 && len(s.absent) > 0 {
		text += "no event had " + strings.Join(s.absent, " or ") + ": check the spelling and the path\n"
	}
	return text
}

func (c *consumer) summary() Summary {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	s := Summary{Counts: c.counts, deadLetters: spec(c.dead.place).String(), unreadable: c.unreadable}
	if c.dead.opener.Is(c.dead.place.Location) {
		s.deadLetters = "the topic of stream.dead_letter"
	}
	for _, column := range c.decoder.columns {
		if column.NeverSeen() {
			s.absent = append(s.absent, column.name)
		}
	}
	return s
}
