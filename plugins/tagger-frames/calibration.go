package framestagger

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// evidence is what tells whether an utterance really has the intent of its likeliest group. The mixture's own
// posterior does not: it is near 1 for nearly all, though groups are often mixed.
type evidence [evidenceCount]float64

const (
	bias = iota
	// ownMargin is how far the group leads those of other intents, and groupMargin the mean of that over its members.
	ownMargin
	groupMargin
	// ownWords is how many of the group's members have a term of the utterance, on average over its terms, and
	// ownCosine is the cosine with its centre. groupWords and groupCosine are the means over its members.
	ownWords
	groupWords
	ownCosine
	groupCosine
	// typicalSize is the logarithm of the size of the median utterance's group, and oversize that of how many
	// times larger this one is. A large group among small ones is often several intents.
	typicalSize
	oversize
	evidenceCount
)

// The weights come from logistic regression, on whether a label was right when each drafted group was named for
// its commonest intent. The data was HWU64's training split, parts of it from 300 lines up, and at a third of the
// weight SNIPS's. `go run ./e2e/bench groups` shows how they hold on CLINC150.
var (
	byWords = evidence{
		bias: -7.65, ownMargin: 0.88, groupMargin: 0.87, ownWords: 4.61, groupWords: -2.52,
		typicalSize: 0.86, oversize: -0.74,
	}
	byVectors = evidence{
		bias: -6.92, ownMargin: 0.73, groupMargin: 1.3, ownWords: 1.77, groupWords: 0.47, ownCosine: 1.96,
		groupCosine: -1.19, typicalSize: 0.31, oversize: -1.12,
	}
)

// doubters are added to the typical group's utterances as if they had another intent: small groups often join
// intents that have too few utterances to stand apart, and nothing in them shows that.
const doubters = 8

// A group that is one wording with its values changed is sure even in a small log. Where ownWords and groupWords
// are both above formulaic, the share of right labels in that data was about formulaicLead above the lower.
const formulaic, formulaicLead, mostChance = 0.55, 0.22, 0.99

// groupEvidence is what the data showed of a group.
type groupEvidence struct {
	// Size is the weight of its distinct utterances, and Lines counts their repeats too.
	Size   float64 `json:"size"`
	Lines  float64 `json:"lines"`
	Margin float64 `json:"margin"`
	Words  float64 `json:"words"`
	Cosine float64 `json:"cosine"`
}

// typicalOf returns the group of the median utterance, by size.
func typicalOf(groups []groupEvidence) (typical groupEvidence) {
	left := 0.0
	for _, g := range groups {
		left += g.Size / 2
	}
	bySize := func(a, b groupEvidence) int { return cmp.Compare(a.Size, b.Size) }
	for _, typical = range slices.SortedStableFunc(slices.Values(groups), bySize) {
		left -= typical.Size
		if left <= 0 {
			break
		}
	}
	return typical
}

// evidenceOf weighs an utterance as a member of a group. It has unknown terms beside its bag.
func (in *intents) evidenceOf(group int, scores []float64, bag mixture.Bag, unknown int, vector []float32) evidence {
	const mostMargin = 30
	rival, seen := scores[group]-mostMargin, in.seen[group]
	for g, score := range scores {
		if g != group && (in.of[g] != in.of[group] || in.of[g] < 0) {
			rival = max(rival, score)
		}
	}
	e := evidence{
		bias: 1, ownMargin: math.Log1p(max(0, scores[group]-rival)),
		typicalSize: math.Log1p(in.typical.Size), oversize: max(0, math.Log1p(seen.Size)-math.Log1p(in.typical.Size)),
		groupMargin: seen.Margin, groupWords: seen.Words, groupCosine: seen.Cosine,
	}
	length := float64(unknown)
	for _, term := range bag {
		counts := in.model.Counts[term]
		length += in.model.Weights[term]
		if i := slices.IndexFunc(counts, func(c mixture.Count) bool { return c.Group == group }); i >= 0 {
			// One count may be the utterance's own.
			e[ownWords] += in.model.Weights[term] * math.Sqrt(min(1, max(0, counts[i].Times-1)/(seen.Size+1)))
		}
	}
	e[ownWords] /= max(length, 1)
	if vector != nil {
		e[ownCosine] = float64(kernel.Dot(vector, in.model.Centres.Row(group)))
	}
	return e
}

// chance is the probability that an utterance has the intent of a group.
func (in *intents) chance(group int, scores []float64, bag mixture.Bag, unknown int, vector []float32) float64 {
	e, weights, lines := in.evidenceOf(group, scores, bag, unknown, vector), byWords, in.typical.Lines
	if vector != nil {
		weights = byVectors
	}
	chance := min(1/(1+math.Exp(-floats.Dot(e[:], weights[:]))), lines/(lines+doubters))
	if shared := min(e[ownWords], e[groupWords]); shared > formulaic {
		chance = max(chance, min(shared+formulaicLead, mostChance))
	}
	return chance
}

// weighGroups records what the utterances of a sample show of each group.
func (s *stored) weighGroups(items []mixture.Item, utterances []sdk.Utterance) {
	s.Seen = make([]groupEvidence, len(s.Groups))
	in, scores := newIntents(s), make([]float64, len(s.Groups))
	each := func(use func(group int, it *mixture.Item, bag mixture.Bag, unknown int)) {
		for i := range items {
			bag, unknown := mixture.AppendBag(nil, utterances[items[i].Utterance].Tokens, in.term)
			in.model.Score(scores, bag, items[i].Vector)
			use(floats.MaxIdx(scores), &items[i], bag, unknown)
		}
	}
	each(func(g int, it *mixture.Item, _ mixture.Bag, _ int) {
		s.Seen[g].Size += it.Weight
		s.Seen[g].Lines += it.Weight * it.Weight
	})
	each(func(g int, it *mixture.Item, bag mixture.Bag, unknown int) {
		e, seen := in.evidenceOf(g, scores, bag, unknown, it.Vector), &s.Seen[g]
		share := it.Weight / seen.Size
		seen.Margin += share * e[ownMargin]
		seen.Words += share * e[ownWords]
		seen.Cosine += share * e[ownCosine]
	})
}
