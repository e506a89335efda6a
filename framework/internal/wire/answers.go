package wire

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// Answer is sdk.Answer, which has the account of its fields.
type Answer struct {
	Spans   []nlu.Span
	Intents []nlu.Intent
	None    float64
}

// PackAnswers packs n answers.
func PackAnswers(n int, at func(i int) *Answer) (*pluginpb.Answers, error) {
	spans, err := PackSpans(n, func(i int) []nlu.Span { return at(i).Spans })
	if err != nil {
		return nil, err
	}
	total := 0
	for i := range n {
		total += len(at(i).Intents)
	}
	// The counts go even when all are zero: they tell the host how many answers there were.
	r := &pluginpb.Rankings{
		Counts:      make([]uint32, n),
		None:        make([]float32, n),
		Names:       make([]uint32, 0, total),
		Confidences: make([]float32, 0, total),
	}
	const usualIntents = 64
	places := make(map[string]uint32, min(total, usualIntents))
	for i := range n {
		r.Counts[i], r.None[i] = uint32(len(at(i).Intents)), float32(at(i).None)
		for _, intent := range at(i).Intents {
			place, known := places[intent.Name]
			if !known {
				place = uint32(len(r.Table))
				places[intent.Name] = place
				r.Table = append(r.Table, intent.Name)
			}
			r.Names = append(r.Names, place)
			r.Confidences = append(r.Confidences, float32(intent.Confidence))
		}
	}
	return &pluginpb.Answers{Spans: spans, Rankings: r}, nil
}

// UnpackAnswers returns an answer for each text, and distrusts all of it.
func UnpackAnswers(reply *pluginpb.Answers, texts []string) ([]Answer, error) {
	answers := make([]Answer, len(texts))
	if err := unpackRankings(reply.Rankings, answers); err != nil {
		return nil, err
	}
	err := unpackSpans(reply.Spans, len(texts), func(i int, spans []nlu.Span) { answers[i].Spans = spans })
	if err != nil {
		return nil, err
	}
	for i, text := range texts {
		if err := checkSpans(answers[i].Spans, text); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func checkSpans(spans []nlu.Span, text string) (err error) {
	if len(spans) == 0 {
		return nil
	}
	length := utf8.RuneCountInString(text)
	for i := range spans {
		span := &spans[i]
		if span.Entity == "" {
			return errors.New("a span has no entity")
		}
		if span.Start < 0 || span.Start >= span.End || span.End > length {
			return fmt.Errorf("the %q span %d-%d is empty or outside a text of %d code points",
				span.Entity, span.Start, span.End, length)
		}
		span.Confidence, err = probability(span.Confidence)
		if err != nil {
			return fmt.Errorf("the %q span's confidence %w", span.Entity, err)
		}
	}
	return nil
}

func unpackRankings(r *pluginpb.Rankings, answers []Answer) error {
	if len(r.GetCounts()) == 0 && len(r.GetNames()) == 0 {
		return nil
	}
	total, err := sum("answers", r.Counts, len(answers))
	if err != nil {
		return err
	}
	if len(r.Names) != total || len(r.Confidences) != total || len(r.None) != len(answers) && len(r.None) != 0 {
		return fmt.Errorf("got %d names and %d confidences for %d intents, and %d none scores for %d utterances",
			len(r.Names), len(r.Confidences), total, len(r.None), len(answers))
	}
	intents := make([]nlu.Intent, total)
	for i, place := range r.Names {
		if int(place) >= len(r.Table) || r.Table[place] == "" {
			return errors.New("an intent has no name")
		}
		intents[i].Name = r.Table[place]
		intents[i].Confidence, err = probability(float64(r.Confidences[i]))
		if err != nil {
			return fmt.Errorf("the confidence of intent %q %w", intents[i].Name, err)
		}
	}
	for i, count := range r.Counts {
		answers[i].Intents, intents = intents[:count:count], intents[count:]
		slices.SortFunc(answers[i].Intents, nlu.BestFirst)
	}
	for i, none := range r.None {
		answers[i].None, err = probability(float64(none))
		if err != nil {
			return fmt.Errorf("the none score %w", err)
		}
	}
	return nil
}

// probability forgives the rounding that takes a sum of float32s just past its range.
func probability(p float64) (float64, error) {
	const tolerance = 1e-3
	if p >= -tolerance && p <= 1+tolerance {
		return min(max(p, 0), 1), nil
	}
	return 0, fmt.Errorf("is %v; it must be from 0 to 1", p)
}
