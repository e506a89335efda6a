package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sse2 writes the products for processors without AVX2, which many virtual machines pretend to be. Its
// instructions overwrite an operand and take no mask, so it shares nothing with isa.
func sse2() {
	sse2Tile(3, 4)
	sse2Tile(1, 4)
	sse2Tile(1, 1)
	sse2Int8Tile(1)
	sse2Int8Tile(2)
}

const sse2Bytes = 16

func sse2Load(from Op) vec {
	v := XMM()
	MOVUPS(from, v)
	return v
}

// sse2Spread gives every lane the four bytes at an address.
func sse2Spread(from Mem) vec {
	v := XMM()
	MOVSS(from, v)
	PSHUFD(U8(0), v, v)
	return v
}

// rowOf addresses one of up to three rows.
func rowOf(base, stride reg.Register, row int) Mem {
	if row == 0 {
		return Mem{Base: base}
	}
	return Mem{Base: base, Index: stride, Scale: uint8(row)}
}

// sse2Tile adds a product to a block of c, summing in the order of k.
func sse2Tile(rows, across int) {
	var ldc, aRow reg.Register
	if name := fmt.Sprintf("tile%dx%dSSE2", rows, 4*across); rows == 1 {
		function(name, "func(c, a, b *float32, k, aStep, ldb int)")
	} else {
		function(name, "func(c, a, b *float32, k, ldc, aRow, aStep, ldb int)")
		ldc, aRow = stride("ldc"), stride("aRow")
	}
	c, a, b := Load(Param("c"), GP64()), Load(Param("a"), GP64()), Load(Param("b"), GP64())
	k, aStep, ldb := Load(Param("k"), GP64()), stride("aStep"), stride("ldb")
	sums := make([]vec, rows*across)
	place := func(i int) Mem { return rowOf(c, ldc, i/across).Offset(i % across * sse2Bytes) }
	for i := range sums {
		sums[i] = sse2Load(place(i))
	}
	Label("loop")
	for i := range rows {
		x := sse2Spread(rowOf(a, aRow, i))
		for j, sum := range sums[i*across:][:across] {
			product := sse2Load(Mem{Base: b, Disp: j * sse2Bytes})
			MULPS(x, product)
			ADDPS(product, sum)
		}
	}
	ADDQ(aStep, a)
	ADDQ(ldb, b)
	DECQ(k)
	JNE(LabelRef("loop"))
	for i, sum := range sums {
		MOVUPS(sum, place(i))
	}
	RET()
}

// sse2Widen turns signed bytes into two vectors of 16-bit numbers: the even bytes, and the odd.
func sse2Widen(v vec) [2]vec {
	even := sse2Load(v)
	PSLLW(U8(8), even)
	PSRAW(U8(8), even)
	PSRAW(U8(8), v)
	return [2]vec{even, v}
}

// sse2Int8Tile multiplies rows of a by 16 columns of a panel. The kernel package has the formula.
func sse2Int8Tile(rows int) {
	const across = 4
	function(fmt.Sprintf("int8Tile%dSSE2", rows), int8TileSignature)
	a, w := Load(Param("a"), GP64()), Load(Param("w"), GP64())
	steps, lda := Load(Param("steps"), GP64()), Load(Param("lda"), GP64())
	sums := make([]vec, rows*across)
	for i := range sums {
		sums[i] = XMM()
		PXOR(sums[i], sums[i])
	}
	Label("loop")
	x := make([][2]vec, rows)
	for i := range x {
		x[i] = sse2Widen(sse2Spread(rowOf(a, lda, i)))
	}
	for j := range across {
		for half, weights := range sse2Widen(sse2Load(Mem{Base: w, Disp: j * sse2Bytes})) {
			for i := range rows {
				product := sse2Load(weights)
				PMADDWL(x[i][half], product)
				PADDD(product, sums[i*across+j])
			}
		}
	}
	ADDQ(U8(4), a)
	ADDQ(I32(stepBytes), w)
	DECQ(steps)
	JNE(LabelRef("loop"))

	c, base := Load(Param("c"), GP64()), Load(Param("base"), GP64())
	columns, scales := Load(Param("columns"), GP64()), Load(Param("scales"), GP64())
	ldc, ldBase := stride("ldc"), stride("ldBase")
	for i := range rows {
		scale, offset := sse2Spread(Mem{Base: scales, Disp: 8 * i}), sse2Spread(Mem{Base: scales, Disp: 8*i + 4})
		for j, sum := range sums[i*across:][:across] {
			at := j * sse2Bytes
			y := sse2Load(Mem{Base: columns, Disp: at + 4*panel})
			MULPS(offset, y)
			ADDPS(sse2Load(rowOf(base, ldBase, i).Offset(at)), y)
			CVTPL2PS(sum, sum)
			MULPS(sse2Load(Mem{Base: columns, Disp: at}), sum)
			MULPS(scale, sum)
			ADDPS(sum, y)
			MOVUPS(y, rowOf(c, ldc, i).Offset(at))
		}
	}
	RET()
}
