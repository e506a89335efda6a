// Package kernel holds the loops that the models spend their time in. Each has an AVX-512 form, an
// AVX2 form and a portable twin; the commonest also have a NEON and an SSE2 form. The best that the processor
// offers is used, unless NLUHOST_KERNELS names another, or the build has the noasm tag.
//
// A kernel works for the length of its first slice and panics if another is shorter. A result may
// overwrite an operand exactly, but not overlap it at an offset. Results do not depend on where in
// memory a slice lies; the forms differ in the last bits.
package kernel

import (
	"math"
	"os"
)

//go:generate go run -C gen . -out ../kernel_amd64.s -stubs ../stubs_amd64.go -pkg kernel

// level is one form of every kernel.
type level struct {
	name              string
	product           func(c, a, b Matrix, transposed bool)
	transpose         func(dst, src Matrix)
	sumRows           func(dst, table []float32, offsets []int32)
	add, relu         func(dst, x []float32)
	axpy              func(dst, x []float32, a float32)
	affine            func(dst, x []float32, a, b float32)
	mul, mulAdd, max  func(dst, x, y []float32)
	reluGrad          func(dst, grad, y []float32)
	maxGrad           func(dst, grad, x, top []float32)
	dot               func(x, y []float32) float32
	largest           func(x []float32) float32
	exp               func(dst, x []float32, shift float32) float32
	clamp             func(dst, x []float32, bound float32)
	gate              func(state, keep, last, fresh, score []float32)
	gateGrad          func(dFresh, dScore, carry, grad, keep, last, fresh []float32)
	adam              func(w, m, v, g []float32, rate, keep, beta1, beta2, epsilon float32)
	dots64, addRows64 func(dst, rows []float64, stride int, x []float64)
}

var active = choose(os.Getenv("NLUHOST_KERNELS"))

func choose(name string) *level {
	all := append(accelerated(), &portable)
	for _, l := range all {
		if l.name == name {
			return l
		}
	}
	return all[0]
}

// Level names the kernels in use: "avx512", "avx2", "sse2", "neon" or "portable".
func Level() string { return active.name }

// Add adds x to dst.
func Add(dst, x []float32) { active.add(dst, x[:len(dst)]) }

// Axpy adds a*x to dst.
func Axpy(dst, x []float32, a float32) { active.axpy(dst, x[:len(dst)], a) }

// Affine sets dst to a*x + b.
func Affine(dst, x []float32, a, b float32) { active.affine(dst, x[:len(dst)], a, b) }

// Clamp sets dst to x, kept between -bound and bound.
func Clamp(dst, x []float32, bound float32) { active.clamp(dst, x[:len(dst)], bound) }

// Mul sets dst to x*y.
func Mul(dst, x, y []float32) { active.mul(dst, x[:len(dst)], y[:len(dst)]) }

// MulAdd adds x*y to dst.
func MulAdd(dst, x, y []float32) { active.mulAdd(dst, x[:len(dst)], y[:len(dst)]) }

// Max sets dst to the larger of x and y.
func Max(dst, x, y []float32) { active.max(dst, x[:len(dst)], y[:len(dst)]) }

// MaxGrad moves grad into dst where x equals top: it is added there and cleared in grad, so that
// of several rows that tie for a maximum only the first gets its gradient.
func MaxGrad(dst, grad, x, top []float32) {
	active.maxGrad(dst, grad[:len(dst)], x[:len(dst)], top[:len(dst)])
}

// Relu sets dst to x where x is positive and to zero elsewhere.
func Relu(dst, x []float32) { active.relu(dst, x[:len(dst)]) }

// ReluGrad adds grad to dst where y is positive.
func ReluGrad(dst, grad, y []float32) { active.reluGrad(dst, grad[:len(dst)], y[:len(dst)]) }

// Dot returns the sum of x*y.
func Dot(x, y []float32) float32 { return active.dot(x, y[:len(x)]) }

// Normalize gives x unit length, unless it is all but zero, and returns the factor.
func Normalize(x []float32) float32 {
	const shortest = 1e-12
	factor := float32(1 / max(math.Sqrt(float64(Dot(x, x))), shortest))
	Affine(x, x, factor, 0)
	return factor
}

// Largest returns the maximum of x, or -Inf if x is empty.
func Largest(x []float32) float32 { return active.largest(x) }

// Exp sets dst to e^(x-shift) and returns its sum. An exponent must be under 80. One under -40
// counts as -40, which keeps denormal numbers, slow on many processors, out of what follows.
func Exp(dst, x []float32, shift float32) float32 { return active.exp(dst, x[:len(dst)], shift) }

// Softmax sets dst to the probabilities that the scores x stand for.
func Softmax(dst, x []float32) { Affine(dst, dst, 1/Exp(dst, x, Largest(x[:len(dst)])), 0) }

// SumRows adds table[offset:] to dst for each offset, in order.
func SumRows(dst, table []float32, offsets []int32) {
	if len(offsets) == 0 {
		return
	}
	for _, offset := range offsets {
		_ = table[offset:len(table):len(table)][:len(dst)]
	}
	active.sumRows(dst, table, offsets)
}

// Gate is a step of a gated average: keep is the logistic function of score, and state is that
// share of last plus the rest of fresh.
func Gate(state, keep, last, fresh, score []float32) {
	n := len(state)
	active.gate(state, keep[:n], last[:n], fresh[:n], score[:n])
}

// GateGrad is the way back through Gate. The state's gradient is grad plus carry; it sets dFresh and
// dScore, and leaves last's gradient in carry.
func GateGrad(dFresh, dScore, carry, grad, keep, last, fresh []float32) {
	n := len(dFresh)
	active.gateGrad(dFresh, dScore[:n], carry[:n], grad[:n], keep[:n], last[:n], fresh[:n])
}

// AdamStep holds the numbers of one step of Adam.
type AdamStep struct {
	// Rate includes the correction of bias. Keep is what decay leaves of a weight.
	Rate, Keep, Beta1, Beta2, Epsilon float32
}

// Adam updates the weights w and their moments m and v from the gradient g, and clears g.
// Values that would fade into denormal numbers are cut off.
func Adam(w, m, v, g []float32, s *AdamStep) {
	n := len(w)
	active.adam(w, m[:n], v[:n], g[:n], s.Rate, s.Keep, s.Beta1, s.Beta2, s.Epsilon)
}
