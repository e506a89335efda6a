package kernel

import "math"

// activationLevel is one form of the element-wise kernels of a transformer.
type activationLevel struct {
	extremes   func(x []float32) (low, high float32)
	addMoments func(dst, x, y []float32) (sum, squares float32)
	scaleShift func(dst, x, gain, bias []float32, a, b float32)
	expColumns func(row, top, sum []float32, scale float32)
	reciprocal func(x []float32)
	gelu       func(dst, x []float32, terms *float32)
	geluGrad   func(dst, grad, x []float32, terms *float32)
}

var activations = activationsFor(active.name)

// GELU is max(x, 0) - h(|x|), where h(t) is t times the normal distribution's tail beyond t. Up to
// geluRange, h and its derivative are Chebyshev fits in z = 2t/geluRange - 1, good to 2e-6 and 1e-5.
// Past that both are as good as zero.
const geluRange, geluTerms = 5, 14

// spread has each term of a polynomial once for each lane of the widest vector.
type spread [geluTerms][16]float32

var (
	geluTail = spreadOf(0.015525437, -0.094022155, 0.23266666, -0.25696823, -0.01737571, 0.4189895, -0.49081411,
		0.077262908, 0.34528401, -0.25140593, -0.092520067, 0.13158786, 0.0072335892, -0.025443612)
	geluSlope = spreadOf(-0.037606619, 0.1862036, -0.3085503, -0.030049769, 0.8404912, -1.1577169, 0.204278,
		1.0278185, -0.87922332, -0.22875309, 0.55372359, -0.088614361, -0.12312055, 0.041110364)
)

func spreadOf(terms ...float32) *spread {
	s := new(spread)
	for i, term := range terms {
		for lane := range s[i] {
			s[i][lane] = term
		}
	}
	return s
}

// GELU sets dst to x times the normal distribution function of x (Hendrycks and Gimpel, 2016).
func GELU(dst, x []float32) { activations.gelu(dst, x[:len(dst)], &geluTail[0][0]) }

// GELUGrad adds to dst the gradient by x, given that by GELU's output.
func GELUGrad(dst, grad, x []float32) {
	activations.geluGrad(dst, grad[:len(dst)], x[:len(dst)], &geluSlope[0][0])
}

// AddNormalize sets sum to x+y, and returns the a and b for which a*sum+b has mean 0 and variance 1.
func AddNormalize(sum, x, y []float32, epsilon float32) (a, b float32) {
	total, squares := activations.addMoments(sum, x[:len(sum)], y[:len(sum)])
	mean := total / float32(len(sum))
	a = 1 / float32(math.Sqrt(float64(max(squares/float32(len(sum))-mean*mean, 0)+epsilon)))
	return a, -mean * a
}

// ScaleShift sets dst to (a*x+b)*gain + bias.
func ScaleShift(dst, x, gain, bias []float32, a, b float32) {
	n := len(dst)
	activations.scaleShift(dst, x[:n], gain[:n], bias[:n], a, b)
}

// SoftmaxColumns turns each column of scores, times scale, into probabilities. Going down the columns, it
// needs no sums across a vector, which would be most of the work on short ones. Scratch is twice a row.
func SoftmaxColumns(scores Matrix, scale float32, scratch []float32) {
	top, sum := scratch[:scores.Cols], scratch[scores.Cols:][:scores.Cols]
	copy(top, scores.Row(0))
	for i := 1; i < scores.Rows; i++ {
		Max(top, top, scores.Row(i))
	}
	clear(sum)
	for i := range scores.Rows {
		activations.expColumns(scores.Row(i), top, sum, scale)
	}
	activations.reciprocal(sum)
	for i := range scores.Rows {
		Mul(scores.Row(i), scores.Row(i), sum)
	}
}
