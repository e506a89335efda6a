package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// atEachLevel runs a test with every form of the transformer's kernels that this processor has.
func atEachLevel(t *testing.T, test func(*testing.T, *rand.Rand)) {
	defer func(a *activationLevel, q *int8Level) { activations, int8s = a, q }(activations, int8s)
	for _, l := range append(accelerated(), &portable) {
		activations, int8s = activationsFor(l.name), int8LevelFor(l.name)
		t.Run(l.name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

// fencedNormal returns a matrix of normal values whose rows are followed by NaNs.
func fencedNormal(rng *rand.Rand, rows, cols int) Matrix {
	m := View(slices.Repeat([]float32{float32(math.NaN())}, rows*(cols+3)), rows, cols+3)
	m = m.ColRange(0, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = float32(rng.NormFloat64())
		}
	}
	return m
}

func TestProduct8(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for range 60 {
			rows, inner, cols := 1+rng.IntN(15), 1+rng.IntN(100), 1+rng.IntN(150)
			x, transposed, c := fencedNormal(rng, rows, inner), fencedNormal(rng, cols, inner), fencedNormal(rng, rows, cols)
			bias, w := fencedNormal(rng, 1, cols).Data, QuantizeWeights(transposed)
			var a Activations
			a.Set(x, nil)
			Product8(c, Repeat(bias, rows), &a, &w)
			for i := range rows {
				for j, got := range c.Row(i) {
					want := bias[j] + portable.dot(x.Row(i), transposed.Row(j))
					if !(math.Abs(float64(got-want)) < 0.05*math.Sqrt(float64(inner))) {
						t.Fatalf("%dx%dx%d: got %v at %d,%d, want %v", rows, inner, cols, got, i, j, want)
					}
				}
				if i > 0 && !math.IsNaN(float64(c.Data[i*c.Stride-3])) {
					t.Fatalf("%dx%dx%d: wrote past row %d", rows, inner, cols, i-1)
				}
			}
			alone := NewMatrix(1, cols)
			a.Set(x.RowRange(rows-1, rows), nil)
			Product8(alone, Repeat(bias, 1), &a, &w)
			if !slices.Equal(alone.Data, c.Row(rows-1)) {
				t.Fatalf("%dx%dx%d: a row's product depends on the others", rows, inner, cols)
			}
		}
	})
}

// Whole numbers that span the bytes' range lose nothing, so any saturation would show.
func TestProduct8IsExactAtTheExtremes(t *testing.T) {
	atEachLevel(t, func(t *testing.T, _ *rand.Rand) {
		row := append(slices.Repeat([]float32{largest8}, 63), -largest8)
		for _, x := range [][]float32{row, slices.Repeat([]float32{1000}, 64), make([]float32, 64)} {
			w, c := QuantizeWeights(Repeat(row, panel)), NewMatrix(1, panel)
			var a Activations
			a.Set(Repeat(x, 1), nil)
			Product8(c, c, &a, &w)
			if want := portable.dot(x, row); math.Abs(float64(c.Data[0]-want)) > 1e-5*float64(want)+1e-9 {
				t.Errorf("got %v, want %v", c.Data[0], want)
			}
		}
	})
}

func TestActivations(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		near := func(what string, got float32, want, tolerance float64) {
			t.Helper()
			if !(math.Abs(float64(got)-want) <= tolerance) {
				t.Fatalf("%s: got %v, want %v", what, got, want)
			}
		}
		for n := 2; n < 70; n++ {
			m := fencedNormal(rng, 4, n)
			x, y, gain, bias, out := m.Row(0), m.Row(1), m.Row(2), m.Row(3), make([]float32, n)
			Affine(x, x, 4, 0)
			GELU(out, x)
			grad := make([]float32, n)
			GELUGrad(grad, y, x)
			var mean, squares float64
			for i := range x {
				v := float64(x[i])
				below := (1 + math.Erf(v/math.Sqrt2)) / 2
				near("GELU", out[i], v*below, 6e-6)
				near("its gradient", grad[i], float64(y[i])*(below+v*math.Exp(-v*v/2)/math.Sqrt(2*math.Pi)), 1e-4)
				mean, squares = mean+float64(x[i]+y[i])/float64(n), squares+math.Pow(float64(x[i]+y[i]), 2)/float64(n)
			}
			a, b := AddNormalize(out, x, y, 1e-5)
			ScaleShift(out, out, gain, bias, a, b)
			for i := range x {
				normal := (float64(x[i]+y[i]) - mean) / math.Sqrt(squares-mean*mean+1e-5)
				near("the norm", out[i], normal*float64(gain[i])+float64(bias[i]), 1e-4)
			}
			ratio := math.Exp(0.5 * float64(y[n-1]-gain[n-1]))
			SoftmaxColumns(m, 0.5, make([]float32, 2*n))
			near("a column's sum", x[n-1]+y[n-1]+gain[n-1]+bias[n-1], 1, 1e-5)
			near("a ratio of probabilities", y[n-1]/gain[n-1], ratio, 1e-4*ratio)
		}
	})
}

func BenchmarkProduct8(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][3]int{{12, 384, 1536}, {96, 384, 1536}, {96, 1536, 384}} {
		rows, inner, cols := shape[0], shape[1], shape[2]
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			w, c, bias := QuantizeWeights(fencedNormal(rng, cols, inner)), NewMatrix(rows, cols), make([]float32, cols)
			var a Activations
			a.Set(fencedNormal(rng, rows, inner), nil)
			for b.Loop() {
				Product8(c, Repeat(bias, rows), &a, &w)
			}
			b.ReportMetric(2*float64(b.N*rows*inner*cols)/float64(b.Elapsed().Nanoseconds()), "Gop/s")
		})
	}
}
