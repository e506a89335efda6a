package mixture

import (
	"context"
	"math"
	"slices"
)

const neighbours = 20

// link is a weighted edge.
type link struct {
	to     int32
	weight float32
}

// graph lists the links of each node. Every link is listed at both ends.
type graph [][]link

// nearest links each item to those most like it, by the cosine of their weighted terms.
func nearest(ctx context.Context, items []Item, weights []float64) (graph, error) {
	holders := make([][]link, len(weights))
	for i, it := range items {
		for _, term := range it.Bag {
			holders[term] = append(holders[term], link{to: int32(i)})
		}
	}
	squares, norms := make([]float64, len(weights)), make([]float64, len(items))
	for term, list := range holders {
		// Rarity counts far less than in tf-idf: the rarest words are values, not intents.
		squares[term] = math.Pow(math.Log(float64(len(items)+1)/float64(len(list))), 0.6) * weights[term] * weights[term]
		for _, l := range list {
			norms[l.to] += squares[term]
		}
	}
	for term, list := range holders {
		for i, l := range list {
			list[i].weight = float32(squares[term] / math.Sqrt(norms[l.to]))
		}
	}
	k := min(neighbours, int(math.Sqrt(float64(len(items)))))
	g, sums := make(graph, len(items)), make([]float32, len(items))
	for i, it := range items {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, term := range it.Bag {
			for _, l := range holders[term] {
				sums[l.to] += l.weight
			}
		}
		sums[i] = 0
		// Starting after i spreads ties, which would otherwise all go to the first items.
		best := greatest(greatest(make([]link, 0, k+1), sums, i, len(sums), k), sums, 0, i, k)
		for _, l := range best {
			weight := l.weight * l.weight / float32(norms[i]) // the cosine, squared
			g[i], g[l.to] = append(g[i], link{l.to, weight}), append(g[l.to], link{int32(i), weight})
		}
		clear(sums)
	}
	return g, nil
}

// greatest keeps in best, greatest first, the k greatest positive values of it and sums[from:to].
func greatest(best []link, sums []float32, from, to, k int) []link {
	var least float32
	if len(best) == k {
		least = best[k-1].weight
	}
	for j, sum := range sums[from:to] {
		if sum <= least {
			continue
		}
		at := len(best)
		for at > 0 && best[at-1].weight < sum {
			at--
		}
		if best = slices.Insert(best, at, link{int32(from + j), sum}); len(best) >= k {
			best, least = best[:k], best[k-1].weight
		}
	}
	return best
}
