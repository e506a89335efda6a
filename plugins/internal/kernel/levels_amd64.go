//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

// accelerated lists the assembly levels that this processor can run, best first.
func accelerated() []*level {
	// Every amd64 processor has SSE2. Only the product is in assembly for it, as that is most of the time.
	sse2, tiles := portable, &narrow{block: tile3x16SSE2, rows: 3, row16: tile1x16SSE2, row4: tile1x4SSE2}
	sse2.name, sse2.product = "sse2", tiles.product
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return []*level{&sse2}
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasBMI2:
		return []*level{&avx512, &avx2, &sse2}
	}
	return []*level{&avx2, &sse2}
}

var avx512 = level{
	name: "avx512", product: productAVX512, transpose: transposeBlocks,
	sumRows: sumRowsAVX512, add: addAVX512, axpy: axpyAVX512, affine: affineAVX512, mul: mulAVX512,
	mulAdd: mulAddAVX512, max: maxAVX512, maxGrad: maxGradAVX512, relu: reluAVX512, reluGrad: reluGradAVX512,
	dot: dotAVX512, largest: largestAVX512, exp: expAVX512, adam: adamAVX512,
	clamp: clampAVX512, gate: gateAVX512, gateGrad: gateGradAVX512,
	dots64: doublesAVX512.dots64, addRows64: doublesAVX512.addRows64,
}

var tilesAVX512 = tiles{
	{tile1x1AVX512, tile1x2AVX512, tile1x3AVX512, tile1x4AVX512},
	{tile2x1AVX512, tile2x2AVX512, tile2x3AVX512, tile2x4AVX512},
	{tile3x1AVX512, tile3x2AVX512, tile3x3AVX512, tile3x4AVX512},
	{tile4x1AVX512, tile4x2AVX512, tile4x3AVX512, tile4x4AVX512},
	{tile5x1AVX512, tile5x2AVX512, tile5x3AVX512, tile5x4AVX512},
	{tile6x1AVX512, tile6x2AVX512, tile6x3AVX512, tile6x4AVX512},
}

var avx2 = level{
	name: "avx2", product: productAVX2, transpose: transposeBlocks,
	sumRows: sumRowsAVX2, add: addAVX2, axpy: axpyAVX2, affine: affineAVX2, mul: mulAVX2,
	mulAdd: mulAddAVX2, max: maxAVX2, maxGrad: maxGradAVX2, relu: reluAVX2, reluGrad: reluGradAVX2,
	dot: dotAVX2, largest: largestAVX2, exp: expAVX2, adam: adamAVX2,
	clamp: clampAVX2, gate: gateAVX2, gateGrad: gateGradAVX2,
	dots64: doublesAVX2.dots64, addRows64: doublesAVX2.addRows64,
}

var tilesAVX2 = tiles{
	{tile1x1AVX2, tile1x2AVX2},
	{tile2x1AVX2, tile2x2AVX2},
	{tile3x1AVX2, tile3x2AVX2},
	{tile4x1AVX2, tile4x2AVX2},
	{tile5x1AVX2, tile5x2AVX2},
	{tile6x1AVX2, tile6x2AVX2},
}

// tiles holds the product's inner loops, by their rows and then their vectors across.
type tiles [6][4]func(c, a, b *float32, k, ldc, aRow, aStep, ldb, last int)

func productAVX512(c, a, b Matrix, transposed bool) {
	tilesAVX512.product(&c, &a, &b, transposed, 4, 4)
}
func productAVX2(c, a, b Matrix, transposed bool) { tilesAVX2.product(&c, &a, &b, transposed, 3, 2) }

// product covers c with tiles of up to `across` vectors of 1<<shift lanes.
func (t *tiles) product(c, a, b *Matrix, transposed bool, shift uint, across int) {
	// A panel of b this deep stays in the nearest cache while the rows of a pass by.
	const depth = 128
	aRow, aStep := a.Stride, 1
	if transposed {
		aRow, aStep = 1, a.Stride
	}
	for k := 0; k < b.Rows; k += depth {
		for j := 0; j < c.Cols; {
			vectors := share((c.Cols-j-1)>>shift+1, across)
			cols := min(c.Cols-j, vectors<<shift)
			for i := 0; i < c.Rows; {
				rows := share(c.Rows-i, len(t))
				t[rows-1][vectors-1](&c.Data[i*c.Stride+j], &a.Data[i*aRow+k*aStep], &b.Data[k*b.Stride+j],
					min(depth, b.Rows-k), c.Stride, aRow, aStep, b.Stride, cols-(vectors-1)<<shift)
				i += rows
			}
			j += cols
		}
	}
}

func transposeBlocks(dst, src Matrix) {
	rows, cols := src.Rows&^7, src.Cols&^7
	for j := 0; j < cols; j += 8 {
		for i := 0; i < rows; i += 8 {
			transposeAVX2(&dst.Data[j*dst.Stride+i], &src.Data[i*src.Stride+j], dst.Stride, src.Stride)
		}
	}
	transposeFrom(dst, src, rows, cols)
}
