// Package score compares a model's frames with labelled examples.
package score

import (
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Scheme names how slots are counted.
const Scheme = "exact span (conlleval)"

// Scores sums up a model's answers on a test set. Every share runs from 0 to 1.
type Scores struct {
	Examples int `json:"examples"`
	// SentenceAccuracy is the share with every slot right, and the intent too where both the
	// example and the model have one. That is the best guess, before fallback.
	SentenceAccuracy float64 `json:"sentence_accuracy"`
	// SentenceAccuracyAfterFallback counts a fallback as wrong, unless the example is labelled as one.
	SentenceAccuracyAfterFallback float64 `json:"sentence_accuracy_after_fallback"`
	Slots                         Slots   `json:"slots"`
	Intents                       Intents `json:"intents"`
	Tally                         Tally   `json:"-"`
}

// Slots scores spans: one is right if its bounds, entity, role and group all are.
type Slots struct {
	Counts
	// TokenAccuracy is the share of tokens, those outside slots too, with the right BIO tag.
	TokenAccuracy float64           `json:"token_accuracy"`
	Scheme        string            `json:"scheme"`
	Labels        map[string]Counts `json:"labels"`
}

// Intents scores the model's best guess, whether or not it then falls back.
type Intents struct {
	// Examples counts those scored: the ones with an intent, if the model ranks intents at all.
	Examples     int     `json:"examples"`
	Accuracy     float64 `json:"accuracy"`
	FallbackRate float64 `json:"fallback_rate"`
	// AccuracyAfterFallback counts a fallback as wrong, unless the example is labelled as one.
	AccuracyAfterFallback float64           `json:"accuracy_after_fallback"`
	Labels                map[string]Counts `json:"labels"`
}

// Counts holds how often a label was wanted, found and right, and the shares that follow.
type Counts struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	Support   int     `json:"support"`
	Found     int     `json:"found"`
	Correct   int     `json:"correct"`
}

// Plus adds to the counts, and works out the shares anew.
func (c Counts) Plus(support, found, correct int) Counts {
	c.Support, c.Found, c.Correct = c.Support+support, c.Found+found, c.Correct+correct
	c.Precision, c.Recall = share(c.Correct, c.Found), share(c.Correct, c.Support)
	c.F1 = share(2*c.Correct, c.Found+c.Support)
	return c
}

func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Verdict is how one frame compares with its example.
type Verdict struct {
	// Guess is the intent that is scored: the best before fallback, with its retrieval sub-label if
	// the example has one. For an example labelled as a fallback, it is the final intent.
	Guess string
	// Missed are the example's spans that the frame lacks; Spurious are the reverse.
	Missed, Spurious []nlu.Span
}

// Judge compares a frame with its example.
func Judge(example *nlu.Example, frame *nlu.Frame) Verdict {
	var v Verdict
	if len(frame.Ranking) > 0 {
		v.Guess = frame.Ranking[0].Name
	}
	if example.Intent == nlu.Fallback {
		v.Guess = frame.Intent.Name
	} else if response, ok := Response(frame, v.Guess); ok && v.Guess != example.Intent {
		v.Guess = response.Name
	}
	v.Missed = slices.Clone(example.Spans)
	for _, slot := range frame.Slots {
		if i := IndexOf(v.Missed, slot.Span); i >= 0 {
			v.Missed = slices.Delete(v.Missed, i, i+1)
		} else {
			v.Spurious = append(v.Spurious, slot.Span)
		}
	}
	return v
}

// IndexOf returns the index of the first of spans with the same bounds and label as one, or -1.
func IndexOf(spans []nlu.Span, one nlu.Span) int {
	return slices.IndexFunc(spans, func(s nlu.Span) bool {
		return s.Start == one.Start && s.End == one.End && s.Label == one.Label
	})
}

// Response returns the whole label ("faq/hours") that a frame chose for a retrieval intent ("faq").
func Response(frame *nlu.Frame, intent string) (nlu.Intent, bool) {
	if labels := frame.Labels(intent); len(labels) > 0 {
		return labels[0], true
	}
	return nlu.Intent{}, false
}

// Right reports whether the whole frame is right. RanksIntents is false of a model for slots alone.
func (v Verdict) Right(example *nlu.Example, ranksIntents bool) bool {
	return len(v.Missed)+len(v.Spurious) == 0 && (!ranksIntents || example.Intent == "" || v.Guess == example.Intent)
}

// RanksIntents reports whether frames come from a model that knows intents.
func RanksIntents(frames []nlu.Frame) bool {
	return slices.ContainsFunc(frames, func(f nlu.Frame) bool { return f.Intent.Name != "" })
}

// Of scores frames, one for each example and in the same order.
func Of(examples []nlu.Example, frames []nlu.Frame) Scores {
	slots := Slots{Scheme: Scheme, Labels: map[string]Counts{}}
	intents := Intents{Labels: map[string]Counts{}}
	add := func(labels map[string]Counts, label string, support, found, correct int) {
		labels[label] = labels[label].Plus(support, found, correct)
	}
	ranks := RanksIntents(frames)
	var total Tally
	for i := range examples {
		example, frame := &examples[i], &frames[i]
		v := Judge(example, frame)
		t := v.Tally(example, frame, ranks)
		total.Add(t)
		if t.Intents > 0 {
			add(intents.Labels, example.Intent, 1, 0, t.RightIntents)
			if v.Guess != "" {
				add(intents.Labels, v.Guess, 0, 1, 0)
			}
		}
		for _, slot := range frame.Slots {
			add(slots.Labels, slot.String(), 0, 1, 0)
		}
		for _, span := range example.Spans {
			add(slots.Labels, span.String(), 1, 0, 1)
		}
		for _, span := range v.Missed {
			add(slots.Labels, span.String(), 0, 0, -1)
		}
	}
	slots.Counts = Counts{}.Plus(total.Spans, total.FoundSpans, total.RightSpans)
	slots.TokenAccuracy = TokenAccuracy.Of(total)
	intents.Examples = total.Intents
	intents.Accuracy = IntentAccuracy.Of(total)
	intents.AccuracyAfterFallback = AccuracyAfterFallback.Of(total)
	intents.FallbackRate = FallbackRate.Of(total)
	return Scores{len(examples), SentenceAccuracy.Of(total), SentencesAfterFallback.Of(total), slots, intents, total}
}
