package framestagger

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

const (
	// seedBoost multiplies an intent's cosine beside a found group's: a few seed words are never as
	// like an utterance as the keys of a group that it helped to make.
	seedBoost = 1.6
	// The intents claim a group if they are nearer to this part of its utterances,
	minNearer = 0.35
	// or if its utterances have this part of one intent, as they may of a word or two that a person wrote.
	minCoverage = 0.45
	// minPurity is the part of a claimed group's votes that one intent needs to take it whole.
	minPurity = 0.75
)

// claim starts EM: it moves items from the groups that were found to those of the model. An intent takes the
// first whole group as its own, and further ones as more groups with its name: were they one, a
// rare intent would grow to take half of a common one. An unclaimed group gets no name.
func (s *stored) claim(items []mixture.Item, found *mixture.Model, x *index) {
	type choice struct {
		intent          int
		related, nearer bool
	}
	keys, choices := found.Keys(mixture.KeysPerGroup), make([]choice, len(items))
	votes, nearer := make([][]float64, len(found.Sizes)), make([]float64, len(found.Sizes))
	for g := range votes {
		votes[g] = make([]float64, x.intents)
	}
	var vector profile
	for i, it := range items {
		vector = vector[:0]
		for _, term := range it.Bag {
			vector = append(vector, mixture.Key{Term: term, Score: x.scales[term]})
		}
		g := it.Group()
		intent, cosine := x.nearest(vector)
		votes[g][intent] += it.Weight * cosine
		choices[i] = choice{intent, cosine > 0, seedBoost*cosine > vector.cosine(keys[g])}
		if choices[i].nearer {
			nearer[g] += it.Weight
		}
	}
	own, owners := slices.Repeat([]int{-1}, len(votes)), slices.Repeat([]int{-1}, len(votes))
	for g, coverage := range x.coverage(found) {
		best := floats.MaxIdx(votes[g])
		switch {
		case nearer[g] < minNearer*found.Sizes[g] && slices.Max(coverage) < minCoverage:
			own[g], s.Groups = len(s.Groups), append(s.Groups, "")
		case votes[g][best] < minPurity*floats.Sum(votes[g]): // its utterances go their own ways
		case slices.Contains(owners, best):
			own[g], owners[g], s.Groups = len(s.Groups), best, append(s.Groups, s.Groups[best])
		default:
			own[g], owners[g] = best, best
		}
	}
	for i, choice := range choices {
		it := &items[i]
		g := it.Group()
		it.Responsibilities, it.Fixed = nil, false
		switch {
		case own[g] >= 0 && (!choice.nearer || choice.intent == owners[g]):
			it.Responsibilities = mixture.WhollyIn(own[g])
		case choice.related:
			it.Responsibilities = mixture.WhollyIn(choice.intent)
		}
	}
}
