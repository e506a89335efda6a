package main

import (
	"math"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa hides the differences between AVX-512 and AVX2, so that each kernel is written once.
type isa struct {
	name  string
	lanes int
	// across is the number of vectors in a row of a product's tile.
	across int
}

type vec = reg.VecVirtual

// Predicates of VCMPPS.
const (
	equal = 0
	less  = 1
)

func (s isa) wide() bool { return s.lanes == 16 }
func (s isa) bytes() int { return 4 * s.lanes }

func (s isa) vec() vec {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

func (s isa) zero() vec {
	v := s.vec()
	VXORPS(v, v, v)
	return v
}

// op applies an instruction to a new register; the result is a OP b.
func (s isa) op(instruction func(...Op), a, b Op) vec {
	v := s.vec()
	instruction(b, a, v)
	return v
}

var (
	pool      = sync.OnceValue(func() Mem { return GLOBL("constants", RODATA|NOPTR) })
	constants []uint32
	// ramp is eight set lanes and eight clear ones: a window on it is an AVX2 mask.
	ramp = sync.OnceValue(func() Mem {
		at := len(constants)
		for i := range 16 {
			constants = append(constants, uint32(int32(i/8-1)))
		}
		return pool().Offset(4 * at)
	})
)

func (s isa) bits(value uint32) vec {
	v := s.vec()
	VBROADCASTSS(pool().Offset(4*len(constants)), v)
	constants = append(constants, value)
	return v
}

func (s isa) constant(value float32) vec { return s.bits(math.Float32bits(value)) }

// writeConstants fills the pool, once every kernel has been written.
func writeConstants() {
	for i, value := range constants {
		DATA(4*i, U32(value))
	}
}

// scalar spreads a float32 argument over a vector.
func (s isa) scalar(name string) vec {
	v := s.vec()
	arg, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	VBROADCASTSS(arg.Addr, v)
	return v
}

// mask selects the first n lanes, for n from 0 to all.
func (s isa) mask(n reg.Register) Op {
	t := GP64()
	if s.wide() {
		k := K()
		MOVQ(I32(-1), t)
		BZHIQ(n, t, t)
		KMOVW(t.As32(), k)
		return k
	}
	v, back := YMM(), GP64()
	LEAQ(ramp().Offset(32), t)
	MOVQ(n, back)
	NEGQ(back)
	VMOVUPS(Mem{Base: t, Index: back, Scale: 4}, v)
	return v
}

// load reads a vector; lanes outside a mask that is not nil are zero.
func (s isa) load(from Mem, mask Op) vec {
	v := s.vec()
	switch {
	case mask == nil:
		VMOVUPS(from, v)
	case s.wide():
		VMOVUPS_Z(from, mask, v)
	default:
		VMASKMOVPS(from, mask, v)
	}
	return v
}

func (s isa) store(v vec, to Mem, mask Op) {
	switch {
	case mask == nil:
		VMOVUPS(v, to)
	case s.wide():
		VMOVUPS(v, mask, to)
	default:
		VMASKMOVPS(v, mask, to)
	}
}

// blend gives x inside the mask and rest outside it.
func (s isa) blend(mask Op, x, rest vec) vec {
	if mask == nil {
		return x
	}
	v := s.vec()
	if s.wide() {
		VBLENDMPS(x, rest, mask, v)
	} else {
		VBLENDVPS(mask, x, rest, v)
	}
	return v
}

// where gives x where the predicate holds of a and b, and zero elsewhere.
func (s isa) where(a vec, predicate uint8, b, x vec) vec {
	v := s.vec()
	if s.wide() {
		k := K()
		VCMPPS(U8(predicate), b, a, k)
		VMOVAPS_Z(x, k, v)
	} else {
		VCMPPS(U8(predicate), b, a, v)
		VANDPS(x, v, v)
	}
	return v
}

// result folds the lanes of v with an instruction and returns the outcome.
func (s isa) result(instruction func(...Op), v vec) {
	s.fold(instruction, v)
	Store(reg.X0, ReturnIndex(0))
	done()
}

// fold leaves the outcome in X0.
func (s isa) fold(instruction func(...Op), v vec) {
	// The narrow forms reach the first sixteen registers only, so name those to use.
	if s.wide() {
		VMOVAPS(v, reg.Z0)
		VEXTRACTF64X4(U8(1), reg.Z0, reg.Y1)
		instruction(reg.Y1, reg.Y0, reg.Y0)
	} else {
		VMOVAPS(v, reg.Y0)
	}
	VEXTRACTF128(U8(1), reg.Y0, reg.X1)
	instruction(reg.X1, reg.X0, reg.X0)
	for _, order := range []uint8{0x4e, 0xb1} {
		VPERMILPS(U8(order), reg.X0, reg.X1)
		instruction(reg.X1, reg.X0, reg.X0)
	}
}

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func done() {
	VZEROUPPER()
	RET()
}

// cursor is a place in the slices that a kernel walks together.
type cursor struct {
	isa
	base  map[string]reg.Register
	index reg.Register
	tail  Op
}

func (c cursor) at(name string) Mem       { return Mem{Base: c.base[name], Index: c.index, Scale: 4} }
func (c cursor) get(name string) vec      { return c.load(c.at(name), c.tail) }
func (c cursor) set(name string, v vec)   { c.store(v, c.at(name), c.tail) }
func (c cursor) addTo(name string, v vec) { c.set(name, c.op(VADDPS, c.get(name), v)) }

// each runs body over the named slices, a vector at a time, for the length of the first.
func (s isa) each(names []string, body func(cursor)) {
	c := cursor{isa: s, base: map[string]reg.Register{}, index: GP64()}
	for _, name := range names {
		c.base[name] = Load(Param(name).Base(), GP64())
	}
	left := Load(Param(names[0]).Len(), GP64())
	XORQ(c.index, c.index)
	JMP(LabelRef("test"))
	Label("loop")
	body(c)
	ADDQ(U8(s.lanes), c.index)
	Label("test")
	SUBQ(U8(s.lanes), left)
	JGE(LabelRef("loop"))
	ADDQ(U8(s.lanes), left)
	JE(LabelRef("end"))
	c.tail = s.mask(left)
	body(c)
	Label("end")
}
