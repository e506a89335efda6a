// Package redact replaces e-mail addresses, phone numbers, card numbers and IBANs by made-up ones of the
// same shape and length in code points. Names, street addresses and the like are not found.
package redact

import (
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Text returns s with its personal data replaced. Within a process the same address or number always gets
// the same stand-in, however it is spaced or cased. The key is random and never leaves the process, so a
// stand-in cannot be traced back, even by trying every number.
func Text(s string) string { return replace(s, find(s)) }

// Spans is Text for a text with spans, which it returns in a new slice. Their offsets still
// hold, as lengths do not change. A span that touches replaced text loses its Info, and a Value that it
// had becomes its new text, since both were made from the original.
func Spans(s string, spans []nlu.Span) (string, []nlu.Span) {
	found := find(s)
	s = replace(s, found)
	out := slices.Clone(spans)
	for i := range out {
		span := &out[i]
		if !touches(found, span.Start, span.End) {
			// A synonym's value may be personal where its text is not.
			if value, ok := span.Value.(string); ok && span.Info == nil {
				span.Value = Text(value)
			}
			continue
		}
		span.Info = nil
		if span.Value != nil {
			span.Value = nlu.Slice(s, span.Start, span.End)
		}
	}
	return s, out
}

// Example is Spans for an example.
func Example(e nlu.Example) nlu.Example {
	e.Text, e.Spans = Spans(e.Text, e.Spans)
	return e
}

func replace(s string, found []match) string {
	if len(found) == 0 {
		return s
	}
	text := []rune(s)
	for _, m := range found {
		m.standIn(text[m.start:m.end])
	}
	return string(text)
}
