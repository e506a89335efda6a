package nn

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
)

const (
	// vectorLanes is the floats in the widest vector, and in a cache line.
	vectorLanes = 16
	// tileRows is a multiple of the rows that each form of the product takes at once.
	tileRows = 12
	// minMultiplyAdds is the least work, some microseconds of it, that is worth handing to another thread.
	minMultiplyAdds = 1 << 18
)

// rowGrain is how many rows of a product with these weights make the least share for a thread.
func rowGrain(weights Matrix) int {
	return tileRows * (1 + minMultiplyAdds/max(1, tileRows*weights.Rows*weights.Cols))
}

// Product is kernel.Product on all the free cores, with the same result.
func Product(c, a, b Matrix) {
	parallel.Ranges(c.Rows, rowGrain(b), func(from, to int) {
		kernel.Product(c.RowRange(from, to), a.RowRange(from, to), b)
	})
}

// ProductT is kernel.ProductT on all the free cores, with the same result.
func ProductT(c, a, b Matrix) {
	parallel.Ranges(c.Rows, rowGrain(b), func(from, to int) {
		kernel.ProductT(c.RowRange(from, to), a.ColRange(from, to), b)
	})
}
