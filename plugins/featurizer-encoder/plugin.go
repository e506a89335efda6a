// Package frozen is featurizer-encoder: the vectors of a pretrained encoder, left as it was published.
package frozen

import (
	"context"
	"slices"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/pretrained"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
)

// Plugin describes the featurizer to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "featurizer-encoder",
		Version: "1.0.0",
		Summary: "Gives each token, and the utterance, a vector from a pretrained transformer.",
		Gives:   sdk.UnnamedRows | sdk.UtteranceVectors,
		New:     func() any { return &featurizer{Options: pretrained.Defaults()} },
	}
}

type featurizer struct {
	pretrained.Options
	sdk.Runtime

	encoder *transformer.Encoder
}

// Fit implements sdk.Featurizer. It keeps nothing of the data, so models with one encoder share all its assets.
func (f *featurizer) Fit(ctx context.Context, data *sdk.Training) (sdk.Fitted, error) {
	checkpoint, encoder, err := f.Open(ctx, data)
	if err != nil {
		return sdk.Fitted{}, err
	}
	checkpoint.Close()
	assets, err := encoder.Assets()
	return sdk.Fitted{Assets: assets, Width: encoder.Width, VectorWidth: encoder.Width}, err
}

// Load implements sdk.Featurizer.
func (f *featurizer) Load([]byte) (err error) {
	f.encoder, err = transformer.Load(f.Assets)
	return err
}

// BatchTokens implements sdk.BatchSizer.
func (f *featurizer) BatchTokens() int { return f.encoder.BatchTokens() }

// Featurize implements sdk.Featurizer.
func (f *featurizer) Featurize(ctx context.Context, batch *sdk.Batch) ([]float32, error) {
	in := f.encoder.Input()
	defer in.Release()
	for _, u := range batch.Utterances {
		if batch.VectorsOnly {
			u.Tokens = nil
		}
		in.Add(u.Text, u.Tokens)
	}
	tokens, texts, err := in.Encode(ctx)
	return slices.Concat(tokens.Data, texts.Data), err
}
