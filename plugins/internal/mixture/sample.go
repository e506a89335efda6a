package mixture

import (
	"math"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

// The limits of a sample. Finding neighbours costs about their product.
const (
	maxItems  = 20_000
	maxTokens = 300_000
)

// Share is the part of an utterance that belongs to a group.
type Share struct {
	Group int
	Part  float64
}

// Item is an utterance that a model is fitted to.
type Item struct {
	// Utterance is its index in the corpus, if it has one.
	Utterance int
	Bag       Bag
	// Weight grows with the repeats of the text, but slowly, so that one text cannot swamp the rest.
	Weight float64
	// Shares may be empty at first. Fit keeps them up to date unless Fixed is set.
	Shares []Share
	Fixed  bool
}

// Group returns the group with the greatest share, or nlu.NoGroup.
func (it *Item) Group() int {
	best := Share{Group: nlu.NoGroup}
	for _, share := range it.Shares {
		if share.Part > best.Part {
			best = share
		}
	}
	return best.Group
}

// Sample is some or all of the distinct utterances of a corpus.
type Sample struct {
	Items      []Item
	Vocabulary Vocabulary
	usage      []usage
}

// usage is what the sample shows of a term.
type usage struct {
	filler bool
	// Of the times that it is seen, some are with a capital, some in a value, and some of those in a name.
	seen, capital, value, listed float64
}

// Draw takes a sample of the utterances that have terms. The classes are those of its slots.
func Draw(utterances []sdk.Utterance, classes []nlu.WordClass, tokenizer nlu.Tokenizer) *Sample {
	s := &Sample{Vocabulary: Vocabulary{}}
	indexes, repeats := lexicon.Sample(utterances, maxItems, maxTokens)
	for i, at := range indexes {
		if bag := s.Learn(utterances[at].Tokens); len(bag) > 0 {
			s.Items = append(s.Items, Item{Utterance: at, Bag: bag, Weight: math.Sqrt(float64(repeats[i]))})
		}
	}
	s.findValues(utterances, classes, tokenizer)
	return s
}

// Learn returns the bag of an utterance, and adds its new terms to the vocabulary.
func (s *Sample) Learn(tokens []nlu.Token) Bag {
	Terms(tokens, func(term string, first, _ int) {
		id, ok := s.Vocabulary[term]
		if !ok {
			id = int32(len(s.usage))
			s.Vocabulary[term] = id
			s.usage = append(s.usage, usage{filler: term == lexicon.Number || lexicon.IsFiller(nlu.Fold(tokens[first].Text))})
		}
		u := &s.usage[id]
		if first == 0 { // where a capital says little
			u.seen += 0.2
			return
		}
		if u.seen++; lexicon.IsCapitalised(tokens[first].Text) {
			u.capital++
		}
	})
	bag, _ := s.Vocabulary.Bag(nil, tokens)
	return bag
}

// Weights says how much each term counts. Function words and names say less of an intent than the
// rest. Where many words have capitals, as in German or in shouting, they do not mark names.
func (s *Sample) Weights() []float64 {
	var capitals, seen float64
	for _, u := range s.usage {
		capitals, seen = capitals+u.capital, seen+u.seen
	}
	weights := make([]float64, len(s.usage))
	for term, u := range s.usage {
		switch {
		case u.capital > 0.6*u.seen && capitals < 0.25*seen, u.listed > 0.6*u.seen:
			weights[term] = 0.2
		case u.filler:
			weights[term] = 0.5
		default:
			weights[term] = 1
		}
	}
	return weights
}
