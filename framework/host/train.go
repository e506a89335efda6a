package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/internal/bundle"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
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
	recording.warn(dataset.Check(data, c.Tokenizer))
	trained, err := recording.train(ctx, c, data)
	if err != nil {
		return nil, err
	}
	trained.warnings = warnings
	return trained, nil
}

// train is Train for data that has been checked.
func (h *Host) train(ctx context.Context, c *Config, data *nlu.Dataset) (*Trained, error) {
	taggers := c.StagesOf(pluginpb.Tagger)
	if len(taggers) == 0 {
		return nil, fmt.Errorf("%s has no taggers to train; add some, or add `extends: %s`", c.Name, config.DefaultName)
	}
	h = h.With(c)
	job, featurizers, err := h.prepare(ctx, c, data)
	if err != nil {
		return nil, err
	}
	trained, err := h.learn(ctx, taggers, job, nil)
	if err != nil {
		return nil, err
	}
	if len(trained) == 0 {
		return nil, errors.New("the data gives no tagger anything to learn; it needs examples with intents or slots")
	}
	b := &bundle.Bundle{
		Tokenizer: c.Tokenizer, Language: job.Language, Seed: c.Seed, Fallback: c.Fallback,
		Stages: append(featurizers, trained...), Domain: domainOf(data), Fingerprints: bundle.FingerprintsOf(data.Examples),
	}
	for _, stage := range trained {
		b.Domain.Intents = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Domain.Intents, stage.Intents))))
	}
	if !slices.ContainsFunc(c.Data.Test, isPath) {
		b.TestCorpora = c.Data.Test
	}
	return &Trained{bundle: b}, b.Seal()
}

func isPath(name string) bool { return !strings.HasPrefix(name, "corpus:") }

// prepare packs the data as a job, fits the config's featurizers and adds their features to it.
func (h *Host) prepare(ctx context.Context, c *Config, data *nlu.Dataset) (*pluginpb.Job, []bundle.Stage, error) {
	job, err := supervisor.NewJob(data, c.Tokenizer)
	if err != nil {
		return nil, nil, err
	}
	job.Seed, job.Language = c.Seed, cmp.Or(c.Language, data.Language)
	stages := c.StagesOf(pluginpb.Featurizer)
	blocks := make([]*pluginpb.Features, len(stages))
	fitted, err := h.learn(ctx, stages, job, func(ctx context.Context, i int, p *supervisor.Process, s bundle.Stage) error {
		if err := p.Load(ctx, s.State); err != nil {
			return err
		}
		defer context.AfterFunc(ctx, p.Close)()
		f := newFeaturizer(s, func() (*supervisor.Process, error) { return p, nil })
		block, err := f.features(job.Batch)
		if err == nil {
			block.Names, blocks[i] = s.Dimensions, block
		}
		return cmp.Or(ctx.Err(), err)
	})
	job.Batch.Features = slices.DeleteFunc(blocks, func(f *pluginpb.Features) bool { return f == nil })
	return job, fitted, err
}

// learn fits or trains stages side by side, and returns those that are not idle. Before such a
// stage's process ends, it is passed to then, if that is set.
func (h *Host) learn(
	ctx context.Context, stages []config.Stage, job *pluginpb.Job,
	then func(context.Context, int, *supervisor.Process, bundle.Stage) error,
) ([]bundle.Stage, error) {
	learned := make([]bundle.Stage, len(stages))
	group, ctx := errgroup.WithContext(ctx)
	for i, stage := range stages {
		group.Go(func() error {
			return h.withStage(ctx, stage, func(p *supervisor.Process) error {
				state, err := p.Learn(ctx, stage.Kind, job, stage.OptionsJSON(), h.Report)
				if err != nil || state.Idle {
					return err
				}
				learned[i] = bundle.Stage{
					Kind: stage.Kind, Name: stage.Name, Plugin: stage.Plugin,
					DescribedAs: p.Description.Name, Version: p.Description.Version,
					Options: withoutPaths(stage.Options, p.Description), State: state.Data,
					Dimensions: state.Names, PerWord: state.PerWord, Refines: state.Refines, Intents: state.Intents,
				}
				if then == nil {
					return nil
				}
				return then(ctx, i, p, learned[i])
			})
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(learned, func(s bundle.Stage) bool { return s.Kind == "" }), err
}

// withStage runs a stage's plugin for as long as use takes.
func (h *Host) withStage(ctx context.Context, stage config.Stage, use func(*supervisor.Process) error) error {
	p, err := h.start(ctx, stage.Plugin)
	if err == nil {
		defer p.Close()
		err = use(p)
	}
	if err != nil {
		return fmt.Errorf("%s %q: %w", stage.Kind, stage.Name, err)
	}
	return nil
}

// withoutPaths keeps the layout of the user's disk out of a file that gets passed around.
func withoutPaths(options map[string]any, d *pluginpb.Description) map[string]any {
	options = maps.Clone(options)
	for _, option := range d.Options {
		if option.Path {
			delete(options, option.Name)
		}
	}
	return options
}
