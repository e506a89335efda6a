package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Scores sums up a model's answers on labelled examples. Every share runs from 0 to 1.
type Scores = score.Scores

// Evaluation is a model's answers on labelled examples, and their scores.
type Evaluation struct {
	Scores
	// Frames has the frame of each example: exactly what Parse answers for its text.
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
	return &Evaluation{score.Of(examples, frames), frames}, nil
}
