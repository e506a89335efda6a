package simplex

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// flatBelow is the distance from the span, in standard deviations, that is only rounding error.
const flatBelow = 1e-6

// start returns the facets of a large simplex whose corners are among the points, and those points.
// It uses the successive projection algorithm (Araújo and others, 2001): with the axes standardised and a
// coordinate of 1 added, each corner is the point furthest from the span of those before it.
func start(ctx context.Context, points *mat.Dense) (*mat.Dense, []int32, error) {
	n, dims := points.Dims()
	p, raw := dims+1, points.RawMatrix()
	centre, scale := standardise(points)
	lift := func(dst []float64, point int) {
		floats.SubTo(dst[:dims], points.RawRowView(point), centre)
		floats.Mul(dst[:dims], scale)
		dst[dims] = 1
	}
	left, along, direction := make([]float64, n), make([]float64, n), make([]float64, p)
	for j := range left {
		lift(direction, j)
		left[j] = floats.Dot(direction, direction)
	}
	corners, span, picked := mat.NewDense(p, p, nil), mat.NewDense(p, p, nil), make([]int32, p)
	for k := range picked {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		far := floats.MaxIdx(left)
		picked[k] = int32(far)
		corners.SetCol(k, append(mat.Row(nil, far, points), 1))
		u := span.RawRowView(k)
		lift(u, far)
		for i := range k {
			floats.AddScaled(u, -floats.Dot(u, span.RawRowView(i)), span.RawRowView(i))
		}
		length := floats.Norm(u, 2)
		if !(length > flatBelow) {
			return nil, nil, ErrFlat
		}
		floats.Scale(1/length, u)
		floats.MulTo(direction[:dims], u[:dims], scale)
		offset := u[dims] - floats.Dot(direction[:dims], centre)
		kernel.Dots64(along, raw.Data, raw.Stride, direction[:dims])
		for j, a := range along {
			left[j] -= (a + offset) * (a + offset)
		}
	}
	var facets mat.Dense
	if facets.Inverse(corners) != nil {
		return nil, nil, ErrFlat
	}
	return &facets, picked, nil
}

// standardise returns each axis's mean, and the inverse of its standard deviation.
func standardise(points *mat.Dense) (centre, scale []float64) {
	n, dims := points.Dims()
	centre, scale = make([]float64, dims), make([]float64, dims)
	for j := range n {
		floats.AddScaled(centre, 1/float64(n), points.RawRowView(j))
	}
	for j := range n {
		for k, v := range points.RawRowView(j) {
			scale[k] += (v - centre[k]) * (v - centre[k])
		}
	}
	for k, squares := range scale {
		scale[k] = math.Sqrt(float64(n) / squares)
	}
	return centre, scale
}
