package host

import (
	"context"
	"fmt"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

// mostWarnings keeps the warnings about one dataset to a screenful.
const mostWarnings = 8

// TrainingData reads files, folders and corpus: names in any format. Where they mark splits, it
// takes the training split.
func (h *Host) TrainingData(ctx context.Context, paths ...string) (*nlu.Dataset, error) {
	return h.read(ctx, paths, dataset.Options{Split: split.Train})
}

// TestData is TrainingData for the test split.
func (h *Host) TestData(ctx context.Context, paths ...string) (*nlu.Dataset, error) {
	return h.read(ctx, paths, dataset.Options{Split: split.Test})
}

// RawData reads utterances that need no labels: plain lines, or any labelled format.
func (h *Host) RawData(ctx context.Context, paths ...string) (*nlu.Dataset, error) {
	return h.read(ctx, paths, dataset.Options{Split: split.Train, Raw: true})
}

// LogOptions says how to read logs. TextColumn names the column or JSON key that has the text, and Speaker is
// what the speaker column calls the user; both may be empty if those are usual words. Row, if set, is told the
// other columns of each row that is taken.
type LogOptions = formats.LogOptions

// Cell is a row's Value in one Column.
type Cell = formats.Cell

// LogData is RawData for real traffic. It skips and counts bad rows, and where rows say who speaks it takes only
// the user's turns.
func (h *Host) LogData(ctx context.Context, options LogOptions, paths ...string) (*nlu.Dataset, error) {
	return h.read(ctx, paths, dataset.Options{Split: split.Train, Raw: true, Log: &options})
}

func (h *Host) read(ctx context.Context, paths []string, options dataset.Options) (*nlu.Dataset, error) {
	options.Note, options.Progress = h.Note, h.Report.Progress
	data, problems, err := dataset.Load(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	h.warn(problems)
	return data, nil
}

func (h *Host) warn(problems []diag.Problem) {
	for _, problem := range problems[:min(len(problems), mostWarnings)] {
		h.Report.Warn(problem.String())
	}
	if more := len(problems) - mostWarnings; more > 0 {
		h.Report.Warn(fmt.Sprintf("and %d more like these; `nluhost data check` lists them all", more))
	}
}
