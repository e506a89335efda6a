package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/bundle"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// ErrNoVectors is the error of asking a config for vectors that it does not give.
var ErrNoVectors = errors.New("no featurizer gives a vector for an utterance")

// Embedder gives texts their vectors. Its methods may be called from many goroutines.
type Embedder struct {
	model       *Model
	featurizers []*featurizer
}

// Embedding is a text and its vector. Where several featurizers give one, theirs are joined in the order of
// their stage names.
type Embedding struct {
	Text   string
	Vector []float32
}

// Embedder fits the config's featurizers and starts those that give a vector for an utterance. The data may be
// empty: a pretrained encoder needs it only to tell the language. The context covers the start alone.
func (h *Host) Embedder(ctx context.Context, c *Config, data *nlu.Dataset) (*Embedder, error) {
	job, err := newJob(c, data)
	if err != nil {
		return nil, err
	}
	h = h.With(c)
	fitted, err := h.runStages(ctx, c, job, nil, nil)
	if err != nil {
		return nil, err
	}
	b := &bundle.Bundle{Manifest: bundle.Manifest{Tokenizer: c.Tokenizer}}
	b.Fingerprints = b.Add(assets.Of(nil))
	for _, stage := range fitted {
		if stage.VectorWidth > 0 {
			stage.addTo(b)
		}
	}
	if len(b.Stages) == 0 {
		return nil, fmt.Errorf("%s: %w; use builtin:frozen, or add featurizer-encoder", c.Name, ErrNoVectors)
	}
	e := new(Embedder)
	e.model, err = h.Start(ctx, &Trained{bundle: b})
	if err != nil {
		return nil, err
	}
	for i, stage := range b.Stages {
		f := newFeaturizer(stage.Shape(), wire.NamedRows|wire.UnnamedRows, e.model.keepers[i].Process)
		e.featurizers = append(e.featurizers, f)
	}
	return e, nil
}

// Close stops the plugins.
func (e *Embedder) Close() { e.model.Close() }

// Embed returns an Embedding for each request. If only some fail, the error is a Failures and those have no vector.
func (e *Embedder) Embed(ctx context.Context, requests []Request) ([]Embedding, error) {
	e.model.open.RLock()
	defer e.model.open.RUnlock()
	if e.model.closed {
		return nil, ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	embeddings, batch := make([]Embedding, len(requests)), &pluginpb.Batch{}
	var failures Failures
	var sent []*Embedding
	for i, r := range requests {
		embeddings[i].Text = strings.ToValidUTF8(r.Text, "\uFFFD")
		if err := e.model.Check(r); err != nil {
			failures = append(failures, Failure{i, err})
			continue
		}
		wire.AddText(batch, r.Text, e.model.manifest.Tokenizer.Split(r.Text))
		sent = append(sent, &embeddings[i])
	}
	var replies []supervisor.Pending[supervisor.Rows]
	for _, f := range e.featurizers {
		replies = append(replies, f.ask(batch))
	}
	var failed error
	for n, reply := range replies {
		// Every reply must be awaited, to free its stream.
		rows, err := reply()
		if err != nil {
			failed = err
			continue
		}
		width := e.featurizers[n].gives.VectorWidth
		for i, to := range sent {
			to.Vector = slices.Concat(to.Vector, rows.Utterances[i*width:][:width])
		}
	}
	switch {
	case failed != nil:
		return nil, failed
	case failures != nil:
		return embeddings, failures
	}
	return embeddings, nil
}
