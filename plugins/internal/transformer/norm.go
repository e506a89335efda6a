package transformer

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// affine holds a layer norm's weights.
type affine struct{ gain, bias *nn.Param }

// apply sets dst to the normalised sum of x and y.
func (w *affine) apply(dst, x, y []float32, epsilon float32) {
	a, b := kernel.AddNormalize(dst, x, y, epsilon)
	kernel.ScaleShift(dst, dst, w.gain.Data, w.bias.Data, a, b)
}

// layerNorm adds its two inputs, as a residual connection does, and normalises each row (Ba et al., 2016).
type layerNorm struct {
	*affine
	epsilon float32

	normalised nn.Matrix
}

func (l *layerNorm) Params() []*nn.Param { return []*nn.Param{l.gain, l.bias} }

func (l *layerNorm) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	for i := range out.Rows {
		l.apply(out.Row(i), in[0].Row(i), in[1].Row(i), l.epsilon)
	}
}

// Backward normalises again, which is cheaper than keeping the result.
func (l *layerNorm) Backward(p *nn.Pass) {
	x, y := p.In[0], p.In[1]
	l.normalised.Resize(1, x.Cols)
	z, n := l.normalised.Data, float32(x.Cols)
	for i := range x.Rows {
		a, b := kernel.AddNormalize(z, x.Row(i), y.Row(i), l.epsilon)
		kernel.Affine(z, z, a, b)
		grad, dz := p.DOut.Row(i), p.DIn[0].Row(i)
		kernel.MulAdd(p.Grads[0].Data, grad, z)
		kernel.Add(p.Grads[1].Data, grad)
		// d(x+y) = a (dz - mean(dz) - z mean(dz z))
		kernel.Mul(dz, grad, l.gain.Data)
		mean, along := kernel.Dot(grad, l.gain.Data)/n, kernel.Dot(dz, z)/n
		kernel.Affine(dz, dz, a, -a*mean)
		kernel.Axpy(dz, z, -a*along)
	}
	copy(p.DIn[1].Data, p.DIn[0].Data)
}
