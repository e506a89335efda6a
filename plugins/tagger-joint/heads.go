package joint

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// summary gives each utterance the largest value of every channel of its inputs, side by side, and
// then the mean of the last input.
type summary struct {
	nn.NoParams
	*layout
}

func (s summary) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	width, averaged := 0, in[len(in)-1]
	for _, m := range in {
		width += m.Cols
	}
	out.Reset(len(s.ends), width+averaged.Cols)
	i := 0
	for start, end := range s.sentences {
		row := out.Row(i)
		for _, m := range in {
			top := row[:copy(row, m.Row(start))]
			for t := start + 1; t < end; t++ {
				kernel.Max(top, top, m.Row(t))
			}
			row = row[m.Cols:]
		}
		for t := start; t < end; t++ {
			kernel.Axpy(row, averaged.Row(t), 1/float32(end-start))
		}
		i++
	}
}

func (s summary) Backward(p *nn.Pass) {
	i := 0
	for start, end := range s.sentences {
		grad, row := p.DOut.Row(i), p.Out.Row(i)
		for n, m := range p.In {
			for t := start; t < end; t++ {
				kernel.MaxGrad(p.DIn[n].Row(t), grad, m.Row(t), row)
			}
			grad, row = grad[m.Cols:], row[m.Cols:]
		}
		for t := start; t < end; t++ {
			kernel.Axpy(p.DIn[len(p.In)-1].Row(t), grad, 1/float32(end-start))
		}
		i++
	}
}

// belief turns intent scores into probabilities and passes no gradient back: the slots are told the
// intent, but may not bend it.
type belief struct{ nn.NoParams }

func (belief) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	for i := range out.Rows {
		kernel.Softmax(out.Row(i), in[0].Row(i))
	}
}

func (belief) Backward(*nn.Pass) {}

// spread adds each utterance's row of the second input to all its rows of the first.
type spread struct {
	nn.NoParams
	*layout
}

func (s spread) each(visit func(t, utterance int)) {
	i := 0
	for start, end := range s.sentences {
		for t := start; t < end; t++ {
			visit(t, i)
		}
		i++
	}
}

func (s spread) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	copy(out.Data, in[0].Data)
	s.each(func(t, i int) { kernel.Add(out.Row(t), in[1].Row(i)) })
}

func (s spread) Backward(p *nn.Pass) {
	copy(p.DIn[0].Data, p.DOut.Data)
	s.each(func(t, i int) { kernel.Add(p.DIn[1].Row(i), p.DOut.Row(t)) })
}

// factored is a linear layer each of whose outputs has the sum of some shared rows as its weights.
// So a rare label learns from the others of its kind and from the others of its role.
type factored struct {
	// parts has a row for each factor; sums lists the rows of each output.
	parts, bias *nn.Param
	sums        [][]int32

	rows, grad nn.Matrix
	plain      nn.Param
}

func (f *factored) Params() []*nn.Param { return []*nn.Param{f.parts, f.bias} }

// flatten returns the plain layer that does the same.
func (f *factored) flatten() nn.Linear {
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

func (f *factored) Forward(out *nn.Matrix, in ...*nn.Matrix) { f.flatten().Forward(out, in...) }

func (f *factored) ForwardParallel(out *nn.Matrix, in ...*nn.Matrix) {
	f.flatten().ForwardParallel(out, in...)
}

func (f *factored) Backward(p *nn.Pass) {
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
