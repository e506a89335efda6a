package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const tileRows = 6

func (s isa) tiles() {
	for rows := 1; rows <= tileRows; rows++ {
		for across := 1; across <= s.across; across++ {
			s.tile(rows, across)
		}
	}
}

// stride loads an argument that counts floats, as bytes.
func stride(name string) reg.Register {
	r := Load(Param(name), GP64())
	SHLQ(U8(2), r)
	return r
}

// tile adds a product to a block of c held in registers. Its last vector has `last` lanes.
// Every element is summed in the order of k, so a row's result is the same in any tile.
func (s isa) tile(rows, across int) {
	function(fmt.Sprintf("tile%dx%d%s", rows, across, s.name), "func(c, a, b *float32, k, ldc, aRow, aStep, ldb, last int)")
	masks := make([]Op, across)
	masks[across-1] = s.mask(Load(Param("last"), GP64()))
	ldc, aRow, aStep, ldb := stride("ldc"), stride("aRow"), stride("aStep"), stride("ldb")
	sums := make([]vec, rows*across)
	eachSum := func(do func(i int, at Mem, mask Op)) {
		c := Load(Param("c"), GP64())
		for i := range sums {
			if i > 0 && i%across == 0 {
				ADDQ(ldc, c)
			}
			do(i, Mem{Base: c, Disp: i % across * s.bytes()}, masks[i%across])
		}
	}
	eachSum(func(i int, at Mem, mask Op) { sums[i] = s.load(at, mask) })

	b, k := Load(Param("b"), GP64()), Load(Param("k"), GP64())
	a := []reg.Register{Load(Param("a"), GP64())}
	if rows > 3 {
		a = append(a, GP64())
		LEAQ(Mem{Base: a[0], Index: aRow, Scale: 2}, a[1])
		ADDQ(aRow, a[1])
	}
	Label("loop")
	row := make([]vec, across)
	for j := range row {
		row[j] = s.load(Mem{Base: b, Disp: j * s.bytes()}, masks[j])
	}
	for i := range rows {
		at, x := Mem{Base: a[i/3]}, s.vec()
		if i%3 > 0 {
			at = at.Idx(aRow, uint8(i%3))
		}
		VBROADCASTSS(at, x)
		for j := range row {
			VFMADD231PS(row[j], x, sums[i*across+j])
		}
	}
	for _, r := range a {
		ADDQ(aStep, r)
	}
	ADDQ(ldb, b)
	DECQ(k)
	JNE(LabelRef("loop"))
	eachSum(func(i int, at Mem, mask Op) { s.store(sums[i], at, mask) })
	done()
}

// sumRows keeps a vector of dst in a register while it visits every row.
func (s isa) sumRows() {
	function("sumRows"+s.name, "func(dst, table []float32, offsets []int32)")
	offsets, count := Load(Param("offsets").Base(), GP64()), Load(Param("offsets").Len(), GP64())
	s.each([]string{"dst", "table"}, func(c cursor) {
		label := fmt.Sprintf("rows_%t", c.tail != nil)
		sum, column, i, offset := c.get("dst"), GP64(), GP64(), GP64()
		LEAQ(c.at("table"), column)
		XORQ(i, i)
		Label(label)
		MOVLQSX(Mem{Base: offsets, Index: i, Scale: 4}, offset)
		VADDPS(s.load(Mem{Base: column, Index: offset, Scale: 4}, c.tail), sum, sum)
		INCQ(i)
		CMPQ(i, count)
		JL(LabelRef(label))
		c.set("dst", sum)
	})
	done()
}

// transpose turns an 8 by 8 block over.
func transpose() {
	function("transposeAVX2", "func(dst, src *float32, ldd, lds int)")
	s := isa{lanes: 8}
	dst, src := Load(Param("dst"), GP64()), Load(Param("src"), GP64())
	ldd, lds := stride("ldd"), stride("lds")
	var rows, pairs, quads [8]vec
	for i := range rows {
		rows[i] = s.load(Mem{Base: src}, nil)
		ADDQ(lds, src)
	}
	for i := 0; i < 8; i += 2 {
		pairs[i], pairs[i+1] = s.op(VUNPCKLPS, rows[i], rows[i+1]), s.op(VUNPCKHPS, rows[i], rows[i+1])
	}
	for i := range quads {
		from := i/4*4 + i%4/2
		quads[i] = YMM()
		VSHUFPS(U8([]uint8{0x44, 0xee}[i%2]), pairs[from+2], pairs[from], quads[i])
	}
	for i := range 8 {
		v := YMM()
		VPERM2F128(U8([]uint8{0x20, 0x31}[i/4]), quads[i%4+4], quads[i%4], v)
		VMOVUPS(v, Mem{Base: dst})
		ADDQ(ldd, dst)
	}
	done()
}
