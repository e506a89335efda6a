package dialogue

import (
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// priorOdds is how much likelier than another intent an expected one is, for a text that is surely in scope.
const priorOdds = 8

// Favour moves confidence to the expected intents, which are sorted, and ranks again. It moves it only between
// intents, so the chance that none fits stays as it was; and the greater that chance, the less it moves.
func Favour(ranking []nlu.Intent, expected []string) {
	var inScope, favoured float64
	for _, intent := range ranking {
		inScope += intent.Confidence
		if has(expected, intent.Name) {
			favoured += intent.Confidence
		}
	}
	if favoured == 0 {
		return
	}
	odds := 1 + (priorOdds-1)*min(inScope*inScope, 1)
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
