//go:build !noasm

package kernel

// doubles is the float64 assembly for vectors of 1<<shift lanes.
type doubles struct {
	shift uint
	// addRows is indexed by the number of vectors, less one.
	addRows [8]func(dst, rows, weights *float64, count, stride, last int)
	dots    func(dst, rows, x *float64, fours, stride, whole, last int)
}

var doublesAVX512 = doubles{3, [...]func(dst, rows, weights *float64, count, stride, last int){
	addRows64x1AVX512, addRows64x2AVX512, addRows64x3AVX512, addRows64x4AVX512,
	addRows64x5AVX512, addRows64x6AVX512, addRows64x7AVX512, addRows64x8AVX512,
}, dots64AVX512}

var doublesAVX2 = doubles{2, [...]func(dst, rows, weights *float64, count, stride, last int){
	addRows64x1AVX2, addRows64x2AVX2, addRows64x3AVX2, addRows64x4AVX2,
	addRows64x5AVX2, addRows64x6AVX2, addRows64x7AVX2, addRows64x8AVX2,
}, dots64AVX2}

func (d *doubles) addRows64(dst, rows []float64, stride int, weights []float64) {
	// The processor follows only so many streams through memory, so long rows go a few at a time.
	depth := len(weights)
	if len(dst) > 512 {
		depth = 16
	}
	for i := 0; i < len(weights); i += depth {
		for j := 0; j < len(dst); {
			vectors := share((len(dst)-j-1)>>d.shift+1, len(d.addRows))
			cols := min(len(dst)-j, vectors<<d.shift)
			d.addRows[vectors-1](&dst[j], &rows[i*stride+j], &weights[i],
				min(depth, len(weights)-i), 8*stride, cols-(vectors-1)<<d.shift)
			j += cols
		}
	}
}

func (d *doubles) dots64(dst, rows []float64, stride int, x []float64) {
	whole := (len(x) - 1) >> d.shift
	last := len(x) - whole<<d.shift
	if n := len(dst); n >= 4 {
		d.dots(&dst[0], &rows[0], &x[0], n/4, 8*stride, whole, last)
		if n%4 != 0 {
			d.dots(&dst[n-4], &rows[(n-4)*stride], &x[0], 1, 8*stride, whole, last)
		}
		return
	}
	for i := range dst {
		dst[i] = d.dot(&rows[i*stride], &x[0], whole, last)
	}
}

// dot takes one row four times. Direct calls keep the result off the heap.
func (d *doubles) dot(row, x *float64, whole, last int) float64 {
	var four [4]float64
	if d == &doublesAVX512 {
		dots64AVX512(&four[0], row, x, 1, 0, whole, last)
	} else {
		dots64AVX2(&four[0], row, x, 1, 0, whole, last)
	}
	return four[0]
}
