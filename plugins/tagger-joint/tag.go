package joint

import (
	"context"
	"errors"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

const (
	// chunkItems keeps a pass's values in the cache beside the weights.
	chunkItems = 64
	// A text this surely out of scope gets no slots.
	surelyNone = 0.95
	// barred is the score of an intent that is not allowed.
	barred = -1e9
	// typoShare is how far an unknown word counts as the known one that it nearly is.
	typoShare = 0.6
	// With this much evidence from the known words, looking for typos is not worth its time.
	plainEvidence = 0.55
	// The shares of the two models' logits add up to more than 1 because their errors partly differ.
	networkShare, linearShare = 0.7, 0.46
)

// worker tags utterances a chunk at a time, and keeps its memory from call to call.
type worker struct {
	pass[*nn.Matrix]
	// outputs holds a matrix for each layer, of which used are taken.
	outputs []*nn.Matrix
	used    int

	chunk     []int
	read      []item
	spelling  []int32
	evidence  nn.Matrix
	lattice   lattice
	stretches []stretch
	ranking   []int
}

// longText is the number of tokens past which a text grows its worker by megabytes.
const longText = 1024

// workerFor returns a worker, and what to call when the batch is done. The worker of long texts is kept
// apart: in the pool, short texts would take it, and every other would grow in turn.
func (m *model) workerFor(batch *sdk.Batch) (w *worker, done func()) {
	if !slices.ContainsFunc(batch.Utterances, func(u sdk.Utterance) bool { return len(u.Tokens) > longText }) {
		if w, _ = m.workers.Get().(*worker); w == nil {
			w = m.newWorker()
		}
		return w, func() { m.workers.Put(w) }
	}
	if w = m.longWorker.Swap(nil); w == nil {
		w = m.newWorker()
	}
	return w, func() { m.longWorker.Store(w) }
}

func (m *model) newWorker() *worker {
	w := &worker{}
	w.init(m, &m.networks[0])
	w.drop = func(x *nn.Matrix, _ float64) *nn.Matrix { return x }
	w.apply = func(layer nn.Layer, in ...*nn.Matrix) *nn.Matrix {
		if _, inPlace := layer.(nn.Relu); inPlace {
			layer.Forward(in[0], in...)
			return in[0]
		}
		if w.used++; w.used > len(w.outputs) {
			w.outputs = append(w.outputs, &nn.Matrix{})
		}
		layer.Forward(w.outputs[w.used-1], in...)
		return w.outputs[w.used-1]
	}
	return w
}

// Tag implements sdk.Tagger.
func (t *tagger) Tag(ctx context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	m := t.loaded
	if !slices.EqualFunc(batch.Features, m.Features, func(f sdk.Features, b featureBlock) bool { return f.Width == b.Width }) {
		return nil, errors.New("the features are not those that the model was trained with")
	}
	w, done := m.workerFor(batch)
	answers, ranked := make([]sdk.Answer, len(batch.Utterances)), min(len(m.Intents), nlu.MaxRanking)
	rankings := make([]nlu.Intent, len(answers)*ranked)
	for next := 0; next < len(answers); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w.reset()
		w.used, w.chunk, w.read = 0, w.chunk[:0], w.read[:0]
		w.evidence.Resize(0, len(m.Intents))
		for ; next < len(answers) && len(w.read) < chunkItems; next++ {
			if u := &batch.Utterances[next]; len(u.Tokens) > 0 {
				answers[next].Intents = rankings[next*ranked:][:0:ranked]
				w.chunk = append(w.chunk, next)
				w.add(u, batch)
			}
		}
		if len(w.chunk) > 0 {
			w.answer(batch, answers)
		}
	}
	done()
	return answers, nil
}

// add reads an utterance into the pass, and weighs the linear model's evidence for it.
func (w *worker) add(u *sdk.Utterance, batch *sdk.Batch) {
	from := len(w.read)
	w.read = appendItems(w.read, u)
	items := w.read[from:]
	w.number(items)

	e := &w.evidence
	e.Data, e.Rows = append(e.Data, make([]float32, e.Cols)...), e.Rows+1
	evidence := e.Row(e.Rows - 1)
	var length float32
	doubtful := false
	if len(evidence) > 0 {
		length = w.eachTerm(items, func(term int32, value float32) { w.linear.add(evidence, term, value) })
		doubtful = kernel.Largest(evidence) < plainEvidence*length
	}
	for _, it := range items {
		if w.items.add(it.word); it.word == unknown || int(it.word) >= w.Folded {
			w.addSpelling(it, evidence, doubtful)
		}
		w.endItem(it, batch)
	}
	w.endUtterance(items, nil)
	kernel.Affine(evidence, evidence, 1/length, 0)
}

