package pca

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

const (
	// checkEvery is the number of Lanczos steps between looks at the eigenvalues.
	checkEvery = 8
	// An eigenvalue has settled once it moves by less than this part of itself between looks.
	// The rough bound is for learning only that it is too small to matter.
	convergenceTolerance, roughTolerance = 1e-13, 1e-4
	// tieTolerance is the part by which an eigenvalue must beat another to take its place.
	tieTolerance = 1e-9
	// roundingError is the part of the largest eigenvalue by which any may move for no other reason.
	roundingError = 1e-15
)

var errNoConvergence = errors.New("the principal components did not converge")

type eigenpair struct {
	value  float64
	vector []float64
}

// eigenSolver finds the largest eigenpairs of a positive semi-definite operator, by the Lanczos
// method with full reorthogonalisation.
type eigenSolver struct {
	size     int
	apply    func(dst, v []float64)
	zero     float64 // smaller eigenvalues are rounding error
	progress func(done int)
	// basis holds orthonormal vectors end to end: the eigenvectors found, then the current run's.
	basis []float64
}

// leading returns up to count eigenpairs, largest first. One run sees a repeated eigenvalue only
// once, and generated corpora are full of them, so runs go on until one adds nothing.
func (e *eigenSolver) leading(ctx context.Context, count int) ([]eigenpair, error) {
	random := rand.New(rand.NewPCG(1, 1))
	var found []eigenpair
	for len(found) < e.size {
		floor := e.zero
		if len(found) == count {
			floor = found[count-1].value * (1 + tieTolerance)
		}
		e.basis = e.basis[:0]
		for _, pair := range found {
			e.basis = append(e.basis, pair.vector...)
		}
		more, err := e.run(ctx, random, count, floor)
		if err != nil || len(more) == 0 {
			return found, err
		}
		found = append(found, more...)
		slices.SortStableFunc(found, func(a, b eigenpair) int { return cmp.Compare(b.value, a.value) })
		found = found[:min(count, len(found))]
		e.progress = nil
	}
	return found, nil
}

// run returns up to count eigenpairs above floor that are orthogonal to the basis.
func (e *eigenSolver) run(ctx context.Context, random *rand.Rand, count int, floor float64) ([]eigenpair, error) {
	start := len(e.basis)
	v := make([]float64, e.size)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	norm := e.orthogonalise(v)
	var diagonal, offDiagonal, before []float64
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		floats.Scale(1/norm, v)
		e.basis = append(e.basis, v...)
		last := e.basis[len(e.basis)-e.size:]
		e.apply(v, last)
		along := floats.Dot(v, last)
		floats.AddScaled(v, -along, last)
		if len(diagonal) > 0 {
			floats.AddScaled(v, -norm, e.basis[len(e.basis)-2*e.size:][:e.size])
		}
		norm = e.orthogonalise(v)
		diagonal, offDiagonal = append(diagonal, along), append(offDiagonal, norm)
		if norm <= e.zero || len(e.basis) == e.size*e.size {
			break
		}
		if len(diagonal)%checkEvery == 0 {
			values := slices.Clone(diagonal)
			if !(gonum.Implementation{}).Dsterf(len(values), values, slices.Clone(offDiagonal)) {
				return nil, errNoConvergence
			}
			slices.Reverse(values)
			if e.done(before, values, count, floor) {
				break
			}
			before = values
		}
	}
	return ritzPairs(e.basis[start:], diagonal, offDiagonal, count, floor)
}

// done reports whether the wanted eigenvalues are the same now as before.
func (e *eigenSolver) done(before, now []float64, count int, floor float64) bool {
	for i, old := range before {
		moved := now[i] - old
		if i == count || now[i] <= floor && moved <= roughTolerance*floor {
			return true
		}
		if moved > convergenceTolerance*now[i]+roundingError*now[0] {
			if e.progress != nil {
				e.progress(i)
			}
			break
		}
	}
	return false
}

// orthogonalise removes from v its part in the basis and returns the length of what is left.
func (e *eigenSolver) orthogonalise(v []float64) float64 {
	along := make([]float64, len(e.basis)/e.size)
	for {
		before := floats.Dot(v, v)
		kernel.Dots64(along, e.basis, e.size, v)
		floats.Scale(-1, along)
		kernel.AddRows64(v, e.basis, e.size, along)
		// Where most of v cancelled, rounding has left a part in the basis again.
		if floats.Dot(v, v) >= before/2 {
			return floats.Norm(v, 2)
		}
	}
}

// ritzPairs turns a run's basis and tridiagonal matrix into its largest eigenpairs.
func ritzPairs(basis, diagonal, offDiagonal []float64, count int, floor float64) ([]eigenpair, error) {
	steps := len(diagonal)
	size := len(basis) / steps
	mixes := make([]float64, steps*steps)
	work := make([]float64, 2*steps)
	if !(gonum.Implementation{}).Dsteqr(lapack.EVTridiag, steps, diagonal, offDiagonal, mixes, steps, work) {
		return nil, errNoConvergence
	}
	var pairs []eigenpair
	mix := make([]float64, steps)
	for k := steps - 1; k >= 0 && len(pairs) < count && diagonal[k] > floor; k-- {
		for i := range mix {
			mix[i] = mixes[i*steps+k]
		}
		vector := make([]float64, size)
		kernel.AddRows64(vector, basis, size, mix)
		pairs = append(pairs, eigenpair{diagonal[k], vector})
	}
	return pairs, nil
}
