// Package nn trains and stores the plugins' neural networks.
//
// A Layer is a forward and a backward function over the vector kernels. For training, a Graph makes
// each layer a gorgonia op: gorgonia derives the backward graph and its tape machine runs both. For
// inference, call the same Forward functions directly. The example shows the whole cycle.
package nn

import (
	"fmt"
	"reflect"

	"gorgonia.org/gorgonia"
)

// Layer is one step of a network. A layer that holds anything about a batch (word numbers,
// lengths, targets) serves one part or one goroutine; its Params are shared.
type Layer interface {
	// Params lists the weights. In one graph a Param belongs to one layer.
	Params() []*Param
	// Forward sizes out, with Resize or Reset, and fills it. It leaves its inputs alone.
	Forward(out *Matrix, in ...*Matrix)
	// Backward adds to the pass's DIn and Grads.
	Backward(p *Pass)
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

// Graph is one part's copy of a network.
type Graph struct {
	graph  *gorgonia.ExprGraph
	part   int
	params []*Param
	leaves gorgonia.Nodes
	ops    int
	err    error
	// run computes the loss and adds to the gradients.
	run func() (float32, error)
}

// Apply adds a layer that reads the given nodes. It must have an input or a Param.
// A mistake is reported when the graph is compiled.
func (g *Graph) Apply(layer Layer, in ...Node) Node { return g.apply(layer, false, in) }

func (g *Graph) apply(layer Layer, scalar bool, in []Node) Node {
	if g.err != nil {
		return Node{}
	}
	op := &forwardOp{layer: layer, pass: Pass{Out: new(Matrix), DOut: new(Matrix)}}
	var children gorgonia.Nodes
	for _, n := range in {
		children = append(children, n.node)
		op.pass.In = append(op.pass.In, n.out)
		op.pass.DIn = append(op.pass.DIn, new(Matrix))
	}
	for _, p := range layer.Params() {
		if g.part == 0 {
			p.prepare()
		}
		value := p.Value()
		leaf := gorgonia.NewVector(g.graph, gorgonia.Float32, gorgonia.WithShape(value.Size()),
			gorgonia.WithName(fmt.Sprint("weights", len(g.leaves))), gorgonia.WithValue(value))
		g.params, g.leaves, children = append(g.params, p), append(g.leaves, leaf), append(children, leaf)
		op.pass.Grads = append(op.pass.Grads, &p.grads[g.part])
	}
	g.ops++
	op.signature = signature{name: fmt.Sprintf("%T#%d", layer, g.ops), in: make([]bool, len(children)), scalar: scalar}
	node, err := gorgonia.ApplyOp(op, children...)
	if err != nil {
		g.err = fmt.Errorf("layer %T: %w", layer, err)
	}
	return Node{node, op.pass.Out}
}

// Net is one part's copy of a network, with the inputs that its layers read.
type Net interface {
	// Build applies the layers and returns the losses: nodes whose values are summed and minimised.
	Build(g *Graph) []Node
	// Feed gives the layers some examples, at least one, by their numbers. Losses are to be
	// multiplied by weight, which is one over the size of the whole batch.
	Feed(examples []int, weight float32)
}

// compile builds a net's graph, has gorgonia differentiate it, and readies the tape machine.
func compile(net Net, part int) (*Graph, error) {
	g := &Graph{graph: gorgonia.NewGraph(), part: part}
	cost := g.apply(total{}, true, net.Build(g))
	if g.err != nil {
		return nil, g.err
	}
	if _, err := gorgonia.Grad(cost.node, g.leaves...); err != nil {
		return nil, fmt.Errorf("differentiating the network: %w", err)
	}
	machine := gorgonia.NewTapeMachine(g.graph)
	runTape := onThisThread(machine.Run, machine.Prog(), machine.RunAll)
	g.run = func() (float32, error) {
		machine.Reset()
		if err := runTape(); err != nil {
			return 0, fmt.Errorf("running the network: %w", err)
		}
		return cost.out.Data[0], nil
	}
	return g, nil
}

// onThisThread returns a function that runs a program's whole tape. RunAll does that too, but hands it
// to another thread and back, which can cost as much as the step. Run does not, but the tape that it
// takes has no accessor.
func onThisThread[Tape any](run func(Tape) error, program any, runAll func() error) func() error {
	field := reflect.ValueOf(program).Elem().FieldByName("instructions")
	if !field.IsValid() || field.Type() != reflect.TypeFor[Tape]() {
		return runAll
	}
	tape := *(*Tape)(field.Addr().UnsafePointer())
	return func() error { return run(tape) }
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
