package cpm

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nluhost/nluhost/framework/polytope"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/hull"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/simplex"
)

// shape is a fitted polytope.
type shape struct {
	polytope.Polytope
	// simplex is nil for a hull.
	simplex *simplex.Simplex
	// owner gives each row the vertex that it has most of or, in a hull, is nearest to.
	owner []int32
}

// fitAll fits a polytope of the configured kind in each of the dimensions, on every core.
func (m *model) fitAll(ctx context.Context, dims []int) ([]*shape, error) {
	const steps = 100
	const fittingPart = 0.95 // the rest is describing the vertices
	costs, parts := make([]float64, len(dims)), make([]float64, len(dims))
	for i, d := range dims {
		costs[i] = float64(d * d * d)
	}
	var lock sync.Mutex
	shown := -1
	progress := func(i int, part float64) {
		lock.Lock()
		defer lock.Unlock()
		parts[i] = part
		if done := int(steps * floats.Dot(parts, costs) / floats.Sum(costs)); done > shown {
			shown = done
			m.corpus.Progress("enclosing", done, steps)
		}
	}
	progress(0, 0)

	shapes := make([]*shape, len(dims))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range slices.Backward(dims) { // the slowest first
		group.Go(func() (err error) {
			shapes[i], err = m.fit(ctx, m.options.Polytope, d, func(part float64) { progress(i, fittingPart*part) })
			if err == nil {
				progress(i, 1)
			}
			return err
		})
	}
	return shapes, group.Wait()
}

// fit encloses the points and describes each vertex. progress may be nil.
func (m *model) fit(ctx context.Context, kind string, dims int, progress func(part float64)) (*shape, error) {
	s, points := &shape{Polytope: polytope.Polytope{Dims: dims, Kind: kind}}, m.leading(dims)
	var corners *mat.Dense
	var err error
	if kind == kindHull {
		corners, s.LogVolume, err = hullCorners(ctx, points)
	} else {
		s.simplex, err = simplex.Fit(ctx, points, simplex.Options{Progress: progress})
		if err == nil {
			corners, s.LogVolume = s.simplex.Vertices, s.simplex.LogVolume
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s in %d dimensions: %w", kind, dims, err)
	}
	return s, m.describe(ctx, s, corners)
}

func hullCorners(ctx context.Context, points *mat.Dense) (corners *mat.Dense, logVolume float64, err error) {
	h, err := hull.Find(ctx, points)
	if err != nil {
		return nil, 0, err
	}
	corners = mat.NewDense(len(h.Vertices), points.RawMatrix().Cols, nil)
	for k, row := range h.Vertices {
		corners.SetRow(k, points.RawRowView(row))
	}
	return corners, math.Log(h.Volume), nil
}

// find returns a polytope from among those already fitted, or else fits it.
func (m *model) find(ctx context.Context, fitted []*shape, kind string, dims int) (*shape, error) {
	for _, s := range fitted {
		if s.Kind == kind && s.Dims == dims {
			return s, nil
		}
	}
	return m.fit(ctx, kind, dims, nil)
}

// mixes returns each utterance's barycentric coordinates in a simplex.
func (m *model) mixes(s *shape) [][]float32 {
	const roundingError = 1e-12 // of a point on a facet
	rows, mix := make([][]float32, len(m.terms.Rows)), make([]float64, len(s.Vertices))
	for row := range rows {
		s.simplex.Mix(mix, m.points.RawRowView(row)[:s.Dims])
		rows[row] = make([]float32, len(mix))
		for k, weight := range mix {
			if math.Abs(weight) > roundingError {
				rows[row][k] = float32(weight)
			}
		}
	}
	return perUtterance(m, rows, []float32{})
}
