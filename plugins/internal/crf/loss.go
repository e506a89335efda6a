package crf

import (
	"math"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// The loss has an L2 penalty on what a score's size has beyond a threshold. Without it, scores on small data grow
// past maxScore, where their gradient is wrong, and training diverges.
const penaltyThreshold, penaltyWeight = 6, 0.01

// Loss is a layer that gives the negative log likelihood of the gold slots, times Weight.
type Loss struct {
	nn.NoParams
	// Layout places the utterances, none of them empty, among the rows of the scores.
	Layout *nn.Layout
	// Gold counts rows from the start of the batch.
	Gold   []Segment
	Weight float32

	lattice Lattice
	// grad is the gradient of the log partition function and of the penalty.
	grad, excess nn.Matrix
}

// eachGoldScore visits the place of every score that the gold slots use.
func (l *Loss) eachGoldScore(cols int, visit func(at int)) {
	labels := cols / ScoresPerLabel
	for _, slot := range l.Gold {
		start, last, label := int(slot.Start), int(slot.End-1), int(slot.Label)
		visit(start*cols + label)
		for t := start; t <= last; t++ {
			visit(t*cols + labels + label)
		}
		visit(last*cols + 2*labels + label)
	}
}

// Forward implements nn.Layer.
func (l *Loss) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	scores := in[0]
	l.grad.Resize(scores.Rows, scores.Cols)
	loss := 0.0
	l.eachGoldScore(scores.Cols, func(at int) { loss -= float64(scores.Data[at]) })
	for start, end := range l.Layout.Sentences {
		marginals := l.grad.RowRange(start, end)
		l.lattice.ForwardBackward(scores.RowRange(start, end), &marginals)
		for _, scale := range l.lattice.scale {
			loss += math.Log(float64(scale))
		}
	}
	l.excess.Resize(scores.Rows, scores.Cols)
	kernel.Clamp(l.excess.Data, scores.Data, penaltyThreshold)
	kernel.Axpy(l.excess.Data, scores.Data, -1)
	loss += penaltyWeight / 2 * float64(kernel.Dot(l.excess.Data, l.excess.Data))
	kernel.Axpy(l.grad.Data, l.excess.Data, -penaltyWeight)
	out.Resize(1, 1)
	out.Data[0] = l.Weight * float32(loss)
}

// Backward implements nn.Layer.
func (l *Loss) Backward(p *nn.Pass) {
	scale := l.Weight * p.DOut.Data[0]
	kernel.Affine(p.DIn[0].Data, l.grad.Data, scale, epsilon)
	l.eachGoldScore(l.grad.Cols, func(at int) { p.DIn[0].Data[at] -= scale })
}
