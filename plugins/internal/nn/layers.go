package nn

import (
	"math"
	"math/rand/v2"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
)

// Linear computes x·W + B. It holds nothing about a batch, so shards and goroutines may share it.
type Linear struct {
	// B is one row, or nil for no bias.
	W, B *Param
}

// NewLinear returns a layer with random weights and a bias of zero.
func NewLinear(in, out int, rng *rand.Rand) Linear {
	return Linear{NewParam(in, out, 1/math.Sqrt(3*float64(in)), rng), NewParam(1, out, 0, nil)}
}

// Params implements Layer.
func (l Linear) Params() []*Param {
	if l.B == nil {
		return []*Param{l.W}
	}
	return []*Param{l.W, l.B}
}

// Forward implements Layer.
func (l Linear) Forward(out *Matrix, in ...*Matrix) {
	out.Resize(in[0].Rows, l.W.Cols)
	l.forward(*out, *in[0])
}

// ForwardParallel implements ParallelLayer.
func (l Linear) ForwardParallel(out *Matrix, in ...*Matrix) {
	out.Resize(in[0].Rows, l.W.Cols)
	parallel.Ranges(out.Rows, rowGrain(l.W.Matrix), func(from, to int) {
		l.forward(out.RowRange(from, to), in[0].RowRange(from, to))
	})
}

func (l Linear) forward(out, in Matrix) {
	if l.B == nil {
		clear(out.Data)
	} else {
		for i := range out.Rows {
			copy(out.Row(i), l.B.Data)
		}
	}
	kernel.Product(out, in, l.W.Matrix)
}

// Backward implements Layer.
func (l Linear) Backward(p *Pass) {
	Product(*p.DIn[0], *p.DOut, l.W.Transposed())
	ProductT(p.Grads[0].Matrix, *p.In[0], *p.DOut)
	if l.B != nil {
		for i := range p.DOut.Rows {
			kernel.Add(p.Grads[1].Data, p.DOut.Row(i))
		}
	}
}

// Relu keeps what is positive.
type Relu struct{ NoParams }

// InPlace implements InPlaceLayer.
func (Relu) InPlace() {}

// Forward implements Layer.
func (Relu) Forward(out *Matrix, in ...*Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	kernel.Relu(out.Data, in[0].Data)
}

// Backward implements Layer.
func (Relu) Backward(p *Pass) { kernel.ReluGrad(p.DIn[0].Data, p.DOut.Data, p.Out.Data) }

// Lookup gives a row of Table for each of IDs, and zeros for a negative one. With an input, it
// picks the rows of that and needs no Table.
type Lookup struct {
	Table *Param
	IDs   []int32
}

// Params implements Layer.
func (l *Lookup) Params() []*Param {
	if l.Table == nil {
		return nil
	}
	return []*Param{l.Table}
}

// Forward implements Layer.
func (l *Lookup) Forward(out *Matrix, in ...*Matrix) {
	var table *Matrix
	if l.Table != nil {
		table = &l.Table.Matrix
	} else {
		table = in[0]
	}
	out.Resize(len(l.IDs), table.Cols)
	for i, id := range l.IDs {
		if id < 0 {
			clear(out.Row(i))
		} else {
			copy(out.Row(i), table.Row(int(id)))
		}
	}
}

// Backward implements Layer.
func (l *Lookup) Backward(p *Pass) {
	for i, id := range l.IDs {
		switch {
		case id < 0:
		case l.Table != nil:
			kernel.Add(p.Grads[0].Row(int(id)), p.DOut.Row(i))
		default:
			kernel.Add(p.DIn[0].Row(int(id)), p.DOut.Row(i))
		}
	}
}

// dropout zeroes a random share of its input and scales up the rest. Inference leaves it out.
type dropout struct {
	NoParams
	share float64
	rng   *rand.Rand
	// A row's mask is a random window on pool, which costs one random number and not one a value.
	pool   []float32
	starts []int
}

// Forward implements Layer.
func (d *dropout) Forward(out *Matrix, in ...*Matrix) {
	const windows = 4096
	x := in[0]
	for len(d.pool) < windows+x.Cols {
		d.pool = append(d.pool, 0)
		if d.rng.Float64() >= d.share {
			d.pool[len(d.pool)-1] = float32(1 / (1 - d.share))
		}
	}
	out.Resize(x.Rows, x.Cols)
	d.starts = d.starts[:0]
	for i := range x.Rows {
		d.starts = append(d.starts, d.rng.IntN(windows))
		kernel.Mul(out.Row(i), x.Row(i), d.pool[d.starts[i]:])
	}
}

// Backward implements Layer.
func (d *dropout) Backward(p *Pass) {
	for i, start := range d.starts {
		kernel.Mul(p.DIn[0].Row(i), p.DOut.Row(i), d.pool[start:])
	}
}

// CrossEntropy is the loss of a softmax over each row of scores, summed over the rows.
type CrossEntropy struct {
	NoParams
	// Targets gives each row's class. A row with a negative one costs nothing.
	Targets []int32
	// Weight multiplies the loss.
	Weight float32
	// Smoothing is label smoothing: the share of each target that is spread over all the classes.
	Smoothing float32

	probabilities Matrix
}

// Forward implements Layer.
func (c *CrossEntropy) Forward(out *Matrix, in ...*Matrix) {
	scores := in[0]
	c.probabilities.Resize(scores.Rows, scores.Cols)
	var loss float32
	for i, target := range c.Targets {
		if target < 0 {
			continue
		}
		row, probabilities := scores.Row(i), c.probabilities.Row(i)
		top := kernel.Largest(row)
		sum := kernel.Exp(probabilities, row, top)
		kernel.Affine(probabilities, probabilities, 1/sum, 0)
		loss += top + float32(math.Log(float64(sum))) - (1-c.Smoothing)*row[target]
		if c.Smoothing > 0 {
			for _, x := range row {
				loss -= c.Smoothing / float32(len(row)) * x
			}
		}
	}
	out.Resize(1, 1)
	out.Data[0] = c.Weight * loss
}

// Backward implements Layer.
func (c *CrossEntropy) Backward(p *Pass) {
	scale := c.Weight * p.DOut.Data[0]
	for i, target := range c.Targets {
		if target >= 0 {
			row := p.DIn[0].Row(i)
			kernel.Affine(row, c.probabilities.Row(i), scale, -scale*c.Smoothing/float32(len(row)))
			row[target] -= scale * (1 - c.Smoothing)
		}
	}
}
