package labelling

import (
	"context"
	"errors"
	"slices"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
)

// DefaultMissed is the confidence below which a model's answer counts as unsure, unless the user says
// otherwise. It is high, as a model is often fairly sure of an intent that is only like the right one.
const DefaultMissed = 0.98

// DiscoverMissing is Discover for the utterances that a model falls back on or answers with a
// confidence below threshold, and it returns their number too. The others are in no group.
func DiscoverMissing(
	ctx context.Context, h *host.Host, c *host.Config, data *nlu.Dataset, options host.DiscoverOptions, model *host.Model, threshold float64,
) (*nlu.Discovery, int, error) {
	texts, of := distinctTexts(data.Examples)
	missed, answered := make([]bool, len(texts)), false
	err := parseEach(ctx, h, model, "parsing", texts, func(i int, frame *nlu.Frame) {
		missed[i] = len(frame.Tokens) > 0 && (frame.Intent.Name == nlu.Fallback || frame.Intent.Confidence < threshold)
		answered = answered || frame.Intent.Name != ""
	})
	if err != nil {
		return nil, 0, err
	}
	if !answered {
		return nil, 0, errors.New("the model gives no utterance an intent, so it is never unsure of one; run discover without it")
	}
	rest := &nlu.Dataset{Language: data.Language}
	var places []int
	for i, example := range data.Examples {
		if missed[of[i]] {
			rest.Examples, places = append(rest.Examples, example), append(places, i)
		}
	}
	found := &nlu.Discovery{Polytopes: []polytope.Polytope{}, Groups: []nlu.Group{}}
	if len(places) > 0 {
		if found, err = h.Discover(ctx, c, rest, options); err != nil {
			return nil, 0, err
		}
	}
	found.Assignments = spread(found.Assignments, places, len(of), nlu.NoGroup)
	for i := range found.Polytopes {
		if p := &found.Polytopes[i]; len(p.Mixes) > 0 {
			p.Mixes = spread(p.Mixes, places, len(of), nil)
		}
	}
	return found, len(places), nil
}

// spread returns n values: the given ones at their places, and none elsewhere.
func spread[T any](values []T, places []int, n int, none T) []T {
	all := slices.Repeat([]T{none}, n)
	for i, value := range values {
		all[places[i]] = value
	}
	return all
}
