package mixture

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

const (
	// emIterations is few, since EM starts from a good partition.
	emIterations = 6
	// smoothing is the count that every group has of every term beforehand (additive smoothing).
	smoothing = 0.1
	// leftOut is the part of an item's own counts that its scores leave out.
	leftOut = 0.5
	// minLogOdds, against an item's likeliest group, is where its responsibilities are pruned.
	minLogOdds = -5
	// minKeyCount is how often a group must have a term for that to be one of its keys.
	minKeyCount = 0.5
	// keyPadding pads the corpus by this part of a group, so that a group that is all of it has keys.
	keyPadding = 0.25
	// concentration is that of each group's von Mises-Fisher distribution. It weighs vectors against words.
	concentration = 15
)

// Count is how often a group has a term.
type Count struct {
	Group int
	Times float64
}

// Model is a mixture of multinomials: it gives each group a distribution over terms. The prior over groups
// is uniform, or large groups would swallow small ones.
type Model struct {
	// Counts has a list for each term, in order of groups.
	Counts [][]Count
	// Weights says how much each term counts.
	Weights []float64
	// Sizes has the weight of each group's utterances.
	Sizes []float64
	// Centres has each group's mean direction, or no rows if utterances have no vectors.
	Centres kernel.Matrix
	// logUnseen is each group's log probability of a term that it lacks, and logRatios what each count adds to that.
	logRatios [][]float64
	logUnseen []float64
}

// New makes a model of counts.
func New(counts [][]Count, weights, sizes []float64) *Model {
	m := &Model{Counts: counts, Weights: weights, Sizes: sizes}
	m.logRatios, m.logUnseen = make([][]float64, len(counts)), make([]float64, len(sizes))
	totals := make([]float64, len(sizes))
	for term, list := range counts {
		m.logRatios[term] = make([]float64, len(list))
		for i, c := range list {
			m.logRatios[term][i] = weights[term] * math.Log1p(c.Times/smoothing)
			totals[c.Group] += weights[term] * c.Times
		}
	}
	for g, total := range totals {
		m.logUnseen[g] = -math.Log(total/smoothing + float64(len(counts)))
	}
	return m
}

// Fit improves the items' responsibilities by expectation-maximisation, and returns the model that they then
// give. With Fixed items this is the semi-supervised naive Bayes of Nigam, McCallum, Thrun and Mitchell (2000).
func (s *Sample) Fit(ctx context.Context, groups int) (*Model, error) {
	weights, scores := s.Weights(), make([]float64, groups)
	m := s.maximise(weights, groups)
	for range emIterations {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range s.Items {
			if it := &s.Items[i]; !it.Fixed {
				m.Score(scores, it.Bag, it.Vector)
				m.leaveOut(scores, it)
				it.Responsibilities = posterior(it.Responsibilities[:0], scores)
			}
		}
		m = s.maximise(weights, groups)
	}
	return m, nil
}

// maximise is the M step.
func (s *Sample) maximise(weights []float64, groups int) *Model {
	type member struct {
		bag   Bag
		times float64
	}
	members, sizes := make([][]member, groups), make([]float64, groups)
	for _, it := range s.Items {
		for _, r := range it.Responsibilities {
			members[r.Group] = append(members[r.Group], member{it.Bag, r.Probability * it.Weight})
			sizes[r.Group] += r.Probability * it.Weight
		}
	}
	counts := make([][]Count, len(weights))
	for g := range members {
		for _, m := range members[g] {
			for _, term := range m.bag {
				if list := counts[term]; len(list) > 0 && list[len(list)-1].Group == g {
					list[len(list)-1].Times += m.times
				} else {
					counts[term] = append(list, Count{g, m.times})
				}
			}
		}
	}
	m := New(counts, weights, sizes)
	if s.Mean != nil {
		m.Centres = s.centres(groups)
	}
	return m
}

func (s *Sample) centres(groups int) kernel.Matrix {
	centres := kernel.NewMatrix(groups, len(s.Mean))
	for _, it := range s.Items {
		for _, r := range it.Responsibilities {
			if it.Vector != nil {
				kernel.Axpy(centres.Row(r.Group), it.Vector, float32(r.Probability*it.Weight))
			}
		}
	}
	for g := range groups {
		kernel.Normalize(centres.Row(g))
	}
	return centres
}

// Score sets each group's log probability of a bag and its vector, which may be nil, up to a constant.
func (m *Model) Score(scores []float64, bag Bag, vector []float32) {
	length := 0.0
	for _, term := range bag {
		length += m.Weights[term]
	}
	for g := range scores {
		scores[g] = length * m.logUnseen[g]
		if vector != nil {
			scores[g] += concentration * float64(kernel.Dot(vector, m.Centres.Row(g)))
		}
	}
	for _, term := range bag {
		logRatios := m.logRatios[term]
		for i, c := range m.Counts[term] {
			scores[c.Group] += logRatios[i]
		}
	}
}

// leaveOut takes part of an item's own counts out of its scores, or its rare words would hold it
// wherever it started.
func (m *Model) leaveOut(scores []float64, it *Item) {
	for _, r := range it.Responsibilities {
		for _, term := range it.Bag {
			list := m.Counts[term]
			i, _ := slices.BinarySearchFunc(list, r.Group, func(c Count, g int) int { return c.Group - g })
			scores[r.Group] += m.Weights[term] * math.Log1p(-r.Probability*leftOut/(list[i].Times+smoothing))
		}
	}
}

// posterior appends to dst the softmax of scores, without the negligible groups.
func posterior(dst []Responsibility, scores []float64) []Responsibility {
	best, total := slices.Max(scores), 0.0
	for g, score := range scores {
		if gap := score - best; gap > minLogOdds {
			dst = append(dst, Responsibility{g, math.Exp(gap)})
			total += dst[len(dst)-1].Probability
		}
	}
	for i := range dst {
		dst[i].Probability /= total
	}
	return dst
}

// Key is a term that tells a group from the others, and how well.
type Key struct {
	Term  int32
	Score float64
}

// KeysPerGroup is enough keys to cover the wordings of a group.
const KeysPerGroup = 40

// Keys returns each group's n most telling terms, best first: those common in it and rare outside.
// A term's score is its part of the Kullback-Leibler divergence of the group from the corpus.
func (m *Model) Keys(n int) [][]Key {
	all := 0.0
	for _, size := range m.Sizes {
		all += size
	}
	keys := make([][]Key, len(m.Sizes))
	for term, list := range m.Counts {
		times := 0.0
		for _, c := range list {
			times += c.Times
		}
		for _, c := range list {
			inside, overall := c.Times/m.Sizes[c.Group], times/(all+1+m.Sizes[c.Group]*keyPadding)
			if score := m.Weights[term] * inside * math.Log(inside/overall); score > 0 && c.Times >= minKeyCount {
				keys[c.Group] = append(keys[c.Group], Key{int32(term), score})
			}
		}
	}
	for g := range keys {
		slices.SortStableFunc(keys[g], func(a, b Key) int { return cmp.Compare(b.Score, a.Score) })
		keys[g] = keys[g][:min(n, len(keys[g]))]
	}
	return keys
}
