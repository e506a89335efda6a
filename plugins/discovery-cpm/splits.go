package cpm

import "math"

// minParentCorrelation is the correlation below which a vertex is new: no earlier vertex explains a ninth
// of how its weight varies.
const minParentCorrelation = 1.0 / 3

// findParents says where each vertex of a polytope comes from in each of the earlier ones.
func (m *model) findParents(earlier []*shape, s *shape) {
	for i := range s.Vertices {
		v, k := &s.Vertices[i], -1
		for _, lower := range earlier {
			k = m.parentIn(lower, s.gradient(i))
			v.Ancestors = append(v.Ancestors, k)
		}
		if k >= 0 {
			v.Parent = &k
		}
	}
}

// parentIn returns the vertex of lower whose weight in an utterance best predicts the child's, or -1.
func (m *model) parentIn(lower *shape, child []float64) int {
	best, most := -1, minParentCorrelation*math.Sqrt(m.covariance(child, child))
	for k := range lower.Vertices {
		parent := lower.gradient(k)
		if c := m.covariance(parent, child) / math.Sqrt(m.covariance(parent, parent)); c > most {
			best, most = k, c
		}
	}
	return best
}

// covariance is that of two linear functions over the corpus, whose axes are uncorrelated.
// a has no more dimensions than b.
func (m *model) covariance(a, b []float64) (sum float64) {
	for axis := range a {
		sum += a[axis] * b[axis] * m.space.Variances[axis]
	}
	return sum
}

// gradient gives the weight of vertex k as a linear function of a point. A hull has no such weights,
// so there it is the direction of the vertex.
func (s *shape) gradient(k int) []float64 {
	if s.simplex == nil {
		return s.Vertices[k].Coordinates
	}
	return s.simplex.Gradient(k)
}
