package dialogue

import (
	"cmp"
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// nearestExamples is how many examples are shown, and leastSimilarity what one needs to be.
	nearestExamples = 3
	leastSimilarity = 0.1
	// gramLength is the size of the pieces of words that are compared, so that "flights" is near "flight".
	gramLength = 4
)

// Index finds the examples that are worded most like a text, by the cosine of TF-IDF vectors. Its methods may be
// called from many goroutines.
type Index struct {
	examples []nlu.Example
	postings map[string][]posting
}

type posting struct {
	example int32
	weight  float32
}

// NewIndex indexes examples, and keeps them.
func NewIndex(examples []nlu.Example) *Index {
	x := &Index{examples: examples, postings: map[string][]posting{}}
	own := make([][]string, len(examples))
	for i, example := range examples {
		own[i] = terms(example.Text)
		for _, term := range own[i] {
			x.postings[term] = append(x.postings[term], posting{example: int32(i)})
		}
	}
	lengths := make([]float64, len(examples))
	for i := range own {
		lengths[i] = x.length(own[i])
	}
	for term, postings := range x.postings {
		idf := x.idf(term)
		for i, p := range postings {
			postings[i].weight = float32(idf / lengths[p.example])
		}
	}
	return x
}

// terms lists a text's words and their pieces, once each.
func terms(text string) (terms []string) {
	for _, word := range read(text).folded {
		if nlu.IsPunctuation(word) {
			continue
		}
		letters := []rune(" " + word + " ")
		terms = append(terms, word+"\n")
		for i := 0; i+gramLength <= len(letters); i++ {
			terms = append(terms, string(letters[i:i+gramLength]))
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func (x *Index) idf(term string) float64 {
	return math.Log(1 + float64(len(x.examples))/float64(1+len(x.postings[term])))
}

func (x *Index) length(terms []string) float64 {
	sum := 0.0
	for _, term := range terms {
		idf := x.idf(term)
		sum += idf * idf
	}
	return math.Sqrt(sum)
}

// Nearest returns the nearest examples, nearest first. If none of them has the intent, the nearest that has follows.
func (x *Index) Nearest(text, intent string) []nlu.Neighbour {
	own := terms(text)
	similarities, length := make([]float64, len(x.examples)), x.length(own)
	for _, term := range own {
		weight := x.idf(term) / length
		for _, p := range x.postings[term] {
			similarities[p.example] += weight * float64(p.weight)
		}
	}
	var near []nlu.Neighbour
	for i, similarity := range similarities {
		if similarity >= leastSimilarity {
			near = append(near, nlu.Neighbour{Example: x.examples[i], Similarity: min(similarity, 1)})
		}
	}
	slices.SortStableFunc(near, func(a, b nlu.Neighbour) int { return cmp.Compare(b.Similarity, a.Similarity) })
	shown := append([]nlu.Neighbour{}, near[:min(len(near), nearestExamples)]...)
	if i := slices.IndexFunc(near, func(n nlu.Neighbour) bool { return n.Intent == intent }); i >= nearestExamples {
		shown = append(shown, near[i])
	}
	return shown
}
