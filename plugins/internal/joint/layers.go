package joint

import (
	"slices"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// embeddingBag gives each token the sum of some rows of a table.
type embeddingBag struct {
	embeddings *nn.Param
	// offsets holds where each row starts in the table, and the layout which belong to each token.
	offsets []int32
	nn.Layout
	// extra holds further rows for some tokens.
	extra []match
}

func (b *embeddingBag) reset() { b.offsets, b.Ends, b.extra = b.offsets[:0], b.Ends[:0], b.extra[:0] }

func (b *embeddingBag) add(row int32) { b.offsets = append(b.offsets, row*int32(b.embeddings.Cols)) }

func (b *embeddingBag) endToken() { b.End(len(b.offsets)) }

func (b *embeddingBag) Params() []*nn.Param { return []*nn.Param{b.embeddings} }

func (b *embeddingBag) Forward(out *nn.Matrix, _ ...*nn.Matrix) {
	out.Reset(len(b.Ends), b.embeddings.Cols)
	i := 0
	for start, end := range b.Sentences {
		kernel.SumRows(out.Row(i), b.embeddings.Data, b.offsets[start:end])
		i++
	}
	for _, h := range b.extra {
		kernel.Add(out.Row(int(h.token)), b.embeddings.Row(int(h.number)))
	}
}

func (b *embeddingBag) Backward(p *nn.Pass) {
	i := 0
	for start, end := range b.Sentences {
		for _, offset := range b.offsets[start:end] {
			kernel.Add(p.Grads[0].Row(int(offset/int32(b.embeddings.Cols))), p.DOut.Row(i))
		}
		i++
	}
	for _, h := range b.extra {
		kernel.Add(p.Grads[0].Row(int(h.number)), p.DOut.Row(int(h.token)))
	}
}

// withFeatures adds a projection of the featurizers' vectors to its input.
type withFeatures struct {
	weights  *nn.Param
	features nn.Matrix
}

func (w *withFeatures) reset() { w.features.Resize(0, w.weights.Rows) }

// add adds a row for a token, and returns it.
func (w *withFeatures) add(blocks []featureBlock, batch *sdk.Batch, tok token) []float32 {
	f := &w.features
	from := len(f.Data)
	for i, block := range blocks {
		if tok.index == notInBatch {
			f.Data = append(f.Data, make([]float32, block.Width)...)
			continue
		}
		f.Data = append(f.Data, batch.Features[i].Row(int(tok.index))...)
		row := f.Data[len(f.Data)-block.Width:]
		kernel.Affine(row, row, block.Scale, 0)
	}
	f.Rows++
	return f.Data[from:]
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

// windowSize is how many tokens the first layer sees at once.
const windowSize = 3

// concatWindow puts each row between the row before it and the row after it.
type concatWindow struct {
	nn.NoParams
	*nn.Layout
}

// each visits, for every row t, the values of the input that it takes and their place in its output.
func (n concatWindow) each(cols int, visit func(t, from, to, at int)) {
	for start, end := range n.Sentences {
		for t := start; t < end; t++ {
			first := max(start, t-1)
			visit(t, first*cols, min(end, t+2)*cols, (first-t+1)*cols)
		}
	}
}

func (n concatWindow) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Reset(in[0].Rows, windowSize*in[0].Cols)
	n.each(in[0].Cols, func(t, from, to, at int) { copy(out.Row(t)[at:], in[0].Data[from:to]) })
}

func (n concatWindow) Backward(p *nn.Pass) {
	n.each(p.In[0].Cols, func(t, from, to, at int) { kernel.Add(p.DIn[0].Data[from:to], p.DOut.Row(t)[at:]) })
}

// qrnnPooling is the recurrent pooling of a quasi-recurrent network (Bradbury et al., 2017), added to its first input.
// The second input has a candidate value and a forget gate's logit for each channel; half the channels average from
// left to right and half from right to left. Unlike an LSTM it needs no matrix product between one word and the
// next, so one utterance runs nearly as fast as a batch.
type qrnnPooling struct {
	nn.NoParams
	*nn.Layout
	states, forget nn.Matrix
	zeros, carry   []float32
}

// each visits every row of every utterance for both halves of the channels, each half in its own
// direction or in the reverse of it. Last is the state before row t.
func (s *qrnnPooling) each(reverse bool, visit func(t, from, to int, last []float32, first bool)) {
	width := s.states.Cols
	for start, end := range s.Sentences {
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

func (s *qrnnPooling) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	rows, width := in[0].Rows, in[0].Cols
	s.states.Resize(rows, width)
	s.forget.Resize(rows, width)
	s.zeros = sized(s.zeros, width)
	s.each(false, func(t, from, to int, last []float32, _ bool) {
		row := in[1].Row(t)
		kernel.Gate(s.states.Row(t)[from:to], s.forget.Row(t)[from:], last, row[from:], row[width+from:])
	})
	out.Resize(rows, width)
	copy(out.Data, in[0].Data)
	kernel.Add(out.Data, s.states.Data)
}

func (s *qrnnPooling) Backward(p *nn.Pass) {
	width := s.states.Cols
	copy(p.DIn[0].Data, p.DOut.Data)
	s.carry = sized(s.carry, width)
	s.each(true, func(t, from, to int, last []float32, first bool) {
		if first {
			clear(s.carry)
		}
		grad, dOut, candidates := p.DIn[1].Row(t), p.DOut.Row(t)[from:], p.In[1].Row(t)[from:]
		kernel.GateGrad(grad[from:to], grad[width+from:], s.carry, dOut, s.forget.Row(t)[from:], last, candidates)
	})
}
