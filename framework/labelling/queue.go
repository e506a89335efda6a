package labelling

import (
	"cmp"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// orderDoubts puts first the utterances whose review would teach a model most: those that are
// doubtful, that come often, and whose words are common among the doubts and rare among the sure
// labels. Near the top, words that have had their turn count for less, so the list varies.
func (l *Labels) orderDoubts() {
	const varied, candidates = 200, 3000
	type usage struct{ sure, unsure, turns float64 }
	type entry struct {
		Doubt
		words []*usage
		worth float64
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
	weigh := func(entries []entry) {
		for i := range entries {
			e, others := &entries[i], 0.0
			for _, u := range e.words {
				share := u.unsure / (u.unsure + u.sure)
				others += (u.unsure - 1) * share * share / (1 + 3*u.turns)
			}
			e.worth = (1 - e.Confidence) * (float64(e.Times) + others/float64(len(e.words)+1))
		}
	}
	weigh(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.worth, a.worth) })
	for i := range min(varied, len(entries)) {
		rest, best := entries[i:min(candidates, len(entries))], 0
		weigh(rest)
		for j := range rest {
			if rest[j].worth > rest[best].worth {
				best = j
			}
		}
		chosen := rest[best]
		copy(rest[1:], rest[:best])
		rest[0] = chosen
		for _, u := range chosen.words {
			u.turns++
		}
	}
	for i := range entries {
		l.Unsure[i] = entries[i].Doubt
	}
}
