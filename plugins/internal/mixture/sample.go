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

// The weights of terms, where an ordinary one has 1.
const (
	nameWeight     = 0.2
	stopWordWeight = 0.5
	// mostly is the part of a term's uses that must have a capital, or be in a value, for the term to count as such.
	mostly = 0.6
	// maxCapitalised is the part of all words with capitals from which those no longer mark names.
	maxCapitalised = 0.25
	// firstWordUse is how much a use counts at the start of an utterance, where a capital says little.
	firstWordUse = 0.2
)

// Responsibility is the posterior probability that an utterance belongs to a group.
type Responsibility struct {
	Group       int
	Probability float64
}

// WhollyIn returns the responsibilities of an item that surely belongs to a group.
func WhollyIn(group int) []Responsibility { return []Responsibility{{group, 1}} }

// Item is an utterance that a model is fitted to.
type Item struct {
	// Utterance is its index in the corpus, if it has one.
	Utterance int
	Bag       Bag
	// Vector is centred and of unit length, or nil.
	Vector []float32
	// Weight grows with the repeats of the text, but slowly, so that one text cannot swamp the rest.
	Weight float64
	// Responsibilities may be empty at first. Fit keeps them up to date unless Fixed is set.
	Responsibilities []Responsibility
	Fixed            bool
}

// Group returns the group with the greatest responsibility, or nlu.NoGroup.
func (it *Item) Group() int {
	best := Responsibility{Group: nlu.NoGroup}
	for _, r := range it.Responsibilities {
		if r.Probability > best.Probability {
			best = r
		}
	}
	return best.Group
}

// Sample is some or all of the distinct utterances of a corpus.
type Sample struct {
	Items      []Item
	Vocabulary Vocabulary
	// Mean is what the items' vectors were centred by, or nil if they have none.
	Mean  []float32
	usage []usage
}

// usage is what the sample shows of a term.
type usage struct {
	stopWord bool
	// Of the times that it is seen, some are with a capital, some in a value, and some of those in a name.
	seen, capital, value, inName float64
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
			stopWord := term == lexicon.Number || lexicon.IsStopWord(nlu.Fold(tokens[first].Text))
			s.usage = append(s.usage, usage{stopWord: stopWord})
		}
		u := &s.usage[id]
		if first == 0 {
			u.seen += firstWordUse
			return
		}
		u.seen++
		if lexicon.IsCapitalised(tokens[first].Text) {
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
		case u.capital > mostly*u.seen && capitals < maxCapitalised*seen, u.inName > mostly*u.seen:
			weights[term] = nameWeight
		case u.stopWord:
			weights[term] = stopWordWeight
		default:
			weights[term] = 1
		}
	}
	return weights
}
