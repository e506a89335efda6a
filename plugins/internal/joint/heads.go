package joint

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// maxMeanPooling gives each utterance the largest value of every channel of its inputs, side by side, and
// then the mean of the last input.
type maxMeanPooling struct {
	nn.NoParams
	*nn.Layout
}

func (s maxMeanPooling) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	width, averaged := 0, in[len(in)-1]
	for _, m := range in {
		width += m.Cols
	}
	out.Reset(len(s.Ends), width+averaged.Cols)
	i := 0
	for start, end := range s.Sentences {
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

func (s maxMeanPooling) Backward(p *nn.Pass) {
	i := 0
	for start, end := range s.Sentences {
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

// detachedSoftmax turns intent scores into probabilities and passes no gradient back, so that the slots'
// loss does not train the intents.
type detachedSoftmax struct{ nn.NoParams }

func (detachedSoftmax) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	for i := range out.Rows {
		kernel.Softmax(out.Row(i), in[0].Row(i))
	}
}

func (detachedSoftmax) Backward(*nn.Pass) {}

// broadcastAdd adds each utterance's row of the second input to all its rows of the first.
type broadcastAdd struct {
	nn.NoParams
	*nn.Layout
}

func (s broadcastAdd) each(visit func(t, utterance int)) {
	i := 0
	for start, end := range s.Sentences {
		for t := start; t < end; t++ {
			visit(t, i)
		}
		i++
	}
}

func (s broadcastAdd) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	copy(out.Data, in[0].Data)
	s.each(func(t, i int) { kernel.Add(out.Row(t), in[1].Row(i)) })
}

func (s broadcastAdd) Backward(p *nn.Pass) {
	copy(p.DIn[0].Data, p.DOut.Data)
	s.each(func(t, i int) { kernel.Add(p.DIn[1].Row(i), p.DOut.Row(t)) })
}
