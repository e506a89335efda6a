package host

import (
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a zone must be known whatever the machine has installed
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Request is a text to parse, with what the caller knows beyond it.
type Request struct {
	Text string
	nlu.Context
}

// Size measures the work that a request asks for, in bytes of text.
func (r Request) Size() int { return len(r.Text) + len(r.Intents) }

// longestQuoted is how much of a name an error repeats.
const longestQuoted = 100

// BadRequest is the error of a request that no model could answer.
type BadRequest string

func (e BadRequest) Error() string { return string(e) }

// Check reports what is wrong with a request, as a BadRequest. Parsing checks the same.
func (m *Model) Check(r Request) error {
	if !utf8.ValidString(r.Text) {
		return BadRequest("the text is not valid UTF-8; convert it to UTF-8")
	}
	if len(r.Text) > nlu.MaxTextLength && utf8.RuneCountInString(r.Text) > nlu.MaxTextLength {
		return BadRequest(fmt.Sprintf("the text is longer than the limit of %d characters; split it into sentences",
			nlu.MaxTextLength))
	}
	for _, intent := range r.Intents {
		if !m.domain.HasIntent(intent) {
			intent = nlu.Slice(intent, 0, longestQuoted)
			return BadRequest(fmt.Sprintf("the model has no intent %q; %s", intent, suggest.Hint(intent, m.domain.Intents)))
		}
	}
	if r.Zone != "" && !knownZone(r.Zone) {
		return BadRequest(fmt.Sprintf("unknown time zone %.100q; use an IANA name such as Europe/Paris", r.Zone))
	}
	return nil
}

// zones remembers the names that have loaded.
var zones sync.Map

func knownZone(name string) bool {
	if _, ok := zones.Load(name); ok {
		return true
	}
	// These are the server's own zone, or other spellings of a path, which would grow the map.
	if name == "Local" || name == "localtime" || strings.Contains(name, ".") || strings.Contains(name, "//") {
		return false
	}
	if _, err := time.LoadLocation(name); err != nil {
		return false
	}
	zones.Store(strings.Clone(name), true)
	return true
}

// admit starts a call's frame, and reports whether the plugins are needed to finish it.
func (m *Model) admit(c *call) bool {
	c.err = m.Check(c.Request)
	if c.err != nil {
		return false
	}
	c.frame.Text = c.Text
	if len(c.Intents) > 0 {
		c.Intents = m.domain.AllowedLabels(c.Intents)
	}
	if m.domain.Payload(c.frame, c.Intents) {
		c.frame.Tokens = m.manifest.Tokenizer.Split(c.Text)
		return false
	}
	return true
}
