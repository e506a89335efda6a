package framestagger

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
	"gonum.org/v1/gonum/floats"
)

// intents ranks the intents of utterances.
type intents struct {
	model      *mixture.Model
	vocabulary mixture.Vocabulary
	examples   map[string]int
	rare       int
	seen       []groupEvidence
	typical    groupEvidence
	written    map[int][]int32
	background bool
	drafted    map[string]bool
	mean       []float32
	// names are distinct, and of gives the index of each group's name, or -1.
	names []string
	of    []int
}

func newIntents(s *stored) *intents {
	in := &intents{vocabulary: make(mixture.Vocabulary, len(s.Terms)), examples: s.Examples, rare: s.Rare}
	in.seen, in.written, in.background, in.mean = s.Seen, s.Written, s.Background, s.Mean
	in.drafted, in.typical = s.Drafted, typicalOf(s.Seen)
	for term, text := range s.Terms {
		in.vocabulary[text] = int32(term)
	}
	counts := make([][]mixture.Count, len(s.Terms))
	for _, c := range s.counts {
		counts[c.Term] = append(counts[c.Term], mixture.Count{Group: int(c.Group), Times: float64(c.Times)})
	}
	in.model = mixture.New(counts, s.Weights, make([]float64, len(s.Groups)))
	in.model.Centres = kernel.View(s.Centres, len(s.Groups), len(s.Mean))
	for _, name := range s.Groups {
		if name != "" && !slices.Contains(in.names, name) {
			in.names = append(in.names, name)
		}
		in.of = append(in.of, slices.Index(in.names, name))
	}
	return in
}

// isRare reports whether a word was seen once at most, and is named by no intent.
func (in *intents) isRare(word string) bool {
	_, known := in.term(mixture.Stem(word))
	return !known
}

// rank returns the allowed intents, best first, and the probability that none is right. The vector may be nil.
func (in *intents) rank(u *sdk.Utterance, vector []float32) (ranking []nlu.Intent, none float64) {
	if len(in.names) == 0 || len(u.Tokens) == 0 {
		return nil, 0
	}
	bag, unknown := mixture.AppendBag(nil, u.Tokens, in.term)
	if len(bag) == 0 && (vector == nil || unknown == 0) {
		return nil, 1
	}
	scores := make([]float64, len(in.of))
	in.model.Score(scores, bag, vector)
	scores, fit, chance := in.judge(scores, u.Tokens, bag, unknown, vector)
	best := floats.MaxIdx(scores)
	shares, all, allowed := make([]float64, len(in.names)), 0.0, 0.0
	for g, score := range scores {
		share := math.Exp(score - scores[best])
		all += share
		if in.of[g] >= 0 {
			shares[in.of[g]] += share
		}
	}
	for i, name := range in.names {
		if shares[i] > 0 && (len(u.Context.Intents) == 0 || slices.Contains(u.Context.Intents, name)) {
			ranking, allowed = append(ranking, nlu.Intent{Name: name, Confidence: shares[i]}), allowed+shares[i]
		}
	}
	slices.SortFunc(ranking, func(a, b nlu.Intent) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), strings.Compare(a.Name, b.Name))
	})
	ranking = ranking[:min(len(ranking), nlu.MaxRanking)]
	for i := range ranking {
		ranking[i].Confidence /= allowed
	}
	inScope := fit * allowed / all
	if len(ranking) > 0 {
		inScope = min(inScope, chance/ranking[0].Confidence)
	}
	return ranking, max(0, 1-inScope)
}

// judge amends an utterance's scores by what the file says outright. It returns the probability that the best
// group fits it at all, and the chance that it then has that group's intent.
func (in *intents) judge(
	scores []float64, tokens []nlu.Token, bag mixture.Bag, unknown int, vector []float32,
) (_ []float64, fit, chance float64) {
	const exampleLogOdds = 20 // as good as certain
	best, fit, chance := floats.MaxIdx(scores), 1.0, 1.0
	if g, ok := in.example(tokens); ok {
		if len(in.seen) > 0 && in.drafted[exampleDigest(tokens)] {
			chance = in.chance(g, scores, bag, unknown, vector)
		}
		scores[g] = scores[best] + exampleLogOdds
		return scores, fit, chance
	}
	// In a small log, the background group has a person's word as often as its intent does.
	if named := scores[:len(scores)-1]; in.background && len(named) > 0 && in.isWritten(floats.MaxIdx(named), bag) {
		return named, fit, chance
	}
	if g := in.onlyWritten(bag); g >= 0 && in.of[best] < 0 {
		// A person's word says one thing and the rest of the utterance another: it is worth a guess, and no more.
		const evenChance = 0.5
		scores[g] = scores[best] + exampleLogOdds
		return scores, fit, evenChance
	}
	if vector == nil {
		fit = in.fit(best, bag, unknown)
	}
	if len(in.seen) > 0 && !in.isWritten(best, bag) {
		chance = in.chance(best, scores, bag, unknown, vector)
	}
	return scores, fit, chance
}

// isWritten reports whether a bag has a word that a person gave a group.
func (in *intents) isWritten(group int, bag mixture.Bag) bool {
	return slices.ContainsFunc(bag, func(term int32) bool { return slices.Contains(in.written[group], term) })
}

// onlyWritten returns the one group that a person gave a word of the bag, or -1 if there are none or several.
func (in *intents) onlyWritten(bag mixture.Bag) int {
	only := -1
	for g := range in.of {
		switch {
		case !in.isWritten(g, bag):
		case only >= 0:
			return -1
		default:
			only = g
		}
	}
	return only
}

// fit is low if a group has only the function words and names of an utterance that has other words.
func (in *intents) fit(group int, bag mixture.Bag, unknown int) float64 {
	const poorFit, minCount = 0.25, 0.5
	inGroup := func(c mixture.Count) bool { return c.Group == group && c.Times > minCount }
	missed := unknown > 0
	for _, term := range bag {
		if in.model.Weights[term] < 1 {
			continue
		}
		if slices.ContainsFunc(in.model.Counts[term], inGroup) {
			return 1
		}
		missed = true
	}
	if missed {
		return poorFit
	}
	return 1
}
