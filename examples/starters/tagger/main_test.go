package main

import (
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/framework/sdk/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, plugin) }

func TestAnswer(t *testing.T) {
	city := nlu.Label{Entity: "city"}
	trained, err := plugin.New().(sdk.Tagger).Train(t.Context(), &sdk.Training{Batch: sdk.NewBatch(nlu.Words,
		nlu.Example{Text: "fly to Oslo", Intent: "book", Spans: []nlu.Span{{Label: city, Start: 7, End: 11}}},
		nlu.Example{Text: "hello to you", Intent: "greet"},
	)})
	if err != nil {
		t.Fatal(err)
	}
	loaded := plugin.New().(sdk.Tagger)
	if err := loaded.Load(trained.State); err != nil {
		t.Fatal(err)
	}
	batch := sdk.NewBatch(nlu.Words, nlu.Example{Text: "to oslo please"})
	answers, err := loaded.Tag(t.Context(), &batch)
	if err != nil {
		t.Fatal(err)
	}
	if got := answers[0]; got.Intents[0].Name != "book" || len(got.Spans) != 1 || got.Spans[0].Label != city ||
		got.Spans[0].Start != 3 {
		t.Errorf("got %+v; want the intent book and the city oslo", got)
	}
}
