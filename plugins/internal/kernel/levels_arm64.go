//go:build !noasm

package kernel

// accelerated has one level, since every arm64 processor has NEON. Only the product and what can be
// said as one are in assembly; they are most of the time.
func accelerated() []*level {
	neon := portable
	tiles := &narrow{block: tile4x16NEON, rows: 4, row16: tile1x16NEON, row4: tile1x4NEON}
	neon.name, neon.product, neon.axpy = "neon", tiles.product, axpyNEON
	neon.add = func(dst, x []float32) { axpyNEON(dst, x, 1) }
	neon.sumRows = func(dst, table []float32, offsets []int32) {
		for _, offset := range offsets {
			axpyNEON(dst, table[offset:], 1)
		}
	}
	return []*level{&neon}
}

//go:noescape
func tile4x16NEON(c, a, b *float32, k, ldc, aRow, aStep, ldb int)

//go:noescape
func tile1x16NEON(c, a, b *float32, k, aStep, ldb int)

//go:noescape
func tile1x4NEON(c, a, b *float32, k, aStep, ldb int)

// axpyNEON calls the tiles by name, since a factor passed through narrow's fields would go to the heap.
func axpyNEON(dst, x []float32, a float32) {
	j := 0
	for ; j+16 <= len(dst); j += 16 {
		tile1x16NEON(&dst[j], &a, &x[j], 1, 0, 0)
	}
	for ; j+4 <= len(dst); j += 4 {
		tile1x4NEON(&dst[j], &a, &x[j], 1, 0, 0)
	}
	for ; j < len(dst); j++ {
		dst[j] += a * x[j]
	}
}
