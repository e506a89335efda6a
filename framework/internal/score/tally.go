package score

import (
	"fmt"

	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Tally holds the counts that every overall score is a ratio of. Tallies add up over examples.
type Tally struct {
	Examples, RightSentences, Fallbacks int
	Tokens, RightTokens                 int
	Spans, FoundSpans, RightSpans       int
	Intents, RightIntents               int
	// KeptIntents and KeptSentences are the right ones that did not then fall back.
	KeptIntents, KeptSentences int
}

// Add adds another tally to t.
func (t *Tally) Add(other Tally) {
	t.Examples += other.Examples
	t.RightSentences += other.RightSentences
	t.Fallbacks += other.Fallbacks
	t.Tokens += other.Tokens
	t.RightTokens += other.RightTokens
	t.Spans += other.Spans
	t.FoundSpans += other.FoundSpans
	t.RightSpans += other.RightSpans
	t.Intents += other.Intents
	t.RightIntents += other.RightIntents
	t.KeptIntents += other.KeptIntents
	t.KeptSentences += other.KeptSentences
}

// Tally counts the example and the frame that the verdict is about.
func (v Verdict) Tally(example *nlu.Example, frame *nlu.Frame, ranksIntents bool) Tally {
	fellBack := frame.Intent.Name == nlu.Fallback
	t := Tally{
		Examples: 1, RightSentences: count(v.Right(example, ranksIntents)), Fallbacks: count(fellBack),
		Tokens: len(frame.Tokens),
		Spans:  len(example.Spans), FoundSpans: len(frame.Slots), RightSpans: len(example.Spans) - len(v.Missed),
	}
	t.KeptSentences = t.RightSentences
	if ranksIntents && example.Intent != "" {
		t.Intents, t.RightIntents = 1, count(v.Guess == example.Intent)
		t.KeptIntents = t.RightIntents * count(!fellBack || example.Intent == nlu.Fallback)
		t.KeptSentences *= t.KeptIntents
	}
	wanted := nlu.Tags(frame.Tokens, example.Spans)
	for i, tag := range nlu.Tags(frame.Tokens, SpansOf(frame)) {
		t.RightTokens += count(tag == wanted[i])
	}
	return t
}

// SpansOf returns the spans of a frame's slots.
func SpansOf(frame *nlu.Frame) []nlu.Span {
	spans := make([]nlu.Span, len(frame.Slots))
	for i, slot := range frame.Slots {
		spans[i] = slot.Span
	}
	return spans
}

// Metric is an overall score, named by its path in the JSON of Scores.
type Metric string

// The overall scores.
const (
	TokenAccuracy          Metric = "slots.token_accuracy"
	SlotPrecision          Metric = "slots.precision"
	SlotRecall             Metric = "slots.recall"
	SlotF1                 Metric = "slots.f1"
	IntentAccuracy         Metric = "intents.accuracy"
	AccuracyAfterFallback  Metric = "intents.accuracy_after_fallback"
	FallbackRate           Metric = "intents.fallback_rate"
	SentenceAccuracy       Metric = "sentence_accuracy"
	SentencesAfterFallback Metric = "sentence_accuracy_after_fallback"
)

// Metrics lists every overall score.
func Metrics() []Metric {
	return []Metric{
		TokenAccuracy, SlotPrecision, SlotRecall, SlotF1, IntentAccuracy, AccuracyAfterFallback, FallbackRate,
		SentenceAccuracy, SentencesAfterFallback,
	}
}

// MetricNamed returns the metric of that name.
func MetricNamed(name string) (Metric, error) {
	var names []string
	for _, m := range Metrics() {
		names = append(names, string(m))
		if string(m) == name {
			return m, nil
		}
	}
	return "", fmt.Errorf("there is no score %q; %s", name, suggest.Hint(name, names))
}

// Title names the metric for people.
func (m Metric) Title() string {
	return map[Metric]string{
		TokenAccuracy: "token accuracy", SlotPrecision: "slot precision", SlotRecall: "slot recall", SlotF1: "slot F1",
		IntentAccuracy: "intent accuracy", AccuracyAfterFallback: "accuracy after fallback", FallbackRate: "fallback rate",
		SentenceAccuracy: "sentence accuracy", SentencesAfterFallback: "sentences after fallback",
	}[m]
}

// Ratio returns the two counts whose ratio the metric is.
func (m Metric) Ratio(t Tally) (part, whole int) {
	switch m {
	case TokenAccuracy:
		return t.RightTokens, t.Tokens
	case SlotPrecision:
		return t.RightSpans, t.FoundSpans
	case SlotRecall:
		return t.RightSpans, t.Spans
	case SlotF1:
		return 2 * t.RightSpans, t.FoundSpans + t.Spans
	case IntentAccuracy:
		return t.RightIntents, t.Intents
	case AccuracyAfterFallback:
		return t.KeptIntents, t.Intents
	case SentencesAfterFallback:
		return t.KeptSentences, t.Examples
	case FallbackRate:
		return t.Fallbacks, t.Examples
	}
	return t.RightSentences, t.Examples
}

// Of gives the score, which is 0 where there is nothing to count.
func (m Metric) Of(t Tally) float64 { return share(m.Ratio(t)) }

// Measurable reports whether the metric says anything of these counts: an intent score needs intents
// in both the data and the model, and a slot score needs annotated slots.
func (m Metric) Measurable(t Tally) bool {
	switch m {
	case SentenceAccuracy:
		return t.Examples > 0
	case IntentAccuracy, AccuracyAfterFallback, SentencesAfterFallback, FallbackRate:
		return t.Intents > 0
	}
	return t.Spans > 0
}
