package host

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/internal/domain"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
)

func slot(label string, start, end int, confidence float64) nlu.Slot {
	entity, role, _ := strings.Cut(label, ":")
	span := nlu.Span{Label: nlu.Label{Entity: entity, Role: role}, Start: start, End: end, Confidence: confidence}
	span.Listed = confidence == 0
	return nlu.Slot{Span: span}
}

func TestMerge(t *testing.T) {
	const listed = 0
	for name, c := range map[string]struct{ found, want []nlu.Slot }{
		"the surer of two": {
			[]nlu.Slot{slot("a", 0, 5, .6), slot("b", 3, 9, .9)}, []nlu.Slot{slot("b", 3, 9, .9)}},
		"one span found twice": {
			[]nlu.Slot{slot("a:to", 0, 5, .6), slot("a", 0, 5, listed)}, []nlu.Slot{slot("a:to", 0, 5, .6)}},
		"a list knows the bounds, and the model the role": {
			[]nlu.Slot{slot("a:to", 0, 3, .9), slot("a", 0, 9, listed)}, []nlu.Slot{slot("a:to", 0, 9, listed)}},
		"entries that the model ran together": {
			[]nlu.Slot{slot("a", 0, 9, .9), slot("a", 0, 4, listed), slot("a", 5, 9, listed)},
			[]nlu.Slot{slot("a", 0, 4, listed), slot("a", 5, 9, listed)}},
		"a longer name that only starts with an entry": {
			[]nlu.Slot{slot("a", 0, 9, .9), slot("a", 0, 4, listed)}, []nlu.Slot{slot("a", 0, 9, .9)}},
		"context beats a list of another type": {
			[]nlu.Slot{slot("a", 0, 3, .9), slot("b", 4, 9, .9), slot("a", 0, 9, listed)},
			[]nlu.Slot{slot("a", 0, 3, .9), slot("b", 4, 9, .9)}},
	} {
		if got := mergeSlots(c.found); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestMergedSlotsAreApartAndNoneIsDroppedForNothing(t *testing.T) {
	slots := rapid.SliceOf(rapid.Custom(func(t *rapid.T) nlu.Slot {
		start := rapid.IntRange(0, 20).Draw(t, "start")
		return slot(rapid.SampledFrom([]string{"a", "a:to", "b"}).Draw(t, "label"), start,
			start+rapid.IntRange(1, 6).Draw(t, "length"), float64(rapid.IntRange(0, 2).Draw(t, "confidence"))/2)
	}))
	rapid.Check(t, func(t *rapid.T) {
		found := slots.Draw(t, "found")
		merged := mergeSlots(slices.Clone(found))
		if !apart(merged) {
			t.Fatalf("%v overlap", merged)
		}
		for _, s := range found {
			if !slices.ContainsFunc(merged, func(kept nlu.Slot) bool { return kept.Overlaps(s.Span) }) {
				t.Fatalf("%v is missing from %v", s, merged)
			}
		}
	})
}

func TestIntents(t *testing.T) {
	ranked := func(none float64, pairs ...any) *wire.Answer {
		a := &wire.Answer{None: none}
		for pair := range slices.Chunk(pairs, 2) {
			a.Intents = append(a.Intents, nlu.Intent{Name: pair[0].(string), Confidence: pair[1].(float64)})
		}
		return a
	}
	m := &Model{domain: &domain.Domain{Retrieval: []string{"faq"}}, weights: []float64{1, 1}}
	m.fallback.Store(&Fallback{.3, .1, map[string]float64{"pay": .9, "hi": .125, "faq": .5, "faq/fees": .8}})
	for want, answers := range map[string][]*wire.Answer{
		"{a 0.75} [{a 0.75} {b 0.25}]":          {ranked(0, "a", .75, "b", .25), {}},
		"{nlu_fallback 0.3} [{a 0.25}]":         {ranked(.75, "a", 1.)},
		"{nlu_fallback 0.3} [{a 0.5} {b 0.5}]":  {ranked(0, "b", 1.), ranked(0, "a", 1.)},
		"{nlu_fallback 0.3} [{a 0.375}]":        {ranked(0, nlu.Fallback, .625, "a", .375)},
		"{nlu_fallback 0.3} []":                 {ranked(1)},
		"{nlu_fallback 0.9} [{pay 0.75}]":       {ranked(.25, "pay", 1.)},
		"{hi 0.25} [{hi 0.25}]":                 {ranked(.75, "hi", 1.)},
		"{nlu_fallback 0.5} [{faq 0.375}]":      {ranked(.625, "faq/hours", 1.)},
		"{nlu_fallback 0.8} [{faq 0.75}]":       {ranked(.25, "faq/fees", 1.)},
		"{ 0} []":                               {{}},
		"{faq 0.625} [{faq 0.625} {a/b 0.375}]": {ranked(0, "a/b", .375, "faq/hours", .375, "faq/price", .25)},
	} {
		var frame nlu.Frame
		m.decideIntent(&frame, answers, nlu.Context{})
		if got := fmt.Sprint(frame.Intent, frame.Ranking); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if frame.Intent.Name == "faq" {
			if got := fmt.Sprint(frame.Retrieval.Choices[0].Ranking); got != "[{faq/hours 0.6} {faq/price 0.4}]" {
				t.Errorf("the choice is %s", got)
			}
		}
	}
}
