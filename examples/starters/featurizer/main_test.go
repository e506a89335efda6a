package main

import (
	"slices"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/framework/sdk/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, plugin) }

func TestRows(t *testing.T) {
	data := &sdk.Training{Batch: sdk.NewBatch(nlu.Words, nlu.Example{Text: "gate 7, gate 9"})}
	fitted, err := plugin.New().(sdk.Featurizer).Fit(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	loaded := plugin.New().(sdk.Featurizer)
	if err := loaded.Load(fitted.State); err != nil {
		t.Fatal(err)
	}
	batch := sdk.NewBatch(nlu.Words, nlu.Example{Text: "Gate 7"})
	rows, err := loaded.Featurize(t.Context(), &batch)
	if want := []float32{1, 0, 0, 0, 1, 1}; err != nil || !slices.Equal(rows, want) {
		t.Errorf("got %v, %v; want %v", rows, err, want)
	}
}
