package kernel

import (
	"math"
	"unsafe"
)

var portableActivations = activationLevel{
	extremes: func(x []float32) (low, high float32) {
		low, high = float32(math.Inf(1)), float32(math.Inf(-1))
		for _, v := range x {
			low, high = min(low, v), max(high, v)
		}
		return low, high
	},
	addMoments: func(dst, x, y []float32) (sum, squares float32) {
		for i := range dst {
			dst[i] = x[i] + y[i]
			sum, squares = sum+dst[i], squares+dst[i]*dst[i]
		}
		return sum, squares
	},
	scaleShift: func(dst, x, gain, bias []float32, a, b float32) {
		for i := range dst {
			dst[i] = (a*x[i]+b)*gain[i] + bias[i]
		}
	},
	expColumns: func(row, top, sum []float32, scale float32) {
		for i := range row {
			row[i] = (row[i] - top[i]) * scale
		}
		portable.exp(row, row, 0)
		portable.add(sum, row)
	},
	reciprocal: func(x []float32) {
		for i := range x {
			x[i] = 1 / x[i]
		}
	},
	gelu: func(dst, x []float32, terms *float32) {
		for i, v := range x {
			dst[i] = max(v, 0) - polynomial(terms, v)
		}
	},
	geluGrad: func(dst, grad, x []float32, terms *float32) {
		for i, v := range x {
			slope := polynomial(terms, v)
			if v > 0 {
				slope = 1 - slope
			}
			dst[i] += grad[i] * slope
		}
	},
}

func polynomial(first *float32, x float32) float32 {
	terms := (*spread)(unsafe.Pointer(first))
	z := min(max(x, -x), geluRange)*(2.0/geluRange) - 1
	var even, odd float32
	for i := geluTerms - 2; i >= 0; i -= 2 {
		even, odd = even*(z*z)+terms[i][0], odd*(z*z)+terms[i+1][0]
	}
	return even + odd*z
}
