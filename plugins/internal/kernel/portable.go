package kernel

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

var portable = level{
	dots64: dots64Go, addRows64: addRows64Go,
	name: "portable", product: productGo, transpose: transposeGo, sumRows: sumRowsGo,
	add: addGo, axpy: axpyGo, affine: affineGo, mul: mulGo, mulAdd: mulAddGo, max: maxGo, maxGrad: maxGradGo,
	relu: reluGo, reluGrad: reluGradGo, dot: dotGo, largest: largestGo, exp: expGo, adam: adamGo,
	clamp: clampGo, gate: gateGo, gateGrad: gateGradGo,
}

func productGo(c, a, b Matrix, transposed bool) {
	form := blas.NoTrans
	if transposed {
		form = blas.Trans
	}
	gonum.Implementation{}.Sgemm(form, blas.NoTrans, c.Rows, c.Cols, b.Rows,
		1, a.Data, a.Stride, b.Data, b.Stride, 1, c.Data, c.Stride)
}

func transposeGo(dst, src Matrix) { transposeFrom(dst, src, 0, 0) }

// transposeFrom leaves out the first rows by cols of src.
func transposeFrom(dst, src Matrix, rows, cols int) {
	for i := range src.Rows {
		if i == rows {
			cols = 0
		}
		for j := cols; j < src.Cols; j++ {
			dst.Data[j*dst.Stride+i] = src.Data[i*src.Stride+j]
		}
	}
}

func sumRowsGo(dst, table []float32, offsets []int32) {
	for _, offset := range offsets {
		addGo(dst, table[offset:])
	}
}

func addGo(dst, x []float32) { axpyGo(dst, x, 1) }

func axpyGo(dst, x []float32, a float32) { gonum.Implementation{}.Saxpy(len(dst), a, x, 1, dst, 1) }

func affineGo(dst, x []float32, a, b float32) {
	for i := range dst {
		dst[i] = a*x[i] + b
	}
}

func clampGo(dst, x []float32, bound float32) {
	for i := range dst {
		dst[i] = min(max(x[i], -bound), bound)
	}
}

func mulGo(dst, x, y []float32) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func mulAddGo(dst, x, y []float32) {
	for i := range dst {
		dst[i] += x[i] * y[i]
	}
}

func maxGo(dst, x, y []float32) {
	for i := range dst {
		dst[i] = max(x[i], y[i])
	}
}

func maxGradGo(dst, grad, x, top []float32) {
	for i := range dst {
		if x[i] == top[i] {
			dst[i] += grad[i]
			grad[i] = 0
		}
	}
}

func reluGo(dst, x []float32) {
	for i := range dst {
		dst[i] = max(x[i], 0)
	}
}

func reluGradGo(dst, grad, y []float32) {
	for i := range dst {
		dst[i] += keepIf(y[i] > 0, grad[i])
	}
}

// dotGo does not use gonum, whose sum depends on the alignment of its operands.
func dotGo(x, y []float32) (sum float32) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func largestGo(x []float32) float32 {
	top := float32(math.Inf(-1))
	for _, v := range x {
		if v > top {
			top = v
		}
	}
	return top
}

// exp is the assembly's method: 2^n * 2^f, with n whole and a polynomial for f in [-1/2, 1/2].
func exp(x float32) float32 {
	if x < -40 {
		x = -40
	}
	x *= math.Log2E
	n := int32(x+128.5) - 128
	f := x - float32(n)
	y := 1 + f*(0.69314719+f*(0.24022107+f*(5.5503272e-2+f*(9.6760365e-3+f*1.3400432e-3))))
	return math.Float32frombits(math.Float32bits(y) + uint32(n)<<23)
}

func expGo(dst, x []float32, shift float32) (sum float32) {
	for i := range dst {
		dst[i] = exp(x[i] - shift)
		sum += dst[i]
	}
	return sum
}

func gateGo(state, keep, last, fresh, score []float32) {
	for i := range state {
		keep[i] = 1 / (1 + exp(min(-score[i], 40)))
		state[i] = fresh[i] + keep[i]*(last[i]-fresh[i])
	}
}

func gateGradGo(dFresh, dScore, carry, grad, keep, last, fresh []float32) {
	for i := range dFresh {
		total := grad[i] + carry[i]
		carry[i] = total * keep[i]
		dFresh[i] = total - carry[i]
		dScore[i] = dFresh[i] * keep[i] * (last[i] - fresh[i])
	}
}

const tiny = 1e-15

// keepIf gives x or zero, by a mask: a branch on the data would be mispredicted half of the time.
func keepIf(keep bool, x float32) float32 {
	var mask uint32
	if keep {
		mask = math.MaxUint32
	}
	return math.Float32frombits(math.Float32bits(x) & mask)
}

func flush(x float32) float32 {
	const sign = 1 << 31
	return keepIf(math.Float32bits(x)&^sign > math.Float32bits(tiny), x)
}

func adamGo(w, m, v, grad []float32, rate, keep, beta1, beta2, epsilon float32) {
	m, v, grad = m[:len(w)], v[:len(w)], grad[:len(w)]
	for i := range w {
		g := flush(grad[i])
		first, second := flush(g+beta1*(m[i]-g)), g*g+beta2*(v[i]-g*g)
		if second < tiny {
			second = tiny
		}
		grad[i], m[i], v[i] = 0, first, second
		w[i] = flush(w[i]*keep - rate*first/(float32(math.Sqrt(float64(second)))+epsilon))
	}
}
