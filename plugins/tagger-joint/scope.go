package joint

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// scope says what the linear model's evidence is worth. It is learned from held-out examples, so it
// suits the amount of data and the language.
type scope struct {
	// Sharpness turns evidence into the logarithm of odds between intents.
	Sharpness float32 `json:"sharpness"`
	// Least is the evidence at which a text is as likely to be out of scope as in.
	Least float32 `json:"least"`
}

func learnScope(evidence kernel.Matrix, intent func(row int) int32) scope {
	var s scope
	chances, bestLoss := make([]float32, evidence.Cols), math.Inf(1)
	for sharpness := float32(4); sharpness <= 16; sharpness++ {
		loss := 0.0
		for i := range evidence.Rows {
			kernel.Affine(chances, evidence.Row(i), sharpness, 0)
			kernel.Softmax(chances, chances)
			loss -= math.Log(float64(chances[intent(i)]) + 1e-3)
		}
		if loss < bestLoss {
			s.Sharpness, bestLoss = sharpness, loss
		}
	}
	var tops []float32
	for i := range evidence.Rows {
		if top := kernel.Largest(evidence.Row(i)); evidence.Row(i)[intent(i)] == top {
			tops = append(tops, top)
		}
	}
	slices.Sort(tops)
	if len(tops) > 0 {
		s.Least = tops[int(float64(len(tops))*x("quantile", 0.03))]
	}
	return s
}

// none is the probability that no intent fits, given the evidence for the best.
func (s scope) none(evidence float32) float64 {
	least := max(x("floor", 0.12), min(x("cap", 0.35), x("lscale", 1)*float64(s.Least)))
	return 1 / (1 + math.Exp(x("steep", 5)*(float64(evidence)/least-1)))
}
