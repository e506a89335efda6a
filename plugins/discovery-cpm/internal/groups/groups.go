// Package groups parts a corpus into groups of utterances that seem to share an intent, and
// describes each well enough for a person to name it and for tagger-frames to find it again.
package groups

import (
	"context"
	"fmt"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/classes"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// Max is the most groups that can be asked for.
const Max = mixture.MaxGroups

// Find returns the groups, largest first, and the group of each utterance. One without words is in
// none. The groups are fitted to a sample, so only the last step grows with the corpus.
func Find(
	ctx context.Context, corpus *sdk.Corpus, set *classes.Set, slots []nlu.WordClass,
) ([]nlu.Group, []int, error) {
	const task = "finding groups"
	corpus.Progress(task, 0, 2)
	sample := mixture.Draw(corpus.Utterances, slots, corpus.Tokenizer)
	model, err := sample.Cluster(ctx, corpus.Groups, corpus.Seed)
	if err != nil {
		return nil, nil, err
	}
	if len(model.Sizes) < corpus.Groups {
		corpus.Warn(fmt.Sprintf("%d groups were asked for, but there are only %d distinct utterances",
			corpus.Groups, len(model.Sizes)))
	}
	corpus.Progress(task, 1, 2)
	assignments, err := assign(ctx, corpus.Utterances, sample, model)
	if err != nil {
		return nil, nil, err
	}
	groups := describe(corpus.Utterances, sample, model, set)
	for _, g := range assignments {
		if g != nlu.NoGroup {
			groups[g].Size++
		}
	}
	corpus.Progress(task, 2, 2)
	return bySize(groups, assignments), assignments, ctx.Err()
}

func assign(
	ctx context.Context, utterances []sdk.Utterance, sample *mixture.Sample, model *mixture.Model,
) ([]int, error) {
	const cancelCheckUtterances = 1024
	fitted := make(map[string]int, len(sample.Items))
	for _, it := range sample.Items {
		fitted[utterances[it.Utterance].Text] = it.Group()
	}
	assignments, scores := make([]int, len(utterances)), make([]float64, len(model.Sizes))
	var bag mixture.Bag
	for i := range utterances {
		if i%cancelCheckUtterances == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		g, ok := fitted[utterances[i].Text]
		if !ok {
			bag, _ = sample.Vocabulary.Bag(bag, utterances[i].Tokens)
			if len(bag) == 0 {
				g = nlu.NoGroup
			} else {
				model.Score(scores, bag)
				g = slices.Index(scores, slices.Max(scores))
			}
		}
		assignments[i] = g
	}
	return assignments, nil
}

// bySize returns the groups largest first, and renumbers the assignments.
func bySize(groups []nlu.Group, assignments []int) []nlu.Group {
	order := make([]int, len(groups))
	for g := range order {
		order[g] = g
	}
	slices.SortStableFunc(order, func(a, b int) int { return groups[b].Size - groups[a].Size })
	sorted, numbers := make([]nlu.Group, len(groups)), make([]int, len(groups))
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
