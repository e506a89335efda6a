package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTensorsSurviveSaving(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	exact, halved := NewParam(3, 5, 1, rng).Matrix, NewParam(301, 101, 1, rng).Matrix
	tensors := []Tensor{
		{Name: "halved", Precision: BFloat16, Matrix: halved}, {Name: "exact", Precision: Float32, Matrix: exact},
	}
	for size := range 2 * alignment {
		stored, err := Save(2, strings.Repeat("h", size), tensors, []byte("own"))
		if err != nil {
			t.Fatal(err)
		}
		var own []byte
		r, err := Open(stored, 2, new(string), &own)
		if err != nil {
			t.Fatal(err)
		}
		gotExact, gotHalved := r.Matrix("exact", 3, 5), r.Matrix("halved", 301, 101)
		if err := r.Close(); err != nil || !slices.Equal(gotExact.Data, exact.Data) || string(own) != "own" {
			t.Fatalf("got %v, %q, %v", gotExact, own, err)
		}
		for i, want := range halved.Data {
			if math.Abs(float64(gotHalved.Data[i]-want)) > math.Abs(float64(want))/256 {
				t.Fatalf("value %d is %g, want about %g", i, gotHalved.Data[i], want)
			}
		}
		clear(stored)
		if gotExact.Data[0] != 0 {
			t.Fatalf("after a header of %d bytes, floats were copied and not used in place", size)
		}
	}
}

func TestWrongTensorsAreRefused(t *testing.T) {
	weights := Tensor{Name: "weights", Precision: Float32, Matrix: NewParam(3, 5, 0, nil).Matrix}
	stored, err := Save(2, nil, []Tensor{weights})
	if err != nil {
		t.Fatal(err)
	}
	for name, read := range map[string]func(r *Reader){
		"another shape": func(r *Reader) { r.Matrix("weights", 5, 3) },
		"another name":  func(r *Reader) { r.Matrix("bias", 3, 5) },
		"left over":     func(*Reader) {},
	} {
		r, err := Open(stored, 2, new(any))
		if err != nil {
			t.Fatal(err)
		}
		read(r)
		if r.Close() == nil {
			t.Errorf("%s: no error", name)
		}
	}
	if _, err := Save(2, nil, []Tensor{weights, weights}); err == nil {
		t.Error("a name was used twice")
	}
	weights.Data[0] = float32(math.NaN())
	if _, err := Save(2, nil, []Tensor{weights}); err == nil {
		t.Error("a NaN was saved")
	}
}
