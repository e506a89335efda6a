package joint

import (
	"encoding/binary"
	"math"
	"slices"
)

// boundary stands for the word before the first and after the last.
const boundary = -1

const (
	// weightUnit is the step of a stored weight.
	weightUnit = 1.0 / 4096
	// entrySize is the bytes of a stored weight with its intent.
	entrySize = 4
	// A word's grams together, and a word n-gram, count for this much beside a word of the same IDF.
	gramWeight, wordNgramWeight = 1.2, 0.7
	// idfExponent is under 1 because the small words of a request say more than those of a document.
	idfExponent = 0.8
)

// linear scores intents by the TF-IDF vector of an utterance's words, their grams, and word n-grams. Its score for
// an intent is the SVM's margin: about 1 for a training example of it, and 0 for a text that shares nothing.
//
// Terms are numbered words first, then grams, then word n-grams.
type linear struct {
	wordNgrams table
	// idf is each term's inverse document frequency.
	idf []float32
	// entries holds the weights that are not about zero, as 16 bits of intent and 16 of weight, and
	// starts where each term's begin. A folded word's weights include those of its grams.
	entries []byte
	starts  []int32
}

func (m *model) terms() int { return m.Words + m.Grams + m.WordNgrams }

func (l *linear) valid(terms, intents int) bool {
	if len(l.starts) != terms+1 || l.starts[0] != 0 || !slices.IsSorted(l.starts) ||
		entrySize*int(l.starts[terms]) != len(l.entries) {
		return false
	}
	for i := 0; i < len(l.entries); i += entrySize {
		if int(binary.LittleEndian.Uint16(l.entries[i:])) >= intents {
			return false
		}
	}
	return true
}

// weight returns a term's weight for one intent.
func (l *linear) weight(term int32, intent int) float32 {
	for at := l.starts[term]; at < l.starts[term+1]; at++ {
		if entry := binary.LittleEndian.Uint32(l.entries[entrySize*at:]); int(uint16(entry)) == intent {
			return weightUnit * float32(int16(entry>>16))
		}
	}
	return 0
}

// add adds a term's weights, times value, to margins.
func (l *linear) add(margins []float32, term int32, value float32) {
	value *= weightUnit
	rest := l.entries[entrySize*l.starts[term] : entrySize*l.starts[term+1]]
	for ; len(rest) >= entrySize; rest = rest[entrySize:] {
		entry := binary.LittleEndian.Uint32(rest)
		margins[uint16(entry)] += value * float32(int16(entry>>16))
	}
}

// The bytes of a key that two and three words take.
const bigramSize, trigramSize = 8, 12

// ngramKey is the numbers of up to three words, spelt for a table.
type ngramKey [trigramSize]byte

func keyOf(a, b, c int32) (k ngramKey) {
	binary.LittleEndian.PutUint32(k[0:], uint32(a))
	binary.LittleEndian.PutUint32(k[4:], uint32(b))
	binary.LittleEndian.PutUint32(k[8:], uint32(c))
	return k
}

// eachWordNgram visits every pair of neighbouring words and, in text without spaces, every three. The n-gram
// is the first size bytes of its key.
func eachWordNgram(tokens []token, visit func(k ngramKey, size int)) {
	word := func(i int) int32 {
		if i < 0 || i == len(tokens) {
			return boundary
		}
		return tokens[i].word
	}
	for i := range len(tokens) + 1 {
		visit(keyOf(word(i-1), word(i), 0), bigramSize)
		if i >= 2 && i < len(tokens) && tokens[i].flags&tokens[i-1].flags&noSpaceBefore != 0 {
			visit(keyOf(word(i-2), word(i-1), word(i)), trigramSize)
		}
	}
}

func (l *linear) wordNgram(k ngramKey, size int) (int32, bool) {
	if binary.LittleEndian.Uint32(k[:]) == unknown || binary.LittleEndian.Uint32(k[4:]) == unknown {
		return 0, false
	}
	return l.wordNgrams.get(string(k[:size]))
}

// eachTerm visits the words and known word n-grams of an utterance with their values, and returns the length of
// the utterance's vector. What is unknown adds to that length, and so shrinks the margins.
func (m *model) eachTerm(tokens []token, visit func(term int32, value float32)) float32 {
	idf := m.linear.idf
	var squares float32
	for i := range tokens {
		value := idf[tokens[i].word]
		squares += value * value * (1 + gramWeight*gramWeight)
		visit(tokens[i].word, value)
	}
	eachWordNgram(tokens, func(k ngramKey, size int) {
		value := wordNgramWeight * idf[unknown]
		if wordNgram, ok := m.linear.wordNgram(k, size); ok {
			term := int32(m.Words+m.Grams) + wordNgram
			value = wordNgramWeight * idf[term]
			visit(term, value)
		}
		squares += value * value
	})
	return float32(math.Sqrt(float64(squares)))
}

// eachGramTerm visits a word's known grams with their values for each unit of the word's.
func (m *model) eachGramTerm(grams []int32, unseen int, visit func(term int32, value float32)) {
	idf := m.linear.idf
	squares := float32(unseen) * idf[unknown] * idf[unknown]
	for _, gram := range grams {
		squares += idf[m.Words+int(gram)] * idf[m.Words+int(gram)]
	}
	scale := gramWeight / float32(math.Sqrt(float64(squares)))
	for _, gram := range grams {
		visit(int32(m.Words)+gram, scale*idf[m.Words+int(gram)])
	}
}

// learnTerms numbers the word n-grams and finds every term's IDF.
func (m *model) learnTerms(examples []example, v *vocabulary) (err error) {
	counts := map[string]int{}
	for _, e := range examples {
		if e.intent >= 0 {
			eachWordNgram(e.tokens, func(k ngramKey, size int) { counts[string(k[:size])]++ })
		}
	}
	wordNgrams, _ := commonestFirst(counts, 0)
	m.WordNgrams = len(wordNgrams)
	uses := make([]int, m.Words+m.Grams, m.terms())
	for word, count := range v.counts {
		uses[word] = count
		for _, gram := range v.grams[word] {
			uses[m.Words+int(gram)] += count
		}
	}
	for _, wordNgram := range wordNgrams {
		uses = append(uses, counts[wordNgram])
	}
	uses[unknown] = 1
	for _, n := range uses {
		smoothed := 1 + math.Log(float64(1+len(examples))/float64(1+min(n, len(examples))))
		m.linear.idf = append(m.linear.idf, float32(math.Pow(smoothed, idfExponent)))
	}
	m.linear.wordNgrams, err = numbered(wordNgrams)
	return err
}
