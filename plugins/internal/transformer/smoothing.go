package transformer

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// A few channels of every layer norm's output are many times larger than the rest, and would leave those only a few
// of a byte's steps. So such a channel is scaled down by the root of its excess, and its weights up (SmoothQuant;
// Xiao et al., 2023). That halves the error of the vectors. The channels are the same for any text.
var calibrationTexts = []string{
	"hello", "sure", "good morning, how are you today?", "send 20 dollars to Maria on Friday", "i don't know",
	"the train to Lyon leaves at 9:15.", "why was my order cancelled", "Turn the kitchen lights off, please!",
}

// calibrator runs the layers once, and quantises each matrix when its input is first seen.
type calibrator struct {
	nn.Eager
	// pending gives the weights of the projections that read a layer norm.
	pending map[*projection]func() nn.Matrix
}

func (c *calibrator) Apply(layer nn.Layer, in ...*nn.Matrix) *nn.Matrix {
	if d, ok := layer.(*dense); ok && c.pending[d.projection] != nil {
		d.weights.smoothing = smoothingFor(*in[0])
		d.weights.set(c.pending[d.projection](), nn.Int8)
	}
	return c.Eager.Apply(layer, in...)
}

func (c *calibrator) run(e *Encoder) {
	in := e.Input()
	defer in.Release()
	for _, text := range calibrationTexts {
		in.Add(text, nil)
	}
	l := e.newLayers(&in.windows)
	x := new(nn.Matrix)
	e.embed(x, &in.windows)
	for i := range l.blocks {
		x = applyBlock(c, l, i, x, 0)
	}
}

// smoothingFor returns what to multiply each channel by.
func smoothingFor(x nn.Matrix) []float32 {
	factors := make([]float32, x.Cols)
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			factors[j] = max(factors[j], value, -value)
		}
	}
	median := slices.Sorted(slices.Values(factors))[x.Cols/2]
	for j, reach := range factors {
		factors[j] = 1
		if median > 0 && reach > median {
			// Coarse steps keep the last bits, in which processors differ, out of the stored weights.
			const stepsPerOctave, mostOctaves = 4, 8
			octaves := min(math.Log2(float64(reach/median))/2, mostOctaves)
			factors[j] = float32(math.Exp2(-math.Round(octaves*stepsPerOctave) / stepsPerOctave))
		}
	}
	return factors
}

// unsmooth scales weights, which have a column for each channel, to make up for the factors.
func unsmooth(weights nn.Matrix, factors []float32) {
	inverse := make([]float32, len(factors))
	for j, factor := range factors {
		inverse[j] = 1 / factor
	}
	for i := range weights.Rows {
		kernel.Mul(weights.Row(i), weights.Row(i), inverse)
	}
}

// smoothed reports whether a projection reads a layer norm.
func smoothed(name part) bool { return name.module == "qkv" || name.module == "up" }
