package nn

import (
	"fmt"
	"math"

	"gorgonia.org/gorgonia"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// adam is a gorgonia.Solver for Params. It clears the gradients as it goes, and of a sparse table
// it visits only the rows that the step touched.
type adam struct {
	rate, beta2  float64
	parts, steps int
	// whole says that only the first part has a gradient.
	whole bool
	// zeros stands in for the gradient of a row that one of the parts did not touch.
	zeros [Parts][]float32
}

var _ gorgonia.Solver = (*adam)(nil)

const beta1 = 0.9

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
	}
	a.steps++
	correction := math.Sqrt(1-math.Pow(a.beta2, float64(a.steps))) / (1 - math.Pow(beta1, float64(a.steps)))
	inParts(a.parts, func(part int) {
		for _, weights := range model {
			a.update(weights.(*Param), part, correction)
		}
	})
	for _, weights := range model {
		for part := range Parts {
			weights.(*Param).grads[part].forget()
		}
	}
	return nil
}

// update changes one part's share of the rows.
func (a *adam) update(p *Param, part int, correction float64) {
	rate := float32(a.rate)
	if p.Rate != 0 {
		rate *= p.Rate
	}
	step := kernel.AdamStep{Rate: rate * float32(correction), Keep: 1 - rate*p.Decay, Beta1: beta1, Beta2: float32(a.beta2), Epsilon: 1e-8}
	own, other := &p.grads[part], &p.grads[1-part]
	if a.whole && !p.Sparse {
		// This doubles the gradient, which Adam does not notice, and spares reading a block of zeros.
		own, other = &p.grads[0], &p.grads[0]
	}
	if p.byColumns {
		from, to := p.columns(part, a.parts)
		for i := range p.Rows {
			kernel.Adam(p.Row(i)[from:to], p.m.Row(i)[from:], p.v.Row(i)[from:], own.Matrix.Row(i)[from:], other.Matrix.Row(i)[from:], &step)
		}
		return
	}
	if !p.Sparse {
		from, to := p.Rows*part/a.parts, p.Rows*(part+1)/a.parts
		at := from * p.Cols
		kernel.Adam(p.Data[at:to*p.Cols], p.m.Data[at:], p.v.Data[at:], own.Data[at:], other.Data[at:], &step)
		p.changed(from, to)
		return
	}
	if len(a.zeros[part]) < p.Cols {
		a.zeros[part] = make([]float32, p.Cols)
	}
	for _, row := range own.rows {
		i := int(row)
		rest := other.touched(i)
		if rest == nil {
			rest = a.zeros[part]
		} else if i%Parts != part {
			continue
		}
		kernel.Adam(p.Row(i), p.m.Row(i), p.v.Row(i), own.touched(i), rest, &step)
	}
}
