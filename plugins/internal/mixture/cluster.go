package mixture

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// MaxGroups is the most groups that can be asked for.
	MaxGroups = 1000
	// maxChosen is the most that Cluster chooses by itself.
	maxChosen = 300
	// minCommunity is the size in utterances, repeats included, that a community must exceed.
	minCommunity = 2.5
)

// The search for a resolution that gives a wanted number of communities.
const (
	firstResolution                      = 0.3
	minResolutionStep, maxResolutionStep = 1.15, 3
	// It keeps at most maxKeptPerWanted times as many as wanted, and none under 1/smallestOfMean of their mean size.
	maxKeptPerWanted, smallestOfMean = 2, 20
	// It gives up once communities have minMeanSize items on average.
	minMeanSize = 3
)

// excesses are the numbers of communities to try, for each group that was asked for.
var excesses = []float64{1.1, 1.5, 2}

// Cluster finds the groups of the sample, and gives every item its responsibilities. With groups at 0 it chooses
// their number, and it gives fewer than asked only if there are fewer items. Without vectors, the communities of the
// graph of nearest neighbours are the start, and the mixture then settles their borders. Each group
// has one Fixed item, its most central, so that none is empty.
func (s *Sample) Cluster(ctx context.Context, groups int, seed uint64) (*Model, error) {
	if len(s.Items) == 0 {
		return New(nil, nil, nil), nil
	}
	random := rand.New(rand.NewPCG(seed, 0))
	if s.Mean != nil {
		return s.clusterVectors(ctx, min(groups, len(s.Items)), random)
	}
	g, err := knnGraph(ctx, s.Items, s.Weights())
	if err != nil {
		return nil, err
	}
	if groups > 0 {
		return s.clusterInto(ctx, g, min(groups, len(s.Items)), random)
	}
	of, n := g.louvain(1, random)
	of, n = g.louvain(g.contract(of, n).estimateResolution(), random)
	m, err := s.refine(ctx, g, of, s.keepLargest(of, n, 1, maxChosen, len(s.Items)))
	if err != nil {
		return nil, err
	}
	return s.mergeSimilar(ctx, g, m)
}

// clusterInto starts with more communities than groups, and merges them. One wrong merge costs much, so it
// tries several numbers of communities and keeps the likeliest result.
func (s *Sample) clusterInto(ctx context.Context, g graph, groups int, random *rand.Rand) (*Model, error) {
	var best *Model
	var bestItems []Item
	bestLikelihood, resolution := math.Inf(-1), firstResolution
	for _, excess := range excesses {
		var of []int
		for wanted := int(excess * float64(groups)); ; {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			var n int
			of, n = g.louvain(resolution, random)
			kept := s.keepLargest(of, n, groups, maxKeptPerWanted*wanted, smallestOfMean*wanted)
			if kept >= wanted || n >= max(groups, len(of)/minMeanSize) {
				g.agglomerate(of, kept, groups)
				break
			}
			resolution *= min(maxResolutionStep, max(minResolutionStep, float64(wanted)/float64(kept)))
		}
		m, err := s.refine(ctx, g, of, groups)
		if err != nil {
			return nil, err
		}
		if likelihood := s.logLikelihood(m); likelihood > bestLikelihood {
			best, bestItems, bestLikelihood = m, slices.Clone(s.Items), likelihood
		}
	}
	s.Items = bestItems
	return best, nil
}

// keepLargest renumbers n communities, largest first, and returns how many it kept: from minKept to
// maxKept, as far as there are that many. It dissolves into -1 those of under three utterances, and
// those under one part in oneIn of the sample.
func (s *Sample) keepLargest(of []int, n, minKept, maxKept, oneIn int) int {
	sizes, total := make([]float64, n), 0.0
	for i, c := range of {
		sizes[c] += s.Items[i].Weight * s.Items[i].Weight
		total += s.Items[i].Weight
	}
	order := identity(n)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	numbers, kept := slices.Repeat([]int{-1}, n), 0
	for _, c := range order[:min(n, maxKept)] {
		if kept < minKept || sizes[c] > max(minCommunity, total/float64(oneIn)) {
			numbers[c] = kept
			kept++
		}
	}
	for i, c := range of {
		of[i] = numbers[c]
	}
	return kept
}

// refine fits the mixture, starting from communities. The item of each that has the highest weighted
// degree within it is Fixed.
func (s *Sample) refine(ctx context.Context, g graph, of []int, groups int) (*Model, error) {
	centres, degrees := make([]int, groups), make([]float64, groups)
	for i, c := range of {
		it := &s.Items[i]
		it.Responsibilities, it.Fixed = nil, false
		if c < 0 {
			continue
		}
		it.Responsibilities = WhollyIn(c)
		degree := it.Weight
		for _, l := range g[i] {
			if of[l.to] == c {
				degree += float64(l.weight)
			}
		}
		if degree > degrees[c] {
			centres[c], degrees[c] = i, degree
		}
	}
	for _, i := range centres {
		s.Items[i].Fixed = true
	}
	return s.Fit(ctx, groups)
}

// logLikelihood is the classification likelihood: each item counts in its likeliest group alone.
func (s *Sample) logLikelihood(m *Model) float64 {
	total, scores := 0.0, make([]float64, len(m.Sizes))
	for _, it := range s.Items {
		m.Score(scores, it.Bag, it.Vector)
		total += it.Weight * slices.Max(scores)
	}
	return total
}
