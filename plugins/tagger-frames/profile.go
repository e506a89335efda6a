package framestagger

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// profile is a sparse vector of terms: how much an intent, a group or an utterance makes of each.
type profile []mixture.Key

// length is that of a profile with distinct terms, and never quite zero.
func (p profile) length() float64 {
	const epsilon = 1e-12
	squares := epsilon
	for _, key := range p {
		squares += key.Score * key.Score
	}
	return math.Sqrt(squares)
}

func (p profile) cosine(other profile) float64 {
	product := 0.0
	for _, a := range p {
		for _, b := range other {
			if a.Term == b.Term {
				product += a.Score * b.Score
			}
		}
	}
	return product / (p.length() * other.length())
}

// index is an inverted index of the intents' profiles, which are scaled to unit length.
type index struct {
	intents  int
	postings [][]mixture.Count
	// scales says how much each term counts.
	scales []float64
}

func newIndex(profiles []profile, sample *mixture.Sample) *index {
	x := &index{intents: len(profiles), scales: sample.Scales()}
	x.postings = make([][]mixture.Count, len(sample.Vocabulary))
	scores := make([]float64, len(x.scales))
	for g, p := range profiles {
		for _, key := range p {
			scores[key.Term] += key.Score
		}
		squares := 0.0
		for _, key := range p {
			squares += key.Score * scores[key.Term]
		}
		for _, key := range p {
			if score := scores[key.Term]; score > 0 {
				posting := mixture.Count{Group: g, Times: score / math.Sqrt(squares)}
				x.postings[key.Term] = append(x.postings[key.Term], posting)
				scores[key.Term] = 0
			}
		}
	}
	return x
}

// nearest returns the intent that is most like a vector, and their cosine.
func (x *index) nearest(vector profile) (intent int, cosine float64) {
	sums := make([]float64, x.intents)
	length := vector.length()
	for _, key := range vector {
		for _, posting := range x.postings[key.Term] {
			sums[posting.Group] += posting.Times * key.Score / length
		}
	}
	cosine = slices.Max(sums)
	return slices.Index(sums, cosine), cosine
}

// coverage gives, for each group and intent, the part of the intent that an utterance of the group has on average.
func (x *index) coverage(found *mixture.Model) [][]float64 {
	parts := make([][]float64, len(found.Sizes))
	for g := range parts {
		parts[g] = make([]float64, x.intents)
	}
	for term, counts := range found.Counts {
		for _, posting := range x.postings[term] {
			for _, c := range counts {
				parts[c.Group][posting.Group] += posting.Times * posting.Times * c.Times / found.Sizes[c.Group]
			}
		}
	}
	return parts
}
