package main

import (
	"fmt"
	"math"
)

// race trains nluhost and a peer on the same data and cores, with a seed for each run. It compares their scores
// at their own settings, and then the time that each needs to reach the same score.
type race struct {
	name, train, test string
	// args are nluhost's, and epochsKey is the config's key for the passes over the data.
	args      []string
	epochsKey string
	script    string
	peerArgs  []string
	// peerEpochs is how many passes the peer makes at its own settings.
	peerEpochs int
	// score picks the figure that both must reach.
	score func(figures) float64
}

// shortfall is how far, in points, the common target lies below the weaker side's score. A target at that
// very score would be met or missed by chance.
const shortfall = 1

// ladder is the numbers of passes that are tried, until one reaches the target.
var ladder = []int{1, 2, 3, 4, 6, 8, 11, 15, 20}

func bySentences(f figures) float64 { return f.Sentences }
func byIntents(f figures) float64   { return f.Intents }
func bySlots(f figures) float64     { return f.F1 }

func (b *bench) race(r race) {
	if !b.wanted(r.name) {
		return
	}
	examples := 0
	ours := func(epochs, seed int) figures {
		model := b.path("race.nlu")
		seconds := timed(b.nluhost(append([]string{
			"train", "--data", r.train, "-o", model, seeded(seed),
			"--set", fmt.Sprint(r.epochsKey, "=", epochs),
		}, r.args...)...))
		s := b.score(model, r.test)
		examples = s.Examples
		return figures{Train: seconds, F1: 100 * s.Slots.F1, Intents: 100 * s.Intents.Accuracy, Sentences: 100 * s.Sentences}
	}
	theirs := func(epochs, seed int) figures {
		return peer[figures](b, r.script,
			append([]string{threads(), fmt.Sprint("--epochs=", epochs), seeded(seed)}, r.peerArgs...)...)
	}
	ourBest, theirBest := b.overSeeds(ours, 0), b.overSeeds(theirs, r.peerEpochs)
	fmt.Printf("| %s: slot F1 / intent / sentence (%s) | %s | %s | %s |\n", r.name, r.script,
		ourBest.scores(), theirBest.scores(), verdict(r.score(ourBest), r.score(theirBest), examples))
	row(r.name+": training at each one's own settings", "%.2f s", ourBest.Train, theirBest.Train, lower)
	if b.alone {
		return
	}
	target := min(r.score(ourBest), r.score(theirBest)) - shortfall
	quickest := func(train func(epochs, seed int) figures, best figures) float64 {
		for _, epochs := range ladder {
			if f := b.overSeeds(train, epochs); r.score(f) >= target || f.Train >= best.Train {
				return min(f.Train, best.Train)
			}
		}
		return best.Train
	}
	row(fmt.Sprintf("%s: training to a score of %.1f", r.name, target), "%.2f s",
		quickest(ours, ourBest), quickest(theirs, theirBest), lower)
}

// overSeeds gives the mean scores and the median time.
func (b *bench) overSeeds(train func(epochs, seed int) figures, epochs int) (all figures) {
	seed, n := 0, float64(b.runs)
	all.Train = b.median(func() float64 {
		seed++
		f := train(epochs, seed)
		all.F1, all.Intents, all.Sentences = all.F1+f.F1/n, all.Intents+f.Intents/n, all.Sentences+f.Sentences/n
		return f.Train
	})
	return all
}

func (f figures) scores() string {
	return fmt.Sprintf("%.1f / %.1f / %.1f", f.F1, f.Intents, f.Sentences)
}

// verdict calls two percentages a tie if they differ by less than the 95% margin of a test split of this size.
func verdict(ours, theirs float64, examples int) string {
	const z = 1.96
	switch margin := z * math.Sqrt(ours*(100-ours)/float64(examples)); {
	case theirs == 0:
		return ""
	case math.Abs(ours-theirs) < margin:
		return fmt.Sprintf("a tie, ±%.1f", margin)
	case ours > theirs:
		return "ahead"
	}
	return "behind"
}
