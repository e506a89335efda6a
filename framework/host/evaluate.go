package host

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/internal/dataset/audit"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/progress"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Scores sums up a model's answers on labelled examples. Every share runs from 0 to 1.
type Scores = score.Scores

// Evaluation is a model's answers on labelled examples, and their scores.
type Evaluation = score.Evaluation

// ErrTrainingData is Evaluate's error for examples that the model was all trained on.
var ErrTrainingData = score.ErrTrainingData

// TrainedOn reports whether a text was among the training examples. About one other text in 4,096 passes too.
// A model of format 1 does not know, and says no.
func (m *Model) TrainedOn(text string) bool { return m.fingerprints.Has(text) }

// Evaluate parses the examples' texts and scores the answers against their labels. If over a tenth of
// them are the model's own training texts, those are left out of the scores.
func (m *Model) Evaluate(ctx context.Context, examples []nlu.Example) (*Evaluation, error) {
	frames, err := m.Predict(ctx, examples)
	if err != nil {
		return nil, err
	}
	evaluation, limits := score.Evaluate(examples, frames), m.Fallback()
	evaluation.Threshold, evaluation.OwnThresholds = limits.Threshold, len(limits.Intents)
	if err := evaluation.HoldOut(m.TrainedOn); err != nil {
		return nil, err
	}
	return evaluation, nil
}

// Predict returns the frame of each example's text. Its error names the example that could not be parsed.
func (m *Model) Predict(ctx context.Context, examples []nlu.Example) ([]nlu.Frame, error) {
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
	return frames, err
}

// Predict runs a trained model for as long as it takes to parse the examples.
func (h *Host) Predict(ctx context.Context, t *Trained, examples []nlu.Example) ([]nlu.Frame, error) {
	model, err := h.Start(ctx, t)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	return model.Predict(ctx, examples)
}

// CrossValidate divides the examples into folds, as the config's seed decides, and parses each fold
// with a model trained on the others. The frames are in the order of the examples.
func (h *Host) CrossValidate(ctx context.Context, c *Config, data *nlu.Dataset, folds int) (*Evaluation, error) {
	if err := c.checkFallback(data); err != nil {
		return nil, err
	}
	parts, err := split.Folds(data.Examples, folds, c.Seed)
	if err != nil {
		return nil, err
	}
	h.warn(audit.Check(data, c.Tokenizer))
	var done atomic.Int64
	report, task := h.Report.Progress, fmt.Sprintf("training %d folds", folds)
	report(task, 0, folds)
	h = h.With(c)
	h.Report = progress.WarningsOnce(h.Report)
	results := make([][]nlu.Frame, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, fold := range parts {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			trained, err := h.train(ctx, c, split.Only(data, fold.Train))
			if err == nil {
				results[i], err = h.Predict(ctx, trained, fold.Test)
			}
			if err != nil {
				return fmt.Errorf("fold %d: %w", i+1, err)
			}
			report(task, int(done.Add(1)), folds)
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
			byText[example.Text] = &results[i][j]
		}
	}
	frames := make([]nlu.Frame, len(data.Examples))
	for i, example := range data.Examples {
		frames[i] = *byText[example.Text]
		frames[i].Slots = slices.Clone(frames[i].Slots)
	}
	evaluation := score.Evaluate(data.Examples, frames)
	evaluation.Threshold, evaluation.OwnThresholds = c.Fallback.Threshold, len(c.Fallback.Intents)
	return evaluation, nil
}
