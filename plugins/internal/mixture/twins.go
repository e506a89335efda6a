package mixture

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// mergeTwins joins the groups that have most of their words in common, and then those that have
// nearly all but their values in common: utterances made from one template part by those.
func (s *Sample) mergeTwins(ctx context.Context, g graph, m *Model) (*Model, error) {
	blind := slices.Clone(m.Weights)
	for term, u := range s.usage {
		if u.value > 0.6*u.seen {
			blind[term] = 0.1
		}
	}
	merge := func(weights []float64, alike float64) (*Model, error) {
		into, of := m.twins(weights, alike), make([]int, len(s.Items))
		n := renumber(into)
		if n == len(into) {
			return m, nil
		}
		for i := range of {
			of[i] = into[s.Items[i].Group()]
		}
		return s.settle(ctx, g, of, n)
	}
	m, err := merge(m.Weights, 0.7)
	if err != nil {
		return nil, err
	}
	return merge(blind, 0.9)
}

// twins returns the group that each joins, if those whose counts have more than this cosine do.
func (m *Model) twins(weights []float64, alike float64) []int {
	// products holds the dot products of the groups' counts, so merging two only adds them up.
	n := len(m.Sizes)
	products := mat.NewSymDense(n, nil)
	for term, list := range m.Counts {
		for i, a := range list {
			for _, b := range list[i:] {
				products.SetSym(a.Group, b.Group, products.At(a.Group, b.Group)+a.Times*b.Times*weights[term]*weights[term])
			}
		}
	}
	into := identity(n)
	for {
		a, b, most := 0, 0, alike
		for y := range n {
			for x := range y {
				if cosine := products.At(x, y) / math.Sqrt(products.At(x, x)*products.At(y, y)); into[x] == x && into[y] == y && cosine > most {
					a, b, most = x, y, cosine
				}
			}
		}
		if a == b {
			return into
		}
		square := products.At(a, a) + 2*products.At(a, b) + products.At(b, b)
		for c := range n {
			if products.SetSym(a, c, products.At(a, c)+products.At(b, c)); into[c] == b {
				into[c] = a
			}
		}
		products.SetSym(a, a, square)
	}
}
