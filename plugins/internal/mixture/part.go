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
	// maxChosen is the most that Part chooses by itself.
	maxChosen = 300
	rounds    = 6
)

// Part finds the groups of the sample, and gives every item its shares. With groups at 0 it chooses
// their number, and it gives fewer than asked only if there are fewer items. The communities of the
// graph of nearest neighbours are the start, and the mixture then settles their borders. Each group
// has one Fixed item, its most central, so that none is empty.
func (s *Sample) Part(ctx context.Context, groups int, seed uint64) (*Model, error) {
	if len(s.Items) == 0 {
		return New(nil, nil, nil), nil
	}
	g, err := nearest(ctx, s.Items, s.Weights())
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(seed, 0))
	if groups == 0 {
		of, n := g.communities(1, random)
		of, n = g.communities(g.contract(of, n).resolution(), random)
		m, err := s.settle(ctx, g, of, s.keepLargest(of, n, 1, maxChosen, len(s.Items)))
		if err != nil {
			return nil, err
		}
		return s.mergeTwins(ctx, g, m)
	}
	// Start with more communities than groups, and merge. One wrong merge costs much, so try thrice.
	groups = min(groups, len(s.Items))
	var best *Model
	var bestItems []Item
	most, resolution := math.Inf(-1), 0.3
	for _, excess := range []float64{1.1, 1.5, 2} {
		var of []int
		for kept, wanted := 0, int(excess*float64(groups)); ; resolution *= min(3, max(1.15, float64(wanted)/float64(kept))) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			var n int
			of, n = g.communities(resolution, random)
			kept = s.keepLargest(of, n, groups, 2*wanted, 20*wanted)
			if kept >= wanted || n >= max(groups, len(of)/3) {
				g.merge(of, kept, groups)
				break
			}
		}
		m, err := s.settle(ctx, g, of, groups)
		if err != nil {
			return nil, err
		}
		if likelihood := s.likelihood(m); likelihood > most {
			best, bestItems, most = m, slices.Clone(s.Items), likelihood
		}
	}
	s.Items = bestItems
	return best, nil
}

// keepLargest renumbers n communities, largest first, and returns how many it kept: from least to
// most, as far as there are that many. It dissolves into -1 those of under three utterances, and
// those under one part in parts of the sample.
func (s *Sample) keepLargest(of []int, n, least, most, parts int) int {
	sizes, total := make([]float64, n), 0.0
	for i, c := range of {
		sizes[c] += s.Items[i].Weight * s.Items[i].Weight
		total += s.Items[i].Weight
	}
	order := identity(n)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	numbers, kept := slices.Repeat([]int{-1}, n), 0
	for _, c := range order[:min(n, most)] {
		if kept < least || sizes[c] > max(2.5, total/float64(parts)) {
			numbers[c] = kept
			kept++
		}
	}
	for i, c := range of {
		of[i] = numbers[c]
	}
	return kept
}

// settle fits the mixture, starting from communities.
func (s *Sample) settle(ctx context.Context, g graph, of []int, groups int) (*Model, error) {
	centres, pulls := make([]int, groups), make([]float64, groups)
	for i, c := range of {
		it := &s.Items[i]
		if it.Shares, it.Fixed = nil, false; c < 0 {
			continue
		}
		it.Shares = []Share{{c, 1}}
		pull := it.Weight
		for _, l := range g[i] {
			if of[l.to] == c {
				pull += float64(l.weight)
			}
		}
		if pull > pulls[c] {
			centres[c], pulls[c] = i, pull
		}
	}
	for _, i := range centres {
		s.Items[i].Fixed = true
	}
	return s.Fit(ctx, groups, rounds)
}

func (s *Sample) likelihood(m *Model) float64 {
	total, scores := 0.0, make([]float64, len(m.Sizes))
	for _, it := range s.Items {
		m.Score(scores, it.Bag)
		total += it.Weight * slices.Max(scores)
	}
	return total
}
