package host

import (
	"cmp"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
)

// candidate is a span as taggers can agree on it.
type candidate struct {
	nlu.Label
	start, end int
}

func candidateOf(span nlu.Span) candidate { return candidate{span.Label, span.Start, span.End} }

// elect strikes from weighted taggers' answers to one text the spans that lose the vote.
//
// A span needs taggers that weigh 1 together, or as much as the heaviest learner that answered, if that is less:
// so a light tagger can second a span, but not add one. Of learned spans that overlap, the one with the greatest
// sum of weight times confidence stays.
func elect(answers []*wire.Answer, weights []float64) {
	support, score := map[candidate]float64{}, map[candidate]float64{}
	var learned []nlu.Span
	heaviest := 0.0
	for t, a := range answers {
		before := len(learned)
		for _, span := range a.Spans {
			support[candidateOf(span)] += weights[t]
			if !span.Listed {
				score[candidateOf(span)] += weights[t] * span.Confidence
				learned = append(learned, span)
			}
		}
		if ranks(a) || len(learned) > before {
			heaviest = max(heaviest, weights[t])
		}
	}
	const rounding = 1e-9 // 0.7 + 0.2 + 0.1 is a little under 1
	unsupported := func(span nlu.Span) bool { return support[candidateOf(span)] < min(1, heaviest)-rounding }
	learned = slices.DeleteFunc(learned, unsupported)
	slices.SortStableFunc(learned, func(a, b nlu.Span) int {
		return cmp.Compare(score[candidateOf(b)], score[candidateOf(a)])
	})
	var winners []nlu.Slot
	for _, span := range learned {
		winners = place(winners, nlu.Slot{Span: span})
	}
	for _, a := range answers {
		a.Spans = slices.DeleteFunc(a.Spans, func(span nlu.Span) bool {
			if span.Listed {
				return unsupported(span)
			}
			i := search(winners, span.Start)
			return i == len(winners) || candidateOf(winners[i].Span) != candidateOf(span)
		})
	}
}
