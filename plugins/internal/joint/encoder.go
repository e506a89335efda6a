package joint

import (
	"cmp"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
)

// The weights of the networks' slot scores and the encoder's, and the dropout before the latter.
const networkSlotWeight, encoderSlotWeight, encoderSlotDropout = 0.5, 0.6, 0.1

// The networks learned only the words of the data, and are sure of nonsense in another language. Beside an encoder,
// their say fades as the share of an utterance's words that they know falls from the first of these to the second.
const familiarShare, foreignShare = 0.6, 0.2

func familiarity(tokens []token) float32 {
	var known float32
	for _, tok := range tokens {
		if tok.word != unknown {
			known++
		}
	}
	// One word's worth of doubt keeps a bare name or number from counting as another language.
	share := (known + 1) / float32(len(tokens)+1)
	return min(max((share-foreignShare)/(familiarShare-foreignShare), 0), 1)
}

// slotHead holds the weights that turn a fine-tuned encoder's vectors into the CRF's scores.
type slotHead struct {
	// features lets hints from lookups and regexes speak.
	features             *nn.Param
	intentToSlots, slots nn.Linear
}

func (h *slotHead) weights(m *model, visit func(name string, p **nn.Param, rows, cols int)) {
	scores := crf.ScoresPerLabel * len(m.Labels)
	visit("encoder.features", &h.features, m.featureWidth(), m.encoder.Width)
	visit("encoder.intent_to_slots.weight", &h.intentToSlots.W, len(m.Intents), scores)
	visit("encoder.slots.weight", &h.slots.W, m.encoder.Width, scores)
	visit("encoder.slots.bias", &h.slots.B, 1, scores)
}

// encoderPass is one goroutine's batch for the encoder and its slot head.
type encoderPass struct {
	model  *model
	input  *transformer.Input
	layout nn.Layout
	extras withFeatures

	text   []byte
	bounds []nlu.Token
}

func (m *model) newEncoderPass() *encoderPass {
	return &encoderPass{model: m, input: m.encoder.Input(), extras: withFeatures{weights: m.encoderHead.features}}
}

func (p *encoderPass) reset() {
	p.input.Reset()
	p.layout.Reset()
	p.extras.reset()
}

// add adds an utterance. The encoder reads the tokens as the rest of the model does, folded and without sentence
// punctuation, so that neither changes its answer.
func (p *encoderPass) add(tokens []token, batch *sdk.Batch) {
	p.text, p.bounds = p.text[:0], p.bounds[:0]
	at := 0
	for i, tok := range tokens {
		if i > 0 && tok.flags&(noSpaceBefore|afterMark) != noSpaceBefore {
			p.text, at = append(p.text, ' '), at+1
		}
		end := at + utf8.RuneCountInString(tok.text)
		p.text, p.bounds = append(p.text, tok.text...), append(p.bounds, nlu.Token{Start: at, End: end})
		at = end
		p.extras.add(p.model.Features, batch, tok)
	}
	p.input.Add(string(p.text), p.bounds)
	p.layout.End(p.extras.features.Rows)
}

// encoderSlotScores scores every token for every label. A model with fewer than two intents ignores intentProbs.
func encoderSlotScores[Node any](r nn.Runner[Node], p *encoderPass, tokens, intentProbs Node, scorer nn.Layer) Node {
	if p.model.featureWidth() > 0 {
		tokens = r.Apply(&p.extras, tokens)
	}
	scores := r.Apply(scorer, r.Dropout(tokens, encoderSlotDropout))
	if len(p.model.Intents) < 2 {
		return scores
	}
	return r.Apply(broadcastAdd{Layout: &p.layout}, scores, r.Apply(p.model.encoderHead.intentToSlots, intentProbs))
}

// withoutTypos mends the words that are one slip from a common one of the data, and that the encoder does not know
// whole. It would read "ballance" as "ball" and "ance". Capitalised words may be new names, and stay.
func (w *worker) withoutTypos(tokens []token) []token {
	w.corrected = append(w.corrected[:0], tokens...)
	for i, tok := range tokens {
		if tok.word != unknown || tok.flags&caseFlags != 0 {
			continue
		}
		near := cmp.Or(w.unswapped(tok.text), w.nearest(tok.text))
		if near != unknown && int(near) < len(w.Corrections) && !w.encoder.Knows(tok.text) {
			w.corrected[i].text = w.Corrections[near]
		}
	}
	return w.corrected
}
