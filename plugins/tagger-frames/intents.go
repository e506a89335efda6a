package framestagger

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// intents ranks the intents of utterances.
type intents struct {
	model      *mixture.Model
	vocabulary mixture.Vocabulary
	examples   map[string]int
	rare       int
	// names are distinct, and of gives the index of each group's name, or -1.
	names []string
	of    []int
}

func newIntents(s *stored) *intents {
	in := &intents{vocabulary: make(mixture.Vocabulary, len(s.Terms)), examples: s.Examples, rare: s.Rare}
	for term, text := range s.Terms {
		in.vocabulary[text] = int32(term)
	}
	counts := make([][]mixture.Count, len(s.Terms))
	for _, c := range s.counts {
		counts[c.Term] = append(counts[c.Term], mixture.Count{Group: int(c.Group), Times: float64(c.Times)})
	}
	in.model = mixture.New(counts, s.Weights, make([]float64, len(s.Groups)))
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

// rank returns the allowed intents, best first, and the probability that none fits.
func (in *intents) rank(u *sdk.Utterance) (ranking []nlu.Intent, none float64) {
	if len(in.names) == 0 || len(u.Tokens) == 0 {
		return nil, 0
	}
	bag, unknown := mixture.AppendBag(nil, u.Tokens, in.term)
	if len(bag) == 0 {
		return nil, 1
	}
	scores := make([]float64, len(in.of))
	in.model.Score(scores, bag, nil)
	best := slices.Index(scores, slices.Max(scores))
	fit := in.fit(best, bag, unknown)
	if g, ok := in.example(u.Tokens); ok {
		const exampleLogOdds = 20 // as good as certain
		scores[g], best, fit = scores[best]+exampleLogOdds, g, 1
	}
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
	return ranking, max(0, 1-fit*allowed/all)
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
