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

// alpha is the share of differences due to noise alone that may be called real.
const alpha = 0.05

// sample is one metric of one config.
type sample struct {
	// runs has the score of each seed.
	runs []float64
	// influence is how far each text moves the mean over the seeds: the ratio's linearisation.
	influence []float64
}

func sampleOf(metric score.Metric, seeds [][]score.Tally) sample {
	s := sample{influence: make([]float64, len(seeds[0]))}
	for _, texts := range seeds {
		total := sum(texts)
		value := metric.Of(total)
		s.runs = append(s.runs, value)
		_, all := metric.Ratio(total)
		for i, text := range texts {
			part, whole := metric.Ratio(text)
			s.influence[i] += (float64(part) - value*float64(whole)) / float64(max(all, 1)*len(seeds))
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
	if all.variance > 1e-18 {
		trials = p * (1 - p) / all.variance
	}
	t := all.student().Quantile(1 - alpha/2)
	k := t * t / trials
	half := math.Sqrt(k*p*(1-p) + k*k/4)
	return max(0, min(p, (p+k/2-half)/(1+k))), min(1, max(p, (p+k/2+half)/(1+k)))
}

// differ tests a against b on the same texts. It returns the two-sided p-value, and half the width
// of the interval around the difference of their means.
func differ(a, b sample) (p, margin float64) {
	gaps := floats.SubTo(make([]float64, len(a.influence)), a.influence, b.influence)
	texts := textNoise(gaps)
	// Only the texts on which the two disagree are evidence, and they may be a handful. Counting
	// those as the degrees of freedom keeps the test close to McNemar's exact one.
	if floats.Mul(gaps, gaps); texts.variance > 1e-18 {
		texts.freedom = min(texts.freedom, math.Pow(floats.Sum(gaps), 2)/floats.Dot(gaps, gaps))
	} else {
		texts.variance = 0
	}
	all, gap := combine(texts, a.seedNoise(), b.seedNoise()), math.Abs(a.mean()-b.mean())
	switch {
	case gap < 1e-12 && all.variance == 0:
		return 1, 0
	case all.variance == 0:
		p = 0
	default:
		p = 2 * all.student().Survival(gap/math.Sqrt(all.variance))
	}
	// Even winning on every text is this likely by the toss of a coin.
	p = min(1, max(p, math.Pow(0.5, float64(len(gaps)-1))))
	return p, all.student().Quantile(1-alpha/2) * math.Sqrt(all.variance)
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
