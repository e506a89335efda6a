package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// everyLevel runs a test on each form of the kernels that this processor has.
func everyLevel(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	defer func(l *level) { active = l }(active)
	for _, name := range []string{"avx512", "avx2", "sse2", "neon", "portable"} {
		t.Run(name, func(t *testing.T) {
			active = choose(name)
			if Level() != name {
				t.Skip("this processor or build has no", name)
			}
			test(t, rand.New(rand.NewPCG(1, 2)))
		})
	}
}

func random(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x
}

// fenced returns a matrix with random values between and after its rows, to catch stray writes.
func fenced(rng *rand.Rand, rows, cols int) Matrix {
	stride := cols + 1 + rng.IntN(3)
	return Matrix{rows, cols, stride, random(rng, rows*stride+16)}
}

func near(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-4*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("%s: value %d of %d is %g, want %g", what, i, len(want), got[i], want[i])
		}
	}
}

func TestProducts(t *testing.T) {
	everyLevel(t, func(t *testing.T, rng *rand.Rand) {
		for range 400 {
			m, n, k := rng.IntN(20), rng.IntN(140), rng.IntN(1+rng.IntN(300))
			a, b, c := fenced(rng, m, k), fenced(rng, k, n), fenced(rng, m, n)
			want, viaT, single := c, c, c
			want.Data, viaT.Data, single.Data = slices.Clone(c.Data), slices.Clone(c.Data), slices.Clone(c.Data)
			for i := range m {
				for l, x := range a.Row(i) {
					for j, y := range b.Row(l) {
						want.Row(i)[j] += x * y
					}
				}
				Product(single.RowRange(i, i+1), a.RowRange(i, i+1), b)
			}
			Product(c, a, b)
			near(t, "Product", c.Data, want.Data)
			if !slices.Equal(c.Data, single.Data) {
				t.Fatalf("%dx%dx%d: a row depends on the other rows", m, n, k)
			}
			at := fenced(rng, k, m)
			Transpose(at, a)
			ProductT(viaT, at, b)
			near(t, "ProductT", viaT.Data, want.Data)
		}
	})
}

func TestExp(t *testing.T) {
	everyLevel(t, func(t *testing.T, _ *rand.Rand) {
		for x := float32(-40); x < 80; x += 0.037 {
			if got := float64(Exp([]float32{0}, []float32{x}, 0)); math.Abs(got/math.Exp(float64(x))-1) > 2e-5 {
				t.Fatalf("e^%g is not %g", x, got)
			}
		}
	})
}

func TestProductRefusesShortMemory(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	Product(NewMatrix(2, 2), NewMatrix(2, 2), Matrix{2, 2, 2, make([]float32, 3)})
}

// vectorCalls calls each vector kernel on five slices and returns its result, if it has one.
func vectorCalls() map[string]func(v [][]float32) float32 {
	void := func(f func(v [][]float32)) func([][]float32) float32 {
		return func(v [][]float32) float32 { f(v); return 0 }
	}
	return map[string]func([][]float32) float32{
		"Add":    void(func(v [][]float32) { Add(v[0], v[1]) }),
		"Axpy":   void(func(v [][]float32) { Axpy(v[0], v[1], 0.3) }),
		"Affine": void(func(v [][]float32) { Affine(v[0], v[1], 0.3, 2) }),
		"Clamp":  void(func(v [][]float32) { Clamp(v[0], v[1], 0.5) }),
		"Gate":   void(func(v [][]float32) { Affine(v[4], v[4], 30, 0); Gate(v[0], v[1], v[2], v[3], v[4]) }),
		"GateGrad": void(func(v [][]float32) {
			x := slices.Clone(v[4])
			slices.Reverse(x[:len(v[0])])
			GateGrad(v[0], v[1], v[2], v[3], v[4], x, v[3])
		}),
		"Mul":      void(func(v [][]float32) { Mul(v[0], v[1], v[2]) }),
		"MulAdd":   void(func(v [][]float32) { MulAdd(v[0], v[1], v[2]) }),
		"MaxGrad":  void(func(v [][]float32) { Max(v[3], v[2], v[4]); MaxGrad(v[0], v[1], v[2], v[3]) }),
		"ReluGrad": void(func(v [][]float32) { Relu(v[2], v[3]); ReluGrad(v[0], v[1], v[2]) }),
		"Softmax":  void(func(v [][]float32) { Affine(v[1], v[1], 30, 0); Softmax(v[0], v[1]) }),
		"SumRows":  void(func(v [][]float32) { SumRows(v[0][:len(v[0])/2], v[1], []int32{int32(len(v[0]) / 2), 0, 0}) }),
		"Adam": void(func(v [][]float32) {
			Mul(v[2], v[2], v[2])
			Adam(v[0], v[1], v[2], v[3], &AdamStep{0.1, 0.99, 0.9, 0.98, 1e-6})
		}),
		"Dot":     func(v [][]float32) float32 { return Dot(v[0], v[1]) },
		"Largest": func(v [][]float32) float32 { Affine(v[0], v[0], 1, -9); return max(Largest(v[0]), -99) },
		"Exp":     func(v [][]float32) float32 { return Exp(v[0], v[1], 0.5) },
	}
}

func TestVectorKernelsMatchTheirTwins(t *testing.T) {
	everyLevel(t, func(t *testing.T, _ *rand.Rand) {
		for name, call := range vectorCalls() {
			for n := range 70 {
				run := func(l *level) []float32 {
					defer func(l *level) { active = l }(active)
					active = l
					m := fenced(rand.New(rand.NewPCG(uint64(n), 0)), 5, n)
					result := call([][]float32{m.Row(0), m.Row(1), m.Row(2), m.Row(3), m.Row(4)})
					return append(m.Data, result)
				}
				near(t, name, run(active), run(&portable))
			}
		}
	})
}

func TestKnownAnswers(t *testing.T) {
	everyLevel(t, func(t *testing.T, _ *rand.Rand) {
		p := make([]float32, 3)
		Softmax(p, []float32{1000, 1000 + math.Ln2*2, -1000})
		near(t, "Softmax", p, []float32{0.2, 0.8, 0})
		near(t, "Dot", []float32{Dot([]float32{1, 2}, []float32{3, 4})}, []float32{11})
		w, m, v := []float32{1}, []float32{0}, []float32{0}
		Adam(w, m, v, []float32{4}, &AdamStep{0.1, 1, 0.5, 0.75, 0})
		near(t, "Adam", slices.Concat(w, m, v), []float32{0.9, 2, 4})
	})
}

func TestAdamLeavesNoDenormals(t *testing.T) {
	everyLevel(t, func(t *testing.T, _ *rand.Rand) {
		w, m, v, g := []float32{1}, []float32{1}, []float32{1}, []float32{0}
		for range 2000 {
			Adam(w, m, v, g, &AdamStep{0.1, 0.9, 0.9, 0.9, 1e-8})
			for _, x := range slices.Concat(w, m, v) {
				if x != 0 && math.Abs(float64(x)) < 1e-30 {
					t.Fatalf("%g is about to be denormal", x)
				}
			}
		}
	})
}

func BenchmarkProduct(b *testing.B) {
	const m, k, n = 256, 500, 128
	rng := rand.New(rand.NewPCG(1, 2))
	c, x, w := NewMatrix(m, n), View(random(rng, m*k), m, k), View(random(rng, k*n), k, n)
	for b.Loop() {
		Product(c, x, w)
	}
	b.ReportMetric(2*m*k*n*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
}
