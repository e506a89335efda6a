//go:build !noasm

package kernel

// accelerated has one level, since every arm64 processor has NEON. Only the product and what can be
// said as one are in assembly; they are most of the time.
func accelerated() []*level {
	neon := portable
	neon.name, neon.product, neon.axpy = "neon", productNEON, axpyNEON
	neon.add = func(dst, x []float32) { axpyNEON(dst, x, 1) }
	neon.sumRows = func(dst, table []float32, offsets []int32) {
		for _, offset := range offsets {
			axpyNEON(dst, table[offset:], 1)
		}
	}
	return []*level{&neon}
}

// Each of these adds a product to a block of c, summing in the order of k. Strides count floats.

//go:noescape
func tile4x16NEON(c, a, b *float32, k, ldc, aRow, aStep, ldb int)

//go:noescape
func tile1x16NEON(c, a, b *float32, k, aStep, ldb int)

//go:noescape
func tile1x4NEON(c, a, b *float32, k, aStep, ldb int)

func productNEON(c, a, b Matrix, transposed bool) {
	aRow, aStep := a.Stride, 1
	if transposed {
		aRow, aStep = 1, a.Stride
	}
	rows, cols := c.Rows&^3, c.Cols&^15
	for j := 0; j < cols; j += 16 {
		for i := 0; i < rows; i += 4 {
			tile4x16NEON(&c.Data[i*c.Stride+j], &a.Data[i*aRow], &b.Data[j], b.Rows, c.Stride, aRow, aStep, b.Stride)
		}
	}
	for i := range c.Rows {
		if i == rows {
			cols = 0
		}
		rowNEON(c.Row(i)[cols:], a.Data[i*aRow:], b.Data[cols:], b.Rows, aStep, b.Stride)
	}
}

// rowNEON adds to c the product of a row of a with k rows of b.
func rowNEON(c, a, b []float32, k, aStep, ldb int) {
	j := 0
	for ; j+16 <= len(c); j += 16 {
		tile1x16NEON(&c[j], &a[0], &b[j], k, aStep, ldb)
	}
	for ; j+4 <= len(c); j += 4 {
		tile1x4NEON(&c[j], &a[0], &b[j], k, aStep, ldb)
	}
	for ; j < len(c); j++ {
		for l := range k {
			c[j] += a[l*aStep] * b[l*ldb+j]
		}
	}
}

func axpyNEON(dst, x []float32, a float32) { rowNEON(dst, []float32{a}, x, 1, 0, 0) }
