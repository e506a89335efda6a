package framestagger

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

const (
	// favour is what a frame's cosine is multiplied by beside a found group's: a few words are never as
	// like an utterance as the keys of a group that it helped to make.
	favour = 1.6
	// The frames claim a group if they are nearer to this part of its utterances,
	leastNearer = 0.35
	// or if its utterances have this part of one frame, as they may of a word or two that a person wrote.
	leastShown = 0.45
	// leastPure is the part of a claimed group's votes that one frame needs to take it whole.
	leastPure = 0.75
)

// start moves items from the groups that were found to those of the model. A frame takes the first
// whole group as its own, and further ones as more groups with its name: were they one, a
// rare intent would grow to take half of a common one. An unclaimed group gets no name.
func (s *stored) start(items []mixture.Item, found *mixture.Model, x *index) {
	type choice struct {
		frame           int
		related, nearer bool
	}
	keys, choices := found.Keys(mixture.ManyKeys), make([]choice, len(items))
	votes, nearer := make([][]float64, len(found.Sizes)), make([]float64, len(found.Sizes))
	for g := range votes {
		votes[g] = make([]float64, x.frames)
	}
	var vector profile
	for i, it := range items {
		vector = vector[:0]
		for _, term := range it.Bag {
			vector = append(vector, mixture.Key{Term: term, Worth: x.scales[term]})
		}
		g := it.Group()
		frame, cosine := x.nearest(vector)
		votes[g][frame] += it.Weight * cosine
		if choices[i] = (choice{frame, cosine > 0, favour*cosine > vector.cosine(keys[g])}); choices[i].nearer {
			nearer[g] += it.Weight
		}
	}
	own, owners := slices.Repeat([]int{-1}, len(votes)), slices.Repeat([]int{-1}, len(votes))
	for g, shown := range x.shown(found) {
		best := floats.MaxIdx(votes[g])
		switch {
		case nearer[g] < leastNearer*found.Sizes[g] && slices.Max(shown) < leastShown:
			own[g], s.Groups = len(s.Groups), append(s.Groups, "")
		case votes[g][best] < leastPure*floats.Sum(votes[g]): // its utterances go their own ways
		case slices.Contains(owners, best):
			own[g], owners[g], s.Groups = len(s.Groups), best, append(s.Groups, s.Groups[best])
		default:
			own[g], owners[g] = best, best
		}
	}
	for i, choice := range choices {
		it := &items[i]
		g := it.Group()
		switch it.Shares, it.Fixed = nil, false; {
		case own[g] >= 0 && (!choice.nearer || choice.frame == owners[g]):
			it.Shares = []mixture.Share{{Group: own[g], Part: 1}}
		case choice.related:
			it.Shares = []mixture.Share{{Group: choice.frame, Part: 1}}
		}
	}
}

// length is that of a profile with distinct terms, and never quite zero.
func (p profile) length() float64 {
	squares := 1e-12
	for _, key := range p {
		squares += key.Worth * key.Worth
	}
	return math.Sqrt(squares)
}

func (p profile) cosine(other profile) float64 {
	product := 0.0
	for _, a := range p {
		for _, b := range other {
			if a.Term == b.Term {
				product += a.Worth * b.Worth
			}
		}
	}
	return product / (p.length() * other.length())
}

// index lists, for each term, the frames that name it, with their profiles scaled to unit length.
type index struct {
	frames  int
	holders [][]mixture.Count
	// scales says how much each term counts: less where it is common.
	scales []float64
}

func newIndex(profiles []profile, sample *mixture.Sample) *index {
	x := &index{frames: len(profiles), holders: make([][]mixture.Count, len(sample.Vocabulary)), scales: sample.Weights()}
	items := make([]float64, len(x.scales))
	for _, it := range sample.Items {
		for _, term := range it.Bag {
			items[term]++
		}
	}
	for term := range x.scales {
		x.scales[term] *= math.Sqrt(math.Log(float64(len(sample.Items)+1) / max(1, items[term])))
	}
	worths := make([]float64, len(x.scales))
	for g, p := range profiles {
		for _, key := range p {
			worths[key.Term] += key.Worth
		}
		squares := 0.0
		for _, key := range p {
			squares += key.Worth * worths[key.Term]
		}
		for _, key := range p {
			if worth := worths[key.Term]; worth > 0 {
				x.holders[key.Term] = append(x.holders[key.Term], mixture.Count{Group: g, Times: worth / math.Sqrt(squares)})
				worths[key.Term] = 0
			}
		}
	}
	return x
}

// nearest returns the frame that is most like a vector, and their cosine.
func (x *index) nearest(vector profile) (frame int, cosine float64) {
	sums := make([]float64, x.frames)
	length := vector.length()
	for _, key := range vector {
		for _, holder := range x.holders[key.Term] {
			sums[holder.Group] += holder.Times * key.Worth / length
		}
	}
	cosine = slices.Max(sums)
	return slices.Index(sums, cosine), cosine
}

// shown gives, for each group and frame, the part of the frame that an utterance of the group has on average.
func (x *index) shown(found *mixture.Model) [][]float64 {
	parts := make([][]float64, len(found.Sizes))
	for g := range parts {
		parts[g] = make([]float64, x.frames)
	}
	for term, counts := range found.Counts {
		for _, holder := range x.holders[term] {
			for _, c := range counts {
				parts[c.Group][holder.Group] += holder.Times * holder.Times * c.Times / found.Sizes[c.Group]
			}
		}
	}
	return parts
}
