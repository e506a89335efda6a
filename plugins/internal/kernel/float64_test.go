package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func random64(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func TestFloat64(t *testing.T) {
	everyLevel(t, func(t *testing.T, rng *rand.Rand) {
		for range 1000 {
			count, width := rng.IntN(20), rng.IntN(1+rng.IntN(700))
			stride := width + rng.IntN(3)
			// The values after each result catch stray writes.
			rows, sums, dots := random64(rng, count*stride+8), random64(rng, width+8), random64(rng, count+8)
			weights, x := random64(rng, count+8)[:count], random64(rng, width+8)[:width]
			wantSums, wantDots := slices.Clone(sums), slices.Clone(dots)
			for i := range count {
				wantDots[i] = 0
				for j := range width {
					wantSums[j] += weights[i] * rows[i*stride+j]
					wantDots[i] += x[j] * rows[i*stride+j]
				}
			}
			AddRows64(sums[:width], rows, stride, weights)
			Dots64(dots[:count], rows, stride, x)
			if !floats.EqualApprox(sums, wantSums, 1e-12) || !floats.EqualApprox(dots, wantDots, 1e-12) {
				t.Fatalf("%d rows of %d: got %v and %v, want %v and %v", count, width, sums, dots, wantSums, wantDots)
			}
		}
	})
}

func BenchmarkFloat64(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{51, 4640} {
		rows, short, long := random64(rng, 51*width), random64(rng, 51), random64(rng, width)
		for name, kernel := range map[string]func(){
			"AddRows": func() { AddRows64(long, rows, width, short) },
			"Dots":    func() { Dots64(short, rows, width, long) },
		} {
			b.Run(fmt.Sprint(name, width), func(b *testing.B) {
				b.SetBytes(int64(8 * len(rows)))
				for b.Loop() {
					kernel()
				}
			})
		}
	}
}
