// Package nn trains and stores the plugins' neural networks.
//
// A Layer is a forward and a backward function over the vector kernels. For training, a Graph makes
// each layer a gorgonia op: gorgonia derives the backward graph and puts the ops in order. For
// inference, an Eager calls the same Forward functions directly. The example shows the whole cycle.
package nn

import (
	"fmt"
	"math/rand/v2"

	"gorgonia.org/gorgonia"
)

// Layer is one step of a network. A layer that holds anything about a batch (word numbers,
// lengths, targets) serves one shard or one goroutine; its Params are shared.
type Layer interface {
	// Params lists the weights. In one graph a Param belongs to one layer.
	Params() []*Param
	// Forward sizes out, with Resize or Reset, and fills it. It leaves its inputs alone.
	Forward(out *Matrix, in ...*Matrix)
	// Backward adds to the pass's DIn and Grads.
	Backward(p *Pass)
}

// ParallelLayer has a second form of Forward, with the same result, that uses all the free cores. A Graph
// calls that one. Inference does not, as its cores are better spent on other calls.
type ParallelLayer interface {
	Layer
	ForwardParallel(out *Matrix, in ...*Matrix)
}

// Pass is what a layer's backward step works on.
type Pass struct {
	// In and Out are as Forward left them.
	In  []*Matrix
	Out *Matrix
	// DOut is the loss's gradient by Out. The layer may overwrite it.
	DOut *Matrix
	// DIn has the shapes of In and starts at zero.
	DIn []*Matrix
	// Grads has the order of Params.
	Grads []*Gradient
}

// Node is a layer's output in a graph. Any number of later layers may read it.
type Node struct {
	node *gorgonia.Node
	out  *Matrix
}

// Graph is one shard's copy of a network.
type Graph struct {
	graph  *gorgonia.ExprGraph
	shard  int
	rng    *rand.Rand
	params []*Param
	leaves gorgonia.Nodes
	ops    int
	err    error
	cost   Node
	tape   tape
}

// Apply adds a layer that reads the given nodes. It must have an input or a Param.
// A mistake is reported when the graph is compiled.
func (g *Graph) Apply(layer Layer, in ...Node) Node { return g.apply(layer, false, in) }

// Dropout implements Runner.
func (g *Graph) Dropout(x Node, share float64) Node {
	return g.Apply(&dropout{share: share, rng: g.rng}, x)
}

func (g *Graph) apply(layer Layer, scalar bool, in []Node) Node {
	if g.err != nil {
		return Node{}
	}
	op := &forwardOp{layer: layer, pass: Pass{Out: new(Matrix), DOut: new(Matrix)}}
	op.forward = layer.Forward
	if l, ok := layer.(ParallelLayer); ok {
		op.forward = l.ForwardParallel
	}
	var children gorgonia.Nodes
	for _, n := range in {
		children = append(children, n.node)
		op.pass.In = append(op.pass.In, n.out)
		op.pass.DIn = append(op.pass.DIn, new(Matrix))
	}
	for _, p := range layer.Params() {
		value := p.Value()
		leaf := gorgonia.NewVector(g.graph, gorgonia.Float32, gorgonia.WithShape(value.Size()),
			gorgonia.WithName(fmt.Sprint("weights", len(g.leaves))), gorgonia.WithValue(value))
		g.params, g.leaves, children = append(g.params, p), append(g.leaves, leaf), append(children, leaf)
		op.pass.Grads = append(op.pass.Grads, p.gradient(g.shard))
	}
	g.ops++
	name := fmt.Sprintf("%T#%d", layer, g.ops)
	op.signature = signature{name: name, in: make([]bool, len(children)), scalar: scalar}
	node, err := gorgonia.ApplyOp(op, children...)
	if err != nil {
		g.err = fmt.Errorf("layer %T: %w", layer, err)
	}
	return Node{node, op.pass.Out}
}

// Net is one shard's copy of a network, with the inputs that its layers read.
type Net interface {
	// Build applies the layers and returns the losses: nodes whose values are summed and minimised.
	Build(g *Graph) []Node
	// Feed gives the layers some examples, at least one, by their numbers. Losses are to be
	// multiplied by weight, which is one over the size of the whole batch.
	Feed(examples []int, weight float32)
}

// compile builds a shard's graph, and has gorgonia differentiate it.
func compile(net Net, shard int, rng *rand.Rand) (*Graph, error) {
	g := &Graph{graph: gorgonia.NewGraph(), shard: shard, rng: rng}
	g.cost = g.apply(total{}, true, net.Build(g))
	if g.err != nil {
		return nil, g.err
	}
	if _, err := gorgonia.Grad(g.cost.node, g.leaves...); err != nil {
		return nil, fmt.Errorf("differentiating the network: %w", err)
	}
	g.tape, g.err = newTape(g.graph)
	return g, g.err
}

// run computes the loss and adds to the gradients.
func (g *Graph) run() (float32, error) {
	if err := g.tape.run(); err != nil {
		return 0, err
	}
	return g.cost.out.Data[0], nil
}

// total sums every value of its inputs.
type total struct{ NoParams }

func (total) Forward(out *Matrix, in ...*Matrix) {
	out.Reset(1, 1)
	for _, m := range in {
		for _, x := range m.Data {
			out.Data[0] += x
		}
	}
}

func (total) Backward(p *Pass) {
	for _, m := range p.DIn {
		for i := range m.Data {
			m.Data[i] = p.DOut.Data[0]
		}
	}
}

// NoParams is embedded by layers that have no weights.
type NoParams struct{}

// Params implements Layer.
func (NoParams) Params() []*Param { return nil }
