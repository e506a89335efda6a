package dialogue

import (
	"math"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// fewestOcclusions is how many stretches even the longest text is explained in.
	fewestOcclusions = 4
	// leastWordBytes is what a word and its space take in a text of short words, or in Chinese.
	leastWordBytes = 3
	// leastConfidence keeps log-odds finite, and a ranking's tail from counting for much.
	leastConfidence = 1e-4
)

func mostOcclusions(size int) int {
	return min(size/leastWordBytes+2, max(mostExtraBytes/max(size, 1), fewestOcclusions))
}

// Occlusion explains an intent by leaving out each word in turn, or in a long text each stretch of words.
type Occlusion struct {
	whole *nlu.Frame
	words []nlu.Word
}

// Occlude plans the explanation of a frame's best intent.
func Occlude(whole *nlu.Frame) *Occlusion {
	o := &Occlusion{whole: whole}
	if len(whole.Ranking) == 0 {
		return o
	}
	m := read(whole.Text)
	var words []run
	for i, token := range m.tokens {
		switch {
		case nlu.IsSentencePunctuation(token.Text):
		case len(words) > 0 && words[len(words)-1].last == i && m.touches(i) && !unspaced(token.Text) &&
			!unspaced(m.tokens[i-1].Text):
			words[len(words)-1].last++
		default:
			words = append(words, run{i, i + 1})
		}
	}
	n := min(len(words), mostOcclusions(len(m.text)))
	for i := range n {
		r := run{words[i*len(words)/n].first, words[(i+1)*len(words)/n-1].last}
		span := m.span(r)
		o.words = append(o.words, nlu.Word{Token: nlu.Token{Text: m.said(r), Start: span.Start, End: span.End}})
	}
	return o
}

// Texts returns the texts to parse: the whole, less each word.
func (o *Occlusion) Texts() []string {
	texts := make([]string, len(o.words))
	for i, word := range o.words {
		before := nlu.Slice(o.whole.Text, 0, word.Start)
		after := o.whole.Text[len(before)+len(word.Text):]
		if strings.HasSuffix(before, " ") || before == "" {
			after = strings.TrimPrefix(after, " ")
		}
		texts[i] = before + after
	}
	return texts
}

// Explain weighs the words by the frames of Texts. It goes by log-odds, since where several words point to
// the intent, the loss of one hardly moves its confidence.
func (o *Occlusion) Explain(frames []nlu.Frame) *nlu.Explanation {
	e := &nlu.Explanation{Words: o.words}
	if len(o.whole.Ranking) == 0 {
		return e
	}
	intent := o.whole.Ranking[0].Name
	e.Intent = intent
	if labels := o.whole.Labels(intent); len(labels) > 0 {
		e.Intent = labels[0].Name
	}
	support := func(frame *nlu.Frame) float64 {
		p := confidenceOf(frame.Ranking, intent)
		if e.Intent != intent {
			p *= confidenceOf(frame.Labels(intent), e.Intent)
		}
		return math.Log((p + leastConfidence) / (1 - p + leastConfidence))
	}
	total := 0.0
	for i := range e.Words {
		e.Words[i].Weight = support(o.whole) - support(&frames[i])
		total += math.Abs(e.Words[i].Weight)
	}
	for i := range e.Words {
		// Where no word matters, their weights stay small.
		e.Words[i].Weight /= max(total, 1)
	}
	return e
}
