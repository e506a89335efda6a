package labelling

import (
	"cmp"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// The first diversified places of the queue are filled one by one, from among the best candidates.
	diversified, candidates = 200, 3000
	// redundancyPenalty is added to the divisor of a word's score for each place that it has had.
	redundancyPenalty = 3
)

// orderDoubts puts first the utterances whose review would teach a model most: those that are
// doubtful, that come often, and whose words are common among the doubts and rare among the sure
// labels. Near the top, words that have had their turn count for less, so the list varies.
// This is uncertainty sampling weighted by density (Settles and Craven, 2008).
func (l *Labels) orderDoubts() {
	type usage struct{ sure, unsure, picks float64 }
	type entry struct {
		Doubt
		words []*usage
		score float64
	}
	usages, entries := map[string]*usage{}, make([]entry, len(l.Unsure))
	var tokens []nlu.Token
	for i, doubt := range l.Unsure {
		entries[i].Doubt, tokens = doubt, nlu.Words.Append(tokens[:0], doubt.Text)
		for _, token := range tokens {
			word := nlu.Fold(token.Text)
			if usages[word] == nil {
				usages[word] = &usage{}
			}
			usages[word].unsure++
			entries[i].words = append(entries[i].words, usages[word])
		}
	}
	for _, example := range l.Sure {
		tokens = nlu.Words.Append(tokens[:0], example.Text)
		for _, token := range tokens {
			if u := usages[nlu.Fold(token.Text)]; u != nil {
				u.sure++
			}
		}
	}
	rescore := func(entries []entry) {
		for i := range entries {
			e, density := &entries[i], 0.0
			for _, u := range e.words {
				share := u.unsure / (u.unsure + u.sure)
				density += (u.unsure - 1) * share * share / (1 + redundancyPenalty*u.picks)
			}
			e.score = (1 - e.Confidence) * (float64(e.Times) + density/float64(len(e.words)+1))
		}
	}
	rescore(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.score, a.score) })
	for i := range min(diversified, len(entries)) {
		rest, best := entries[i:min(candidates, len(entries))], 0
		rescore(rest)
		for j := range rest {
			if rest[j].score > rest[best].score {
				best = j
			}
		}
		chosen := rest[best]
		copy(rest[1:], rest[:best])
		rest[0] = chosen
		for _, u := range chosen.words {
			u.picks++
		}
	}
	for i := range entries {
		l.Unsure[i] = entries[i].Doubt
	}
}
