package nn

import (
	"fmt"
	"hash"
	"hash/crc32"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// minTensor is the shortest vector that gorgonia does not mistake for a scalar.
const minTensor = 2

// asTensor wraps data. Batches differ in size and gorgonia's shapes are fixed, so every value
// travels as a flat vector and the ops keep the true shapes.
func asTensor(data []float32) gorgonia.Value {
	if len(data) < minTensor {
		data = append(make([]float32, 0, minTensor), data...)[:minTensor]
	}
	return tensor.New(tensor.WithBacking(data))
}

// signature is the part of gorgonia.Op that all our ops share.
type signature struct {
	// name is unique in a graph, or gorgonia would merge two ops into one.
	name string
	// in and scalar say which inputs, and whether the output, are scalars and not vectors.
	in     []bool
	scalar bool
}

func (s *signature) Arity() int            { return len(s.in) }
func (s *signature) ReturnsPtr() bool      { return false }
func (s *signature) CallsExtern() bool     { return false }
func (s *signature) OverwritesInput() int  { return -1 }
func (s *signature) WriteHash(h hash.Hash) { fmt.Fprint(h, s.name) }
func (s *signature) Hashcode() uint32      { return crc32.ChecksumIEEE([]byte(s.name)) }
func (s *signature) String() string        { return s.name }

func (s *signature) Type() hm.Type {
	var types []hm.Type
	for _, scalar := range append(s.in[:len(s.in):len(s.in)], s.scalar) {
		if scalar {
			types = append(types, tensor.Float32)
		} else {
			types = append(types, gorgonia.TensorType{Dims: 1, Of: tensor.Float32})
		}
	}
	return hm.NewFnType(types...)
}

func (s *signature) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	if s.scalar {
		return tensor.ScalarShape(), nil
	}
	return tensor.Shape{minTensor}, nil
}

// forwardOp runs a layer. It owns the layer's output and the gradients of its inputs.
type forwardOp struct {
	signature
	pass    Pass
	layer   Layer
	forward func(out *Matrix, in ...*Matrix)
}

func (op *forwardOp) Do(...gorgonia.Value) (gorgonia.Value, error) {
	op.forward(op.pass.Out, op.pass.In...)
	if op.scalar {
		return gorgonia.NewF32(op.pass.Out.Data[0]), nil
	}
	return asTensor(op.pass.Out.Data), nil
}

func (op *forwardOp) DiffWRT(inputs int) []bool {
	all := make([]bool, inputs)
	for i := range all {
		all[i] = true
	}
	return all
}

// SymDiff adds a node that runs the backward step and yields the first child's gradient, and a
// node after it for each other child.
func (op *forwardOp) SymDiff(children gorgonia.Nodes, output, grad *gorgonia.Node) (gorgonia.Nodes, error) {
	grads := make(gorgonia.Nodes, len(children))
	for i := range grads {
		after := gorgonia.Nodes{output, grad}
		in := []bool{op.scalar, op.scalar}
		if i > 0 {
			after, in = grads[:1:1], []bool{false}
		}
		back := &backwardOp{signature{name: fmt.Sprintf("∂%s/∂%d", op.name, i), in: in}, op, i}
		node, err := gorgonia.ApplyOp(back, slices.Clone(after)...)
		if err != nil {
			return nil, err
		}
		grads[i] = node
	}
	return grads, nil
}

// backwardOp yields the gradient of one child of a forwardOp.
type backwardOp struct {
	signature
	of    *forwardOp
	child int
}

func (op *backwardOp) Do(values ...gorgonia.Value) (gorgonia.Value, error) {
	p := &op.of.pass
	if op.child == 0 {
		*p.DOut = kernel.View(floats(values[1]), p.Out.Rows, p.Out.Cols)
		for i, in := range p.In {
			p.DIn[i].Reset(in.Rows, in.Cols)
		}
		op.of.layer.Backward(p)
	}
	if op.child < len(p.DIn) {
		return asTensor(p.DIn[op.child].Data), nil
	}
	return asTensor(p.Grads[op.child-len(p.DIn)].Data), nil
}

func floats(v gorgonia.Value) []float32 {
	if x, ok := v.(*gorgonia.F32); ok {
		return []float32{float32(*x)}
	}
	return v.(*tensor.Dense).Float32s()
}
