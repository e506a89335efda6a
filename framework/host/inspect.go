package host

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nluhost/nluhost/framework/internal/bundle"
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
	Examples          int      `json:"examples"`
	FallbackThreshold float64  `json:"fallback_threshold"`
	FallbackAmbiguity float64  `json:"fallback_ambiguity"`
	Intents           []string `json:"intents"`
	Entities          []string `json:"entities"`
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

// Inspect describes a model file, and asks each plugin that it needs whether it can read its part.
// No state is loaded.
func (h *Host) Inspect(ctx context.Context, path string) (*Summary, error) {
	b, err := bundle.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Summary{
		ID: b.ID, Format: b.Format, Language: b.Language, Tokenizer: string(b.Tokenizer), Seed: b.Seed,
		Examples: b.Fingerprints.Len(), FallbackThreshold: b.Fallback.Threshold, FallbackAmbiguity: b.Fallback.Ambiguity,
		Intents: append([]string{}, b.Domain.Intents...), Entities: append([]string{}, b.Domain.Entities...),
		ClosedLists: append([]string{}, slices.Sorted(maps.Keys(b.Domain.Closed))...),
		Responses:   len(b.Domain.Responses), Stages: make([]StageSummary, len(b.Stages)),
	}
	for _, texts := range b.Domain.Synonyms {
		s.Synonyms += len(texts)
	}
	var running sync.WaitGroup
	for i, stage := range b.Stages {
		s.Stages[i] = StageSummary{
			Kind: stage.Kind, Name: stage.Name, Plugin: stage.Plugin, Version: stage.Version,
			Options: map[string]any{}, Bytes: int64(len(stage.State)),
		}
		maps.Copy(s.Stages[i].Options, stage.Options)
		running.Go(func() {
			if p, err := h.startReader(ctx, stage); err != nil {
				s.Stages[i].Problem = err.Error()
			} else {
				p.Close()
			}
		})
	}
	running.Wait()
	return s, ctx.Err()
}

// startReader starts a trained stage's plugin, unless that cannot read the stage's state. A plugin that
// misreads a state need not fail: it may only answer badly.
func (h *Host) startReader(ctx context.Context, stage bundle.Stage) (*supervisor.Process, error) {
	p, err := h.start(ctx, stage.Plugin)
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
