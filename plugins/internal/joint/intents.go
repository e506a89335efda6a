package joint

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/phrasebook"
)

// answerIntents joins the networks' logits with the linear model's and the prototypes', and leaves probabilities.
func (w *worker) answerIntents(batch *sdk.Batch, answers []sdk.Answer, logits *nn.Matrix) {
	semantic := &nn.Matrix{}
	if w.cosines != nil {
		semantic = cosineLogits(&w.eager, w.cosines, &w.vectors)
	}
	for row, i := range w.chunk {
		scores := logits.Row(row)
		kernel.Affine(scores, scores, networkWeight*w.networkGate(row), 0)
		kernel.Axpy(scores, w.margins.Row(row), linearWeight*w.Calibration.InverseTemperature)
		if w.cosines != nil {
			kernel.Affine(scores, scores, w.Semantics.LexicalWeight, 0)
			kernel.Axpy(scores, semantic.Row(row), w.Semantics.Weight)
		}
		w.answerIntent(&answers[i], batch, row, scores, semantic.Row(row))
	}
}

func (w *worker) answerIntent(a *sdk.Answer, batch *sdk.Batch, row int, scores, semantic []float32) {
	u, margins := &batch.Utterances[w.chunk[row]], w.margins.Row(row)
	inScope := func(intent int) float64 {
		logOdds := w.Calibration.inScope(margins[intent])
		if len(semantic) > 0 {
			logOdds = w.Semantics.inScope(semantic[intent]/cosineScale, logOdds)
		}
		return 1 / (1 + math.Exp(-logOdds))
	}
	l := &w.rulings[row]
	if w.Conversation != nil {
		start, end := w.layout.Sentence(row)
		w.phrasebookInput.set(u, w.chunkTokens[start:end])
		best := max(slices.Index(scores, kernel.Largest(scores)), 0)
		*l = w.rule(batch, best, margins[best], inScope(best))
		l.favour(scores)
	}
	w.rank(a, scores, u.Context.Intents)
	if len(w.ranking) == 0 {
		a.None, *l = 1, ruling{}
		return
	}
	best := w.ranking[0]
	chance := inScope(best)
	switch {
	case slices.Contains(l.intents, int32(best)):
		chance = max(chance, l.confidence)
	case w.Conversation == nil, chance <= doubtedConfidence:
	case l.otherAct, w.isNegated(&w.phrasebookInput, best, margins[best]):
		chance = min(chance, doubtedConfidence)
	case w.cosines == nil:
		chance, l.needsSlot = w.limitByWords(best, margins[best], chance)
	}
	a.None = 1 - chance
}

// leastSpelling is what the letters of unknown words must weigh to speak for an intent.
const leastSpelling = 0.1

// limitByWords lowers the chance of an intent that no known word of substance speaks for. If only function words do,
// as in "who won the cup", the text is in scope only if its unknown words turn out to be a slot.
func (w *worker) limitByWords(intent int, margin float32, chance float64) (_ float64, needsSlot bool) {
	tokens := w.phrasebookInput.tokens
	speaks := func(tok token) bool {
		return tok.word != unknown && !phrasebook.IsFunctionWord(tok.text) && w.weightOf(tok.word, intent) > 0
	}
	isNew := func(tok token) bool { return tok.word == unknown }
	if !slices.ContainsFunc(tokens, isNew) || slices.ContainsFunc(tokens, speaks) {
		return chance, false
	}
	chance = min(chance, spelledConfidence)
	if margin >= likeMargin {
		return chance, false
	}
	var spelling float32
	for _, tok := range tokens {
		if tok.word != unknown {
			continue
		}
		var unseen int
		w.spelling, unseen = w.appendGrams(w.spelling[:0], tok.text)
		w.eachGramTerm(w.spelling, unseen, func(term int32, value float32) {
			spelling += value * w.linear.weight(term, intent)
		})
		if near := w.nearest(tok.text); near != unknown {
			spelling += w.weightOf(near, intent)
		}
	}
	return chance, spelling < leastSpelling
}

// rank lists the best of the allowed intents, and turns scores into probabilities.
func (w *worker) rank(a *sdk.Answer, scores []float32, allowed []string) {
	// w.ranking holds the best so far, best first; of equals, the earlier name stays ahead.
	w.ranking = w.ranking[:0]
	for intent, score := range scores {
		if len(allowed) > 0 && !slices.Contains(allowed, w.Intents[intent]) {
			scores[intent] = maskedLogit
			continue
		}
		at := len(w.ranking)
		if at < cap(a.Intents) {
			w.ranking = append(w.ranking, intent)
		} else if score > scores[w.ranking[at-1]] {
			at--
		} else {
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
}
