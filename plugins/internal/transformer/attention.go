package transformer

import (
	"math"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// scoreColumns bounds the heads that are worked on at once, so that a long window's scores stay in the cache.
const scoreColumns = 512

// attention is multi-head self-attention (Vaswani et al., 2017) within each window. Its input has queries, keys
// and values side by side. It keeps nothing between its steps, so all the blocks of a pass share one.
//
// Scores have a row for each key, and a column for each query of each head. A softmax then runs down columns,
// which fills whole vectors even for a text of five words.
type attention struct {
	nn.NoParams
	encoder *Encoder
	input   *windows

	queries, grads, weights, dScores, sums nn.Matrix
}

// heads is some of the heads over one window.
type heads struct {
	start, end  int
	first, last int
	size        int
}

// of returns head h's part of a matrix with a row for each piece.
func (g heads) of(m nn.Matrix, h int) nn.Matrix {
	return nn.Matrix{Rows: g.end - g.start, Cols: g.size, Stride: m.Stride, Data: m.Data[g.start*m.Stride+h*g.size:]}
}

// ofTransposed is of for a matrix with a column for each piece.
func (g heads) ofTransposed(m nn.Matrix, h int) nn.Matrix {
	return nn.Matrix{Rows: g.size, Cols: g.end - g.start, Stride: m.Stride, Data: m.Data[h*g.size*m.Stride+g.start:]}
}

// ofScores returns head h's square of scores.
func (g heads) ofScores(m nn.Matrix, h int) nn.Matrix {
	return m.ColRange((h-g.first)*m.Rows, (h-g.first+1)*m.Rows)
}

func (l *attention) groups(yield func(heads) bool) {
	e := l.encoder
	for start, end := range l.input.Sentences {
		step := max(1, scoreColumns/(end-start))
		for first := 0; first < e.Heads; first += step {
			if !yield(heads{start, end, first, min(first+step, e.Heads), e.Width / e.Heads}) {
				return
			}
		}
	}
}

func split(qkv *nn.Matrix) (q, k, v nn.Matrix) {
	width := qkv.Cols / 3
	return qkv.ColRange(0, width), qkv.ColRange(width, 2*width), qkv.ColRange(2*width, 3*width)
}

func transposeInto(dst *nn.Matrix, src nn.Matrix) {
	dst.Resize(src.Cols, src.Rows)
	kernel.Transpose(*dst, src)
}

func (e *Encoder) scoreScale() float32 { return float32(1 / math.Sqrt(float64(e.Width/e.Heads))) }

// attend sets l.weights to how much each query of a group takes from each key.
func (l *attention) attend(g heads, k nn.Matrix) {
	e, n := l.encoder, g.end-g.start
	l.weights.Reset(n, n*(g.last-g.first))
	for h := g.first; h < g.last; h++ {
		scores := g.ofScores(l.weights, h)
		if e.Buckets > 0 {
			for key := range n {
				copy(scores.Row(key), e.distances.Row(h)[e.Window-key:])
			}
		}
		kernel.Product(scores, g.of(k, h), g.ofTransposed(l.queries, h))
	}
	l.sums.Resize(2, l.weights.Cols)
	kernel.SoftmaxColumns(l.weights, e.scoreScale(), l.sums.Data)
}

func (l *attention) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	q, k, v := split(in[0])
	out.Reset(q.Rows, q.Cols)
	transposeInto(&l.queries, q)
	for g := range l.groups {
		l.attend(g, k)
		for h := g.first; h < g.last; h++ {
			kernel.ProductT(g.of(*out, h), g.ofScores(l.weights, h), g.of(v, h))
		}
	}
}

func (l *attention) Backward(p *nn.Pass) {
	q, k, v := split(p.In[0])
	dq, dk, dv := split(p.DIn[0])
	transposeInto(&l.queries, q)
	transposeInto(&l.grads, *p.DOut)
	for g := range l.groups {
		l.attend(g, k)
		l.dScores.Reset(l.weights.Rows, l.weights.Cols)
		for h := g.first; h < g.last; h++ {
			kernel.Product(g.of(dv, h), g.ofScores(l.weights, h), g.of(*p.DOut, h))
			kernel.Product(g.ofScores(l.dScores, h), g.of(v, h), g.ofTransposed(l.grads, h))
		}
		l.throughSoftmax()
		for h := g.first; h < g.last; h++ {
			kernel.Product(g.of(dk, h), g.ofScores(l.dScores, h), g.of(q, h))
			kernel.ProductT(g.of(dq, h), g.ofScores(l.dScores, h), g.of(k, h))
		}
	}
}

// throughSoftmax turns the gradient by the weights, in l.dScores, into that by the scores.
func (l *attention) throughSoftmax() {
	mean, scale := l.sums.Row(0), l.encoder.scoreScale()
	clear(mean)
	for key := range l.weights.Rows {
		kernel.MulAdd(mean, l.weights.Row(key), l.dScores.Row(key))
	}
	for key := range l.weights.Rows {
		row := l.dScores.Row(key)
		kernel.Axpy(row, mean, -1)
		kernel.Mul(row, row, l.weights.Row(key))
	}
	kernel.Affine(l.dScores.Data, l.dScores.Data, scale, 0)
}

// layOutDistances gives each head a row of MPNet's bias, with that for query - key = d at column Window + d.
func (e *Encoder) layOutDistances() {
	if e.Buckets == 0 {
		return
	}
	e.distances = kernel.NewMatrix(e.Heads, 2*e.Window)
	for h := range e.Heads {
		for i := range e.distances.Cols {
			// The scores are scaled later, and the bias must not be.
			e.distances.Row(h)[i] = e.buckets.Row(bucket(i - e.Window))[h] / e.scoreScale()
		}
	}
}

// bucket is T5's (Raffel et al., 2020): half of them for each direction, the near distances with one each,
// and the far ones with two for each doubling.
func bucket(distance int) int {
	const half, near = mpnetBuckets / 2, mpnetBuckets / 4
	switch {
	case distance < 0:
		return half + bucket(-distance)
	case distance < near:
		return distance
	}
	return min(near+int(2*math.Log2(float64(distance)/near)), half-1)
}
