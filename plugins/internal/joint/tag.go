package joint

import (
	"context"
	"errors"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/phrasebook"
	"github.com/nluhost/nluhost/plugins/internal/phrases"
)

const (
	// A text this surely out of scope gets no slots.
	noSlotsAbove = 0.95
	// maskedLogit is the score of an intent that is not allowed.
	maskedLogit = -1e9
	// typoWeight is how far an unknown word counts as the known one that it nearly is.
	typoWeight = 0.6
	// With this margin from the known words, looking for typos is not worth its time.
	confidentMargin = 0.55
	// The weights of the two models' logits add up to more than 1 because their errors partly differ.
	networkWeight, linearWeight = 0.7, 0.46
)

// chunkSize keeps a pass's values in the cache beside the weights. An encoder cuts its own groups.
func (m *model) chunkSize() int {
	const tokens = 64
	if m.encoder != nil {
		return m.encoder.BatchTokens()
	}
	return tokens
}

// worker tags utterances a chunk at a time, and keeps its memory from call to call.
type worker struct {
	pass[*nn.Matrix]
	eager nn.Eager

	chunk       []int
	chunkTokens []token
	spelling    []int32
	margins     nn.Matrix
	lattice     crf.Lattice
	segments    []crf.Segment
	ranking     []int

	phrasebookInput phrasebookInput
	values          []bareValue
	// rulings has an entry for each utterance of the chunk.
	rulings []ruling

	// These serve a model with an encoder, or with a featurizer's vectors.
	cosines     *cosineHead
	vectors     nn.Matrix
	encoderPass *encoderPass
	corrected   []token
}

// longText is the number of tokens past which a text grows its worker by megabytes.
const longText = 1024

// workerFor returns a worker, and what to call when the batch is done. The worker of long texts is kept
// apart: in the pool, short texts would take it, and every other would grow in turn.
func (m *model) workerFor(batch *sdk.Batch) (w *worker, done func()) {
	if !slices.ContainsFunc(batch.Utterances, func(u sdk.Utterance) bool { return len(u.Tokens) > longText }) {
		w, _ = m.workers.Get().(*worker)
		if w == nil {
			w = m.newWorker()
		}
		return w, func() { m.workers.Put(w) }
	}
	w = m.longWorker.Swap(nil)
	if w == nil {
		w = m.newWorker()
	}
	return w, func() { m.longWorker.Store(w) }
}

func (m *model) newWorker() *worker {
	w := &worker{}
	w.init(m, &m.networks[0])
	w.runner = &w.eager
	if m.Conversation != nil {
		w.phrasebookInput.book = phrasebook.For(m.Conversation.English)
	}
	if m.Semantics.Width > 0 {
		w.cosines = m.prototypes.head()
		w.cosines.scorer.fixed = m.laidOut
	}
	if m.encoder != nil {
		w.encoderPass = m.newEncoderPass()
	}
	return w
}

// Tag implements sdk.Tagger.
func (t *Tagger) Tag(ctx context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	m := t.loaded
	sameWidth := func(f sdk.Features, b featureBlock) bool {
		return f.Width == b.Width && f.VectorWidth == b.VectorWidth
	}
	if !slices.EqualFunc(batch.Features, m.Features, sameWidth) {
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
		w.eager.Reset()
		w.chunk, w.chunkTokens = w.chunk[:0], w.chunkTokens[:0]
		w.margins.Resize(0, len(m.Intents))
		for ; next < len(answers) && len(w.chunkTokens) < m.chunkSize(); next++ {
			if u := &batch.Utterances[next]; len(u.Tokens) > 0 {
				answers[next].Intents = rankings[next*ranked:][:0:ranked]
				w.chunk = append(w.chunk, next)
				w.add(u, batch)
			}
		}
		if len(w.chunk) > 0 {
			if err := w.answer(ctx, batch, answers); err != nil {
				return nil, err
			}
			for row, i := range w.chunk {
				if a := &answers[i]; w.rulings[row].needsSlot && len(a.Spans) == 0 {
					a.None = max(a.None, 1-doubtedConfidence)
				}
			}
		}
	}
	done()
	return answers, nil
}

// add reads an utterance into the pass, and finds the linear model's margins for it.
func (w *worker) add(u *sdk.Utterance, batch *sdk.Batch) {
	from := len(w.chunkTokens)
	w.chunkTokens = appendTokens(w.chunkTokens, u)
	tokens := w.chunkTokens[from:]
	w.number(tokens)

	e := &w.margins
	e.Data, e.Rows = append(e.Data, make([]float32, e.Cols)...), e.Rows+1
	margins := e.Row(e.Rows - 1)
	var length float32
	doubtful := false
	if len(margins) > 0 {
		length = w.eachTerm(tokens, func(term int32, value float32) { w.linear.add(margins, term, value) })
		doubtful = kernel.Largest(margins) < confidentMargin*length
	}
	for _, tok := range tokens {
		w.embedded.add(tok.word)
		if tok.word == unknown || int(tok.word) >= w.Folded {
			w.addSpelling(tok, margins, doubtful)
		}
		w.endToken(tok, batch)
	}
	w.endUtterance(tokens, nil)
	kernel.Affine(margins, margins, 1/length, 0)
}

