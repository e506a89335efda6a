package nn

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
)

// columnGroups is how many partial sums make the gradient of a Wide's input. It is fixed, so that the number
// of threads cannot change the order of a sum; further threads share the rows of each.
const columnGroups = 2

// columnPieces is how many pieces to cut a Wide's columns into: one for each thread, and as many in every group.
func columnPieces() int { return (parallel.Threads() + columnGroups - 1) / columnGroups * columnGroups }

// Wide computes x·W in training, for weights too large for the cache. Each thread keeps to its own columns
// of W in the forward pass, in W's gradient and in the update, so that the weights travel little between cores.
type Wide struct {
	W *Param
	// dOutT and dInT are transposes: turning these small matrices costs less than turning W.
	dOutT Matrix
	dInT  [columnGroups]Matrix
}

// Params implements Layer.
func (w *Wide) Params() []*Param {
	w.W.byColumns = true
	return []*Param{w.W}
}

// Forward implements Layer.
func (w *Wide) Forward(out *Matrix, in ...*Matrix) {
	out.Resize(in[0].Rows, w.W.Cols)
	pieces := columnPieces()
	parallel.For(pieces, func(piece int) {
		from, to := parallel.Range(w.W.Cols, vectorLanes, piece, pieces)
		own := out.ColRange(from, to)
		for i := range own.Rows {
			clear(own.Row(i))
		}
		kernel.Product(own, *in[0], w.W.ColRange(from, to))
	})
}

// Backward implements Layer.
func (w *Wide) Backward(p *Pass) {
	pieces := columnPieces()
	w.dOutT.Resize(p.DOut.Cols, p.DOut.Rows)
	parallel.For(pieces, func(piece int) {
		from, to := parallel.Range(w.W.Cols, vectorLanes, piece, pieces)
		dOut := p.DOut.ColRange(from, to)
		kernel.Transpose(w.dOutT.RowRange(from, to), dOut)
		kernel.ProductT(p.Grads[0].ColRange(from, to), *p.In[0], dOut)
	})
	for group := range w.dInT {
		w.dInT[group].Resize(w.W.Rows, p.DOut.Rows)
	}
	perGroup := pieces / columnGroups
	parallel.For(pieces, func(piece int) {
		group := piece / perGroup
		from, to := parallel.Range(w.W.Cols, vectorLanes, group, columnGroups)
		top, bottom := parallel.Range(w.W.Rows, 1, piece%perGroup, perGroup)
		rows, dInT := w.W.RowRange(top, bottom), w.dInT[group].RowRange(top, bottom)
		clear(dInT.Data)
		kernel.Product(dInT, rows.ColRange(from, to), w.dOutT.RowRange(from, to))
	})
	for _, partial := range w.dInT[1:] {
		kernel.Add(w.dInT[0].Data, partial.Data)
	}
	kernel.Transpose(*p.DIn[0], w.dInT[0])
}
