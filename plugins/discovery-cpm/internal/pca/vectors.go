package pca

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/terms"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// FitVectors is Fit and Project for rows that have dense vectors of this width, which vector writes to dst. The
// words of x only describe the space: Words gives their least-squares regression on a point's coordinates.
func FitVectors(
	ctx context.Context, x *terms.Matrix, width int, vector func(dst []float32, row int), dims int,
) (*Space, *mat.Dense, error) {
	s, weight := &Space{Mean: make([]float64, x.Columns)}, floats.Sum(x.Weight)
	if x.Rows() < 2 {
		return s, nil, nil
	}
	mean, covariance, err := moments(ctx, x.Weight, width, vector)
	if err != nil {
		return nil, nil, err
	}
	s.Total = mat.Trace(covariance)
	const rankTolerance = 1e-6 // of the total variance: the products are in single precision
	solver := eigenSolver{size: width, zero: rankTolerance * s.Total, apply: func(dst, v []float64) {
		kernel.Dots64(dst, covariance.RawMatrix().Data, width, v)
	}}
	pairs, err := solver.leading(ctx, min(dims, x.Rows()-1, width))
	if err != nil || len(pairs) == 0 {
		return s, nil, err
	}
	var axes []float64
	for _, pair := range pairs {
		s.Variances, axes = append(s.Variances, pair.value), append(axes, pair.vector...)
	}
	points := mat.NewDense(x.Rows(), s.Dims(), nil)
	s.axes = make([]float64, s.Dims()*x.Columns)
	row, centred := make([]float32, width), make([]float64, width)
	for i := range x.Rows() {
		vector(row, i)
		for k := range centred {
			centred[k] = float64(row[k] - mean[k])
		}
		point := points.RawRowView(i)
		kernel.Dots64(point, axes, width, centred)
		columns, values := x.Row(i)
		for k, column := range columns {
			share := x.Weight[i] * values[k] / weight
			s.Mean[column] += share
			for axis, along := range point {
				s.axes[axis*x.Columns+int(column)] += share * along / s.Variances[axis]
			}
		}
	}
	return s, points, ctx.Err()
}

// moments returns the mean and the covariance of weighted vectors.
func moments(
	ctx context.Context, weights []float64, width int, vector func(dst []float32, row int),
) ([]float32, *mat.Dense, error) {
	const blockRows = 1024
	block, total := kernel.NewMatrix(blockRows, width), floats.Sum(weights)
	sums, mean := make([]float64, width), make([]float32, width)
	for i, weight := range weights {
		vector(block.Row(0), i)
		for k, value := range block.Row(0) {
			sums[k] += weight * float64(value)
		}
	}
	for k, sum := range sums {
		mean[k] = float32(sum / total)
	}
	covariance := mat.NewDense(width, width, nil)
	var products kernel.Matrix
	for first := 0; first < len(weights) && ctx.Err() == nil; first += blockRows {
		some := block.RowRange(0, min(blockRows, len(weights)-first))
		for i := range some.Rows {
			vector(some.Row(i), first+i)
			kernel.Axpy(some.Row(i), mean, -1)
			kernel.Affine(some.Row(i), some.Row(i), float32(math.Sqrt(weights[first+i]/(total-1))), 0)
		}
		products.Reset(width, width)
		kernel.ProductT(products, some, some)
		for k, product := range products.Data[:width*width] {
			covariance.RawMatrix().Data[k] += float64(product)
		}
	}
	return mean, covariance, ctx.Err()
}
