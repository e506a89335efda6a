package simplex

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

const (
	// maxStepsPerConstraint stops a cycle that rounding could cause.
	maxStepsPerConstraint = 10
	// Gram-Schmidt takes a normal to be dependent if no more than dependentBelow of its squared length is left.
	// It makes another pass if one leaves under reorthogonaliseBelow, since rounding then matters.
	dependentBelow, reorthogonaliseBelow = 1e-22, 1e-3
)

// projector finds the point x nearest a target that meets constraints a·x ≤ b, all of which the
// origin meets. It is Goldfarb and Idnani's dual active-set method, so constraints can be added
// after a solution at little cost.
type projector struct {
	dim int
	x   []float64

	// The constraints: normals end to end, bounds, and the caller's name for each.
	normals, bounds []float64
	names           []int32

	// active lists the constraints that hold with equality, and multipliers their Lagrange multipliers.
	active      []int
	multipliers []float64
	// The k-th active normal is the sum of r[k][j] times row j of q, whose rows are orthonormal.
	q []float64
	r [][]float64

	along, across, shift, violation []float64
}

func newProjector(dim int) *projector {
	p := &projector{
		dim: dim, x: make([]float64, dim), q: make([]float64, dim*dim), r: make([][]float64, dim),
		along: make([]float64, dim), across: make([]float64, dim), shift: make([]float64, dim),
	}
	for k := range p.r {
		p.r[k] = make([]float64, dim)
	}
	return p
}

// reset drops every constraint.
func (p *projector) reset() {
	p.normals, p.bounds, p.names = p.normals[:0], p.bounds[:0], p.names[:0]
	p.active, p.multipliers = p.active[:0], p.multipliers[:0]
}

// constrain adds a constraint and returns its normal, for the caller to fill.
func (p *projector) constrain(name int32, bound float64) []float64 {
	at := len(p.normals)
	p.normals = slices.Grow(p.normals, p.dim)[:at+p.dim]
	p.bounds, p.names = append(p.bounds, bound), append(p.names, name)
	return p.normals[at:]
}

func (p *projector) normal(c int) []float64 { return p.normals[c*p.dim:][:p.dim] }

// start sets the target, and guesses that the constraints so far are the active ones.
func (p *projector) start(target []float64) {
	for c := range p.bounds {
		if length := p.decompose(c); length > 0 {
			p.activate(c, length, 0)
		}
	}
	for {
		// x = target - Σ shift[j]·q[j] must meet the active constraints exactly.
		m := len(p.active)
		onto, shift := p.along[:m], p.shift[:m]
		for k, c := range p.active {
			onto[k] = (p.bounds[c] - floats.Dot(p.r[k][:k], onto[:k])) / p.r[k][k]
		}
		kernel.Dots64(shift, p.q, p.dim, target)
		floats.Sub(shift, onto)
		p.backSubstitute(p.multipliers, shift)
		if m > 0 && floats.Min(p.multipliers) < 0 {
			for k := m - 1; k >= 0; k-- {
				if p.multipliers[k] < 0 {
					p.release(k)
				}
			}
			continue
		}
		copy(p.x, target)
		floats.Scale(-1, shift)
		kernel.AddRows64(p.x, p.q, p.dim, shift)
		return
	}
}

// solve moves x until it meets every constraint to within tolerance.
func (p *projector) solve(tolerance float64) {
	n := len(p.bounds)
	p.violation = slices.Grow(p.violation[:0], n)[:n]
	for steps := maxStepsPerConstraint * n; steps > 0; steps-- {
		kernel.Dots64(p.violation, p.normals, p.dim, p.x)
		worst, most := -1, tolerance
		for c, bound := range p.bounds {
			if violation := p.violation[c] - bound; violation > most {
				worst, most = c, violation
			}
		}
		if worst < 0 || !p.enforce(worst, most) {
			return
		}
	}
}

// enforce makes constraint c active, releasing those whose multipliers reach zero on the way.
func (p *projector) enforce(c int, violation float64) bool {
	for multiplier := 0.0; ; {
		length := p.decompose(c)
		m := len(p.active)
		dualStep := p.shift[:m]
		p.backSubstitute(dualStep, p.along[:m])
		step, blocker := violation/(length*length), -1
		for k, rate := range dualStep {
			if rate > 0 && p.multipliers[k] < step*rate {
				step, blocker = max(0, p.multipliers[k]/rate), k
			}
		}
		if math.IsInf(step, 0) || math.IsNaN(step) {
			return false
		}
		if length > 0 {
			floats.AddScaled(p.x, -step, p.across)
		}
		floats.AddScaled(p.multipliers, -step, dualStep)
		multiplier, violation = multiplier+step, violation-step*length*length
		if blocker < 0 {
			p.activate(c, length, multiplier)
			return true
		}
		p.release(blocker)
	}
}

// decompose parts the normal of c into its coordinates along q and the rest, across. It returns the
// length of the rest, or 0 if the active normals span this one.
func (p *projector) decompose(c int) float64 {
	m := len(p.active)
	along, part := p.along[:m], p.shift[:m]
	clear(along)
	copy(p.across, p.normal(c))
	whole := floats.Dot(p.across, p.across)
	for before := whole; m < p.dim; {
		kernel.Dots64(part, p.q, p.dim, p.across)
		floats.Add(along, part)
		floats.Scale(-1, part)
		kernel.AddRows64(p.across, p.q, p.dim, part)
		left := floats.Dot(p.across, p.across)
		if left <= dependentBelow*whole {
			return 0
		}
		if left > reorthogonaliseBelow*before {
			return math.Sqrt(left)
		}
		before = left
	}
	kernel.Dots64(along, p.q, p.dim, p.across)
	return 0
}

// activate appends constraint c, which decompose has just been called for.
func (p *projector) activate(c int, length, multiplier float64) {
	m := len(p.active)
	floats.ScaleTo(p.q[m*p.dim:][:p.dim], 1/length, p.across)
	copy(p.r[m], p.along[:m])
	p.r[m][m] = length
	p.active, p.multipliers = append(p.active, c), append(p.multipliers, multiplier)
}

// release removes the k-th active constraint, and makes r triangular again by Givens rotations.
func (p *projector) release(k int) {
	p.active, p.multipliers = slices.Delete(p.active, k, k+1), slices.Delete(p.multipliers, k, k+1)
	m, spare := len(p.active), p.r[k]
	copy(p.r[k:m], p.r[k+1:])
	p.r[m] = spare
	for j := k; j < m; j++ {
		a, b := p.r[j][j], p.r[j][j+1]
		length := math.Sqrt(a*a + b*b)
		cos, sin := a/length, b/length
		for _, r := range p.r[j:m] {
			r[j], r[j+1] = cos*r[j]+sin*r[j+1], cos*r[j+1]-sin*r[j]
		}
		upper, lower := p.q[j*p.dim:][:p.dim], p.q[(j+1)*p.dim:][:p.dim]
		for i, u := range upper {
			upper[i], lower[i] = cos*u+sin*lower[i], cos*lower[i]-sin*u
		}
	}
}

// backSubstitute sets dst to the mix of active normals that has the given coordinates along q.
func (p *projector) backSubstitute(dst, coordinates []float64) {
	copy(dst, coordinates)
	for k := len(dst) - 1; k >= 0; k-- {
		dst[k] /= p.r[k][k]
		floats.AddScaled(dst[:k], -dst[k], p.r[k][:k])
	}
}
