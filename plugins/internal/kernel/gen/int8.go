package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// panel is the number of columns that are stored together, and stepBytes what four rows of them take.
	panel     = 64
	stepBytes = 4 * panel
	cacheLine = 64
)

const int8TileSignature = "func(c, base, columns, scales *float32, a, w, ahead *byte, steps, lda, ldc, ldBase int)"

// int8Kernels writes the product of bytes and what feeds it. AVX-512 stands for AVX-512 with VNNI.
func (s isa) int8Kernels() {
	rows := 4
	if s.wide() {
		rows = 6
	}
	for ; rows > 0; rows-- {
		s.int8Tile(rows)
	}
	s.round8()
}

// int8Tile multiplies rows of a by `across` vectors of a panel. The kernel package has the formula.
func (s isa) int8Tile(rows int) {
	function(fmt.Sprintf("int8Tile%d%s", rows, s.name), int8TileSignature)
	sums := make([]vec, rows*s.across)
	s.startSums(sums)
	w, ahead := Load(Param("w"), GP64()), Load(Param("ahead"), GP64())
	steps, lda := Load(Param("steps"), GP64()), Load(Param("lda"), GP64())
	a := []reg.Register{Load(Param("a"), GP64())}
	if rows > 3 {
		a = append(a, GP64())
		LEAQ(Mem{Base: a[0], Index: lda, Scale: 2}, a[1])
		ADDQ(lda, a[1])
	}
	loadWeights := s.dotBytes()
	Label("loop")
	multiply := loadWeights(w)
	for i := range rows {
		at, x := Mem{Base: a[i/3]}, s.vec()
		if i%3 > 0 {
			at = at.Idx(lda, uint8(i%3))
		}
		VPBROADCASTD(at, x)
		multiply(x, sums[i*s.across:])
	}
	// A lone utterance has only a tile or two of rows, so the next panel must be on its way meanwhile.
	lines := s.across / 2
	for line := range lines {
		PREFETCHT1(Mem{Base: ahead, Disp: line * cacheLine})
	}
	ADDQ(I32(lines*cacheLine), ahead)
	for _, r := range a {
		ADDQ(U8(4), r)
	}
	ADDQ(I32(stepBytes), w)
	DECQ(steps)
	JNE(LabelRef("loop"))
	s.dequantize(sums, rows)
	done()
}

// startSums starts at zero, or for AVX2 at what dotBytes will lose.
func (s isa) startSums(sums []vec) {
	columns := Load(Param("columns"), GP64())
	for i := range sums {
		if s.wide() {
			sums[i] = s.zero()
		} else {
			sums[i] = s.vec()
			VCVTPS2DQ(Mem{Base: columns, Disp: 2*4*panel + i%s.across*s.bytes()}, sums[i])
		}
	}
}

// dotBytes returns code that loads a step of weights, and gives code that adds, to each lane of a row's sums, the
// product of four bytes of x and of a weight.
func (s isa) dotBytes() func(w reg.Register) func(x vec, sums []vec) {
	load := func(w reg.Register) []vec {
		weights := make([]vec, s.across)
		for j := range weights {
			weights[j] = s.load(Mem{Base: w, Disp: j * s.bytes()}, nil)
		}
		return weights
	}
	if s.wide() {
		return func(w reg.Register) func(x vec, sums []vec) {
			weights := load(w)
			return func(x vec, sums []vec) {
				for j, w := range weights {
					VPDPBUSD(w, x, sums[j])
				}
			}
		}
	}
	// VPMADDUBSW saturates at 16 bits. With the weight's sign moved to x, two products stay below that. VPSIGNB
	// would compete for the multipliers, so x is complemented instead, which loses each negative weight's size once.
	ones := s.bits(0x00010001)
	return func(w reg.Register) func(x vec, sums []vec) {
		sizes, signs := load(w), make([]vec, s.across)
		for j, size := range sizes {
			signs[j] = s.zero()
			VPCMPGTB(size, signs[j], signs[j])
			VPABSB(size, size)
		}
		return func(x vec, sums []vec) {
			for j, size := range sizes {
				t := s.vec()
				VPXOR(x, signs[j], t)
				VPMADDUBSW(t, size, t)
				VPMADDWD(ones, t, t)
				VPADDD(t, sums[j], sums[j])
			}
		}
	}
}

func (s isa) dequantize(sums []vec, rows int) {
	c, base := Load(Param("c"), GP64()), Load(Param("base"), GP64())
	columns, scales := Load(Param("columns"), GP64()), Load(Param("scales"), GP64())
	ldc, ldBase := stride("ldc"), stride("ldBase")
	for i := range rows {
		scale, offset := s.vec(), s.vec()
		VBROADCASTSS(Mem{Base: scales, Disp: 8 * i}, scale)
		VBROADCASTSS(Mem{Base: scales, Disp: 8*i + 4}, offset)
		for j, sum := range sums[i*s.across:][:s.across] {
			at := j * s.bytes()
			y := s.load(Mem{Base: base, Disp: at}, nil)
			VCVTDQ2PS(sum, sum)
			VMULPS(Mem{Base: columns, Disp: at}, sum, sum)
			VFMADD231PS(Mem{Base: columns, Disp: at + 4*panel}, offset, y)
			VFMADD231PS(sum, scale, y)
			s.store(y, Mem{Base: c, Disp: at}, nil)
		}
		ADDQ(ldc, c)
		ADDQ(ldBase, base)
	}
}

// round8 stores the low byte of each a*x+b, rounded. The length is a positive multiple of the lanes.
func (s isa) round8() {
	function("round8"+s.name, "func(dst []byte, x []float32, a, b float32)")
	dst, x, n := Load(Param("dst").Base(), GP64()), Load(Param("x").Base(), GP64()), Load(Param("dst").Len(), GP64())
	a, b := s.scalar("a"), s.scalar("b")
	Label("loop")
	y := s.load(Mem{Base: x}, nil)
	VFMADD213PS(b, a, y)
	VCVTPS2DQ(y, y)
	if s.wide() {
		VPMOVDB(y, Mem{Base: dst})
	} else {
		packed := XMM()
		VEXTRACTI128(U8(1), y, packed)
		VPACKSSDW(packed, y.AsX(), packed)
		VPACKSSWB(packed, packed, packed)
		VMOVQ(packed, Mem{Base: dst})
	}
	ADDQ(U8(s.bytes()), x)
	ADDQ(U8(s.lanes), dst)
	SUBQ(U8(s.lanes), n)
	JG(LabelRef("loop"))
	done()
}
