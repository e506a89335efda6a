package nn

import "github.com/nluhost/nluhost/plugins/internal/kernel"

// Wide computes x·W for weights too large for the cache, in a net that gets whole batches (see
// Plan.Whole). The parts share the weights, where with Linear each reads them all.
type Wide struct {
	W *Param
	// dOutT and dInT are transposes: turning these small matrices costs less than turning W.
	dOutT, dInT Matrix
}

// Params implements Layer.
func (w *Wide) Params() []*Param { return []*Param{w.W} }

// Forward implements Layer.
func (w *Wide) Forward(out *Matrix, in ...*Matrix) {
	const lanes = 16
	out.Reset(in[0].Rows, w.W.Cols)
	cut := func(part int) int { return min(out.Cols, (out.Cols*part/Parts+lanes-1)/lanes*lanes) }
	inParts(Parts, func(part int) {
		from, to := cut(part), cut(part+1)
		kernel.Product(out.ColRange(from, to), *in[0], w.W.ColRange(from, to))
	})
}

// Backward implements Layer. A part takes the rows of W that it also updates.
func (w *Wide) Backward(p *Pass) {
	w.dOutT.Resize(p.DOut.Cols, p.DOut.Rows)
	w.dInT.Reset(w.W.Rows, p.DOut.Rows)
	kernel.Transpose(w.dOutT, *p.DOut)
	inParts(Parts, func(part int) {
		from, to := w.W.Rows*part/Parts, w.W.Rows*(part+1)/Parts
		kernel.Product(w.dInT.RowRange(from, to), w.W.RowRange(from, to), w.dOutT)
		kernel.ProductT(p.Grads[0].RowRange(from, to), p.In[0].ColRange(from, to), *p.DOut)
	})
	kernel.Transpose(*p.DIn[0], w.dInT)
}
