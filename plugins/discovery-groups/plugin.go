// Package grouping is the plugin discovery-groups, which sorts utterances into groups that seem to share an
// intent, and drafts their slots.
package grouping

import (
	"context"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/classes"
	"github.com/nluhost/nluhost/plugins/internal/groups"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// Plugin describes discovery-groups.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name: "discovery-groups", Version: "1.0.0",
		Summary: "Groups unlabelled utterances by meaning if a featurizer gives their vectors, and else by their words.",
		// Rows with names name the classes of words.
		Ignores: sdk.UnnamedRows,
		New:     func() any { return &discovery{} },
	}
}

type discovery struct{}

// Discover implements sdk.Discovery.
func (*discovery) Discover(ctx context.Context, corpus *sdk.Corpus) (*nlu.Discovery, error) {
	if err := groups.CheckNumber(corpus.Groups, groups.Max); err != nil {
		return nil, err
	}
	defer groups.SaveMemory(corpus)()
	set, err := classes.Induce(ctx, &corpus.Batch)
	if err != nil {
		return nil, err
	}
	found := &nlu.Discovery{Classes: set.Slots()}
	found.Groups, found.Assignments, err = groups.Find(ctx, corpus, mixture.VectorsOf(&corpus.Batch), set, found.Classes)
	groups.MakeNamesUnique(found)
	return found, err
}
