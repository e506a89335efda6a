package simplex

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/lowest"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

const (
	// feasibilityTolerance is how far a barycentric coordinate may fall below zero during the descent.
	feasibilityTolerance = 1e-11
	// overRelaxation is 1 for a Newton step. Going further makes up for moving one facet at a time.
	overRelaxation = 1.5
	// The backtracking line search shortens a step by backtrackFactor until it gains sufficientDecrease of
	// what the gradient promises (Armijo's condition).
	sufficientDecrease = 0.1
	backtrackFactor    = 0.7
	maxBacktracks      = 8
)

// descent shrinks a simplex round a set of points by block coordinate descent, one facet at a time.
//
// With the other facets fixed, a facet cuts the cone at the opposite vertex. Shortening edge k of
// that cone by the factor 1+x[k] lowers the log volume by Σ log(1+x[k]), and a point with
// barycentric coordinates s stays inside while Σ x[k]·s[k] ≤ s[facet]. That is a convex problem,
// and its Newton step is the projection of (1, ..., 1) onto the constraints.
type descent struct {
	// Barycentric coordinate k is scale[k] times row k of facets applied to (point, 1), and for
	// the working points scale[k] times row k of coordinates.
	facets, coordinates *mat.Dense
	scale               []float64
	// touching lists the points that held each facet at its last turn.
	touching [][]int32

	qp                          *projector
	outside                     lowest.Set
	target, weights, row, moved []float64
}

func newDescent(facets *mat.Dense) *descent {
	p, _ := facets.Dims()
	return &descent{
		facets: facets, scale: slices.Repeat([]float64{1}, p), touching: make([][]int32, p), qp: newProjector(p),
		target: make([]float64, p), weights: make([]float64, p), row: make([]float64, p),
	}
}

// run turns every facet until a round gains less than tolerance, or round returns false.
// The working points must be inside, and must begin with those of the run before.
func (d *descent) run(
	ctx context.Context, points *mat.Dense, working []int32, tolerance float64, round func(gain float64) bool,
) error {
	p := len(d.scale)
	d.coordinates, d.moved = mat.NewDense(p, len(working), nil), make([]float64, len(working))
	for j, point := range working {
		barycentric(d.row, d.facets, points.RawRowView(int(point)))
		d.coordinates.SetCol(j, d.row)
	}
	for {
		gain := 0.0
		for facet := range p {
			if err := ctx.Err(); err != nil {
				return err
			}
			gain += d.turn(facet)
		}
		if !round(gain) || gain < tolerance {
			break
		}
	}
	for k, scale := range d.scale {
		floats.Scale(scale, d.facets.RawRowView(k))
		d.scale[k] = 1
	}
	return nil
}

// turn moves one facet and returns the fall in log volume.
func (d *descent) turn(facet int) float64 {
	x := d.project(facet)
	gain := logGain(x)
	if !(gain > sufficientDecrease*floats.Sum(x)) {
		for tries := 0; !(gain > sufficientDecrease*floats.Sum(x)); tries++ {
			if tries == maxBacktracks {
				return 0
			}
			floats.Scale(backtrackFactor, x)
			gain = logGain(x)
		}
		d.move(facet, x)
	}
	d.coordinates.SetRow(facet, d.moved)
	clear(d.row)
	kernel.AddRows64(d.row, d.facets.RawMatrix().Data, len(d.row), d.weights)
	d.facets.SetRow(facet, d.row)
	for k := range x {
		d.scale[k] *= 1 + x[k]
	}
	d.scale[facet] = 1
	return gain
}

func logGain(x []float64) (gain float64) {
	for _, v := range x {
		gain += math.Log1p(v)
	}
	return gain
}

// project returns the facet's step, and leaves its effect in moved. It starts from the points that
// touched the facet last time, and adds those that the step would leave furthest outside.
func (d *descent) project(facet int) []float64 {
	qp := d.qp
	qp.reset()
	for _, point := range d.touching[facet] {
		d.constrain(facet, point)
	}
	for k := range d.target {
		d.target[k] = overRelaxation
	}
	d.target[facet] = 0
	qp.start(d.target)
	for known := -1; known < len(qp.names); {
		known = len(qp.names)
		qp.solve(feasibilityTolerance)
		d.move(facet, qp.x)
		d.outside.Reset(len(d.scale), -2*feasibilityTolerance)
		d.outside.Offer(0, d.moved)
		for _, point := range d.outside.Sorted() {
			if !slices.Contains(qp.names[:known], point.Index) {
				d.constrain(facet, point.Index)
			}
		}
	}
	d.touching[facet] = d.touching[facet][:0]
	for _, c := range qp.active {
		d.touching[facet] = append(d.touching[facet], qp.names[c])
	}
	return qp.x
}

// constrain tells the projector to keep a working point inside.
func (d *descent) constrain(facet int, point int32) {
	all := d.coordinates.RawMatrix()
	s := all.Data[point:]
	normal := d.qp.constrain(point, max(0, s[facet*all.Stride]*d.scale[facet]))
	for k, scale := range d.scale {
		normal[k] = s[k*all.Stride] * scale
	}
	normal[facet] = 0
}

// move sets moved to each point's coordinate for the facet after the step x.
func (d *descent) move(facet int, x []float64) {
	for k := range x {
		d.weights[k] = -x[k] * d.scale[k]
	}
	d.weights[facet] = d.scale[facet]
	clear(d.moved)
	all := d.coordinates.RawMatrix()
	kernel.AddRows64(d.moved, all.Data, all.Stride, d.weights)
}
