package transformer

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// matrix is a large matrix of weights: exact, or quantised.
type matrix struct {
	exact     nn.Matrix
	quantized kernel.Weights
	// smoothing, if any, multiplies each row of the input before that is quantised.
	smoothing []float32
}

// set takes the transpose, as PyTorch stores it, and may change it.
func (m *matrix) set(transposed nn.Matrix, precision nn.Precision) {
	if precision == nn.Float32 {
		m.exact = transpose(transposed)
		return
	}
	if m.smoothing != nil {
		unsmooth(transposed, m.smoothing)
	}
	m.quantized = kernel.QuantizeWeights(transposed)
}

func transpose(m nn.Matrix) nn.Matrix {
	t := kernel.NewMatrix(m.Cols, m.Rows)
	kernel.Transpose(t, m)
	return t
}

// multiply sets out to base + x·m. Base may be out itself.
func (m *matrix) multiply(out, base, x nn.Matrix, scratch *kernel.Activations) {
	if m.exact.Data == nil {
		scratch.Set(x, m.smoothing)
		kernel.Product8(out, base, scratch, &m.quantized)
		return
	}
	for i := range out.Rows {
		copy(out.Row(i), base.Row(i))
	}
	kernel.Product(out, x, m.exact)
}

// projection holds the weights of a dense layer. It has an adapter only during fine-tuning.
type projection struct {
	weights matrix
	bias    *nn.Param
	*adapter
}

// dense computes x·W + bias, and adds the adapter's x·A·B if there is one.
type dense struct {
	*projection
	scratch *kernel.Activations

	low, dLow nn.Matrix
}

func (l *dense) Params() []*nn.Param { return []*nn.Param{l.bias, l.a, l.b} }

func (l *dense) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	x := *in[0]
	out.Resize(x.Rows, l.bias.Cols)
	l.weights.multiply(*out, kernel.Repeat(l.bias.Data, x.Rows), x, l.scratch)
	if l.adapter != nil {
		l.low.Reset(x.Rows, l.a.Cols)
		kernel.Product(l.low, x, l.a.Matrix)
		kernel.Product(*out, l.low, l.b.Matrix)
	}
}

func (l *dense) Backward(p *nn.Pass) {
	grad, dx := *p.DOut, *p.DIn[0]
	for i := range grad.Rows {
		kernel.Add(p.Grads[0].Data, grad.Row(i))
	}
	l.dLow.Reset(grad.Rows, l.a.Cols)
	kernel.Product(l.dLow, grad, l.b.Transposed())
	kernel.ProductT(p.Grads[2].Matrix, l.low, grad)
	l.transposed.multiply(dx, dx, grad, l.scratch)
	kernel.Product(dx, l.dLow, l.a.Transposed())
	kernel.ProductT(p.Grads[1].Matrix, *p.In[0], l.dLow)
}
