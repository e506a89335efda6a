package suite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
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
	// expectedSlot and expectedIntents are what the dialogue tells the model.
	expectedSlot    string
	expectedIntents []string
	// segments, if not nil, are the requests that the text must be divided into. Their texts may be empty.
	segments []utterance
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
	r.wanted(&u, node, "an utterance", fields{
		"expected_slot": func(n *yaml.Node) { u.expectedSlot = r.text(n, "expected_slot") },
		"expected_intents": func(n *yaml.Node) {
			for _, item := range oneOrMore(n) {
				u.expectedIntents = append(u.expectedIntents, r.text(item, "each of expected_intents"))
			}
		},
		"segments": func(n *yaml.Node) { r.segments(&u, n) },
	})
	switch {
	case r.Mistakes() > before:
	case u.text == "":
		r.Fail(node, "the utterance has no text")
	case !u.wantsAnswer() && u.segments == nil:
		r.Fail(node, "the utterance expects nothing; add intent, slots or fallback")
	}
	return u
}

func (u *utterance) wantsAnswer() bool { return u.intent != "" || u.understood || u.slots != nil }

// wanted reads a text and its answer from a map that may also have other keys.
func (r *reader) wanted(u *utterance, node *yaml.Node, what string, others fields) {
	var text, fallback, slots *yaml.Node
	known := fields{
		"text":     func(n *yaml.Node) { text = n },
		"intent":   func(n *yaml.Node) { u.intent = r.text(n, "intent") },
		"fallback": func(n *yaml.Node) { fallback = n },
		"slots":    func(n *yaml.Node) { slots = n },
	}
	maps.Copy(known, others)
	r.fields(node, what, known)
	if text != nil {
		r.annotated(u, text)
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
		r.slots(u, slots)
	}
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
			if i := slices.IndexFunc(extra, func(s nlu.Slot) bool { return w.matches(frame.Text, s) }); i >= 0 {
				extra = slices.Delete(extra, i, i+1)
			} else {
				faults = append(faults, "missed "+w.describe(cmp.Or(u.text, frame.Text)))
			}
		}
		for _, s := range extra {
			found := wantedSlot{s.String(), s.Start, s.End, valueText(s.Value)}
			faults = append(faults, "also found "+found.describe(frame.Text))
		}
	}
	return strings.Join(append(faults, u.segmentFaults(frame)...), "; ")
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

// asks names what an utterance tells the model beyond its text, since that changes the answer.
func (u *utterance) asks() string {
	var asks []string
	if u.expectedSlot != "" {
		asks = append(asks, "expected_slot "+u.expectedSlot)
	}
	if u.expectedIntents != nil {
		asks = append(asks, "expected_intents "+strings.Join(slices.Sorted(slices.Values(u.expectedIntents)), ","))
	}
	if u.segments != nil {
		asks = append(asks, "segments")
	}
	return strings.Join(asks, "; ")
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
