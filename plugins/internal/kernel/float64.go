package kernel

import "gonum.org/v1/gonum/floats"

// Dots64 sets dst[i] to the dot product of x and the row that starts at rows[i*stride].
// dst may not overlap the others.
func Dots64(dst, rows []float64, stride int, x []float64) {
	if len(dst) == 0 || len(x) == 0 {
		clear(dst)
		return
	}
	_ = rows[(len(dst)-1)*stride:][len(x)-1]
	active.dots64(dst, rows, stride, x)
}

// AddRows64 adds to dst, for each i, weights[i] times the row that starts at rows[i*stride].
// dst may not overlap the others.
func AddRows64(dst, rows []float64, stride int, weights []float64) {
	if len(dst) > 0 && len(weights) > 0 {
		_ = rows[(len(weights)-1)*stride:][len(dst)-1]
		active.addRows64(dst, rows, stride, weights)
	}
}

func dots64Go(dst, rows []float64, stride int, x []float64) {
	for i := range dst {
		dst[i] = floats.Dot(rows[i*stride:][:len(x)], x)
	}
}

func addRows64Go(dst, rows []float64, stride int, weights []float64) {
	for i, w := range weights {
		floats.AddScaled(dst, w, rows[i*stride:][:len(dst)])
	}
}
