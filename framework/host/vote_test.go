package host

import (
	"math"
	"reflect"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
)

func TestWeightsDecideSlots(t *testing.T) {
	a, b, apart := slot("a", 0, 5, .6), slot("b", 3, 9, .99), slot("c", 10, 12, .99)
	listed := slot("c", 10, 12, 0)
	type slots = []nlu.Slot
	for name, c := range map[string]struct {
		weights []float64
		found   []slots
		want    slots
	}{
		"a light tagger neither overrules nor adds": {[]float64{1, .3}, []slots{{a}, {b, apart}}, slots{a}},
		"not even to nothing":                       {[]float64{1, .3}, []slots{{}, {apart}}, nil},
		"nor from its lists":                        {[]float64{1, .3}, []slots{{a}, {listed}}, slots{a}},
		"weights that are all under 1":              {[]float64{.7, .3}, []slots{{a}, {b, apart}}, slots{a}},
		"a tagger of weight 1 adds, but loses":      {[]float64{2, 1}, []slots{{a}, {b, apart}}, slots{a, apart}},
		"light taggers that agree":                  {[]float64{1, .7, .2, .1}, []slots{{a}, {b}, {b}, {b}}, slots{b}},
		"lists still fill gaps":                     {[]float64{.5, 1}, []slots{{a}, {listed}}, slots{a, listed}},
	} {
		var answers []*wire.Answer
		for _, found := range c.found {
			answer := &wire.Answer{}
			if len(found) == 0 || !found[0].Listed {
				answer.Intents = []nlu.Intent{{Name: "i", Confidence: 1}}
			}
			for _, slot := range found {
				answer.Spans = append(answer.Spans, slot.Span)
			}
			answers = append(answers, answer)
		}
		elect(answers, c.weights)
		var left slots
		for _, answer := range answers {
			left = appendSlots(left, answer.Spans, "")
		}
		if got := mergeSlots(left); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestWeightsDecideIntents(t *testing.T) {
	ranking, _ := pool([]*wire.Answer{
		{Intents: []nlu.Intent{{Name: "a", Confidence: .6}, {Name: "b", Confidence: .2}}},
		{},
		{Intents: []nlu.Intent{{Name: "b", Confidence: 1}}},
	}, []float64{3, 5, 1})
	if len(ranking) != 2 || ranking[0].Name != "a" ||
		math.Abs(ranking[0].Confidence-.45)+math.Abs(ranking[1].Confidence-.4) > 1e-9 {
		t.Errorf("got %v, want a at 0.45 and b at 0.4", ranking)
	}
}
