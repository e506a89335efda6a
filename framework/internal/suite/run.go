package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Options is what a command line adds to a suite.
type Options struct {
	// Model, if set, is tested in place of the one that the suite loads or trains.
	Model string
	// UpdateBaseline makes the model's answers the baseline, in place of holding it to the old one.
	UpdateBaseline bool
}

// Run loads or trains the model and makes every check. A check that fails is in the Result; the
// error is for a suite that cannot be run.
func (s *Suite) Run(ctx context.Context, h *host.Host, options Options) (*Result, error) {
	began := time.Now()
	old, err := s.openBaseline(options.UpdateBaseline)
	if err != nil {
		return nil, err
	}
	model, test, err := s.prepare(ctx, h, cmp.Or(options.Model, s.model))
	if err != nil {
		return nil, err
	}
	defer model.Close()
	a := answers{utterances: s.utterances, test: test}
	a.pinned, err = s.parseUtterances(ctx, model)
	if err != nil {
		return nil, err
	}
	if len(test) > 0 {
		if err := s.evaluate(ctx, h, model, &a); err != nil {
			return nil, err
		}
	}
	result, err := s.judge(a, old, !options.UpdateBaseline)
	if err != nil {
		return nil, err
	}
	if options.UpdateBaseline {
		result.Outputs = append(result.Outputs, files.Output{Path: s.baseline.file, Fill: a.baseline().write, Update: true})
		result.Wrote = s.baseline.file
	}
	result.Model, result.Seconds = model.ID(), time.Since(began).Seconds()
	return result, nil
}

// evaluate adds the answers on the test data. A baseline compares answers, which training texts cannot
// flatter, so only floors and ceilings need texts that the model has not seen.
func (s *Suite) evaluate(ctx context.Context, h *host.Host, model *host.Model, a *answers) error {
	frames, err := model.Predict(ctx, a.test)
	if err != nil {
		return err
	}
	evaluation := score.Evaluate(a.test, frames)
	err = evaluation.HoldOut(model.TrainedOn)
	if bounds := slices.Concat(s.floors, s.ceilings); err != nil && len(bounds) > 0 {
		return fmt.Errorf("%s: %w; `nluhost data split` makes test data", bounds[0].at, err)
	}
	if evaluation.LeftOut > 0 {
		h.Report.Warn(score.LeftOutNote(evaluation.LeftOut, len(a.test)))
	}
	a.frames, a.scores, a.trainedOnAll = frames, &evaluation.Scores, err != nil
	return nil
}

// openBaseline returns nil where there is no baseline to compare with. Even an update fails on a
// file that cannot be read, which may be something else that the user would not want overwritten.
func (s *Suite) openBaseline(update bool) (baseline, error) {
	switch {
	case s.baseline == nil && update:
		return nil, fmt.Errorf("%s has no baseline to update; add `baseline: baseline.json`", s.path)
	case s.baseline == nil:
		return nil, nil
	}
	old, err := readBaseline(s.baseline.file)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && !update:
		return nil, fmt.Errorf("%s: there is no baseline at %s yet; run once with --update-baseline, and commit the file",
			s.baseline.at, s.baseline.file)
	case err != nil && !missing:
		return nil, err
	case update:
		return old, files.Check(files.Output{Path: s.baseline.file, Update: true})
	}
	return old, nil
}

// prepare starts the model. It reads the test data first, so that a wrong path costs no training.
func (s *Suite) prepare(
	ctx context.Context, h *host.Host, path string,
) (model *host.Model, test []nlu.Example, err error) {
	c, err := s.readConfig(ctx, h, path == "")
	if err != nil {
		return nil, nil, err
	}
	h = h.With(c)
	trainPaths, testPaths := s.train, s.test
	if len(trainPaths) == 0 {
		// A config's test data goes with its own training data only.
		trainPaths = c.Data.Train
		if len(testPaths) == 0 {
			testPaths = c.Data.Test
		}
	}
	if len(testPaths) > 0 {
		data, err := h.TestData(ctx, testPaths...)
		if err != nil {
			return nil, nil, err
		}
		test = data.Examples
	} else if at, needed := s.needsTestData(); needed {
		return nil, nil, fmt.Errorf("%s: scores need test data; add `data: {test: PATH}`", at)
	}
	if path != "" {
		model, err = h.Load(ctx, path)
		return model, test, err
	}
	if len(trainPaths) == 0 && s.config == "" {
		return nil, nil, fmt.Errorf("%s names no model to test; add model or data.train, or pass -m", s.path)
	}
	data := &nlu.Dataset{}
	if len(trainPaths) > 0 {
		data, err = h.TrainingData(ctx, trainPaths...)
		if err != nil {
			return nil, nil, err
		}
	}
	trained, err := h.Train(ctx, c, data)
	if err != nil {
		return nil, nil, err
	}
	model, err = h.Start(ctx, trained)
	return model, test, err
}

// readConfig starts no stage for a model that is trained already, which needs only the plugins section.
func (s *Suite) readConfig(ctx context.Context, h *host.Host, training bool) (*host.Config, error) {
	if training {
		return h.LoadConfig(ctx, s.config)
	}
	return host.ReadConfig(s.config)
}

// needsTestData returns the place of the first bound on a score.
func (s *Suite) needsTestData() (nlu.Source, bool) {
	lists := [][]limit{s.floors, s.ceilings}
	if s.baseline != nil {
		lists = append(lists, s.baseline.drops)
	}
	for _, limits := range lists {
		if len(limits) > 0 {
			return limits[0].at, true
		}
	}
	return nlu.Source{}, false
}

func (s *Suite) parseUtterances(ctx context.Context, model *host.Model) ([]nlu.Frame, error) {
	if err := model.Check(host.Request{Context: s.context}); err != nil {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	requests := make([]host.Request, len(s.utterances))
	for i, u := range s.utterances {
		requests[i] = host.Request{Text: u.text, Context: s.context, Segments: u.segments != nil}
		requests[i].ExpectedSlot, requests[i].ExpectedIntents = u.expectedSlot, u.expectedIntents
	}
	frames, err := model.ParseBatch(ctx, requests)
	if failures, ok := errors.AsType[host.Failures](err); ok {
		err = fmt.Errorf("%s: %w", s.utterances[failures[0].Index].at, failures[0].Err)
	}
	return frames, err
}
