package kernel

import "gonum.org/v1/gonum/floats"

// Dots64 sets dst[i] to the dot product of x and the row that starts at rows[i*stride].
func Dots64(dst, rows []float64, stride int, x []float64) {
	for i := range dst {
		dst[i] = floats.Dot(rows[i*stride:][:len(x)], x)
	}
}

// AddRows64 adds to dst, for each i, weights[i] times the row that starts at rows[i*stride].
func AddRows64(dst, rows []float64, stride int, weights []float64) {
	for i, w := range weights {
		floats.AddScaled(dst, w, rows[i*stride:][:len(dst)])
	}
}
