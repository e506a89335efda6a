package main

import (
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// vectors writes the kernels that work element by element. The kernel package documents them.
func (s isa) vectors() {
	var slices []string
	begin := func(name, sliceNames, rest string) {
		slices = strings.Split(sliceNames, ", ")
		function(name+s.name, "func("+sliceNames+" []float32"+rest)
	}
	loop := func(body func(cursor)) {
		s.each(slices, body)
		done()
	}
	multiplyInto := func(c cursor, a, b vec) {
		sum := c.get("dst")
		VFMADD231PS(a, b, sum)
		c.set("dst", sum)
	}

	begin("add", "dst, x", ")")
	loop(func(c cursor) { c.addTo("dst", c.get("x")) })

	begin("axpy", "dst, x", ", a float32)")
	a := s.scalar("a")
	loop(func(c cursor) { multiplyInto(c, a, c.get("x")) })

	begin("affine", "dst, x", ", a, b float32)")
	a, b := s.scalar("a"), s.scalar("b")
	loop(func(c cursor) {
		x := c.get("x")
		VFMADD213PS(b, a, x)
		c.set("dst", x)
	})

	begin("clamp", "dst, x", ", bound float32)")
	high := s.scalar("bound")
	low := s.op(VSUBPS, s.zero(), high)
	loop(func(c cursor) { c.set("dst", s.op(VMINPS, s.op(VMAXPS, c.get("x"), low), high)) })

	begin("mul", "dst, x, y", ")")
	loop(func(c cursor) { c.set("dst", s.op(VMULPS, c.get("x"), c.get("y"))) })

	begin("mulAdd", "dst, x, y", ")")
	loop(func(c cursor) { multiplyInto(c, c.get("x"), c.get("y")) })

	begin("max", "dst, x, y", ")")
	loop(func(c cursor) { c.set("dst", s.op(VMAXPS, c.get("x"), c.get("y"))) })

	begin("maxGrad", "dst, grad, x, top", ")")
	loop(func(c cursor) {
		grad := c.get("grad")
		taken := s.where(c.get("x"), equal, c.get("top"), grad)
		c.addTo("dst", taken)
		c.set("grad", s.op(VSUBPS, grad, taken))
	})

	begin("relu", "dst, x", ")")
	zero := s.zero()
	loop(func(c cursor) { c.set("dst", s.op(VMAXPS, c.get("x"), zero)) })

	begin("reluGrad", "dst, grad, y", ")")
	zero = s.zero()
	loop(func(c cursor) { c.addTo("dst", s.where(zero, less, c.get("y"), c.get("grad"))) })

	begin("dot", "x, y", ") float32")
	sum := s.zero()
	s.each(slices, func(c cursor) { VFMADD231PS(c.get("x"), c.get("y"), sum) })
	s.result(VADDPS, sum)

	begin("largest", "x", ") float32")
	top := s.constant(float32(math.Inf(-1)))
	s.each(slices, func(c cursor) { VMAXPS(s.blend(c.tail, c.get("x"), top), top, top) })
	s.result(VMAXPS, top)

	begin("exp", "dst, x", ", shift float32) float32")
	shift, exp := s.scalar("shift"), s.exp()
	sum, zero = s.zero(), s.zero()
	s.each(slices, func(c cursor) {
		y := exp(s.op(VSUBPS, c.get("x"), shift))
		c.set("dst", y)
		VADDPS(s.blend(c.tail, y, zero), sum, sum)
	})
	s.result(VADDPS, sum)

	begin("gate", "state, keep, last, fresh, score", ")")
	exp = s.exp()
	one, zero, most := s.constant(1), s.zero(), s.constant(40)
	loop(func(c cursor) {
		keep := s.op(VDIVPS, one, s.op(VADDPS, one, exp(s.op(VMINPS, s.op(VSUBPS, zero, c.get("score")), most))))
		c.set("keep", keep)
		fresh := c.get("fresh")
		VFMADD231PS(keep, s.op(VSUBPS, c.get("last"), fresh), fresh)
		c.set("state", fresh)
	})

	begin("gateGrad", "dFresh, dScore, carry, grad, keep, last, fresh", ")")
	loop(func(c cursor) {
		grad, keep := s.op(VADDPS, c.get("grad"), c.get("carry")), c.get("keep")
		kept := s.op(VMULPS, grad, keep)
		taken := s.op(VSUBPS, grad, kept)
		c.set("carry", kept)
		c.set("dFresh", taken)
		c.set("dScore", s.op(VMULPS, s.op(VMULPS, taken, keep), s.op(VSUBPS, c.get("last"), c.get("fresh"))))
	})

	begin("adam", "w, m, v, grad", ", rate, keep, beta1, beta2, epsilon float32)")
	loop(s.adam())
}

// exp returns code for e^x = 2^n * 2^f, with n whole and a polynomial for f in [-1/2, 1/2].
func (s isa) exp() func(vec) vec {
	floor, log2e := s.constant(-40), s.constant(math.Log2E)
	var terms []vec
	for _, t := range []float32{1.3400432e-3, 9.6760365e-3, 5.5503272e-2, 0.24022107, 0.69314719, 1} {
		terms = append(terms, s.constant(t))
	}
	return func(x vec) vec {
		x = s.op(VMULPS, s.op(VMAXPS, x, floor), log2e)
		n, f, y := s.vec(), s.vec(), s.vec()
		VCVTPS2DQ(x, n)
		VCVTDQ2PS(n, f)
		VSUBPS(f, x, f)
		VMOVAPS(terms[0], y)
		for _, t := range terms[1:] {
			VFMADD213PS(t, f, y)
		}
		VPSLLD(Imm(23), n, n)
		return s.op(VPADDD, y, n)
	}
}

func (s isa) adam() func(cursor) {
	rate, keep := s.scalar("rate"), s.scalar("keep")
	beta1, beta2, epsilon := s.scalar("beta1"), s.scalar("beta2"), s.scalar("epsilon")
	zero, tiny, magnitude := s.zero(), s.constant(1e-15), s.bits(1<<31-1)
	flush := func(x vec) vec { return s.where(tiny, less, s.op(VANDPS, x, magnitude), x) }
	// mix gives now + beta * (old - now).
	mix := func(old, now, beta vec) vec {
		x := s.op(VSUBPS, old, now)
		VFMADD213PS(now, beta, x)
		return x
	}
	return func(c cursor) {
		g := flush(c.get("grad"))
		c.set("grad", zero)
		m := flush(mix(c.get("m"), g, beta1))
		c.set("m", m)
		v := s.op(VMAXPS, mix(c.get("v"), s.op(VMULPS, g, g), beta2), tiny)
		c.set("v", v)
		VSQRTPS(v, v)
		w := s.op(VMULPS, c.get("w"), keep)
		VFNMADD231PS(s.op(VDIVPS, m, s.op(VADDPS, v, epsilon)), rate, w)
		c.set("w", flush(w))
	}
}
