package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestWeightsSurviveSaving(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	small, large := NewParam(3, 5, 1, rng).Matrix, NewParam(3000, 100, 1, rng).Matrix
	stored, err := Save(1, "header", small, large)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Open(stored, 1, new(string))
	if err != nil {
		t.Fatal(err)
	}
	gotSmall, gotLarge := r.Matrix(3, 5), r.Matrix(3000, 100)
	if err := r.Close(); err != nil || !slices.Equal(gotSmall.Data, small.Data) {
		t.Fatalf("got %v, %v", gotSmall, err)
	}
	for i, want := range large.Data {
		if math.Abs(float64(gotLarge.Data[i]-want)) > math.Abs(float64(want))/256 {
			t.Fatalf("value %d is %g, want about %g", i, gotLarge.Data[i], want)
		}
	}
	r, _ = Open(stored, 1, new(string))
	if r.Matrix(5, 3); r.Close() == nil {
		t.Error("a matrix was read in another shape")
	}
	small.Data[0] = float32(math.NaN())
	if _, err := Save(1, nil, small); err == nil {
		t.Error("a NaN was saved")
	}
}

func TestEveryPartRunsOnceWhoeverHelps(t *testing.T) {
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for range 2000 {
				var runs [Parts]atomic.Int32
				inParts(Parts, func(part int) { inParts(Parts, func(int) { runs[part].Add(1) }) })
				if runs[0].Load() != Parts || runs[1].Load() != Parts {
					t.Errorf("the parts ran %d and %d times", runs[0].Load(), runs[1].Load())
					return
				}
			}
		})
	}
	callers.Wait()
}
