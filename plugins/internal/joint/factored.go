package joint

import (
	"math/rand/v2"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/slotkind"
)

// factorisedLinear is a linear layer each of whose outputs has the sum of some shared rows as its weights.
// So a rare label learns from the others of its kind and from the others of its role.
type factorisedLinear struct {
	// parts has a row for each factor; sums lists the rows of each output.
	parts, bias *nn.Param
	sums        [][]int32

	rows, grad nn.Matrix
	plain      nn.Param
}

// newSlotScorer returns a layer that gives the CRF its scores.
func newSlotScorer(labels []nlu.Label, width int, rng *rand.Rand) *factorisedLinear {
	sums, parts := factors(labels)
	f := &factorisedLinear{
		parts: nn.NewParam(parts, width, factorDeviation, rng), bias: nn.NewParam(1, len(sums), 0, nil), sums: sums,
	}
	f.parts.Decay, f.bias.Decay = weightDecay, weightDecay
	kernel.Affine(f.bias.Data, f.bias.Data, 0, initialSlotBias)
	return f
}

// share returns the layer for another shard.
func (f *factorisedLinear) share() factorisedLinear {
	return factorisedLinear{parts: f.parts, bias: f.bias, sums: f.sums}
}

func (f *factorisedLinear) Params() []*nn.Param { return []*nn.Param{f.parts, f.bias} }

// flatten returns the plain layer that does the same.
func (f *factorisedLinear) flatten() nn.Linear {
	f.rows.Reset(len(f.sums), f.parts.Cols)
	for i, sum := range f.sums {
		for _, part := range sum {
			kernel.Add(f.rows.Row(i), f.parts.Row(int(part)))
		}
	}
	f.plain.Resize(f.rows.Cols, f.rows.Rows)
	kernel.Transpose(f.plain.Matrix, f.rows)
	return nn.Linear{W: &f.plain, B: f.bias}
}

func (f *factorisedLinear) Forward(out *nn.Matrix, in ...*nn.Matrix) { f.flatten().Forward(out, in...) }

func (f *factorisedLinear) ForwardParallel(out *nn.Matrix, in ...*nn.Matrix) {
	f.flatten().ForwardParallel(out, in...)
}

func (f *factorisedLinear) Backward(p *nn.Pass) {
	nn.Product(*p.DIn[0], *p.DOut, f.rows)
	f.grad.Reset(f.rows.Rows, f.rows.Cols)
	nn.ProductT(f.grad, *p.DOut, *p.In[0])
	for i, sum := range f.sums {
		for _, part := range sum {
			kernel.Add(p.Grads[0].Row(int(part)), f.grad.Row(i))
		}
	}
	for i := range p.DOut.Rows {
		kernel.Add(p.Grads[1].Data, p.DOut.Row(i))
	}
}

// factors lists the shared parts of each of the CRF's scores, and counts the parts.
func factors(labels []nlu.Label) (sums [][]int32, parts int) {
	type part struct {
		place int
		nlu.Label
		kind, role, group string
	}
	numbers := numberer[part]{}
	for place := range crf.ScoresPerLabel {
		for _, label := range labels {
			kind, role := slotkind.Split(label)
			sum := []int32{
				numbers.of(part{place: place, Label: label}),
				numbers.of(part{place: place}),
				numbers.of(part{place: place, kind: kind}),
			}
			if role != "" {
				sum = append(sum, numbers.of(part{place: place, role: role}))
			}
			if label.Group != "" {
				sum = append(sum, numbers.of(part{place: place, group: label.Group}))
			}
			sums = append(sums, sum)
		}
	}
	return sums, len(numbers)
}

// numberer gives things the numbers from 0 on, in the order in which it meets them.
type numberer[T comparable] map[T]int32

func (n numberer[T]) of(thing T) int32 {
	number, known := n[thing]
	if !known {
		number = int32(len(n))
		n[thing] = number
	}
	return number
}
