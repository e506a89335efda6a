// Package groups parts a corpus into groups of utterances that seem to share an intent, and
// describes each well enough for a person to name it and for tagger-frames to find it again.
package groups

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/classes"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
	"gonum.org/v1/gonum/floats"
)

// Find returns the groups, largest first, and the group of each utterance. One without words is in
// none. It goes by vectors too, unless their width is 0. The groups are fitted to a sample, so only
// the last step grows with the corpus.
func Find(
	ctx context.Context, corpus *sdk.Corpus, vectors mixture.Vectors, set *classes.Set, slots []nlu.WordClass,
) ([]nlu.Group, []int, error) {
	const task = "finding groups"
	corpus.Progress(task, 0, 2)
	sample := mixture.Draw(corpus.Utterances, slots, corpus.Tokenizer)
	if len(sample.Items) == 0 {
		return nil, nil, errors.New("no utterance has a word in it")
	}
	sample.Embed(vectors)
	model, err := sample.Cluster(ctx, corpus.Groups, corpus.Seed)
	if err != nil {
		return nil, nil, err
	}
	if len(model.Sizes) < corpus.Groups {
		corpus.Warn(fmt.Sprintf("%d groups were asked for, but there are only %d distinct utterances",
			corpus.Groups, len(model.Sizes)))
	}
	corpus.Progress(task, 1, 2)
	strays := findStrays(corpus.Utterances, sample, len(model.Sizes), corpus.Groups == 0)
	assignments := assign(ctx, corpus.Utterances, vectors, sample, model, strays)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	groups := strays.mark(describe(corpus.Utterances, assignments, sample, model, set), corpus.Utterances, assignments)
	for _, g := range assignments {
		if g != nlu.NoGroup {
			groups[g].Size++
		}
	}
	for i := range sample.Items {
		sample.Items[i].Responsibilities = mixture.WhollyIn(assignments[sample.Items[i].Utterance])
	}
	for g, tightness := range sample.Cohesions(len(groups))[0].Tightness {
		groups[g].Tightness = math.Round(1000*min(1, max(0, tightness))) / 1000
	}
	corpus.Progress(task, 2, 2)
	return bySize(groups, assignments), assignments, nil
}

// assign gives every utterance its group. It ends early with the context.
func assign(
	ctx context.Context, utterances []sdk.Utterance, vectors mixture.Vectors,
	sample *mixture.Sample, model *mixture.Model, strays *strays,
) []int {
	const grain = 1024
	fitted := make(map[string]int, len(sample.Items))
	for i := range sample.Items {
		it, u := &sample.Items[i], &utterances[sample.Items[i].Utterance]
		fitted[u.Text] = strays.place(u.Tokens, it.Group(), func(c *mixture.Cohesion) float64 { return c.OfMember(it) })
	}
	assignments := make([]int, len(utterances))
	parallel.Ranges(len(utterances), grain, func(from, to int) {
		scores := make([]float64, len(model.Sizes))
		var bag mixture.Bag
		var vector []float32
		for i := from; i < to && (i%grain != 0 || ctx.Err() == nil); i++ {
			u := &utterances[i]
			if g, ok := fitted[u.Text]; ok {
				assignments[i] = g
				continue
			}
			var unknown int
			bag, unknown = sample.Vocabulary.Bag(bag, u.Tokens)
			vector = vectors.Centred(vector, i, sample.Mean)
			if len(bag) == 0 && (unknown == 0 || vector == nil && !strays.gather) {
				assignments[i] = nlu.NoGroup
				continue
			}
			model.Score(scores, bag, vector)
			g := floats.MaxIdx(scores)
			assignments[i] = strays.place(u.Tokens, g, func(c *mixture.Cohesion) float64 { return c.Of(g, bag, vector) })
		}
	})
	return assignments
}

// bySize returns the groups that are not empty, largest first, and renumbers the assignments.
func bySize(groups []nlu.Group, assignments []int) []nlu.Group {
	var order []int
	for g := range groups {
		if groups[g].Size > 0 {
			order = append(order, g)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return groups[b].Size - groups[a].Size })
	sorted, numbers := make([]nlu.Group, len(order)), make([]int, len(groups))
	for rank, g := range order {
		sorted[rank], numbers[g] = groups[g], rank
	}
	for i, g := range assignments {
		if g != nlu.NoGroup {
			assignments[i] = numbers[g]
		}
	}
	return sorted
}
