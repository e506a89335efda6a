package cpm

import "math"

// leastKinship is the correlation below which a vertex is new: no earlier vertex explains a ninth
// of how its weight varies.
const leastKinship = 1.0 / 3

// findParents says which vertex of a lower polytope each vertex of a higher one comes from: the one
// whose weight in an utterance best predicts its own.
func (m *model) findParents(lower, higher *shape) {
	for i := range higher.Vertices {
		best, child := leastKinship, higher.slope(i)
		for k := range lower.Vertices {
			parent := lower.slope(k)
			if c := m.covariance(parent, child) / math.Sqrt(m.covariance(parent, parent)*m.covariance(child, child)); c > best {
				best, higher.Vertices[i].Parent = c, &k
			}
		}
	}
}

// covariance is that of two linear functions over the corpus, whose axes are uncorrelated.
// a has no more dimensions than b.
func (m *model) covariance(a, b []float64) (sum float64) {
	for axis := range a {
		sum += a[axis] * b[axis] * m.space.Variances[axis]
	}
	return sum
}

// slope gives the weight of vertex k as a linear function of a point. A hull has no such weights,
// so there it is the direction of the vertex.
func (s *shape) slope(k int) []float64 {
	if s.simplex == nil {
		return s.Vertices[k].Coordinates
	}
	return s.simplex.Slope(k)
}
