package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/bundle"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/dataset/audit"
	"github.com/nluhost/nluhost/framework/internal/dataset/corpora"
	"github.com/nluhost/nluhost/framework/internal/domain"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Trained is a model that is not running: Save writes it, and Host.Start runs it.
type Trained struct {
	bundle   *bundle.Bundle
	warnings []string
}

// Save writes the model file whole, or leaves what was at path.
func (t *Trained) Save(path string) error { return files.Write(path, t.Write) }

// Write writes the model file to w.
func (t *Trained) Write(w io.Writer) error { return t.bundle.Write(w) }

// ID is a hash of the model's content.
func (t *Trained) ID() string { return t.bundle.ID }

// Warnings returns what the checks of the data, and the plugins, objected to in training.
func (t *Trained) Warnings() []string { return slices.Clone(t.warnings) }

// Train fits the config's featurizers and trains its taggers. The same config, data and seed give
// the same model.
func (h *Host) Train(ctx context.Context, c *Config, data *nlu.Dataset) (*Trained, error) {
	if err := c.checkFallback(data); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var warnings []string
	recording := *h
	recording.Report = func(e sdk.Event) {
		if e.Warning != "" {
			mu.Lock()
			warnings = append(warnings, e.Warning)
			mu.Unlock()
		}
		if h.Report != nil {
			h.Report(e)
		}
	}
	if !c.Unsupervised() {
		recording.warn(audit.Check(data, c.Tokenizer))
	}
	trained, err := recording.train(ctx, c, data)
	if err != nil {
		return nil, err
	}
	trained.warnings = warnings
	return trained, nil
}

// train is Train for data that has been checked.
func (h *Host) train(ctx context.Context, c *Config, data *nlu.Dataset) (*Trained, error) {
	taggers := c.stagesOf(wire.Tagger)
	if len(taggers) == 0 {
		return nil, fmt.Errorf("%s has no taggers to train; add some, or add `extends: %s`", c.Name, config.DefaultName)
	}
	job, err := newJob(c, data)
	if err != nil {
		return nil, err
	}
	learned := make([]learnedStage, len(taggers))
	fitted, err := h.With(c).runStages(ctx, c, job, taggers,
		func(ctx context.Context, i int, p *supervisor.Process, job supervisor.Job) (err error) {
			learned[i], err = learn(ctx, p, taggers[i], job)
			return err
		})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(learned, func(s learnedStage) bool { return !s.idle }) {
		return nil, errors.New("the data gives no tagger anything to learn; it needs examples with intents or slots")
	}
	b := &bundle.Bundle{Manifest: bundle.Manifest{
		Tokenizer: c.Tokenizer, Language: job.Language, Seed: c.Seed, Fallback: config.Fallback(c.Fallback),
		Domain: domain.Of(data),
	}}
	b.Fingerprints = b.Add(assets.Of(bundle.FingerprintsOf(data.Examples)))
	var offered uint32
	for _, stage := range fitted {
		offered |= stage.Shape().Parts()
	}
	for i, stage := range taggers {
		if stage.Ignores != wire.AllParts {
			learned[i].Withheld = stage.Ignores & offered
		}
	}
	for _, stage := range slices.Concat(fitted, learned) {
		stage.addTo(b)
	}
	if !slices.ContainsFunc(c.Data.Test, isPath) {
		b.TestCorpora = c.Data.Test
	}
	return &Trained{bundle: b}, b.Seal()
}

func isPath(name string) bool { return !corpora.IsName(name) }

// learnedStage is a stage that has been fitted or trained.
type learnedStage struct {
	bundle.Stage
	state supervisor.State
	// idle means that the data gave it nothing to do, and it is no part of the model.
	idle bool
}

func learn(ctx context.Context, p *supervisor.Process, stage config.Stage, job supervisor.Job) (learnedStage, error) {
	state, err := p.Learn(ctx, stage.Kind, job)
	if err != nil || state.Idle {
		return learnedStage{idle: true}, err
	}
	d := p.Description
	return learnedStage{state: supervisor.StateOf(state), Stage: bundle.Stage{
		Kind: stage.Kind, Name: stage.Name, Plugin: stage.Plugin, DescribedAs: d.Name, Version: d.Version,
		Options: withoutPaths(stage.Options, d), Refines: state.Refines, Intents: state.Intents, Weight: stage.Weight,
		Dimensions: state.Names, Width: int(state.Width), VectorWidth: int(state.VectorWidth), PerWord: state.PerWord,
	}}, nil
}

func (s learnedStage) addTo(b *bundle.Bundle) {
	if s.idle {
		return
	}
	s.State, s.Assets = b.Add(s.state.Data), map[string]string{}
	for name, asset := range s.state.Assets {
		s.Assets[name] = b.Add(asset)
	}
	b.Stages = append(b.Stages, s.Stage)
	b.Domain.Intents = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Domain.Intents, s.Intents))))
}

// withoutPaths keeps the layout of the user's disk out of a file that gets passed around.
func withoutPaths(options map[string]any, d *pluginpb.Description) map[string]any {
	options = maps.Clone(options)
	for _, option := range d.Options {
		text, _ := options[option.Name].(string)
		if option.Path || option.PathOrName && filepath.IsAbs(text) {
			delete(options, option.Name)
		}
	}
	return options
}
