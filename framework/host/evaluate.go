package host

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Scores sums up a model's answers on labelled examples. Every share runs from 0 to 1.
type Scores = score.Scores

// Evaluation is a model's answers on labelled examples, and their scores.
type Evaluation struct {
	Scores
	// Frames has the frame of each example: what Parse answers for its text, less any typed values
	// of an entity that no example annotates.
	Frames []nlu.Frame `json:"-"`
}

// Evaluate parses the examples' texts and scores the answers against their labels.
func (m *Model) Evaluate(ctx context.Context, examples []nlu.Example) (*Evaluation, error) {
	if len(examples) == 0 {
		return nil, errors.New("there are no examples to score")
	}
	requests := make([]Request, len(examples))
	for i := range examples {
		requests[i].Text = examples[i].Text
	}
	frames, err := m.ParseBatch(ctx, requests)
	if failures, ok := errors.AsType[Failures](err); ok {
		err = fmt.Errorf("%s: %w", examples[failures[0].Index].Source, failures[0].Err)
	}
	if err != nil {
		return nil, err
	}
	score.DropUnannotatedValues(examples, frames)
	return &Evaluation{score.Of(examples, frames), frames}, nil
}

// Evaluate runs a trained model for as long as it takes to score it.
func (h *Host) Evaluate(ctx context.Context, t *Trained, examples []nlu.Example) (*Evaluation, error) {
	model, err := h.Start(ctx, t)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	return model.Evaluate(ctx, examples)
}

// CrossValidate divides the examples into folds, as the config's seed decides, and parses each fold
// with a model trained on the others. The frames are in the order of the examples.
func (h *Host) CrossValidate(ctx context.Context, c *Config, data *nlu.Dataset, folds int) (*Evaluation, error) {
	parts, err := dataset.Folds(data.Examples, folds, c.Seed)
	if err != nil {
		return nil, err
	}
	h = h.With(c).Muted()
	results := make([]*Evaluation, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, fold := range parts {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			trained, err := h.Train(ctx, c, dataset.Only(data, fold.Train))
			if err == nil {
				results[i], err = h.Evaluate(ctx, trained, fold.Test)
			}
			if err != nil {
				return fmt.Errorf("fold %d: %w", i+1, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// Examples with one text are in one fold, and so have one frame.
	byText := map[string]*nlu.Frame{}
	for i, fold := range parts {
		for j, example := range fold.Test {
			byText[example.Text] = &results[i].Frames[j]
		}
	}
	frames := make([]nlu.Frame, len(data.Examples))
	for i, example := range data.Examples {
		frames[i] = *byText[example.Text]
	}
	return &Evaluation{score.Of(data.Examples, frames), frames}, nil
}

// Muted returns a host for training many models on much the same data. It reports no progress, and
// each warning once.
func (h *Host) Muted() *Host {
	next := *h
	if h.Report != nil {
		var seen sync.Map
		next.Report = func(e sdk.Event) {
			if _, again := seen.LoadOrStore(e.Warning, true); e.Warning != "" && !again {
				h.Report(e)
			}
		}
	}
	return &next
}
