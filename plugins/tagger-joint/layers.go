package joint

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// layout places a batch's utterances, none of them empty, among its rows.
type layout struct{ ends []int }

// sentences yields where each utterance starts and ends.
func (l *layout) sentences(yield func(start, end int) bool) {
	start := 0
	for _, end := range l.ends {
		if !yield(start, end) {
			return
		}
		start = end
	}
}

// bags gives each item the sum of some rows of a table.
type bags struct {
	table *nn.Param
	// offsets holds where each row starts in the table, and the layout which belong to each item.
	offsets []int32
	layout
	// extra holds further rows for some items.
	extra []hint
}

func (b *bags) reset() { b.offsets, b.ends, b.extra = b.offsets[:0], b.ends[:0], b.extra[:0] }

func (b *bags) add(row int32) { b.offsets = append(b.offsets, row*int32(b.table.Cols)) }

func (b *bags) endItem() { b.ends = append(b.ends, len(b.offsets)) }

func (b *bags) Params() []*nn.Param { return []*nn.Param{b.table} }

func (b *bags) Forward(out *nn.Matrix, _ ...*nn.Matrix) {
	out.Reset(len(b.ends), b.table.Cols)
	i := 0
	for start, end := range b.sentences {
		kernel.SumRows(out.Row(i), b.table.Data, b.offsets[start:end])
		i++
	}
	for _, h := range b.extra {
		kernel.Add(out.Row(int(h.item)), b.table.Row(int(h.number)))
	}
}

func (b *bags) Backward(p *nn.Pass) {
	i := 0
	for start, end := range b.sentences {
		for _, offset := range b.offsets[start:end] {
			kernel.Add(p.Grads[0].Row(int(offset/int32(b.table.Cols))), p.DOut.Row(i))
		}
		i++
	}
	for _, h := range b.extra {
		kernel.Add(p.Grads[0].Row(int(h.number)), p.DOut.Row(int(h.item)))
	}
}

// withFeatures adds a projection of the featurizers' vectors to its input.
type withFeatures struct {
	weights  *nn.Param
	features nn.Matrix
}

func (w *withFeatures) Params() []*nn.Param { return []*nn.Param{w.weights} }

func (w *withFeatures) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	copy(out.Data, in[0].Data)
	kernel.Product(*out, w.features, w.weights.Matrix)
}

func (w *withFeatures) Backward(p *nn.Pass) {
	copy(p.DIn[0].Data, p.DOut.Data)
	kernel.ProductT(p.Grads[0].Matrix, w.features, *p.DOut)
}

// neighbours puts each row between the row before it and the row after it.
type neighbours struct {
	nn.NoParams
	*layout
}

// each visits, for every row t, the values of the input that it takes and their place in its output.
func (n neighbours) each(cols int, visit func(t, from, to, at int)) {
	for start, end := range n.sentences {
		for t := start; t < end; t++ {
			first := max(start, t-1)
			visit(t, first*cols, min(end, t+2)*cols, (first-t+1)*cols)
		}
	}
}

func (n neighbours) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Reset(in[0].Rows, 3*in[0].Cols)
	n.each(in[0].Cols, func(t, from, to, at int) { copy(out.Row(t)[at:], in[0].Data[from:to]) })
}

func (n neighbours) Backward(p *nn.Pass) {
	n.each(p.In[0].Cols, func(t, from, to, at int) { kernel.Add(p.DIn[0].Data[from:to], p.DOut.Row(t)[at:]) })
}

// sweep carries context along an utterance, and adds it to its first input. The second input has a
// fresh value and a gate's score for each channel; half the channels average from left to right and
// half from right to left. Unlike an LSTM it needs no matrix product between one word and the next, so
// one utterance runs nearly as fast as a batch.
type sweep struct {
	nn.NoParams
	*layout
	states, keep nn.Matrix
	zeros, carry []float32
}

// each visits every row of every utterance for both halves of the channels, each half in its own
// direction or in the reverse of it. Last is the state before row t.
func (s *sweep) each(reverse bool, visit func(t, from, to int, last []float32, first bool)) {
	width := s.states.Cols
	for start, end := range s.sentences {
		for half := range 2 {
			from, to := half*width/2, (half+1)*width/2
			for i := range end - start {
				t := start + i
				if (half == 1) != reverse {
					t = end - 1 - i
				}
				last := s.zeros
				if before := t - 1 + 2*half; start <= before && before < end {
					last = s.states.Row(before)[from:]
				}
				visit(t, from, to, last, i == 0)
			}
		}
	}
}

func (s *sweep) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	rows, width := in[0].Rows, in[0].Cols
	s.states.Resize(rows, width)
	s.keep.Resize(rows, width)
	s.zeros = sized(s.zeros, width)
	s.each(false, func(t, from, to int, last []float32, _ bool) {
		row := in[1].Row(t)
		kernel.Gate(s.states.Row(t)[from:to], s.keep.Row(t)[from:], last, row[from:], row[width+from:])
	})
	out.Resize(rows, width)
	copy(out.Data, in[0].Data)
	kernel.Add(out.Data, s.states.Data)
}

func (s *sweep) Backward(p *nn.Pass) {
	width := s.states.Cols
	copy(p.DIn[0].Data, p.DOut.Data)
	s.carry = sized(s.carry, width)
	s.each(true, func(t, from, to int, last []float32, first bool) {
		if first {
			clear(s.carry)
		}
		grad := p.DIn[1].Row(t)
		kernel.GateGrad(grad[from:to], grad[width+from:], s.carry, p.DOut.Row(t)[from:], s.keep.Row(t)[from:], last, p.In[1].Row(t)[from:])
	})
}
