package classes

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

const (
	maxStudied       = 40_000
	maxStudiedTokens = 500_000
	// maxPhrase allows for scripts in which a token is one letter.
	maxPhrase = 8
	// edge is the unit before and after every utterance.
	edge = 0
)

// unit is a word, or a phrase that behaves as one.
type unit struct {
	text  string
	words []string
	count int
	// mark is set for punctuation, which is context but never a member or part of one.
	mark bool
	// capitals counts the times that it has a capital letter inside an utterance.
	capitals int
}

func (u *unit) isName() bool { return 2*u.capitals > u.count }

// text is a sample of a corpus as one run of units, with an edge around each utterance.
type text struct {
	units []unit
	run   []int32
	// spaced says of each place in the run whether white space comes before it.
	spaced []bool
	// apart holds pairs of words that no phrase may have side by side.
	apart map[[2]string]bool
}

func newText(batch *sdk.Batch, sample []int, apart map[[2]string]bool) *text {
	t := &text{units: []unit{edge: {mark: true}}, run: []int32{edge}, spaced: []bool{true}, apart: apart}
	ids := map[string]int32{}
	for _, i := range sample {
		tokens := batch.Utterances[i].Tokens
		for j, word := range lexicon.Words(nil, tokens) {
			if lexicon.InCode(tokens, j) {
				word = "#" // a mark, so that no class is made of the pieces of codes
			}
			id, ok := ids[word]
			if !ok {
				id = int32(len(t.units))
				ids[word] = id
				t.units = append(t.units, unit{text: word, words: []string{word}, mark: nlu.IsPunctuation(word)})
			}
			if j > 0 && lexicon.IsCapitalised(tokens[j].Text) && !lexicon.IsStopWord(word) {
				t.units[id].capitals++
			}
			t.run, t.spaced = append(t.run, id), append(t.spaced, lexicon.Spaced(tokens, j))
		}
		t.run, t.spaced = append(t.run, edge), append(t.spaced, true)
	}
	t.recount()
	return t
}

func (t *text) recount() {
	for i := range t.units {
		t.units[i].count = 0
	}
	for _, id := range t.run {
		t.units[id].count++
	}
}

type pair [2]int32

// joinPhrases makes one unit of neighbours that belong together, again and again for longer ones.
func (t *text) joinPhrases() {
	ids := map[string]int32{}
	const collocationPasses = 4
	for pass := range 1 + collocationPasses {
		find := t.collocations
		if pass == 0 {
			find = t.abbreviations
		}
		strengths := find()
		strengthAt := func(i int) float64 {
			if i+1 >= len(t.run) {
				return 0
			}
			return strengths[pair{t.run[i], t.run[i+1]}]
		}
		kept := 0
		for i := 0; i < len(t.run); i++ {
			id, spaced := t.run[i], t.spaced[i]
			if b := strengthAt(i); b > 0 && b >= strengthAt(i+1) {
				id = t.join(ids, id, t.run[i+1], t.spaced[i+1])
				i++
			}
			t.run[kept], t.spaced[kept] = id, spaced
			kept++
		}
		t.run, t.spaced = t.run[:kept], t.spaced[:kept]
		t.recount()
	}
}

func (t *text) join(ids map[string]int32, a, b int32, spaced bool) int32 {
	phrase := t.units[a].text + t.units[b].text
	if spaced {
		phrase = t.units[a].text + " " + t.units[b].text
	}
	id, ok := ids[phrase]
	if !ok {
		id = int32(len(t.units))
		ids[phrase] = id
		head, tail := t.units[a], t.units[b]
		words, capitals := slices.Concat(head.words, tail.words), min(head.capitals, tail.capitals)
		t.units = append(t.units, unit{text: phrase, words: words, capitals: capitals})
	}
	return id
}

// abbreviations binds a full stop to each short word that nearly always has one inside an utterance.
func (t *text) abbreviations() map[pair]float64 {
	const longest, minPercent = 3, 90 // bytes, and uses with a full stop
	counts := map[pair]int{}
	for i := 1; i < len(t.run)-1; i++ {
		if t.units[t.run[i]].text == "." && !t.spaced[i] && t.run[i+1] != edge {
			counts[pair{t.run[i-1], t.run[i]}]++
		}
	}
	strengths := map[pair]float64{}
	for p, n := range counts {
		if u := &t.units[p[0]]; !u.mark && len(u.text) <= longest && 100*n >= minPercent*u.count {
			strengths[p] = 1
		}
	}
	return strengths
}

// collocations gives the strength of each pair that belongs together. Either each of the two predicts the
// other, or one is hardly seen without the other, which has few partners: "san jose" is a phrase,
// as little follows "san", and "on monday" is not.
func (t *text) collocations() map[pair]float64 {
	const (
		minCount      = 3
		minMutual     = 0.45 // the geometric mean of the two conditional probabilities
		minOneWay     = 0.7  // the greater of them
		maxPerplexity = 8
	)
	pairs, counts := countPairs(t.run)
	// The entropy of what follows and of what precedes each unit.
	after, before := make([]float64, len(t.units)), make([]float64, len(t.units))
	shares := func(i int) (forward, backward float64) {
		n := float64(counts[i])
		return n / float64(t.units[pairs[i][0]].count), n / float64(t.units[pairs[i][1]].count)
	}
	for i, p := range pairs {
		forward, backward := shares(i)
		after[p[0]] -= forward * math.Log(forward)
		before[p[1]] -= backward * math.Log(backward)
	}
	strengths := map[pair]float64{}
	for i, p := range pairs {
		a, b := &t.units[p[0]], &t.units[p[1]]
		// Two words that go with capitals need to be seen together only once.
		name := a.isName() && b.isName()
		joinable := !a.mark && !b.mark && !t.isNumber(p[0]) && !t.isNumber(p[1])
		if counts[i] < minCount && !name || !joinable || len(a.words)+len(b.words) > maxPhrase {
			continue
		}
		forward, backward := shares(i)
		strength := math.Sqrt(forward * backward)
		predictable := max(after[p[0]], before[p[1]]) < math.Log(maxPerplexity)
		joint := [2]string{a.words[len(a.words)-1], b.words[0]}
		if predictable && (strength >= minMutual || max(forward, backward) >= minOneWay) && !t.apart[joint] {
			strengths[p] = strength
		}
	}
	return strengths
}

// countPairs counts neighbours, in order of first appearance.
func countPairs(run []int32) (pairs []pair, counts []int) {
	index := map[pair]int{}
	for i := 1; i < len(run); i++ {
		p := pair{run[i-1], run[i]}
		at, ok := index[p]
		if !ok {
			at = len(pairs)
			index[p] = at
			pairs, counts = append(pairs, p), append(counts, 0)
		}
		counts[at]++
	}
	return pairs, counts
}
