package labelling

import (
	"context"
	"errors"
	"slices"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
)

// DefaultMissingThreshold is the confidence below which a model's answer counts as unsure, unless the user
// says otherwise. It is high, as a model is often fairly sure of an intent that is only like the right one.
const DefaultMissingThreshold = 0.98

// Missing is what discovery finds in the utterances that a model misses. The others are in no group.
type Missing struct {
	*nlu.Discovery
	// Examples are those that were missed.
	Examples []nlu.Example
}

// DiscoverMissing runs discovery on the utterances that a model falls back on, or answers with a
// confidence below threshold.
func (l Logs) DiscoverMissing(
	ctx context.Context, model *host.Model, threshold float64, options host.DiscoverOptions,
) (Missing, error) {
	texts, of := distinctTexts(l.Data.Examples)
	missed, answered := make([]bool, len(texts)), false
	err := l.parseEach(ctx, model, "parsing", texts, func(i int, frame *nlu.Frame) {
		missed[i] = len(frame.Tokens) > 0 && (frame.Intent.Name == nlu.Fallback || frame.Intent.Confidence < threshold)
		answered = answered || frame.Intent.Name != ""
	})
	if err != nil {
		return Missing{}, err
	}
	if !answered {
		return Missing{}, errors.New("the model gives no utterance an intent, so it is never unsure of one; " +
			"run discover without it")
	}
	rest := &nlu.Dataset{Language: l.Data.Language}
	var places []int
	for i, example := range l.Data.Examples {
		if missed[of[i]] {
			rest.Examples, places = append(rest.Examples, example), append(places, i)
		}
	}
	found := &nlu.Discovery{Polytopes: []polytope.Polytope{}, Groups: []nlu.Group{}}
	if len(places) > 0 {
		found, err = l.Host.Discover(ctx, l.Config, rest, options)
		if err != nil {
			return Missing{}, err
		}
	}
	found.Assignments = spread(found.Assignments, places, len(of), nlu.NoGroup)
	for i := range found.Polytopes {
		if p := &found.Polytopes[i]; len(p.Mixes) > 0 {
			p.Mixes = spread(p.Mixes, places, len(of), nil)
		}
	}
	return Missing{found, rest.Examples}, nil
}

// spread returns n values: the given ones at their places, and none elsewhere.
func spread[T any](values []T, places []int, n int, none T) []T {
	all := slices.Repeat([]T{none}, n)
	for i, value := range values {
		all[places[i]] = value
	}
	return all
}
