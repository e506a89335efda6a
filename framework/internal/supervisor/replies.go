package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/framework/sdk"
)

func checkRows(rows []float32, tokens, width int) error {
	if len(rows) != tokens*width {
		return fmt.Errorf("got %d numbers for %d tokens of %d dimensions", len(rows), tokens, width)
	}
	for i, x := range rows {
		if x-x != 0 {
			return fmt.Errorf("dimension %d of a vector is %v", i%width, x)
		}
	}
	return nil
}

func unpackAnswers(reply *pluginpb.Answers, texts []string) ([]sdk.Answer, error) {
	answers := make([]sdk.Answer, len(texts))
	if err := unpackRankings(reply.Rankings, answers); err != nil {
		return nil, err
	}
	if err := reply.Spans.Unpack(len(texts), func(i int, spans []nlu.Span) { answers[i].Spans = spans }); err != nil {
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
		if span.Confidence, err = probability(span.Confidence); err != nil {
			return fmt.Errorf("the %q span's confidence %w", span.Entity, err)
		}
	}
	return nil
}

func unpackRankings(r *pluginpb.Rankings, answers []sdk.Answer) error {
	if len(r.GetCounts()) == 0 && len(r.GetNames()) == 0 {
		return nil
	}
	total, err := pluginpb.Total("answers", r.Counts, len(answers))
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
		if intents[i].Confidence, err = probability(float64(r.Confidences[i])); err != nil {
			return fmt.Errorf("the confidence of intent %q %w", intents[i].Name, err)
		}
	}
	for i, count := range r.Counts {
		answers[i].Intents, intents = intents[:count:count], intents[count:]
		slices.SortFunc(answers[i].Intents, BestFirst)
	}
	for i, none := range r.None {
		if answers[i].None, err = probability(float64(none)); err != nil {
			return fmt.Errorf("the none score %w", err)
		}
	}
	return nil
}

// BestFirst orders intents by falling confidence, and equal ones by name.
func BestFirst(a, b nlu.Intent) int {
	if a.Confidence != b.Confidence {
		return cmp.Compare(b.Confidence, a.Confidence)
	}
	return cmp.Compare(a.Name, b.Name)
}

// probability forgives the rounding that takes a sum of float32s just past its range.
func probability(p float64) (float64, error) {
	const slack = 1e-3
	if p >= -slack && p <= 1+slack {
		return min(max(p, 0), 1), nil
	}
	return 0, fmt.Errorf("is %v; it must be from 0 to 1", p)
}
