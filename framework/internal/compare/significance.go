package compare

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/nluhost/nluhost/framework/internal/score"
)

// A mean score has two sources of noise: which texts happen to be in the test, and which seeds
// happened to be trained. Each gives a variance with its own degrees of freedom, and their sum goes
// to Student's t as in Welch's test.

const (
	// alpha is the share of differences due to noise alone that may be called real.
	alpha = 0.05
	// manyDegrees of freedom make Student's distribution the normal one.
	manyDegrees = 1e6
	// epsilon is a variance that only rounding could have made.
	epsilon = 1e-20
)

// sample is one metric of one config.
type sample struct {
	// runs has the score of each seed.
	runs []float64
	// influence is how far each text moves the mean over the seeds: the ratio's linearisation.
	influence []float64
	// weight is each text's share of the ratio's denominator.
	weight []float64
}

func sampleOf(metric score.Metric, seeds [][]score.Tally) sample {
	s := sample{influence: make([]float64, len(seeds[0])), weight: make([]float64, len(seeds[0]))}
	for _, texts := range seeds {
		total := sum(texts)
		value := metric.Of(total)
		s.runs = append(s.runs, value)
		_, all := metric.Ratio(total)
		scale := 1 / float64(max(all, 1)*len(seeds))
		for i, text := range texts {
			part, whole := metric.Ratio(text)
			s.influence[i] += (float64(part) - value*float64(whole)) * scale
			s.weight[i] += float64(whole) * scale
		}
	}
	return s
}

func sum(tallies []score.Tally) (total score.Tally) {
	for _, t := range tallies {
		total.Add(t)
	}
	return total
}

func (s sample) mean() float64 { return stat.Mean(s.runs, nil) }

// spread is the standard deviation over the seeds.
func (s sample) spread() float64 {
	if slices.Min(s.runs) == slices.Max(s.runs) {
		return 0
	}
	return stat.StdDev(s.runs, nil)
}

// noise is a variance, and the degrees of freedom that it was estimated with.
type noise struct{ variance, freedom float64 }

func (s sample) seedNoise() noise {
	n := float64(len(s.runs))
	return noise{s.spread() * s.spread() / n, n - 1}
}

func textNoise(influence []float64) noise {
	n := float64(len(influence))
	return noise{floats.Dot(influence, influence) * n / max(n-1, 1), max(n-1, 1)}
}

// combine adds independent noises, with Satterthwaite's degrees of freedom.
func combine(parts ...noise) noise {
	var variance, weight float64
	for _, part := range parts {
		if part.variance > 0 {
			variance += part.variance
			weight += part.variance * part.variance / part.freedom
		}
	}
	if variance == 0 {
		return parts[0]
	}
	return noise{variance, variance * variance / weight}
}

func (n noise) student() distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: n.freedom} }

// interval is Wilson's, on the number of independent trials that would be as noisy. Unlike a mean
// plus or minus its error, it stays within 0 and 1, and has a width even for a perfect score.
func (s sample) interval() (low, high float64) {
	p, all := s.mean(), combine(textNoise(s.influence), s.seedNoise())
	trials := float64(len(s.influence))
	if all.variance > epsilon {
		trials = p * (1 - p) / all.variance
	}
	t := all.student().Quantile(1 - alpha/2)
	k := t * t / trials
	half := math.Sqrt(k*p*(1-p) + k*k/4)
	return max(0, min(p, (p+k/2-half)/(1+k))), min(1, max(p, (p+k/2+half)/(1+k)))
}

// pairedTest tests a against b on the same texts. It returns the two-sided p-value, and half the width
// of the interval around the difference of their means. For an accuracy and one seed, this is
// McNemar's test with its continuity correction.
func pairedTest(a, b sample) (p, margin float64) {
	gap := a.mean() - b.mean()
	// If the two are equally good, each text's part of the gap could as well have had the other sign.
	var squares, sizes float64
	for i := range a.influence {
		part := a.influence[i] - b.influence[i] + gap*(a.weight[i]+b.weight[i])/2
		squares, sizes = squares+part*part, sizes+math.Abs(part)
	}
	all := combine(noise{squares, manyDegrees}, a.seedNoise(), b.seedNoise())
	if all.variance < epsilon {
		return 1, 0
	}
	// The texts on which they disagree may be a handful, and then the gap moves in steps of this size.
	step, deviation := squares/max(sizes, epsilon), math.Sqrt(all.variance)
	t := all.student()
	return min(1, 2*t.Survival((math.Abs(gap)-step)/deviation)), t.Quantile(1-alpha/2)*deviation + step
}

// holm raises p-values so that the chance of any false finding among them all stays at alpha.
func holm(ps []*float64) {
	slices.SortStableFunc(ps, func(a, b *float64) int { return cmp.Compare(*a, *b) })
	floor := 0.0
	for i, p := range ps {
		floor = max(floor, min(1, *p*float64(len(ps)-i)))
		*p = floor
	}
}
