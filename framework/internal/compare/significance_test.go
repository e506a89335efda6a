package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/nluhost/nluhost/framework/internal/score"
)

// outcomes makes the sample of one seed that is right where the pattern has a 1.
func outcomes(pattern []int) sample {
	texts := make([]score.Tally, len(pattern))
	for i, right := range pattern {
		texts[i] = score.Tally{Examples: 1, RightSentences: right}
	}
	return sampleOf(score.SentenceAccuracy, [][]score.Tally{texts})
}

func runs(counts ...int) (pattern []int) {
	for i, n := range counts {
		pattern = append(pattern, slices.Repeat([]int{1 - i%2}, n)...)
	}
	return pattern
}

func TestOneSeedIsCloseToMcNemar(t *testing.T) {
	for wins := range 60 {
		for losses := range wins + 1 {
			p, _ := pairedTest(outcomes(runs(wins, losses, 500, 40)), outcomes(runs(0, wins, losses+500, 40)))
			coin := distuv.Binomial{N: float64(wins + losses), P: 0.5}
			exact := 1.0
			if wins > 0 {
				exact = min(1, 2*coin.CDF(float64(losses)))
			}
			// Small values matter too, since they are multiplied by the number of pairs.
			if math.Abs(p-exact) > 0.025 || p < 0.9*exact && exact < 0.1 || exact < 1e-4 && p > 1e-3 {
				t.Errorf("%d wins and %d losses: p is %.4f, but exactly %.4f", wins, losses, p, exact)
			}
		}
	}
}

// world is a population of texts with a few slots each, and a model whose seeds differ in skill.
type world struct {
	random *rand.Rand
	// luck is the standard deviation of a seed's error rate.
	texts, seeds int
	luck         float64
}

// test scores models with these error rates on one draw of texts. A hard text is hard for all.
func (w world) test(errorRates ...float64) []sample {
	hardness, slots := make([]float64, w.texts), make([]int, w.texts)
	for i := range hardness {
		hardness[i], slots[i] = 2*w.random.Float64(), 1+w.random.IntN(4)
	}
	var samples []sample
	for _, rate := range errorRates {
		seeds := make([][]score.Tally, w.seeds)
		for s := range seeds {
			own := rate + w.luck*w.random.NormFloat64()
			for i, n := range slots {
				text := score.Tally{Spans: n, FoundSpans: n, RightSpans: n}
				// A text's slots go wrong together, so they are not independent trials.
				if w.random.Float64() < own*hardness[i] {
					text.RightSpans = 0
				}
				seeds[s] = append(seeds[s], text)
			}
		}
		samples = append(samples, sampleOf(score.SlotF1, seeds))
	}
	return samples
}

func TestErrorRatesInSimulation(t *testing.T) {
	const trials = 600
	for _, w := range []world{
		{texts: 30, seeds: 1}, {texts: 300, seeds: 1}, {texts: 300, seeds: 3}, {texts: 300, seeds: 3, luck: 0.04},
		{texts: 100, seeds: 5, luck: 0.02},
	} {
		w.random = rand.New(rand.NewPCG(1, 2))
		var alarms, covered, found float64
		for range trials {
			s := w.test(0.15, 0.15, 0.4)
			if p, _ := pairedTest(s[0], s[1]); p < alpha {
				alarms++
			}
			if p, _ := pairedTest(s[0], s[2]); p < alpha {
				found++
			}
			if low, high := s[0].interval(); low <= 0.85 && 0.85 <= high {
				covered++
			}
		}
		t.Logf("%d texts, %d seeds, luck %v: false alarms %.3f, coverage %.3f, power %.3f",
			w.texts, w.seeds, w.luck, alarms/trials, covered/trials, found/trials)
		// The bounds allow for the simulation's own noise.
		if alarms > 0.07*trials || covered < 0.93*trials || w.texts >= 100 && found < 0.9*trials {
			t.Fail()
		}
	}
}

func TestDegenerateSamples(t *testing.T) {
	if low, high := outcomes(runs(20)).interval(); high != 1 || math.Abs(low-0.82) > 0.02 {
		t.Errorf("20 of 20 gives %v to %v", low, high)
	}
	if low, high := outcomes(runs(1)).interval(); high != 1 || !(low < 0.05) {
		t.Errorf("1 of 1 gives %v to %v", low, high)
	}
	for _, c := range []struct {
		a, b []int
		p    float64
	}{{runs(7, 3), runs(7, 3), 1}, {runs(1), runs(0, 1), 1}, {runs(3), runs(0, 3), 0.25}} {
		if p, margin := pairedTest(outcomes(c.a), outcomes(c.b)); math.Abs(p-c.p) > 0.01 || math.IsNaN(margin) {
			t.Errorf("%v against %v: p %v, margin %v", c.a, c.b, p, margin)
		}
	}
}

func TestHolm(t *testing.T) {
	ps := []float64{0.5, 0.0625, 0.015625, 0.078125}
	holm([]*float64{&ps[0], &ps[1], &ps[2], &ps[3]})
	if want := []float64{0.5, 0.1875, 0.0625, 0.1875}; !slices.Equal(ps, want) {
		t.Errorf("got %v, want %v", ps, want)
	}
}
