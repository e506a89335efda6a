// Package pca finds the leading principal components of a sparse matrix.
package pca

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/terms"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// Space is the affine subspace that keeps most of a matrix's variance.
type Space struct {
	Mean []float64
	// Variances holds the variance along each axis, largest first. It has an entry for each
	// dimension, and Total is the variance of the whole matrix.
	Variances []float64
	Total     float64
	// axes holds a unit vector for each dimension, end to end. Its largest entry is positive.
	axes []float64
}

// Fit returns the space of the first dims components of the weighted rows of x. It has fewer
// dimensions, perhaps none, if the rows span fewer. The covariance divides by the total weight
// less one. progress, which may be nil, is told how many components have settled.
func Fit(ctx context.Context, x *terms.Matrix, dims int, progress func(done int)) (*Space, error) {
	s := &Space{Mean: make([]float64, x.Columns)}
	if x.Rows() < 2 {
		return s, nil
	}
	weight, squares := floats.Sum(x.Weight), 0.0
	for i := range x.Rows() {
		columns, values := x.Row(i)
		for k, column := range columns {
			s.Mean[column] += x.Weight[i] * values[k] / weight
			squares += x.Weight[i] * values[k] * values[k]
		}
	}
	s.Total = max(0, squares-weight*floats.Dot(s.Mean, s.Mean)) / (weight - 1)

	covariance := func(dst, v []float64) {
		clear(dst)
		centre := floats.Dot(s.Mean, v)
		for i := range x.Rows() {
			columns, values := x.Row(i)
			along := -centre
			for k, column := range columns {
				along += values[k] * v[column]
			}
			along *= x.Weight[i]
			for k, column := range columns {
				dst[column] += along * values[k]
			}
		}
		floats.Scale(1/(weight-1), dst)
	}
	const rankTolerance = 1e-12 // of the mean squared length of a row
	zero := rankTolerance * squares / weight
	solver := eigenSolver{size: x.Columns, apply: covariance, zero: zero, progress: progress}
	pairs, err := solver.leading(ctx, min(dims, x.Rows()-1, x.Columns))
	if err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		if math.Abs(floats.Min(pair.vector)) > floats.Max(pair.vector) {
			floats.Scale(-1, pair.vector)
		}
		s.Variances, s.axes = append(s.Variances, pair.value), append(s.axes, pair.vector...)
	}
	return s, nil
}

// Dims returns the number of dimensions.
func (s *Space) Dims() int { return len(s.Variances) }

// Project returns the coordinates of each row of x. The first R columns are the projection into R
// dimensions. The space must have a dimension, and x a row.
func (s *Space) Project(x *terms.Matrix) *mat.Dense {
	byWord := mat.DenseCopyOf(mat.NewDense(s.Dims(), len(s.Mean), s.axes).T())
	origin := make([]float64, s.Dims())
	kernel.Dots64(origin, s.axes, len(s.Mean), s.Mean)
	points := mat.NewDense(x.Rows(), s.Dims(), nil)
	for i := range x.Rows() {
		point := floats.ScaleTo(points.RawRowView(i), -1, origin)
		columns, values := x.Row(i)
		for k, column := range columns {
			floats.AddScaled(point, values[k], byWord.RawRowView(int(column)))
		}
	}
	return points
}

// Words returns the weight of each word at a point, which may have fewer dimensions than the space.
func (s *Space) Words(point []float64) []float64 {
	weights := append([]float64(nil), s.Mean...)
	kernel.AddRows64(weights, s.axes, len(s.Mean), point)
	return weights
}
