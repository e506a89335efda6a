package host

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/bundle"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
)

// Summary is what a model file holds, and what it needs in order to run.
type Summary struct {
	ID        string `json:"id"`
	Format    int    `json:"format"`
	Language  string `json:"language"`
	Tokenizer string `json:"tokenizer"`
	Seed      uint64 `json:"seed"`
	// Examples counts the training examples. It is 0 for a model that does not record them.
	Examples int `json:"examples"`
	// TestCorpora are the corpus: names that its config gave as test data.
	TestCorpora       []string `json:"test_corpora,omitempty"`
	FallbackThreshold float64  `json:"fallback_threshold"`
	FallbackAmbiguity float64  `json:"fallback_ambiguity"`
	// FallbackIntents holds the thresholds of the intents that have their own.
	FallbackIntents map[string]float64 `json:"fallback_intents,omitempty"`
	Intents         []string           `json:"intents"`
	Entities        []string           `json:"entities"`
	// Synonyms counts the texts that map to a value; Responses, the retrieval labels that have replies.
	Synonyms    int            `json:"synonyms"`
	Responses   int            `json:"responses"`
	ClosedLists []string       `json:"closed_lists"`
	Stages      []StageSummary `json:"stages"`
}

// StageSummary is one trained use of a plugin.
type StageSummary struct {
	Kind    string         `json:"kind"`
	Name    string         `json:"name"`
	Plugin  string         `json:"plugin"`
	Version string         `json:"version"`
	Options map[string]any `json:"options"`
	Bytes   int64          `json:"bytes"`
	// Problem says why this host cannot run the stage, or is empty.
	Problem string `json:"problem,omitempty"`
}

// Summary describes a running model. It leaves out the sizes of its stages.
func (m *Model) Summary() *Summary {
	manifest := m.manifest
	manifest.Fallback = config.Fallback(m.Fallback())
	return summarise(&manifest, m.fingerprints)
}

func summarise(m *bundle.Manifest, fingerprints bundle.Fingerprints) *Summary {
	s := &Summary{
		ID: m.ID, Format: m.Format, Language: m.Language, Tokenizer: string(m.Tokenizer), Seed: m.Seed,
		Examples: fingerprints.Len(), TestCorpora: slices.DeleteFunc(slices.Clone(m.TestCorpora), isPath),
		FallbackThreshold: m.Fallback.Threshold, FallbackAmbiguity: m.Fallback.Ambiguity,
		FallbackIntents: maps.Clone(m.Fallback.Intents),
		Intents:         append([]string{}, m.Domain.Intents...), Entities: append([]string{}, m.Domain.Entities...),
		ClosedLists: append([]string{}, slices.Sorted(maps.Keys(m.Domain.Closed))...), Responses: len(m.Domain.Responses),
	}
	for _, texts := range m.Domain.Synonyms {
		s.Synonyms += len(texts)
	}
	for _, stage := range m.Stages {
		options := map[string]any{}
		if stage.Weight != 0 {
			options["weight"] = stage.Weight
		}
		maps.Copy(options, stage.Options)
		s.Stages = append(s.Stages, StageSummary{
			Kind: stage.Kind, Name: stage.Name, Plugin: stage.Plugin, Version: stage.Version, Options: options,
		})
	}
	return s
}

// Inspect describes a model file, and asks each plugin that it needs whether it can read its part.
// No state is loaded.
func (h *Host) Inspect(ctx context.Context, path string) (s *Summary, err error) {
	err = bundle.Use(path, func(b *bundle.Bundle) error {
		for _, blob := range b.Blobs {
			if _, err := blob.WriteTo(io.Discard); err != nil {
				return err
			}
		}
		fingerprints, err := b.Blobs[b.Fingerprints].Bytes()
		s = summarise(&b.Manifest, fingerprints)
		var running sync.WaitGroup
		for i, stage := range b.Stages {
			for _, name := range stage.Blobs() {
				s.Stages[i].Bytes += b.Blobs[name].Size
			}
			running.Go(func() { s.Stages[i].Problem = h.problemOf(ctx, stage) })
		}
		running.Wait()
		return cmp.Or(err, ctx.Err())
	})
	return s, err
}

func (h *Host) problemOf(ctx context.Context, stage bundle.Stage) string {
	p, err := h.startReader(ctx, stage)
	if err != nil {
		return err.Error()
	}
	p.Close()
	return ""
}

// startReader starts a trained stage's plugin, unless that cannot read the stage's state. A plugin that
// misreads a state need not fail: it may only answer badly.
func (h *Host) startReader(
	ctx context.Context, stage bundle.Stage, files ...*assets.File,
) (*supervisor.Process, error) {
	p, err := h.start(ctx, stage.Plugin, files...)
	if err != nil {
		return nil, err
	}
	d := p.Description
	trainedBy := cmp.Or(stage.DescribedAs, d.Name)
	switch {
	case trainedBy != d.Name || !slices.Contains(d.Kinds, stage.Kind):
		err = fmt.Errorf("it was trained by the %s %q, but plugin %s is now the %s %q; supply the first, or train again",
			stage.Kind, trainedBy, stage.Plugin, strings.Join(d.Kinds, " and "), d.Name)
	case !supervisor.Accepts(d, stage.Version):
		err = fmt.Errorf("it was trained by %s %s, but the one here is %s, which reads the state of version %s only; "+
			"supply a version that reads it, or train again",
			stage.Plugin, stage.Version, d.Version, strings.Join(supervisor.Accepted(d), " and "))
	default:
		return p, nil
	}
	p.Close()
	return nil, err
}
