package nn

import (
	"fmt"
	"math"

	"gorgonia.org/gorgonia"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
)

const beta1, defaultBeta2, epsilon = 0.9, 0.999, 1e-8

// adam is a gorgonia.Solver for Params: AdamW (Loshchilov and Hutter, 2019). It clears the gradients as it goes,
// and of a sparse table it visits only the rows that the step touched. A weight's update reads no other
// weight, so the threads may share them in any way.
type adam struct {
	rate, beta2 float64
	steps       int
}

var _ gorgonia.Solver = (*adam)(nil)

// Step implements gorgonia.Solver.
func (a *adam) Step(model []gorgonia.ValueGrad) error {
	for _, weights := range model {
		p, ok := weights.(*Param)
		if !ok {
			return fmt.Errorf("the solver cannot update a %T", weights)
		}
		if p.m.Data == nil {
			p.m, p.v = kernel.NewMatrix(p.Rows, p.Cols), kernel.NewMatrix(p.Rows, p.Cols)
		}
		// The shards' gradients are summed into the first, which therefore needs all their rows.
		for _, other := range p.grads[1:] {
			for _, row := range other.rows {
				p.grads[0].Row(int(row))
			}
		}
	}
	a.steps++
	steps := float64(a.steps)
	biasCorrection := math.Sqrt(1-math.Pow(a.beta2, steps)) / (1 - math.Pow(beta1, steps))
	pieces := columnPieces()
	parallel.For(pieces, func(piece int) {
		for _, weights := range model {
			p := weights.(*Param)
			p.update(a.stepFor(p, biasCorrection), piece, pieces)
		}
	})
	for _, weights := range model {
		for _, g := range weights.(*Param).grads {
			g.forget()
		}
	}
	return nil
}

func (a *adam) stepFor(p *Param, biasCorrection float64) kernel.AdamStep {
	rate := float32(a.rate)
	if p.Rate != 0 {
		rate *= p.Rate
	}
	return kernel.AdamStep{
		Rate: rate * float32(biasCorrection), Keep: 1 - rate*p.Decay,
		Beta1: beta1, Beta2: float32(a.beta2), Epsilon: epsilon,
	}
}

// update changes one of some pieces of the weights.
func (p *Param) update(step kernel.AdamStep, piece, pieces int) {
	// apply updates the n weights from row i and column j on.
	apply := func(i, j, n int) {
		sum := p.grads[0].from(i)[j:][:n]
		for _, other := range p.grads[1:] {
			if grad := other.from(i); grad != nil {
				kernel.Add(sum, grad[j:])
				clear(grad[j:][:n])
			}
		}
		at := i*p.Cols + j
		kernel.Adam(p.Data[at:][:n], p.m.Data[at:], p.v.Data[at:], sum, &step)
	}
	switch {
	case p.Sparse:
		rows := p.grads[0].rows
		from, to := parallel.Range(len(rows), 1, piece, pieces)
		for _, row := range rows[from:to] {
			apply(int(row), 0, p.Cols)
		}
	case p.byColumns:
		from, to := parallel.Range(p.Cols, vectorLanes, piece, pieces)
		for i := range p.Rows {
			apply(i, from, to-from)
		}
	default:
		if from, to := parallel.Range(p.Rows, vectorLanes, piece, pieces); from < to {
			apply(from, 0, (to-from)*p.Cols)
			p.changed(from, to)
		}
	}
}
