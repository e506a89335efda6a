package hull

import "math"

// span is a subspace, held as orthonormal vectors.
type span struct {
	basis [MaxDims][MaxDims]float64
	rank  int
}

// reject removes from v its part in the span, and returns the length of the rest.
func (s *span) reject(v []float64) float64 {
	// The second pass removes what rounding left in the first.
	for range 2 {
		for k := range s.rank {
			u := s.basis[k][:len(v)]
			along := dot(u, v)
			for i := range v {
				v[i] -= along * u[i]
			}
		}
	}
	return math.Sqrt(dot(v, v))
}

// add is reject, and also widens the span by the rest of v if that is longer than least.
func (s *span) add(v []float64, least float64) float64 {
	length := s.reject(v)
	if length > least {
		for i := range v {
			s.basis[s.rank][i] = v[i] / length
		}
		s.rank++
	}
	return length
}

// dot is inlined, which for so few entries is quicker than a call to assembly.
func dot(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}
