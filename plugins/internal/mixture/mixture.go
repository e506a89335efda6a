package mixture

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// smoothing is the count that every group has of every term beforehand.
const smoothing = 0.1

// Count is how often a group has a term.
type Count struct {
	Group int
	Times float64
}

// Model gives each group a distribution over terms. No group is likelier than another beforehand,
// or large groups would swallow small ones.
type Model struct {
	// Counts has a list for each term, in order of groups.
	Counts [][]Count
	// Weights says how much each term counts.
	Weights []float64
	// Sizes has the weight of each group's utterances.
	Sizes  []float64
	lifts  [][]float64 // what each count adds to a score
	floors []float64   // each group's log probability of a term that it lacks
}

// New makes a model of counts.
func New(counts [][]Count, weights, sizes []float64) *Model {
	m := &Model{counts, weights, sizes, make([][]float64, len(counts)), make([]float64, len(sizes))}
	totals := make([]float64, len(sizes))
	for term, list := range counts {
		m.lifts[term] = make([]float64, len(list))
		for i, c := range list {
			m.lifts[term][i] = weights[term] * math.Log1p(c.Times/smoothing)
			totals[c.Group] += weights[term] * c.Times
		}
	}
	for g, total := range totals {
		m.floors[g] = -math.Log(total/smoothing + float64(len(counts)))
	}
	return m
}

// Fit improves the items' shares in rounds of expectation and maximisation, and returns the model
// that they then give.
func (s *Sample) Fit(ctx context.Context, groups, rounds int) (*Model, error) {
	weights, scores := s.Weights(), make([]float64, groups)
	m := s.count(weights, groups)
	for range rounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range s.Items {
			if it := &s.Items[i]; !it.Fixed {
				m.Score(scores, it.Bag)
				m.leaveOut(scores, it)
				it.Shares = posterior(it.Shares[:0], scores)
			}
		}
		m = s.count(weights, groups)
	}
	return m, nil
}

func (s *Sample) count(weights []float64, groups int) *Model {
	type member struct {
		bag   Bag
		times float64
	}
	members, sizes := make([][]member, groups), make([]float64, groups)
	for _, it := range s.Items {
		for _, share := range it.Shares {
			members[share.Group] = append(members[share.Group], member{it.Bag, share.Part * it.Weight})
			sizes[share.Group] += share.Part * it.Weight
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
	return New(counts, weights, sizes)
}

// Score sets each group's log probability of a bag.
func (m *Model) Score(scores []float64, bag Bag) {
	length := 0.0
	for _, term := range bag {
		length += m.Weights[term]
	}
	for g := range scores {
		scores[g] = length * m.floors[g]
	}
	for _, term := range bag {
		lifts := m.lifts[term]
		for i, c := range m.Counts[term] {
			scores[c.Group] += lifts[i]
		}
	}
}

// leaveOut takes half of an item's own counts out of its scores, or its rare words would hold it
// wherever it started.
func (m *Model) leaveOut(scores []float64, it *Item) {
	for _, share := range it.Shares {
		for _, term := range it.Bag {
			list := m.Counts[term]
			i, _ := slices.BinarySearchFunc(list, share.Group, func(c Count, g int) int { return c.Group - g })
			scores[share.Group] += m.Weights[term] * math.Log1p(-share.Part/2/(list[i].Times+smoothing))
		}
	}
}

// posterior appends to dst the groups that scores give a share worth counting.
func posterior(dst []Share, scores []float64) []Share {
	const negligible = -5
	best, total := slices.Max(scores), 0.0
	for g, score := range scores {
		if gap := score - best; gap > negligible {
			dst = append(dst, Share{g, math.Exp(gap)})
			total += dst[len(dst)-1].Part
		}
	}
	for i := range dst {
		dst[i].Part /= total
	}
	return dst
}

// Key is a term that tells a group from the others, and how well.
type Key struct {
	Term  int32
	Worth float64
}

// ManyKeys is enough keys to cover the wordings of a group.
const ManyKeys = 40

// Keys returns each group's n most telling terms, best first: those common in it and rare outside.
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
			// The corpus is taken to be a little larger, so that a group that is all of it has keys.
			inside, overall := c.Times/m.Sizes[c.Group], times/(all+1+m.Sizes[c.Group]/4)
			if worth := m.Weights[term] * inside * math.Log(inside/overall); worth > 0 && c.Times >= 0.5 {
				keys[c.Group] = append(keys[c.Group], Key{int32(term), worth})
			}
		}
	}
	for g := range keys {
		slices.SortStableFunc(keys[g], func(a, b Key) int { return cmp.Compare(b.Worth, a.Worth) })
		keys[g] = keys[g][:min(n, len(keys[g]))]
	}
	return keys
}
