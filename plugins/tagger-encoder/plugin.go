// Package finetuned is tagger-encoder: a pretrained encoder, fine-tuned for intents and slots, whose scores are
// joined with those of the default model.
package finetuned

import (
	"context"
	"slices"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/joint"
	"github.com/nluhost/nluhost/plugins/internal/pretrained"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
)

// Plugin describes the tagger to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "tagger-encoder",
		Version: "1.0.0",
		Summary: "Fine-tunes a pretrained transformer to rank intents, find slots and say when no intent fits.",
		Ignores: sdk.UnnamedRows | sdk.UtteranceVectors,
		New:     func() any { return &tagger{Options: pretrained.Defaults(), FineTuning: joint.DefaultFineTuning()} },
	}
}

type tagger struct {
	pretrained.Options
	joint.FineTuning
	sdk.Runtime

	encoder *transformer.Encoder
	loaded  *joint.Tagger
}

// Train implements sdk.Tagger.
func (t *tagger) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	if !slices.ContainsFunc(data.Utterances, func(u sdk.Utterance) bool { return u.Intent != "" || len(u.Spans) > 0 }) {
		return sdk.Trained{}, sdk.ErrIdle
	}
	checkpoint, encoder, err := t.Open(ctx, data)
	if err != nil {
		return sdk.Trained{}, err
	}
	defer checkpoint.Close()
	return t.TrainWith(ctx, data, checkpoint, encoder)
}

// Load implements sdk.Tagger.
func (t *tagger) Load(state []byte) (err error) {
	t.encoder, err = transformer.Load(t.Assets)
	if err == nil {
		t.loaded, err = joint.LoadWith(state, t.encoder)
	}
	return err
}

// BatchTokens implements sdk.BatchSizer.
func (t *tagger) BatchTokens() int { return t.encoder.BatchTokens() }

// Tag implements sdk.Tagger.
func (t *tagger) Tag(ctx context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	return t.loaded.Tag(ctx, batch)
}
