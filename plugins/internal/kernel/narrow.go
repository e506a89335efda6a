//go:build (amd64 || arm64) && !noasm

package kernel

// narrow is the product for vectors of four lanes, which have no masks. Each of its functions adds a product to
// a block of c, summing in the order of k. Strides count floats.
type narrow struct {
	// block takes so many rows of 16 columns.
	block       func(c, a, b *float32, k, ldc, aRow, aStep, ldb int)
	rows        int
	row16, row4 func(c, a, b *float32, k, aStep, ldb int)
}

func (n *narrow) product(c, a, b Matrix, transposed bool) {
	aRow, aStep := a.Stride, 1
	if transposed {
		aRow, aStep = 1, a.Stride
	}
	rows, cols := c.Rows-c.Rows%n.rows, c.Cols&^15
	for j := 0; j < cols; j += 16 {
		for i := 0; i < rows; i += n.rows {
			n.block(&c.Data[i*c.Stride+j], &a.Data[i*aRow], &b.Data[j], b.Rows, c.Stride, aRow, aStep, b.Stride)
		}
	}
	for i := range c.Rows {
		if i == rows {
			cols = 0
		}
		n.row(c.Row(i)[cols:], a.Data[i*aRow:], b.Data[cols:], b.Rows, aStep, b.Stride)
	}
}

// row adds to c the product of a row of a with k rows of b.
func (n *narrow) row(c, a, b []float32, k, aStep, ldb int) {
	j := 0
	for ; j+16 <= len(c); j += 16 {
		n.row16(&c[j], &a[0], &b[j], k, aStep, ldb)
	}
	for ; j+4 <= len(c); j += 4 {
		n.row4(&c[j], &a[0], &b[j], k, aStep, ldb)
	}
	for ; j < len(c); j++ {
		for l := range k {
			c[j] += a[l*aStep] * b[l*ldb+j]
		}
	}
}
