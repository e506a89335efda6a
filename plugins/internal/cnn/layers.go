package cnn

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// layout places the tokens of a batch of sentences, laid end to end.
type layout struct {
	// rows gives each token the row of its distinct input.
	rows []int32
	nn.Layout
}

func (l *layout) reset() {
	l.rows = l.rows[:0]
	l.Reset()
}

func (l *layout) endSentence() { l.End(len(l.rows)) }

// reach is the words from t+from up to and including t+to, around the word at t.
type reach struct{ from, to int }

func (r reach) width() int { return r.to - r.from + 1 }

// each calls visit for every token t with the tokens first:last in its reach and in its sentence.
func (l *layout) each(r reach, visit func(t, first, last int)) {
	for start, end := range l.Sentences {
		for t := start; t < end; t++ {
			visit(t, max(start, t+r.from), min(end, t+r.to+1))
		}
	}
}

// window finishes a convolution. Its input has a row for each distinct word, holding that word's
// products with the filters at every place in the window; a token's output is the bias plus one such
// product for each word in reach. So a word that a batch repeats is multiplied only once.
type window struct {
	*layout
	reach
	bias    *nn.Param
	offsets []int32
}

func (w *window) Params() []*nn.Param { return []*nn.Param{w.bias} }

// offset is where products holds what token i gives to token t.
func (w *window) offset(products *nn.Matrix, t, i int) int {
	return int(w.rows[i])*products.Stride + (i-t-w.from)*w.bias.Cols
}

func (w *window) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(len(w.rows), w.bias.Cols)
	w.each(w.reach, func(t, first, last int) {
		w.offsets = w.offsets[:0]
		for i := first; i < last; i++ {
			w.offsets = append(w.offsets, int32(w.offset(in[0], t, i)))
		}
		copy(out.Row(t), w.bias.Data)
		kernel.SumRows(out.Row(t), in[0].Data, w.offsets)
	})
}

func (w *window) Backward(p *nn.Pass) {
	w.each(w.reach, func(t, first, last int) {
		grad := p.DOut.Row(t)
		kernel.Add(p.Grads[0].Data, grad)
		for i := first; i < last; i++ {
			kernel.Add(p.DIn[0].Data[w.offset(p.DIn[0], t, i):][:len(grad)], grad)
		}
	})
}

// pool takes the relu of each filter's largest output within reach.
type pool struct {
	nn.NoParams
	*layout
	reach
}

func (m *pool) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Reset(in[0].Rows, in[0].Cols)
	m.each(m.reach, func(t, first, last int) {
		top := out.Row(t)
		for i := first; i < last; i++ {
			kernel.Max(top, top, in[0].Row(i))
		}
	})
}

func (m *pool) Backward(p *nn.Pass) {
	m.each(m.reach, func(t, first, last int) {
		for i := first; i < last; i++ {
			kernel.MaxGrad(p.DIn[0].Row(i), p.DOut.Row(t), p.In[0].Row(i), p.Out.Row(t))
		}
	})
}

// merge is the relu of the sum of its inputs.
type merge struct{ nn.NoParams }

func (merge) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	copy(out.Data, in[0].Data)
	for _, x := range in[1:] {
		kernel.Add(out.Data, x.Data)
	}
	kernel.Relu(out.Data, out.Data)
}

func (merge) Backward(p *nn.Pass) {
	for _, grad := range p.DIn {
		kernel.ReluGrad(grad.Data, p.DOut.Data, p.Out.Data)
	}
}

// withFeatures puts a row of features after each row of its input.
type withFeatures struct {
	nn.NoParams
	features nn.Matrix
}

func (w *withFeatures) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols+w.features.Cols)
	for i := range out.Rows {
		copy(out.Row(i), in[0].Row(i))
		copy(out.Row(i)[in[0].Cols:], w.features.Row(i))
	}
}

func (w *withFeatures) Backward(p *nn.Pass) {
	for i := range p.DOut.Rows {
		copy(p.DIn[0].Row(i), p.DOut.Row(i))
	}
}
