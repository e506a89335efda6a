package mixture

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
	"gonum.org/v1/gonum/stat"
)

const (
	// An item's terms are projected into termWidth dimensions, and have termLength beside its unit vector.
	termWidth, termLength = 256, 0.5
	// Each vector is averaged with its nearest, smoothingRounds times over.
	maxSmoothingNeighbours, smoothingRounds = 15, 4
	// Ward's method starts from this many small clusters, or from twice the groups that are wanted.
	leafClusters  = 600
	lloydRounds   = 3
	minChosenSize = 4
	// countStep is the ratio between the numbers of groups that are tried.
	countStep = 1.15
	// Of the numbers whose quality is within qualityTolerance of the best, the largest is taken: two groups
	// are merged by giving them one name, and one is not so easily split.
	qualityTolerance = 0.01
)

// clusterVectors is Cluster for items with vectors. Averaging over the graph of nearest neighbours draws each dense
// region together, Ward's method parts the result, and the mixture settles the borders by vectors and words.
func (s *Sample) clusterVectors(ctx context.Context, groups int, random *rand.Rand) (*Model, error) {
	n := len(s.Items)
	points := s.withTerms(random)
	nearest := nearestRows(ctx, points, min(maxSmoothingNeighbours, int(math.Sqrt(float64(n))/3)))
	points, g := smooth(points, nearest), graphOf(nearest)

	leaves, leafOf := min(n, max(leafClusters, 2*groups)), slices.Repeat([]int{-1}, n)
	for leaf, i := range random.Perm(n)[:leaves] {
		leafOf[i] = leaf
	}
	lloyd(ctx, points, leafOf, leaves, lloydRounds)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	tree := ward(ctx, points, leafOf, leaves)

	counts := []int{groups}
	if groups == 0 {
		counts = countsUpTo(min(maxChosen, n/minChosenSize))
	}
	var best []int
	bestQuality := math.Inf(-1)
	for _, count := range counts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		of := tree.cut(leafOf, count)
		// The silhouette alone would part every wording, and modularity alone would join small intents.
		quality := lloyd(ctx, points, of, count, lloydRounds) + g.contract(of, count).modularity()
		if best == nil || quality > bestQuality-qualityTolerance {
			best, bestQuality, groups = of, max(quality, bestQuality), count
		}
	}
	return s.refine(ctx, g, best, groups)
}

// withTerms returns the items' vectors, each joined with a random projection of its terms, at unit length. An
// encoder blurs the one word that tells "lights on" from "lights off".
func (s *Sample) withTerms(random *rand.Rand) kernel.Matrix {
	scales, width := s.Scales(), len(s.Mean)
	points, mean := kernel.NewMatrix(len(s.Items), width+termWidth), make([]float32, termWidth)
	salt := random.Uint64()
	for i, it := range s.Items {
		copy(points.Row(i), it.Vector)
		projected := points.Row(i)[width:]
		for _, term := range it.Bag {
			signs := rand.NewPCG(salt, uint64(term))
			for part := range slices.Chunk(projected, 64) {
				bits := signs.Uint64()
				for k := range part {
					part[k] += float32(scales[term]) * (float32(bits>>k&1) - 0.5)
				}
			}
		}
		kernel.Normalize(projected)
		kernel.Axpy(mean, projected, 1/float32(len(s.Items)+1))
	}
	for i := range s.Items {
		projected := points.Row(i)[width:]
		kernel.Axpy(projected, mean, -1)
		kernel.Normalize(projected)
		kernel.Affine(projected, projected, termLength, 0)
		kernel.Normalize(points.Row(i))
	}
	return points
}

// countsUpTo returns the numbers of groups to try.
func countsUpTo(most int) []int {
	counts := []int{1}
	for count := 2; count <= most; count = max(count+1, int(countStep*float64(count))) {
		counts = append(counts, count)
	}
	return counts
}

// nearestRows lists, for each unit vector, the k others that are nearest, of those at a positive cosine.
func nearestRows(ctx context.Context, x kernel.Matrix, k int) [][]link {
	nearest := make([][]link, x.Rows)
	if k > 0 {
		eachProducts(ctx, x, x, func(i int, cosines []float32) {
			cosines[i] = 0
			nearest[i] = topK(make([]link, 0, k+1), cosines, 0, len(cosines), k)
		})
	}
	return nearest
}

// graphOf links each node to its nearest, with a weight of 1.
func graphOf(nearest [][]link) graph {
	g := make(graph, len(nearest))
	for i, links := range nearest {
		for _, l := range links {
			g[i], g[l.to] = append(g[i], link{l.to, 1}), append(g[l.to], link{int32(i), 1})
		}
	}
	return g
}

// smooth returns unit vectors that are each averaged with their nearest.
func smooth(x kernel.Matrix, nearest [][]link) kernel.Matrix {
	const grain = 256
	buffers := [2]kernel.Matrix{kernel.NewMatrix(x.Rows, x.Cols), kernel.NewMatrix(x.Rows, x.Cols)}
	for round := range smoothingRounds {
		next := buffers[round%2]
		parallel.Ranges(x.Rows, grain, func(from, to int) {
			for i := from; i < to; i++ {
				copy(next.Row(i), x.Row(i))
				for _, l := range nearest[i] {
					kernel.Add(next.Row(i), x.Row(int(l.to)))
				}
				kernel.Normalize(next.Row(i))
			}
		})
		x = next
	}
	return x
}

// clusterSums adds up the points of each of n clusters, and counts them. A point of cluster -1 is in none.
func clusterSums(points kernel.Matrix, of []int, n int) (sums kernel.Matrix, sizes []int) {
	sums, sizes = kernel.NewMatrix(n, points.Cols), make([]int, n)
	for i, c := range of {
		if c >= 0 {
			kernel.Add(sums.Row(c), points.Row(i))
			sizes[c]++
		}
	}
	return sums, sizes
}

// lloyd improves n clusters by spherical k-means, and empties none. It returns their simplified silhouette: how
// much nearer a point is to its centre than to the next, on average.
func lloyd(ctx context.Context, points kernel.Matrix, of []int, n, rounds int) (silhouette float64) {
	if n == 1 {
		clear(of)
		return 0
	}
	const epsilon = 1e-6
	nearest, widths := make([]int, len(of)), make([]float64, len(of))
	for range rounds {
		centres, sizes := clusterSums(points, of, n)
		for c := range n {
			kernel.Normalize(centres.Row(c))
		}
		eachProducts(ctx, points, centres, func(i int, cosines []float32) {
			first := kernel.Largest(cosines)
			nearest[i] = max(0, slices.Index(cosines, first))
			cosines[nearest[i]] = -1
			second := kernel.Largest(cosines)
			widths[i] = float64((first - second) / max(1-second, epsilon))
		})
		for i, c := range of {
			if c >= 0 && sizes[c] == 1 {
				continue
			}
			if c >= 0 {
				sizes[c]--
			}
			of[i] = nearest[i]
			sizes[of[i]]++
		}
	}
	return stat.Mean(widths, nil)
}

// modularity is that of the communities which are the nodes of a contracted graph.
func (g graph) modularity() float64 {
	inside, total, squares := g.volumes()
	if total == 0 {
		return 0
	}
	return inside/total - squares/(total*total)
}
