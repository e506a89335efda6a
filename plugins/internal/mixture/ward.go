package mixture

import (
	"context"
	"math"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// dendrogram lists merges in order. Each puts its second cluster into its first, which has a lower number.
type dendrogram [][2]int

// ward merges n clusters of points, none of them empty, by Ward's criterion until one is left.
func ward(ctx context.Context, points kernel.Matrix, of []int, n int) dendrogram {
	means, counts := clusterSums(points, of, n)
	sizes, squares := make([]float32, n), make([]float32, n)
	for c := range n {
		sizes[c] = float32(counts[c])
		kernel.Affine(means.Row(c), means.Row(c), 1/sizes[c], 0)
		squares[c] = kernel.Dot(means.Row(c), means.Row(c))
	}
	// gains holds what each merge would add to the sum of squares, negated.
	gains, never := kernel.NewMatrix(n, n), float32(math.Inf(-1))
	eachProducts(ctx, means, means, func(a int, products []float32) {
		for b, product := range products {
			gains.Row(a)[b] = (2*product - squares[a] - squares[b]) * sizes[a] * sizes[b] / (sizes[a] + sizes[b])
		}
	})
	var merges dendrogram
	for left := identity(n); len(left) > 1 && ctx.Err() == nil; {
		b, best := left[1], never
		for _, c := range left[1:] {
			if gain := kernel.Largest(gains.Row(c)[:c]); gain > best {
				b, best = c, gain
			}
		}
		a := max(0, slices.Index(gains.Row(b)[:b], best))
		left = slices.DeleteFunc(left, func(c int) bool { return c == b })
		for _, c := range left {
			if c != a { // the update of Lance and Williams
				gain := (sizes[a]+sizes[c])*gains.Row(a)[c] + (sizes[b]+sizes[c])*gains.Row(b)[c] - sizes[c]*best
				gain /= sizes[a] + sizes[b] + sizes[c]
				gains.Row(a)[c], gains.Row(c)[a] = gain, gain
			}
		}
		for _, c := range left {
			gains.Row(c)[b] = never
		}
		sizes[a] += sizes[b]
		merges = append(merges, [2]int{a, b})
	}
	return merges
}

// cut returns the cluster of each point when n are left, given those that the points started in.
func (d dendrogram) cut(leafOf []int, n int) []int {
	into := identity(len(d) + 1)
	for _, merge := range slices.Backward(d[:len(into)-n]) {
		into[merge[1]] = into[merge[0]]
	}
	renumber(into)
	of := make([]int, len(leafOf))
	for i, leaf := range leafOf {
		of[i] = into[leaf]
	}
	return of
}
