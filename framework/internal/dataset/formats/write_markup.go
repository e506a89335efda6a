package formats

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// markup gives an example's text with Rasa's annotations, and whether that reads back the same.
// Its spans must be in order, and either apart or on the same text.
func (w *writer) markup(example nlu.Example, colons bool) (string, bool) {
	marked := example.Text
	if len(example.Spans) > 0 {
		var out strings.Builder
		text, done := []rune(example.Text), 0
		for spans := example.Spans; len(spans) > 0; {
			span, n := spans[0], 1
			for n < len(spans) && spans[n].Start == span.Start && spans[n].End == span.End {
				n++
			}
			if span.Start < done || span.End < span.Start || span.End > len(text) {
				return "", false
			}
			out.WriteString(string(text[done:span.Start]) + "[" + string(text[span.Start:span.End]) + "]" + w.label(spans[:n]))
			done, spans = span.End, spans[n:]
		}
		marked = out.String() + string(text[done:])
	}
	again, err := parseMarkup(marked, colons)
	return marked, err == nil && again.Text == example.Text &&
		slices.EqualFunc(again.Spans, example.Spans, tally.SamePlace)
}

// label gives the shortest annotation for spans that cover the same text.
func (w *writer) label(spans []nlu.Span) string {
	isSimple := func(s, forbidden string) bool {
		return s != "" && s == strings.TrimSpace(oneLine(s)) && !strings.ContainsAny(s, forbidden)
	}
	if span := spans[0]; len(spans) == 1 && span.Role == "" && span.Group == "" && isSimple(span.Entity, ":()[]") {
		if span.Value == nil {
			return "(" + span.Entity + ")"
		}
		if value, ok := span.Value.(string); ok && isSimple(value, "()[]") {
			return "(" + span.Entity + ":" + value + ")"
		}
	}
	var labels []string
	for _, span := range spans {
		label := `{"entity": ` + w.json(span.Entity)
		if span.Role != "" {
			label += `, "role": ` + w.json(span.Role)
		}
		if span.Group != "" {
			label += `, "group": ` + w.json(span.Group)
		}
		if span.Value != nil {
			label += `, "value": ` + w.json(span.Value)
		}
		labels = append(labels, label+"}")
	}
	if len(labels) == 1 {
		return labels[0]
	}
	return "[" + strings.Join(labels, ", ") + "]"
}

// apart keeps the spans that a format of marks or tags can hold: in order, with text, and not
// overlapping, except that if stacked is set, several may cover the same text.
func (w *writer) apart(format string, example nlu.Example, stacked bool) nlu.Example {
	var kept []nlu.Span
	var last nlu.Span
	for _, span := range slices.SortedStableFunc(slices.Values(example.Spans), byStart) {
		switch {
		case span.Start < 0 || span.End > len([]rune(example.Text)) || blank(nlu.Slice(example.Text, span.Start, span.End)):
			w.lost.Add(format+" cannot hold an entity with no text, so it is left out", example.Source)
		case span.Overlaps(last) && (!stacked || span.Start != last.Start || span.End != last.End):
			w.lost.Add(format+" cannot hold entities that overlap, so only the first is kept", example.Source)
		default:
			kept, last = append(kept, span), span
		}
	}
	example.Spans = kept
	return example
}
