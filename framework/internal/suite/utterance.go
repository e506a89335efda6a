package suite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// utterance is a text and what parse must answer for it.
type utterance struct {
	at   nlu.Source
	text string
	// intent, if set, is the one wanted after fallback. With understood, any but the fallback will do.
	intent     string
	understood bool
	// slots, if not nil, are all the slots that the answer may have.
	slots []wantedSlot
}

// wantedSlot is a slot given by its place in the text, by its value, or by both.
type wantedSlot struct {
	label string
	// end is 0 where the slot may be anywhere.
	start, end int
	value      string
}

func (r *reader) utterance(node *yaml.Node) utterance {
	u, before := utterance{at: r.At(node)}, r.Mistakes()
	var text, fallback, slots *yaml.Node
	r.fields(node, "an utterance", fields{
		"text":     func(n *yaml.Node) { text = n },
		"intent":   func(n *yaml.Node) { u.intent = r.text(n, "intent") },
		"fallback": func(n *yaml.Node) { fallback = n },
		"slots":    func(n *yaml.Node) { slots = n },
	})
	if text != nil {
		r.annotated(&u, text)
	}
	if fallback != nil {
		var wanted bool
		switch {
		case yamlpos.IsNull(fallback) || fallback.Decode(&wanted) != nil:
			r.Fail(fallback, "fallback must be true or false")
		case u.intent != "" && wanted != (u.intent == nlu.Fallback):
			r.Fail(fallback, "fallback: %t contradicts intent: %s", wanted, u.intent)
		case wanted:
			u.intent = nlu.Fallback
		default:
			u.understood = true
		}
	}
	if slots != nil {
		r.slots(&u, slots)
	}
	switch {
	case r.Mistakes() > before:
	case text == nil:
		r.Fail(node, "the utterance has no text")
	case u.intent == "" && !u.understood && u.slots == nil:
		r.Fail(node, "the utterance expects nothing; add intent, slots or fallback")
	}
	return u
}

func (r *reader) annotated(u *utterance, node *yaml.Node) {
	example, err := formats.Annotated(r.text(node, "text"))
	if err != nil {
		r.Fail(node, "%v", err)
	}
	u.text = example.Text
	for _, span := range example.Spans {
		u.slots = append(u.slots, wantedSlot{span.String(), span.Start, span.End, valueText(span.Value)})
	}
}

func (r *reader) slots(u *utterance, node *yaml.Node) {
	if u.slots != nil {
		r.Fail(node, "the text has annotations already; give the slots either there or here")
	}
	if node.Kind != yaml.MappingNode {
		r.Fail(node, "slots must map each label to its value, such as {city: Rome}; {} means none")
		return
	}
	u.slots = []wantedSlot{}
	for label, values := range r.Entries(node, "slots") {
		for _, value := range oneOrMore(values) {
			u.slots = append(u.slots, wantedSlot{label: label.Value, value: r.text(value, "the value of "+label.Value)})
		}
	}
}

// valueText shows a slot's value as a suite would write it.
func valueText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	text, _ := json.Marshal(value) // a value is something that JSON can hold
	return string(text)
}

func (w wantedSlot) matches(text string, slot nlu.Slot) bool {
	if slot.String() != w.label || w.end > 0 && (slot.Start != w.start || slot.End != w.end) {
		return false
	}
	value := valueText(slot.Value)
	if _, isText := slot.Value.(string); !isText && sameNumber(w.value, value) {
		return true
	}
	return w.value == "" || w.value == value || w.value == nlu.Slice(text, slot.Start, slot.End)
}

func sameNumber(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x == y
}

func (w wantedSlot) describe(text string) string {
	if w.end == 0 {
		return fmt.Sprintf("%s %q", w.label, w.value)
	}
	said := nlu.Slice(text, w.start, w.end)
	if w.value == "" || w.value == said {
		return fmt.Sprintf("%s %q", w.label, said)
	}
	return fmt.Sprintf("%s %q = %s", w.label, said, w.value)
}

// faults says how a frame differs from what is wanted, or is empty.
func (u *utterance) faults(frame *nlu.Frame) string {
	var faults []string
	got := frame.Intent.Name
	if got != nlu.Fallback {
		// This has the sub-label of a retrieval intent, where one is wanted.
		got = score.Judge(&nlu.Example{Intent: u.intent}, frame).Guess
	}
	switch {
	case u.intent != "" && got != u.intent:
		faults = append(faults, fmt.Sprintf("wanted intent %s, got %s", u.intent, describeIntent(got, frame)))
	case u.understood && (got == "" || got == nlu.Fallback):
		faults = append(faults, "wanted an intent, got "+describeIntent(got, frame))
	}
	if u.slots != nil {
		extra := slices.Clone(frame.Slots)
		for _, w := range u.slots {
			if i := slices.IndexFunc(extra, func(s nlu.Slot) bool { return w.matches(u.text, s) }); i >= 0 {
				extra = slices.Delete(extra, i, i+1)
			} else {
				faults = append(faults, "missed "+w.describe(u.text))
			}
		}
		for _, s := range extra {
			faults = append(faults, "also found "+wantedSlot{s.String(), s.Start, s.End, valueText(s.Value)}.describe(u.text))
		}
	}
	return strings.Join(faults, "; ")
}

func describeIntent(got string, frame *nlu.Frame) string {
	switch {
	case got == "":
		return "none"
	case got == nlu.Fallback && len(frame.Ranking) > 0:
		return fmt.Sprintf("%s (best guess %s)", got, frame.Ranking[0].Name)
	}
	return got
}

// utteranceOf asks of a test example what the scores do: its exact spans, whatever their values.
func utteranceOf(example *nlu.Example, intents bool) utterance {
	u := utterance{at: example.Source, text: example.Text, slots: []wantedSlot{}}
	if intents {
		u.intent = example.Intent
	}
	for _, span := range example.Spans {
		u.slots = append(u.slots, wantedSlot{label: span.String(), start: span.Start, end: span.End})
	}
	return u
}
