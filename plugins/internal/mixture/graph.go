package mixture

import (
	"context"
	"math"
	"slices"
)

const (
	maxNeighbours = 20
	// idfExponent makes rarity count far less than in tf-idf: the rarest words are values, not intents.
	idfExponent = 0.6
)

// link is a weighted edge.
type link struct {
	to     int32
	weight float32
}

// graph lists the links of each node. Every link is listed at both ends.
type graph [][]link

// knnGraph links each item to its k nearest neighbours, by the cosine of their weighted terms.
func knnGraph(ctx context.Context, items []Item, weights []float64) (graph, error) {
	postings := make([][]link, len(weights))
	for i, it := range items {
		for _, term := range it.Bag {
			postings[term] = append(postings[term], link{to: int32(i)})
		}
	}
	squares, norms := make([]float64, len(weights)), make([]float64, len(items))
	for term, list := range postings {
		idf := math.Log(float64(len(items)+1) / float64(len(list)))
		squares[term] = math.Pow(idf, idfExponent) * weights[term] * weights[term]
		for _, l := range list {
			norms[l.to] += squares[term]
		}
	}
	for term, list := range postings {
		for i, l := range list {
			list[i].weight = float32(squares[term] / math.Sqrt(norms[l.to]))
		}
	}
	k := min(maxNeighbours, int(math.Sqrt(float64(len(items)))))
	g, sums := make(graph, len(items)), make([]float32, len(items))
	for i, it := range items {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, term := range it.Bag {
			for _, l := range postings[term] {
				sums[l.to] += l.weight
			}
		}
		sums[i] = 0
		// Starting after i spreads ties, which would otherwise all go to the first items.
		best := topK(topK(make([]link, 0, k+1), sums, i, len(sums), k), sums, 0, i, k)
		for _, l := range best {
			weight := l.weight * l.weight / float32(norms[i]) // the cosine, squared
			g[i], g[l.to] = append(g[i], link{l.to, weight}), append(g[l.to], link{int32(i), weight})
		}
		clear(sums)
	}
	return g, nil
}

// topK keeps in best, greatest first, the k greatest positive values of it and sums[from:to].
func topK(best []link, sums []float32, from, to, k int) []link {
	var threshold float32
	if len(best) == k {
		threshold = best[k-1].weight
	}
	for j, sum := range sums[from:to] {
		if sum <= threshold {
			continue
		}
		at := len(best)
		for at > 0 && best[at-1].weight < sum {
			at--
		}
		best = slices.Insert(best, at, link{int32(from + j), sum})
		if len(best) >= k {
			best, threshold = best[:k], best[k-1].weight
		}
	}
	return best
}
