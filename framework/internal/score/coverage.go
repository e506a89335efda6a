package score

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Cutoff is what a fallback threshold would do to the examples that have an intent.
type Cutoff struct {
	Threshold float64
	// Answered counts those that do not fall back, and Wrong those of them with the wrong intent.
	Answered, Wrong int
	// Coverage is the share answered, and Accuracy the share of those that is right.
	Coverage, Accuracy float64
}

func cutoff(threshold float64, answered, wrong, all int) Cutoff {
	return Cutoff{threshold, answered, wrong, share(answered, all), share(answered-wrong, answered)}
}

// Curve has a Cutoff at each distinct confidence, highest first.
type Curve []Cutoff

// Coverage returns what every threshold would do, and what the model's own does.
func Coverage(examples []nlu.Example, frames []nlu.Frame) (curve Curve, now Cutoff) {
	type guess struct {
		confidence float64
		wrong      bool
	}
	var guesses []guess
	all := 0
	for i := range examples {
		example, frame := &examples[i], &frames[i]
		all += count(example.Intent != "")
		if example.Intent == "" || len(frame.Ranking) == 0 {
			continue
		}
		g := guess{
			frame.Ranking[0].Confidence, example.Intent == nlu.Fallback || Judge(example, frame).Guess != example.Intent,
		}
		if frame.Intent.Name != nlu.Fallback {
			now.Answered, now.Wrong = now.Answered+1, now.Wrong+count(g.wrong)
		} else if g.confidence >= frame.Intent.Confidence {
			// A fallback's confidence is the threshold. This one cleared it, so no lower one would answer it.
			continue
		}
		guesses = append(guesses, g)
	}
	slices.SortFunc(guesses, func(a, b guess) int { return cmp.Compare(b.confidence, a.confidence) })
	wrong := 0
	for i, g := range guesses {
		wrong += count(g.wrong)
		if i+1 == len(guesses) || guesses[i+1].confidence < g.confidence {
			curve = append(curve, cutoff(g.confidence, i+1, wrong, all))
		}
	}
	return curve, cutoff(0, now.Answered, now.Wrong, all)
}

// At returns what a threshold would do.
func (c Curve) At(threshold float64) Cutoff {
	var found Cutoff
	if i := sort.Search(len(c), func(i int) bool { return c[i].Threshold < threshold }); i > 0 {
		found = c[i-1]
	}
	found.Threshold = threshold
	return found
}