// addSpelling makes what it can of the spelling of a word that is unknown or not folded.
func (w *worker) addSpelling(tok token, margins []float32, doubtful bool) {
	var unseen int
	w.spelling, unseen = w.appendGrams(w.spelling[:0], tok.text)
	w.addGrams(w.spelling)
	if len(margins) == 0 {
		return
	}
	// Only the intent goes by a guess at a typo: to the slots, a new name must look new.
	weight := w.linear.idf[tok.word]
	if doubtful && tok.word == unknown {
		if near := w.nearest(tok.text); near != unknown {
			w.linear.add(margins, near, typoWeight*w.linear.idf[near])
			weight *= 1 - typoWeight
		}
	}
	w.eachGramTerm(w.spelling, unseen, func(term int32, value float32) { w.linear.add(margins, term, weight*value) })
}

func (w *worker) answer(ctx context.Context, batch *sdk.Batch, answers []sdk.Answer) error {
	encoded, err := w.readVectors(ctx, batch)
	if err != nil {
		return err
	}
	var embedded, contextual [maxNetworks]*nn.Matrix
	for i := range w.networks {
		w.use(&w.networks[i])
		embedded[i], contextual[i] = w.encode()
	}
	w.rulings = sized(w.rulings, len(w.chunk))
	clear(w.rulings)
	var intentProbs *nn.Matrix
	if len(w.Intents) > 0 {
		intentProbs = w.mean(func(i int) *nn.Matrix { return w.intentScores(embedded[i], contextual[i]) })
		w.answerIntents(batch, answers, intentProbs)
	}
	if len(w.Labels) == 0 {
		return nil
	}
	scores := w.mean(func(i int) *nn.Matrix { return w.slotScores(contextual[i], intentProbs, w.slots) })
	var tuned *nn.Matrix
	if w.encoder != nil {
		tuned = encoderSlotScores(&w.eager, w.encoderPass, &encoded, intentProbs, w.encoderHead.slots)
	}
	for row, i := range w.chunk {
		start, end := w.layout.Sentence(row)
		own := scores.RowRange(start, end)
		if tuned != nil {
			gate := w.networkGate(row)
			kernel.Affine(own.Data, own.Data, gate*networkSlotWeight, 0)
			kernel.Axpy(own.Data, tuned.RowRange(start, end).Data, gate*encoderSlotWeight+1-gate)
		}
		if w.Conversation != nil {
			w.Conversation.keepNumbersOut(w.chunkTokens[start:end], own)
		}
		if answers[i].None < noSlotsAbove {
			l := &w.rulings[row]
			answers[i].Spans = l.withSlot(w.spans(&batch.Utterances[i], w.chunkTokens[start:end], own, l.smallTalk))
		}
	}
	return nil
}

// networkGate scales the networks' scores for an utterance of the chunk.
func (w *worker) networkGate(row int) float32 {
	if w.encoder == nil {
		return 1
	}
	start, end := w.layout.Sentence(row)
	return familiarity(w.chunkTokens[start:end])
}

// readVectors gives w.vectors a row for each utterance of the chunk. With an encoder, it returns one for each token.
func (w *worker) readVectors(ctx context.Context, batch *sdk.Batch) (tokens nn.Matrix, err error) {
	switch {
	case w.encoder != nil:
		w.encoderPass.reset()
		for start, end := range w.layout.Sentences {
			w.encoderPass.add(w.withoutTypos(w.chunkTokens[start:end]), batch)
		}
		tokens, w.vectors, err = w.encoderPass.input.Encode(ctx)
	case w.cosines != nil:
		w.vectors.Resize(len(w.chunk), w.Semantics.Width)
		for row, i := range w.chunk {
			joinVectors(w.vectors.Row(row), batch, i)
		}
	}
	return tokens, err
}

// mean averages what each network gives.
func (w *worker) mean(scores func(network int) *nn.Matrix) (sum *nn.Matrix) {
	for i := range w.networks {
		w.use(&w.networks[i])
		if i == 0 {
			sum = scores(i)
		} else {
			kernel.Add(sum.Data, scores(i).Data)
		}
	}
	kernel.Affine(sum.Data, sum.Data, 1/float32(len(w.networks)), 0)
	return sum
}

// spans decodes the slots. With onlySeen, it keeps those that begin as some value in training did.
func (w *worker) spans(u *sdk.Utterance, tokens []token, scores nn.Matrix, onlySeen bool) []nlu.Span {
	w.segments = w.lattice.Viterbi(w.segments[:0], scores)
	if onlySeen {
		w.segments = slices.DeleteFunc(w.segments, func(s crf.Segment) bool {
			return w.gazetteer.roots[tokens[s.Start].word] == phrases.Root
		})
	}
	if len(w.segments) == 0 {
		return nil
	}
	w.lattice.ForwardBackward(scores, nil)
	spans := make([]nlu.Span, 0, len(w.segments))
	for _, s := range w.segments {
		first, last := int(tokens[s.Start].index)-u.First, int(tokens[s.End-1].index)-u.First
		if _, belongs := slices.BinarySearch(w.Endings, w.ending(u.Tokens, last)); belongs && last+1 < len(u.Tokens) {
			last++
		}
		spans = append(spans, nlu.Span{
			Label: w.Labels[s.Label], Start: u.Tokens[first].Start, End: u.Tokens[last].End, Confidence: w.lattice.Marginal(s),
		})
	}
	return spans
}
