package mixture

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

const (
	// Groups are merged if the cosine of their counts is above similarCosine or, with the terms of values
	// weighing only valueWeight, above sameTemplateCosine.
	similarCosine, sameTemplateCosine = 0.7, 0.9
	valueWeight                       = 0.1
	// linkSmoothing makes the smallest communities merge first where nothing is linked.
	linkSmoothing = 1e-3
)

// mergeSimilar joins the groups that have most of their words in common, and then those that have
// nearly all but their values in common: utterances made from one template part by those.
func (s *Sample) mergeSimilar(ctx context.Context, g graph, m *Model) (*Model, error) {
	withoutValues := slices.Clone(m.Weights)
	for term, u := range s.usage {
		if u.value > mostly*u.seen {
			withoutValues[term] = valueWeight
		}
	}
	merge := func(weights []float64, minCosine float64) (*Model, error) {
		into, of := m.similarGroups(weights, minCosine), make([]int, len(s.Items))
		n := renumber(into)
		if n == len(into) {
			return m, nil
		}
		for i := range of {
			of[i] = into[s.Items[i].Group()]
		}
		return s.refine(ctx, g, of, n)
	}
	m, err := merge(m.Weights, similarCosine)
	if err != nil {
		return nil, err
	}
	return merge(withoutValues, sameTemplateCosine)
}

// similarGroups returns the group that each joins, if those whose counts have more than this cosine do.
func (m *Model) similarGroups(weights []float64, minCosine float64) []int {
	// products holds the dot products of the groups' counts, so merging two only adds them up.
	n := len(m.Sizes)
	products := mat.NewSymDense(n, nil)
	for term, list := range m.Counts {
		for i, a := range list {
			for _, b := range list[i:] {
				product := a.Times * b.Times * weights[term] * weights[term]
				products.SetSym(a.Group, b.Group, products.At(a.Group, b.Group)+product)
			}
		}
	}
	into := identity(n)
	for {
		a, b, highest := 0, 0, minCosine
		for y := range n {
			for x := range y {
				cosine := products.At(x, y) / math.Sqrt(products.At(x, x)*products.At(y, y))
				if into[x] == x && into[y] == y && cosine > highest {
					a, b, highest = x, y, cosine
				}
			}
		}
		if a == b {
			return into
		}
		square := products.At(a, a) + 2*products.At(a, b) + products.At(b, b)
		for c := range n {
			products.SetSym(a, c, products.At(a, c)+products.At(b, c))
			if into[c] == b {
				into[c] = a
			}
		}
		products.SetSym(a, a, square)
	}
}

// agglomerate joins the two of n communities that are most densely linked, until wanted are left.
func (g graph) agglomerate(of []int, n, wanted int) {
	between, volumes := make([][]float32, n), make([]float32, n)
	for a, links := range g.contract(of, n) {
		between[a], volumes[a] = make([]float32, n), 1
		for _, l := range links {
			between[a][l.to] = l.weight
			volumes[a] += l.weight
		}
	}
	left, into := identity(n), identity(n)
	for len(left) > wanted {
		a, b, gone, highest := 0, 0, 0, float32(-1)
		for j, y := range left {
			for _, x := range left[:j] {
				if density := (between[y][x] + linkSmoothing) / (volumes[x] * volumes[y]); density > highest {
					a, b, gone, highest = x, y, j, density
				}
			}
		}
		for c := range into {
			between[a][c] += between[b][c]
			between[c][a] = between[a][c]
			if into[c] == b {
				into[c] = a
			}
		}
		volumes[a] += volumes[b]
		left = slices.Delete(left, gone, gone+1)
	}
	for i, c := range of {
		if c >= 0 {
			of[i], _ = slices.BinarySearch(left, into[c])
		}
	}
}
