package cpm

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

// markCatchAll marks the vertex, if there is one, that has its share only by default. Utterances that are like no
// pattern lie near the centre, so the centre's vertex gets them all, though few have any of its top words.
func (m *model) markCatchAll(s *shape) {
	const leastOfEven, mostWithWords = 1.25, 0.5
	if s.simplex == nil {
		return
	}
	mix := make([]float64, len(s.Vertices))
	s.simplex.Mix(mix, make([]float64, s.Dims))
	k := floats.MaxIdx(mix)
	v := &s.Vertices[k]
	telling := make([]bool, len(m.terms.Words))
	for _, word := range v.TopWords[:min(len(v.TopWords), defaultTopWords)] {
		telling[slices.Index(m.terms.Words, word)] = !lexicon.IsStopWord(word)
	}
	var owned, withWords float64
	for row, words := range m.terms.Rows {
		if s.owner[row] != int32(k) {
			continue
		}
		owned += m.terms.Copies[row]
		if slices.ContainsFunc(words, func(word int32) bool { return telling[word] }) {
			withWords += m.terms.Copies[row]
		}
	}
	v.CatchAll = v.Share > leastOfEven/float64(len(mix)) && withWords < mostWithWords*owned
}
