package simplex

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func cloud(n, dims int, value func() float64) *mat.Dense {
	data := make([]float64, n*dims)
	for i := range data {
		data[i] = value()
	}
	return mat.NewDense(n, dims, data)
}

// planted returns vertices and points mixed from them. No point is near a vertex, but many are on facets.
func planted(random *rand.Rand, n, dims int) (vertices, points *mat.Dense) {
	vertices = cloud(dims+1, dims, random.NormFloat64)
	mixes := mat.NewDense(n, dims+1, nil)
	for i := 0; i < n; {
		mix := mixes.RawRowView(i)
		clear(mix)
		for range 3 {
			mix[random.IntN(dims+1)] += random.Float64()
		}
		floats.Scale(1/floats.Sum(mix), mix)
		if floats.Max(mix) < 0.85 {
			i++
		}
	}
	points = &mat.Dense{}
	points.Mul(mixes, vertices)
	return vertices, points
}

// checkEncloses checks, from the vertices alone, that every point is inside and every facet touches one.
func checkEncloses(t *testing.T, s *Simplex, points *mat.Dense) {
	t.Helper()
	n, dims := points.Dims()
	var corners, lifted, mixes mat.Dense
	corners.Augment(s.Vertices, cloud(dims+1, 1, func() float64 { return 1 }))
	lifted.Augment(points, cloud(n, 1, func() float64 { return 1 }))
	if err := mixes.Solve(corners.T(), lifted.T()); err != nil {
		t.Fatal(err)
	}
	for k := range dims + 1 {
		if low := floats.Min(mixes.RawRowView(k)); math.Abs(low) > 1e-9 {
			t.Fatalf("the lowest coordinate for facet %d is %g", k, low)
		}
	}
	mix := make([]float64, dims+1)
	s.Mix(mix, points.RawRowView(0))
	if !floats.EqualApprox(mix, mat.Col(nil, 0, &mixes), 1e-9) {
		t.Fatalf("Mix gives %v, want %v", mix, mat.Col(nil, 0, &mixes))
	}
}

func TestEveryPointIsInside(t *testing.T) {
	source := rand.NewPCG(1, 2)
	random := rand.New(source)
	for name, value := range map[string]func() float64{
		"round":      random.NormFloat64,
		"long tails": func() float64 { return math.Exp(3 * random.NormFloat64()) },
		"lattice":    func() float64 { return float64(random.IntN(3)) },
	} {
		source.Seed(1, 2)
		for dims := 1; dims <= 12; dims++ {
			t.Run(fmt.Sprint(name, dims), func(t *testing.T) {
				points := cloud(3*dims+10+random.IntN(300), dims, value)
				s, err := Fit(t.Context(), points, Options{})
				if err != nil {
					t.Fatal(err)
				}
				checkEncloses(t, s, points)
			})
		}
	}
}

func TestPlantedSimplexIsRecovered(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// The last is large enough to be searched through a working set.
	for _, size := range [][2]int{{300, 2}, {500, 3}, {1000, 8}, {3000, 20}, {40000, 10}} {
		vertices, points := planted(random, size[0], size[1])
		s, err := Fit(t.Context(), points, Options{})
		if err != nil {
			t.Fatal(err)
		}
		checkEncloses(t, s, points)
		for i := range size[1] + 1 {
			nearest := math.Inf(1)
			for k := range size[1] + 1 {
				nearest = min(nearest, floats.Distance(vertices.RawRowView(i), s.Vertices.RawRowView(k), 2))
			}
			if nearest > 1e-5 {
				t.Errorf("%v: vertex %d is missed by %g", size, i, nearest)
			}
		}
	}
}

func TestSquareNeedsTwiceItsArea(t *testing.T) {
	s, err := Fit(t.Context(), mat.NewDense(4, 2, []float64{0, 0, 0, 3, 3, 0, 3, 3}), Options{})
	if err != nil || math.Abs(s.LogVolume-math.Log(18)) > 1e-6 {
		t.Fatalf("got %+v, %v", s, err)
	}
}

func TestSearchCutShortStillEncloses(t *testing.T) {
	points := cloud(30000, 6, rand.New(rand.NewPCG(5, 6)).NormFloat64)
	s, err := Fit(t.Context(), points, Options{Rounds: 1})
	if err != nil {
		t.Fatal(err)
	}
	checkEncloses(t, s, points)
}

func TestFlatPointsAreRefused(t *testing.T) {
	for _, data := range [][]float64{{0, 0, 1, 1, 2, 2}, {0, 1, 1, 1, 2, 1}, {0, 0, 1, 2}} {
		if _, err := Fit(t.Context(), mat.NewDense(len(data)/2, 2, data), Options{}); !errors.Is(err, ErrFlat) {
			t.Errorf("%v: got %v", data, err)
		}
	}
}

func TestCancellingStopsTheSearch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	points := cloud(500, 8, rand.New(rand.NewPCG(7, 8)).NormFloat64)
	if _, err := Fit(ctx, points, Options{Progress: func(float64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkFit(b *testing.B) {
	points := cloud(5000, 33, rand.New(rand.NewPCG(9, 10)).ExpFloat64)
	for b.Loop() {
		if _, err := Fit(b.Context(), points, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
