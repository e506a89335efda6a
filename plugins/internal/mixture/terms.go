// Package mixture models utterances as bags of terms, drawn from a mixture of multinomials, and where they
// have vectors, as directions too. It finds the groups of a corpus, and the group of a new utterance.
package mixture

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

// Terms calls yield with each term of an utterance and the range of tokens that gives it. A term is
// the stem of a word or, in scripts without spaces, also a pair of neighbouring characters.
// Stored models depend on it.
func Terms(tokens []nlu.Token, yield func(term string, first, last int)) {
	previous := ""
	for i, word := range lexicon.Words(make([]string, 0, 32), tokens) {
		switch {
		case nlu.IsPunctuation(word):
			word = ""
		case word == lexicon.Number || lexicon.InCode(tokens, i):
			yield(lexicon.Number, i, i+1)
			word = ""
		default:
			yield(Stem(word), i, i+1)
			if !lexicon.Spaced(tokens, i) && lexicon.IsUnspaced(word) && lexicon.IsUnspaced(previous) {
				yield(previous+word, i-1, i+1)
			}
		}
		previous = word
	}
}

// Stem is the first five letters of a word without a plural s: crude, but of use in many languages.
func Stem(word string) string {
	const stemLength, shortestPlural = 5, 4
	if len(word) >= shortestPlural && !strings.HasSuffix(word, "ss") {
		word = strings.TrimSuffix(word, "s")
	}
	return nlu.Slice(word, 0, stemLength)
}

// Bag is the distinct terms of an utterance, by number.
type Bag []int32

// Vocabulary numbers terms from zero.
type Vocabulary map[string]int32

// Bag returns an utterance's known terms, reusing dst, and counts the others.
func (v Vocabulary) Bag(dst Bag, tokens []nlu.Token) (bag Bag, unknown int) {
	return AppendBag(dst[:0], tokens, func(term string) (int32, bool) {
		id, ok := v[term]
		return id, ok
	})
}

// AppendBag is Vocabulary.Bag for terms that a function numbers.
func AppendBag(bag Bag, tokens []nlu.Token, number func(term string) (int32, bool)) (_ Bag, unknown int) {
	Terms(tokens, func(term string, _, _ int) {
		if id, ok := number(term); ok {
			bag = append(bag, id)
		} else {
			unknown++
		}
	})
	slices.Sort(bag)
	return slices.Compact(bag), unknown
}
