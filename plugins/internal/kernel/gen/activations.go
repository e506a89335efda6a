package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// These are as in the kernel package's activations.go.
	geluRange, geluTerms = 5, 14
	// termBytes is what a term takes, spread over the widest vector.
	termBytes = 64
)

// activations writes the element-wise kernels of a transformer. The kernel package documents them.
func (s isa) activations() {
	function("extremes"+s.name, "func(x []float32) (low, high float32)")
	low, high := s.constant(float32(math.Inf(1))), s.constant(float32(math.Inf(-1)))
	s.each([]string{"x"}, func(c cursor) {
		x := c.get("x")
		VMINPS(s.blend(c.tail, x, low), low, low)
		VMAXPS(s.blend(c.tail, x, high), high, high)
	})
	s.results(VMINPS, low, VMAXPS, high)

	function("addMoments"+s.name, "func(dst, x, y []float32) (sum, squares float32)")
	sum, squares := s.zero(), s.zero()
	s.each([]string{"dst", "x", "y"}, func(c cursor) {
		v := s.op(VADDPS, c.get("x"), c.get("y"))
		c.set("dst", v)
		VADDPS(v, sum, sum)
		VFMADD231PS(v, v, squares)
	})
	s.results(VADDPS, sum, VADDPS, squares)

	function("scaleShift"+s.name, "func(dst, x, gain, bias []float32, a, b float32)")
	a, b := s.scalar("a"), s.scalar("b")
	s.each([]string{"dst", "x", "gain", "bias"}, func(c cursor) {
		x := c.get("x")
		VFMADD213PS(b, a, x)
		VFMADD213PS(c.get("bias"), c.get("gain"), x)
		c.set("dst", x)
	})
	done()

	function("expColumns"+s.name, "func(row, top, sum []float32, scale float32)")
	scale, exp := s.scalar("scale"), s.exp()
	s.each([]string{"row", "top", "sum"}, func(c cursor) {
		y := exp(s.op(VMULPS, s.op(VSUBPS, c.get("row"), c.get("top")), scale))
		c.set("row", y)
		c.addTo("sum", y)
	})
	done()

	function("reciprocal"+s.name, "func(x []float32)")
	one := s.constant(1)
	s.each([]string{"x"}, func(c cursor) { c.set("x", s.op(VDIVPS, one, c.get("x"))) })
	done()

	function("gelu"+s.name, "func(dst, x []float32, terms *float32)")
	tail, zero := s.geluTail(), s.zero()
	s.each([]string{"dst", "x"}, func(c cursor) {
		x := c.get("x")
		c.set("dst", s.op(VSUBPS, s.op(VMAXPS, x, zero), tail(x)))
	})
	done()

	function("geluGrad"+s.name, "func(dst, grad, x []float32, terms *float32)")
	tail, zero, one = s.geluTail(), s.zero(), s.constant(1)
	s.each([]string{"dst", "grad", "x"}, func(c cursor) {
		x := c.get("x")
		slope := tail(x)
		flip := s.op(VSUBPS, one, s.op(VADDPS, slope, slope))
		VADDPS(s.where(zero, less, x, flip), slope, slope)
		VFMADD213PS(c.get("dst"), c.get("grad"), slope)
		c.set("dst", slope)
	})
	done()
}

// geluTail returns code for the polynomial of the argument terms, at |x|. The even and the odd terms are
// summed apart, which halves the chain of instructions that wait for each other.
func (s isa) geluTail() func(vec) vec {
	terms := Load(Param("terms"), GP64())
	term := func(i int) Mem { return Mem{Base: terms, Disp: i * termBytes} }
	magnitude, most, scale, one := s.bits(1<<31-1), s.constant(geluRange), s.constant(2.0/geluRange), s.constant(1)
	return func(x vec) vec {
		z := s.op(VMINPS, s.op(VANDPS, x, magnitude), most)
		VFMSUB213PS(one, scale, z)
		square := s.op(VMULPS, z, z)
		even, odd := s.load(term(geluTerms-2), nil), s.load(term(geluTerms-1), nil)
		for i := geluTerms - 4; i >= 0; i -= 2 {
			VFMADD213PS(term(i), square, even)
			VFMADD213PS(term(i+1), square, odd)
		}
		VFMADD231PS(odd, z, even)
		return even
	}
}

// results folds the lanes of two vectors, each with its instruction, and returns both outcomes.
func (s isa) results(first func(...Op), a vec, second func(...Op), b vec) {
	s.fold(first, a)
	Store(reg.X0, ReturnIndex(0))
	s.fold(second, b)
	Store(reg.X0, ReturnIndex(1))
	done()
}
