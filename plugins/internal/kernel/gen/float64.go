package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// doubles writes the float64 kernels. Their masks, loads and stores are those for twice as many
// float32 lanes. Strides are in bytes.
func (s isa) doubles() {
	for vectors := 1; vectors <= 8; vectors++ {
		s.addRows64(vectors)
	}
	s.dots64()
}

func (s isa) mask64(n reg.Register) Op {
	lanes := GP64()
	LEAQ(Mem{Base: n, Index: n, Scale: 1}, lanes)
	return s.mask(lanes)
}

// addRows64 keeps some vectors of dst in registers while the rows pass by. last is the number of
// lanes in the final one, and there is at least one row.
func (s isa) addRows64(vectors int) {
	function(fmt.Sprintf("addRows64x%d%s", vectors, s.name), "func(dst, rows, weights *float64, count, stride, last int)")
	dst, row, weight := Load(Param("dst"), GP64()), Load(Param("rows"), GP64()), Load(Param("weights"), GP64())
	count, stride := Load(Param("count"), GP64()), Load(Param("stride"), GP64())
	masks := make([]Op, vectors)
	masks[vectors-1] = s.mask64(Load(Param("last"), GP64()))
	sums := make([]vec, vectors)
	for v := range sums {
		sums[v] = s.load(Mem{Base: dst, Disp: v * s.bytes()}, masks[v])
	}
	Label("row")
	w := s.vec()
	VBROADCASTSD(Mem{Base: weight}, w)
	for v, sum := range sums {
		VFMADD231PD(s.load(Mem{Base: row, Disp: v * s.bytes()}, masks[v]), w, sum)
	}
	ADDQ(stride, row)
	ADDQ(U8(8), weight)
	DECQ(count)
	JNE(LabelRef("row"))
	for v, sum := range sums {
		s.store(sum, Mem{Base: dst, Disp: v * s.bytes()}, masks[v])
	}
	done()
}

// dots64 takes rows four at a time. A row has so many whole vectors, and then last lanes.
func (s isa) dots64() {
	function("dots64"+s.name, "func(dst, rows, x *float64, fours, stride, whole, last int)")
	dst, first, x := Load(Param("dst"), GP64()), Load(Param("rows"), GP64()), Load(Param("x"), GP64())
	fours, stride, whole := Load(Param("fours"), GP64()), Load(Param("stride"), GP64()), Load(Param("whole"), GP64())
	tail := s.mask64(Load(Param("last"), GP64()))
	triple, row, at, left := GP64(), GP64(), GP64(), GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, triple)
	rows := []Mem{{Base: row}, {Base: row, Index: stride, Scale: 1}, {Base: row, Index: stride, Scale: 2}, {Base: row, Index: triple, Scale: 1}}

	Label("four")
	sums := []vec{s.zero(), s.zero(), s.zero(), s.zero()}
	step := func(mask Op) {
		v := s.load(Mem{Base: at}, mask)
		for r, sum := range sums {
			VFMADD231PD(s.load(rows[r], mask), v, sum)
		}
	}
	MOVQ(first, row)
	MOVQ(x, at)
	MOVQ(whole, left)
	TESTQ(left, left)
	JE(LabelRef("tail"))
	Label("vector")
	step(nil)
	ADDQ(U8(s.bytes()), row)
	ADDQ(U8(s.bytes()), at)
	DECQ(left)
	JNE(LabelRef("vector"))
	Label("tail")
	step(tail)

	// The horizontal forms reach the first sixteen registers only, so name those to use.
	y := []reg.VecPhysical{reg.Y12, reg.Y13, reg.Y14, reg.Y15}
	for r, sum := range sums {
		if s.wide() {
			VEXTRACTF64X4(U8(1), sum, y[r])
			VADDPD(sum.AsY(), y[r], y[r])
		} else {
			VMOVAPD(sum, y[r])
		}
	}
	VHADDPD(y[1], y[0], y[0])
	VHADDPD(y[3], y[2], y[2])
	VPERM2F128(U8(0x20), y[2], y[0], y[1])
	VPERM2F128(U8(0x31), y[2], y[0], y[3])
	VADDPD(y[3], y[1], y[1])
	VMOVUPD(y[1], Mem{Base: dst})
	ADDQ(U8(32), dst)
	LEAQ(Mem{Base: first, Index: stride, Scale: 4}, first)
	DECQ(fours)
	JNE(LabelRef("four"))
	done()
}
