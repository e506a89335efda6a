package nn

import "github.com/nluhost/nluhost/plugins/internal/kernel"

// Wide computes x·W for weights too large for the cache, in a net that gets whole batches (see
// Plan.Whole). Each part keeps to its own columns of W in every pass and in the update, so that the
// weights never travel between cores.
type Wide struct {
	W *Param
	// dOutT and dInT are transposes: turning these small matrices costs less than turning W.
	dOutT, dInT [Parts]Matrix
}

// Params implements Layer.
func (w *Wide) Params() []*Param {
	w.W.byColumns = true
	return []*Param{w.W}
}

// columns gives one of some parts its share of the columns, in whole vectors.
func (p *Param) columns(part, parts int) (from, to int) {
	const lanes = 16
	cut := func(part int) int { return min(p.Cols, (p.Cols*part/parts+lanes-1)/lanes*lanes) }
	return cut(part), cut(part + 1)
}

// Forward implements Layer.
func (w *Wide) Forward(out *Matrix, in ...*Matrix) {
	out.Resize(in[0].Rows, w.W.Cols)
	inParts(Parts, func(part int) {
		from, to := w.W.columns(part, Parts)
		own := out.ColRange(from, to)
		for i := range own.Rows {
			clear(own.Row(i))
		}
		kernel.Product(own, *in[0], w.W.ColRange(from, to))
	})
}

// Backward implements Layer.
func (w *Wide) Backward(p *Pass) {
	inParts(Parts, func(part int) {
		from, to := w.W.columns(part, Parts)
		dOut, dOutT, dInT := p.DOut.ColRange(from, to), &w.dOutT[part], &w.dInT[part]
		dOutT.Resize(dOut.Cols, dOut.Rows)
		dInT.Reset(w.W.Rows, dOut.Rows)
		kernel.Transpose(*dOutT, dOut)
		kernel.Product(*dInT, w.W.ColRange(from, to), *dOutT)
		kernel.ProductT(p.Grads[0].ColRange(from, to), *p.In[0], dOut)
	})
	kernel.Add(w.dInT[0].Data, w.dInT[1].Data)
	kernel.Transpose(*p.DIn[0], w.dInT[0])
}
