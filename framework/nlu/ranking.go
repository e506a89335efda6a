package nlu

import (
	"cmp"
	"slices"
)

// BestFirst orders intents by falling confidence, and equal ones by name.
func BestFirst(a, b Intent) int {
	if a.Confidence != b.Confidence {
		return cmp.Compare(b.Confidence, a.Confidence)
	}
	return cmp.Compare(a.Name, b.Name)
}

// AddIntent adds an intent's confidence to its entry in a ranking, or appends it.
func AddIntent(ranking []Intent, intent Intent) []Intent {
	if i := slices.IndexFunc(ranking, func(other Intent) bool { return other.Name == intent.Name }); i >= 0 {
		ranking[i].Confidence += intent.Confidence
		return ranking
	}
	return append(ranking, intent)
}
