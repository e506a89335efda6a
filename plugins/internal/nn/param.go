package nn

import (
	"math/rand/v2"
	"sync"

	"gorgonia.org/gorgonia"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// Matrix is what flows between layers: a row for each token, word or utterance.
type Matrix = kernel.Matrix

// Param is a matrix of weights. For inference, &Param{Matrix: m} is all that is needed.
type Param struct {
	Matrix
	// Sparse marks a table of which a step touches few rows. Only those are updated.
	Sparse bool
	// Rate scales the learning rate for these weights; zero means 1.
	Rate float32
	// Decay is the share of a weight that an update removes, for each unit of learning rate.
	Decay float32

	// byColumns shares the update among the threads by columns, and not by rows.
	byColumns bool
	// grads has a gradient for each shard.
	grads []*Gradient
	// m and v are Adam's moments.
	m, v       Matrix
	transposed Matrix
	transpose  sync.Once
}

// NewParam returns weights drawn from a normal distribution with this deviation, which may be zero.
func NewParam(rows, cols int, deviation float64, rng *rand.Rand) *Param {
	p := &Param{Matrix: kernel.NewMatrix(rows, cols)}
	if deviation != 0 {
		for i := range p.Data {
			p.Data[i] = float32(deviation * rng.NormFloat64())
		}
	}
	return p
}

// Transposed returns the weights' transpose, which a backward pass multiplies by. From the first
// call on, the solver keeps it up to date. The weights must not be sparse.
func (p *Param) Transposed() Matrix {
	p.transpose.Do(func() {
		p.transposed = kernel.NewMatrix(p.Cols, p.Rows)
		p.changed(0, p.Rows)
	})
	return p.transposed
}

// changed copies some rows to the transpose, if there is one.
func (p *Param) changed(from, to int) {
	if p.transposed.Data != nil {
		kernel.Transpose(p.transposed.ColRange(from, to), p.RowRange(from, to))
	}
}

// Value implements gorgonia.ValueGrad.
func (p *Param) Value() gorgonia.Value { return asTensor(p.Data) }

// Grad implements gorgonia.ValueGrad: it returns a dense copy of the gradient, summed over the shards.
func (p *Param) Grad() (gorgonia.Value, error) {
	sum := kernel.NewMatrix(p.Rows, p.Cols)
	for _, g := range p.grads {
		for i := range p.Rows {
			if row := g.from(i); row != nil {
				kernel.Add(sum.Row(i), row)
			}
		}
	}
	return asTensor(sum.Data), nil
}

// gradient gives a shard an empty gradient. Shards must ask in order.
func (p *Param) gradient(shard int) *Gradient {
	g := &Gradient{}
	if p.Sparse {
		g.Matrix, g.places = kernel.NewMatrix(0, p.Cols), make([]int32, p.Rows)
	} else {
		g.Matrix = kernel.NewMatrix(p.Rows, p.Cols)
	}
	p.grads = append(p.grads[:shard], g)
	return g
}

// Gradient collects one shard's gradient of a Param. Layers add to it and the solver clears it.
// For dense weights Matrix has their shape; for sparse ones use Row only.
type Gradient struct {
	Matrix
	// A sparse gradient packs its rows: rows lists them, and places holds each one's place plus 1.
	rows, places []int32
}

// Row returns the gradient of row i of the weights. It is valid until the next call.
func (g *Gradient) Row(i int) []float32 {
	if g.places != nil && g.places[i] == 0 {
		g.rows = append(g.rows, int32(i))
		g.places[i] = int32(len(g.rows))
		if len(g.rows) > g.Rows {
			grown := kernel.NewMatrix(2*len(g.rows), g.Cols)
			copy(grown.Data, g.Data)
			g.Matrix = grown
		}
	}
	return g.from(i)[:g.Cols]
}

// from returns the gradient from row i on, or nil if that row has none.
func (g *Gradient) from(i int) []float32 {
	if g.places != nil {
		i = int(g.places[i]) - 1
	}
	if i < 0 || i >= g.Rows {
		return nil
	}
	return g.Data[i*g.Cols:]
}

// forget empties a sparse gradient whose values are already zero.
func (g *Gradient) forget() {
	for _, i := range g.rows {
		g.places[i] = 0
	}
	g.rows = g.rows[:0]
}
