package crf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"pgregory.net/rapid"
)

// segmentations lists every way to cut the rows from start on into slots, with its score.
func segmentations(scores nn.Matrix, start int, before []Segment, score float64, visit func([]Segment, float64)) {
	if start == scores.Rows {
		visit(before, score)
		return
	}
	segmentations(scores, start+1, before, score, visit)
	labels := scores.Cols / 3
	for label := range labels {
		open := score + float64(scores.Row(start)[label])
		for last := start; last < scores.Rows; last++ {
			open += float64(scores.Row(last)[labels+label])
			s := Segment{int32(start), int32(last + 1), int32(label)}
			closed := open + float64(scores.Row(last)[2*labels+label])
			segmentations(scores, last+1, append(slices.Clip(before), s), closed, visit)
		}
	}
}

func TestLatticeAgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		scores := nn.NewParam(1+rng.IntN(5), 3*(1+rng.IntN(3)), 3, rng).Matrix
		var best []Segment
		total, top, weights := 0.0, math.Inf(-1), map[Segment]float64{}
		segmentations(scores, 0, nil, 0, func(slots []Segment, score float64) {
			total += math.Exp(score)
			if score > top {
				best, top = slots, score
			}
			for _, s := range slots {
				weights[s] += math.Exp(score)
			}
		})
		var l Lattice
		if got := l.Viterbi(nil, scores); !slices.Equal(got, best) {
			t.Fatalf("the best segmentation is %v, not %v", best, got)
		}
		l.ForwardBackward(scores, nil)
		for s, weight := range weights {
			if got := l.Marginal(s); math.Abs(got-weight/total) > 1e-4 {
				t.Fatalf("%v has marginal %v, not %v", s, weight/total, got)
			}
		}
	})
}

func TestLatticeStaysFiniteOnExtremeScores(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	scores, marginals := nn.NewParam(2000, 30, 100, rng).Matrix, kernel.NewMatrix(2000, 30)
	var l Lattice
	slots := l.Viterbi(nil, scores)
	l.ForwardBackward(scores, &marginals)
	for _, s := range slots {
		if p := l.Marginal(s); !(p >= 0 && p <= 1) {
			t.Fatalf("%v has marginal %v", s, p)
		}
	}
}
