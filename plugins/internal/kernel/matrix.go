package kernel

import "fmt"

// Matrix is a view of floats in rows. Row i starts at Data[i*Stride].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return View(Make[float32](rows*cols), rows, cols) }

// View returns the start of data as a matrix.
func View(data []float32, rows, cols int) Matrix { return Matrix{rows, cols, cols, data[:rows*cols]} }

// Resize gives m a shape, with rows end to end, reusing its memory. The values are left undefined.
func (m *Matrix) Resize(rows, cols int) {
	if n := rows * cols; n > cap(m.Data) {
		m.Data = make([]float32, n, n+n/4)
	}
	*m = View(m.Data, rows, cols)
}

// Reset is Resize with every value zero.
func (m *Matrix) Reset(rows, cols int) {
	m.Resize(rows, cols)
	clear(m.Data)
}

// Row returns row i.
func (m *Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// RowRange returns a view of the rows from `from` up to `to`.
func (m *Matrix) RowRange(from, to int) Matrix {
	if from == to {
		return Matrix{0, m.Cols, m.Stride, nil}
	}
	return Matrix{to - from, m.Cols, m.Stride, m.Data[from*m.Stride : (to-1)*m.Stride+m.Cols]}
}

// ColRange returns a view of the columns from `from` up to `to`.
func (m *Matrix) ColRange(from, to int) Matrix {
	if m.Rows == 0 {
		return Matrix{0, to - from, m.Stride, nil}
	}
	return Matrix{m.Rows, to - from, m.Stride, m.Data[from : (m.Rows-1)*m.Stride+to]}
}

// need panics unless m has this shape and the memory for it, as the assembly checks nothing.
func (m *Matrix) need(rows, cols int) {
	if m.Rows != rows || m.Cols != cols || m.Stride < 0 || rows > 0 && cols > 0 && len(m.Data) < (rows-1)*m.Stride+cols {
		panic(fmt.Sprintf("kernel: want a %dx%d matrix, got %dx%d over %d values", rows, cols, m.Rows, m.Cols, len(m.Data)))
	}
}

// Product adds a·b to c. A row of the result does not depend on the other rows of a.
func Product(c, a, b Matrix) {
	a.need(c.Rows, b.Rows)
	product(c, a, b, false)
}

// ProductT adds aᵀ·b to c, as the gradient of a layer's weights needs.
func ProductT(c, a, b Matrix) {
	a.need(b.Rows, c.Rows)
	product(c, a, b, true)
}

func product(c, a, b Matrix, transposed bool) {
	b.need(b.Rows, c.Cols)
	c.need(c.Rows, c.Cols)
	if c.Rows > 0 && c.Cols > 0 && b.Rows > 0 {
		active.product(c, a, b, transposed)
	}
}

// Transpose sets dst to srcᵀ.
func Transpose(dst, src Matrix) {
	dst.need(src.Cols, src.Rows)
	src.need(dst.Cols, dst.Rows)
	active.transpose(dst, src)
}

// share says how much to take of what is left. It evens out the last two, as a thin tile is slow.
func share(left, most int) int {
	if most < left && left < 2*most {
		return (left + 1) / 2
	}
	return min(left, most)
}
