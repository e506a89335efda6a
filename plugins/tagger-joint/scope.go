package joint

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// The line between in scope and out lies a little under the evidence that 97 in 100 rightly answered
// examples have, but always high enough to stop gibberish and low enough to let new wording through.
const lowestLine, highestLine, steepness = 0.12, 0.36, 6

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
	if s.Least = lowestLine; len(tops) > 0 {
		slices.Sort(tops)
		s.Least = min(max(0.9*tops[len(tops)*3/100], lowestLine), highestLine)
	}
	return s
}

// none is the probability that no intent fits, given the evidence for the best.
func (s scope) none(evidence float32) float64 {
	return 1 / (1 + math.Exp(steepness*float64(evidence/max(s.Least, lowestLine)-1)))
}
