package nn

import "math/rand/v2"

// Runner applies layers. A network that is wired against it serves both training, where it is a Graph
// and N is Node, and inference, where it is an Eager and N is *Matrix.
type Runner[N any] interface {
	Apply(layer Layer, in ...N) N
	// Dropout hides this share of the values in training, and does nothing in inference.
	Dropout(x N, share float64) N
}

// InPlaceLayer is a layer whose Forward may write over its only input, which no other layer may read.
type InPlaceLayer interface {
	Layer
	InPlace()
}

// Eager runs each layer as it is applied. It keeps its memory from pass to pass, and serves one goroutine.
type Eager struct {
	// outputs holds a matrix for each layer, of which used are taken.
	outputs []*Matrix
	used    int
	in      []*Matrix
	rng     *rand.Rand
	dropout dropout
}

// Reset begins a pass, which reuses the outputs of the last.
func (e *Eager) Reset() { e.used = 0 }

// Apply implements Runner. An InPlaceLayer overwrites its input.
func (e *Eager) Apply(layer Layer, in ...*Matrix) *Matrix {
	// The copy keeps the caller's arguments off the heap.
	e.in = append(e.in[:0], in...)
	if _, inPlace := layer.(InPlaceLayer); inPlace {
		layer.Forward(e.in[0], e.in...)
		return e.in[0]
	}
	if e.used == len(e.outputs) {
		e.outputs = append(e.outputs, new(Matrix))
	}
	out := e.outputs[e.used]
	e.used++
	layer.Forward(out, e.in...)
	return out
}

// Dropout implements Runner. It does nothing unless the Eager came from a Graph.
func (e *Eager) Dropout(x *Matrix, share float64) *Matrix {
	if e.rng == nil {
		return x
	}
	if e.dropout.rng == nil || e.dropout.share != share {
		e.dropout = dropout{share: share, rng: e.rng}
	}
	return e.Apply(&e.dropout, x)
}

// Eager returns a runner for layers that take part in training but are not trained, and so need no gradients.
func (g *Graph) Eager() Eager { return Eager{rng: g.rng} }
