package mixture

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/phrases"
)

// findValues marks the terms of values. Those of a class that is varied and often comes twice in an
// utterance, as cities do, are names too. Otherwise text without capitals would be grouped by them.
func (s *Sample) findValues(utterances []sdk.Utterance, classes []nlu.WordClass, tokenizer nlu.Tokenizer) {
	const minEntropy, minRepeated = 2, 0.1 // in nats, and as a part of the mentions
	type value struct{ class, index int }
	var values phrases.Map[value]
	counts, again := make([][]float64, len(classes)), make([]float64, len(classes))
	for c, class := range classes {
		counts[c] = make([]float64, len(class.Values))
		for i, text := range class.Values {
			values.Add(lexicon.Phrase(tokenizer, text), value{c, i})
		}
	}
	each := func(found func(item int, v value, tokens []nlu.Token)) {
		for item, it := range s.Items {
			tokens := utterances[it.Utterance].Tokens
			for i, words := 0, lexicon.Words(nil, tokens); i < len(words); {
				v, n := values.Longest(words[i:])
				if n > 0 {
					found(item, v, tokens[i:i+n])
				}
				i += max(1, n)
			}
		}
	}
	lastItem := map[int]int{}
	each(func(item int, v value, _ []nlu.Token) {
		if last, ok := lastItem[v.class]; ok && last == item {
			again[v.class]++
		}
		lastItem[v.class] = item
		counts[v.class][v.index]++
	})
	names := make([]bool, len(classes))
	for c := range lastItem {
		total := floats.Sum(counts[c])
		floats.Scale(1/total, counts[c])
		names[c] = again[c] > minRepeated*total && stat.Entropy(counts[c]) > minEntropy
	}
	each(func(_ int, v value, tokens []nlu.Token) {
		Terms(tokens, func(term string, _, _ int) {
			if id, ok := s.Vocabulary[term]; ok {
				s.usage[id].value++
				if names[v.class] {
					s.usage[id].inName++
				}
			}
		})
	})
}
