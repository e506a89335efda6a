package host

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a zone must be known whatever the machine has installed
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/dialogue"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Request is a text to parse, with what the caller knows beyond it.
type Request struct {
	Text string
	nlu.Context
	// Segments asks for each request that the text holds, and Explain for the words that drove its intent.
	Segments, Explain bool
}

// Size measures the work that a request asks for, in bytes of text. An expected slot, segments and an
// explanation have other texts parsed too, and count for the most that those can be.
func (r Request) Size() int {
	work := dialogue.WorkFor(len(r.Text), r.ExpectedSlot != "", r.Segments, r.Explain)
	return work.Bytes + work.Texts*(len(r.Intents)+len(r.ExpectedIntents))
}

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
	for _, intent := range slices.Concat(r.Intents, r.ExpectedIntents) {
		if !m.domain.HasIntent(intent) {
			intent = nlu.Slice(intent, 0, longestQuoted)
			return BadRequest(fmt.Sprintf("the model has no intent %q; %s", intent, suggest.Hint(intent, m.domain.Intents)))
		}
	}
	if r.ExpectedSlot != "" {
		if err := m.checkSlot(r.ExpectedSlot); err != nil {
			return err
		}
	}
	if r.Zone != "" && !knownZone(r.Zone) {
		return BadRequest(fmt.Sprintf("unknown time zone %.100q; use an IANA name such as Europe/Paris", r.Zone))
	}
	return nil
}

func (m *Model) checkSlot(name string) error {
	if _, ok := m.domain.SlotNamed(name); ok {
		return nil
	}
	name, hint := nlu.Slice(name, 0, longestQuoted), "annotate it in the training data, or declare it as an entity"
	if known := m.domain.SlotNames(); len(known) > 0 {
		hint = suggest.Hint(name, known)
	}
	return BadRequest(fmt.Sprintf("the model has no slot %q; %s", name, hint))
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
	if len(c.ExpectedIntents) > 0 {
		c.ExpectedIntents = m.domain.AllowedLabels(c.ExpectedIntents)
	}
	if m.domain.Payload(c.frame, c.Intents) {
		c.frame.Tokens = m.manifest.Tokenizer.Split(c.Text)
		if c.Segments {
			c.frame.Segments = dialogue.Undivided(c.frame)
		}
		if c.Explain {
			c.frame.Explanation = &nlu.Explanation{Intent: c.frame.Intent.Name}
		}
		return false
	}
	return true
}
