package dialogue

import (
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// priorOdds is how much likelier than another intent an expected one is, for a text that is surely in scope.
	priorOdds = 8
	// mostLifted is as far as it raises a confidence: only the text can make an answer sure.
	mostLifted = 2.0 / 3
)

// Favour moves confidence to the expected intents, which are sorted, and ranks again. It moves it only between
// intents, so the chance that none fits stays as it was; and the greater that chance, the less it moves.
func Favour(ranking []nlu.Intent, expected []string) {
	var inScope, favoured, best float64
	for _, intent := range ranking {
		inScope += intent.Confidence
		if has(expected, intent.Name) {
			favoured, best = favoured+intent.Confidence, max(best, intent.Confidence)
		}
	}
	if best == 0 || best >= mostLifted {
		return
	}
	odds := 1 + (priorOdds-1)*min(inScope*inScope*inScope, 1)
	if excess := best*inScope - mostLifted*favoured; excess > 0 {
		odds = min(odds, mostLifted*(inScope-favoured)/excess)
	}
	scale := inScope / (inScope + (odds-1)*favoured)
	for i := range ranking {
		ranking[i].Confidence *= scale
		if has(expected, ranking[i].Name) {
			ranking[i].Confidence *= odds
		}
	}
	slices.SortFunc(ranking, nlu.BestFirst)
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
