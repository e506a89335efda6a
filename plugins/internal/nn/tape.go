package nn

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
)

// tape is the ops of a differentiated graph, in gorgonia's order. Gorgonia's own tape machine hands every
// run to another thread and back, which can cost as much as the step.
type tape []*instruction

// instruction computes one node. That of a leaf only holds its value, and is not on the tape.
type instruction struct {
	do       func(...gorgonia.Value) (gorgonia.Value, error)
	operands []*instruction
	values   []gorgonia.Value
	value    gorgonia.Value
}

func newTape(graph *gorgonia.ExprGraph) (tape, error) {
	nodes, err := gorgonia.Sort(graph)
	if err != nil {
		return nil, fmt.Errorf("ordering the network: %w", err)
	}
	var t tape
	byNode := map[int64]*instruction{}
	for _, node := range slices.Backward(nodes) {
		in := &instruction{value: node.Value()}
		byNode[node.ID()] = in
		switch op := node.Op().(type) {
		case nil:
			continue
		case gorgonia.UnsafeDoer:
			// This adds up the gradients of a node with several readers. Nothing else reads them, so it may overwrite one.
			in.do = op.UnsafeDo
		default:
			in.do = op.Do
		}
		for children := graph.From(node.ID()); children.Next(); {
			in.operands = append(in.operands, byNode[children.Node().ID()])
		}
		in.values = make([]gorgonia.Value, len(in.operands))
		t = append(t, in)
	}
	return t, nil
}

func (t tape) run() (err error) {
	for _, in := range t {
		for i, operand := range in.operands {
			in.values[i] = operand.value
		}
		in.value, err = in.do(in.values...)
		if err != nil {
			return fmt.Errorf("running the network: %w", err)
		}
	}
	return nil
}