// addSpelling makes what it can of the spelling of a word that is unknown or not folded.
func (w *worker) addSpelling(it item, evidence []float32, doubtful bool) {
	var unseen int
	w.spelling, unseen = w.appendGrams(w.spelling[:0], it.text)
	w.addGrams(w.spelling)
	if len(evidence) == 0 {
		return
	}
	// Only the intent goes by a guess at a typo: to the slots, a new name must look new.
	weight := w.linear.rarity[it.word]
	if doubtful && it.word == unknown {
		if near := w.nearest(it.text); near != unknown {
			w.linear.add(evidence, near, typoShare*w.linear.rarity[near])
			weight *= 1 - typoShare
		}
	}
	w.eachGramTerm(w.spelling, unseen, func(term int32, value float32) { w.linear.add(evidence, term, weight*value) })
}

func (w *worker) answer(batch *sdk.Batch, answers []sdk.Answer) {
	var alone, inContext [16]*nn.Matrix
	for i := range w.networks {
		w.use(&w.networks[i])
		alone[i], inContext[i] = w.encode()
	}
	var beliefs *nn.Matrix
	if len(w.Intents) > 0 {
		beliefs = w.mean(func(i int) *nn.Matrix { return w.intentScores(alone[i], inContext[i]) })
		for row, i := range w.chunk {
			w.rank(&answers[i], beliefs.Row(row), w.evidence.Row(row), batch.Utterances[i].Context.Intents)
		}
	}
	if len(w.Labels) == 0 {
		return
	}
	scores, row := w.mean(func(i int) *nn.Matrix { return w.slotScores(inContext[i], beliefs, w.slots) }), 0
	for start, end := range w.layout.sentences {
		if i := w.chunk[row]; answers[i].None < surelyNone {
			answers[i].Spans = w.spans(&batch.Utterances[i], w.read[start:end], scores.RowRange(start, end))
		}
		row++
	}
}

// mean averages what each network gives.
func (w *worker) mean(scores func(network int) *nn.Matrix) (sum *nn.Matrix) {
	for i := range w.networks {
		if w.use(&w.networks[i]); i == 0 {
			sum = scores(i)
		} else {
			kernel.Add(sum.Data, scores(i).Data)
		}
	}
	kernel.Affine(sum.Data, sum.Data, 1/float32(len(w.networks)), 0)
	return sum
}

// rank joins the network's scores with the linear model's evidence, and leaves probabilities in scores.
func (w *worker) rank(a *sdk.Answer, scores, evidence []float32, allowed []string) {
	kernel.Affine(scores, scores, networkShare, 0)
	kernel.Axpy(scores, evidence, linearShare*w.Scope.Sharpness)
	// w.ranking holds the best so far, best first; of equals, the earlier name stays ahead.
	w.ranking = w.ranking[:0]
	for intent, score := range scores {
		if len(allowed) > 0 && !slices.Contains(allowed, w.Intents[intent]) {
			scores[intent] = barred
			continue
		}
		at := len(w.ranking)
		if at < cap(a.Intents) {
			w.ranking = append(w.ranking, intent)
		} else if at--; score <= scores[w.ranking[at]] {
			continue
		}
		for ; at > 0 && score > scores[w.ranking[at-1]]; at-- {
			w.ranking[at] = w.ranking[at-1]
		}
		w.ranking[at] = intent
	}
	kernel.Softmax(scores, scores)
	for _, intent := range w.ranking {
		a.Intents = append(a.Intents, nlu.Intent{Name: w.Intents[intent], Confidence: float64(scores[intent])})
	}
	if a.None = 1; len(w.ranking) > 0 {
		a.None = w.Scope.none(evidence[w.ranking[0]])
	}
}

func (w *worker) spans(u *sdk.Utterance, items []item, scores nn.Matrix) []nlu.Span {
	if w.stretches = w.lattice.best(w.stretches[:0], scores); len(w.stretches) == 0 {
		return nil
	}
	w.lattice.forward(scores)
	w.lattice.backward(nil)
	spans := make([]nlu.Span, 0, len(w.stretches))
	for _, s := range w.stretches {
		first, last := int(items[s.start].token)-u.First, int(items[s.end-1].token)-u.First
		if _, belongs := slices.BinarySearch(w.Endings, w.ending(u.Tokens, last)); belongs && last+1 < len(u.Tokens) {
			last++
		}
		spans = append(spans, nlu.Span{
			Label: w.Labels[s.label], Start: u.Tokens[first].Start, End: u.Tokens[last].End, Confidence: w.lattice.chance(s),
		})
	}
	return spans
}
