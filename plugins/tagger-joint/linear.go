package joint

import (
	"encoding/binary"
	"math"
	"slices"
)

// edge stands for the word before the first and after the last.
const edge = -1

const (
	// weightUnit is the step of a stored weight.
	weightUnit = 1.0 / 4096
	// A word's grams together, and a run, count for this much beside a word as rare.
	gramShare, runShare = 1.2, 0.7
	// rarityPower is under 1 because the small words of a request say more than those of a document.
	rarityPower = 0.8
)

// linear scores intents by the words of an utterance, their grams, and runs of words. Its score for
// an intent is evidence: about 1 for a training example of it, and 0 for a text that shares nothing.
//
// Terms are numbered words first, then grams, then runs.
type linear struct {
	runs table
	// rarity is each term's inverse document frequency.
	rarity []float32
	// entries holds the weights that are not about zero, as 16 bits of intent and 16 of weight, and
	// starts where each term's begin. A folded word's weights include those of its grams.
	entries []byte
	starts  []int32
}

func (m *model) terms() int { return m.Words + m.Grams + m.Runs }

func (l *linear) sound(terms, intents int) bool {
	if len(l.starts) != terms+1 || l.starts[0] != 0 || !slices.IsSorted(l.starts) || 4*int(l.starts[terms]) != len(l.entries) {
		return false
	}
	for i := 0; i < len(l.entries); i += 4 {
		if int(binary.LittleEndian.Uint16(l.entries[i:])) >= intents {
			return false
		}
	}
	return true
}

// add adds a term's weights, times value, to evidence.
func (l *linear) add(evidence []float32, term int32, value float32) {
	value *= weightUnit
	for rest := l.entries[4*l.starts[term] : 4*l.starts[term+1]]; len(rest) >= 4; rest = rest[4:] {
		entry := binary.LittleEndian.Uint32(rest)
		evidence[uint16(entry)] += value * float32(int16(entry>>16))
	}
}

// eachRun visits every pair of neighbouring words and, in text without spaces, every three. The run
// is the first size bytes of its key.
func eachRun(items []item, visit func(k key, size int)) {
	word := func(i int) int32 {
		if i < 0 || i == len(items) {
			return edge
		}
		return items[i].word
	}
	for i := range len(items) + 1 {
		visit(keyOf(word(i-1), word(i), 0), 8)
		if i >= 2 && i < len(items) && items[i].look&items[i-1].look&glued != 0 {
			visit(keyOf(word(i-2), word(i-1), word(i)), 12)
		}
	}
}

func (l *linear) run(k key, size int) (int32, bool) {
	if binary.LittleEndian.Uint32(k[:]) == unknown || binary.LittleEndian.Uint32(k[4:]) == unknown {
		return 0, false
	}
	return l.runs.get(string(k[:size]))
}

// eachTerm visits the words and known runs of an utterance with their values, and returns the length of
// the utterance's vector. What is unknown adds to that length, and so thins the evidence.
func (m *model) eachTerm(items []item, visit func(term int32, value float32)) float32 {
	rarity := m.linear.rarity
	var squares float32
	for i := range items {
		value := rarity[items[i].word]
		squares += value * value * (1 + gramShare*gramShare)
		visit(items[i].word, value)
	}
	eachRun(items, func(k key, size int) {
		value := runShare * rarity[unknown]
		if run, ok := m.linear.run(k, size); ok {
			term := int32(m.Words+m.Grams) + run
			value = runShare * rarity[term]
			visit(term, value)
		}
		squares += value * value
	})
	return float32(math.Sqrt(float64(squares)))
}

// eachGramTerm visits a word's known grams with their values for each unit of the word's.
func (m *model) eachGramTerm(grams []int32, unseen int, visit func(term int32, value float32)) {
	rarity := m.linear.rarity
	squares := float32(unseen) * rarity[unknown] * rarity[unknown]
	for _, gram := range grams {
		squares += rarity[m.Words+int(gram)] * rarity[m.Words+int(gram)]
	}
	scale := gramShare / float32(math.Sqrt(float64(squares)))
	for _, gram := range grams {
		visit(int32(m.Words)+gram, scale*rarity[m.Words+int(gram)])
	}
}

// learnTerms numbers the runs and weighs every term by its rarity.
func (m *model) learnTerms(examples []example, v *vocabulary) (err error) {
	counts := map[string]int{}
	for _, e := range examples {
		if e.intent >= 0 {
			eachRun(e.items, func(k key, size int) { counts[string(k[:size])]++ })
		}
	}
	runs, _ := commonestFirst(counts, 0)
	m.Runs = len(runs)
	uses := make([]int, m.Words+m.Grams, m.terms())
	for word, count := range v.counts {
		uses[word] = count
		for _, gram := range v.grams[word] {
			uses[m.Words+int(gram)] += count
		}
	}
	for _, run := range runs {
		uses = append(uses, counts[run])
	}
	uses[unknown] = 1
	for _, n := range uses {
		m.linear.rarity = append(m.linear.rarity, float32(math.Pow(1+math.Log(float64(1+len(examples))/float64(1+min(n, len(examples)))), rarityPower)))
	}
	m.linear.runs, err = numbered(runs)
	return err
}
