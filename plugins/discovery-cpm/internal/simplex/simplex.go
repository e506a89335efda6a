// Package simplex encloses points in a simplex of locally least volume.
package simplex

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/lowest"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

const (
	defaultTolerance = 1e-6
	defaultRounds    = 1000
	// firstGain is about what the first round lowers the log volume by. It serves only to estimate progress.
	firstGain = 100
	// workingSetStep is about how many points join the working set at a time. Up to smallProblemSteps
	// times as many are all worked on from the start.
	workingSetStep, smallProblemSteps = 4096, 4
	// While points still turn up outside, a fit need only be looseFitRatio times finer than what they cost.
	looseFitRatio = 100
)

// ErrFlat says that the points span fewer dimensions than they have coordinates.
var ErrFlat = errors.New("the points span fewer dimensions than they have")

// Simplex has R+1 vertices in R dimensions.
type Simplex struct {
	// Vertices has a row for each vertex.
	Vertices  *mat.Dense
	LogVolume float64
	// Row k of facets gives barycentric coordinate k when applied to (point, 1).
	facets *mat.Dense
}

// Mix sets dst to the weights, summing to 1, with which the vertices mix to make point. Inside the
// simplex none is negative.
func (s *Simplex) Mix(dst, point []float64) { barycentric(dst, s.facets, point) }

// Gradient returns how the weight of vertex k grows along each axis. The slice is the simplex's own.
func (s *Simplex) Gradient(k int) []float64 {
	row := s.facets.RawRowView(k)
	return row[:len(row)-1]
}

func barycentric(dst []float64, facets *mat.Dense, point []float64) {
	f := facets.RawMatrix()
	kernel.Dots64(dst, f.Data, f.Stride, point)
	for k := range dst {
		dst[k] += f.Data[k*f.Stride+len(point)]
	}
}

// Options says how long to search. The zero value suits most uses.
type Options struct {
	// The search ends when turning every facet once lowers the log volume by less than Tolerance
	// (1e-6), or after Rounds such rounds (1000). Either way every point is inside.
	Tolerance float64
	Rounds    int
	// Progress is told a rising estimate of the part of the search that is done.
	Progress func(part float64)
}

// Fit returns a simplex that holds every row of points and that no small change makes smaller.
func Fit(ctx context.Context, points *mat.Dense, options Options) (*Simplex, error) {
	facets, working, err := start(ctx, points)
	if err != nil {
		return nil, err
	}
	n, dims := points.Dims()
	tolerance, rounds := cmp.Or(options.Tolerance, defaultTolerance), cmp.Or(options.Rounds, defaultRounds)
	done := 0.0
	round := func(gain float64) bool {
		// Gains fall by about the same factor each round, from some tens to the tolerance.
		done = max(done, 1-math.Log(max(gain, tolerance)/tolerance)/math.Log(firstGain/tolerance))
		if options.Progress != nil {
			options.Progress(done)
		}
		rounds--
		return rounds > 0
	}

	// Few points of many ever touch a facet, so the descent works on those that came nearest one.
	perFacet := max(dims+1, workingSetStep/(dims+1))
	chosen := make([]bool, n)
	for _, point := range working {
		chosen[point] = true
	}
	choose := func(point int32) {
		if !chosen[point] {
			chosen[point], working = true, append(working, point)
		}
	}
	if n <= smallProblemSteps*perFacet*(dims+1) {
		for point := range int32(n) {
			choose(point)
		}
		perFacet = 1
	}
	descent := newDescent(facets)
	for reached := math.Inf(1); ; {
		nearest, err := nearFacets(ctx, facets, points, perFacet)
		if err != nil {
			return nil, err
		}
		loss := slide(facets, nearest)
		if rounds <= 0 || reached == tolerance && (loss < tolerance || len(working) == n) {
			return newSimplex(facets)
		}
		for _, set := range nearest {
			for _, entry := range set.Sorted() {
				choose(entry.Index)
			}
		}
		reached = tolerance
		if len(working) < n {
			reached = max(tolerance, loss/looseFitRatio)
		}
		if err := descent.run(ctx, points, working, reached, round); err != nil {
			return nil, err
		}
	}
}

// nearFacets returns for each facet the count points with the lowest barycentric coordinate.
func nearFacets(ctx context.Context, facets, points *mat.Dense, count int) ([]*lowest.Set, error) {
	const block = 128
	n, dims := points.Dims()
	sets := make([]*lowest.Set, dims+1)
	for k := range sets {
		sets[k] = lowest.New(count)
	}
	byAxis, values := make([]float64, (dims+1)*block), make([]float64, block)
	floats.AddConst(1, byAxis[dims*block:])
	for first := 0; first < n; first += block {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		values = values[:min(block, n-first)]
		for j := range values {
			for axis, v := range points.RawRowView(first + j) {
				byAxis[axis*block+j] = v
			}
		}
		for k, set := range sets {
			clear(values)
			kernel.AddRows64(values, byAxis, block, facets.RawRowView(k))
			set.Offer(first, values)
		}
	}
	return sets, nil
}

// slide moves each facet, parallel to itself, onto its nearest point, and returns the rise in log volume.
func slide(facets *mat.Dense, nearest []*lowest.Set) float64 {
	dims, size := len(nearest)-1, 1.0
	for k, set := range nearest {
		low := set.Sorted()[0].Value
		facets.RawRowView(k)[dims] -= low
		size -= low
	}
	facets.Scale(1/size, facets)
	return float64(dims) * math.Log(size)
}

func newSimplex(facets *mat.Dense) (*Simplex, error) {
	p, _ := facets.Dims()
	var corners mat.Dense
	if corners.Inverse(facets.T()) != nil {
		return nil, ErrFlat
	}
	logDet, _ := mat.LogDet(facets)
	logFactorial, _ := math.Lgamma(float64(p))
	vertices := mat.DenseCopyOf(corners.Slice(0, p, 0, p-1))
	return &Simplex{Vertices: vertices, LogVolume: -logDet - logFactorial, facets: facets}, nil
}
