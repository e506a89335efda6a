package hull

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
)

func gaussian(random *rand.Rand, n, dims int) *mat.Dense {
	points := mat.NewDense(n, dims, nil)
	points.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, points)
	return points
}

// isMixOfOthers asks a linear program whether a point is inside the hull of the others.
func isMixOfOthers(points *mat.Dense, i int) bool {
	n, dims := points.Dims()
	others := mat.NewDense(dims+1, n-1, nil)
	for j := range n - 1 {
		others.SetCol(j, append(mat.Row(nil, (i+1+j)%n, points), 1))
	}
	_, _, err := lp.Simplex(make([]float64, n-1), others, append(mat.Row(nil, i, points), 1), 1e-10, nil)
	return !errors.Is(err, lp.ErrInfeasible)
}

func TestVerticesAreThePointsThatNoOthersMixTo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for dims := 1; dims <= MaxDims; dims++ {
		points := gaussian(random, 40, dims)
		h, err := Find(t.Context(), points)
		if err != nil {
			t.Fatal(err)
		}
		for i := range 40 {
			if slices.Contains(h.Vertices, i) == isMixOfOthers(points, i) {
				t.Errorf("%d dimensions: point %d is misjudged", dims, i)
			}
		}
	}
}

// A turned lattice has duplicates, and many points on each edge and face.
func TestLatticeGivesItsCube(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 50 {
		dims := 1 + round%5
		size := int(math.Pow(3, float64(dims)))
		lattice := mat.NewDense(2*size, dims, nil)
		for row, code := range random.Perm(2 * size) {
			for k := range dims {
				lattice.Set(row, k, float64(code%3))
				code /= 3
			}
		}
		turn := gaussian(random, dims, dims)
		var points mat.Dense
		points.Mul(lattice, turn)
		h, err := Find(t.Context(), &points)
		if err != nil {
			t.Fatal(err)
		}
		want := math.Abs(mat.Det(turn)) * float64(int(1)<<dims)
		if len(h.Vertices) != 1<<dims || math.Abs(h.Volume/want-1) > 1e-9 {
			t.Fatalf("%d dimensions: %d vertices and volume %g, want %g", dims, len(h.Vertices), h.Volume, want)
		}
	}
}

func TestPolygonRunsAnticlockwise(t *testing.T) {
	points := gaussian(rand.New(rand.NewPCG(5, 6)), 1000, 2)
	h, err := Find(t.Context(), points)
	if err != nil {
		t.Fatal(err)
	}
	var areas []float64
	for k, i := range h.Vertices {
		a, b := points.RawRowView(i), points.RawRowView(h.Vertices[(k+1)%len(h.Vertices)])
		areas = append(areas, (a[0]*b[1]-a[1]*b[0])/2)
	}
	if math.Abs(floats.Sum(areas)-h.Volume) > 1e-9 {
		t.Errorf("the polygon has area %g, and the hull %g", floats.Sum(areas), h.Volume)
	}
}

func TestRefusals(t *testing.T) {
	if _, err := Find(t.Context(), mat.NewDense(3, 2, []float64{0, 0, 1, 1, 2, 2})); !errors.Is(err, errFlat) {
		t.Errorf("a line gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, gaussian(rand.New(rand.NewPCG(7, 8)), 100, 3)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gives %v", err)
	}
}

func BenchmarkFind(b *testing.B) {
	points := gaussian(rand.New(rand.NewPCG(9, 10)), 5000, 5)
	for b.Loop() {
		if _, err := Find(b.Context(), points); err != nil {
			b.Fatal(err)
		}
	}
}
