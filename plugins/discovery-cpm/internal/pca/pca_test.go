package pca

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/terms"
)

func matrix(t testing.TB, texts []string) *terms.Matrix {
	examples := make([]nlu.Example, len(texts))
	for i, text := range texts {
		examples[i].Text = text
	}
	corpus, err := terms.Index(t.Context(), sdk.NewBatch(nlu.Spaces, examples...).Utterances)
	if err != nil {
		t.Fatal(err)
	}
	return corpus.Matrix()
}

func randomTexts(n, words int) []string {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	zipf := rand.NewZipf(random, 1.1, 2, uint64(words-1))
	texts := make([]string, n)
	for i := range texts {
		for range 1 + random.IntN(8) {
			texts[i] += fmt.Sprint(" w", zipf.Uint64())
		}
	}
	return texts
}

// symmetricTexts has eigenvalues that repeat, since its cities can be swapped.
func symmetricTexts() []string {
	texts := randomTexts(200, 150)
	for range 5 {
		for from := range 8 {
			for to := range 8 {
				texts = append(texts, fmt.Sprintf("c%d to c%d", from, to))
			}
		}
	}
	return texts
}

func TestFitMatchesDensePCA(t *testing.T) {
	for name, texts := range map[string][]string{
		"tall": randomTexts(600, 120), "wide": randomTexts(30, 500), "few words": randomTexts(200, 6),
		"repeated eigenvalues": symmetricTexts(), "one word each": {"a", "b", "c", "d", "e"},
		"same words in two orders": {"a b", "b a"}, "one row": {"a b", "a b"},
	} {
		t.Run(name, func(t *testing.T) {
			const dims = 12
			x := matrix(t, texts)
			dense := mat.NewDense(x.Rows(), x.Columns, nil)
			for i := range x.Rows() {
				columns, values := x.Row(i)
				for k, column := range columns {
					dense.Set(i, int(column), values[k])
				}
			}
			var covariance mat.SymDense
			stat.CovarianceMatrix(&covariance, dense, x.Weight)
			var eigen mat.EigenSym
			eigen.Factorize(&covariance, false)
			var want []float64
			for values, k := eigen.Values(nil), x.Columns-1; k >= 0 && len(want) < dims && values[k] > 1e-12; k-- {
				want = append(want, values[k])
			}

			s, err := Fit(t.Context(), x, dims, nil)
			if err != nil {
				t.Fatal(err)
			}
			if !floats.EqualApprox(s.Variances, want, 1e-11) || math.Abs(s.Total-covariance.Trace()) > 1e-12 {
				t.Fatalf("variances %v of %g, want %v of %g", s.Variances, s.Total, want, covariance.Trace())
			}
			if len(want) == 0 {
				return
			}
			points := s.Project(x)
			var projected mat.SymDense
			stat.CovarianceMatrix(&projected, points, x.Weight)
			if !mat.EqualApprox(&projected, mat.NewDiagDense(len(want), want), 1e-9) {
				t.Errorf("the projected points have covariance\n%v", mat.Formatted(&projected))
			}
			if back := s.Words(points.RawRowView(0)); len(want) < dims && !floats.EqualApprox(back, dense.RawRowView(0), 1e-9) {
				t.Errorf("with every component kept, row %v comes back as %v", dense.RawRowView(0), back)
			}
		})
	}
}

func BenchmarkFit(b *testing.B) {
	x := matrix(b, randomTexts(20000, 5000))
	for b.Loop() {
		if _, err := Fit(b.Context(), x, 33, nil); err != nil {
			b.Fatal(err)
		}
	}
}
