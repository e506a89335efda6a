package transformer

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// Pooling says how a text's vector comes from those of its pieces.
type Pooling string

// The poolings of sentence-transformers that are supported.
const (
	Mean Pooling = "mean"
	CLS  Pooling = "cls"
	Max  Pooling = "max"
)

// pool is a layer each of whose rows is the mean, or the maximum, of a set of its input's rows. An empty set
// gives zeros.
type pool struct {
	nn.NoParams
	largest bool
	// rows holds the sets end to end, and sets where each ends.
	rows []int32
	sets nn.Layout
}

func (l *pool) reset() {
	l.rows = l.rows[:0]
	l.sets.Reset()
}

func (l *pool) addRange(from, to int) {
	for row := from; row < to; row++ {
		l.rows = append(l.rows, int32(row))
	}
}

func (l *pool) endSet() { l.sets.End(len(l.rows)) }

func (l *pool) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Reset(len(l.sets.Ends), in[0].Cols)
	for i := range out.Rows {
		start, end := l.sets.Sentence(i)
		pooled := out.Row(i)
		for n, row := range l.rows[start:end] {
			x := in[0].Row(int(row))
			if !l.largest {
				kernel.Axpy(pooled, x, 1/float32(end-start))
			} else if n == 0 {
				copy(pooled, x)
			} else {
				kernel.Max(pooled, pooled, x)
			}
		}
	}
}

func (l *pool) Backward(p *nn.Pass) {
	for i := range p.Out.Rows {
		start, end := l.sets.Sentence(i)
		for _, row := range l.rows[start:end] {
			dx := p.DIn[0].Row(int(row))
			if l.largest {
				kernel.MaxGrad(dx, p.DOut.Row(i), p.In[0].Row(int(row)), p.Out.Row(i))
			} else {
				kernel.Axpy(dx, p.DOut.Row(i), 1/float32(end-start))
			}
		}
	}
}
