package main

import (
	"slices"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/framework/sdk/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, plugin) }

func TestGroups(t *testing.T) {
	corpus := &sdk.Corpus{Groups: 1, Batch: sdk.NewBatch(nlu.Words,
		nlu.Example{Text: "how far is Oslo"}, nlu.Example{Text: "hello"}, nlu.Example{Text: "How far now?"},
	)}
	found, err := plugin.New().(sdk.Discovery).Discover(t.Context(), corpus)
	if err != nil {
		t.Fatal(err)
	}
	if found.Groups[0].Name != "how far" || !slices.Equal(found.Assignments, []int{0, nlu.NoGroup, 0}) {
		t.Errorf("got %+v; want the first and the last in the group \"how far\"", found)
	}
}
