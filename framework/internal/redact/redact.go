// Package redact replaces e-mail addresses, phone numbers, card numbers and IBANs by made-up ones of the
// same shape and length in code points. Names, street addresses and the like are not found.
package redact

import (
	"crypto/sha256"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Text returns s with its personal data replaced. Within a process the same address or number always gets
// the same stand-in, however it is spaced or cased. The key is random and never leaves the process, so a
// stand-in cannot be traced back, even by trying every number.
func Text(s string) string { return (*Series)(nil).Text(s) }

// Series redacts the texts of a corpus. A stand-in depends only on how many other addresses and numbers came
// before, so it cannot be traced back either, and is the same in every run. It is not for concurrent use.
type Series struct{ places map[[sha256.Size]byte]uint64 }

// NewSeries starts a series.
func NewSeries() *Series { return &Series{places: map[[sha256.Size]byte]uint64{}} }

// Text is the function Text, within the series.
func (r *Series) Text(s string) string { return r.replace(s, find(s)) }

// Spans is Text for a text with spans, which it returns in a new slice. Their offsets still
// hold, as lengths do not change. A span that touches replaced text loses its Info, and a Value that it
// had becomes its new text, since both were made from the original.
func Spans(s string, spans []nlu.Span) (string, []nlu.Span) { return (*Series)(nil).spans(s, spans) }

func (r *Series) spans(s string, spans []nlu.Span) (string, []nlu.Span) {
	found := find(s)
	s = r.replace(s, found)
	out := slices.Clone(spans)
	for i := range out {
		span := &out[i]
		if !touches(found, span.Start, span.End) {
			// A synonym's value may be personal where its text is not.
			if value, ok := span.Value.(string); ok && span.Info == nil {
				span.Value = r.Text(value)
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
func Example(e nlu.Example) nlu.Example { return (*Series)(nil).Example(e) }

// Example is the function Example, within the series.
func (r *Series) Example(e nlu.Example) nlu.Example {
	e.Text, e.Spans = r.spans(e.Text, e.Spans)
	return e
}

// Mask returns s with a mark in place of each piece of personal data. A text and its redactions, by any process,
// have the same mask.
func Mask(s string) string {
	found := find(s)
	if len(found) == 0 {
		return s
	}
	text := []rune(s)
	for _, m := range slices.Backward(found) {
		text = slices.Replace(text, m.start, m.end, '\uFFFC')
	}
	return string(text)
}

func (r *Series) replace(s string, found []match) string {
	if len(found) == 0 {
		return s
	}
	text := []rune(s)
	for _, m := range found {
		m.standIn(text[m.start:m.end], r)
	}
	return string(text)
}
